import type { HashEventFragment, HashEventsSubscription, Visibility } from '../../operations.generated.js';

/** Without an event, it marks a time when some may have been missed. */
export interface Line {
  readonly serial: number;
  readonly at: number;
  readonly event?: HashEventFragment;
}

export const MAX_LINES = 2000;

/** Every hash event that has come, oldest first. It is kept outside React, so that a flood costs no drawing. */
export class HashLog {
  lines: Line[] = [];
  /** Goes up with each line. */
  serial = 0;
  /** Of the latest batch. */
  state: { readonly synced: boolean; readonly visibility: Visibility } | undefined;
  error: string | undefined;
  /** The lines that are being looked at, which a flood of others must not push out. */
  isWanted: (line: Line) => boolean = () => true;
  #hasListened = false;

  take({ reset, events, synced, visibility }: HashEventsSubscription['resourceHashEvents']): void {
    const last = this.lines.at(-1);
    if (reset && this.#hasListened && (!last || last.event)) this.#add();
    for (const event of events) this.#add(event);
    this.#hasListened ||= synced || events.length > 0;
    this.state = { synced, visibility };
    if (this.lines.length <= 3 * MAX_LINES) return;
    const kept = new Set([...this.lines.filter(this.isWanted).slice(-MAX_LINES), ...this.lines.slice(-MAX_LINES)]);
    this.lines = this.lines.filter((line) => kept.has(line));
  }

  #add(event?: HashEventFragment): void {
    this.lines.push({ serial: ++this.serial, at: Date.now(), event });
  }
}
