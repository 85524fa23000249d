import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { useKygraph } from '../support/fixture.js';
import { startKygraph } from '../support/kygraph.js';
import { answerJson } from '../support/loopback.js';
import {
  celPolicy,
  configMap,
  entry,
  expiring,
  lease,
  namespace,
  pod,
  policy,
  rule,
  TTL,
  validateRule,
} from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { status } from '../support/proxy.js';

const PAST = '2020-01-01';
const inShop = { namespace: 'shop' };
const web = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', ...inShop },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web', [TTL]: '1h' } }, spec: pod('web').spec },
  },
};
const scratch = (name, namespace, keep = 'no') =>
  configMap(name, { namespace, labels: { scratch: 'yes' }, data: keep && { keep } });
const onMaps = (name, more) => ({ ...validateRule(name, ['ConfigMap']), ...more });
const equals = (key, value) => ({ all: [{ key: `{{ ${key} }}`, operator: 'Equals', value }] });

function sweeper(kind, name, spec = {}) {
  const { matchConstraints } = celPolicy(kind, name, ['configmaps']).spec;
  const objectSelector = { matchLabels: { scratch: 'yes' } };
  return celPolicy(kind, name, [], {
    schedule: '0 3 1 1 *',
    matchConstraints: { ...matchConstraints, objectSelector },
    ...spec,
  });
}
const unlessKept = { conditions: [{ name: 'not-kept', expression: "object.data.keep != 'yes'" }] };

const world = useKygraph({
  proxied: true,
  flags: () => ['--auth', 'token', '--exception-namespace', '*'],
  objects: [
    ...[namespace('shop', { env: 'prod' }), namespace('vault'), namespace('kyverno')],
    configMap('kyverno', {
      namespace: 'kyverno',
      data: { resourceFilters: '[*/*,kube-public,*] [*,kube-node-lease,*]' },
    }),
    web,
    pod('web-1', 'shop'),
    configMap('plain', inShop),
    configMap('code', { namespace: 'vault', data: { word: 'open-sesame' } }),
    entry('vault', { kubernetesResource: { version: 'v1', resource: 'configmaps', namespace: 'vault' } }),
    ...[scratch('a', 'shop'), scratch('kept', 'shop', 'yes'), scratch('empty', 'shop', null), scratch('b', 'vault')],
    ...[scratch('c', 'default'), scratch('filtered', 'kube-public'), scratch('exposed', 'kube-node-lease')],
    policy('limits', [
      validateRule('cpu', ['Pod'], {
        failureActionOverrides: [{ action: 'Enforce', namespaceSelector: { matchLabels: { env: 'prod' } } }],
      }),
    ]),
    policy('lookups', [
      onMaps('map', {
        context: [{ name: 'code', configMap: { name: 'code', namespace: 'vault' } }],
        preconditions: equals('code.data.word', 'open-sesame'),
      }),
      onMaps('entry', {
        context: [{ name: 'all', globalReference: { name: 'vault' } }],
        preconditions: equals('length(all) > `0`', true),
      }),
      onMaps('no-entry', {
        context: [{ name: 'all', globalReference: { name: 'absent' } }],
        preconditions: equals('all', 1),
      }),
      onMaps('labels', {
        match: { resources: { kinds: ['ConfigMap'], namespaceSelector: { matchLabels: { env: 'prod' } } } },
      }),
      onMaps('excepted'),
      onMaps('changed', { preconditions: equals("request.oldObject.data.keep || ''", 'yes') }),
    ]),
    policy('private', [onMaps('any')], { namespace: 'vault' }),
    {
      apiVersion: 'kyverno.io/v2',
      kind: 'PolicyException',
      metadata: { name: 'waiver', namespace: 'vault' },
      spec: {
        exceptions: [{ policyName: 'lookups', ruleNames: ['excepted'] }],
        match: { any: [{ resources: { kinds: ['ConfigMap'] } }] },
      },
    },
    sweeper('DeletingPolicy', 'sweep', unlessKept),
    sweeper('NamespacedDeletingPolicy', 'sweep'),
  ],
});
let admin;
let tenant;

beforeAll(async () => {
  const { cluster, kygraph } = world;
  const user = await cluster.user('tenant');
  await cluster.grant(user, [rule(['list'], ['configmaps'])], 'shop');
  await cluster.grant(user, [
    rule(['list'], ['clusterpolicies'], 'kyverno.io'),
    rule(['get'], ['deletingpolicies'], 'policies.kyverno.io'),
  ]);
  [admin, tenant] = [kygraph.as(cluster.plane.token), kygraph.as(user.token)];
});

