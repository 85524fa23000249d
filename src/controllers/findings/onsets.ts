import type { Evidence, Fault } from './finding.js';

/** A fault with the time at which each piece of its evidence was first seen, where that has no time of its own. */
export interface TimedFault {
  readonly fault: Fault;
  readonly firstSeen: (evidence: Evidence) => number;
}

const keyOf = ({ subject }: Evidence): string =>
  subject ? `${subject.kind ?? ''}/${subject.namespace ?? ''}/${subject.name ?? ''}` : '';

/** When this process first saw each fault. Times are kept for each subject, so that one caller's reveal nothing of another's. */
export class Onsets {
  #firstSeen = new Map<string, ReadonlyMap<string, number>>();
  /** When everything had first been read. */
  #loadedAt = Infinity;

  /** The faults that have outlasted their grace. Any that was there from the start, with no time of its own, has. */
  lasting(faults: Iterable<Fault>, now: number, isLoading: boolean): TimedFault[] {
    if (!isLoading) this.#loadedAt = Math.min(this.#loadedAt, now);
    const before = this.#firstSeen;
    this.#firstSeen = new Map();
    return [...faults].flatMap((fault) => {
      const { id, evidence, graceMs } = fault;
      const keys = evidence.filter(({ since }) => since === undefined).map(keyOf);
      const times = new Map(keys.map((key) => [key, before.get(id)?.get(key) ?? now]));
      this.#firstSeen.set(id, times);
      const firstSeen = (item: Evidence): number => times.get(keyOf(item)) ?? now;
      const hasLasted = (item: Evidence): boolean =>
        (item.since ?? firstSeen(item)) <= now - (graceMs ?? 0) ||
        (item.since === undefined && firstSeen(item) <= this.#loadedAt);
      const lasting = graceMs ? evidence.filter(hasLasted) : evidence;
      return lasting.length > 0 ? [{ fault: { ...fault, evidence: lasting }, firstSeen }] : [];
    });
  }
}
