import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { costlyCondition } from '../../support/costly.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, entry, namespace, policy, rule, validateRule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { celException, classicException, needsLabel, outcomesIn, validating } from '../../support/results.js';

const inShop = (name, labels?) => configMap(name, { namespace: 'shop', labels });

const world = useKygraph({
  objects: [
    ...['shop', 'lab', 'context', 'tenant'].map((name) => namespace(name)),
    inShop('good', { team: 'a' }),
    inShop('bad'),
    configMap('other', { namespace: 'lab' }),
    needsLabel('team', ['ConfigMap'], 'team', { action: 'Enforce' }),
  ],
  flags: () => ['--auth', 'token', '--exception-namespace', '*'],
});
let admin;
beforeAll(() => void (admin = world.kygraph.as(world.cluster.plane.token)));

const outcomes = (policyName, namespaces = ['shop']) => outcomesIn(admin, { policyNames: [policyName], namespaces });
/** Applies objects for the length of one test. */
async function having(...objects) {
  await world.cluster.applyAll(objects);
  onTestFinished(async () => {
    for (const object of objects.toReversed()) await world.cluster.delete(object).catch(() => undefined);
  });
}
const denying = (name, context, key, value, options?) =>
  policy(
    name,
    [
      {
        ...validateRule('deny', ['ConfigMap'], {
          pattern: undefined,
          deny: { conditions: { any: [{ key, operator: 'Equals', value }] } },
        }),
        context,
      },
    ],
    options,
  );