const named = (text, namespace = 'shop') => ({ type: text.split('/')[0], name: text.split('/')[1], namespace });
const match = (input, client = admin) => client.field(ops.DiagnoseMatchDocument, { input });
const preview = (input, client = admin) => client.field(ops.DiagnosePreviewDocument, { input });
const explain = (object, client = admin) => client.field(ops.DiagnoseExpiryDocument, { object });
const byRule = ({ rules }) => Object.fromEntries(rules.map((row) => [row.rule ?? row.policy.kind, row]));
const codesOf = async (object, client?) => (await explain(object, client)).reasons.map(({ code }) => code);
const failure = async (document, variables, client = admin) => {
  const [{ message, extensions }] = (await client.send(document, variables)).errors;
  return `${extensions.code}: ${message}`;
};
const fail = (matches) => {
  const fault = world.proxy.inject(matches, (response) => answerJson(response, 503, status(503)));
  onTestFinished(fault.lift);
};

describe('an object reference', () => {
  test.each(['deploy', 'Deployment', 'deployment', 'deployments', 'deploy.apps', 'DEPLOYMENTS.v1.apps'])(
    'may say %s',
    async (type) => {
      expect((await explain(named(`${type}/web`))).resource).toEqual({
        type: { resource: 'deployments' },
        namespace: 'shop',
        name: 'web',
      });
    },
  );

  test('needs no namespace where there is none, and takes `default` where there is', async () => {
    expect((await explain(named('ns/vault'))).resource).toMatchObject({ namespace: null, name: 'vault' });
    expect((await explain({ type: 'cm', name: 'c' })).resource.namespace).toBe('default');
  });

  test.each([
    [named('deploy.batch/web'), 'does not serve a type called "deploy.batch"'],
    [named('cm/..'), 'cannot be the name of an object'],
    [named('cm/'), 'cannot be the name of an object'],
    [named('cm/plain', 'Shop'), 'cannot be the name of a namespace'],
    [named('tokenreview/x'), 'are not stored'],
  ])('%j is refused', async (object, words) => {
    expect(await failure(ops.DiagnoseExpiryDocument, { object })).toMatch(new RegExp(`^BAD_USER_INPUT: .*${words}`));
  });

  test('gives null for the hidden and the missing alike, in all three fields', async () => {
    for (const object of [named('cm/code', 'vault'), named('cm/absent', 'vault'), named('cm/absent')]) {
      expect([
        await match({ object }, tenant),
        await preview({ object }, tenant),
        await explain(object, tenant),
      ]).toEqual([null, null, null]);
    }
    expect(await preview({ policy: named('namespaceddeletingpolicy/sweep', 'default') }, tenant)).toBeNull();
  });

  test('is UNAVAILABLE, and not null, when the read fails', async () => {
    fail(({ path }) => path.endsWith('/configmaps/plain'));
    expect(await failure(ops.DiagnoseExpiryDocument, { object: named('cm/plain') })).toMatch(/^UNAVAILABLE/);
  });
});

