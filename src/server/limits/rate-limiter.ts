import { LRUCache } from 'lru-cache';
import type { Clock } from '../../runtime/clock.js';

const MAX_KEYS = 10_000;

/** A token bucket for each key. */
export class RateLimiter {
  readonly #buckets = new LRUCache<string, { tokens: number; at: number }>({ max: MAX_KEYS });

  constructor(
    private readonly clock: Clock,
    /** Zero is no limit. */
    private readonly perSecond: number,
    private readonly burst = 2 * perSecond,
  ) {}

  /** False if the key has used up its allowance for now. */
  take(key: string): boolean {
    if (this.perSecond === 0) return true;
    const now = this.clock.now();
    let bucket = this.#buckets.get(key);
    if (!bucket) this.#buckets.set(key, (bucket = { tokens: this.burst, at: now }));
    bucket.tokens = Math.min(this.burst, bucket.tokens + (Math.max(0, now - bucket.at) / 1000) * this.perSecond);
    bucket.at = now;
    if (bucket.tokens < 1) return false;
    bucket.tokens--;
    return true;
  }

  refund(key: string): void {
    const bucket = this.#buckets.get(key);
    if (bucket) bucket.tokens++;
  }
}
