import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { inParallel } from '../support/cluster.js';
import { useKygraph } from '../support/fixture.js';
import { startKygraph } from '../support/kygraph.js';
import {
  celPolicy,
  configMap,
  entry,
  expiring,
  namespace,
  pod,
  policy,
  request,
  rule,
  TTL,
  validateRule,
} from '../support/objects.js';
import { startProxy } from '../support/proxy.js';
import { report, reportCrds } from '../support/reports.js';
import { isInstalled, useShell } from '../support/shell.js';

const DENIAL =
  'secrets is forbidden: User "system:serviceaccount:kyverno:background" cannot create resource "secrets" in API group "" in the namespace "shop"';
const TRICK = 'gone\x1b[2J\x9b31m\r\nforged';
const inShop = { namespace: 'shop' };
const later = expiring('later', '2040-01-01', inShop);
const sweep = celPolicy('DeletingPolicy', 'sweep', ['pods'], { schedule: '0 3 * * *' });
const departed = { ...pod('departed'), metadata: { name: 'departed', ...inShop, uid: 'no-more' } };

const world = useKygraph({
  objects: [
    namespace('shop'),
    policy('named', [
      validateRule('pods', ['Pod'], { failureAction: 'Enforce' }),
      validateRule('services', ['Service']),
    ]),
    sweep,
    pod('web', 'shop'),
    later,
    expiring('odd', '1.5d'),
    configMap('misplaced', { ...inShop, annotations: { [TTL]: '1h' } }),
    entry('broken', { apiCall: { urlPath: '/apis/absent.example/v1/things', refreshInterval: '1h' } }),
    request('denied', { policy: 'named' }, { state: 'Pending', retryCount: 2, message: DENIAL }),
    request('tricky', { policy: 'named' }, { state: 'Pending', retryCount: 1, message: TRICK }),
    ...reportCrds('PolicyReport'),
    report('orphan', departed),
  ],
  flags: () => ['--auth', 'token', '--state-namespace', 'kyverno'],
});
const { run, start, save, onTerminal } = useShell();

const viaServer = (token = world.cluster.plane.token) => ({ KYGRAPH_SERVER: world.kygraph.url, KYGRAPH_TOKEN: token });
const ask = (line, token?) => run(`kygraph ${line}`, viaServer(token));
const direct = (line, kubeconfig = world.cluster.kubeconfig) => run(`kygraph ${line}`, { KUBECONFIG: kubeconfig });
const json = async (running) => JSON.parse((await running).stdout);
const rows = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {3,}/));

const stored = async (key) =>
  (await world.cluster.admin.get('/apis/kyverno.io/v2/namespaces/kyverno/updaterequests')).items.filter(
    ({ spec }) => spec.policy === key,
  );

/** Requests with no status, once the server has seen them all. */
async function pileUp(key, count, from = 0) {
  const path = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
  await inParallel(count, (index) =>
    world.cluster.admin.create(path, request(`${key}-${from + index}`, { policy: key })),
  );
  const seen = async () => (await json(ask(`get ur --policy ${key} --limit 1 -o json`))).totalCount;
  await expect.poll(seen).toBe(from + count);
}

describe.each([
  ['with --server', ask],
  ['without a server', direct],
])('%s, one command answers', (_, kygraph) => {
  test('is anything wrong?', async () => {
    const { code, stdout } = await kygraph('status');
    expect(code).toBe(3);
    expect(stdout).toMatch(/entry broken cannot be loaded/);
    expect(stdout).toMatch(/background may not create secrets/);
    expect(stdout).toMatch(/ConfigMap default\/odd does not mean.*\n.*\n +kygraph explain configmap\/odd -n default\n/);
  });

  test('why are update requests piling up?', async () => {
    const { code, stdout } = await kygraph('explain backlog');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Requests: +2,/);
    expect(stdout).toMatch(/missing-permission: 1 request of named.*\n.*background may not create secrets/);
  });

  test('which policies apply to this?', async () => {
    const answer = await kygraph('match po/web -n shop');
    expect(answer.stdout).toMatch(/^CREATE pod\/web in shop: /);
    expect(rows(answer)).toContainEqual(['yes', 'named', 'pods', 'enforce', '-']);
    expect(answer.stdout).not.toContain('services');
  });

  test('what would this delete?', async () => {
    const answer = await kygraph('explain deletion sweep');
    expect(answer.stdout).toMatch(/Next run: +\S+T03:00:00Z/);
    expect(rows(answer).at(-1)).toEqual(['shop', 'pod/web', expect.any(String), 'deleted', '-']);
    expect(await world.cluster.exists(pod('web', 'shop'))).toBe(true);
  });

  test('why is this still here?', async () => {
    const { reasons } = parse((await kygraph('-n shop explain cm/misplaced -o yaml')).stdout);
    expect(reasons[0].code).toBe('ANNOTATION_NOT_LABEL');
  });

  test('is this report out of date?', async () => {
    const answer = await kygraph('get stale-reports -n shop --no-headers');
    expect(rows(answer)).toEqual([['shop', 'pod/departed', expect.any(String), 'resource-gone', expect.any(String)]]);
  });
});

