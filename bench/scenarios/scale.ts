import assert from 'node:assert/strict';
import { alternate, report } from '../measure.js';
import { startPodRecorder } from '../replay.js';
import { syncOnce } from './first-sync.js';

export async function scale({ tiny, rounds, size }, keep) {
  const recorder = await keep(startPodRecorder());
  const largest = size ?? (tiny ? 3000 : 300_000);
  const contender = async (count) => {
    const replay = await keep(recorder.replay(count));
    const expected = replay.expected();
    return async () => {
      const { fingerprint, wallSeconds, cpuSeconds, keptBytes, ...rest } = await syncOnce('kygraph', replay.kubeconfig);
      assert.equal(fingerprint, expected);
      return { ...rest, wall: wallSeconds / count, cpu: cpuSeconds / count, bytes: keptBytes / count };
    };
  };
  const results = await alternate(rounds, { small: await contender(largest / 10), large: await contender(largest) });

  console.log(`The first sync of ${largest} replayed Pods, against ${largest / 10}\n`);
  report(results, {
    'Wall time for each object, ratio': ({ large, small }) => large.wall / small.wall,
    'CPU time for each object, ratio': ({ large, small }) => large.cpu / small.cpu,
    'Memory kept for each object, ratio': ({ large, small }) => large.bytes / small.bytes,
    'Larger, µs for each object': ({ large }) => large.wall * 1e6,
    'Larger, bytes kept for each object': ({ large }) => large.bytes,
    'Larger, peak MiB': ({ large }) => large.peakMiB,
    'Larger, longest stall in ms': ({ large }) => large.stallMs,
    'Smaller, µs for each object': ({ small }) => small.wall * 1e6,
    'Smaller, peak MiB': ({ small }) => small.peakMiB,
    'Smaller, longest stall in ms': ({ small }) => small.stallMs,
  });
}
