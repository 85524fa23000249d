import { onAbort } from './abort.js';

export interface Listenable<T = void> {
  /** Calls `listener` synchronously for each emission until `signal` fires. */
  on(listener: (value: T) => void, signal: AbortSignal): void;
}

export class Emitter<T = void> implements Listenable<T> {
  readonly #listeners = new Set<{ readonly call: (value: T) => void }>();

  on(listener: (value: T) => void, signal: AbortSignal): void {
    const entry = { call: listener };
    this.#listeners.add(entry);
    onAbort(signal, () => this.#listeners.delete(entry));
  }

  get isEmpty(): boolean {
    return this.#listeners.size === 0;
  }

  /** Every listener is called, even if one throws. The first error is thrown afterwards. */
  emit(value: T): void {
    let failure: { readonly error: unknown } | undefined;
    for (const listener of this.#listeners) {
      try {
        listener.call(value);
      } catch (error) {
        failure ??= { error };
      }
    }
    if (failure) throw failure.error;
  }
}

/** Folds any number of calls in one tick into a single run of `work`, before the next I/O is handled. */
export function coalesce(work: () => void): () => void {
  let scheduled = false;
  return () => {
    if (scheduled) return;
    scheduled = true;
    queueMicrotask(() => {
      scheduled = false;
      work();
    });
  };
}
