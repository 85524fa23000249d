import type { Lease } from '../../../kube/leader/lease.js';
import type { Clock } from '../../../runtime/clock.js';
import type { KyvernoPresence } from '../../installation/presence.js';

/** What has been seen of one Lease. */
export interface LeaseRecord {
  readonly lease: Lease;
  /** Its last renewal, by our clock if that was seen. */
  readonly heardAt: number;
  /** When it was taken up again after a gap, or by another holder. Oldest first. */
  readonly resumedAt: readonly number[];
}

const MAX_RESUMPTIONS = 10;

/** Follows the renewals of Kyverno's Leases, from the start of this process. */
export class LeaseHistory {
  readonly #records = new Map<string, LeaseRecord>();

  constructor(kyverno: KyvernoPresence, clock: Clock, lifetime: AbortSignal) {
    kyverno.leaseChanged.on(({ type, value: lease }) => {
      const before = this.#records.get(lease.name);
      const { name, holder, durationMs, renewedAt = 0 } = lease;
      if (type !== 'ADDED' && type !== 'MODIFIED') return void this.#records.delete(name);
      const gapMs = renewedAt - (before?.lease.renewedAt ?? 0);
      if (!before || gapMs <= 0)
        return void this.#records.set(name, { lease, heardAt: renewedAt, resumedAt: before?.resumedAt ?? [] });
      // What changed while the watch was broken tells nothing of how it came about.
      const now = clock.now();
      const { state, since } = kyverno.status.current;
      const isWitnessed = state === 'SYNCED' && since <= now - gapMs;
      const isResumed = isWitnessed && (holder !== before.lease.holder || gapMs > durationMs);
      const resumedAt = isResumed ? [...before.resumedAt, now].slice(-MAX_RESUMPTIONS) : before.resumedAt;
      this.#records.set(name, { lease, heardAt: state === 'SYNCED' ? now : renewedAt, resumedAt });
    }, lifetime);
  }

  of(name: string): LeaseRecord | undefined {
    return this.#records.get(name);
  }
}
