import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';

function heldBytes() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** On Linux a child inherits its parent's `maxRSS`. */
function peakKiB() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

/** Measures `work` alone, leaving out the start of the process. What `work` keeps must still be reachable afterwards. */
export async function measure(work) {
  const before = heldBytes();
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const cpu = process.cpuUsage();
  const start = performance.now();
  await work();
  const wallSeconds = (performance.now() - start) / 1000;
  const { user, system } = process.cpuUsage(cpu);
  // A stall is recorded only once the loop turns again.
  await new Promise((resolve) => setTimeout(resolve, 5));
  delays.disable();
  const peakMiB = peakKiB() / 1024;
  return {
    wallSeconds,
    cpuSeconds: (user + system) / 1e6,
    peakMiB,
    stallMs: delays.max / 1e6,
    keptBytes: heldBytes() - before,
  };
}

/** One digest of many `uid hash` lines, by which contenders show that they got the same answer. */
export const fingerprint = (lines) => hash('sha256', lines.sort().join('\n'));

export function finish(result) {
  process.stdout.write(JSON.stringify(result), () => process.exit());
}
