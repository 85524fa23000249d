import { COMPONENTS, KyvernoConfig } from '../../engine/kyverno-config.js';
import { Store } from '../../kube/cache/store.js';
import { watch } from '../../kube/cache/watch.js';
import type { Cluster } from '../../kube/cluster.js';
import { type Problem, problemOf } from '../../kube/problem.js';
import { childController, isAborted } from '../../runtime/abort.js';
import { Emitter } from '../../runtime/emitter.js';
import { asRecord, isSameData, type JsonRecord } from '../../runtime/json.js';
import { abortWhen, until, WakeUp } from '../../runtime/wake-up.js';
import { NotCurrentError } from '../manager/not-current.js';
import { COMPONENT_LABEL, DEPLOYMENTS, type KyvernoDeployment, readDeployment } from './deployment.js';
import { Installation } from './installation.js';
import { CONFIG_MAP_TYPE, findKeptConfigMap, locate, USUAL_NAME } from './locate.js';

/** Each overrides what the cluster says. */
export interface InstallationOptions {
  readonly kyvernoNamespace?: string | undefined;
  /** `*` for every namespace. */
  readonly exceptionNamespace?: string | undefined;
}

/** The watch of Kyverno's ConfigMap. */
interface ConfigSource {
  readonly namespace: string;
  readonly name: string;
  readonly store: Store<KyvernoConfig>;
  readonly fallback: KyvernoConfig;
  readonly lifetime: AbortController;
}

const RETRY_MS = 3000;
/** A Deployment can come before the rights that show it to be Kyverno's. */
const RECHECK_MS = 30_000;
const LOADING: Problem = { code: 'UNREACHABLE', message: "Kyverno's installation is still being read." };

const unread = ({ code, message }: Problem): Problem => ({
  code,
  message: `Kyverno's installation cannot be read. ${message}`,
});

