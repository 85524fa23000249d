import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { configMap, namespace, pod, policy, rule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { report, reportCrds, result } from '../../support/reports.js';
import { classicException, labelled, needsLabel, outcomesIn, validating } from '../../support/results.js';

const replica = (name, labels = {}) => {
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web-7d9c', uid: 'set', controller: true },
  ];
  return {
    ...pod(name, 'shop'),
    metadata: { name, namespace: 'shop', ownerReferences, labels: { 'pod-template-hash': '7d9c', ...labels } },
  };
};
const team = (action) => needsLabel('team', ['Pod'], 'team', { action });
const map = (labels?, name = 'new') => configMap(name, { namespace: 'shop', labels });

const world = useKygraph({
  objects: [
    ...['shop', 'lab'].map((name) => namespace(name)),
    replica('web-1'),
    replica('web-2'),
    labelled(pod('tidy', 'shop'), { team: 'a' }),
    pod('loose', 'lab'),
    map(undefined, 'old'),
    team('Audit'),
    needsLabel('owner', ['ConfigMap'], 'owner', { action: 'Enforce' }),
    needsLabel('colour', ['ConfigMap'], 'colour'),
    ...reportCrds('PolicyReport'),
  ],
  flags: () => ['--auth', 'token', '--exception-namespace', '*'],
});
let admin;
beforeAll(() => void (admin = world.kygraph.as(world.cluster.plane.token)));

async function tenant(name, rules) {
  const user = await world.cluster.user(name);
  await world.cluster.grant(user, rules, 'shop');
  const client = world.cluster.clientFor(user);
  await expect
    .poll(async () => (await client.review('SelfSubjectRulesReview', { namespace: 'shop' })).resourceRules)
    .toEqual(expect.arrayContaining(rules));
  return world.kygraph.as(user.token);
}
const brief = (results) =>
  results.map(({ policyName, resource, outcome }) => `${policyName} ${resource.name} ${outcome}`);

describe('check', () => {
  const check = (manifest, more = {}, client = admin) =>
    client.field(ops.CheckDocument, { input: { manifest, ...more } });

  test('names the rule and the path that deny a manifest, and stores nothing', async () => {
    const answer = await check(map({ colour: 'red' }));
    expect(answer).toMatchObject({ accepted: false, operation: 'CREATE', dryRun: true });
    expect(answer.results).toMatchObject([
      { policyName: 'colour', outcome: 'PASS' },
      { policyName: 'owner', rule: 'label', outcome: 'FAIL', path: '/metadata/labels/owner/', enforced: true },
    ]);
    expect(await world.cluster.exists(map())).toBe(false);
  });

  test('accepts a manifest whose failures are only audited', async () => {
    expect(await check(map({ owner: 'a' }))).toMatchObject({
      accepted: true,
      results: [{ outcome: 'FAIL' }, { outcome: 'PASS' }],
    });
  });

  test('takes a manifest of an object that exists for an update, which may keep its violation', async () => {
    const answer = await check(map({ colour: 'red' }, 'old'));
    expect(answer).toMatchObject({ accepted: true, operation: 'UPDATE' });
    expect(brief(answer.results)).toEqual(['colour old PASS', 'owner old SKIP']);
    expect((await world.cluster.get(map(undefined, 'old'))).metadata.labels).toBeUndefined();
  });

  test("gives the API server's own refusal", async () => {
    expect(await check(map({ owner: 'a' }, 'Not_Valid'))).toMatchObject({
      accepted: false,
      denial: expect.stringContaining('metadata.name: Invalid value'),
    });
  });

  test('judges a manifest whose namespace does not exist yet', async () => {
    const answer = await check(configMap('new', { namespace: 'planned' }));
    expect(answer).toMatchObject({ accepted: false, dryRun: false });
    expect(answer.notes.join()).toContain('the namespace planned does not exist');
  });

  test('shows whoever may create the object the denials of cluster policies, and no more', async () => {
    const answer = await check(map(), {}, await tenant('creator', [rule(['create'], ['configmaps'])]));
    expect(answer).toMatchObject({ accepted: false, visibility: 'NONE' });
    expect(brief(answer.results)).toEqual(['owner new FAIL']);
  });

  test('does not name a hidden policy that cannot be evaluated, and cannot tell', async () => {
    const peeking = validating('peek', ['configmaps'], "resource.get('v1', 'pods', 'lab', 'loose') != null", {
      validationActions: ['Deny'],
    });
    await world.cluster.apply(peeking);
    onTestFinished(() => world.cluster.delete(peeking));
    const writer = await tenant('writer', [rule(['create'], ['configmaps'])]);
    await expect.poll(() => check(map({ owner: 'me' }), {}, writer)).toMatchObject({ accepted: null, results: [] });
    expect(JSON.stringify(await check(map({ owner: 'me' }), {}, writer))).not.toMatch(/peek|loose/);
  });

  test('shows anyone else nothing of them, and cannot tell', async () => {
    const outsider = await tenant('outsider', [rule(['list'], ['pods'])]);
    expect(await check(map(), {}, outsider)).toMatchObject({ accepted: null, results: [], dryRun: false });
    const asAnother = await check(
      map(),
      { user: { username: 'jane' } },
      await tenant('curious', [rule(['create'], ['configmaps'])]),
    );
    expect(asAnother).toMatchObject({ accepted: null, results: [] });
  });
});