describe('results', () => {
  test("have Kyverno's outcome, message and path", async () => {
    await expect.poll(() => outcomes('team')).toEqual(['bad FAIL', 'good PASS']);
    const { nodes } = await admin.field(ops.ResultsDocument, { filter: { names: ['bad'] } });
    expect(nodes).toMatchObject([
      {
        policyKind: 'ClusterPolicy',
        rule: 'label',
        resource: { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop' },
        message: 'validation error: It needs team. rule label failed at path /metadata/labels/',
        path: '/metadata/labels/',
        enforced: true,
      },
    ]);
  });

  test("are not enforced where Kyverno's filters keep its webhook away", async () => {
    const { nodes } = await admin.field(ops.ResultsDocument, { filter: { namespaces: ['kube-system'] } });
    expect(nodes.length).toBeGreaterThan(0);
    expect(nodes.filter(({ enforced }) => enforced)).toEqual([]);
  });

  test('are counted by policy and namespace, in the summary and the metrics', async () => {
    expect(await admin.field(ops.ResultSummaryDocument, { filter: { namespaces: ['shop', 'lab'] } })).toMatchObject({
      counts: { pass: 1, fail: 2, total: 3 },
      policies: [{ policyName: 'team', counts: { pass: 1, fail: 2 } }],
      namespaces: [
        { namespace: 'lab', counts: { pass: 0, fail: 1 } },
        { namespace: 'shop', counts: { pass: 1, fail: 1 } },
      ],
    });
    expect(await world.kygraph.metric('kygraph_results{outcome="pass"}')).toBe(1);
    expect(await (await fetch(`${world.kygraph.url}/metrics`)).text()).not.toContain('shop');
  });

  test('come in pages that miss and repeat nothing', async () => {
    await having(needsLabel('owner', ['ConfigMap', 'Namespace'], 'owner'));
    await expect.poll(() => outcomes('owner')).toEqual(['bad FAIL', 'good FAIL']);
    await expect.poll(() => outcomes('owner', [''])).toContain('shop FAIL');
    for (const filter of [{}, { outcomes: ['PASS'] }, { names: ['bad', 'shop'] }]) {
      const whole = await admin.field(ops.ResultsDocument, { filter });
      expect(await admin.all(ops.ResultsDocument, { filter, first: 1 })).toEqual(whole.nodes);
      expect(whole.totalCount).toBe(whole.nodes.length);
    }
  });

  test('reach a subscriber as the object changes, and only when they do', async () => {
    const feed = admin.subscribe(ops.ResultEventsDocument, { filter: { policyNames: ['team'], namespaces: ['shop'] } });
    await expect.poll(() => feed.synced).toBe(true);
    await world.cluster.apply(inShop('new'));
    await expect.poll(() => feed.history('new')).toEqual(['ADDED']);
    await world.cluster.patch(inShop('new'), { data: { beside: 'the point' } });
    await world.cluster.patch(inShop('new'), { metadata: { labels: { team: 'b' } } });
    await expect.poll(() => feed.last('new')).toMatchObject({ previousOutcome: 'FAIL', node: { outcome: 'PASS' } });
    await world.cluster.delete(inShop('new'));
    await expect.poll(() => feed.history('new')).toEqual(['ADDED', 'MODIFIED', 'DELETED']);
    feed.close();
  });

  test('are visible to whoever may list the resource, and to nobody else', async () => {
    const user = await world.cluster.user('reader');
    const reader = world.kygraph.as(user.token);
    expect(await reader.field(ops.ResultsDocument)).toMatchObject({ totalCount: 0, visibility: 'NONE' });
    const other = await world.cluster.user('shopper');
    await world.cluster.grant(other, [rule(['list'], ['configmaps'])], 'shop');
    const shopper = world.kygraph.as(other.token);
    await expect.poll(() => outcomesIn(shopper, { policyNames: ['team'] })).toEqual(['bad FAIL', 'good PASS']);
    expect(await shopper.field(ops.ResultSummaryDocument)).toMatchObject({
      visibility: 'PARTIAL',
      namespaces: [{ namespace: 'shop' }],
    });
    const hidden = await admin.field(ops.ResultsDocument, { filter: { namespaces: ['lab'] }, first: 1 });
    const position = JSON.parse(Buffer.from(hidden.pageInfo.endCursor, 'base64url').toString());
    const after = Buffer.from(JSON.stringify([...position.slice(0, -2), '', ''])).toString('base64url');
    expect(
      (await shopper.field(ops.ResultsDocument, { after })).nodes.map(({ resource }) => resource.namespace),
    ).not.toContain('lab');
  });
});

describe('a resource is judged again', () => {
  test('when its policy changes or goes', async () => {
    await having(validating('named', ['configmaps'], "object.metadata.name == 'bad'"));
    await expect.poll(() => outcomes('named')).toEqual(['bad PASS', 'good FAIL']);
    await world.cluster.apply(validating('named', ['configmaps'], "object.metadata.name == 'good'"));
    await expect.poll(() => outcomes('named')).toEqual(['bad FAIL', 'good PASS']);
    await world.cluster.patch(validating('named', [], ''), {
      spec: { evaluation: { background: { enabled: false } } },
    });
    await expect.poll(() => outcomes('named')).toEqual([]);
  });

  test('when an exception comes, and when it expires', async () => {
    await having(validating('never', ['configmaps'], 'false'), classicException('spare', 'team', { names: ['bad'] }));
    await expect.poll(() => outcomes('team')).toEqual(['bad SKIP', 'good PASS']);
    const feed = admin.subscribe(ops.ResultEventsDocument, { filter: { policyNames: ['never'], names: ['bad'] } });
    await having(
      celException('brief', 'never', "object.metadata.name == 'bad'", {
        expiresAt: new Date(Date.now() + 4000).toISOString(),
      }),
    );
    await expect.poll(() => feed.events.map(({ node }) => node.outcome).slice(-2)).toEqual(['SKIP', 'FAIL']);
    feed.close();
  });

  test("when its namespace's labels change", async () => {
    const selecting = validating('strict', ['configmaps'], 'false');
    selecting.spec.matchConstraints.namespaceSelector = { matchLabels: { strict: 'yes' } };
    await having(selecting);
    await expect.poll(() => outcomes('strict', ['lab'])).toEqual([]);
    await world.cluster.patch(namespace('lab'), { metadata: { labels: { strict: 'yes' } } });
    await expect.poll(() => outcomes('strict', ['lab', 'shop'])).toEqual(['other FAIL']);
  });

  const banned = (name) => configMap('banned', { namespace: 'context', labels: { list: 'bans' }, data: { name } });
  const name = '{{ request.object.metadata.name }}';
  const urlPath = '/api/v1/namespaces/context/configmaps?labelSelector=list%3Dbans';
  test.each([
    [
      'a ConfigMap',
      denying(
        'reads',
        [{ name: 'ban', configMap: { name: 'banned', namespace: 'context' } }],
        name,
        '{{ ban.data.name }}',
      ),
    ],
    [
      'an apiCall',
      denying('reads', [{ name: 'ban', apiCall: { urlPath, jmesPath: 'items[0].data.name' } }], name, '{{ ban }}'),
    ],
    [
      'resource.get',
      validating(
        'reads',
        ['configmaps'],
        "resource.get('v1', 'configmaps', 'context', 'banned').data.name != object.metadata.name",
      ),
    ],
    [
      'a global context entry',
      denying(
        'reads',
        [{ name: 'ban', globalReference: { name: 'bans', jmesPath: '[0].data.name' } }],
        name,
        '{{ ban }}',
      ),
    ],
  ])('when what it read by %s changes', async (_, reading) => {
    await having(
      banned('bad'),
      entry('bans', { kubernetesResource: { version: 'v1', resource: 'configmaps', namespace: 'context' } }),
      reading,
    );
    await expect.poll(() => outcomes('reads')).toEqual(['bad FAIL', 'good PASS']);
    await world.cluster.apply(banned('good'));
    await expect.poll(() => outcomes('reads')).toEqual(['bad PASS', 'good FAIL']);
  });

  test("when a ValidatingAdmissionPolicy's binding or parameters change", async () => {
    const apiVersion = 'admissionregistration.k8s.io/v1';
    const { matchConstraints } = validating('', ['configmaps'], '').spec;
    const validations = [{ expression: 'object.metadata.name != params.data.name' }];
    const spec = {
      policyName: 'native',
      validationActions: ['Audit'],
      paramRef: { name: 'banned', namespace: 'context', parameterNotFoundAction: 'Allow' },
    };
    const binding = { apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata: { name: 'native' }, spec };
    const paramKind = { apiVersion: 'v1', kind: 'ConfigMap' };
    await having(
      {
        apiVersion,
        kind: 'ValidatingAdmissionPolicy',
        metadata: { name: 'native' },
        spec: { matchConstraints, validations, paramKind },
      },
      binding,
    );
    await expect.poll(() => outcomes('native')).toEqual(['bad PASS', 'good PASS']);
    await having(banned('bad'));
    await expect.poll(() => outcomes('native')).toEqual(['bad FAIL', 'good PASS']);
    await world.cluster.patch(binding, {
      spec: { matchResources: { objectSelector: { matchLabels: { team: 'a' } } } },
    });
    await expect.poll(() => outcomes('native')).toEqual(['good PASS']);
  });
});

describe('what cannot be judged', () => {
  test.each([
    [
      'an outside service',
      denying('unsure', [{ name: 'x', apiCall: { service: { url: 'http://127.0.0.1:1/x' } } }], '{{ x }}', 1),
      'outside service',
    ],
    [
      'an image registry',
      denying('unsure', [{ name: 'x', imageRegistry: { reference: 'a' } }], '{{ x }}', 1),
      'imageRegistry',
    ],
    ['a requester', validating('unsure', ['configmaps'], "request.userInfo.username == 'a'"), "requester's identity"],
  ])('for want of %s is unknown, with the reason', async (_, unsure, reason) => {
    await having(unsure);
    await expect.poll(() => outcomes('unsure')).toEqual(['bad UNKNOWN', 'good UNKNOWN']);
    const { nodes } = await admin.field(ops.ResultsDocument, { filter: { policyNames: ['unsure'] } });
    expect(nodes[0].message).toContain(reason);
  });

  test("a tenant's policy reads nothing outside its namespace", async () => {
    const context = [{ name: 'x', configMap: { name: 'good', namespace: 'shop' } }];
    await having(
      configMap('own', { namespace: 'tenant' }),
      denying('nosy', context, '{{ x.metadata.labels.team }}', 'a', { namespace: 'tenant' }),
    );
    await expect.poll(() => outcomes('tenant/nosy', ['tenant'])).toEqual(['own ERROR']);
  });

  test("a tenant's costly policy is unknown, and holds up no other result", async () => {
    const costly = validating('costly', ['configmaps'], costlyCondition(8), { kind: 'NamespacedValidatingPolicy' });
    await having(...['a', 'b', 'c', 'd', 'e'].map((name) => configMap(name, { namespace: 'tenant' })), {
      ...costly,
      metadata: { name: 'costly', namespace: 'tenant' },
    });
    await having(inShop('meanwhile'));
    await expect.poll(() => outcomes('team')).toContain('meanwhile FAIL');
    await expect
      .poll(() => outcomes('costly', ['tenant']))
      .toEqual(['a', 'b', 'c', 'd', 'e'].map((name) => `${name} UNKNOWN`));
    expect(await outcomes('team', ['tenant'])).toHaveLength(5);
  });

  test('Secrets are not read, and a list of them says so', async () => {
    await having(needsLabel('secrets', ['Secret'], 'team'));
    await expect
      .poll(() => admin.field(ops.ResultsDocument, { filter: { kinds: ['Secret'] } }))
      .toMatchObject({ synced: false, problems: [{ code: 'DISABLED' }] });
  });

  test('a stopped loop has no results, and says so', async () => {
    const input = { ids: ['result/configmaps.v1'] };
    await admin.query('mutation($input: StopControlLoopsInput!) { stopControlLoops(input: $input) { dryRun } }', {
      input: { ...input, reason: 'test' },
    });
    expect(await admin.field(ops.ResultsDocument)).toMatchObject({
      totalCount: 0,
      synced: false,
      problems: [{ code: 'DISABLED' }],
    });
    await admin.query('mutation($input: ResumeControlLoopsInput!) { resumeControlLoops(input: $input) { dryRun } }', {
      input,
    });
    await expect.poll(() => outcomes('team')).toEqual(['bad FAIL', 'good PASS']);
  });

  test('with --no-results there are none, and that is no all-clear', async () => {
    const kygraph = await startKygraph(world.cluster.kubeconfig, ['--no-results']);
    onTestFinished(() => kygraph.stop());
    expect(await kygraph.field(ops.ResultsDocument)).toMatchObject({
      totalCount: 0,
      synced: false,
      problems: [{ code: 'DISABLED' }],
    });
  });
});
