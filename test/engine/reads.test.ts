import { describe, expect, test } from 'vitest';
import { namedTypes } from '../../src/engine/cel/named-types.js';
import { readsOfCel } from '../../src/engine/cel/reads.js';
import { withContext } from '../../src/engine/classic/context.js';
import { readsOfVariables } from '../../src/engine/classic/reads.js';
import { substitute } from '../../src/engine/classic/variables.js';
import { unknownIn } from '../../src/engine/match/match-request.js';
import { UnsupportedError } from '../../src/engine/plan/plan.js';
import { readBackgroundRules } from '../../src/engine/policy/background-rule.js';
import { catalog, evaluatorOf, scopeOf } from './support.js';

const dutyOf = (family, spec) => readBackgroundRules({ namespace: '', name: 'p', policyKind: { family }, spec })[0];
const classic = (rule) => dutyOf('classic', { rules: [{ name: 'r', generate: { kind: 'ConfigMap' }, ...rule }] });
const cel = (expression) => dutyOf('Generating', { matchConditions: [{ name: 'c', expression }] });
const data = { request: { userInfo: {}, operation: 'CREATE', object: { key: 'userInfo', userInfo: 'x' } } };

describe('CEL', () => {
  test.for([
    'request["userInfo"].username != "ada"',
    'request[?"userInfo"].hasValue()',
    'request . userInfo.size() > 0',
    'request.`userInfo`.size() > 0',
    '(request).userInfo.size() > 0',
    'dyn(request).userInfo.size() > 0',
    'request["user" + "Info"].size() > 0',
    'cel.bind(r, request, has(r.userInfo.username))',
    '[request].exists(r, has(r.userInfo.username))',
    '(true ? request : {}).userInfo.size() > 0',
    'request.exists(key, request[key] == {})',
  ])('%s needs the requester, and is not evaluated without one', async (source) => {
    expect(cel(source).needsRequester).toBe(true);
    await expect(evaluatorOf(data).evaluate(source, 'it')).rejects.toThrow(UnsupportedError);
  });

  test.for([
    '"request.userInfo" != "authorizer.x"',
    'true // request.userInfo',
    'request["operation"] == "CREATE"',
    'request.object.userInfo == "x"',
    '"operation" in request',
    'cel.bind(r, request, r.operation == "CREATE")',
    '[{"userInfo": 1}].all(request, request.userInfo == 1)',
  ])('%s does not', async (source) => {
    expect(cel(source).needsRequester).toBe(false);
    expect(await evaluatorOf(data).evaluate(source, 'it')).toBe(true);
  });

  test.for([
    ['request["operation"] == "oldObject"', { request: true, operation: true, oldObject: false, body: false }],
    ['request["oldObject"].metadata.name == ""', { request: true, operation: false, oldObject: true, body: false }],
    [
      'object["metadata"].name == "request object"',
      { request: false, operation: false, oldObject: false, body: false },
    ],
    ['object.metadata.name == object["spec"].a', { request: false, operation: false, oldObject: false, body: true }],
  ])('%s reads %j', ([source, reads]) => {
    expect(cel(source).reads).toEqual(reads);
  });

  test('of a template, only the placeholders count', () => {
    const needs = (value, interpolate = 'cel') =>
      dutyOf('Generating', { generate: [{ template: { interpolate, value } }] }).needsRequester;
    expect(needs('a: (( request["userInfo"].username ))')).toBe(true);
    expect(needs('a: (( request.userInfo.username ))', 'none')).toBe(false);
    expect(needs('# (( request.userInfo ))\na: request.userInfo (( object.kind ))')).toBe(false);
  });

  test('the types that a policy names are found through variables, and not in comments or data', () => {
    const spec = {
      variables: [{ name: 'k', expression: 'true ? "Secret" : "Namespace"' }],
      generate: [
        { expression: '[{"kind": dyn(variables.k), "note": "kind: Pod"}] // resource.get("v1", "pods")' },
        { template: { value: '# kind: Pod\nkind: ConfigMap' } },
      ],
    };
    const kinds = namedTypes(catalog, spec).map(({ kind }) => kind);
    expect(kinds.sort()).toEqual(['ConfigMap', 'Namespace', 'Secret']);
  });
});

describe('JMESPath', () => {
  test.for([
    '{{ request."userInfo".username }}',
    '{{ "request".roles }}',
    '{{ request | userInfo }}',
    '{{ request.{who: userInfo} }}',
    '{{ @.request . clusterRoles }}',
    '{{ request.* }}',
    '{{ to_string(request) }}',
    '{{ "serviceAccountName" }}',
    '{{ request.{{ request.object.key }} }}',
    '{{- request.userInfo }}',
  ])('%s needs the requester, and is not evaluated without one', async (text) => {
    expect(classic({ preconditions: [{ key: text }] }).needsRequester).toBe(true);
    await expect(substitute(scopeOf(data), text)).rejects.toThrow(UnsupportedError);
  });

  test.for([
    ["{{ 'see request.userInfo' }}", 'see request.userInfo'],
    ['request.userInfo {{ request.operation }}', 'request.userInfo CREATE'],
    ['\\{{ request.userInfo }}', '{{ request.userInfo }}'],
    ['{{ request.object | serviceAccountName }}', null],
    ['{{ request.object.{{ request.object.key }} }}', 'x'],
  ])('%s does not', async ([text, value]) => {
    expect(classic({ preconditions: [{ key: text }] }).needsRequester).toBe(false);
    expect(await substitute(scopeOf(data), text)).toBe(value);
  });

  test.for([
    [{ context: [{ name: 'a', variable: { jmesPath: 'request."userInfo"' } }] }, true],
    [{ context: [{ name: 'a', apiCall: { urlPath: '/x', jmesPath: 'serviceAccountName' } }] }, false],
    [{ generate: { foreach: [{ list: 'request."roles"' }] } }, true],
    [{ generate: { data: { list: 'request.roles', expression: 'request.userInfo' } } }, false],
    [{ generate: { data: { '{{ request.userInfo.username }}': 'a' } } }, true],
    [{ celPreconditions: [{ expression: 'request["userInfo"].username == ""' }] }, true],
  ])('whether a rule with %j needs the requester', ([rule, needs]) => {
    expect(classic(rule).needsRequester).toBe(needs);
  });

  test('an entry called serviceAccountName stands in for that alone', async () => {
    const scope = withContext(scopeOf(data), [{ name: 'serviceAccountName', variable: { value: 'a' } }]);
    expect(await scope.query('serviceAccountName')).toBe('a');
    await expect(scope.query('request.userInfo')).rejects.toThrow(UnsupportedError);
  });
});

test('a question lacks what is read through a definition, and not what a string mentions', () => {
  const lacked = (reads) => unknownIn({ unknowns: ['username', 'roles', 'oldObject'] }, () => reads);
  const variables = [{ name: 'old', expression: 'request["oldObject"]' }];
  const context = [{ name: 'who', variable: { jmesPath: 'request."roles"' } }];
  expect([
    lacked(readsOfCel('variables["old"] == null', variables)),
    lacked(readsOfCel('object.old == "userInfo oldObject"', variables)),
    lacked(readsOfVariables('{{ who }}', context)),
    lacked(readsOfVariables('{{ request.object.who }} oldObject', context)),
  ]).toEqual(['oldObject', undefined, 'roles', undefined]);
});
