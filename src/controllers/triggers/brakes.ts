import { LRUCache } from 'lru-cache';
import type { Clock } from '../../kube/clock.js';
import type { Problem } from '../../kube/problem.js';

/** A chain of requests, each set off by a write of the one before, ends at this length. */
export const LONGEST_CHAIN = 8;
/** Links that run at full speed. */
const FREE_LINKS = 2;
/** How often in a row the same write may be undone before the next waits. */
const FREE_ROUNDS = 10;
const LONGEST_WAIT_MS = 300_000;
/** This long without a round, beyond any wait, ends a fight. */
const PEACE_MS = 30_000;

const FIGHTS = 'It fights with';

export const fight = (withWhom: string): Problem => ({ code: 'INVALID_SPEC', message: `${FIGHTS} ${withWhom}.` });
export const isFight = ({ message }: Problem): boolean => message.startsWith(FIGHTS);

export const ENDLESS_CHAIN = fight(
  `another policy, or with itself, in a loop: kygraph's own writes set it off ${LONGEST_CHAIN} times in a row, so that chain was ended`,
);

export const TUG_OF_WAR = fight('a policy or a controller that keeps undoing its writes, so it is being slowed down');

export const chainDelayMs = (depth: number): number => (depth > FREE_LINKS ? 100 * 2 ** (depth - FREE_LINKS - 1) : 0);

const waitAfter = (rounds: number): number =>
  rounds < FREE_ROUNDS ? 0 : Math.min(LONGEST_WAIT_MS, 1000 * 2 ** (rounds - FREE_ROUNDS));

/** Counts, for each trigger, how often in a row a rule has had to make its write again. */
export class Rematches {
  readonly #streaks = new LRUCache<string, { readonly rounds: number; readonly at: number }>({
    maxSize: 10_000,
    sizeCalculation: () => 1,
  });

  constructor(private readonly clock: Clock) {}

  count(uid: string): void {
    this.#streaks.set(uid, { rounds: this.#rounds(uid) + 1, at: this.clock.monotonic() });
  }

  delayMs(uid: string): number {
    return waitAfter(this.#rounds(uid));
  }

  /** How long until the fight counts as over, if nothing more happens. */
  peaceInMs(uid: string): number {
    return this.delayMs(uid) + PEACE_MS + 1000;
  }

  #rounds(uid: string): number {
    const { rounds = 0, at = 0 } = this.#streaks.get(uid) ?? {};
    return this.clock.monotonic() - at < waitAfter(rounds) + PEACE_MS ? rounds : 0;
  }
}
