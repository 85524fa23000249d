import { onAbort } from './abort.js';
import { Emitter } from './emitter.js';

/** An emitter for each key, so that an emission costs only as much as the listeners that it concerns. */
export class KeyedEmitter<T = void> {
  readonly #emitters = new Map<string, Emitter<T>>();

  on(key: string, listener: (value: T) => void, signal: AbortSignal): void {
    const emitter = this.#emitters.get(key) ?? new Emitter<T>();
    this.#emitters.set(key, emitter);
    emitter.on(listener, signal);
    onAbort(signal, () => {
      if (emitter.isEmpty && this.#emitters.get(key) === emitter) this.#emitters.delete(key);
    });
  }

  emit(key: string, value: T): void {
    this.#emitters.get(key)?.emit(value);
  }
}