describe('matchPolicies', () => {
  test("gives a controller autogen's rule first, with the action for its namespace", async () => {
    const answer = await match({ object: named('deploy/web') });
    expect(answer).toMatchObject({ operation: 'CREATE', synced: true, appliesCount: 1, unknownCount: 0, notes: [] });
    expect(answer.doesNotApplyCount).toBe(answer.rules.length - 1);
    expect(answer.rules[0]).toMatchObject({
      rule: 'autogen-cpu',
      result: 'APPLIES',
      actions: ['ENFORCE'],
      reason: null,
    });
    const elsewhere = await match({ manifest: { ...web, metadata: { name: 'new' } }, namespace: 'vault' });
    expect(elsewhere).toMatchObject({ namespace: 'vault', name: 'new' });
    expect(elsewhere.rules[0]).toMatchObject({ rule: 'autogen-cpu', actions: ['AUDIT'] });
  });

  test('says plainly that a rule about Pods does not cover a resize', async () => {
    const answer = await match({ object: named('po/web-1'), subresource: 'resize' });
    expect(answer).toMatchObject({ operation: 'UPDATE', appliesCount: 0 });
    expect(answer.rules[0]).toMatchObject({
      rule: 'cpu',
      cause: 'SUBRESOURCE',
      reason: 'It is for Pod, which does not cover the subresource Pod/resize.',
    });
  });

  test('takes the live object for the old one when a manifest updates it', async () => {
    const resultFor = async (input) => byRule(await match({ ...input, operation: 'UPDATE' })).changed.result;
    expect(await resultFor({ manifest: configMap('kept', inShop) })).toBe('APPLIES');
    expect(await resultFor({ manifest: configMap('a', inShop) })).toBe('DOES_NOT_APPLY');
    expect(await resultFor({ object: named('cm/kept') })).toBe('UNKNOWN');
  });

  test('reads what conditions need, and counts exceptions and resource filters', async () => {
    expect(byRule(await match({ object: named('cm/a') }))).toMatchObject({
      map: { result: 'APPLIES' },
      entry: { result: 'APPLIES' },
      labels: { result: 'APPLIES' },
      excepted: { result: 'DOES_NOT_APPLY', reason: 'PolicyException vault/waiver covers it.' },
      any: { cause: 'NAMESPACE' },
      DeletingPolicy: { result: 'APPLIES', actions: ['DELETE'] },
    });
    expect(byRule(await match({ object: named('cm/exposed', 'kube-node-lease') })).map.cause).toBe('RESOURCE_FILTER');
  });

  test('tells a tenant nothing that the tenant could not read', async () => {
    const answer = await match({ object: named('cm/a') }, tenant);
    const rules = byRule(answer);
    expect(rules).toMatchObject({
      map: { result: 'UNKNOWN', reason: 'It needs to get configmaps in namespace vault, which you may not do.' },
      entry: { result: 'UNKNOWN', reason: rules['no-entry'].reason },
      labels: { result: 'UNKNOWN', cause: 'NAMESPACE_SELECTOR' },
      excepted: { result: 'APPLIES' },
      cpu: { actions: [] },
    });
    expect(new Set(answer.rules.map((row) => row.policy.name))).toEqual(new Set(['limits', 'lookups']));
    expect(answer.appliesCount + answer.unknownCount + answer.doesNotApplyCount).toBe(answer.rules.length);
    expect(answer.notes).toEqual([
      expect.stringMatching(/^Policies that you may not list are hidden/),
      'Only the PolicyExceptions that you may list are counted.',
    ]);
  });

  test('leaves only the one rule unknown when its look-up fails', async () => {
    fail(({ path }) => path.endsWith('/configmaps/code'));
    expect(byRule(await match({ object: named('cm/a') }))).toMatchObject({
      map: { result: 'UNKNOWN', reason: 'It cannot get configmaps in namespace vault: the API server answered 503.' },
      labels: { result: 'APPLIES' },
    });
  });

  test.each([
    [{}, 'either `object` or `manifest`'],
    [{ object: named('cm/a'), manifest: web }, 'either `object` or `manifest`'],
    [{ manifest: 'kind: Pod' }, 'not as text'],
    [{ manifest: { kind: 'Pod' } }, 'needs an apiVersion and a kind'],
    [{ manifest: { apiVersion: 'v1', kind: 'List', items: [] } }, 'is a list'],
    [{ manifest: { ...web, apiVersion: 'apps/v9' } }, 'does not serve the kind'],
    [{ manifest: configMap('x', { labels: { version: 1 } }) }, 'labels must map names to strings'],
    [{ object: named('cm/a'), subresource: 'scale' }, 'has no subresource "scale"'],
  ])('refuses bad input: %#', async (input, words) => {
    expect(await failure(ops.DiagnoseMatchDocument, { input })).toMatch(new RegExp(`^BAD_USER_INPUT: .*${words}`));
  });
});

