import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';

/** Node's flags for a kygraph whose heap is to be measured. */
export const HEAP_PROBE = ['--expose-gc', '--import', new URL('heap-probe.js', import.meta.url).href];

/** What its main thread holds after a collection. */
export async function heapMiB({ output, child }) {
  const seen = output.stdout.length;
  child.kill('SIGUSR2');
  while (output.stdout.length === seen) await delay(10);
  return Number(output.stdout.slice(seen).split(' ')[1]) / 2 ** 20;
}

/** From the second quarter of a run to the last, the heap may grow by a tenth. */
export function assertFlat(heaps) {
  const median = (list) => list.toSorted((a, b) => a - b)[list.length >> 1];
  const quarter = heaps.length / 4;
  const [early, late] = [median(heaps.slice(quarter, 2 * quarter)), median(heaps.slice(-quarter))];
  console.log(`The heap went from ${early.toFixed(1)} to ${late.toFixed(1)} MiB.`);
  assert.ok(late <= early * 1.1, 'the heap grew');
}
