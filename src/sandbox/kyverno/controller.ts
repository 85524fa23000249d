import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { get } from 'node:https';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasStatus } from '../../kube/errors.js';
import { identityOf } from '../../kube/object.js';
import { SetupError } from '../../runtime/errors.js';
import { asNumber, asRecord, asRecords, asStrings, asText, asTime, at, type JsonRecord } from '../../runtime/json.js';
import { type ControlPlane, freePort } from '../control-plane.js';
import { Daemon } from '../daemon.js';

export type ControllerName = 'admission' | 'background' | 'reports' | 'cleanup';

interface Ports {
  readonly metrics: number;
  readonly webhook: number;
}

interface Traits {
  readonly lease: string;
  /** It is not ready until these ValidatingWebhookConfigurations have webhooks that can be called. */
  readonly webhooks: readonly string[];
  /** What keeps it on loopback, and from asking a cloud's metadata service for registry credentials. */
  readonly localFlags: (ports: Ports) => string[];
}

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 300_000;
/** A Pod's default `terminationGracePeriodSeconds`. */
const GRACE_MS = 30_000;
const TOKEN_SECONDS = 365 * 24 * 3600;

const TRAITS: Readonly<Record<ControllerName, Traits>> = {
  admission: {
    lease: 'kyverno',
    webhooks: ['kyverno-policy-validating-webhook-cfg', 'kyverno-exception-validating-webhook-cfg'],
    localFlags: ({ webhook }) => [
      '--controllerRuntimeMetricsAddress=0',
      '--registryCredentialHelpers=',
      `--webhookServerHost=${HOST}`,
      `--webhookServerPort=${webhook}`,
      `--serverIP=${HOST}:${webhook}`,
    ],
  },
  background: {
    lease: 'kyverno-background-controller',
    webhooks: [],
    localFlags: () => ['--controllerRuntimeMetricsAddress=0'],
  },
  reports: { lease: 'kyverno-reports-controller', webhooks: [], localFlags: () => ['--registryCredentialHelpers='] },
  cleanup: {
    lease: 'kyverno-cleanup-controller',
    webhooks: ['kyverno-cleanup-validating-webhook-cfg', 'kyverno-ttl-validating-webhook-cfg'],
    localFlags: ({ webhook }) => [
      `--cleanupServerHost=${HOST}`,
      `--cleanupServerPort=${webhook}`,
      `--serverIP=${HOST}:${webhook}`,
    ],
  },
};

const flagName = (flag: string): string => flag.replace(/^-+|=.*$/gs, '');

function overridden(args: readonly string[], flags: readonly string[]): string[] {
  const names = new Set(flags.map(flagName));
  return [...args.filter((arg) => !names.has(flagName(arg))), ...flags];
}

/** The Pod's readiness probe, with the trust that the API server has. The certificate comes seconds after the Lease. */
function answersReady(port: number, ca: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const options = {
      host: HOST,
      port,
      path: '/health/readiness',
      ca,
      agent: false,
      signal: AbortSignal.timeout(5000),
    };
    get(options, (response) => resolve(response.resume().statusCode === 200)).on('error', () => resolve(false));
  });
}

const podSpecOf = (deployment: JsonRecord): JsonRecord => asRecord(at(deployment, 'spec', 'template', 'spec'));
const containerOf = (deployment: JsonRecord): JsonRecord => asRecords(podSpecOf(deployment).containers)[0] ?? {};

/**
 * One of Kyverno's controllers, as a process on loopback. This stands in for the kubelet: the process gets the
 * arguments, environment and ServiceAccount that its Deployment has in the cluster, and the Deployment's status follows it.
 */
export class KyvernoController {
  readonly namespace: string;
  readonly logFile: string;
  readonly #deploymentName: string;
  readonly #deploymentPath: string;
  #podName: string | undefined;
  /** They outlive a restart, since the webhook configurations hold one. */
  #ports: Ports | undefined;
  #daemon: Daemon | undefined;

  constructor(
    readonly name: ControllerName,
    private readonly program: string,
    deployment: JsonRecord,
    private readonly plane: ControlPlane,
    private readonly signal?: AbortSignal,
  ) {
    const identity = identityOf(deployment);
    this.namespace = identity.namespace;
    this.#deploymentName = identity.name;
    this.#deploymentPath = `/apis/apps/v1/namespaces/${this.namespace}/deployments/${identity.name}`;
    this.logFile = join(plane.folder, `${identity.name}.log`);
  }

  get running(): boolean {
    return this.#daemon?.running ?? false;
  }

  get pid(): number | undefined {
    return this.#daemon?.pid;
  }

