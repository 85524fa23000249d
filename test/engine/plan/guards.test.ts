import { describe, expect, test } from 'vitest';
import { strategicMerge } from '../../../src/engine/classic/strategic-merge.js';
import { substitute } from '../../../src/engine/classic/variables.js';
import { Schema } from '../../../src/engine/convergence/open-api.js';
import { LimitError } from '../../../src/engine/limits.js';
import { PolicyError } from '../../../src/engine/plan/plan.js';
import { applyJsonPatch } from '../../../src/engine/values/json-patch.js';
import { parseYaml } from '../../../src/engine/values/text.js';
import {
  celPolicy,
  classicPolicy,
  evaluatorOf,
  messages,
  object,
  request,
  scopeOf,
  summary,
  world,
} from '../support.js';

const cel = (source, bindings = {}) => evaluatorOf(bindings).evaluate(source, 'it');
const nest = (count, wrap, core) => Array.from({ length: count }).reduce(wrap, core);

describe('limits', () => {
  test.each([
    ['doubling a list', `'a'${' | [@, @][]'.repeat(40)}`],
    ['doubling shared structure', `'a'${' | [@, @]'.repeat(60)}`],
    ['printing shared structure', `'a'${' | [@, @]'.repeat(60)} | length(to_string(@))`],
    ['doubling a string', `'a'${" | join('', [@, @])".repeat(40)}`],
    ['a long separator', `'a'${" | join('', [@, @])".repeat(20)} | join(@, split(@, ''))`],
    ['work inside map()', `map(&(@${' | [@, @][]'.repeat(40)}), ['a'])`],
  ])('JMESPath stops %s', async (_, expression) => {
    await expect(scopeOf({}).query(expression)).rejects.toThrow(LimitError);
  });

  test.each([
    ['nested loops', 'cel.bind(l, lists.range(1000), l.all(a, l.all(b, l.all(c, true)))) || true'],
    ['a huge range', 'lists.range(1000000000)'],
    ['doubling a string', `cel.bind(s, "a", ${nest(40, (inner) => `cel.bind(s, s + s, ${inner})`, 's')})`],
    [
      'doubling shared structure',
      `cel.bind(s, "a", ${nest(40, (inner) => `cel.bind(s, [s, s], ${inner})`, 's == s')})`,
    ],
    ['deep nesting', nest(200, (inner) => `(${inner})`, '1')],
    ['a huge precision', '"%.999999999f".format([1.0])'],
  ])('CEL stops %s', async (_, source) => {
    await expect(cel(source)).rejects.toThrow(PolicyError);
  });

  test('CEL reads nesting within the limit', async () => {
    const wrappers = [
      (x) => `[${x}][0]`,
      (x) => `A{a: ${x}}.a`,
      (x) => `{"a": ${x}}.a`,
      (x) => `(true ? ${x} : 0)`,
      (x) => `dyn(${x})`,
    ];
    for (const wrap of wrappers) expect(await cel(nest(40, wrap, '1'))).toBe(1);
  });

  test('a pattern that would backtrack without end gets its answer', async () => {
    const text = `${'a'.repeat(5000)}!`;
    expect(await scopeOf({ text }).query("regex_match('^(a+)+$', text)")).toBe(false);
    expect(await cel('text.matches("^(a+)+$")', { text })).toBe(false);
  });

  test('a variable that expands to itself is stopped', async () => {
    await expect(substitute(scopeOf({ a: 'x{{a}}', b: '{{b}}{{b}}' }), '-{{a}}')).rejects.toThrow(LimitError);
    await expect(substitute(scopeOf({ b: '{{b}}{{b}}' }), '-{{b}}')).rejects.toThrow(LimitError);
  });

  test('YAML aliases cannot multiply or loop', () => {
    const levels = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`);
    expect(() => parseYaml(['a0: &a0 x', ...levels].join('\n'))).toThrow(PolicyError);
    expect(() => parseYaml('&a [*a]')).toThrow(PolicyError);
  });

  test('a JSON patch cannot double its object without end', () => {
    const copies = Array.from({ length: 60 }, (_, i) => ({ op: 'copy', from: '/a', path: `/a/${i}` }));
    expect(() => applyJsonPatch({ a: { text: 'x'.repeat(1000) } }, copies, { lenient: true })).toThrow(LimitError);
  });

  test.each([
    ['deep', 20, '`[1]`'],
    ['wide', 6, `\`${JSON.stringify(Array(100).fill(1))}\``],
  ])('a foreach that is too %s is stopped', async (_, depth, list) => {
    const target = object('ConfigMap', 'a/c');
    const mutate = {
      targets: [{ kind: 'ConfigMap' }],
      ...nest(depth, (inner) => ({ foreach: [{ list, ...inner }] }), {}),
    };
    const plan = await world([target]).plan(request('mutate', target), classicPolicy({ mutate }));
    expect(plan.failures).toEqual([expect.any(LimitError)]);
  });
});