describe('previewTtl', () => {
  const outcomes = ({ objects }) => Object.fromEntries(objects.map(({ resource, result }) => [resource.name, result]));
  const messages = ({ problems }) => problems.map(({ message }) => message).join('\n');

  test("counts a value from the object's creation, and writes no label", async () => {
    const before = await world.cluster.get(configMap('plain', inShop));
    const { label } = await preview({ value: '2h', object: named('cm/plain') }, tenant);
    expect(label).toMatchObject({ reading: 'DURATION', seconds: 7200, due: false, resource: { name: 'plain' } });
    expect(Date.parse(label.expiresAt) - Date.parse(before.metadata.creationTimestamp)).toBe(7_200_000);
    expect((await preview({ object: named('cm/plain') })).label.reading).toBe('ABSENT');
    expect((await preview({ value: '1.5d' })).label).toMatchObject({ reading: 'AMBIGUOUS', resource: null });
    expect(await world.cluster.get(before)).toEqual(before);
  });

  test('lists what too broad a selector would delete, and deletes nothing', async () => {
    const start = world.proxy.requests.length;
    const { policy } = await preview({ policy: named('deletingpolicy/sweep') });
    expect(policy).toMatchObject({
      examinedCount: 7,
      selectedCount: 4,
      unknownCount: 1,
      complete: true,
      lastRunAt: null,
    });
    expect(outcomes(policy)).toEqual({
      ...{ a: 'APPLIES', b: 'APPLIES', c: 'APPLIES', exposed: 'APPLIES' },
      ...{ empty: 'UNKNOWN', kept: 'DOES_NOT_APPLY', filtered: 'DOES_NOT_APPLY' },
    });
    expect(policy.objects.at(-1).reason).toBe('The condition "not-kept" does not hold.');
    expect(policy.nextRunAt).toMatch(/-01-01T03:00:00Z$/);
    expect(policy.problems.map(({ code }) => code)).toEqual(['DISABLED']);
    const sent = world.proxy.requests.slice(start);
    expect(sent.filter(({ method, path }) => method !== 'GET' && !path.endsWith('reviews'))).toEqual([]);
  });

  test('keeps a namespaced policy at home, and counts its next run from its last', async () => {
    await world.cluster.patch(
      sweeper('NamespacedDeletingPolicy', 'sweep'),
      { status: { lastExecutionTime: '2021-06-01T00:00:00Z' } },
      'status',
    );
    const { policy } = await preview({ policy: named('NamespacedDeletingPolicy/sweep', 'default') });
    expect(policy).toMatchObject({
      namespace: 'default',
      lastRunAt: '2021-06-01T00:00:00Z',
      nextRunAt: '2022-01-01T03:00:00Z',
    });
    expect(outcomes(policy)).toEqual({ c: 'APPLIES' });
  });

  test('shows a tenant only what the tenant may list, and says so', async () => {
    const { policy } = await preview({ policy: named('deletingpolicy/sweep') }, tenant);
    expect(policy).toMatchObject({ examinedCount: 3, selectedCount: 1, complete: false });
    expect(outcomes(policy)).toEqual({ a: 'APPLIES', empty: 'UNKNOWN', kept: 'DOES_NOT_APPLY' });
    expect(messages(policy)).toContain('You may not list configmaps across the cluster');
  });

  test('takes a policy that is not stored, and runs its expressions only for a caller who may have that', async () => {
    const of = async (spec) => (await preview({ policyManifest: sweeper('DeletingPolicy', 'new', spec) })).policy;
    expect(await of({})).toMatchObject({ selectedCount: 6, unknownCount: 0 });
    expect(await of(unlessKept)).toMatchObject({ selectedCount: 4, unknownCount: 1 });
    const draft = { policyManifest: sweeper('DeletingPolicy', 'new', unlessKept) };
    expect((await preview(draft, tenant)).policy).toMatchObject({ selectedCount: 0, unknownCount: 3 });
    expect(messages(await of({ schedule: 'nightly' }))).toContain('is not a cron schedule');
    expect(messages(await of({ schedule: '0 0 30 2 *' }))).toContain('at once');
    expect(messages(await of(celPolicy('DeletingPolicy', 'new', ['*']).spec))).toContain('does not expand wildcards');
  });

  test('refuses resource rules that multiply to millions', async () => {
    const many = Array.from({ length: 500 }, (_, index) => `x${index}`);
    const resourceRules = [{ apiGroups: many, apiVersions: many, resources: many }];
    const policyManifest = sweeper('DeletingPolicy', 'new', { matchConstraints: { resourceRules } });
    const { policy } = await preview({ policyManifest });
    expect(policy.examinedCount).toBe(0);
    expect(messages(policy)).toContain('name over 10000 combinations');
  });

  test('lets one caller have four under way, and is no obstacle to another', async () => {
    const held = [];
    const isList = ({ query }) => query.get('labelSelector') === 'scratch=yes';
    world.proxy.inject(isList, (response) => held.push(response), 4);
    const input = { policyManifest: sweeper('DeletingPolicy', 'new') };
    const waiting = Array.from({ length: 4 }, () => preview(input));
    await expect.poll(() => held.length).toBe(4);
    await expect(preview(input)).rejects.toThrow('already have 4 previews');
    expect((await preview(input, tenant)).policy.examinedCount).toBe(3);
    expect(await world.kygraph.metric('kygraph_sockets')).toBe(0);
    for (const response of held) answerJson(response, 200, { metadata: {}, items: [] });
    await Promise.all(waiting);
    expect((await preview(input)).policy.complete).toBe(true);
  });

  test('stops reading at 10,000 objects, and says that there may be more', async () => {
    const items = Array.from({ length: 10_001 }, (_, index) => scratch(`many-${index}`, 'shop'));
    const isList = ({ query }) => query.get('labelSelector') === 'scratch=yes';
    world.proxy.inject(isList, (response) => answerJson(response, 200, { metadata: {}, items }), 1);
    const { policy } = await preview({ policyManifest: sweeper('DeletingPolicy', 'new') });
    expect(policy.complete).toBe(false);
    expect(policy.objects).toHaveLength(100);
    expect(messages(policy)).toContain('Only the first 10000 objects were read.');
  });

  test.each([[{}], [{ value: '1h', policy: named('deletingpolicy/sweep') }], [{ policy: named('cm/a') }]])(
    'refuses %j',
    async (input) => {
      expect(await failure(ops.DiagnosePreviewDocument, { input })).toMatch(/^BAD_USER_INPUT/);
    },
  );
});