  /** What its Deployment asks for. */
  async replicas(): Promise<number> {
    return asNumber(at(await this.plane.admin.get(this.#deploymentPath), 'spec', 'replicas')) ?? 1;
  }

  /** Resolves once it leads and has registered its webhooks. After `kill` it is the same Pod, so it leads at once. */
  async start(): Promise<void> {
    if (this.running) return;
    const podName = (this.#podName ??= `${this.#deploymentName}-${randomBytes(4).toString('hex')}`);
    const ports = (this.#ports ??= { metrics: await freePort(), webhook: await freePort() });
    const deployment = await this.plane.admin.patch(this.#deploymentPath, { spec: { replicas: 1 } });
    const container = containerOf(deployment);
    const args = overridden(asStrings(container.args), [
      `--kubeconfig=${await this.#writeKubeconfig(asText(podSpecOf(deployment).serviceAccountName) ?? 'default')}`,
      `--metricsHost=${HOST}`,
      `--metricsPort=${ports.metrics}`,
      ...TRAITS[this.name].localFlags(ports),
    ]);
    const env = {
      ...Object.fromEntries(asRecords(container.env).map(({ name, value }) => [name, asText(value)])),
      KYVERNO_NAMESPACE: this.namespace,
      KYVERNO_POD_NAME: podName,
      TUF_ROOT: join(this.plane.folder, 'sigstore'),
      HOME: this.plane.folder,
    } as NodeJS.ProcessEnv;
    this.signal?.throwIfAborted();
    const startedAt = Date.now();
    this.#daemon = new Daemon(this.program, args, this.logFile, this.plane.folder, env);
    await this.#setStatus(1, 0);
    while (!(await this.#isReady(startedAt, ports.webhook))) {
      await delay(200, undefined, { signal: this.signal });
      if (!this.#daemon.running)
        throw new SetupError(`Kyverno's ${this.name} controller has ended: ${this.#daemon.lastWords()}`);
      if (Date.now() > startedAt + START_TIMEOUT_MS)
        throw new SetupError(`Kyverno's ${this.name} controller did not become ready: ${this.#daemon.lastWords()}`);
    }
    await this.#setStatus(1, 1);
  }

  /** Freezes the process. If it is resumed after more than 10 s it has lost its Lease, and may exit. */
  pause(): void {
    this.#daemon?.signal('SIGSTOP');
  }

  resume(): void {
    this.#daemon?.signal('SIGCONT');
  }

  /** A crash: the Deployment still wants its replica. */
  async kill(): Promise<void> {
    if (!this.running) return;
    await this.close();
    await this.#setStatus(1, 0);
  }

  /** As `kubectl scale`: the process ends gracefully, or starts as a new Pod, which waits for the old one's Lease. */
  async scale(replicas: 0 | 1): Promise<void> {
    if (replicas === 1) return this.start();
    await this.plane.admin.patch(this.#deploymentPath, { spec: { replicas } });
    await this.#terminate();
    this.#podName = undefined;
    await this.#setStatus(0, 0);
  }

  /** Adds or replaces `--name=value` arguments in the Deployment. A running controller restarts with them. */
  async setFlags(flags: readonly string[]): Promise<void> {
    const deployment = await this.plane.admin.get(this.#deploymentPath);
    const [container = {}, ...others] = asRecords(podSpecOf(deployment).containers);
    const containers = [{ ...container, args: overridden(asStrings(container.args), flags) }, ...others];
    await this.plane.admin.patch(this.#deploymentPath, { spec: { template: { spec: { containers } } } });
    if (!this.running) return;
    await this.#terminate();
    await this.start();
  }

  /** Ends the process and writes nothing, so it needs no API server. */
  async close(): Promise<void> {
    await this.#daemon?.kill();
  }

  async #terminate(): Promise<void> {
    this.#daemon?.signal('SIGTERM');
    this.resume();
    await Promise.race([this.#daemon?.ended, delay(GRACE_MS, undefined, { ref: false })]);
    await this.close();
  }

  async #writeKubeconfig(account: string): Promise<string> {
    const { admin, folder, server, caFile } = this.plane;
    const { status } = await admin.create(`/api/v1/namespaces/${this.namespace}/serviceaccounts/${account}/token`, {
      spec: { expirationSeconds: TOKEN_SECONDS },
    });
    const file = join(folder, `${this.#deploymentName}.kubeconfig`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': account,
      clusters: [{ name: account, cluster: { server, 'certificate-authority': caFile } }],
      users: [{ name: account, user: { token: at(status, 'token') } }],
      contexts: [{ name: account, context: { cluster: account, user: account } }],
    };
    await writeFile(file, JSON.stringify(config), { mode: 0o600 });
    return file;
  }

  async #setStatus(replicas: number, ready: number): Promise<void> {
    const { admin } = this.plane;
    await admin.patch(`${this.#deploymentPath}/status`, {
      status: {
        observedGeneration: at(await admin.get(this.#deploymentPath), 'metadata', 'generation'),
        replicas,
        updatedReplicas: replicas,
        readyReplicas: ready,
        availableReplicas: ready,
        unavailableReplicas: replicas - ready,
      },
    });
  }

  async #isReady(startedAt: number, port: number): Promise<boolean> {
    const { lease, webhooks } = TRAITS[this.name];
    const { spec } = await this.#read(`/apis/coordination.k8s.io/v1/namespaces/${this.namespace}/leases/${lease}`);
    if (at(spec, 'holderIdentity') !== this.#podName || (asTime(at(spec, 'renewTime')) ?? 0) < startedAt) return false;
    for (const name of webhooks) {
      const found = await this.#read(`/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${name}`);
      const caBundle = asText(at(asRecords(found.webhooks)[0], 'clientConfig', 'caBundle'));
      if (!caBundle || !(await answersReady(port, Buffer.from(caBundle, 'base64')))) return false;
    }
    return true;
  }

  #read(path: string): Promise<JsonRecord> {
    return this.plane.admin.get(path).catch((error: unknown) => {
      if (hasStatus(error, 404)) return {};
      throw error;
    });
  }
}
