import { onAbort } from '../kube/abort.js';
import type { StatusReader } from '../kube/cache-status.js';
import type { Cancel } from '../kube/clock.js';
import type { Cluster } from '../kube/cluster.js';
import { Emitter } from '../kube/emitter.js';
import { decodeLease, type Lease, LEASES } from '../kube/lease.js';
import { listObjects } from '../kube/list.js';
import { Store } from '../kube/store.js';
import { watch } from '../kube/watch.js';
import { CONTROLLER_TYPES, type ControllerType } from './loop.js';

export type Presence = 'alive' | 'absent' | 'unknown';

/** A little more than the 2 s between Kyverno's renewals. */
const RENEWAL_MS = 2500;

const LEASE_NAMES: Readonly<Record<ControllerType, string>> = {
  GLOBAL_CONTEXT: 'kyverno',
  POLICY_CACHE: 'kyverno',
  RESOURCE_HASH: 'kyverno-reports-controller',
  TTL: 'kyverno-cleanup-controller',
  UPDATE_REQUEST: 'kyverno-background-controller',
  TRIGGER: 'kyverno-background-controller',
};

/** Whether Kyverno is doing each controller's job. It leaves its Leases held on exit, so only renewals count. */
export class KyvernoPresence {
  readonly changed = new Emitter();
  readonly #leases: Store<Lease>;
  /** When each Lease was last seen to be renewed, by our clock: Kyverno's may be behind it. */
  readonly #seenRenewed = new Map<string, number>();
  #announced = '';
  /** From the last live read: each held Lease's renewal time, and whether it had lapsed and stood still since the read before. */
  #confirmed:
    ReadonlyMap<string, { readonly renewedAt: number; readonly since: number; readonly lapsed: boolean }> | undefined;
  #readLive = new Map<string, Lease>();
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

  /** What a writer goes by: the watch and the last live read agree that Kyverno is not doing this job. */
  isSurelyAbsent(controller: ControllerType): boolean {
    return (
      this.of(controller) === 'absent' &&
      this.#confirmed !== undefined &&
      (this.#confirmed.get(LEASE_NAMES[controller])?.lapsed ?? true)
    );
  }

  /** Reads the Leases live. A holder whose clock is behind looks lapsed, so one must also be seen to stand still. */
  async confirm(signal: AbortSignal): Promise<void> {
    const { reader, clock } = this.cluster;
    const leases: Lease[] = [];
    await listObjects(
      reader,
      { type: LEASES, namespace: this.namespace },
      (object) => leases.push(decodeLease(object)),
      signal,
    );
    const held = leases
      .filter(({ holder }) => holder)
      .map(({ name, renewedAt = 0, durationMs }) => {
        const earlier = this.#confirmed?.get(name);
        const since = earlier?.renewedAt === renewedAt ? earlier.since : clock.monotonic();
        const lapsed = renewedAt + durationMs <= clock.now() && clock.monotonic() - since > RENEWAL_MS;
        return [name, { renewedAt, since, lapsed }] as const;
      });
    this.#confirmed = new Map(held);
    this.#readLive = new Map(leases.map((lease) => [lease.name, lease]));
    this.#announce();
  }

  /** When Kyverno last renewed its Lease for the job, or 0. */
  lastActive(controller: ControllerType): number {
    return this.#leaseOf(controller)?.renewedAt ?? 0;
  }

  /** The Pod that holds the Lease, or last held it. */
  holderOf(controller: ControllerType): string | undefined {
    return this.#leaseOf(controller)?.holder;
  }

  async run(signal: AbortSignal): Promise<void> {
    this.#leases.changes.on((change) => {
      const { name, renewedAt = 0 } = change.value;
      const renewed = change.type === 'MODIFIED' && renewedAt > (change.previous.renewedAt ?? 0);
      this.#readLive.delete(name);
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
    const watched = this.#leaseOf(controller);
    const read = this.#readLive.get(LEASE_NAMES[controller]);
    // A live read is ahead of a watch that has gone silent.
    const lease = (read?.renewedAt ?? 0) > (watched?.renewedAt ?? 0) ? read : watched;
    if (!lease?.holder) return 0;
    return Math.max(lease.renewedAt ?? 0, this.#seenRenewed.get(lease.name) ?? 0) + lease.durationMs;
  }

  readonly #announce = (): void => {
    const { clock } = this.cluster;
    this.#cancelLapse?.();
    const now = clock.now();
    const next = Math.min(...CONTROLLER_TYPES.map((type) => this.#lapsesAt(type)).filter((time) => time > now));
    if (next !== Infinity) this.#cancelLapse = clock.after(next - now, this.#announce);
    const state = JSON.stringify([CONTROLLER_TYPES.map((type) => this.of(type)), this.status.current]);
    const isNews = state !== this.#announced;
    this.#announced = state;
    if (isNews) this.changed.emit();
  };
}
