import { asRecord, type JsonRecord, jsonSize } from '../../runtime/json.js';
import { edited, POSITIONS, withDistinctNames } from './edits.js';
import type { Slot } from './slots.js';

const MAX_FOUND = 80;
/** The first seeds are explored even if their outcome is nothing new. */
const MAX_SEEDS_KEPT = 4;
const WALKERS = 24;
/** A walk that has grown past this starts again. */
const LARGEST = 2500;

/** The same numbers on every run, so that a comparison can be repeated. */
function seededRandom(): (below: number) => number {
  let state = 1;
  return (below) => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return state % below;
  };
}

/**
 * Proposes requests, and learns from what the policies make of them. Two rules that differ do so at the edge between passing
 * and failing. So it takes turns: every single edit of each request that had a new outcome, and random walks on either side of that edge.
 */
export class Explorer {
  /** One for each outcome that has been seen. */
  readonly found: JsonRecord[] = [];
  readonly #random = seededRandom();
  readonly #outcomes = new Set<string>();
  readonly #neighbours: Iterator<JsonRecord>[] = [];
  readonly #walks: Record<'passing' | 'failing', JsonRecord[]> = { passing: [], failing: [] };
  #turn = 0;

  constructor(
    private readonly slots: readonly Slot[],
    private readonly seeds: readonly JsonRecord[],
  ) {}

  next(): JsonRecord {
    const seed = this.seeds[this.#turn++];
    if (seed) return seed;
    while (this.#turn % 2 === 0 && this.#neighbours.length > 0) {
      const next = this.#neighbours.at(-1)?.next();
      if (next?.done === false) return withDistinctNames(next.value);
      this.#neighbours.pop();
    }
    return this.vary(this.#start());
  }

  /** A few random edits. */
  vary(start: JsonRecord): JsonRecord {
    let request = start;
    for (let left = this.slots.length === 0 ? 0 : this.#pick([1, 1, 1, 2, 2, 3, 6]); left > 0; left--) {
      const { steps, likely, others } = this.#pick(this.slots);
      const changes = others.length > 0 && this.#random(3) === 0 ? others : likely;
      if (changes.length > 0)
        request = asRecord(edited(request, steps, this.#pick(changes), () => this.#pick(POSITIONS)));
    }
    return withDistinctNames(request);
  }

  learn(request: JsonRecord, outcome: string, passes: boolean): void {
    const walks = this.#walks[passes ? 'passing' : 'failing'];
    if (jsonSize(request, LARGEST) < LARGEST) walks[Math.min(walks.length, this.#random(WALKERS))] = request;
    const isSeed = this.#turn <= this.seeds.length && this.#turn <= MAX_SEEDS_KEPT;
    if ((this.#outcomes.has(outcome) && !isSeed) || this.found.length >= MAX_FOUND) return;
    this.#outcomes.add(outcome);
    this.found.push(request);
    // What passes is nearest to the edge, since one edit can make any rule fail.
    this.#neighbours[passes || this.#walks.passing.length === 0 ? 'push' : 'unshift'](this.#around(request));
  }

  #start(): JsonRecord {
    const { passing, failing } = this.#walks;
    return this.#pick(
      this.#pick(
        [passing, passing, failing, this.found].filter((pool) => pool.length > 0).concat([this.seeds.slice(0, 1)]),
      ),
    );
  }

  #pick<T>(items: readonly T[]): T {
    return items[this.#random(items.length)] as T;
  }

  *#around(request: JsonRecord): Iterator<JsonRecord> {
    for (const position of ['all', 'added'] as const) {
      for (const { steps, likely } of this.slots) {
        if (position === 'added' && steps.every(({ key }) => key !== undefined)) continue;
        for (const change of likely) yield asRecord(edited(request, steps, change, () => position));
      }
    }
  }
}
