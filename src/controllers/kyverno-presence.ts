import { onAbort } from '../kube/abort.js';
import type { StatusReader } from '../kube/cache-status.js';
import type { Cancel } from '../kube/clock.js';
import type { Cluster } from '../kube/cluster.js';
import { Emitter } from '../kube/emitter.js';
import { decodeLease, type Lease, LEASES } from '../kube/lease.js';
import { Store } from '../kube/store.js';
import { watch } from '../kube/watch.js';
import { CONTROLLER_TYPES, type ControllerType } from './loop.js';

export type Presence = 'alive' | 'absent' | 'unknown';

const LEASE_NAMES: Readonly<Record<ControllerType, string>> = {
  GLOBAL_CONTEXT: 'kyverno',
  POLICY_CACHE: 'kyverno',
  RESOURCE_HASH: 'kyverno-reports-controller',
  TTL: 'kyverno-cleanup-controller',
  UPDATE_REQUEST: 'kyverno-background-controller',
};

/** Whether Kyverno is doing each controller's job. It leaves its Leases held on exit, so only renewals count. */
export class KyvernoPresence {
  readonly changed = new Emitter<ControllerType>();
  readonly #leases: Store<Lease>;
  /** When each Lease was last seen to be renewed, by our clock: Kyverno's may be behind it. */
  readonly #seenRenewed = new Map<string, number>();
  readonly #announced = new Map<ControllerType, Presence>();
  #cancelLapse: Cancel | undefined;

  constructor(
    private readonly cluster: Cluster,
    readonly namespace: string,
  ) {
    this.#leases = new Store(cluster.clock);
  }

  get status(): StatusReader {
    return this.#leases.status;
  }

  of(controller: ControllerType): Presence {
    if (this.status.current.state !== 'SYNCED') return 'unknown';
    return this.#lapsesAt(controller) > this.cluster.clock.now() ? 'alive' : 'absent';
  }

  /** The Pod that holds the Lease, or last held it. */
  holderOf(controller: ControllerType): string | undefined {
    return this.#leaseOf(controller)?.holder;
  }

  async run(signal: AbortSignal): Promise<void> {
    this.#leases.changes.on((change) => {
      const { name, renewedAt = 0 } = change.value;
      const renewed = change.type === 'MODIFIED' && renewedAt > (change.previous.renewedAt ?? 0);
      if (renewed) this.#seenRenewed.set(name, this.cluster.clock.now());
      else this.#seenRenewed.delete(name);
      this.#announce();
    }, signal);
    this.status.changed.on(this.#announce, signal);
    onAbort(signal, () => this.#cancelLapse?.());
    await watch(
      this.cluster,
      { type: LEASES, namespace: this.namespace, decode: decodeLease, writer: this.#leases },
      signal,
    );
  }

  #leaseOf(controller: ControllerType): Lease | undefined {
    return [...this.#leases.values()].find((lease) => lease.name === LEASE_NAMES[controller]);
  }

  #lapsesAt(controller: ControllerType): number {
    const lease = this.#leaseOf(controller);
    if (!lease?.holder) return 0;
    return Math.max(lease.renewedAt ?? 0, this.#seenRenewed.get(lease.name) ?? 0) + lease.durationMs;
  }

  readonly #announce = (): void => {
    const { clock } = this.cluster;
    this.#cancelLapse?.();
    const now = clock.now();
    const next = Math.min(...CONTROLLER_TYPES.map((type) => this.#lapsesAt(type)).filter((time) => time > now));
    if (next !== Infinity) this.#cancelLapse = clock.after(next - now, this.#announce);
    for (const type of CONTROLLER_TYPES) {
      const presence = this.of(type);
      if (this.#announced.get(type) === presence) continue;
      this.#announced.set(type, presence);
      this.changed.emit(type);
    }
  };
}
