import { expect, test } from 'vitest';
import { memoryReader } from '../../../conformance/memory-reader.js';
import { planRequest } from '../../../src/engine/plan/plan-request.js';
import { readRequest } from '../../../src/engine/plan/request.js';
import { rulesOf } from '../../../src/kube/access/rbac.js';
import { Catalog } from '../../../src/kube/discovery/catalog.js';
import { rule } from '../../support/objects.js';
import { catalog as core, classicPolicy, messages, object, request, summary } from '../support.js';

const RBAC = 'rbac.authorization.k8s.io';
const rbacType = (kind) => ({ ...core.ofKind('Pod')[0], group: RBAC, kind, resource: `${kind.toLowerCase()}s` });
const catalog = new Catalog([...core.types, rbacType('Role'), rbacType('RoleBinding')]);
const trigger = object('ConfigMap', 'team/trigger');
const onMaps = rule(['*'], ['configmaps']);
const onRbac = rule(['get', 'create'], ['roles', 'rolebindings'], RBAC);

function plan(body, rules, { namespace = 'team', type = body.mutate ? 'mutate' : 'generate' } = {}) {
  const roles = { tenant: rules, viewer: [rule(['get'], ['configmaps'])], 'cluster-admin': [rule(['*'], ['*'], '*')] };
  const reader = memoryReader(catalog, [trigger, object('Secret', 'team/key', { data: {} })], {
    policyRole: async () => ({ name: 'tenant', rules }),
    clusterRoleRules: async (name) => roles[name],
    call: async () => ({}),
  });
  return planRequest(readRequest(request(type, trigger)), classicPolicy(body, namespace), reader);
}

const making = (kind, data = {}, apiVersion = 'v1') => ({
  generate: { apiVersion, kind, name: 'made', namespace: 'team', data },
});
const binding = (kind, name) => making('RoleBinding', { roleRef: { kind, name } }, `${RBAC}/v1`);
const role = (...rules) => making('Role', { rules }, `${RBAC}/v1`);
const mutatingKey = {
  mutate: {
    targets: [{ apiVersion: 'v1', kind: 'Secret', name: 'key' }],
    patchStrategicMerge: { data: { a: 'Yg==' } },
  },
};
const looking = (apiCall) => ({
  ...making('ConfigMap', { data: { a: '{{ length(found) }}' } }),
  context: [{ name: 'found', apiCall }],
});

test.for([
  ['generating', making('Secret'), [onMaps, rule(['get'], ['secrets'])], 'may not create secrets'],
  ['mutating', mutatingKey, [onMaps, rule(['get'], ['secrets'])], 'may not update secrets'],
  ['reading a target', mutatingKey, [onMaps], 'may not get secrets'],
  ['an apiCall', looking({ urlPath: '/api/v1/namespaces/team/secrets' }), [onMaps], 'may not list secrets'],
  ['reading the trigger', making('Secret'), [rule(['*'], ['secrets'])], 'may not get configmaps'],
  ['binding a greater role', binding('ClusterRole', 'cluster-admin'), [onMaps, onRbac], 'does not have all'],
  ['binding a role that is not there', binding('Role', 'later'), [onMaps, onRbac], 'does not have all'],
  ['making a greater role', role(rule(['get'], ['secrets'])), [onMaps, onRbac], 'does not have all'],
  ['a role that does not exist', making('ConfigMap'), undefined, 'does not exist'],
])('a namespaced policy is refused for %s', async ([, body, rules, why]) => {
  const refused = await plan(body, rules);
  expect(messages(refused)).toContain(why);
  expect([refused.writes, refused.generated]).toEqual([[], []]);
});

test.for([
  ['generating', making('ConfigMap'), [onMaps], 'create made'],
  [
    'mutating by name',
    mutatingKey,
    [onMaps, { ...rule(['get', 'patch'], ['secrets']), resourceNames: ['key'] }],
    'update key',
  ],
  ['binding a lesser role', binding('ClusterRole', 'viewer'), [onMaps, onRbac], 'create made'],
  ['making a lesser role', role(rule(['get'], ['configmaps'])), [onMaps, onRbac], 'create made'],
])('a namespaced policy is let through for %s', async ([, body, rules, write]) => {
  expect(summary(await plan(body, rules))).toEqual([write]);
});

test('the role does not bound a cluster policy', async () => {
  expect(summary(await plan(making('Secret'), [], { namespace: '' }))).toEqual(['create made']);
});

test("an aggregated role has its members' rules, through any number of steps, and not its own stale copy", () => {
  const gathering = (label) => ({ clusterRoleSelectors: [{ matchLabels: { [label]: 'true' } }] });
  const edit = { metadata: {}, aggregationRule: gathering('to-edit'), rules: [rule(['*'], ['stale'])] };
  const view = { metadata: { labels: { 'to-edit': 'true' } }, aggregationRule: gathering('to-view') };
  const member = { metadata: { labels: { 'to-view': 'true' } }, rules: [onMaps] };
  expect(rulesOf(edit, [edit, view, member, { metadata: {}, rules: [onRbac] }])).toEqual([onMaps]);
});
