import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { generating } from '../../support/background.js';
import { findingsOf } from '../../support/findings.js';
import { useKygraph } from '../../support/fixture.js';
import {
  denial,
  editAsUser,
  eventsOf,
  followHistory,
  HISTORY,
  lessGaps,
  untilRecording,
  useStoreFiles,
} from '../../support/history.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, expiring, namespace, rule, TTL } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { classicException, needsLabel } from '../../support/results.js';
import { useShell } from '../../support/shell.js';

const newFile = useStoreFiles();
const file = newFile();
const FLAGS = ['--history', file, '--auth', 'token', '--reconcile', 'ttl,update-requests,triggers'];
const world = useKygraph({
  flags: () => FLAGS,
  objects: [namespace('kyverno'), ...['shop', 'bank'].map((name) => namespace(name))],
});
const { run } = useShell();
let admin;
beforeAll(() => untilRecording((admin = world.kygraph.as(world.cluster.plane.token))));

const kygraph = (line) =>
  run(`kygraph ${line}`, { KYGRAPH_SERVER: world.kygraph.url, KYGRAPH_TOKEN: world.cluster.plane.token });
const story = async (filter) =>
  (await eventsOf(admin, filter)).map(({ type, actor, inferred }) =>
    [type, actor, inferred && 'inferred'].filter(Boolean).join(' '),
  );
const types = async (filter) => (await eventsOf(admin, filter)).map(({ type }) => type);

test("kygraph's own writes are witnessed, and a user's deletion is not put down to a policy", async () => {
  const { cluster } = world;
  const making = generating('welcome', {
    match: { any: [{ resources: { kinds: ['Namespace'], names: ['team'] } }] },
    generate: { synchronize: true, generateExisting: true },
  });
  await cluster.applyAll([making, namespace('team')]);
  const [output, told] = [
    configMap('welcome', { namespace: 'team' }),
    () => story({ kinds: ['cm'], names: ['welcome'] }),
  ];
  await expect.poll(told).toEqual(['GENERATED kygraph']);
  await editAsUser(cluster, output, { for: 'edited' });
  await expect.poll(told).toEqual(['GENERATED kygraph', 'CHANGED kygraph']);
  await cluster.delete(output);
  await expect.poll(async () => (await told()).slice(2).sort()).toEqual(['DELETED inferred', 'GENERATED kygraph']);
});

test('an expiry is recorded and explained, and a label that is taken off is no deletion', async () => {
  const { cluster } = world;
  await cluster.applyAll([
    expiring('spared', '1h', { namespace: 'shop' }),
    expiring('note', '1s', { namespace: 'shop' }),
  ]);
  await cluster.patch(configMap('spared', { namespace: 'shop' }), { metadata: { labels: { [TTL]: null } } });
  await expect.poll(() => story({ names: ['note', 'spared'] })).toEqual(['DELETED kygraph']);
  expect(await kygraph('explain cm/note -n shop')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/not there now.*kygraph: Deleted because its TTL label, 1s/),
  });
  expect((await kygraph('explain cm/never -n shop')).stderr).toContain('is not found');
});

test('policies, exceptions, results and findings are recorded as they change, and passing objects are not', async () => {
  const { cluster } = world;
  const [loose, fine] = [
    configMap('loose', { namespace: 'bank' }),
    configMap('fine', { namespace: 'bank', labels: { team: 'a' } }),
  ];
  const [policy, exception] = [
    needsLabel('team', ['ConfigMap'], 'team', { namespace: 'bank' }),
    classicException('old', 'bank/team', { names: ['old'] }),
  ];
  await cluster.applyAll([loose, fine, policy]);
  await expect.poll(() => types({ names: ['loose', 'fine'] })).toEqual(['RESULT_FAILING']);
  await cluster.patch(loose, { metadata: { labels: { team: 'b' } } });
  await expect.poll(() => types({ names: ['loose', 'fine'] })).toEqual(['RESULT_FAILING', 'RESULT_CLEARED']);
  await cluster.patch(policy, { metadata: { labels: { no: 'change' } } });
  await cluster.patch(policy, { spec: { admission: false } });
  await expect.poll(() => types({ kinds: ['Policy'] })).toEqual(['POLICY_CREATED', 'POLICY_CHANGED']);
  await cluster.apply(exception);
  await cluster.delete(exception);
  await expect
    .poll(() => types({ kinds: ['PolicyException'], policyNames: ['team'] }))
    .toEqual(['EXCEPTION_CREATED', 'EXCEPTION_DELETED']);
  const doubtful = await cluster.apply(expiring('doubtful', 'soon'));
  await findingsOf(() => admin).named('ttl-label-invalid');
  await expect.poll(() => types({ names: ['ttl-label-invalid'] })).toEqual(['FINDING_RAISED']);
  await cluster.delete(doubtful);
  await expect
    .poll(() =>
      findingsOf(() => admin)
        .all()
        .then(() => types({ names: ['ttl-label-invalid'] })),
    )
    .toEqual(['FINDING_RAISED', 'FINDING_CLEARED']);
});

