import type { Cluster } from '../../kube/cluster.js';
import { isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';

const MIN_REST_MS = 15_000;
/** However large the cluster, at most one part in this many of the time goes to one kind of scan. */
const DUTY_CYCLE = 200;
const MAX_REST_MS = 1_800_000;
const POSTPONEMENT = { stepMs: 1000, steps: 120 };

/** Runs a scan that lists from the API server, again and again, until `signal` fires. While `isBadTime`, the next one is put off for a while. */
export async function scanPeriodically(
  { clock, log }: Cluster,
  scan: () => Promise<void>,
  signal: AbortSignal,
  isBadTime = (): boolean => false,
): Promise<void> {
  // One slow scan, as at a start or in an outage, says little of the cluster's size.
  let previousMs = 0;
  while (!isAborted(signal)) {
    const startedAt = clock.monotonic();
    await scan().catch((error: unknown) => {
      if (!isAborted(signal)) log.error({ error }, 'a scan failed');
    });
    const tookMs = clock.monotonic() - startedAt;
    await sleep(clock, Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, Math.min(tookMs, previousMs) * DUTY_CYCLE)), signal);
    previousMs = tookMs;
    for (let step = 0; step < POSTPONEMENT.steps && isBadTime(); step++)
      await sleep(clock, POSTPONEMENT.stepMs, signal);
  }
}
