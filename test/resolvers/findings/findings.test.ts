import { once } from 'node:events';
import { createServer } from 'node:tls';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { untilAggregated } from '../../../src/sandbox/kyverno/readiness.js';
import { generating } from '../../support/background.js';
import { certificatesFor, FINDINGS, findingsOf, manifestOf } from '../../support/findings.js';
import { useKygraph } from '../../support/fixture.js';
import {
  celPolicy,
  configMap,
  entry,
  expiring,
  namespace,
  policy,
  request,
  rule,
  TTL,
  validateRule,
} from '../../support/objects.js';
import { launch } from '../../support/process.js';
import {
  deploymentOf,
  leaseOf,
  policyError,
  recordedInstallation,
  webhookConfigurations,
} from '../../support/recorded-kyverno.js';

const world = useKygraph({
  objects: [...recordedInstallation(), namespace('shop'), namespace('bank')],
  flags: () => ['--auth', 'token'],
  async prepare({ cluster }) {
    cluster.plane.startControllers(['clusterrole-aggregation']);
    await untilAggregated(cluster.admin);
  },
});
let client;
const admin = () => (client ??= world.kygraph.as(world.cluster.plane.token));
const { all, grave, named, cleared } = findingsOf(admin);
const LONG_AGO = () => ({ seconds: 15, renewed: Date.now() - 300_000 });
const secrets = { apiVersion: 'v1', kind: 'Secret', data: {} };

let made = [];
const make = async (...objects) => {
  const stored = await world.cluster.applyAll(objects);
  made.push(...stored);
  return stored[0];
};
const restoring = (objects) => onTestFinished(() => world.cluster.applyAll(objects));
afterEach(async () => {
  for (const object of made) if (await world.cluster.exists(object)) await world.cluster.delete(object);
  made = [];
});

/** A fresh process, which holds back no fault that was there before it. */
async function status(...flags) {
  const { code, stdout } = await launch(['status', '--kubeconfig', world.cluster.kubeconfig, ...flags]).exited;
  return { code, stdout, ...(flags.includes('json') && JSON.parse(stdout)) };
}

test('a healthy installation has no finding, nothing unchecked, and exits with 0', async () => {
  expect(await admin().field(FINDINGS)).toMatchObject({ unchecked: [], synced: true, visibility: 'FULL' });
  expect(await grave()).toEqual([]);
  expect(await status()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Nothing needs attention\./) });
});

