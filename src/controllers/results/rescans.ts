/** A list of one namespace, or of all, whose objects are to be judged again. */
export interface Rescan {
  /** Undefined for all. */
  readonly namespace: string | undefined;
  /** The keys of the policies to judge them by. Undefined for all. */
  readonly policies: ReadonlySet<string> | undefined;
  /** Only something that a rule reads has changed, which can go on without end. */
  readonly mayWait: boolean;
}

/** With more, one list of the whole cluster takes their place. */
const MAX_NAMESPACES = 20;

const merge = (a: Rescan, b: Rescan): Rescan => ({
  namespace: a.namespace === b.namespace ? a.namespace : undefined,
  policies: a.policies && b.policies && new Set([...a.policies, ...b.policies]),
  mayWait: a.mayWait && b.mayWait,
});

/** The rescans of one type that are due, and the one under way. */
export class Rescans {
  readonly #due = new Map<string | undefined, Rescan>();
  #running: Rescan | undefined;

  get isUrgent(): boolean {
    return [...this.#due.values()].some(({ mayWait }) => !mayWait);
  }

  get hasDue(): boolean {
    return this.#due.size > 0;
  }

  /** Whether results in these namespaces, by default in any, may be about to change. */
  concern(namespaces: readonly string[] | undefined): boolean {
    const concerns = ({ namespace }: Rescan): boolean =>
      namespace === undefined || (namespaces?.includes(namespace) ?? true);
    return (this.#running !== undefined && concerns(this.#running)) || [...this.#due.values()].some(concerns);
  }

  add(rescan: Rescan): void {
    const waiting = this.#due.get(rescan.namespace);
    this.#due.set(rescan.namespace, waiting ? merge(waiting, rescan) : rescan);
  }

  begin(): Rescan | undefined {
    const due = [...this.#due.values()];
    const whole = this.#due.get(undefined);
    const taken = due.length > MAX_NAMESPACES || (whole && !whole.policies) ? due : due.slice(0, 1);
    for (const { namespace } of taken) this.#due.delete(namespace);
    return (this.#running = taken.length > 0 ? taken.reduce(merge) : undefined);
  }

  end(hasFailed: boolean): void {
    if (hasFailed && this.#running) this.add(this.#running);
    this.#running = undefined;
  }
}
