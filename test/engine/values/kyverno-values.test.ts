import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { renderTemplate } from '../../../src/engine/cel/template.js';
import { resolveAnchors } from '../../../src/engine/classic/anchors.js';
import { mutateObject } from '../../../src/engine/classic/mutate.js';
import { applyOperator } from '../../../src/engine/classic/operators.js';
import { judge } from '../../../src/engine/classic/pattern.js';
import { isSameWhenStored } from '../../../src/engine/convergence/convergence.js';
import { compileJmesPath } from '../../../src/engine/jmespath/compile.js';
import { UnsupportedError } from '../../../src/engine/plan/plan.js';
import { parseYaml } from '../../../src/engine/values/text.js';
import { TEMPLATE_YAML } from '../../../src/formats/go-yaml.js';
import { readJson, writeJson } from '../../../src/formats/json-text.js';
import { catalog, evaluatorOf, scopeOf } from '../support.js';

const big = 1234567890123456789n;
const cel = (text) => evaluatorOf({ object: { big, l: [{ k: 'a', v: 1 }], nul: null, f: 1.5 } }).evaluate(text, 'it');
const recorded = readFileSync(new URL('../../fixtures/kyverno-values.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => readJson(line));

test.for([
  ['JMESPath functions', 'jp', ({ text }) => compileJmesPath(text)({ missing: null })],
  ['CEL functions', 'cel', ({ text }) => cel(text)],
  ["Kubernetes' YAML", 'yaml2', ({ text }) => parseYaml(text)[0] ?? null],
  ["templates' YAML", 'yaml3', ({ text }) => parseYaml(text, TEMPLATE_YAML)[0] ?? null],
  ['patterns', 'pattern', ({ object, pattern }) => judge(object, pattern)],
])("%s give Kyverno's values", async ([, op, evaluate]) => {
  const cases = recorded.filter((entry) => entry.op === op);
  expect(cases.length).toBeGreaterThan(50);
  for (const entry of cases) {
    const value = await Promise.resolve(entry)
      .then(evaluate)
      .catch(() => undefined);
    expect.soft(value, entry.text ?? writeJson(entry)).toEqual(entry.value);
  }
});

test.for([
  'x509.decode("")',
  'gzip.compress("a")',
  'json.encode(1)',
  'http.Get("")',
  'image.GetMetadata("a")',
  'resource.Post("v1", "pods", {})',
  '"%e".format([1.0])',
])('%s is unsupported, and not a failure to retry', async (text) => {
  await expect(cel(text)).rejects.toThrow(UnsupportedError);
});

test.for([
  ['format.dns1123Label().validate("my-name").hasValue()', false],
  ['format.dns1123Label().validate("My_Name").value().size() > 0', true],
  ['format.dns1123LabelPrefix().validate("my-").hasValue()', false],
  ['format.labelValue().validate("a b").hasValue()', true],
  ['format.named("uuid").value().validate("123e4567-e89b-12d3-a456-426614174000").hasValue()', false],
  ['format.named("colour").hasValue()', false],
  [`gzip.decompress(base64.decode("${gzipSync('hello').toString('base64')}"))`, 'hello'],
])('%s is %j', async ([text, value]) => {
  expect(await cel(text)).toBe(value);
});

test('random() takes no argument too', async () => {
  expect(await cel('random()')).toMatch(/^[0-9a-z]{8}$/);
});

describe('the order of keys', () => {
  const bothWays = (pattern) => [pattern, Object.fromEntries(Object.entries(pattern).reverse())];

  test('does not put a failing key before an anchor', () => {
    const pod = { hostNetwork: true, containers: [{ image: 'other/a' }] };
    const patterns = bothWays({ hostNetwork: false, containers: [{ '<(image)': 'corp/*' }] });
    expect(patterns.map((pattern) => judge(pod, pattern))).toEqual(['skip', 'skip']);
  });

  test('does not decide whether an item or a whole patch is ruled out', () => {
    const object = { items: [{ name: 'n', a: { x: 1 }, b: { x: 1 } }] };
    const items = bothWays({ a: { '(x)': 2 }, b: { '<(x)': 2 } });
    expect(items.map((item) => resolveAnchors({ items: [item], z: 1 }, object))).toEqual([{ z: 1 }, { z: 1 }]);
  });
});

test('a JSON patch and a template each read YAML as their Go library does', async () => {
  const patchesJson6902 = '- {op: add, path: /a, value: [0440, yes, 2026-12-25]}';
  expect(await mutateObject(scopeOf({}), { patchesJson6902 }, undefined, {})).toEqual({ a: [288, true, '2026-12-25'] });
  expect(await renderTemplate(evaluatorOf(), { value: 'a: [0440, yes, 2026-12-25]' })).toEqual([
    { a: [288, 'yes', '2026-12-25T00:00:00Z'] },
  ]);
});

describe('a 64-bit integer', () => {
  test('is read and written exactly, and is not taken for text or for its neighbour', () => {
    const text =
      '{"a":[1234567890123456789,-9223372036854775808,9007199254740991,0.1234567890123456],"__proto__":9007199254740993,"b":":1234567890123456789"}';
    expect(writeJson(readJson(text))).toBe(text);
    expect(writeJson({ a: [big] }, 1)).toBe('{\n "a": [\n  1234567890123456789\n ]\n}');
    expect(readJson('9223372036854775808')).toBe(2 ** 63);
    expect(() => readJson('{1234567890123456789:1}')).toThrow(SyntaxError);
  });

  test.for([
    ['big == `1234567890123456788`', false],
    ['big > `1234567890123456788`', true],
    ['max([`1`, big])', big],
    ['to_number(to_string(big))', big],
    ["parse_json('[1234567890123456789]')[0]", big],
    ['subtract(big, `1234567890123456788`)', 1],
    ['type(big)', 'number'],
  ])('in JMESPath, %s', ([text, value]) => {
    expect(compileJmesPath(text)({ big })).toBe(value);
  });

  test('is told from its neighbour by conditions, patterns and synchronising', () => {
    const type = { ...catalog.types[0], group: 'test.example' };
    const compared = (other) => [
      applyOperator('Equals', big, other),
      applyOperator('Equals', big, String(other)),
      applyOperator('LessThanOrEquals', big, other),
      judge(big, other) === 'pass',
      isSameWhenStored(type, { spec: big }, { spec: other }),
    ];
    expect([compared(big), compared(big - 1n)]).toEqual([Array(5).fill(true), Array(5).fill(false)]);
  });
});
