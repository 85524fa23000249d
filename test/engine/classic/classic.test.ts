import { describe, expect, test } from 'vitest';
import { resolveAnchors } from '../../../src/engine/classic/anchors.js';
import { conditionsHold } from '../../../src/engine/classic/conditions.js';
import { withContext } from '../../../src/engine/classic/context.js';
import { matchRule } from '../../../src/engine/classic/match.js';
import { applyOperator } from '../../../src/engine/classic/operators.js';
import { strategicMerge } from '../../../src/engine/classic/strategic-merge.js';
import { substitute } from '../../../src/engine/classic/variables.js';
import { Schema } from '../../../src/engine/convergence/open-api.js';
import { compileJmesPath } from '../../../src/engine/jmespath/compile.js';
import { PolicyError, UnsupportedError } from '../../../src/engine/plan/plan.js';
import { applyJsonPatch } from '../../../src/engine/values/json-patch.js';
import { ApiError } from '../../../src/kube/errors.js';
import { catalog, object, scopeOf } from '../support.js';

test.each([
  ['web-1', 'Equals', 'web-*', true],
  ['1Gi', 'Equals', '1024Mi', true],
  ['1h', 'Equals', 3600, true],
  [3, 'Equals', '3', true],
  [{ a: [1] }, 'Equals', { a: [1] }, true],
  [true, 'NotEquals', 'true', true],
  [null, 'NotEquals', 'a', false],
  ['5', 'NotEquals', '', true],
  ['5', 'NotEquals', 'word', true],
  ['5', 'Equals', '*', false],
  ['6', 'AnyNotIn', '5', false],
  ['5', 'AnyIn', '5', true],
  [['5', '6'], 'AnyIn', '5', false],
  [['5', '6'], 'AnyIn', 5, true],
  [['5'], 'AllIn', 5, false],
  ['*', 'AnyIn', 'a', false],
  [['*'], 'AnyIn', 'a', true],
  ['ab', 'AnyIn', '["a*"]', false],
  [['ab'], 'AnyIn', '["a*"]', true],
  ['a', 'AnyNotIn', 'b', true],
  ['a', 'NotIn', 'b', false],
  [['a', 'b'], 'AnyIn', ['b*'], true],
  [['a', 'b'], 'AllIn', '["a"]', false],
  [['a', 'b'], 'AnyNotIn', ['a'], true],
  [['a', 'b'], 'AllNotIn', ['a'], false],
  [7, 'AnyIn', '1-10', true],
  ['a', 'In', ['a'], true],
  ['a', 'NotIn', ['a'], false],
  ['2Gi', 'GreaterThan', '500Mi', true],
  ['1.10.0', 'GreaterThanOrEquals', '1.9.0', true],
  [2, 'LessThan', '10', true],
  ['a', 'LessThanOrEquals', 'a', false],
  ['90m', 'DurationGreaterThan', '1h', true],
])('the condition %j %s %j is %j', (key, operator, value, expected) => {
  expect(applyOperator(operator, key, value)).toBe(expected);
});

test('a false condition guards the next one from its missing key', async () => {
  const all = [false, '{{ missing }}'].map((key) => ({ key, operator: 'Equals', value: true }));
  expect(await conditionsHold(scopeOf({}), { all })).toBe(false);
});

test.each([
  ["add('1Gi', '512Mi')", '1536Mi'],
  ["subtract('1h', '90s')", '58m30s'],
  ["multiply('100m', `1.5`)", '150m'],
  ["divide('1Gi', '256Mi')", 4],
  ["divide('1Gi', `2`)", '512Mi'],
  ['modulo(`7`, `4`)', 3],
  ["sum(['1Ki', '1Ki'])", '2Ki'],
  ['round(`2.345`, `1`)', 2.3],
  ["replace('a.a.a', '.', '$&', `1`)", 'a$&a.a'],
  ["trim('xxaxx', 'x')", 'a'],
  ["trim('xx', 'x')", ''],
  ["split('a,b', ',')", ['a', 'b']],
  ["truncate('abcdef', `3`)", 'abc'],
  ["regex_replace_all('(?P<n>\\d+)', 'a12', '<${n}|$1>')", 'a<12|12>'],
  ["regex_replace_all_literal('a*', 'baac', '$1')", '$1b$1c$1'],
  ["base64_decode(base64_encode('é'))", 'é'],
  ["semver_compare('1.4.0', '>=1.2.0 <2.0.0 || 3.x')", true],
  ["semver_compare('2.0.0-rc.1', '>=2.0.0')", false],
  ["parse_yaml('a: [1]')", { a: [1] }],
  ['items(`{"b":1,"a":2}`, \'k\', \'v\')[0]', { k: 'a', v: 2 }],
  ["object_from_lists(['a'], ['b'])", { a: 'b' }],
  ["image_normalize('nginx')", 'docker.io/nginx:latest'],
  ["path_canonicalize('/a/../b//')", '/b'],
  ["time_add('2024-01-31T23:00:00+02:00', '2h')", '2024-02-01T01:00:00+02:00'],
  ["time_parse('Jan 2, 2006 3:04PM', 'Mar 5, 2024 1:30PM')", '2024-03-05T13:30:00Z'],
  ["time_diff('2024-01-01T00:00:00Z', '2024-01-02T01:00:00Z')", '25h0m0s'],
  ["time_to_cron('2024-03-05T13:30:00Z')", '30 13 5 3 2'],
  ["regex_match('^id-[a-f]{6}$', random('id-[a-f]{6}'))", true],
  ['missing.key', null],
])('the JMESPath %s gives %j', (expression, expected) => {
  expect(compileJmesPath(expression)({})).toEqual(expected);
});