describe('a controller', () => {
  test('admission that is down is critical, and says which writes fail', async () => {
    const events = [];
    const stop = admin().transports.ws.subscribe(
      { query: 'subscription { findingEvents { nodes { code } } }' },
      {
        next: ({ data }) => events.push(data.findingEvents.nodes.map(({ code }) => code)),
        error: () => undefined,
        complete: () => undefined,
      },
    );
    onTestFinished(stop);
    await expect.poll(() => events.length).toBe(1);
    await world.cluster.delete(leaseOf('admission'));
    await world.cluster.apply(leaseOf('admission', LONG_AGO()));
    const finding = await named('admission-controller-down', /These writes fail.*configmaps/);
    expect(finding).toMatchObject({ severity: 'CRITICAL', sinceRecorded: true });
    expect(finding.remedy).toContain('kubectl rollout restart deployment/kyverno-admission-controller -n kyverno');
    expect(await world.kygraph.metric('kygraph_findings{code="admission-controller-down",severity="critical"}')).toBe(
      1,
    );
    expect(await status('-o', 'json')).toMatchObject({
      code: 3,
      findings: expect.arrayContaining([expect.objectContaining({ id: finding.id })]),
    });
    expect(events.at(-1)).toContain('admission-controller-down');

    await world.cluster.apply(leaseOf('admission'));
    await cleared();
    expect(await world.kygraph.metric('kygraph_findings{code="admission-controller-down",severity="critical"}')).toBe(
      0,
    );
  });

  test.each(['background', 'reports', 'cleanup'])('%s that is down is a warning', async (controller) => {
    await world.cluster.delete(leaseOf(controller));
    await world.cluster.apply(leaseOf(controller, LONG_AGO()));
    expect((await named(`${controller}-controller-down`)).severity).toBe('WARNING');
    await world.cluster.apply(leaseOf(controller));
    await cleared();
  });

  test('one that is scaled to zero matters only once a policy needs it', async () => {
    restoring([deploymentOf('background'), leaseOf('background')]);
    await world.cluster.patch(deploymentOf('background'), { spec: { replicas: 0 } });
    await world.cluster.delete(leaseOf('background'));
    expect((await status()).code).toBe(0);
    await make(generating('needs-it'));
    expect((await named('background-controller-down', /scaled to zero.*needs-it/)).remedy).toContain('--replicas=1');
  });

  test('one whose Pod keeps crashing is restarting', async () => {
    const { metadata, spec } = deploymentOf('reports');
    const container = { name: 'controller', image: 'registry.example/kyverno:1' };
    const crashing = await make({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { ...metadata, name: 'crashing' },
      spec: { containers: [container] },
    });
    const lastState = { terminated: { exitCode: 137, reason: 'OOMKilled', finishedAt: new Date().toISOString() } };
    const containerStatuses = [{ ...container, imageID: '', ready: true, restartCount: spec.replicas + 4, lastState }];
    await world.cluster.patch(crashing, { status: { containerStatuses } }, 'status');
    expect((await named('reports-controller-restarting', /5 times \(OOMKilled/)).remedy).toMatch(
      /^Raise its memory limit/,
    );
  });
});

describe('a webhook', () => {
  const isAdmission = (name) => !/cleanup|ttl/.test(name);

  async function serving({ ca, cert, key }) {
    const server = createServer({ cert, key }, (socket) => socket.on('error', () => undefined).end()).listen(
      0,
      '127.0.0.1',
    );
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    restoring(webhookConfigurations());
    const caBundle = Buffer.from(ca).toString('base64');
    const move = ({ url }) => ({ url: url.replace(':9443', `:${server.address().port}`), caBundle });
    await world.cluster.applyAll(webhookConfigurations((config, name) => (isAdmission(name) ? move(config) : config)));
  }

  test.each([
    [0, 'webhook-certificate-expired', 'CRITICAL'],
    [3, 'webhook-certificate-expiring', 'WARNING'],
  ])('with a certificate for %i days is %s', async (days, code, severity) => {
    await serving(certificatesFor(days));
    expect(await named(code, /serving certificate/)).toMatchObject({
      severity,
      remedy: expect.stringContaining('kubectl delete secret'),
    });
  });

  test('whose certificate another authority signed is untrusted', async () => {
    await serving({ ...certificatesFor(100), ca: certificatesFor(100).ca });
    expect((await status('-o', 'json')).findings[0]).toMatchObject({
      code: 'webhook-certificate-untrusted',
      severity: 'CRITICAL',
    });
  });

  test('whose Service has no ready endpoint is critical, until it has one', async () => {
    const service = ({ url }) => ({
      service: { namespace: 'kyverno', name: 'kyverno-svc', path: new URL(url).pathname },
    });
    const replace = async (configurations) => {
      for (const configuration of configurations) await world.cluster.delete(configuration);
      await world.cluster.applyAll(configurations);
    };
    onTestFinished(() => replace(webhookConfigurations()));
    await replace(webhookConfigurations((config, name) => (isAdmission(name) ? service(config) : config)));
    expect((await status('-o', 'json')).findings[0]).toMatchObject({
      code: 'webhook-no-endpoints',
      severity: 'CRITICAL',
    });
    await make({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name: 'ready', namespace: 'kyverno', labels: { 'kubernetes.io/service-name': 'kyverno-svc' } },
      addressType: 'IPv4',
      endpoints: [{ addresses: ['192.0.2.1'], conditions: { ready: true } }],
    });
    expect((await status()).code).toBe(0);
  });

  test('that is missing for an enforcing policy is named, and one that is there is not', async () => {
    const enforcing = (name, kind) =>
      policy(name, [validateRule('r', [kind], { failureAction: 'Enforce' })], { background: false });
    await make(enforcing('covered', 'ConfigMap'), enforcing('uncovered', 'Service'));
    expect((await named('webhook-missing', /Service/)).subjects).toEqual([
      { kind: 'ClusterPolicy', namespace: null, name: 'uncovered' },
    ]);
  });
});

describe('a missing right is one finding, which its ClusterRole clears', () => {
  async function mend(summary, labels) {
    const finding = await named('missing-permission', summary);
    expect(await grave()).toHaveLength(1);
    const role = manifestOf(finding);
    expect(Object.keys(role.metadata.labels)).toEqual(
      labels.map((to) => `rbac.kyverno.io/aggregate-to-${to}-controller`),
    );
    await make(role);
    await cleared();
    return { finding, role };
  }

  test('to generate, however many policies need it', async () => {
    await make(
      generating('one', { generate: secrets }),
      generating('two', { generate: { ...secrets, synchronize: true } }),
    );
    const { finding, role } = await mend(/background controller may not .* secrets.*one and ClusterPolicy two/, [
      'background',
    ]);
    expect(finding.subjectCount).toBe(2);
    expect(role.rules).toEqual([rule(['create', 'delete', 'get', 'update'], ['secrets'])]);
  });

  test("to a context entry's type, for each controller that uses it", async () => {
    const context = [{ name: 'known', globalReference: { name: 'services' } }];
    await make(
      entry('services', { kubernetesResource: { version: 'v1', resource: 'services' } }),
      policy('reads', [
        {
          ...validateRule('r', ['LimitRange'], { failureAction: 'Enforce' }),
          context,
          match: { any: [{ resources: { kinds: ['ConfigMap'], names: ['none'] } }] },
        },
      ]),
    );
    const { finding } = await mend(
      /admission controller and .*reports controller may not list or watch services.*valid writes are denied/,
      ['admission', 'reports'],
    );
    expect(finding.severity).toBe('CRITICAL');
  });

  test('to a kind with a TTL label, before the object is due', async () => {
    await make(expiring('later', '30d'));
    await mend(/cleanup controller may not delete configmaps.*default\/later/, ['cleanup']);
  });
});

