import { textAt } from '../../engine/values/record.js';
import { type Health, worstOf } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { Emitter } from '../../runtime/emitter.js';
import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { until } from '../../runtime/wake-up.js';
import { essentialsOf } from './essentials.js';

const GROUP = 'admissionregistration.k8s.io';

export const ADMISSION_POLICIES = { group: GROUP, resource: 'validatingadmissionpolicies' };
export const ADMISSION_BINDINGS = { group: GROUP, resource: 'validatingadmissionpolicybindings' };

/** Kyverno can turn a policy of its own into one of these, which then has the same results. */
const isKyvernos = (object: JsonRecord): boolean =>
  asRecords(at(object, 'metadata', 'ownerReferences')).some((owner) =>
    /(^|\.)kyverno\.io\//.test(textAt(owner, 'apiVersion')),
  );

/** Kubernetes' ValidatingAdmissionPolicies and their bindings. They are watched from the first time that they are wanted. */
export class AdmissionPolicies {
  readonly changed = new Emitter();
  readonly #stores: readonly Store<JsonRecord | null>[];
  #isFollowing = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly lifetime: AbortSignal,
  ) {
    this.#stores = [new Store(cluster.clock), new Store(cluster.clock)];
    for (const { changes, status } of this.#stores)
      for (const source of [changes, status.changed]) source.on(() => this.changed.emit(), lifetime);
  }

  get policies(): JsonRecord[] {
    return [...(this.#stores[0]?.values() ?? [])].filter((policy) => policy !== null);
  }

  get bindings(): JsonRecord[] {
    return [...(this.#stores[1]?.values() ?? [])].filter((binding) => binding !== null);
  }

  /** Not being let to read them is named, and holds nothing up. */
  get health(): Health {
    return worstOf(
      this.#stores.map(({ status: { current } }): Health => {
        if (current.problem?.code === 'SERVICE_FORBIDDEN') return { state: 'SYNCED', problem: current.problem };
        return current.state === 'SYNCED' ? { state: 'SYNCED' } : current;
      }),
    );
  }

  /** Resolves once both watches have synced or failed. */
  async load(): Promise<void> {
    const decode = (object: JsonRecord): JsonRecord | null => (isKyvernos(object) ? null : essentialsOf(object));
    for (const [index, writer] of this.#isFollowing ? [] : this.#stores.entries())
      void follow(
        this.cluster,
        { resource: index === 0 ? ADMISSION_POLICIES : ADMISSION_BINDINGS, decode, writer, whenMissing: 'empty' },
        this.lifetime,
      );
    this.#isFollowing = true;
    await until(() => this.health.state !== 'LOADING', this.changed, this.lifetime);
  }
}
