import { LRUCache } from 'lru-cache';
import type { Problem } from '../../kube/problem.js';
import type { Clock } from '../../runtime/clock.js';

/** A chain of requests, each set off by a write of the one before, ends at this length. */
export const LONGEST_CHAIN = 8;
/** Links that run at full speed. */
const FREE_LINKS = 2;
/** How often in a row the same write may be undone before the next waits. */
const FREE_REVERTS = 10;
const LONGEST_WAIT_MS = 300_000;
/** This long with no write undone, beyond any wait, ends the backoff. */
const RESET_MS = 30_000;

const CONFLICTS = 'It conflicts with';

export const loopProblem = (withWhom: string): Problem => ({
  code: 'INVALID_SPEC',
  message: `${CONFLICTS} ${withWhom}.`,
});
export const isLoopProblem = ({ message }: Problem): boolean => message.startsWith(CONFLICTS);

export const CHAIN_TOO_LONG = loopProblem(
  `another policy, or with itself, in a loop: kygraph's own writes set it off ${LONGEST_CHAIN} times in a row, so that chain was ended`,
);

export const WRITES_REVERTED = loopProblem(
  'a policy or a controller that keeps undoing its writes, so it is being slowed down',
);

export const chainDelayMs = (depth: number): number => (depth > FREE_LINKS ? 100 * 2 ** (depth - FREE_LINKS - 1) : 0);

const waitAfter = (reverts: number): number =>
  reverts < FREE_REVERTS ? 0 : Math.min(LONGEST_WAIT_MS, 1000 * 2 ** (reverts - FREE_REVERTS));

/** Counts, for each trigger, how often in a row a rule has had to make its write again. */
export class DriftBackoff {
  readonly #streaks = new LRUCache<string, { readonly reverts: number; readonly at: number }>({
    maxSize: 10_000,
    sizeCalculation: () => 1,
  });

  constructor(private readonly clock: Clock) {}

  count(uid: string): void {
    this.#streaks.set(uid, { reverts: this.#reverts(uid) + 1, at: this.clock.monotonic() });
  }

  delayMs(uid: string): number {
    return waitAfter(this.#reverts(uid));
  }

  /** How long until the backoff ends, if nothing more happens. */
  resetInMs(uid: string): number {
    return this.delayMs(uid) + RESET_MS + 1000;
  }

  #reverts(uid: string): number {
    const { reverts = 0, at = 0 } = this.#streaks.get(uid) ?? {};
    return this.clock.monotonic() - at < waitAfter(reverts) + RESET_MS ? reverts : 0;
  }
}
