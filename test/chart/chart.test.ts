import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/sandbox/binaries.js';
import { EXAMPLE_OBJECTS } from '../../src/sandbox/examples.js';
import { parseManifests, readManifests } from '../../src/sandbox/manifests.js';
import { generating } from '../support/background.js';
import { startCluster } from '../support/cluster.js';
import { ARN } from '../support/fleet.js';
import { HISTORY, untilRecording } from '../support/history.js';
import { startKygraph } from '../support/kygraph.js';
import { configMap, crd, entry, expiring, namespace, rule } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { startProvider } from '../support/provider.js';

const program = findProgram('helm', process.env.PATH.split(delimiter));
if (!program && process.env.REQUIRE_HELM) throw new Error('helm is not on PATH');
const RBAC = 'rbac.authorization.k8s.io';
const CHART = 'charts/kygraph';

describe.runIf(program)('the chart', () => {
  let cluster;
  const helm = (...args) =>
    promisify(execFile)(program, [...args, '--kubeconfig', cluster.kubeconfig, '--namespace', 'ops']);
  const overdue = expiring('last-release', '', { namespace: 'previews' });

  beforeAll(async () => {
    cluster = await startCluster();
    cluster.plane.startControllers(['clusterrole-aggregation']);
    await cluster.loader.load(readManifests([EXAMPLE_OBJECTS]));
    await cluster.applyAll([
      namespace('ops', { 'pod-security.kubernetes.io/enforce': 'restricted' }),
      crd('ServiceMonitor', ['v1'], 'monitoring.coreos.com'),
      crd('PrometheusRule', ['v1'], 'monitoring.coreos.com'),
    ]);
  });
  afterAll(() => cluster.stop());

  /** Installs the chart, and runs its container's arguments as its Pod would, with only its account's token. */
  async function deploy(...settings) {
    await helm('upgrade', '--install', 'kygraph', CHART, ...settings.flatMap((setting) => ['--set', setting]));
    const { spec } = (await cluster.admin.get('/apis/apps/v1/namespaces/ops/deployments/kygraph')).spec.template;
    const { status } = await cluster.admin.create(
      `/api/v1/namespaces/ops/serviceaccounts/${spec.serviceAccountName}/token`,
      { spec: {} },
    );
    const folder = join(cluster.plane.folder, 'mounted');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'token'), status.token);
    copyFileSync(cluster.plane.caFile, join(folder, 'ca.crt'));
    for (const { configMap, secret } of spec.volumes ?? []) {
      const path = configMap ? `configmaps/${configMap.name}` : secret && `secrets/${secret.secretName}`;
      const { data = {} } = path ? await cluster.admin.get(`/api/v1/namespaces/ops/${path}`) : {};
      for (const [name, text] of Object.entries(data))
        writeFileSync(join(folder, name), text, secret ? 'base64' : 'utf8');
    }
    const mounts = new RegExp(spec.containers[0].volumeMounts.map(({ mountPath }) => mountPath).join('|'));
    const env = {
      HOME: folder,
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: cluster.plane.ports.apiServer,
      KYGRAPH_SERVICE_ACCOUNT_DIR: folder,
    };
    const kygraph = await startKygraph(
      undefined,
      [...spec.containers[0].args.slice(1).map((flag) => flag.replace(mounts, folder)), '--host=127.0.0.1', '--port=0'],
      { env },
    );
    onTestFinished(() => kygraph.stop());
    const admin = kygraph.as(cluster.plane.token);
    const loops = admin.subscribe(ops.StatusEventsDocument);
    await expect.poll(() => loops.synced).toBe(true);
    await expect
      .poll(() =>
        [...loops.nodes.values()].filter(({ id, cache }) => cache.state !== 'SYNCED' && !id.startsWith('trigger/')),
      )
      .toEqual([]);
    await untilRecording(admin);
    const { problems } = await admin.field(HISTORY, { filter: { kinds: ['pv'] } });
    expect(problems).toContainEqual({ message: expect.stringContaining('may not watch persistentvolumes') });
    return { kygraph, admin, spec };
  }

  async function accountMay(verb, group, resource) {
    const spec = {
      user: 'system:serviceaccount:ops:kygraph',
      resourceAttributes: { verb, group, resource, namespace: 'shop' },
    };
    return (await cluster.admin.review('SubjectAccessReview', spec)).allowed;
  }

  async function boundTo(kygraph, role) {
    const user = await cluster.user(role);
    const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: `kygraph:${role}` };
    await cluster.apply({
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: role },
      roleRef,
      subjects: [{ kind: 'User', name: user.name }],
    });
    return { ...kygraph.as(user.token), name: user.name, direct: cluster.clientFor(user) };
  }

  test('keeps history on a volume, or in PostgreSQL with its password from a Secret', async () => {
    const rendered = async (settings) => {
      const objects = parseManifests((await helm('template', 'kygraph', CHART, '--set', settings)).stdout, 'chart').map(
        ({ object }) => object,
      );
      const [deployment, claim] = ['Deployment', 'PersistentVolumeClaim'].map((name) =>
        objects.find(({ kind }) => kind === name),
      );
      return { ...deployment.spec.template.spec, claim };
    };
    expect(await rendered('replicas=1,history.volume.enabled=true')).toMatchObject({
      securityContext: { fsGroup: 65532 },
      volumes: [{ persistentVolumeClaim: { claimName: 'kygraph-history' } }],
      claim: { metadata: { name: 'kygraph-history' } },
    });
    const { containers, volumes } = await rendered(
      'history.postgres.url=postgres://me@db/k,history.postgres.passwordSecret.name=db',
    );
    expect(containers[0].args).toContain('--history=postgres://me@db/k');
    expect([containers[0].env, volumes]).toEqual([
      [{ name: 'PGPASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }],
      undefined,
    ]);
    await expect(rendered('history.volume.enabled=true')).rejects.toThrow('one replica');
    await expect(rendered('history.postgres.url=postgres://me:secret@db/k')).rejects.toThrow(/schema/);
  });

  test('runs a hub with sign-in, behind an Ingress or an HTTPRoute with TLS', async () => {
    const member = await startKygraph(cluster.kubeconfig, ['--auth', 'token']);
    const provider = await startProvider(['https://kygraph.example']);
    onTestFinished(() => Promise.all([member.stop(), provider.stop()]));
    const stringData = { 'client-secret': 'secret', 'session-key': 'k'.repeat(32) };
    await cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'oidc', namespace: 'ops' }, stringData });
    const { kygraph, admin } = await deploy(
      `clusterName=central,hub.members[0].name=${ARN},hub.members[0].url=${member.url}`,
      `oidc.issuer=${provider.issuer},oidc.clientId=kubernetes,oidc.secretName=oidc,oidc.caPem=${provider.ca}`,
      'ingress.enabled=true,ingress.host=kygraph.example,ingress.tlsSecretName=front,prometheusRule.enabled=true',
    );
    expect(await admin.field('{ clusters { name current reachable } }')).toEqual([
      { name: 'central', current: true, reachable: true },
      { name: ARN, current: false, reachable: true },
    ]);
    const { headers } = await fetch(`${kygraph.url}/auth/sign-in`, { redirect: 'manual' });
    expect(new URL(headers.get('location')).searchParams.get('redirect_uri')).toBe(
      'https://kygraph.example/auth/callback',
    );
    expect(headers.getSetCookie()[0]).toMatch(/^__Host-.*; Path=\/; HttpOnly; Secure; SameSite=Lax$/);
    const { spec } = await cluster.admin.get('/apis/networking.k8s.io/v1/namespaces/ops/ingresses/kygraph');
    expect(spec.tls).toEqual([{ hosts: ['kygraph.example'], secretName: 'front' }]);

    const template = (settings) => helm('template', 'kygraph', CHART, '--set', settings);
    const route = 'httpRoute.enabled=true,httpRoute.host=k.example,httpRoute.parentRefs[0].name=edge';
    const { stdout } = await template(`${route},httpRoute.parentRefs[0].sectionName=https`);
    expect(parseManifests(stdout, 'chart').find(({ kind }) => kind === 'HTTPRoute').object.spec).toMatchObject({
      parentRefs: [{ name: 'edge', sectionName: 'https' }],
      hostnames: ['k.example'],
      rules: [{ backendRefs: [{ name: 'kygraph', port: 4000 }] }],
    });
    for (const [settings, why] of [
      [route, 'sectionName'],
      ['ingress.enabled=true,ingress.host=k.example', 'needs a tlsSecretName'],
      ['oidc.issuer=https://id.example,oidc.clientId=k,oidc.secretName=s', 'needs a publicUrl'],
      ['clusterName=a,reconcile={ttl},hub.members[0].name=b,hub.members[0].url=https://b.example', 'cannot reconcile'],
    ])
      await expect(template(settings)).rejects.toThrow(why);
    // As after `helm upgrade --reuse-values` from a release that had none of these.
    expect((await template('hub=null,oidc=null,ingress=null,httpRoute=null')).stdout).toContain('kind: Deployment');
    await helm('uninstall', 'kygraph');
  });

  test('passes the linter, and its schema refuses a mistyped value', async () => {
    expect(
      (await helm('lint', '--strict', CHART, '--set', 'reconcile={ttl},tls.secretName=a,serviceMonitor.enabled=true'))
        .stdout,
    ).toContain('0 chart(s) failed');
    for (const setting of ['reconcile={tll}', 'replica=3'])
      await expect(helm('template', CHART, '--set', setting)).rejects.toThrow(/schema/);
    await expect(helm('template', CHART, '--set', 'reconcile={triggers}')).rejects.toThrow(/without update-requests/);
  });

  test('observes by default, with no right to change anything but its stops and what an operator asks for', async () => {
    const { kygraph, spec } = await deploy();
    expect(
      await Promise.all([
        accountMay('delete', '', 'pods'),
        accountMay('create', '', 'configmaps'),
        accountMay('list', '', 'secrets'),
      ]),
    ).toEqual([false, false, false]);
    const pod = await cluster.admin.create(
      '/api/v1/namespaces/ops/pods',
      { metadata: { name: 'restricted' }, spec },
      { dryRun: true },
    );
    expect(pod.metadata.name).toBe('restricted');
    expect(spec.containers[0].args, 'both address families').toContain('--host=::');

    const [viewer, operator] = [await boundTo(kygraph, 'viewer'), await boundTo(kygraph, 'operator')];
    const { id } = await viewer.field(ops.RequestDocument, { name: 'ur-quota' });
    const outcomes = async (client) => [
      (await client.mutate(ops.RequeueRequestsDocument, { ids: [id] })).outcome,
      (await client.mutate(ops.StopLoopsDocument, { ids: ['ttl/pods'], reason: 'test' })).outcome,
    ];
    expect([await outcomes(viewer), await outcomes(operator)]).toEqual([
      ['REJECTED', 'REJECTED'],
      ['ACCEPTED', 'ACCEPTED'],
    ]);
    const request = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests/ur-quota';
    for (const { direct, all } of [viewer, operator]) {
      const attempts = [
        direct.get('/apis/kyverno.io/v2/namespaces/kyverno/updaterequests'),
        direct.get('/apis/kyverno.io/v2/globalcontextentries'),
        direct.patch(request, {}, { dryRun: true }),
        direct.patch(`${request}/status`, {}, { dryRun: true }),
        direct.delete(request, { propagationPolicy: 'Orphan' }, { dryRun: true }),
      ];
      expect((await Promise.allSettled(attempts)).map(({ reason }) => reason?.status)).toEqual(Array(5).fill(403));
      expect(await all(ops.EntryListDocument)).not.toEqual([]);
    }
    const feed = viewer.subscribe(ops.RequestEventsDocument);
    await expect.poll(() => feed.nodes.has(id)).toBe(true);
    const cancel = async ({ mutate }) =>
      (await mutate(ops.CancelRequestsDocument, { ids: [id], dryRun: true })).outcome;
    expect([await cancel(viewer), await cancel(operator)]).toEqual(['REJECTED', 'ACCEPTED']);
    expect(kygraph.logs()).toContainEqual(
      expect.objectContaining({ mutation: 'requeueUpdateRequests', user: operator.name }),
    );
    await expect.poll(async () => (await operator.loop('ttl/pods')).stop.acknowledged).toBe(true);
    expect(await cluster.exists(overdue)).toBe(true);
    expect(kygraph.logs().filter(({ level, loop }) => level !== 'info' && loop !== 'controller/ttl')).toEqual([]);
  });

  test("reconciles when told to, and takes up roles written for Kyverno's cleanup controller", async () => {
    const { kygraph, admin } = await deploy(
      'reconcile={ttl,global-context,update-requests,triggers}',
      'serviceMonitor.enabled=true',
      'serviceMonitor.labels.team=ops',
      'prometheusRule.enabled=true',
      'grafanaDashboard.enabled=true',
    );
    await expect.poll(() => cluster.exists(overdue)).toBe(false);
    for (const name of ['ur-quota', 'ur-welcome']) {
      await expect
        .poll(() => admin.field(ops.RequestDocument, { name }))
        .toMatchObject({ state: 'COMPLETED', deletedAt: expect.any(String) });
    }
    await expect
      .poll(async () => (await cluster.admin.get('/apis/events.k8s.io/v1/namespaces/previews/events')).items)
      .toHaveLength(1);
    await expect.poll(async () => (await cluster.get(entry('namespaces'))).status?.conditions[0].status).toBe('True');
    expect(kygraph.logs().filter(({ level, loop }) => level !== 'info' && loop !== 'controller/ttl')).toEqual([]);
    expect((await admin.loop('ttl/pods')).stop.reason).toBe('test');
    expect(
      (await cluster.admin.get('/apis/monitoring.coreos.com/v1/namespaces/ops/servicemonitors/kygraph')).metadata.labels
        .team,
    ).toBe('ops');

    const monitor = await cluster.admin.get('/apis/monitoring.coreos.com/v1/namespaces/ops/servicemonitors/kygraph');
    const secret = await cluster.admin.get(
      `/api/v1/namespaces/ops/secrets/${monitor.spec.endpoints[0].authorization.credentials.name}`,
    );
    const scraper = await cluster.admin.create(
      `/api/v1/namespaces/ops/serviceaccounts/${secret.metadata.annotations['kubernetes.io/service-account.name']}/token`,
      { spec: {} },
    );
    const scrape = async (token) =>
      (await fetch(`${kygraph.url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} })).text();
    const deletions = (where) => new RegExp(`deletedobjects_total\\{.*"configmaps",resource_namespace="${where}"\\} 1`);
    await cluster.apply(crd('Widget', ['v1'], 'tenant.example'));
    await cluster.grant({ name: 'system:serviceaccount:ops:kygraph' }, [
      rule(['list', 'watch'], ['*'], 'tenant.example'),
    ]);
    await expect.poll(() => scrape(scraper.status.token)).toContain('resource_group="tenant.example"');
    expect(await scrape(scraper.status.token)).toMatch(deletions('previews'));
    const consumers = await Promise.all([
      cluster.admin.get('/apis/monitoring.coreos.com/v1/namespaces/ops/prometheusrules/kygraph'),
      cluster.admin.get('/api/v1/namespaces/ops/configmaps/kygraph-dashboard'),
    ]);
    const exported = await scrape(scraper.status.token);
    for (const [metric] of JSON.stringify(consumers).matchAll(/\b(kygraph|process)_\w+/g))
      expect(exported, 'a metric that an alert or a panel reads').toMatch(new RegExp(`^${metric}[{ ]`, 'm'));
    for (const token of [undefined, 'not-a-token', (await cluster.user('tenant')).token]) {
      expect(await scrape(token)).toMatch(deletions('_other'));
      expect(await scrape(token)).not.toMatch(/previews|tenant|widgets/);
    }

    const account = await cluster.apply({ ...expiring('expired', '2020-01-01'), kind: 'ServiceAccount' });
    const problem = async () =>
      (await admin.all(ops.ExpiryListDocument, { filter: { resource: { names: ['expired'] } } }))[0]?.problem?.message;
    await expect.poll(problem).toContain('may not delete serviceaccounts');
    expect((await admin.loop('ttl/serviceaccounts')).writerCanDelete).toBe(false);
    const metadata = { name: 'extra', labels: { 'rbac.kyverno.io/aggregate-to-cleanup-controller': 'true' } };
    await cluster.apply({
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata,
      rules: [rule(['delete'], ['serviceaccounts'])],
    });
    await expect.poll(() => cluster.exists(account), { timeout: 60_000 }).toBe(false);
  });

  test('has the rights that triggers need', async () => {
    await cluster.admin.delete('/apis/kyverno.io/v1/clusterpolicies');
    const { admin } = await deploy('reconcile={update-requests,triggers}');
    const policy = await cluster.apply(generating('charted', { generate: { synchronize: true } }));
    const output = configMap('charted', { namespace: 'newcomer' });
    await cluster.apply(namespace('newcomer'));
    await expect.poll(() => cluster.exists(output)).toBe(true);
    await cluster.delete(policy);
    await expect.poll(() => cluster.exists(output)).toBe(false);
    const stored = async () => JSON.stringify((await cluster.admin.get('/api/v1/namespaces/ops/configmaps')).items);
    await expect.poll(stored).not.toContain('charted');
    expect((await admin.loop('controller/trigger')).cache).toMatchObject({ state: 'SYNCED', problem: null });
  });
});
