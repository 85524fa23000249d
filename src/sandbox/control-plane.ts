import { generateKeyPairSync, randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { stringify } from 'yaml';
import { KubeClient } from '../kube/client/client.js';
import { readAll } from '../kube/client/http.js';
import { ConfigCredentials } from '../kube/config/credentials.js';
import { loadClusterConfig, tokenConfig } from '../kube/config/kubeconfig.js';
import { systemClock } from '../runtime/clock.js';
import { SetupError } from '../runtime/errors.js';
import { type Binaries, findProgram } from './binaries.js';
import { Daemon } from './daemon.js';

export interface ControlPlaneOptions {
  readonly binaries: Binaries;
  readonly apiServerFlags?: readonly string[];
  readonly signal?: AbortSignal | undefined;
}

const START_TIMEOUT_MS = 120_000;

/**
 * etcd asks for no credentials, so it listens on no port, only on sockets in the sandbox's private folder. They are named
 * from that folder, as a socket's path holds only about 100 bytes. etcd 3.4 wants the name to look like a host and port.
 * Windows allows no colon in it, and its only build is of a later etcd.
 */
const socketUrl = (name: string): string => `unix://${name}${process.platform === 'win32' ? '' : ':0'}`;
const ETCD_URL = socketUrl('etcd-client');
const ETCD_PEER_URL = socketUrl('etcd-peer');

/** A port below the range that the system hands to outgoing connections, so that it stays free across a restart. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const probe = createServer().listen(port, '127.0.0.1');
    const isFree = await once(probe, 'listening').then(Boolean, () => false);
    await new Promise((closed) => probe.close(closed));
    if (isFree) return port;
  }
}

/** A real etcd and kube-apiserver in a folder that only this user may enter. It has no nodes, so no Pod ever runs. */
export class ControlPlane {
  readonly token = randomBytes(24).toString('hex');
  readonly kubeconfig: string;
  readonly caFile: string;
  readonly server: string;
  /** Acts as the cluster's administrator. */
  readonly admin: KubeClient;
  readonly #credentials: ConfigCredentials;
  #etcd: Daemon | undefined;
  #apiServer: Daemon | undefined;
  #controllerManager: Daemon | undefined;

  private constructor(
    private readonly options: ControlPlaneOptions,
    readonly folder: string,
    readonly ports: { readonly apiServer: number },
  ) {
    this.kubeconfig = join(folder, 'kubeconfig');
    this.caFile = join(folder, 'apiserver.crt');
    this.server = `https://127.0.0.1:${ports.apiServer}`;
    const config = tokenConfig({ server: this.server, caFile: this.caFile }, { token: this.token });
    this.#credentials = new ConfigCredentials(config, systemClock);
    this.admin = new KubeClient(this.server, this.#credentials, systemClock);
  }

  static async start(options: ControlPlaneOptions): Promise<ControlPlane> {
    const ports = { apiServer: await freePort() };
    const plane = new ControlPlane(options, await mkdtemp(resolve(tmpdir(), 'kygraph-sandbox-')), ports);
    try {
      await plane.#writeFiles();
      plane.#startEtcd();
      await plane.startApiServer();
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  /** Resolves with the reason if etcd or the API server ends. */
  async failure(): Promise<SetupError> {
    await Promise.race([this.#etcd?.ended, this.#apiServer?.ended]);
    return this.#whyEnded() ?? new SetupError('the sandbox has stopped');
  }

  async startApiServer(): Promise<void> {
    const { folder, ports, options } = this;
    const key = join(folder, 'service-account.key');
    const flags = {
      'etcd-servers': ETCD_URL,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': ports.apiServer,
      'cert-dir': folder,
      'token-auth-file': join(folder, 'tokens.csv'),
      'authorization-mode': 'RBAC',
      'service-account-key-file': key,
      'service-account-signing-key-file': key,
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-cluster-ip-range': '10.96.0.0/16',
      // The default reconciler refuses a loopback address, and no controller makes default service accounts.
      'endpoint-reconciler-type': 'none',
      'disable-admission-plugins': 'ServiceAccount',
      'allow-privileged': true,
    };
    this.#apiServer = this.#spawn(options.binaries.apiServer, flags, options.apiServerFlags);
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await this.#isReady())) {
      await delay(100);
      options.signal?.throwIfAborted();
      const failure = this.#whyEnded();
      if (failure) throw failure;
      if (Date.now() > deadline)
        throw new SetupError(`kube-apiserver did not become ready: ${this.#apiServer.lastWords()}`);
    }
  }

  /** Runs some of Kubernetes' own controllers, such as `garbagecollector`. The envtest archive has no program for this. */
  startControllers(names: readonly string[]): void {
    const program = findProgram('kube-controller-manager', [dirname(this.options.binaries.apiServer)]);
    if (!program) throw new SetupError(`there is no kube-controller-manager beside ${this.options.binaries.apiServer}`);
    this.#controllerManager = this.#spawn(program, {
      kubeconfig: this.kubeconfig,
      controllers: names.join(),
      'leader-elect': false,
      'secure-port': 0,
    });
  }

  /** Freezes the API server, which then keeps its connections and answers nothing. */
  signalApiServer(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.#apiServer?.signal(signal);
  }

  async killApiServer(): Promise<void> {
    await this.#apiServer?.kill();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#controllerManager?.kill(), this.#apiServer?.kill(), this.#etcd?.kill()]);
    this.#credentials.close();
    await rm(this.folder, { recursive: true, force: true });
  }

  async #writeFiles(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
    const name = 'kygraph-sandbox';
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      clusters: [{ name, cluster: { server: this.server, 'certificate-authority': this.caFile } }],
      users: [{ name, user: { token: this.token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
    };
    const mode = 0o600;
    await writeFile(join(this.folder, 'service-account.key'), privateKey.export({ type: 'sec1', format: 'pem' }), {
      mode,
    });
    await writeFile(join(this.folder, 'tokens.csv'), `${this.token},admin,admin,system:masters\n`, { mode });
    await writeFile(this.kubeconfig, stringify(kubeconfig), { mode });
  }

  #startEtcd(): void {
    this.#etcd = this.#spawn(this.options.binaries.etcd, {
      'data-dir': join(this.folder, 'etcd'),
      'listen-client-urls': ETCD_URL,
      'listen-peer-urls': ETCD_PEER_URL,
      // Required, and never dialled in a cluster of one.
      'advertise-client-urls': 'unix://etcd-client:0',
      'initial-advertise-peer-urls': 'unix://etcd-peer:0',
      'initial-cluster': 'default=unix://etcd-peer:0',
      'unsafe-no-fsync': true,
      // On etcd 3.4 the API server's watch cache cannot tell that it is current without this. It waits up to 3 s.
      'experimental-watch-progress-notify-interval': '2s',
    });
  }

  #spawn(program: string, flags: Record<string, string | number | boolean>, more: readonly string[] = []): Daemon {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    return new Daemon(program, [...args, ...more], join(this.folder, `${basename(program)}.log`), this.folder);
  }

  async #isReady(): Promise<boolean> {
    if (!existsSync(this.caFile)) return false;
    // Credentials are remembered once read, and the certificate may be only half written.
    const credentials = new ConfigCredentials(loadClusterConfig({ kubeconfig: this.kubeconfig }), systemClock);
    const probe = new KubeClient(this.server, credentials, systemClock);
    try {
      await readAll((await probe.open('/readyz', { answerTimeoutMs: 2000 })).body, 2 ** 20);
      await probe.get('/api/v1/namespaces/default');
      return true;
    } catch {
      return false;
    } finally {
      credentials.close();
    }
  }

  #whyEnded(): SetupError | undefined {
    const ended = Object.entries({ etcd: this.#etcd, 'kube-apiserver': this.#apiServer }).find(
      ([, daemon]) => !daemon?.running,
    );
    return (
      ended &&
      new SetupError(
        `the sandbox's ${ended[0]} has ended: ${existsSync(this.folder) ? (ended[1]?.lastWords() ?? '') : ''}`,
      )
    );
  }
}
