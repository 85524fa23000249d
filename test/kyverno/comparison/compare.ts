import { setTimeout as delay } from 'node:timers/promises';
import { isPolicy } from '../../../conformance/lane.js';
import { verbOf } from '../../../conformance/steps.js';
import { differences, stateReader } from './state.js';

const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 30) * 1000;
/** A step that is known to fail is given only long enough to show that it no longer does. */
const KNOWN_PATIENCE_MS = 3000;
const CALM_MS = 500;

const isCheck = (step) => ['assert', 'error'].includes(verbOf(step));

/**
 * Runs a case on each of `ways`, step for step, and compares each cluster's state with that of the first: after each of
 * the case's checks, and at its end. Gives every difference that lasted, as `WAY: what`, and every step that failed.
 *
 * The clusters work at their own speeds, so a comparison is repeated until only what `isExpected` is left.
 */
export async function compare(ways, item, isExpected) {
  const found = new Set();
  const runs = await Promise.all(
    ways.map(async ({ name, lane }) => {
      const running = await lane.begin(item, 'home');
      return { name, lane, running, read: stateReader(lane, running) };
    }),
  );

  const hasPolicy = () => runs[0].running.written.some(isPolicy);

  async function compareStates() {
    for (const deadline = Date.now() + PATIENCE_MS; ; await delay(250)) {
      await Promise.all(runs.map(({ lane }) => lane.untilCalm(5000, CALM_MS)));
      const [reference, ...others] = await Promise.all(runs.map(({ read }) => read()));
      const lines = others.flatMap((state, index) =>
        differences(reference, state).map((line) => `${runs[index + 1].name}: ${line}`),
      );
      if (Date.now() < deadline && !lines.every((line) => found.has(line) || isExpected(line))) continue;
      for (const line of lines) found.add(line);
      return;
    }
  }

  for (const [index, step] of item.steps.entries()) {
    await Promise.all(
      runs.map(({ name, running }) => {
        const failed = `${name}: step ${index + 1} failed`;
        return running
          .step(step, isExpected(failed) ? KNOWN_PATIENCE_MS : PATIENCE_MS)
          .catch((error) => found.add(`${failed}: ${error.detail?.() ?? error.message}`));
      }),
    );
    const next = item.steps[index + 1];
    if (!next || (isCheck(step) && !isCheck(next))) await compareStates();
    // Otherwise the next write would race with the controller, and the winner would differ from one cluster to the next.
    else if (hasPolicy() && !isCheck(next) && !next.after)
      await Promise.all(runs.map(({ lane }) => lane.untilCalm(5000)));
  }
  await Promise.all(runs.map(({ running }) => running.finish()));
  return [...found];
}
