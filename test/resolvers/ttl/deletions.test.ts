import { describe, expect, test } from 'vitest';
import { filed } from '../../support/background.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import {
  celPolicy,
  configMap,
  expiring,
  lease,
  namespace,
  pod,
  policy,
  request,
  rule,
  TTL,
  validateRule,
} from '../../support/objects.js';
import { launch } from '../../support/process.js';
import { report, reportCrds } from '../../support/reports.js';

const STORY = `query ($object: ObjectInput!) { explainObject(object: $object) {
  gaps deletions { cause at certain by { kind name } } report { results { result } staleness } expiry { reasons { code message } } } }`;
const PREVIEW = `query ($input: PreviewTtlInput!, $after: String) { previewTtl(input: $input) { policy {
  selectedCount unknownCount problems { message } objects(after: $after) { cursor result resource { name } } } } }`;
const MATCH = `query ($input: MatchPoliciesInput!) { matchPolicies(input: $input) { visibility rules { result policy { name } } } }`;

const cleanup = (name, key) => ({
  apiVersion: 'kyverno.io/v2',
  kind: 'ClusterCleanupPolicy',
  metadata: { name },
  spec: {
    schedule: '0 3 * * *',
    match: { any: [{ resources: { kinds: ['Pod'], namespaces: ['sweep'] } }] },
    conditions: {
      all: [
        { key: '{{ target.status.phase }}', operator: 'Equals', value: 'Succeeded' },
        { key, operator: 'DurationGreaterThanOrEquals', value: '0s' },
      ],
    },
  },
});
const deleting = (name, resources, expression) =>
  celPolicy('DeletingPolicy', name, resources, { schedule: '0 4 * * *', conditions: [{ name: 'c', expression }] });
const conditional = (name, key, value) =>
  policy(name, [
    { ...validateRule('r', ['Deployment', 'Service']), preconditions: { all: [{ key, operator: 'Equals', value }] } },
  ]);

const world = useKygraph({
  flags: () => ['--auth', 'token'],
  objects: [
    namespace('sweep'),
    namespace('brief', { [TTL]: '3h' }),
    configMap('inside', { namespace: 'brief' }),
    expiring('monthly', '1M', { namespace: 'sweep' }),
    expiring('owner', '2h', { namespace: 'sweep' }),
    ...['finished', 'running', 'marked'].map((name) => pod(name, 'sweep')),
    cleanup('three-arguments', "{{ time_since('', target.metadata.creationTimestamp, '') }}"),
    cleanup('one-argument', '{{ time_since(target.metadata.creationTimestamp) }}'),
    deleting('marked', ['pods'], 'object.metadata.name == "marked"'),
    conditional('one-replica', '{{ request.object.spec.replicas || `0` }}', 1),
    conditional('has-address', "{{ request.object.spec.clusterIP || '' }}", ''),
    lease('kyverno-cleanup-controller'),
    ...reportCrds('PolicyReport'),
  ],
  prepare: ({ cluster }) => cluster.patch(pod('finished', 'sweep'), { status: { phase: 'Succeeded' } }, 'status'),
});
let client;
const admin = () => (client ??= world.kygraph.as(world.cluster.plane.token));
const story = (type, name, namespace = 'sweep', as = admin()) => as.field(STORY, { object: { type, name, namespace } });
const causes = ({ deletions }) => deletions.map(({ cause, by, certain }) => [cause, by?.name, certain]);
const cli = (line, flags = ['--server', world.kygraph.url, '--token', world.cluster.plane.token]) =>
  launch([...line.split(' '), ...flags]).exited;

