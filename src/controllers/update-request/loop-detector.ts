import { LRUCache } from 'lru-cache';
import { writeJson } from '../../formats/json-text.js';
import type { Clock } from '../../runtime/clock.js';
import { type Cause, createDeleteLoop } from './cause.js';
import type { UpdateRequest } from './update-request.js';

const ROUNDS = 5;
const WINDOW_MS = 10 * 60_000;

interface Rounds {
  readonly times: readonly number[];
  readonly isCertain: boolean;
}

export interface SeenLoop {
  readonly cause: Cause;
  readonly latest: UpdateRequest;
  /** When it no longer counts as a loop, unless it goes round again. */
  readonly until: number;
}

function triggerKeys({ policyKey, triggers }: UpdateRequest): Set<string> {
  return new Set(
    triggers.map(({ rule, resource: { uid, kind, namespace, name } }) =>
      writeJson([policyKey, rule, uid ?? [kind, namespace, name]]),
    ),
  );
}

/** Notices output that is deleted and made again. Only completed requests count, so a stuck backlog is no loop. */
export class LoopDetector {
  readonly #rounds = new LRUCache<string, Rounds>({ max: 10_000 });
  readonly #loops = new LRUCache<string, SeenLoop>({ max: 100 });

  constructor(private readonly clock: Pick<Clock, 'now'>) {}

  /** Their requests come and go, so at any moment there may be none. */
  get active(): SeenLoop[] {
    return [...this.#loops.values()].filter(({ until }) => until > this.clock.now());
  }

  noteCompleted(request: UpdateRequest): void {
    if (!request.undoesOutput) return;
    const now = this.clock.now();
    for (const key of triggerKeys(request)) {
      const times = [...(this.#rounds.get(key)?.times ?? []), now].slice(-ROUNDS);
      const rounds = { times, isCertain: request.undoesOutput === 'surely' };
      this.#rounds.set(key, rounds);
      if (!this.#isLoop(rounds)) continue;
      const cause = createDeleteLoop(request.policyKey, rounds.isCertain);
      const latest = { ...request, object: undefined, ownCause: cause };
      this.#loops.set(cause.key, { cause, latest, until: (times[0] ?? now) + WINDOW_MS });
    }
  }

  /** The loop that the request is part of. */
  causeOf(request: UpdateRequest): Cause | undefined {
    if (this.#loops.size === 0) return undefined;
    for (const key of triggerKeys(request)) {
      const rounds = this.#rounds.peek(key);
      if (rounds && this.#isLoop(rounds)) return createDeleteLoop(request.policyKey, rounds.isCertain);
    }
    return undefined;
  }

  #isLoop({ times }: Rounds): boolean {
    return times.length >= ROUNDS && (times[0] ?? 0) > this.clock.now() - WINDOW_MS;
  }
}
