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

  emit(value: T): void {
    for (const listener of this.#listeners) listener.call(value);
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
