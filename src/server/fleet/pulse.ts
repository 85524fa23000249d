import type { Problem } from '../../kube/problem.js';
import { within } from '../../runtime/clock.js';

const FRESH_MS = 1000;

/**
 * Whether something answers now. One probe is under way at a time, so however many ask, what is silent is sent one
 * request, and holds them up only until that is late.
 */
export class Pulse {
  #answer: Promise<Problem | undefined> | undefined;
  #freshUntil = 0;
  #probedAt = 0;
  /** What `check` gives while the probe is late. */
  readonly silence: Problem;

  constructor(
    what: string,
    private readonly patienceMs: number,
    /** It never rejects. */
    private readonly probe: () => Promise<Problem | undefined>,
  ) {
    this.silence = { code: 'UNREACHABLE', message: `${what} has not answered within ${patienceMs / 1000} s.` };
  }

  /** Whether a probe is under way, and late. */
  get isSilent(): boolean {
    return this.#freshUntil === Infinity && performance.now() - this.#probedAt >= this.patienceMs;
  }

  /** Undefined if it does. */
  check(): Promise<Problem | undefined> {
    if (this.#answer && performance.now() < this.#freshUntil) return this.#answer;
    this.#freshUntil = Infinity;
    this.#probedAt = performance.now();
    const probing = this.probe();
    void probing.then(() => {
      this.#answer = probing;
      this.#freshUntil = performance.now() + FRESH_MS;
    });
    return (this.#answer = within(this.patienceMs, probing, this.silence));
  }
}