describe('prototypes', () => {
  test.each([
    'a.constructor',
    'a.__proto__',
    "lookup(a, 'toString')",
    '{"__proto__": {x: a}}.x',
    'object_from_lists(`["__proto__"]`, `[{"x": 1}]`).x',
    'merge(a, `{"__proto__": {"x": 1}}`).x',
  ])('the JMESPath %s finds nothing', async (expression) => {
    expect(await scopeOf({ a: {} }).query(`(${expression}) || 'nothing'`)).toBe('nothing');
  });

  test('CEL sees no inherited name', async () => {
    expect(await cel('has(a.constructor) || has(a.__proto__) || has(b.x)', { a: {}, b: { constructor: 1 } })).toBe(
      false,
    );
    await expect(cel('__proto__')).rejects.toThrow(PolicyError);
  });

  test('a patch or a variable never writes to one', async () => {
    for (const path of ['/__proto__/polluted', '/constructor/prototype/polluted']) {
      expect(() => applyJsonPatch({}, [{ op: 'add', path, value: 1 }], { lenient: true })).toThrow(PolicyError);
    }
    expect(() => applyJsonPatch({}, [{ op: 'copy', from: '/constructor', path: '/a' }], { lenient: true })).toThrow(
      PolicyError,
    );
    const patch = await substitute(scopeOf({ key: '__proto__' }), { '{{key}}': { polluted: 1 } });
    expect(strategicMerge({}, patch, Schema.UNKNOWN).polluted).toBeUndefined();
    expect({}.polluted).toBeUndefined();
  });
});

describe('a namespaced policy', () => {
  const trigger = object('ConfigMap', 'mine/trigger');
  const foreign = object('Secret', 'theirs/s', { data: { a: 'b' } });
  const plan = (type, policy) =>
    world([trigger, foreign], { call: async () => 'answer' }).plan(request(type, trigger), policy);
  const output = { apiVersion: 'v1', kind: 'Secret', name: 'out', namespace: 'mine' };
  const using = (entry) => ({ context: [{ name: 'x', ...entry }], generate: { ...output, data: { type: '{{ x }}' } } });
  const calling = (urlPath) => using({ apiCall: { urlPath } });

  test.each([
    ['generate elsewhere', { generate: { ...output, namespace: 'theirs' } }],
    ['generate a cluster-scoped object', { generate: { ...output, kind: 'Namespace' } }],
    ['clone from elsewhere', { generate: { ...output, clone: { namespace: 'theirs', name: 's' } } }],
    ['clone a list from elsewhere', { generate: { cloneList: { namespace: 'theirs', kinds: ['v1/Secret'] } } }],
    ['read a ConfigMap elsewhere', using({ configMap: { namespace: 'theirs', name: 'c' } })],
    ['read the global context', using({ globalReference: { name: 'g' } })],
    ['call another namespace', calling('/api/v1/namespaces/theirs/secrets')],
    ['call across namespaces', calling('/api/v1/secrets?x=/namespaces/mine/')],
    ['climb out of a path', calling('/api/v1/namespaces/mine/../theirs/secrets')],
    ['climb out of an encoded path', calling('/api/v1/namespaces/mine/%2e%2e/theirs/secrets')],
    ['call through a proxy', calling('/api/v1/namespaces/mine/services/a/proxy/x')],
    ['call a service', using({ apiCall: { service: { url: 'https://service.test' } } })],
  ])('cannot %s', async (_, rule) => {
    const result = await plan('generate', classicPolicy(rule, 'mine'));
    expect(messages(result)).toContain('a policy in namespace mine');
    expect(result.writes).toEqual([]);
  });

  test('can call inside its namespace', async () => {
    const policy = classicPolicy(calling('/apis/apps/v1/namespaces/mine/deployments?limit=1'), 'mine');
    expect(summary(await plan('generate', policy))).toEqual(['create out']);
  });

  test.each([
    'generator.apply([resource.get("v1", "secrets", "theirs", "s")])',
    'generator.apply([resource.list("v1", "secrets", "theirs")])',
    'generator.apply("theirs", [object])',
  ])('cannot evaluate %s', async (expression) => {
    const result = await plan('cel-generate', celPolicy('Generating', { generate: [{ expression }] }, 'mine'));
    expect(messages(result)).toContain('a policy in namespace mine');
    expect(result.writes).toEqual([]);
  });

  test('mutates only its own namespace', async () => {
    const mutate = {
      targets: [{ kind: '*', namespace: '*' }],
      patchStrategicMerge: { metadata: { labels: { a: 'b' } } },
    };
    const mutations = [{ applyConfiguration: { expression: 'Object{metadata: {"labels": {"a": "b"}}}' } }];
    expect(summary(await plan('mutate', classicPolicy({ mutate }, 'mine')))).toEqual(['update trigger']);
    expect(summary(await plan('cel-mutate', celPolicy('Mutating', { mutations }, 'mine')))).toEqual(['update trigger']);
  });
});

test.each([
  () => substitute(scopeOf({ s: 'hunter2', m: {} }), '{{ m.{{ s }} }}'),
  () => substitute(scopeOf({ s: 'hunter2 (' }), '{{ {{ s }} }}'),
  () => substitute(scopeOf({ s: 'hunter2' }), '{{ parse_json(s) }}'),
  () => cel('int(s)', { s: 'hunter2' }),
  () => cel('{}[s]', { s: 'hunter2' }),
  async () => applyJsonPatch({ s: 'hunter2' }, [{ op: 'test', path: '/s', value: 1 }], { lenient: true }),
])("an error does not quote an object's data: %#", async (work) => {
  const error = await work().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(PolicyError);
  expect(error.message).not.toContain('hunter2');
});
