import { EPHEMERAL_GROUP, type Report } from './report.js';

/** Kyverno holds a scan's results back for 10 s, once or twice, before they reach the report. */
const SETTLE_MS = 35_000;
/** A scan that is seen to advance is waited for this long at most. */
const MAX_SCAN_MS = 900_000;
/** An ephemeral report whose resource was never stored is kept for two minutes. */
const EPHEMERAL_MS = 150_000;

export interface ReportsController {
  /** It has a Deployment. */
  readonly isInstalled: boolean;
  /** When it last renewed its Lease: now if that is current, or cannot be read. */
  readonly activeAt: number;
}

/** The time that Kyverno's reports controller is given to catch up. Where there is none, nothing is waited for. */
export class Allowance {
  /** Nothing is following the resources, so a change that left no trace in them has been missed. */
  readonly isUnattended: boolean;
  readonly #isAdvancing: boolean;

  constructor(
    private readonly controller: ReportsController,
    reports: readonly Report[],
    private readonly now: number,
    /** What kygraph did not see happen was before this. */
    private readonly watchedSince: number,
  ) {
    this.isUnattended = now - controller.activeAt > SETTLE_MS;
    // The admission controller writes ephemeral reports too, but with no hash.
    const isScanned = ({ type, claims }: Report): boolean => type.group !== EPHEMERAL_GROUP || Boolean(claims[0]?.hash);
    this.#isAdvancing =
      !this.isUnattended && reports.some((report) => now - report.writtenAt < SETTLE_MS && isScanned(report));
  }

  /** Whether a report should by now show what happened at that time, which may not be known. */
  isOver(changedAt: number | undefined): boolean {
    if (!this.controller.isInstalled) return true;
    const waited = this.now - (changedAt ?? (this.isUnattended ? 0 : this.watchedSince));
    return waited > (this.#isAdvancing ? MAX_SCAN_MS : SETTLE_MS);
  }

  /** Whether it is an ephemeral report that has yet to be merged or dropped. */
  isInTransit({ type, createdAt }: Report): boolean {
    return this.controller.isInstalled && type.group === EPHEMERAL_GROUP && this.now - createdAt < EPHEMERAL_MS;
  }
}