describe('impact', () => {
  const impact = (manifests, variables = {}, client = admin) =>
    client.field(ops.ImpactDocument, { input: { manifests }, ...variables });

  test('of a new policy is what fails it, by workload and namespace', async () => {
    const answer = await impact([validating('labelled', ['pods'], "'team' in object.metadata.?labels.orValue({})")]);
    expect(brief(answer.broken.nodes)).toEqual(['labelled loose FAIL', 'labelled web-1 FAIL', 'labelled web-2 FAIL']);
    expect(answer).toMatchObject({
      complete: true,
      examinedCount: 4,
      deniedCount: 0,
      byWorkload: [
        { namespace: 'shop', kind: 'Deployment', name: 'web', brokenCount: 2 },
        { kind: 'Pod', name: 'loose' },
      ],
      byNamespace: [
        { namespace: 'shop', brokenCount: 2 },
        { namespace: 'lab', brokenCount: 1 },
      ],
    });
    expect(await world.cluster.exists(validating('labelled', [], ''))).toBe(false);
  });

  test('of a move from Audit to Enforce is the failures that there are, in pages', async () => {
    const first = await impact([team('Enforce')], { first: 2 });
    const second = await impact([team('Enforce')], { first: 2, after: first.broken.pageInfo.endCursor });
    expect(first).toMatchObject({ deniedCount: 3, fixed: { totalCount: 0 } });
    expect(brief([...first.broken.nodes, ...second.broken.nodes])).toEqual([
      'team loose FAIL',
      'team web-1 FAIL',
      'team web-2 FAIL',
    ]);
  });

  test('of an edit is what it breaks and what it fixes', async () => {
    const answer = await impact([needsLabel('team', ['Pod'], 'pod-template-hash')]);
    expect(brief(answer.broken.nodes)).toEqual(['team tidy FAIL']);
    expect(brief(answer.fixed.nodes)).toEqual(['team web-1 FAIL', 'team web-2 FAIL']);
  });

  test('of an exception is what it spares', async () => {
    const answer = await impact([classicException('spare', 'team', { namespaces: ['lab'] })]);
    expect([brief(answer.broken.nodes), brief(answer.fixed.nodes)]).toEqual([[], ['team loose FAIL']]);
  });

  test('counts what cannot be told', async () => {
    expect(await impact([validating('who', ['pods'], "request.userInfo.username != ''")])).toMatchObject({
      unknownCount: 4,
      broken: { totalCount: 0 },
    });
  });

  test.each([
    [validating('typo', ['pods'], 'object.'), 'not valid CEL'],
    [needsLabel('typo', ['Pod'], 'a', { action: 'Enforced' }), 'Enforced is not a failure action'],
    [policy('typo', []), 'no list of rules'],
    [map(), 'is not a policy'],
  ])('refuses a draft that is no good', async (draft, why) => {
    const { errors } = await admin.send(ops.ImpactDocument, { input: { manifests: [draft] } });
    expect(errors).toMatchObject([{ message: expect.stringContaining(why), extensions: { code: 'BAD_USER_INPUT' } }]);
  });

  test("needs the right to have drafts evaluated, and reads only with the caller's", async () => {
    const local = needsLabel('local', ['Pod'], 'team', { namespace: 'shop' });
    const lister = await tenant('lister', [rule(['list'], ['pods'])]);
    expect(await lister.errorCode(ops.ImpactDocument, { input: { manifests: [local] } })).toBe('FORBIDDEN');
    const drafter = await tenant('drafter', [rule(['list'], ['pods']), rule(['evaluate'], ['drafts'], 'kygraph.dev')]);
    expect(await drafter.errorCode(ops.ImpactDocument, { input: { manifests: [team('Enforce')] } })).toBe('FORBIDDEN');
    const answer = await impact([local], {}, drafter);
    expect(brief(answer.broken.nodes)).toEqual(['local web-1 FAIL', 'local web-2 FAIL']);
    expect(answer).toMatchObject({
      complete: false,
      problems: expect.arrayContaining([{ message: expect.stringContaining('You may not list all deployments') }]),
    });
    const peeking = validating('peek', ['pods'], "resource.get('v1', 'configmaps', 'shop', 'old') == null", {
      kind: 'NamespacedValidatingPolicy',
    });
    expect(await impact([{ ...peeking, metadata: { name: 'peek', namespace: 'shop' } }], {}, drafter)).toMatchObject({
      unknownCount: 3,
    });
  });
});

test('a report is stale exactly when it disagrees with the results, and says how', async () => {
  const reported = async (name, outcome) => {
    const old = { ...result(7 * 86_400), source: 'kyverno', policy: 'team', rule: 'label', result: outcome };
    return { ...report(name, await world.cluster.get(pod(name, 'shop'))), results: [old] };
  };
  await world.cluster.applyAll([await reported('web-1', 'pass'), await reported('web-2', 'fail')]);
  await expect.poll(() => outcomesIn(admin, {})).toBeTruthy();
  await expect
    .poll(() => admin.field('{ staleReports { examinedCount } }'), { timeout: 30_000 })
    .toEqual({ examinedCount: 2 });
  const { nodes } = await admin.field('{ staleReports { nodes { subject { name } reasons explanation } } }');
  expect(nodes).toMatchObject([
    {
      subject: { name: 'web-1' },
      explanation: expect.stringContaining('team, rule label is reported as pass, and is now fail.'),
    },
  ]);
  expect(nodes[0].reasons[0]).toBe('RESULT_DIFFERS');
});