test('JMESPath leaves its input as it was', () => {
  const data = { list: [2, 1] };
  expect(compileJmesPath('[sort(list), sort_by(list, &@), reverse(list)][]')(data)).toEqual([1, 2, 1, 2, 1, 2]);
  expect(data.list).toEqual([2, 1]);
});

describe('variables', () => {
  const scope = scopeOf({
    n: 2,
    key: 'a',
    map: { a: 'x' },
    raw: '{{ n }}',
    request: { object: { spec: { size: 'big' } } },
  });

  test.each([
    ['{{ n }}', 2],
    ['{{n}}{{n}} {{ map }}', '22 {"a":"x"}'],
    ['{{ map.{{ key }} }}', 'x'],
    ['{{ {b: n} }}', { b: 2 }],
    ['\\{{ n }}', '{{ n }}'],
    ['a {{- raw }}', 'a {{ n }}'],
    ["{{ map.b || 'none' }}", 'none'],
    ['$(POD_IP)', '$(POD_IP)'],
    [
      { '{{ key }}': 'v', b: '$(./../c)', c: 'd' },
      { a: 'v', b: 'd', c: 'd' },
    ],
    [{ spec: { size: 'very {{ @ }}' } }, { spec: { size: 'very big' } }],
  ])('%j becomes %j', async (written, expected) => {
    expect(await substitute(scope, written)).toEqual(expected);
  });

  test('a missing key is an error that names it', async () => {
    await expect(substitute(scope, '{{ map.b.c }}')).rejects.toThrow('Unknown key "b" in path');
  });
});

describe('context', () => {
  test('an entry is loaded only if it is used, and sees those before it', async () => {
    const entries = [
      { name: 'image', imageRegistry: { reference: 'nginx' } },
      { name: 'cm', configMap: { name: 'settings' } },
      { name: 'size', variable: { jmesPath: 'cm.data.size' } },
      { name: 'tier', variable: { jmesPath: 'cm.data.tier', default: 'low' } },
    ];
    const scope = withContext(scopeOf({}, [object('ConfigMap', 'default/settings', { data: { size: 'L' } })]), entries);
    expect(await scope.query('[size, tier]')).toEqual(['L', 'low']);
    await expect(scope.query('image')).rejects.toThrow(UnsupportedError);
  });

  test('a global reference names an entry and its projection', async () => {
    const scope = scopeOf({}, [], { globalContext: async (...names) => names });
    const entries = [{ name: 'g', globalReference: { name: 'entry.part', jmesPath: "join('+', @)" } }];
    expect(await withContext(scope, entries).query('g')).toBe('entry+part');
  });

  test("a call's default stands in for a 404 and for no other failure of the API server", async () => {
    const answering = (status) =>
      withContext(scopeOf({}, [], { call: () => Promise.reject(new ApiError(status, {})) }), [
        { name: 'a', apiCall: { urlPath: '/api/v1/x', default: 'none' } },
      ]).query('a');
    expect(await answering(404)).toBe('none');
    await expect(answering(500)).rejects.toThrow(ApiError);
  });

  test("a call's default stands in for a service that fails", async () => {
    const scope = scopeOf({}, [], { call: () => Promise.reject(new PolicyError('the service answered 503')) });
    const apiCall = { service: { url: 'https://tiers.example' } };
    expect(await withContext(scope, [{ name: 'a', apiCall: { ...apiCall, default: 'low' } }]).query('a')).toBe('low');
    await expect(withContext(scope, [{ name: 'a', apiCall }]).query('a')).rejects.toThrow('503');
  });
});

