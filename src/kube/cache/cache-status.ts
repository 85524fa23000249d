import type { Clock } from '../../runtime/clock.js';
import { Emitter, type Listenable } from '../../runtime/emitter.js';
import { type Problem, sameProblem } from '../problem.js';

export type CacheState =
  /** The first load is under way. Absence proves nothing. */
  | 'LOADING'
  /** The data equals the source, up to events in flight. */
  | 'SYNCED'
  /** The data was once complete and may now be out of date. */
  | 'STALE'
  /** No load has succeeded. */
  | 'FAILED'
  /** There is no data, and nothing is trying to get any. */
  | 'IDLE';

export interface Health {
  readonly state: CacheState;
  readonly problem?: Problem | undefined;
}

export interface CacheStatus extends Health {
  /** When `state` was entered. */
  readonly since: number;
}

export interface StatusReader {
  readonly current: CacheStatus;
  readonly changed: Listenable;
}

export class StatusCell implements StatusReader {
  readonly changed = new Emitter();
  #current: CacheStatus;

  constructor(private readonly clock: Clock) {
    this.#current = { state: 'LOADING', since: clock.now() };
  }

  get current(): CacheStatus {
    return this.#current;
  }

  set({ state, problem }: Health): void {
    const previous = this.#current;
    if (state === previous.state && sameProblem(problem, previous.problem)) return;
    this.#current = { state, problem, since: state === previous.state ? previous.since : this.clock.now() };
    this.changed.emit();
  }
}

const WORST_FIRST: readonly CacheState[] = ['LOADING', 'FAILED', 'STALE', 'IDLE', 'SYNCED'];

/** The health of something made from several caches. With no parts it is synced. */
export function worstOf(parts: readonly Health[]): Health {
  const sorted = parts.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  return { state: sorted[0]?.state ?? 'SYNCED', problem: sorted.find((part) => part.problem)?.problem };
}
