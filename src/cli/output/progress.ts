import type { Printer } from './printer.js';
import { number } from './text.js';
import { duration } from './time.js';

const BAR_WIDTH = 24;
const LOG_EVERY_MS = 5000;

/** A bar on a terminal, and a line now and then in a log. */
export class Progress {
  readonly #started = performance.now();
  #logged = this.#started;

  constructor(
    private readonly printer: Printer,
    private readonly total: number,
  ) {}

  show(done: number, failed: number): void {
    const now = performance.now();
    const share = done / this.total;
    const secondsLeft = ((now - this.#started) / 1000) * (1 / share - 1);
    const figures = [
      `${number(done)}/${number(this.total)}`,
      `${Math.floor(share * 100)}%`,
      ...(failed > 0 ? [`${number(failed)} failed`] : []),
      ...(done > 0 ? [`${duration(Math.ceil(secondsLeft))} left`] : []),
    ].join('  ');
    if (this.printer.isLive) {
      this.printer.transient(`[${'='.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH)}] ${figures}`);
    } else if (now - this.#logged >= LOG_EVERY_MS) {
      this.#logged = now;
      this.printer.line(figures);
    }
  }

  clear(): void {
    this.printer.transient('');
  }
}
