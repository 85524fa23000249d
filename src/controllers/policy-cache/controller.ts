import { dependsOnLabels } from '../../engine/policy/failure-action.js';
import { POLICY_KINDS, type PolicyDefinition, type PolicyKind } from '../../engine/policy/policy.js';
import { readPolicy } from '../../engine/policy/read-policy.js';
import { type Health, StatusCell, type StatusReader, worstOf } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { type Change, Store, type StoreReader } from '../../kube/cache/store.js';
import { notServed, type Problem } from '../../kube/problem.js';
import { resourceName } from '../../kube/resource-type.js';
import { coalesce } from '../../runtime/emitter.js';
import { isSameData } from '../../runtime/json.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import { Namespaces } from '../object-cache/namespaces.js';
import { type CachedPolicy, cachePolicy } from './cached-policy.js';
import { PolicyIndex, type PolicyLookup } from './lookup.js';

/** A policy that is made again within this time of its deletion takes up the work of the one before. */
export const REPLACEMENT_MS = 5000;

const nameKey = (kind: string, namespace: string, name: string): string => `${kind}/${namespace}/${name}`;

/** Every policy of every kind, resolved through discovery and indexed for admission lookups. */
export class PolicyCacheController extends Controller {
  readonly status: StatusCell;
  readonly namespaces: Namespaces;
  readonly #sources = new Map<PolicyKind, Store<PolicyDefinition>>();
  readonly #policies: Store<CachedPolicy>;
  readonly #index = new PolicyIndex();
  readonly #byName = new Map<string, CachedPolicy>();
  /** By uid. */
  readonly #notices = new Map<string, readonly Problem[]>();

  constructor(private readonly context: ControllerContext) {
    super('POLICY_CACHE');
    const { cluster, lifetime } = context;
    this.status = new StatusCell(cluster.clock);
    this.namespaces = new Namespaces(cluster, lifetime);
    this.#policies = new Store(cluster.clock);

    const assess = coalesce(this.#assess);
    for (const kind of POLICY_KINDS) {
      const source = new Store<PolicyDefinition>(cluster.clock);
      this.#sources.set(kind, source);
      source.changes.on(this.#onDefinition, lifetime);
      source.status.changed.on(assess, lifetime);
    }
    this.#policies.changes.on((change) => {
      this.#index.apply(change);
      const { policyKind, namespace, name } = change.value.definition;
      const key = nameKey(policyKind.kind, namespace, name);
      if (change.type === 'ADDED' || change.type === 'MODIFIED') this.#byName.set(key, change.value);
      else this.#byName.delete(key);
      assess();
    }, lifetime);
    this.namespaces.status.changed.on(assess, lifetime);
    cluster.discovery.changed.on(this.#reindex, lifetime);
  }

  /** By uid. */
  get policies(): Pick<StoreReader<CachedPolicy>, 'get' | 'values' | 'changes' | 'size'> {
    return this.#policies;
  }

  named(kind: string, namespace: string, name: string): CachedPolicy | undefined {
    return this.#byName.get(nameKey(kind, namespace, name));
  }

  candidates(lookup: PolicyLookup): CachedPolicy[] {
    return this.#index.find(lookup);
  }

  /** Shows problems that another controller has with a policy, after the policy's own. */
  setNotices(uid: string, problems: readonly Problem[]): void {
    const policy = this.#policies.get(uid);
    if (!policy || isSameData(problems, this.#notices.get(uid) ?? [])) return;
    this.#notices.set(uid, problems);
    this.#cache(policy.definition);
  }

  statusOf(kind: PolicyKind): StatusReader | undefined {
    return this.#sources.get(kind)?.status;
  }

  /** Whether the policies of these kinds, by default of all, are current. */
  isSynced(kinds?: readonly string[]): boolean {
    return [...this.#sources].every(
      ([{ kind }, source]) => (kinds && !kinds.includes(kind)) || source.status.current.state === 'SYNCED',
    );
  }

  async run(signal: AbortSignal): Promise<void> {
    this.#reindex();
    const watches = [...this.#sources].map(([kind, writer]) =>
      follow(
        this.context.cluster,
        {
          resource: kind,
          favouredVersion: 'v1',
          decode: (object) => readPolicy(kind, object),
          writer,
          whenMissing: 'empty',
        },
        signal,
      ),
    );
    await Promise.all([...watches, this.namespaces.run(signal)]);
  }

  readonly #onDefinition = ({ type, value }: Change<PolicyDefinition>): void => {
    if (type === 'ADDED' || type === 'MODIFIED') return this.#cache(value);
    this.#notices.delete(value.uid);
    this.#policies.remove(value.uid, type);
  };

  readonly #reindex = (): void => {
    for (const source of this.#sources.values()) for (const definition of source.values()) this.#cache(definition);
  };

  #cache(definition: PolicyDefinition): void {
    const { catalog } = this.context.cluster.discovery;
    if (!catalog) return;
    const policy = cachePolicy(definition, catalog);
    const notices = this.#notices.get(definition.uid) ?? [];
    this.#policies.put(definition.uid, { ...policy, problems: [...policy.problems, ...notices] });
  }

  readonly #assess = (): void => {
    const parts: Health[] = [];
    const missing: string[] = [];
    for (const [kind, source] of this.#sources) {
      const health = source.status.current;
      if (health.state === 'SYNCED' && health.problem) missing.push(resourceName(kind));
      // A kind that a confined user may not read is hidden from its answers, which say so.
      else if (health.state !== 'IDLE') parts.push(health);
    }
    // Namespaces matter, and so does the right to read them, only once an override selects on their labels.
    if ([...this.#policies.values()].some(({ definition }) => definition.failureActions.some(dependsOnLabels))) {
      parts.push(this.namespaces.status.current);
    }
    const { state, problem } = worstOf(parts);
    this.status.set({
      state: state === 'FAILED' && this.#policies.size > 0 ? 'STALE' : state,
      problem: problem ?? (missing.length > 0 ? notServed(missing.join(', ')) : undefined),
    });
  };
}
