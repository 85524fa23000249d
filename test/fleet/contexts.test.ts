import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { clientFor } from '../support/client.js';
import {
  ARN,
  clientAt,
  CLUSTERS,
  inertPolicy,
  kubeconfigOf,
  policyNames,
  rowsOf,
  startThreeClusters,
  tokenReviewsAt,
} from '../support/fleet.js';
import { eventsOf, lessGaps, untilRecording, useStoreFiles } from '../support/history.js';
import { startKygraph } from '../support/kygraph.js';
import { configMap, namespace, pod, rule } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { hasPostgres, PASSWORD, startPostgres } from '../support/postgres.js';
import { startProxy } from '../support/proxy.js';
import { deploymentOf, leaseOf } from '../support/recorded-kyverno.js';
import { classicException, needsLabel } from '../support/results.js';
import { useShell } from '../support/shell.js';

let fleet, alpha, beta, gamma, kubeconfig, kygraph;
const shell = useShell();
const historyFile = useStoreFiles()();
const run = (line) => shell.run(line, { KUBECONFIG: kubeconfig });
const STOP = { input: { ids: ['controller/resource-hash'], reason: 'test' } };

beforeAll(async () => {
  ({ alpha, beta, gamma } = fleet = await startThreeClusters());
  kubeconfig = kubeconfigOf(fleet.all);
  kygraph = await startKygraph(kubeconfig, ['--all-contexts', '--history', historyFile]);
  const isLoaded = async () =>
    (await kygraph.send('{ clusters { findings { synced } } }')).data.clusters.every(
      ({ findings }) => findings?.synced,
    );
  await vi.waitUntil(isLoaded, { timeout: 60_000, interval: 250 });
});
afterAll(async () => {
  await kygraph?.stop();
  await fleet?.stop();
});

