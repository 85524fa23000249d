import type { PolicyDefinition } from '../../engine/policy/policy.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import { follow, type FollowOptions } from '../../kube/cache/follow.js';
import { Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { childController, onAbort } from '../../runtime/abort.js';
import type { Cancel } from '../../runtime/clock.js';
import { coalesce } from '../../runtime/emitter.js';
import type { Unchecked } from '../findings/finding.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';

/** The watches that history has of its own. What they cannot see is told with each answer. */
export class SourceWatches {
  readonly #running = new Set<{ readonly what: string; readonly status: StatusReader }>();

  constructor(private readonly cluster: Cluster) {}

  /** `what` names the events that depend on it, and no namespace or object. */
  start<T>(
    what: string,
    selection: Omit<FollowOptions<T>, 'writer' | 'whenMissing'>,
    signal: AbortSignal,
    store = new Store<T>(this.cluster.clock),
  ): void {
    const watch = { what, status: store.status };
    this.#running.add(watch);
    onAbort(signal, () => this.#running.delete(watch));
    void follow(this.cluster, { ...selection, writer: store, whenMissing: 'empty' }, signal);
  }

  get unwatched(): Unchecked[] {
    return [...this.#running].flatMap(
      ({
        what,
        status: {
          current: { state, problem },
        },
      }) => (state !== 'SYNCED' && problem ? [{ check: what, problem }] : []),
    );
  }
}

/** A policy's last effects come after it has gone. */
const LINGER_MS = 600_000;

/** Runs `watch` for each type that some policy is about, until a while after the last such policy. */
export function forTypesOf(
  { cluster, policyCache, lifetime }: { cluster: Cluster; policyCache: PolicyCacheController; lifetime: AbortSignal },
  typesOf: (policy: PolicyDefinition, catalog: Catalog) => readonly ResourceType[],
  watch: (type: ResourceType, signal: AbortSignal) => void,
): void {
  const running = new Map<string, { readonly watching: AbortController; cancelEnd?: Cancel | undefined }>();
  const converge = coalesce(() => {
    const { catalog } = cluster.discovery;
    if (!catalog || lifetime.aborted) return;
    const types = [...policyCache.policies.values()].flatMap(({ definition }) => typesOf(definition, catalog));
    const wanted = new Map(types.map((type) => [resourceName(type), type]));
    for (const [name, type] of wanted) {
      if (running.has(name)) continue;
      const watching = childController(lifetime);
      running.set(name, { watching });
      onAbort(watching.signal, () => running.get(name)?.cancelEnd?.());
      watch(type, watching.signal);
    }
    for (const [name, one] of running) {
      const end = (): void => {
        one.watching.abort();
        running.delete(name);
      };
      if (wanted.has(name)) one.cancelEnd?.();
      one.cancelEnd = wanted.has(name) ? undefined : (one.cancelEnd ?? cluster.clock.after(LINGER_MS, end));
    }
  });
  for (const source of [policyCache.policies.changes, cluster.discovery.changed]) source.on(converge, lifetime);
}
