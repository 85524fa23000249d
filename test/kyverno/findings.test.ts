import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { untilAggregated } from '../../src/sandbox/kyverno/readiness.js';
import { celGenerating, generating } from '../support/background.js';
import { inParallel } from '../support/cluster.js';
import { certificatesFor, DRIFT, manifestOf } from '../support/findings.js';
import { celPolicy, configMap, entry, expiring, namespace, policy, rule, validateRule } from '../support/objects.js';
import { launch } from '../support/process.js';
import { aggregate, applyPolicy } from './support.js';
import { useWatchedKyverno } from './watched.js';

const world = useWatchedKyverno();
const { grave, named, cleared } = world;
const labelled = (name) => ({
  any: [{ resources: { kinds: ['Namespace'], selector: { matchLabels: { [name]: 'yes' } } } }],
});
const drift = async () => (await world.kygraph.field(DRIFT, { filter: { states: ['MISSING', 'DIFFERENT'] } })).nodes;
const requestCount = async () =>
  (await world.cluster.admin.get('/apis/kyverno.io/v2/namespaces/kyverno/updaterequests')).items.length;
const secret = (name, where = 'default', more = {}) => ({
  ...configMap(name, { namespace: where }),
  kind: 'Secret',
  ...more,
});

/** As the user does, with rights of their own. */
async function regenerate({ next }) {
  expect(await launch([...next.split(' '), '--yes', '--kubeconfig', world.cluster.kubeconfig]).exited).toMatchObject({
    code: 0,
  });
}

test('a generate rule that lost its right is one finding, and its ClusterRole and regenerate mend it', async () => {
  const { cluster } = world;
  const role = await aggregate(cluster, 'accounts', [rule(['create', 'update', 'delete'], ['serviceaccounts'])]);
  await applyPolicy(
    cluster,
    generating('account', {
      match: labelled('account'),
      generate: { kind: 'ServiceAccount', data: { automountServiceAccountToken: false } },
    }),
  );
  await cluster.delete(role);
  await untilAggregated(cluster.admin);
  await cluster.apply(namespace('no-account', { account: 'yes' }));
  const finding = await named('missing-permission', /may not create serviceaccounts.*no-account\/account/);
  expect(await requestCount()).toBe(0);
  expect(await grave()).toHaveLength(1);
  expect(await drift()).toMatchObject([
    { state: 'MISSING', cause: expect.stringContaining('may not create serviceaccounts') },
  ]);

  await cluster.apply(manifestOf(finding));
  await regenerate(await named('output-missing', /no-account\/account/));
  await cleared();
  expect(await cluster.exists({ ...configMap('account', { namespace: 'no-account' }), kind: 'ServiceAccount' })).toBe(
    true,
  );
});

test('a clone whose source is missing is named, and the copy comes only with regenerate', async () => {
  const { cluster } = world;
  const generate = { data: undefined, synchronize: true, clone: { namespace: 'default', name: 'origin' } };
  await applyPolicy(cluster, generating('copy', { match: labelled('copy'), generate }));
  await cluster.apply(namespace('no-copy', { copy: 'yes' }));
  await named('clone-source-missing', /default\/origin does not exist.*no-copy\/copy/);
  await cluster.apply(configMap('origin', { data: { from: 'origin' } }));
  await regenerate(await named('output-missing', /no-copy\/copy/));
  await cleared();
  expect((await cluster.get(configMap('copy', { namespace: 'no-copy' }))).data).toEqual({ from: 'origin' });
});

test("an entry's type, a matched kind and a TTL label that Kyverno has no right to are named ahead of time", async () => {
  const { cluster } = world;
  const onRoles = celPolicy('ValidatingPolicy', 'on-roles', ['roles'], {
    group: 'rbac.authorization.k8s.io',
    validationActions: ['Audit'],
    validations: [{ expression: 'true' }],
  });
  await cluster.applyAll([
    entry('secrets', { kubernetesResource: { version: 'v1', resource: 'secrets', namespace: 'default' } }),
    onRoles,
    expiring('later', '30d'),
  ]);
  const findings = await Promise.all([
    named('missing-permission', /admission controller may not list or watch secrets/),
    named('missing-permission', /reports controller may not get, list or watch roles.*RBACPermissionsGranted is False/),
    named('missing-permission', /cleanup controller may not .*delete configmaps/),
  ]);
  expect(await grave()).toHaveLength(3);
  await cluster.applyAll(findings.map(manifestOf));
  await expect.poll(async () => (await grave()).filter(({ code }) => code === 'missing-permission')).toEqual([]);
  // What the remedy of a policy that is still not ready says.
  await cluster.patch(onRoles, { metadata: { annotations: { 'kygraph.dev/recheck': '1' } } });
  await cleared();
});

