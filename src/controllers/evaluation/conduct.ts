import { LRUCache } from 'lru-cache';
import type { Clock } from '../../runtime/clock.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import { NotCurrentError } from '../manager/not-current.js';

/** The evaluation was not made, and may be asked for again later. */
export class SlowedError extends NotCurrentError {
  constructor() {
    super({ code: 'TOO_LARGE', message: 'The rule keeps reaching its evaluation limit, so it is being slowed down.' });
  }
}

/** A rule that keeps reaching its limit. */
export interface SlowedRule {
  readonly policyUid: string;
  readonly specDigest: string;
  readonly rule: string;
}

interface Strikes {
  readonly count: number;
  readonly at: number;
  readonly rule: SlowedRule | undefined;
  restsUntil: number;
}

/** An owner's jobs go to the slow threads after this many in a row with a long turn, or one that overruns. */
const LONG_TURNS = 4;
const LONG_TURN_MS = 25;
const DEMOTED_MS = 60_000;
const FREE_STRIKES = 2;
const FIRST_REST_MS = 5000;
const LONGEST_REST_MS = 300_000;
const STRIKES_KEPT_MS = 600_000;
const MAX_KEYS = 10_000;

/** Remembers whose evaluations are slow, and which keep reaching a limit. */
export class Conduct {
  readonly #longTurns = new LRUCache<string, { readonly count: number; readonly at: number }>({ max: MAX_KEYS });
  readonly #strikes = new LRUCache<string, Strikes>({ max: MAX_KEYS });

  constructor(private readonly clock: Clock) {}

  get slowedRules(): SlowedRule[] {
    return [...this.#strikes.entries()].flatMap(([key, { count, rule }]) =>
      rule && count > FREE_STRIKES && this.#strikesOf(key) ? rule : [],
    );
  }

  isDemoted([owner]: Share): boolean {
    const { count = 0, at = 0 } = this.#longTurns.get(owner) ?? {};
    return count >= LONG_TURNS && this.clock.monotonic() - at < DEMOTED_MS;
  }

  demote([owner]: Share): void {
    this.#longTurns.set(owner, { count: LONG_TURNS, at: this.clock.monotonic() });
  }

  noteTurn(share: Share, longestMs: number): void {
    const [owner] = share;
    if (longestMs >= LONG_TURN_MS)
      this.#longTurns.set(owner, { count: (this.#longTurns.get(owner)?.count ?? 0) + 1, at: this.clock.monotonic() });
    else if (!this.isDemoted(share)) this.#longTurns.delete(owner);
  }

  /** After each rest, one evaluation is let through to see whether it still reaches the limit. */
  admits(key: string): boolean {
    const strikes = this.#strikesOf(key);
    if (!strikes || strikes.count <= FREE_STRIKES || strikes.restsUntil === 0) return true;
    if (this.clock.monotonic() < strikes.restsUntil) return false;
    strikes.restsUntil = this.clock.monotonic() + FIRST_REST_MS;
    return true;
  }

  /** True if it now has to rest. */
  strike(key: string, rule: SlowedRule | undefined): boolean {
    const at = this.clock.monotonic();
    const count = (this.#strikesOf(key)?.count ?? 0) + 1;
    const restMs = Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (count - FREE_STRIKES - 1));
    this.#strikes.set(key, { count, at, rule, restsUntil: at + restMs });
    return count > FREE_STRIKES;
  }

  /** An evaluation has stayed within its limits, so the next need not wait. */
  pass(key: string): void {
    const strikes = this.#strikes.get(key);
    if (strikes) strikes.restsUntil = 0;
  }

  #strikesOf(key: string): Strikes | undefined {
    const strikes = this.#strikes.peek(key);
    return strikes && this.clock.monotonic() - strikes.at < STRIKES_KEPT_MS ? strikes : undefined;
  }
}