describe('explainExpiry', () => {
  const stored = async (object) => {
    await world.cluster.apply(object);
    return named(`${object.kind}/${object.metadata.name}`, object.metadata.namespace);
  };

  test.each([
    [configMap('bare'), ['NO_LABEL']],
    [configMap('misspelt', { labels: { 'kyverno.io/ttl': '1h' } }), ['MISPLACED_LABEL']],
    [web, ['MISPLACED_LABEL']],
    [expiring('invalid', 'soon'), ['INVALID_VALUE']],
    [expiring('ambiguous', '1.5d'), ['AMBIGUOUS_VALUE', 'NO_WRITER']],
    [expiring('later', '1w', { finalizers: ['test.example/hold'] }), ['NOT_YET_DUE', 'NO_WRITER', 'FINALIZER']],
    [expiring('overdue', PAST), ['NO_WRITER']],
  ])('gives the reasons of case %#', async (object, codes) => {
    expect(await codesOf(await stored(object))).toEqual(codes);
  });

  test('knows a type that cannot expire', async () => {
    expect(await codesOf(named('componentstatus/etcd-0'))).toEqual(['TYPE_CANNOT_EXPIRE']);
  });

  test('names the finalizers that a deletion waits for', async () => {
    const held = expiring('held', PAST, { finalizers: ['test.example/hold'] });
    for (const [object, finalizer] of [
      [held, 'test.example/hold'],
      [namespace('leaving'), 'kubernetes'],
    ]) {
      const reference = await stored(object);
      await world.cluster.delete(object);
      expect((await explain(reference)).reasons).toMatchObject([
        { code: 'FINALIZER', message: expect.stringContaining(`: ${finalizer}.`) },
      ]);
    }
  });

  test('gives the ID to postpone, and whether the caller may', async () => {
    const object = await stored(expiring('mine', '1w', inShop));
    const { expiringResource } = await explain(object);
    expect(expiringResource.viewerCanPostpone).toBe(true);
    expect((await explain(object, tenant)).expiringResource).toEqual({ ...expiringResource, viewerCanPostpone: false });
    await expect.poll(() => admin.field(ops.NodeDocument, { id: expiringResource.id })).not.toBeNull();
  });

  test("follows kygraph's own deleting: a misplaced key, a missing verb, a stop and a refusal", async () => {
    const { cluster, proxy } = world;
    const user = await cluster.user('deleter');
    await cluster.grant(user, [
      rule(['get', 'list', 'watch'], ['*'], '*'),
      rule(['delete'], ['pods', 'namespaces']),
      rule(['delete'], ['clusterroles'], 'rbac.authorization.k8s.io'),
      rule(['*'], ['leases'], 'coordination.k8s.io'),
      rule(['create', 'update', 'patch'], ['configmaps']),
    ]);
    const deleter = await startKygraph(cluster.kubeconfigFor({ user: { token: user.token }, server: proxy.url }), [
      '--reconcile',
      'ttl',
    ]);
    onTestFinished(() => deleter.stop());
    const duePod = (name) => ({ ...pod(name), metadata: { ...pod(name).metadata, labels: { [TTL]: PAST } } });

    const annotations = { [TTL]: PAST };
    const annotated = [
      await stored({ ...namespace('noted'), metadata: { name: 'noted', annotations } }),
      await stored({
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'ClusterRole',
        metadata: { name: 'noted', annotations },
      }),
    ];
    const expired = await stored(duePod('expired'));
    await expect.poll(() => explain(expired, deleter)).toBeNull();
    for (const object of annotated) expect(await codesOf(object, deleter)).toEqual(['ANNOTATION_NOT_LABEL']);

    expect((await explain(named('cm/overdue', 'default'), deleter)).reasons).toMatchObject([
      { code: 'MISSING_VERB', message: 'kygraph may not delete configmaps.' },
    ]);

    await deleter.mutate(ops.StopLoopsDocument, { ids: ['ttl/pods'], reason: 'PRIVATE' });
    const waiting = await stored(duePod('waiting'));
    const { reasons } = await explain(waiting, deleter);
    expect(reasons).toMatchObject([{ code: 'LOOP_STOPPED', remedy: 'Resume ttl/pods.' }]);
    expect(JSON.stringify(reasons)).not.toContain('PRIVATE');

    fail(({ method }) => method === 'DELETE');
    await deleter.mutate(ops.ResumeLoopsDocument, { ids: ['ttl/pods'] });
    await expect.poll(() => codesOf(waiting, deleter)).toEqual(['DELETE_FAILED']);
  });

  test("names the verb that Kyverno's account lacks", async () => {
    const { cluster } = world;
    const account = await cluster.user('kyverno-cleanup-controller', 'kyverno');
    await cluster.grant(account, [rule(['get', 'list', 'delete'], ['namespaces']), rule(['*'], ['configmaps'])]);
    await cluster.apply(lease('kyverno-cleanup-controller'));
    const outlived = await stored(namespace('outlived', { [TTL]: PAST }));
    await expect
      .poll(async () => (await explain(outlived)).reasons)
      .toMatchObject([{ code: 'MISSING_VERB', message: `${account.name} may not watch namespaces.` }]);
    expect(await codesOf(named('cm/overdue', 'default'))).toEqual(['DUE']);
    expect((await preview({ policy: named('deletingpolicy/sweep') })).policy.problems).toEqual([]);
  });
});