describe('everything that will delete an object is told', () => {
  test('a deleting policy, which is also the first reason of its expiry', async () => {
    const answer = await story('pod', 'marked');
    expect(causes(answer)).toEqual([['DELETING_POLICY', 'marked', true]]);
    expect(answer.deletions[0].at).toMatch(/T04:00:00/);
    expect(answer.expiry.reasons.map(({ code }) => code)).toEqual(['OTHER_DELETION', 'NO_LABEL']);
  });

  test('a cleanup policy, and nothing for an object that it spares', async () => {
    expect(causes(await story('pod', 'finished'))).toContainEqual(['CLEANUP_POLICY', 'three-arguments', true]);
    expect(causes(await story('pod', 'finished'))).not.toContainEqual(['CLEANUP_POLICY', 'one-argument', true]);
    expect(await story('pod', 'running')).toMatchObject({ deletions: [], gaps: [] });
  });

  test('its namespace', async () => {
    const { deletions } = await story('cm', 'inside', 'brief');
    expect(deletions).toMatchObject([{ cause: 'NAMESPACE', by: { name: 'brief' } }]);
    expect(Date.parse(deletions[0].at) - Date.now()).toBeGreaterThan(2.9 * 3_600_000);
  });

  test('its owner', async () => {
    const { uid } = (await world.cluster.get(configMap('owner', { namespace: 'sweep' }))).metadata;
    await world.cluster.apply(
      configMap('owned', {
        namespace: 'sweep',
        ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }],
      }),
    );
    expect((await story('cm', 'owned')).deletions).toMatchObject([
      { cause: 'OWNER', by: { name: 'owner' }, at: expect.any(String) },
    ]);
  });

  test('Kyverno, for a label that it misreads', async () => {
    const { expiry } = await story('cm', 'monthly');
    expect(expiry.reasons[0].message).toMatch(/Kyverno's cleanup controller goes by that reading/);
  });

  test('or else that something is hidden', async () => {
    const user = await world.cluster.user('reader', 'sweep');
    await world.cluster.grant(user, [rule(['get'], ['pods'])], 'sweep');
    const answer = await story('pod', 'marked', 'sweep', world.kygraph.as(user.token));
    expect(answer.deletions).toEqual([]);
    expect(answer.gaps).toContain('Deleting and cleanup policies that you may not list are hidden.');
    expect(answer.expiry.reasons.at(-1).message).toMatch(/^Something else may delete it/);
  });
});

test("an object's story has what its report says", async () => {
  const subject = await world.cluster.get(pod('running', 'sweep'));
  await world.cluster.apply(report(subject.metadata.uid, subject));
  expect((await story('pod', 'running')).report.results).toEqual([{ result: 'fail' }]);
});

describe('a preview', () => {
  const preview = async (input, after = undefined, as = admin()) => (await as.field(PREVIEW, { input, after })).policy;

  test('of a cleanup policy selects the finished Pod, and names a faulty function', async () => {
    expect((await cli('explain deletion three-arguments')).stdout).toMatch(/pod\/finished +\S+ +deleted/);
    const faulty = await preview({ policy: { type: 'ClusterCleanupPolicy', name: 'one-argument' } });
    expect(faulty.selectedCount).toBe(0);
    expect(faulty.problems[0].message).toMatch(/time_since\(\) takes 3 arguments, and is given 1/);
  });

  test("evaluates a draft's conditions for a caller who may, and is paged", async () => {
    await inParallel(120, (index) =>
      world.cluster.admin.create('/api/v1/namespaces/default/serviceaccounts', { metadata: { name: `old-${index}` } }),
    );
    const input = { policyManifest: deleting('draft', ['serviceaccounts'], 'object.metadata.name.startsWith("old-")') };
    const first = await preview(input);
    const second = await preview(input, first.objects.at(-1).cursor);
    const names = [...first.objects, ...second.objects]
      .filter(({ result }) => result === 'APPLIES')
      .map(({ resource }) => resource.name);
    expect([first.selectedCount, first.objects.length, new Set(names).size]).toEqual([120, 100, 120]);

    const user = await world.cluster.user('drafter', 'sweep');
    await world.cluster.grant(user, [rule(['list'], ['serviceaccounts'])]);
    expect((await preview(input, undefined, world.kygraph.as(user.token))).selectedCount).toBe(0);
  });
});

