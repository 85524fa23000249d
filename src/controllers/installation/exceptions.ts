import { type Component, COMPONENTS } from '../../engine/kyverno-config.js';
import { follow } from '../../kube/cache/follow.js';
import { Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { identityOf } from '../../kube/object.js';
import { childController } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { asTime, at, type JsonRecord } from '../../runtime/json.js';
import { until } from '../../runtime/wake-up.js';
import { NotCurrentError } from '../manager/not-current.js';
import type { Installation } from './installation.js';
import type { InstallationReader } from './reader.js';

const GROUPS = ['kyverno.io', 'policies.kyverno.io'];

/** The watch of one group's exceptions, in one namespace or in all (`*`). */
interface Source {
  readonly scope: string;
  readonly store: Store<JsonRecord>;
  readonly lifetime: AbortController;
}

/** The PolicyExceptions that the installation heeds. They are watched from the first time that they are wanted. */
export class PolicyExceptions {
  /** Emits each version of an exception that came, changed or went. */
  readonly changed = new Emitter<JsonRecord>();
  readonly statusChanged = new Emitter();
  /** By API group. */
  readonly #sources = new Map<string, Source>();
  /** The same list until something changes, so that an evaluation thread is sent it once. */
  readonly #heeded = new Map<Component, JsonRecord[]>();
  #isFollowing = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly installation: InstallationReader,
    private readonly lifetime: AbortSignal,
  ) {
    for (const source of [installation.changed, this.statusChanged]) source.on(() => this.#heeded.clear(), lifetime);
  }

  /** Resolves once each watch has synced or failed. */
  async load(): Promise<void> {
    if (!this.#isFollowing) this.installation.changed.on(this.#follow, this.lifetime);
    this.#isFollowing = true;
    this.#follow();
    const isLoaded = (): boolean =>
      [...this.#sources.values()].every(({ store }) => store.status.current.state !== 'LOADING');
    await until(isLoaded, this.statusChanged, this.lifetime);
  }

  /** Throws `NotCurrentError`: acting on an old list could change an object that has since been exempted. */
  heededBy(component: Component): JsonRecord[] {
    const installation = this.installation.current();
    const heeded = this.#heeded.get(component) ?? this.#gather(installation, component);
    this.#heeded.set(component, heeded);
    return heeded;
  }

  #gather(installation: Installation, component: Component): JsonRecord[] {
    return GROUPS.flatMap((group) => {
      const scope = installation.exceptionNamespace(component, group);
      if (scope === undefined) return [];
      const store = this.#sources.get(group)?.store;
      if (store?.status.current.state !== 'SYNCED') {
        const loading = { code: 'UNREACHABLE', message: 'PolicyExceptions are still loading.' } as const;
        throw new NotCurrentError(store?.status.current.problem ?? loading);
      }
      return [...store.values()].filter((exception) => scope === '*' || identityOf(exception).namespace === scope);
    });
  }

  /** An exception that expires changes what is decided, though nobody writes it. */
  #announceExpiry(store: Store<JsonRecord>, exception: JsonRecord, signal: AbortSignal): void {
    const { clock } = this.cluster;
    const leftMs = (asTime(at(exception, 'spec', 'expiresAt')) ?? 0) - clock.now();
    if (leftMs <= 0) return;
    const current = childController(signal);
    store.changes.on(() => {
      if (store.get(identityOf(exception).uid) !== exception) current.abort();
    }, current.signal);
    void sleep(clock, leftMs + 1, current.signal).then(() => {
      if (!current.signal.aborted) this.changed.emit(exception);
      current.abort();
    });
  }

  readonly #follow = (): void => {
    const { cluster, lifetime } = this;
    for (const group of GROUPS) {
      const scopes = new Set(
        COMPONENTS.flatMap((component) => this.installation.lastKnown?.exceptionNamespace(component, group) ?? []),
      );
      const [scope] = scopes.size > 1 ? ['*'] : scopes;
      const old = this.#sources.get(group);
      if (old?.scope === scope) continue;
      old?.lifetime.abort();
      this.#sources.delete(group);
      this.statusChanged.emit();
      if (scope === undefined) continue;
      const source = { scope, store: new Store<JsonRecord>(cluster.clock), lifetime: childController(lifetime) };
      const {
        store,
        lifetime: { signal },
      } = source;
      this.#sources.set(group, source);
      store.status.changed.on(() => this.statusChanged.emit(), signal);
      store.changes.on((change) => {
        this.#heeded.clear();
        if (change.type === 'ADDED' || change.type === 'MODIFIED') this.#announceExpiry(store, change.value, signal);
        // A first load is no change: nothing could be decided without it.
        if (store.status.current.state === 'LOADING') return;
        if (change.type === 'MODIFIED') this.changed.emit(change.previous);
        this.changed.emit(change.value);
      }, signal);
      const selection = {
        resource: { group, resource: 'policyexceptions' },
        namespace: scope === '*' ? undefined : scope,
      };
      void follow(cluster, { ...selection, decode: (object) => object, writer: store, whenMissing: 'empty' }, signal);
    }
  };
}
