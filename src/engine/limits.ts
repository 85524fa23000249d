import { jsonSize } from '../runtime/json.js';
import { PolicyError } from './plan/plan.js';
import { isGlob, matchesGlob } from './values/glob.js';

export const LIMITS = {
  /** For one trigger or one target. */
  steps: 5_000_000,
  milliseconds: 2_000,
  reads: 2_000,
  /** For all the triggers and targets of one request together. */
  requestMilliseconds: 60_000,
  /** Characters of any text that is built, and of any object that is written. */
  objectSize: 4 * 2 ** 20,
  /** Characters of any other value, such as a list of objects. */
  valueSize: 64 * 2 ** 20,
  expressionLength: 100_000,
  foreachDepth: 8,
  outputs: 10_000,
} as const;

/** A limit was passed. No default value, `||` or exception rule recovers from it. */
export class LimitError extends PolicyError {}

/** One stretch of work in an evaluation thread. */
export interface Turn {
  readonly deadline: number;
  hasOverrun: boolean;
  /** A budget has run out of steps or time. */
  hasReachedLimit: boolean;
}

/** Reading the clock costs more than most steps do, so it is read once in this many. */
const CLOCK_EVERY = 16;

let active: Budget | undefined;
let turn: Turn = { deadline: Infinity, hasOverrun: false, hasReachedLimit: false };

/** Until the next turn, no budget lasts beyond `ms` from now. */
export function beginTurn(ms: number): Turn {
  return (turn = { deadline: performance.now() + ms, hasOverrun: false, hasReachedLimit: false });
}

/** An allowance of work. Only time spent inside `run` counts, so a slow API server uses none of it. */
export class Budget {
  #steps: number;
  #milliseconds: number;
  #deadline = Infinity;
  #unclocked = 0;
  #reads: number = LIMITS.reads;

  constructor(
    private readonly parent?: Budget,
    { steps, milliseconds }: { readonly steps: number; readonly milliseconds: number } = LIMITS,
  ) {
    this.#steps = steps;
    this.#milliseconds = milliseconds;
  }

  /** Runs synchronous work, to which `spend` then applies. */
  run<T>(work: () => T): T {
    if (active === this) return work();
    const outer = active;
    const start = performance.now();
    this.#deadline = start + Math.min(this.#milliseconds, this.parent ? this.parent.#milliseconds : Infinity);
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- libraries call back with no way to pass it along
    active = this;
    try {
      this.#steps--;
      this.#check(start);
      return work();
    } catch (error) {
      throw error instanceof RangeError ? new LimitError('a value is too large or nested too deeply') : error;
    } finally {
      active = outer;
      const elapsed = performance.now() - start;
      this.#milliseconds -= elapsed;
      if (this.parent) this.parent.#milliseconds -= elapsed;
    }
  }

  spend(steps: number): void {
    this.#steps -= steps;
    if (this.#steps < 0 || (this.#unclocked += Math.max(1, steps)) >= CLOCK_EVERY) this.#check(performance.now());
  }

  #check(now: number): void {
    this.#unclocked = 0;
    if (this.#steps >= 0 && now <= this.#deadline && now <= turn.deadline) return;
    turn.hasOverrun ||= now > turn.deadline;
    turn.hasReachedLimit ||= this.#steps < 0 || now > this.#deadline;
    throw new LimitError(`the evaluation takes too ${this.#steps < 0 ? 'many steps' : 'long'}`);
  }

  countRead(): void {
    if (--this.#reads < 0) throw new LimitError(`the evaluation makes more than ${LIMITS.reads} look-ups`);
  }
}

/** Charges the running budget, ahead of the work, so that one huge operation never starts. */
export function spend(steps = 1): void {
  if (active) active.spend(steps);
  else if (steps > LIMITS.steps) throw new LimitError('the evaluation takes too many steps');
}

export function checkLength(length: number, limit: number = LIMITS.objectSize): void {
  if (length > limit) throw new LimitError(`a value is larger than ${limit} characters`);
}

export function checkSize<T>(value: T, limit: number = LIMITS.objectSize): T {
  checkLength(jsonSize(value, limit), limit);
  return value;
}

/** `matchesGlob`, paid for by its worst case. */
export function matchesWildcard(pattern: string, text: string): boolean {
  spend(isGlob(pattern) ? 1 + (pattern.length * text.length) / 100 : 1);
  return matchesGlob(pattern, text);
}
