import type { Selector } from '../../engine/policy/policy.js';
import { resourceRulesOf, resourceSelectorsOf } from '../../engine/policy/resource-rule.js';
import { type Health, StatusCell, worstOf } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { type Change, Store } from '../../kube/cache/store.js';
import { coalesce, Emitter } from '../../runtime/emitter.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import type { LoopState } from '../manager/supervisor.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import { type PlacedSelector, wantedTypes } from './wanted-types.js';
import { HashWatcher, hashWatcherId, type ResourceHash } from './watcher.js';

/** Kubernetes' own admission policies, which Kyverno reports on when they carry this label. */
const NATIVE_POLICIES = ['validatingadmissionpolicies', 'mutatingadmissionpolicies'];
const NATIVE_LABEL = 'reports.kyverno.io/enabled=true';

/** Runs a watcher for each type that some policy reports on. */
export class ResourceHashController extends Controller {
  readonly status: StatusCell;
  /** The changes of every watcher. */
  readonly changes = new Emitter<Change<ResourceHash>>();
  readonly #native: ReadonlyMap<string, Store<readonly Selector[]>>;
  #wantedIn = new Map<string, ReadonlySet<string>>();
  #watchers: readonly LoopState<HashWatcher>[] | undefined;

  constructor(
    private readonly context: ControllerContext,
    private readonly policyCache: PolicyCacheController,
    private readonly hashSecrets: boolean,
  ) {
    super('RESOURCE_HASH');
    const { cluster, supervisor, lifetime } = context;
    this.status = new StatusCell(cluster.clock);
    this.#native = new Map(NATIVE_POLICIES.map((resource) => [resource, new Store(cluster.clock)]));
    supervisor.states.changes.on(({ value }) => {
      if (value.loop instanceof HashWatcher) this.#watchers = undefined;
    }, lifetime);
  }

  /** In order of name. */
  get watchers(): readonly LoopState<HashWatcher>[] {
    return (this.#watchers ??= this.context.supervisor
      .childrenOf(HashWatcher)
      .sort((a, b) => compareText(a.loop.name, b.loop.name)));
  }

  /**
   * Whether a watcher is only of a type that kygraph may not read, and that none but namespaced policies name. That says
   * nothing of an answer, unless the answer is about those policies' namespaces.
   */
  isOthersMatter({ loop, cache }: LoopState<HashWatcher>, namespaces: readonly string[] | undefined): boolean {
    const wantedIn = this.#wantedIn.get(loop.id);
    if (!wantedIn || wantedIn.has('')) return false;
    return cache.problem?.code === 'SERVICE_FORBIDDEN' && !namespaces?.some((namespace) => wantedIn.has(namespace));
  }

  /** Of the versions of the object that are watched, the one that the cluster prefers. */
  find(uid: string): ResourceHash | undefined {
    const found = this.watchers.flatMap(({ loop }) => loop.hashes.get(uid) ?? []);
    const { catalog } = this.context.cluster.discovery;
    const rank = ({ type }: ResourceHash): number =>
      catalog?.versionsOf(type).findIndex((served) => served.version === type.version) ?? 0;
    return found.sort((a, b) => rank(a) - rank(b))[0];
  }

  async run(signal: AbortSignal): Promise<void> {
    const { cluster } = this.context;
    const converge = coalesce(() => {
      if (!signal.aborted) this.#converge();
    });
    for (const source of [this.policyCache.policies, ...this.#native.values()]) source.changes.on(converge, signal);
    for (const { status } of [this.policyCache, ...this.#native.values()]) status.changed.on(converge, signal);
    cluster.discovery.changed.on(converge, signal);
    converge();

    const decode = (object: JsonRecord): Selector[] =>
      resourceRulesOf(asRecord(object.spec)).flatMap(resourceSelectorsOf);
    const group = 'admissionregistration.k8s.io';
    await Promise.all(
      [...this.#native].map(([resource, writer]) =>
        follow(
          cluster,
          { resource: { group, resource }, labelSelector: NATIVE_LABEL, decode, writer, whenMissing: 'empty' },
          signal,
        ),
      ),
    );
  }

  *#selectors(): Iterable<PlacedSelector> {
    for (const { definition } of this.policyCache.policies.values()) {
      for (const rule of definition.rules)
        for (const selector of rule.reported ? rule.selectors : []) yield [selector, definition.namespace];
    }
    for (const store of this.#native.values())
      for (const selectors of store.values()) for (const selector of selectors) yield [selector, ''];
  }

  #converge(): void {
    const { cluster, supervisor } = this.context;
    const { catalog } = cluster.discovery;
    const wanted = catalog ? wantedTypes(this.#selectors(), catalog, this.hashSecrets) : [];
    this.#wantedIn = new Map(wanted.map(({ type, wantedIn }) => [hashWatcherId(type), wantedIn]));
    const plans = wanted.map(({ type, skipped }) => ({
      id: hashWatcherId(type),
      revision: [type.kind, type.namespaced, skipped],
      create: () =>
        new HashWatcher(cluster, type, skipped, (change) => {
          this.changes.emit(change);
        }),
    }));
    supervisor.declare(this.controller, plans, 'STOPPED');

    const withoutNotices = ({ state, problem }: Health): Health =>
      state === 'SYNCED' ? { state } : { state, problem };
    // Few clusters use native policies with Kyverno. Not being let to read them is named, and holds nothing up.
    const native = [...this.#native.values()].map(({ status: { current } }): Health =>
      current.problem?.code === 'SERVICE_FORBIDDEN'
        ? { state: 'SYNCED', problem: current.problem }
        : withoutNotices(current),
    );
    this.status.set(worstOf([withoutNotices(this.policyCache.status.current), ...native]));
  }
}
