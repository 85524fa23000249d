import type { StatusReader } from '../../kube/cache/cache-status.js';
import type { Listenable } from '../../runtime/emitter.js';

/** Keeps the value of one entry current. */
export interface Loader {
  readonly status: StatusReader;
  /** Undefined while nothing is loaded, which is not the same as an empty value. */
  readonly refreshedAt: number | undefined;
  readonly refreshed: Listenable;
  /** The same reference until the value changes. */
  value(): unknown;
  run(signal: AbortSignal): Promise<void>;
  drop(): void;
}
