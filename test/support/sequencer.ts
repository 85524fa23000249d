import { BaseSequencer } from 'vitest/node';

/** Small files that mostly wait for time to pass, which Vitest would leave to the end, with the cores idle. */
const WAITING = /\/(faults\/(quiet|random)|reconcile\/replicas)\.test\.ts$/;
const QUICK = /\/test\/(unit|engine)\//;

const turnOf = ({ moduleId }) => (WAITING.test(moduleId) ? 0 : QUICK.test(moduleId) ? 2 : 1);

export class WaitingFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => turnOf(a) - turnOf(b));
  }
}