test('a manifest is matched with its defaults, and what the API server allocates is unknown', async () => {
  const resultOf = async (name, manifest) =>
    (await admin().field(MATCH, { input: { manifest } })).rules.find(({ policy }) => policy.name === name).result;
  expect(
    await resultOf('one-replica', { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: {} }),
  ).toBe('APPLIES');
  expect(
    await resultOf('has-address', { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: {} }),
  ).toBe('UNKNOWN');
});

test('a labelled Event is listed once, though two groups serve it', async () => {
  const metadata = { name: 'noted', namespace: 'default', labels: { [TTL]: '30d' } };
  await world.cluster.apply({ apiVersion: 'v1', kind: 'Event', metadata, involvedObject: { namespace: 'default' } });
  const count = (types) =>
    admin().field(
      `query ($types: [ResourceTypeInput!]) { expiringResources(filter: { resource: { names: ["noted"], types: $types } }) { totalCount } }`,
      { types },
    );
  for (const group of ['', 'events.k8s.io'])
    await expect.poll(() => count([{ group, resource: 'events' }])).toEqual({ totalCount: 1 });
  expect(await count(undefined)).toEqual({ totalCount: 1 });
});

describe('a request', () => {
  const seen = (name) =>
    expect.poll(async () => (await admin().field(`{ updateRequest(name: "${name}") { name } }`))?.name).toBe(name);

  test('that names its trigger by uid alone shows the name', async () => {
    const { uid } = (await world.cluster.get(namespace('sweep'))).metadata;
    await world.cluster.apply(filed('by-uid', 'generate', 'one-replica', [{ ...namespace(''), metadata: { uid } }]));
    await seen('by-uid');
    expect((await cli('explain request by-uid')).stdout).toMatch(/Triggers: +namespace\/sweep\n/);
  });

  test('that was given up on is abandoned, and is not to be cancelled', async () => {
    const stored = await world.cluster.apply(
      request('given-up', {}, { state: 'Pending', retryCount: 4, message: 'the trigger Pod a was not found' }),
    );
    await seen('given-up');
    await world.cluster.delete(stored);
    await expect
      .poll(async () => (await cli('explain request given-up')).stdout)
      .toMatch(/State: +abandoned\n[^]*Remedy: +The request is gone/);
  });

  test('with a finalizer is not reported as deleted', async () => {
    const held = request('held', { policy: 'held' }, { state: 'Pending' });
    await world.cluster.apply({ ...held, metadata: { ...held.metadata, finalizers: ['test.example/hold'] } });
    await seen('held');
    expect(await cli('cancel request held')).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('stays until its finalizers are removed'),
    });
    expect((await cli('cancel requests --policy held --yes')).stdout).toContain('0 update requests deleted, 1 failed');
  });
});

describe('a tenant', () => {
  let flags;
  const tenant = async (way) => {
    if (!flags) {
      const user = await world.cluster.user('tenant', 'sweep');
      await world.cluster.grant(
        user,
        [rule(['get', 'list', 'watch'], ['configmaps', 'pods']), rule(['list', 'watch'], ['policies'], 'kyverno.io')],
        'sweep',
      );
      const kubeconfig = world.cluster.kubeconfigFor({ user: { token: user.token }, namespace: 'sweep' });
      flags = { local: ['--kubeconfig', kubeconfig], server: ['--server', world.kygraph.url, '--token', user.token] };
    }
    return (line) => cli(line, flags[way]);
  };

  test.each(['server', 'local'])('is told what is hidden, and sees its own namespace (%s)', async (way) => {
    const ask = await tenant(way);
    const [expiries, match, backlog, status] = await Promise.all(
      ['get expiries -n sweep', 'match pod/running -n sweep', 'explain backlog', 'status'].map(ask),
    );
    expect(expiries).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/configmap\/monthly[^]*configmap\/owner/),
    });
    expect(match).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('0 rules apply, of those that you may see'),
    });
    expect(backlog).toMatchObject({
      code: 4,
      stdout: '',
      stderr: expect.stringContaining('you may not list these update requests'),
    });
    expect(status.stdout).toMatch(/ttl-label-ambiguous[^]*sweep\/monthly/);
    expect(status.stdout).not.toMatch(/loop-failing|kygraph may not|brief/);
  });
});