describe('without a server', () => {
  test('only the caches that a question needs are started, and nothing is written', async () => {
    const proxy = await startProxy(world.cluster);
    onTestFinished(() => proxy.close());
    const { items } = await json(direct('get policies -o json', proxy.kubeconfig));
    expect(items.map(({ name }) => name)).toEqual(['named', 'sweep']);
    const calls = proxy.requests.map(({ method, path }) => `${method} ${path}`);
    expect(calls).toContain('GET /apis/kyverno.io/v1/clusterpolicies');
    expect(calls.join('\n')).not.toMatch(
      /pods|secrets|updaterequests|globalcontextentries|^(?!GET|POST .*selfsubjectaccessreviews)/m,
    );
  });

  test('a missing right is named, and is not taken for an empty list', async () => {
    const { token } = await world.cluster.user('nobody');
    const { code, stderr } = await direct('get requests', world.cluster.kubeconfigFor({ user: { token } }));
    expect([code, stderr]).toEqual([4, expect.stringMatching(/may be incomplete[^]*may not list updaterequests/)]);
  });

  test('a stop in the state namespace reaches the running server', async () => {
    const stopped = await direct('stop controller/update-request --reason Restoring --state-namespace kyverno');
    expect(stopped).toMatchObject({ code: 0, stdout: 'controller/update-request stopped\n' });
    const shown = async () => (await ask('get loops controller/update-request')).stdout;
    await expect.poll(shown).toMatch(/stopped .*: Restoring/);
    expect((await ask('resume controller/update-request')).stdout).toBe('controller/update-request resumed\n');
    expect(await shown()).toMatch(/synced/);
  });
});

test('a token sees and changes only what its rights allow', async () => {
  const tenant = await world.cluster.user('tenant');
  await world.cluster.grant(tenant, [rule(['list'], ['configmaps'])], 'shop');
  await world.cluster.grant(tenant, [rule(['list'], ['globalcontextentries'], 'kyverno.io')]);
  save('token', `${tenant.token}\r\n`);
  const asTenant = (line) => run(`kygraph --server ${world.kygraph.url} --token-file token ${line}`);
  await expect
    .poll(async () => rows(await asTenant('get expiries -A')).map((row) => row[1]))
    .toEqual(['OBJECT', 'configmap/later']);
  expect(rows(await asTenant('get entries'))[1].slice(0, 3)).toEqual(['broken', 'failed', 'hidden']);
  expect((await asTenant('status')).stdout).toContain(
    `get entries broken --server ${world.kygraph.url}/graphql --token-file token\n`,
  );
  expect(await asTenant('cancel expiry cm/later -n shop')).toMatchObject({
    code: 1,
    stderr: 'kygraph: configmap/later: You may not patch this ConfigMap.\n',
  });
  expect(await ask('status', 'wrong')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('--token-file'),
  });
});

test("the cluster's text sends no escape code, and a missing name fails beside those that are found", async () => {
  const table = await ask('get ur/tricky absent -o wide');
  expect(rows(table).map((row) => row.at(-1))).toEqual(['MESSAGE', 'gone\\u001b[2J\\u009b31m\\u000d forged']);
  expect(table).toMatchObject({ code: 1, stderr: expect.stringContaining('absent is not among') });
  const { stdout } = await ask('explain request tricky -o json');
  expect([JSON.parse(stdout).message, stdout.includes('\x9b')]).toEqual([TRICK, false]);
});

