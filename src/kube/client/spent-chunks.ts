import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

type Collect = (options: { type: 'minor' }) => void;

const SWEEP_BYTES = 2 ** 21;

let unswept = 0;
let collect: Collect | undefined;

/** Node has no other way to reach the collector from a process that was started without the flag. */
function exposeCollector(): Collect {
  setFlagsFromString('--expose-gc');
  const found: unknown = runInNewContext('globalThis.gc');
  return typeof found === 'function' ? (found as Collect) : () => undefined;
}

/**
 * Counts bytes that have been read and let go, and every so often collects the young generation to free them. Skimming
 * makes so few objects that V8 sees no need to, and then takes the heap of dead buffers as a reason for a full collection.
 */
export function noteSpent(bytes: number): void {
  if ((unswept += bytes) < SWEEP_BYTES) return;
  unswept = 0;
  (collect ??= exposeCollector())({ type: 'minor' });
}