test('a mutation whose request Kyverno gives up on and deletes is named, until the policy is mended', async () => {
  const { cluster } = world;
  const patching = (op) =>
    policy('patching', [
      {
        name: 'r',
        match: labelled('patching'),
        mutate: {
          targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'default', name: 'origin' }],
          patchesJson6902: JSON.stringify([{ op, path: '/data/absent', value: 'x' }]),
        },
      },
    ]);
  await applyPolicy(cluster, patching('test'));
  await cluster.apply(namespace('patching', { patching: 'yes' }));
  await named('policy-error', /ClusterPolicy patching/);
  await expect.poll(requestCount).toBe(0);
  // An edit is dated to the second, and a failure within that second may have come after it.
  await delay(1500);
  await cluster.apply(patching('add'));
  await cleared();
});

test('requests that are discarded at the threshold show as drift, and regenerate has Kyverno make up for them', async () => {
  const { cluster } = world;
  const { background } = cluster.kyverno;
  const inCel = celGenerating('in-cel');
  inCel.spec.matchConstraints.objectSelector = { matchLabels: { crowd: 'yes' } };
  inCel.spec.evaluation = { synchronize: { enabled: true } };
  await applyPolicy(cluster, inCel);
  await cluster.patch(configMap('kyverno', { namespace: 'kyverno' }), { data: { updateRequestThreshold: '10' } });
  const crowd = (from, count) =>
    inParallel(count, (index) => cluster.apply(namespace(`crowd-${from + index}`, { crowd: 'yes' })), 1);
  await background.kill();
  await crowd(0, 8);
  await expect
    .poll(async () => (await grave()).map(({ summary }) => summary).join())
    .toMatch(/8 update requests wait, against a threshold of 10/);
  await crowd(8, 2);
  await named('backlog-at-threshold');
  await crowd(10, 3);
  await expect.poll(async () => (await drift()).filter(({ cause }) => cause?.includes('discarded')).length).toBe(3);

  await background.start();
  await regenerate(await named('output-missing', /^3 objects that in-cel/));
  await cleared();
  expect(await drift()).toEqual([]);
});

test('an edit of synchronised output that Kyverno missed is different, until regenerate', async () => {
  const { cluster } = world;
  const copy = configMap('copy', { namespace: 'no-copy' });
  await cluster.kyverno.background.kill();
  await cluster.patch(copy, { data: { from: 'someone' } });
  await expect.poll(requestCount).toBeGreaterThan(0);
  await cluster.admin.delete('/apis/kyverno.io/v2/namespaces/kyverno/updaterequests');
  await cluster.kyverno.background.start();
  await regenerate(await named('output-different', /no-copy\/copy/));
  await cleared();
  expect((await cluster.get(copy)).data).toEqual({ from: 'origin' });
});

test('an enforcing policy that Kyverno cannot register is named, until it may again', async () => {
  const { cluster } = world;
  const role = await cluster.get({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: 'kyverno:admission-controller:core' },
  });
  const readOnly = (one) =>
    one.resources.includes('validatingwebhookconfigurations') ? { ...one, verbs: ['get', 'list', 'watch'] } : one;
  await cluster.patch(role, { rules: role.rules.map(readOnly) });
  await untilAggregated(cluster.admin);
  await cluster.apply(policy('unregistered', [validateRule('r', ['Service'], { failureAction: 'Enforce' })]));
  await named('webhook-missing', /Service for ClusterPolicy unregistered/);
  await cluster.patch(role, { rules: role.rules });
  await cleared();
});

test('an expired certificate is critical, until its Secrets are deleted and the controller is restarted', async () => {
  const { cluster } = world;
  const { ca, caKey, cert, key } = certificatesFor(0);
  const secrets = [
    ['ca', ca, caKey],
    ['pair', cert, key],
  ].map(([name, crt, own]) =>
    secret(`kyverno-svc.kyverno.svc.kyverno-tls-${name}`, 'kyverno', {
      type: 'kubernetes.io/tls',
      stringData: { 'tls.crt': crt, 'tls.key': own },
    }),
  );
  // Kyverno renews only what carries its label, as when cert-manager has made them.
  const unmanaged = { labels: { 'cert.kyverno.io/managed-by': null } };
  for (const one of secrets) await cluster.patch(one, { metadata: unmanaged, stringData: one.stringData });
  const { severity, remedy } = await named('webhook-certificate-expired');
  expect(severity).toBe('CRITICAL');
  expect(remedy).toContain(
    `kubectl delete secret ${secrets.map(({ metadata }) => metadata.name).join(' ')} -n kyverno`,
  );
  for (const one of secrets) await cluster.delete(one);
  await cluster.kyverno.admission.setFlags(['--v=1']);
  await cleared();
});
