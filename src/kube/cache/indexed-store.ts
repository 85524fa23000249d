import type { Clock } from '../../runtime/clock.js';
import type { Identity } from '../object.js';
import { NamespaceIndex, type NamespaceIndexReader } from './namespace-index.js';
import { type Load, Store } from './store.js';

/**
 * A store of objects by uid that can also be read by namespace and name. A first load is indexed on the side while
 * it arrives, because indexing it all at the swap would stall every other caller.
 */
export class IndexedStore<T extends Identity> extends Store<T> {
  #index = new NamespaceIndex<T>();
  #isSwapping = false;

  constructor(clock: Clock, equals?: (a: T, b: T) => boolean) {
    super(clock, equals);
    // This listener needs no end of its own: it goes when the store does.
    this.changes.on((change) => {
      if (!this.#isSwapping) this.#index.apply(change);
    }, new AbortController().signal);
  }

  get index(): NamespaceIndexReader<T> {
    return this.#index;
  }

  override beginLoad(): Load<T> {
    const load = super.beginLoad();
    if (this.size > 0) return load;
    const index = new NamespaceIndex<T>();
    return {
      add: (uid, value) => {
        const previous = load.add(uid, value);
        index.apply(previous ? { type: 'MODIFIED', value, previous } : { type: 'ADDED', value });
        return previous;
      },
      commit: () => {
        this.#isSwapping = this.size === 0;
        if (this.#isSwapping) this.#index = index;
        load.commit();
        this.#isSwapping = false;
      },
    };
  }
}
