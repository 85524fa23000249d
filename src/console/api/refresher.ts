const SHORTEST_REST_MS = 800;
const LONGEST_REST_MS = 5000;

/** Runs a task again and again, never twice at once. Requests that come while it waits or runs are merged. */
export class Refresher {
  #timer: number | undefined;
  #dueAt = Infinity;
  #tookMs = 0;
  #busy = false;
  #ended = false;

  /** `task` resolves to how long to wait before its next run, and never rejects. */
  constructor(private readonly task: () => Promise<number>) {}

  /** Has the task begin within this time, or as soon afterwards as the present run ends. */
  request(withinMs: number): void {
    this.#dueAt = Math.min(this.#dueAt, performance.now() + withinMs);
    if (this.#busy || this.#ended || this.#dueAt === Infinity) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#run(), this.#dueAt - performance.now());
  }

  /** For a change, of which there may be a flood. The slower the task, the longer the rest between its runs. */
  poke(): void {
    this.request(Math.min(LONGEST_REST_MS, Math.max(SHORTEST_REST_MS, 4 * this.#tookMs)));
  }

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
  }

  get ended(): boolean {
    return this.#ended;
  }

  async #run(): Promise<void> {
    this.#busy = true;
    this.#dueAt = Infinity;
    const began = performance.now();
    const waitMs = await this.task();
    this.#tookMs = performance.now() - began;
    this.#busy = false;
    this.request(waitMs);
  }
}