describe('matching', () => {
  const pod = object('Pod', 'team/web', { labels: { app: 'web' } });
  const input = {
    type: catalog.findKind('v1', 'Pod'),
    subresource: '',
    operation: 'CREATE',
    object: pod,
    namespaceLabels: { env: 'prod' },
  };
  const admins = { subjects: [{ kind: 'Group', name: 'admins' }] };

  test.each([
    [{ kinds: ['Secret'] }, 'KIND'],
    [{ kinds: ['Pod/exec'] }, 'SUBRESOURCE'],
    [{ operations: ['DELETE'] }, 'OPERATION'],
    [{ names: ['db*'] }, 'NAME'],
    [{ namespaces: ['kube-*'] }, 'NAMESPACE'],
    [{ annotations: { a: '*' } }, 'ANNOTATIONS'],
    [{ selector: { matchLabels: { app: 'd*' } } }, 'OBJECT_SELECTOR'],
    [{ namespaceSelector: { matchLabels: { env: 'dev' } } }, 'NAMESPACE_SELECTOR'],
  ])('%j gives the cause %s', (resources, cause) => {
    expect(matchRule({ match: { resources } }, '', input)).toMatchObject({ result: 'unmatched', cause });
  });

  test('the answer is unknown only while the requester could change it', () => {
    const pods = { resources: { kinds: ['Pod'], selector: { matchLabels: { 'a*': 'w?b' } } } };
    const rule = { match: pods, exclude: { any: [admins] } };
    const as = (groups) => ({ ...input, requester: { userInfo: { groups }, roles: [], clusterRoles: [] } });
    expect([input, as(['admins']), as([])].map((event) => matchRule(rule, '', event).result)).toEqual([
      'unknown',
      'unmatched',
      'matched',
    ]);
    expect(matchRule({ match: { any: [admins, pods] } }, '', input).result).toBe('matched');
  });
});

describe('patches', () => {
  const pod = {
    labels: { a: '1' },
    containers: [
      { name: 'x', image: 'x:latest' },
      { name: 'y', image: 'y:1' },
    ],
  };

  test.each([
    [{ labels: { '+(a)': '2', '+(b)': '2' } }, { labels: { b: '2' } }],
    [{ containers: [{ '(image)': '*:latest', pull: true }] }, { containers: [{ name: 'x', pull: true }] }],
    [{ containers: [{ '<(image)': 'y:*' }], found: true }, { found: true }],
    [{ containers: [{ '<(image)': 'z:*' }], found: true }, {}],
    [{ labels: { '(a)': '>1', b: '2' }, other: 1 }, {}],
  ])('the anchors of %j leave %j', (pattern, patch) => {
    expect(resolveAnchors(pattern, pod)).toEqual(patch);
  });

  test('a list merges by its key, and is replaced if it has none', () => {
    const containers = { 'x-kubernetes-patch-strategy': 'merge', 'x-kubernetes-patch-merge-key': 'name' };
    const patch = {
      labels: null,
      containers: [
        { name: 'y', tty: true },
        { name: 'x', $patch: 'delete' },
      ],
    };
    expect(strategicMerge(pod, patch, new Schema({}, { properties: { containers } }))).toEqual({
      containers: [{ name: 'y', image: 'y:1', tty: true }],
    });
    expect(strategicMerge({ a: [1] }, { a: [2] }, Schema.UNKNOWN)).toEqual({ a: [2] });
  });

  test("a rule's JSON patch creates parents, skips a missing remove and counts from the end", () => {
    const operations = [
      { op: 'add', path: '/a/b~1c/-', value: 1 },
      { op: 'remove', path: '/none/x' },
      { op: 'replace', path: '/list/-1', value: 9 },
      { op: 'move', from: '/list/0', path: '/first' },
    ];
    expect(applyJsonPatch({ list: [1, 2] }, operations, { lenient: true })).toEqual({
      a: { 'b/c': [1] },
      list: [9],
      first: 1,
    });
    expect(() => applyJsonPatch({}, operations, { lenient: false })).toThrow('operation 1');
    const replacement = [{ op: 'replace', path: '/spec/absent', value: 1 }];
    expect(() => applyJsonPatch({ spec: {} }, replacement, { lenient: true })).toThrow('does not exist');
    expect(applyJsonPatch({ spec: {} }, replacement, { lenient: false })).toEqual({ spec: { absent: 1 } });
    expect(() => applyJsonPatch({}, replacement, { lenient: false })).toThrow('does not exist');
  });
});
