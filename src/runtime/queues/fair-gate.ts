import { FairQueue, type Share } from './fair-queue.js';
import { Tally } from '../tally.js';

/** Bounds the calls under way, in all and for each owner. Those that have to wait go in fair order. */
export class FairGate {
  readonly #waiting = new FairQueue<() => void>();
  readonly #active = new Tally();

  constructor(private readonly limits: { readonly inAll: number; readonly forEach: number }) {}

  async pass<T>(share: Share, call: () => T | Promise<T>): Promise<T> {
    const [owner] = share;
    if (this.#hasRoom(owner)) this.#active.add(owner, 1);
    else await new Promise<void>((resolve) => this.#waiting.add(share, () => resolve(this.#active.add(owner, 1))));
    try {
      return await call();
    } finally {
      this.#active.add(owner, -1);
      this.#waiting.take(this.#hasRoom)?.();
    }
  }

  readonly #hasRoom = (owner: string): boolean =>
    this.#active.total < this.limits.inAll && this.#active.of(owner) < this.limits.forEach;
}