describe('serve', () => {
  test('each cluster has its own answers at its own path, and /graphql is the current one', async () => {
    expect(await policyNames(clientAt(kygraph, alpha))).toEqual(['only-alpha']);
    expect(await policyNames(clientAt(kygraph, beta))).toEqual(['only-beta']);
    expect(await policyNames(clientFor(`${kygraph.url}/clusters/${ARN}`))).toEqual(['only-beta']);
    expect(await policyNames(kygraph)).toEqual(['only-alpha']);
    const { id } = (await clientAt(kygraph, beta).all(ops.PolicyListDocument))[0];
    expect(await clientAt(kygraph, gamma).field('query ($id: ID!) { node(id: $id) { id } }', { id })).toBeNull();
    expect(await kygraph.query('{ clusters { name current path } service { clusterName } }')).toEqual({
      clusters: fleet.all.map(({ name }) => ({
        name,
        current: name === 'alpha',
        path: `/clusters/${encodeURIComponent(name)}/graphql`,
      })),
      service: { clusterName: 'alpha' },
    });
    const unknown = await clientAt(kygraph, { name: 'delta' }).send('{ __typename }');
    expect([unknown.status, unknown.errors[0].message]).toEqual([
      404,
      expect.stringContaining('There are: alpha, arn'),
    ]);
  });

  test.each(['ws', 'sse'])(
    'the same subscription on two clusters has only its own events, by %s',
    async (transport) => {
      const feeds = [beta, gamma].map((each) =>
        clientAt(kygraph, each).subscribe(ops.PolicyEventsDocument, {}, transport),
      );
      await expect.poll(() => feeds.every(({ synced }) => synced)).toBe(true);
      const made = [await beta.apply(inertPolicy('in-beta')), await gamma.apply(inertPolicy('in-gamma'))];
      await expect.poll(() => feeds.map((feed) => feed.names().length)).toEqual([2, 2]);
      await Promise.all([beta.delete(made[0]), gamma.delete(made[1])]);
      await expect.poll(() => feeds.map((feed) => feed.names())).toEqual([['only-beta'], ['only-gamma']]);
      expect(feeds.map(({ events }) => events.map(({ node }) => node.name))).toEqual([
        ['only-beta', 'in-beta', 'in-beta'],
        ['only-gamma', 'in-gamma', 'in-gamma'],
      ]);
    },
  );

  test('a change must name its cluster, and reaches no other', async () => {
    const byHttp = await kygraph.send(ops.StopLoopsDocument, STOP);
    const operation = { query: String(ops.StopLoopsDocument), variables: STOP };
    const { value: bySocket } = await kygraph.transports.ws.iterate(operation).next();
    for (const { errors } of [byHttp, bySocket]) expect(errors[0].message).toContain('a change must name one');
    const input = { ...STOP.input, acceptKyvernoContinues: true };
    expect((await clientAt(kygraph, beta).mutate(ops.StopLoopsDocument, input)).outcome).toBe('ACCEPTED');
    const stops = fleet.all.map(async (each) => Boolean((await clientAt(kygraph, each).loop(input.ids[0])).stop));
    expect(await Promise.all(stops)).toEqual([false, true, false]);
    const audit = kygraph.logs().filter((line) => JSON.stringify(line).includes('stopControlLoops'));
    expect(audit.map(({ cluster }) => cluster)).toEqual([ARN]);
    const resumed = await run(`kygraph resume ${input.ids[0]} --server ${kygraph.url} --context ${ARN}`);
    expect(resumed).toMatchObject({ code: 0, stdout: expect.stringContaining('resumed') });
  });

  test('metrics and history have a label', async () => {
    const text = await (await fetch(`${kygraph.url}/metrics`)).text();
    for (const { name } of fleet.all) {
      expect(text).toContain(`kygraph_cache_objects{cluster="${name}",controller="policy-cache"} 1\n`);
      expect(text).toContain(`kygraph_cluster_reachable{cluster="${name}"} 1\n`);
    }
    expect(text.match(/^# TYPE kygraph_cache_objects |^process_cpu_seconds_total /gm)).toHaveLength(2);
    const history = '{ history(filter: { types: ["POLICY_DELETED"] }) { nodes { type cluster policyName } } }';
    const deletions = async (each) => lessGaps((await clientAt(kygraph, each).field(history)).nodes);
    await expect
      .poll(async () => (await deletions(gamma)).at(-1))
      .toMatchObject({ cluster: 'gamma', policyName: 'in-gamma' });
    expect(await deletions(alpha)).toEqual([]);
    const { stdout } = await run(
      `kygraph history --all-contexts --history ${historyFile} --type policy-deleted -o csv`,
    );
    const rows = stdout.split('\n').filter((line) => /cluster","at|POLICY_DELETED/.test(line));
    const cells = new Set(rows.map((line) => JSON.parse(`[${line}]`)).map((row) => `${row[0]} ${row[5]}`));
    expect([...cells].sort()).toEqual([`${ARN} in-beta`, 'cluster name', 'gamma in-gamma']);
  });

  test.skipIf(!hasPostgres)('in one PostgreSQL database, each cluster has a history of its own', async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const flags = ['--contexts', 'alpha,gamma', '--history', await postgres.create()];
    const recording = await startKygraph(kubeconfig, flags, { env: { PGPASSWORD: PASSWORD } });
    onTestFinished(() => recording.stop());
    const clients = [alpha, gamma].map((each) => clientAt(recording, each));
    await Promise.all(clients.map(untilRecording));
    await gamma.delete(await gamma.apply(inertPolicy('brief')));
    const about = async (client) => (await eventsOf(client, { policyNames: ['brief'] })).map(({ type }) => type);
    await expect.poll(() => about(clients[1])).toEqual(['POLICY_CREATED', 'POLICY_DELETED']);
    expect(await about(clients[0])).toEqual([]);
  });

  test('with --auth, a token and its reviews stay with their cluster', async () => {
    // One name in two clusters, with rights in only one.
    const [ann, namesake] = [await alpha.user('ann'), await gamma.user('ann')];
    await alpha.grant(ann, [rule(['list'], ['clusterpolicies'], 'kyverno.io')]);
    const guarded = await startKygraph(kubeconfig, ['--all-contexts', '--auth', 'token']);
    onTestFinished(() => guarded.stop());
    expect(await policyNames(clientAt(guarded, alpha, ann.token))).toEqual(['only-alpha']);

    const { data, errors } = await guarded.as(ann.token).send(CLUSTERS);
    expect(data.clusters.map(({ findings }) => findings !== null)).toEqual([true, false, false]);
    expect(errors.map(({ extensions }) => extensions.code)).toEqual(['UNAUTHENTICATED', 'UNAUTHENTICATED']);
    const status = await run(`kygraph status --server ${guarded.url} --all-contexts --token ${ann.token}`);
    expect(rowsOf(status.stdout).map((row) => row.slice(0, 2))).toContainEqual(['gamma', 'unchecked']);
    expect([beta, gamma].map(tokenReviewsAt)).toEqual([0, 0]);

    expect(await clientAt(guarded, gamma, ann.token).errorCode(ops.PolicyListDocument)).toBe('UNAUTHENTICATED');
    expect(await policyNames(clientAt(guarded, gamma, namesake.token))).toEqual([]);
    expect((await guarded.send(CLUSTERS)).status).toBe(401);
    const anonymous = [`${guarded.url}/metrics`, `${guarded.url}/clusters/delta/`, `${guarded.url}/session`];
    for (const url of anonymous) expect(await (await fetch(url)).text()).not.toMatch(/alpha|gamma|arn:/);
  });
});

describe('commands', () => {
  test('a list has a cluster column, and in JSON a field', async () => {
    const { stdout, code } = await run('kygraph get policies --all-contexts');
    expect(stdout).toMatch(/^CLUSTER +NAMESPACE +KIND +NAME/);
    expect(rowsOf(stdout).map((row) => [row[0], row[3]])).toEqual([
      ['alpha', 'only-alpha'],
      [ARN, 'only-beta'],
      ['gamma', 'only-gamma'],
    ]);
    expect(code).toBe(0);
    const { items, clusters } = JSON.parse(
      (await run("kygraph get policies --contexts '*/prod,g?mma' -o json")).stdout,
    );
    expect(items.map(({ cluster, name }) => `${cluster} ${name}`)).toEqual([`${ARN} only-beta`, 'gamma only-gamma']);
    expect(clusters[1]).toEqual({ name: 'gamma', error: null, totalCount: 1, synced: true, visibility: 'FULL' });
  });

  test('impact tries a draft from stdin on every cluster, and check gives one report', async () => {
    await gamma.applyAll([namespace('shop'), pod('one', 'shop'), pod('two', 'shop')]);
    shell.save('draft.json', JSON.stringify(needsLabel('draft', ['Pod'], 'team', { action: 'Enforce' })));
    const { stdout, code } = await run('kygraph impact -f - --all-contexts < draft.json');
    expect(rowsOf(stdout).map((row) => [row[0], row[2]])).toEqual([
      ['gamma', expect.stringMatching(/^[1-9]/)],
      ['alpha', expect.any(String)],
      [ARN, expect.any(String)],
    ]);
    expect(stdout).toMatch(/== gamma\n(.*\n)*gamma +shop +pod\/one/);
    expect(stdout.match(/pod\/one/g)).toHaveLength(1);
    expect(code).toBe(3);

    shell.save('map.json', JSON.stringify(configMap('settings')));
    const report = await run(`kygraph check -f map.json --all-contexts --server ${kygraph.url} -o junit`);
    expect(report.stdout.match(/<\?xml/g)).toHaveLength(1);
    for (const { name } of fleet.all) expect(report.stdout).toContain(`classname="${name}: configmap/settings`);
  });

  test("diff policies tells presence, enforcement, content, exceptions and Kyverno's version", async () => {
    const stricter = inertPolicy('shared');
    stricter.spec.rules[0].validate.pattern.metadata.labels.owner = '?*';
    const older = JSON.parse(JSON.stringify(deploymentOf('cleanup')).replace(/:v1\.19\.1/g, ':v1.18.0'));
    await alpha.applyAll([inertPolicy('shared'), inertPolicy('same')]);
    await beta.applyAll([inertPolicy('shared', { action: 'Enforce' }), inertPolicy('same'), older]);
    await gamma.applyAll([stricter, inertPolicy('same'), classicException('lenient', 'shared', { kinds: ['Pod'] })]);
    const { stdout, code } = await run('kygraph diff policies --all-contexts');
    expect(rowsOf(stdout).filter((row) => !/^only-[bg]/.test(row[1]))).toEqual([
      ['Kyverno', '-', 'version', 'v1.19.1', 'alpha, gamma'],
      ['Kyverno', '-', 'version', 'v1.18.0, v1.19.1', ARN],
      ['ClusterPolicy', 'only-alpha', 'presence', 'missing', `${ARN}, gamma`],
      ['ClusterPolicy', 'only-alpha', 'presence', 'present', 'alpha'],
      ['ClusterPolicy', 'shared', 'enforcement', 'audit', 'alpha, gamma'],
      ['ClusterPolicy', 'shared', 'enforcement', 'enforce', ARN],
      ['ClusterPolicy', 'shared', 'content', 'baseline', `alpha, ${ARN}`],
      ['ClusterPolicy', 'shared', 'content', 'changes rule label', 'gamma'],
      ['PolicyException', 'default/lenient', 'presence', 'missing', `alpha, ${ARN}`],
      ['PolicyException', 'default/lenient', 'presence', 'present', 'gamma'],
    ]);
    expect(code).toBe(3);
  });

  test('status watches nothing that is empty, and does not open a connection for each list', async () => {
    const proxy = await startProxy(alpha);
    onTestFinished(proxy.close);
    const { stdout } = await run(`kygraph status --all-contexts --kubeconfig ${kubeconfigOf([{ ...alpha, proxy }])}`);
    expect(rowsOf(stdout).map((row) => [row[0], row[4]])).toEqual([['alpha', '0']]);
    const watched = proxy.requests.filter(({ watch }) => watch).map(({ path }) => path.split('/').at(-1));
    expect(watched).toContain('leases');
    expect(watched).not.toContain('cronjobs');
    expect(proxy.requests.some(({ path }) => path.endsWith('/cronjobs'))).toBe(true);
    expect(proxy.connections.length).toBeLessThan(proxy.requests.length * 0.75);
  });

  test('a slow cluster is named, and follows the others in the same table', async () => {
    const proxy = await startProxy(gamma);
    onTestFinished(proxy.close);
    const held = [];
    const fault = proxy.inject(
      ({ path }) => path.endsWith('/clusterpolicies'),
      (_, forward) => held.push(forward),
    );
    const file = kubeconfigOf([alpha, { ...gamma, proxy }]);
    const status = shell.start('kygraph', ['status', '--all-contexts', '--kubeconfig', file]);
    await expect.poll(() => status.output.stderr, { timeout: 60_000 }).toContain('Still waiting for gamma ...');
    const names = () => rowsOf(status.output.stdout).map(([name]) => name);
    expect(names()).toEqual(['alpha']);
    fault.lift();
    for (const forward of held) forward();
    await expect.poll(names).toEqual(['alpha', 'gamma']);
  });

  test('diff claims no sameness that it could not see', async () => {
    const { token } = await alpha.user('blind');
    const twins = kubeconfigOf([alpha, { ...alpha, name: 'twin' }, { ...alpha, name: 'blind', user: { token } }]);
    const diff = (names) => run(`kygraph diff policies --kubeconfig ${twins} --contexts ${names}`);
    expect(await diff('alpha,twin')).toMatchObject({ code: 0, stdout: expect.stringContaining('have the same') });
    expect(await diff('alpha,blind')).toMatchObject({
      code: 4,
      stdout: 'No difference was found, but not everything could be compared.\n',
      stderr: expect.stringMatching(/^blind: warning: /),
    });
  });
});

describe('with one API server killed, one paused, and a login that never ends', () => {
  let troubled;
  beforeAll(async () => {
    await alpha.apply(leaseOf('admission', { seconds: 1, renewed: Date.now() - 3_600_000 }));
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'sleep', args: ['600'] };
    troubled = kubeconfigOf([beta, gamma, alpha, { ...alpha, name: 'login', user: { exec } }]);
    await beta.plane.killApiServer();
    gamma.plane.signalApiServer('SIGSTOP');
  });

  test('a running server no longer counts them as healthy', async () => {
    await delay(1000);
    const clusters = await kygraph.field(CLUSTERS);
    expect(clusters.map(({ reachable, findings }) => [reachable, findings !== null])).toEqual([
      [true, true],
      [false, false],
      [false, false],
    ]);
    expect(clusters[2].problem.message).toBe('The API server has not answered within 3 s.');
    expect(await kygraph.metric('kygraph_cluster_reachable{cluster="gamma"}')).toBe(0);
    expect(await policyNames(clientAt(kygraph, alpha))).toContain('only-alpha');
  });

  test('status is one table, gravest first, and lists and diff say who is missing', async () => {
    const flags = `--kubeconfig ${troubled} --all-contexts`;
    const [status, list, diff] = await Promise.all(
      ['status', 'get policies -o json', 'diff policies'].map((command) => run(`kygraph ${command} ${flags}`)),
    );
    expect(rowsOf(status.stdout).map((row) => [row[0], row[1], row[5]])).toEqual([
      ['alpha', 'critical', expect.stringMatching(/^admission-controller-down: /)],
      [ARN, 'unreachable', expect.stringContaining('Cannot use the API server')],
      ['gamma', 'unreachable', expect.stringContaining('nothing answered within 10 s')],
      ['login', 'unreachable', expect.stringContaining('may be waiting for a login')],
    ]);
    expect(status.stderr).toContain(`kygraph status --kubeconfig ${troubled} --context alpha\n`);
    expect(list.stderr).toContain(`3 of 4 clusters gave no answer: ${ARN}, gamma, login.`);
    expect(JSON.parse(list.stdout).clusters.map(({ error }) => error !== null)).toEqual([false, true, true, true]);
    expect(diff.stdout).toContain('not everything could be compared');
    expect([status.code, list.code, diff.code]).toEqual([3, 4, 4]);
  });

  test('a server and a watch start without them, and take each up when it is back', async () => {
    const late = await startKygraph(troubled, ['--all-contexts']);
    onTestFinished(() => late.stop());
    const watch = shell.start('kygraph', ['watch', 'policies', '--kubeconfig', troubled, '--contexts', 'alpha,gamma']);
    const reachable = async () => (await late.field(CLUSTERS)).filter((each) => each.reachable).map(({ name }) => name);
    // The current context is the dead one, and `clusters` is answered all the same.
    expect(await reachable()).toEqual(['alpha']);
    expect(await late.errorCode(ops.PolicyListDocument)).toBe('UNAVAILABLE');
    await expect.poll(() => watch.output.stdout).toMatch(/^alpha .*only-alpha/m);

    gamma.plane.signalApiServer('SIGCONT');
    await expect.poll(reachable, { timeout: 60_000 }).toEqual(['alpha', 'gamma']);
    await expect.poll(() => watch.output.stdout).toMatch(/^gamma .*only-gamma/m);
    expect(watch.output.stdout.match(/^CLUSTER/gm)).toHaveLength(1);
    expect((await late.stop()).code).toBe(0);
  });
});