test('manifests from Windows are matched one by one, and an unknown kind is named by its line', async () => {
  const list = { apiVersion: 'v1', kind: 'List', items: [pod('first'), pod('second')] };
  const text = `apiVersion: v1\nkind: Pood\nmetadata: { name: typo }\n---\n${stringify(list)}`;
  save('saved.yaml', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'));
  const answer = await ask('match -f - --subresource resize -o json < saved.yaml');
  expect(answer).toMatchObject({ code: 1, stderr: expect.stringMatching(/^kygraph: stdin:1: .*Pood/) });
  const causes = ({ name, rules }) => [name, rules.find(({ rule }) => rule === 'pods').cause];
  expect(JSON.parse(answer.stdout).items.map(causes)).toEqual([
    ['first', 'SUBRESOURCE'],
    ['second', 'SUBRESOURCE'],
  ]);
});

test("a manifest's numbers and empty labels are read as the API server reads them", async () => {
  const equals = (key, value) => ({ key: `{{ to_string(request.object.${key}) }}`, operator: 'AnyIn', value: [value] });
  const preconditions = {
    all: [equals('serial', '1234567890123456789'), equals('mode', '288'), equals('metadata.labels', '{"team":""}')],
  };
  const exact = await world.cluster.apply(policy('exact', [{ ...validateRule('exact', ['Secret']), preconditions }]));
  onTestFinished(() => world.cluster.delete(exact));
  const head = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  labels:\n    team:\n';
  save('exact.yaml', `${head}serial: 1234567890123456789\nmode: 0440\n`);
  await expect.poll(async () => (await ask('match -f exact.yaml')).stdout).toMatch(/1 rule applies/);

  const literal =
    '{apiVersion: "v1", kind: "Secret", metadata: {labels: {team: null}}, serial: 1234567890123456789, mode: 288}';
  const json = literal.replace(/(\w+):/g, '"$1":');
  const matching = (manifest) => `{ matchPolicies(input: {manifest: ${manifest}}) { appliesCount } }`;
  for (const search of [
    { query: matching(literal) },
    { query: `query($m: JSON) ${matching('$m')}`, variables: `{"m": ${json}}` },
  ]) {
    const headers = { authorization: `Bearer ${world.cluster.plane.token}` };
    const response = await fetch(`${world.kygraph.url}/graphql?${new URLSearchParams(search)}`, { headers });
    expect(await response.text()).toContain('"appliesCount":1');
  }
});

test('a report is found by its resource even if that is gone, and a mistyped name is not called current', async () => {
  expect(await ask('get reports pod/departed -n shop')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('resource-gone'),
  });
  expect(await ask('get reports pod/web -n shop')).toMatchObject({ code: 0, stdout: '' });
  expect(await ask('get reports pod/wbe -n shop')).toMatchObject({ code: 1, stdout: '' });
});

test('a label and a policy are previewed before they are applied', async () => {
  expect((await ask('explain ttl 2020-01-01 pod web -n shop')).stdout).toMatch(
    /pod\/web in shop[^]*delete the object at once/,
  );
  save('sweep.json', JSON.stringify({ ...sweep, metadata: { name: 'draft' } }));
  expect(await json(ask('explain deletion -f sweep.json -o json'))).toMatchObject({ name: 'draft', selectedCount: 1 });
});

test('an expiry is postponed and cancelled by the name of its object', async () => {
  const label = async () => (await world.cluster.get(later)).metadata.labels?.[TTL];
  expect((await ask('postpone cm/later -n shop --by 36h --dry-run')).stdout).toMatch(
    /until 2040-01-02T12:00:00Z.*dry run/,
  );
  expect(await label()).toBe('2040-01-01');
  expect(await ask('postpone cm misplaced later -n shop --by 36h')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('configmap/misplaced has no expiry'),
  });
  expect(await label()).toBe('2040-01-02T120000Z');
  expect((await ask('cancel expiry cm/later -n shop')).code).toBe(0);
  expect(await label()).toBeUndefined();
});

test('a query takes variables, and its faults are placed', async () => {
  save('one.graphql', 'query ($n: Int) {\n  updateRequests(filter: { minRetryCount: $n }) { nodes { name } }\n}');
  expect(await json(direct('query -f one.graphql --var n=2'))).toEqual({
    data: { updateRequests: { nodes: [{ name: 'denied' }] } },
  });
  expect(await ask("query '{ nothing }'")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^kygraph: query:1:3: /),
  });
  expect((await ask('schema')).stdout).toContain('type Subscription {');
});

