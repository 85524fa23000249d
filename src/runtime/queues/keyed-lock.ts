/** Lets one holder at a time have each key, in the order of asking. */
export class KeyedLock {
  readonly #last = new Map<string, Promise<void>>();

  isHeld(key: string): boolean {
    return this.#last.has(key);
  }

  /** Resolves to the function that gives the key up. */
  async acquire(key: string): Promise<() => void> {
    const earlier = this.#last.get(key);
    let release = (): void => undefined;
    const held = new Promise<void>((resolve) => (release = resolve));
    this.#last.set(key, held);
    await earlier;
    return () => {
      if (this.#last.get(key) === held) this.#last.delete(key);
      release();
    };
  }
}
