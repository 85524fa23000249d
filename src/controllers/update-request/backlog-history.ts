import type { Clock } from '../../runtime/clock.js';

export interface BacklogSample {
  readonly at: number;
  readonly total: number;
  readonly estimated: boolean;
}

export const HISTORY_MINUTES = 360;
export const GROWTH_WINDOW_MS = 5 * 60_000;
const SAMPLE_MS = 10_000;
const MAX_SAMPLES = (HISTORY_MINUTES * 60_000) / SAMPLE_MS;
const MAX_POINTS = 360;
/** Over less than this, a single request would look like a trend. */
const SHORTEST_WINDOW_MS = 20_000;

/**
 * The number of requests at every tenth second. It has no timer: the number holds between changes, so the samples
 * since the last one are filled in at the next change or question.
 */
export class BacklogHistory {
  #samples: BacklogSample[] = [];
  #total: number | undefined;
  #nextAt: number | undefined;

  constructor(private readonly clock: Pick<Clock, 'now'>) {}

  /** The number from now on; undefined while it is not known. */
  record(total: number | undefined): void {
    this.#catchUp();
    this.#total = total;
  }

  /** Before the first known number, estimates the past from the requests that are left of it, given oldest first. */
  begin(requests: Iterable<{ readonly createdAt: number }>): void {
    if (this.#nextAt !== undefined) return;
    const end = (Math.floor(this.clock.now() / SAMPLE_MS) + 1) * SAMPLE_MS;
    let [at, total] = [end - MAX_SAMPLES * SAMPLE_MS, 0];
    const fillUntil = (time: number): void => {
      for (; at < Math.min(time, end); at += SAMPLE_MS) this.#samples.push({ at, total, estimated: true });
    };
    for (const { createdAt } of requests) {
      fillUntil(createdAt);
      total++;
    }
    fillUntil(end);
    this.#nextAt = end;
  }

  /** Evenly thinned, and then the present. */
  over(minutes: number): BacklogSample[] {
    this.#catchUp();
    const now = this.clock.now();
    const span = minutes * 60_000;
    const step = Math.ceil(span / SAMPLE_MS / MAX_POINTS) * SAMPLE_MS;
    const past = this.#samples.filter(({ at }) => at > now - span && at < now && at % step === 0);
    return this.#total === undefined ? past : [...past, { at: now, total: this.#total, estimated: false }];
  }

  /** Undefined until enough has been measured. */
  growthPerMinute(): number | undefined {
    this.#catchUp();
    const now = this.clock.now();
    const base = this.#samples.find(({ at, estimated }) => !estimated && at >= now - GROWTH_WINDOW_MS);
    if (!base || this.#total === undefined || now - base.at < SHORTEST_WINDOW_MS) return undefined;
    return ((this.#total - base.total) * 60_000) / (now - base.at);
  }

  #catchUp(): void {
    const now = this.clock.now();
    if (this.#nextAt === undefined || this.#nextAt > now) return;
    const last = Math.floor(now / SAMPLE_MS) * SAMPLE_MS;
    const oldest = last - (MAX_SAMPLES - 1) * SAMPLE_MS;
    const total = this.#total;
    this.#samples = this.#samples.filter(({ at }) => at >= oldest);
    for (let at = Math.max(this.#nextAt, oldest); total !== undefined && at <= last; at += SAMPLE_MS)
      this.#samples.push({ at, total, estimated: false });
    this.#nextAt = last + SAMPLE_MS;
  }
}
