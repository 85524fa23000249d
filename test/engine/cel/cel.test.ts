import { describe, expect, test } from 'vitest';
import { applyConfiguration } from '../../../src/engine/cel/apply-configuration.js';
import { renderTemplate } from '../../../src/engine/cel/template.js';
import { Schema } from '../../../src/engine/convergence/open-api.js';
import { UnsupportedError } from '../../../src/engine/plan/plan.js';
import { evaluatorOf, object } from '../support.js';

const data = { object: { n: 2, empty: null, map: { 'a-b': 'x' }, list: [3, 1, 2] } };
const evaluate = (source, ...rest) => evaluatorOf(data, ...rest).evaluate(source, 'it');

test.each([
  ['object.n + 1 // a comment', 3],
  ['[has(object.empty), has(object.none), "empty" in object]', [true, false, true]],
  ['object.?none.deeper.orValue("d")', 'd'],
  ['object.map[?"a-b"].orValue(object.none)', 'x'],
  ['object.n.orValue(0)', 2],
  ['object.?n.optMap(n, n * 2).value()', 4],
  ['object.?none.or(optional.of(1)) == optional.of(1)', true],
  ['[?object.?none, 1, ?object.?n]', [1, 2]],
  ['{?"a": object.?none, "b": ".?"}', { b: '.?' }],
  ['Object{spec: Object.spec{?a: object.?none, b: object.map.`a-b`}}', { spec: { b: 'x' } }],
  ['cel.bind(x, object.n, x * x)', 4],
  ['object.list.map(x, x > 1, x * 2) + object.list.filter(x, x < 2)', [6, 4, 1]],
  [
    '[1, 2].map(x, [1, 2].map(y, x * y))',
    [
      [1, 2],
      [2, 4],
    ],
  ],
  ['object.list.exists_one(x, x == 1) && object.list.all(i, v, i < 3)', true],
  ['object.map.transformMap(k, v, k + v)', { 'a-b': 'a-bx' }],
  ['object.list.sortBy(x, -x) + [object.list.indexOf(2), object.list.sum()]', [3, 2, 1, 2, 6]],
  ['"a,b,c".split(",", 2).join("|").upperAscii()', 'A|B,C'],
  ['"%s-%d".format(["a", 1])', 'a-1'],
  ['regex.replace("ab", "(a)(b)", r"\\2\\1") + "a1b22".findAll("[0-9]+")[1]', 'ba22'],
  ['quantity("1Gi").add(quantity("1Gi")) == quantity("2048Mi")', true],
  ['semver("1.10.0").isGreaterThan(semver("1.9.0"))', true],
  ['[image("nginx").registry(), image("ghcr.io/a/b:1").tag()]', ['index.docker.io', '1']],
  ['cidr("10.0.0.0/8").containsIP("10.1.1.1") && url("https://a.test:8/x").getPort() == "8"', true],
  ['string(base64.decode("aGk=")) + jsonpatch.escapeKey("a/b")', 'hia~1b'],
  ['timestamp("2024-01-01T00:00:00Z") + duration("1h")', '2024-01-01T01:00:00Z'],
  ['time.now() > timestamp("2024-01-01T00:00:00Z")', true],
  ['object.none == 1 || true', true],
])('%s gives %j', async (source, expected) => {
  expect(await evaluate(source)).toEqual(expected);
});

test('a variable is evaluated only when used, and its error names it', async () => {
  const evaluator = evaluatorOf(data);
  evaluator.declare(
    Object.entries({ a: 'object.n', bad: 'object.none', loop: 'variables.loop' }).map(([name, expression]) => ({
      name,
      expression,
    })),
  );
  expect(await evaluator.evaluate('variables.a', 'it')).toBe(2);
  await expect(evaluator.evaluate('variables.bad', 'it')).rejects.toThrow('variables.bad: no such key: none');
  await expect(evaluator.evaluate('variables.loop', 'it')).rejects.toThrow('depends on itself');
});

test('look-ups inside a loop apply each object once', async () => {
  const evaluator = evaluatorOf({}, [object('Secret', 'a/s'), object('Secret', 'b/s')]);
  await evaluator.evaluate(
    '["a", "b"].all(n, generator.Apply("to-" + n, [resource.Get("v1", "secrets", n, "s")]))',
    'it',
  );
  expect(evaluator.applications.map(({ namespace }) => namespace)).toEqual(['to-a', 'to-b']);
});

test("|| recovers from an absent object, but not from a reader's failure", async () => {
  const source = 'has(resource.get("v1", "secrets", "a", "s").data) || true';
  const outage = new Error('outage');
  expect(await evaluate(source)).toBe(true);
  await expect(evaluate(source, [], { get: () => Promise.reject(outage) })).rejects.toBe(outage);
});

test('a function that is not built is unsupported, even under ||', async () => {
  await expect(evaluate('true || image.GetMetadata("a").x')).rejects.toThrow(
    new UnsupportedError('the CEL function image.GetMetadata() is not supported'),
  );
});

test("a template's placeholders keep their types and cannot change its structure", async () => {
  const value = 'kind: A\nn: (( size(object.list) ))\ntext: a-(( "))\\n- b" )) \\(( x ))\n---\nkind: B';
  expect(await renderTemplate(evaluatorOf(data), { value, interpolate: 'cel' })).toEqual([
    { kind: 'A', n: 3, text: 'a-))\n- b (( x ))' },
    { kind: 'B' },
  ]);
});

test('an expression that needs an unknown requester is unsupported', async () => {
  const asking = (userInfo) =>
    evaluatorOf({ request: { userInfo } }).evaluate('request.userInfo.?username.orValue("")', 'it');
  expect(await asking({ username: 'u' })).toBe('u');
  await expect(asking({})).rejects.toThrow(UnsupportedError);
});

describe('an apply configuration', () => {
  const items = { properties: { protocol: { default: 'TCP' } } };
  const ports = {
    type: 'array',
    items,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['port', 'protocol'],
  };
  const schema = new Schema({}, { properties: { ports, args: { type: 'array' } } });

  test("merges a list by its keys and the keys' defaults", () => {
    const stored = { ports: [{ port: 1, protocol: 'TCP' }, { port: 2 }] };
    expect(applyConfiguration(stored, { ports: [{ port: 1, name: 'a' }, { port: 3 }] }, schema, false)).toEqual({
      ports: [{ port: 1, protocol: 'TCP', name: 'a' }, { port: 2 }, { port: 3 }],
    });
  });

  test('replaces an atomic list only under server-side apply', () => {
    expect(() => applyConfiguration({ args: ['a'] }, { args: ['b'] }, schema, false)).toThrow('atomic field "args"');
    expect(applyConfiguration({ args: ['a'] }, { args: ['b'] }, schema, true)).toEqual({ args: ['b'] });
  });
});