/** Follows Kyverno's Deployments and its ConfigMap, which is all that kygraph knows of how Kyverno is set up. */
export class InstallationReader {
  /** Any answer here may have changed. */
  readonly changed = new Emitter();
  readonly #deployments: Store<KyvernoDeployment | null>;
  #installation: Installation | undefined;
  #source: ConfigSource | undefined;
  /** What kept the last look for Kyverno's namespace from an answer. */
  #fault: Problem | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: InstallationOptions,
  ) {
    this.#deployments = new Store(cluster.clock);
  }

  /** Where Kyverno is or, while that is not known, where it usually is. */
  get namespace(): string {
    return this.options.kyvernoNamespace ?? this.#installation?.namespace ?? USUAL_NAME;
  }

  /** Why `namespace` is only a guess. */
  get namespaceProblem(): Problem | undefined {
    return this.options.kyvernoNamespace || this.#installation ? undefined : this.problem;
  }

  /** Why there is no `current`. */
  get problem(): Problem | undefined {
    const { state, problem } = this.#deployments.status.current;
    const cause = problem ?? this.#fault;
    if (cause) return unread(cause);
    return state === 'SYNCED' && this.#installation ? undefined : LOADING;
  }

  /** Why there is no `config`. Kyverno would run with no filters at all while its ConfigMap is missing. */
  get configProblem(): Problem | undefined {
    if (this.problem || !this.#source) return this.problem ?? LOADING;
    const { namespace, name, store } = this.#source;
    const { state, problem } = store.status.current;
    if (state !== 'SYNCED') return problem ? unread(problem) : LOADING;
    if (store.size > 0 || this.#installation?.deployments.length === 0) return undefined;
    return unread({ code: 'INVALID_SPEC', message: `Its ConfigMap ${namespace}/${name} does not exist.` });
  }

  /** Whether the first reads have ended, well or not. */
  get isLoaded(): boolean {
    return this.configProblem !== LOADING;
  }

  /** It may be out of date, so it is no ground for a write. */
  get lastKnown(): Installation | undefined {
    return this.#installation;
  }

  /** Throws `NotCurrentError`. */
  current(): Installation {
    const { problem } = this;
    if (problem || !this.#installation) throw new NotCurrentError(problem ?? LOADING);
    return this.#installation;
  }

  /** Throws `NotCurrentError`: old filters could let through an object that has since been left out. */
  config(): KyvernoConfig {
    const { configProblem } = this;
    if (configProblem || !this.#source) throw new NotCurrentError(configProblem ?? LOADING);
    return this.storedConfig ?? this.#source.fallback;
  }

  /** The ConfigMap as it was last seen, if there is one. */
  get storedConfig(): KyvernoConfig | undefined {
    const [config] = this.#source?.store.values() ?? [];
    return config;
  }

  /** Until `namespace` is known, or the first attempt to find it has failed. */
  async untilLocated(signal: AbortSignal): Promise<void> {
    await until(() => this.namespaceProblem !== LOADING, this.changed, signal);
  }

  async untilLoaded(signal: AbortSignal): Promise<void> {
    await until(() => this.isLoaded, this.changed, signal);
  }

  /** Runs `work` in Kyverno's namespace, and again whenever Kyverno turns out to be in another. */
  async inNamespace(
    work: (namespace: string, signal: AbortSignal) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    await this.untilLocated(signal);
    while (!isAborted(signal)) {
      const { namespace } = this;
      const staying = abortWhen(() => this.namespace !== namespace, this.changed, signal);
      await work(namespace, staying.signal).finally(() => staying.abort());
    }
  }

  async run(signal: AbortSignal): Promise<void> {
    const { cluster, options } = this;
    const labelSelector = `${COMPONENT_LABEL} in (${COMPONENTS.join()})`;
    const decode = (object: JsonRecord): KyvernoDeployment | null => readDeployment(object) ?? null;
    const selection = { type: DEPLOYMENTS, namespace: options.kyvernoNamespace, labelSelector };
    const wakeUp = new WakeUp();
    this.#deployments.changes.on(wakeUp.wake, signal);
    this.#deployments.status.changed.on(() => {
      wakeUp.wake();
      this.changed.emit();
    }, signal);
    void watch(cluster, { ...selection, decode, writer: this.#deployments }, signal);
    while (!isAborted(signal)) {
      const waitMs = this.#deployments.loaded ? await this.#assess(signal) : undefined;
      await wakeUp.wait(signal, waitMs === undefined ? undefined : { clock: cluster.clock, ms: waitMs });
    }
  }

  /** Gives the time after which to look again, though no Deployment has changed. */
  async #assess(signal: AbortSignal): Promise<number | undefined> {
    const { reader, log } = this.cluster;
    const { kyvernoNamespace, exceptionNamespace } = this.options;
    const all = [...this.#deployments.values()].filter((deployment) => deployment !== null);
    try {
      const location = kyvernoNamespace ? { namespace: kyvernoNamespace } : await locate(reader, all, signal);
      this.#fault = 'problem' in location ? location.problem : undefined;
      if ('problem' in location) return RECHECK_MS;
      const { namespace } = location;
      const own = all.filter((deployment) => deployment.namespace === namespace);
      const name =
        own.length > 0 ? own.find(({ configMap }) => configMap)?.configMap : await this.#keptName(namespace, signal);
      const installation = new Installation(namespace, own, exceptionNamespace);
      const facts = ({ namespace, version }: Partial<Installation> = {}): JsonRecord => ({ namespace, version });
      if (own.length > 0 && !isSameData(facts(installation), facts(this.#installation)))
        log.info(facts(installation), 'found Kyverno');
      this.#installation = installation;
      this.#followConfig(namespace, name ?? USUAL_NAME, signal);
      return own.length === 0 && all.length > 0 ? RECHECK_MS : undefined;
    } catch (error) {
      const problem = problemOf(error, { verb: 'tell', target: "which namespace is Kyverno's" });
      this.#fault = { ...problem, message: `${problem.message} Name it with --kyverno-namespace.` };
      return problem.code === 'SERVICE_FORBIDDEN' ? RECHECK_MS : RETRY_MS;
    } finally {
      this.changed.emit();
    }
  }

  async #keptName(namespace: string, signal: AbortSignal): Promise<string> {
    if (this.#source?.namespace === namespace) return this.#source.name;
    return findKeptConfigMap(this.cluster.reader, namespace, signal);
  }

  #followConfig(namespace: string, name: string, signal: AbortSignal): void {
    if (this.#source?.namespace === namespace && this.#source.name === name) return;
    this.#source?.lifetime.abort();
    const lifetime = childController(signal);
    const store = new Store<KyvernoConfig>(this.cluster.clock, (a, b) => isSameData(a.data, b.data));
    this.#source = { namespace, name, store, lifetime, fallback: KyvernoConfig.ofChart(namespace) };
    for (const source of [store.changes, store.status.changed]) source.on(() => this.changed.emit(), lifetime.signal);
    const selection = { type: CONFIG_MAP_TYPE, namespace, fieldSelector: `metadata.name=${name}` };
    const decode = (object: JsonRecord): KyvernoConfig => new KyvernoConfig(asRecord(object.data));
    void watch(this.cluster, { ...selection, decode, writer: store }, lifetime.signal);
  }
}
