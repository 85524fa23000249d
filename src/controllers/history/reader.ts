import { LRUCache } from 'lru-cache';
import type { StoreState } from '../../history/event.js';
import type { HistoryLocation } from '../../history/location.js';
import type { AnswerOf, ArgumentsOf } from '../../history/protocol.js';
import type { READS } from '../../history/reads.js';
import { StoreThread } from '../../history/store-thread.js';
import { onAbort } from '../../runtime/abort.js';
import { FairGate } from '../../runtime/queues/fair-gate.js';

/** How old the state may be that subscribers share. */
const STATE_MS = 200;

/** Reads the store in a thread of its own, so that no question holds up the journal. Callers take turns. */
export class HistoryReader {
  readonly #store: StoreThread;
  readonly #gate = new FairGate({ inAll: 2, forEach: 1 });
  readonly #recent = new LRUCache<'state', StoreState>({
    max: 1,
    ttl: STATE_MS,
    fetchMethod: () => this.#store.call('state'),
  });

  constructor(
    location: HistoryLocation,
    /** The store may not be there before this resolves. */
    private readonly made: Promise<void> | undefined,
    lifetime: AbortSignal,
  ) {
    this.#store = new StoreThread({ location, writes: false });
    onAbort(lifetime, () => this.#store.close());
  }

  /** Throws `StoreError`. */
  async read<N extends keyof typeof READS>(owner: string, name: N, ...args: ArgumentsOf<N>): Promise<AnswerOf<N>> {
    await this.made;
    return this.#gate.pass([owner, ''], () => this.#store.call(name, ...args));
  }

  recentState(): Promise<StoreState> {
    return this.#recent.forceFetch('state');
  }
}
