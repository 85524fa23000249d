import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';

export function heldBytes() {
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

/** The other end of `startWorker`. The worker ends with its parent. */
export function answer(greeting, commands = {}) {
  process.on('disconnect', () => process.exit());
  process.on('message', async ({ command, argument }) => process.send({ result: await commands[command](argument) }));
  process.send({ result: greeting });
}

/** Counts events, and lets one caller at a time wait for some more. */
export function tally() {
  let left = 0;
  let done;
  return {
    count: (events = 1) => (left -= events) <= 0 && done?.(),
    expect: (events) => new Promise((resolve) => ([left, done] = [events, resolve])),
  };
}