test('when every watch drops and a policy changes in the gap, answers say that they are stale until they have it', async () => {
  const { cluster, proxy } = world;
  const input = { manifest: { apiVersion: 'v1', kind: 'Node', metadata: { name: 'n' } } };
  const fault = proxy.inject(
    ({ watch, path }) => watch || path.endsWith('policies'),
    (response) => answerJson(response, 503, status(503)),
  );
  onTestFinished(fault.lift);
  for (const { response } of proxy.watches()) response.destroy();
  await cluster.apply(policy('late', [validateRule('nodes', ['Node'])]));
  await expect.poll(async () => (await admin.loop('controller/policy-cache')).cache.state).toBe('STALE');
  expect(await match(input)).toMatchObject({
    synced: false,
    appliesCount: 0,
    notes: expect.arrayContaining([expect.stringContaining('old policies')]),
  });
  expect((await admin.field(ops.PolicyListDocument)).synced).toBe(false);
  fault.lift();
  await expect.poll(() => match(input), { timeout: 90_000 }).toMatchObject({ synced: true, appliesCount: 1 });
});

// Last, since reviews are held back for a while after one has failed.
test('a review that fails makes the answer UNAVAILABLE, and not an empty one', async () => {
  const stranger = world.kygraph.as((await world.cluster.user('stranger')).token);
  fail(({ path }) => path.endsWith('/subjectaccessreviews'));
  expect(await failure(ops.DiagnoseMatchDocument, { input: { manifest: web } }, stranger)).toMatch(/^UNAVAILABLE/);
  const input = { policyManifest: sweeper('DeletingPolicy', 'new') };
  expect(await failure(ops.DiagnosePreviewDocument, { input }, stranger)).toMatch(/^UNAVAILABLE/);
});