test("a kind that the reports controller may not list takes in the policy's own condition", async () => {
  const validations = [{ expression: 'true' }];
  const stored = await make(
    celPolicy('ValidatingPolicy', 'unlisted', ['limitranges'], { validationActions: ['Audit'], validations }),
  );
  const conditions = [
    {
      type: 'RBACPermissionsGranted',
      status: 'False',
      reason: 'Failed',
      message: 'missing permissions',
      lastTransitionTime: '2020-01-01T00:00:00Z',
    },
  ];
  await world.cluster.patch(stored, { status: { conditionStatus: { ready: false, conditions } } }, 'status');
  await named(
    'missing-permission',
    /reports controller may not get, list or watch limitranges.*RBACPermissionsGranted is False/,
  );
  expect(await grave()).toHaveLength(1);
});

test('a clone source that is missing is named until it is made', async () => {
  await make(generating('clones', { generate: { data: undefined, clone: { namespace: 'default', name: 'origin' } } }));
  await named('clone-source-missing', /ConfigMap default\/origin does not exist/);
  await make(configMap('origin'));
  await cleared();
});

test('a failure that Kyverno tells only in an Event is named until the policy is edited', async () => {
  const stored = await make(policy('failing', [validateRule('r', ['ConfigMap'])], { background: false }));
  const event = policyError('cel-generate-denied', stored, { reportingController: 'kyverno-mutate' });
  // One that a tenant wrote about a cluster policy counts for nothing.
  await make(event, {
    ...event,
    metadata: { name: 'forged', namespace: 'shop' },
    regarding: { ...event.regarding, namespace: 'shop' },
    note: 'forged',
  });
  await named('policy-error', /failed 1 time to apply ClusterPolicy failing.*admission webhook/);
  await expect.poll(() => Date.now() - Date.parse(event.eventTime)).toBeGreaterThan(1100);
  await world.cluster.patch(stored, { spec: { admission: false } });
  await cleared();
});

test('a backlog is a warning at half the threshold, and critical at it', async () => {
  const config = configMap('kyverno', { namespace: 'kyverno' });
  onTestFinished(() => world.cluster.patch(config, { data: { updateRequestThreshold: '1000' } }));
  await world.cluster.patch(config, { data: { updateRequestThreshold: '4' } });
  const requests = [0, 1, 2, 3].map((index) =>
    request(`waiting-${index}`, { requestType: 'generate', deleteDownstream: true }, { state: 'Pending' }),
  );
  await make(...requests.slice(0, 3));
  const large = await named('backlog-large', /3 update requests wait, against a threshold of 4/);
  await make(requests[3]);
  expect(await named('backlog-at-threshold')).toMatchObject({ id: large.id, severity: 'CRITICAL' });
});

test('a tenant sees the findings about its own namespace, and learns nothing of others', async () => {
  const tenant = await world.cluster.user('tenant', 'shop');
  await world.cluster.grant(
    tenant,
    [rule(['list', 'watch'], ['configmaps']), rule(['list', 'watch'], ['policies'], 'kyverno.io')],
    'shop',
  );
  await make(
    ...['shop', 'bank'].map((where) => configMap(`${where}-odd`, { namespace: where, labels: { [TTL]: 'soon' } })),
    generating('bank-policy', { generate: secrets }),
  );
  await named('ttl-label-invalid', /bank-odd.*shop-odd/);
  await named('missing-permission', /bank-policy/);
  const seen = await world.kygraph.as(tenant.token).field(FINDINGS);
  expect(seen.visibility).toBe('PARTIAL');
  expect(seen.nodes.find(({ code }) => code === 'ttl-label-invalid')).toMatchObject({
    subjectCount: 1,
    subjects: [{ name: 'shop-odd' }],
  });
  expect(JSON.stringify(seen)).not.toMatch(/bank|secrets|ClusterRole/);
  expect((await all()).length).toBeGreaterThan(seen.nodes.length);
});

test('what kygraph may not ask is unchecked, and never an all-clear', async () => {
  const reader = await world.cluster.user('reader');
  await world.cluster.grant(reader, [rule(['get', 'list', 'watch'], ['*'], '*')]);
  await make(generating('unreviewed'));
  const { code, stdout } = await launch([
    'status',
    '--kubeconfig',
    world.cluster.kubeconfigFor({ user: { token: reader.token } }),
  ]).exited;
  expect(stdout).toMatch(/^Nothing was found, but not everything could be checked\./);
  expect(stdout).toMatch(
    /NOT CHECKED\n +The rights of Kyverno's controllers\. kygraph may not create subjectaccessreviews/,
  );
  expect(code).toBe(4);
});