describe('how do I clear them?', () => {
  test('nothing changes in a dry run, or unless someone says yes', async () => {
    await pileUp('few', 5);
    const states = async () => (await stored('few')).map(({ status }) => status?.state);
    expect(await ask('requeue requests --policy few --dry-run')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/To requeue: +5,/),
    });
    const unasked = await run('echo yes | kygraph cancel requests --policy few', {
      ...viaServer(),
      KYGRAPH_YES: 'true',
    });
    expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
    expect(await states()).toEqual(Array(5).fill(undefined));

    expect((await ask('requeue ur/few-0')).stdout).toBe('updaterequest/few-0 requeued\n');
    expect(await direct('requeue requests --policy few --state unset --yes')).toMatchObject({
      code: 0,
      stdout: '4 update requests requeued.\n',
    });
    expect(await states()).toEqual(Array(5).fill('Pending'));
  });

  describe.skipIf(!isInstalled('script'))('on a terminal', () => {
    async function asked(line, question, env = {}) {
      const terminal = onTerminal(`kygraph ${line}`, { ...viaServer(), ...env });
      await expect.poll(() => terminal.output.stdout).toContain(question);
      return terminal;
    }

    test('a bare Enter declines, and a yes deletes only what was previewed', async () => {
      await pileUp('some', 8);
      const declined = await asked('cancel requests --policy some', 'Delete 8 update requests? [y/N]', {
        NO_COLOR: '1',
      });
      declined.type('\n');
      expect(await declined.exited).toMatchObject({ code: 1, stdout: expect.not.stringContaining('\x1b') });

      const accepted = await asked('cancel requests --policy some', '\x1b[1mDelete 8 update requests?');
      await pileUp('some', 1, 8);
      accepted.type('y\n');
      expect(await accepted.exited).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('8 update requests deleted.'),
      });
      expect((await stored('some')).map(({ metadata }) => metadata.name)).toEqual(['some-8']);
    });

    test('a bar shows progress, and Ctrl-C ends the run on the server', async () => {
      await pileUp('many', 100);
      const terminal = await asked('cancel requests --policy many --rate 1 --yes', 'To delete');
      await expect.poll(() => terminal.output.stdout).toMatch(/\r.\[K\[[= ]+\] [1-9]\d*\/100 /);
      terminal.type('\x03');
      const { code, stdout } = await terminal.exited;
      const left = Number(/Stopped: .* (\d+) left untouched/.exec(stdout)[1]);
      expect([code, (await stored('many')).length]).toEqual([130, left]);
      expect((await json(ask("query '{ bulkRuns { state } }'"))).data.bulkRuns[0].state).toBe('CANCELLED');
    });
  });
});

describe('watch', () => {
  const watching = (line, env) => start('kygraph', line.split(' '), env);

  test('prints each change without a server, until Ctrl-C', async () => {
    const { output, child, exited } = watching('watch expiries -o json', { KUBECONFIG: world.cluster.kubeconfig });
    const events = () =>
      output.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .map(({ type, node }) => `${type} ${node.ttl}`);
    await expect.poll(events).toEqual(['ADDED 1.5d']);
    await world.cluster.patch(expiring('odd', ''), { metadata: { labels: { [TTL]: '36h' } } });
    await expect.poll(events).toEqual(['ADDED 1.5d', 'MODIFIED 36h']);
    child.kill('SIGINT');
    expect((await exited).code).toBe(130);
  });

  test('outlasts a server that is killed, and says what it may have missed', async () => {
    let server = await startKygraph(world.cluster.kubeconfig);
    onTestFinished(() => server.stop());
    const { output } = watching(`watch policies --server ${server.url}`, {});
    await expect.poll(() => output.stdout).toMatch(/added .* named/);
    await server.stop('SIGKILL');
    await expect.poll(() => output.stderr).toContain('Reconnecting');
    await world.cluster.apply(policy('meanwhile', [validateRule('pods', ['Pod'])]));
    server = await startKygraph(world.cluster.kubeconfig, ['--port', new URL(server.url).port]);
    await expect.poll(() => output.stdout).toMatch(/added .* meanwhile/);
    await expect.poll(() => output.stderr).toContain('Changes may have been missed');
  });
});