test('a mutation is recorded with its caller and reason, and stays text in CSV', async () => {
  const user = await world.cluster.user('operator');
  await world.cluster.grant(user, [rule(['*'], ['*'], '*')]);
  const [client, ids] = [world.kygraph.as(user.token), ['controller/global-context']];
  await client.mutate(ops.StopLoopsDocument, { ids, reason: 'only asking', dryRun: true });
  await client.mutate(ops.StopLoopsDocument, { ids, reason: 'a "test",\nreally' });
  await client.mutate(ops.ResumeLoopsDocument, { ids });
  await expect
    .poll(() => story({ types: ['LOOP_STOPPED', 'LOOP_RESUMED'] }))
    .toEqual([`LOOP_STOPPED ${user.name}`, `LOOP_RESUMED ${user.name}`]);
  expect((await kygraph('history --type loop-stopped -o csv')).stdout).toMatch(/Reason: a ""test"",\nreally"\n$/);
  await world.cluster.apply({
    ...denial('=1+1', { namespace: 'sheet' }),
    metadata: { name: 'sheet', namespace: 'default' },
  });
  await expect
    .poll(async () => (await kygraph('history -n sheet -o csv')).stdout)
    .toContain(`"sheet","'=1+1","strict"`);
});

test('a caller sees what its present rights allow, nobody forges it, and no message is stored', async () => {
  const { cluster } = world;
  const tenant = await cluster.user('tenant');
  const client = world.kygraph.as(tenant.token);
  await cluster.grant(tenant, [rule(['list', 'watch'], ['configmaps'])], 'shop');
  const feed = followHistory(client, { filter: { types: ['DENIED'] } });
  await expect.poll(() => feed.isOpen).toBe(true);
  await cluster.apply(denial('forged', { namespace: 'bank', home: 'shop' }));
  await cluster.apply(denial('theirs', { namespace: 'bank', note: 'the password is hunter2' }));
  await cluster.apply(denial('mine'));
  await expect
    .poll(() => lessGaps(feed.events).map(({ summary, resource }) => [resource.name, summary]))
    .toEqual([['mine', 'Denied by ClusterPolicy strict, rule main.']]);
  expect(await types({ names: ['forged', 'theirs'] })).toEqual(['DENIED']);
  const page = await client.field(HISTORY);
  expect(page).toMatchObject({ visibility: 'PARTIAL', totalCount: page.nodes.length });
  expect(new Set(lessGaps(page.nodes).map(({ resource }) => `${resource.kind} ${resource.namespace}`))).toEqual(
    new Set(['ConfigMap shop']),
  );
  for (const name of readdirSync(dirname(file)))
    expect(readFileSync(join(dirname(file), name)).includes('hunter2')).toBe(false);
  expect((await admin.send(HISTORY, { after: 'nonsense' })).errors[0].message).toContain('no cursor of history');
});

test('a restart repeats nothing, shows its gap and what changed meanwhile, and a cursor outlives it', async () => {
  const { cluster } = world;
  const { headCursor: after } = await admin.field(HISTORY);
  await world.kygraph.stop();
  await cluster.delete(needsLabel('team', ['ConfigMap'], 'team', { namespace: 'bank' }));
  const local = await run(`kygraph history cm/note -n shop --history ${file} -o json`, {
    KUBECONFIG: cluster.kubeconfig,
  });
  expect(JSON.parse(local.stdout).items).toMatchObject([{ type: 'DELETED' }]);
  world.kygraph = await startKygraph(cluster.kubeconfig, FLAGS);
  const feed = followHistory((admin = world.kygraph.as(cluster.plane.token)), { after }, 'sse');
  const told = () =>
    feed.events.filter(({ findingCode }) => !findingCode).map(({ type, inferred }) => [type, inferred]);
  await expect.poll(told).toEqual([
    ['GAP', false],
    ['POLICY_DELETED', true],
  ]);
});

test('a cursor that has aged out, or is from another store, gets a clear error', async () => {
  const brief = await startKygraph(world.cluster.kubeconfig, ['--history', newFile(), '--history-max-age', '1s']);
  onTestFinished(() => brief.stop());
  await untilRecording(brief);
  const { headCursor: after } = await brief.field(HISTORY);
  await world.cluster.apply(denial('brief'));
  await expect.poll(async () => (await brief.send(HISTORY, { after })).errors?.[0].message).toContain('aged out');
  const feed = followHistory(brief, { after });
  await expect.poll(() => feed.errors).toMatchObject([{ extensions: { code: 'CURSOR_EXPIRED' } }]);
  expect((await admin.send(HISTORY, { after })).errors[0].message).toContain('another store');
});

test('a damaged store is a finding, and stops nothing', async () => {
  const damaged = newFile();
  writeFileSync(damaged, 'x'.repeat(5000));
  const ailing = await startKygraph(world.cluster.kubeconfig, ['--history', damaged]);
  onTestFinished(() => ailing.stop());
  await findingsOf(() => ailing).named('history-not-recorded', /the file is damaged/);
  expect(await ailing.errorCode(HISTORY)).toBe('UNAVAILABLE');
  expect(readFileSync(damaged, 'utf8')).toBe('x'.repeat(5000));
});

test('by default it is kept in the state folder, where the command finds it', async () => {
  const env = { XDG_STATE_HOME: dirname(file), KYGRAPH_HISTORY: '', KUBECONFIG: world.cluster.kubeconfig };
  expect(await run('kygraph history', env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"kygraph serve" records'),
  });
  const usual = await startKygraph(world.cluster.kubeconfig, [], { env });
  onTestFinished(() => usual.stop());
  await expect
    .poll(async () => (await run('kygraph history --policy welcome', env)).stdout)
    .toContain('policy-created');
  const refused = await run('kygraph serve --history postgres://me:hunter2@127.0.0.1/db', env);
  expect(refused.stderr).toContain('PGPASSWORD');
  expect(refused.stderr).not.toContain('hunter2');
});
