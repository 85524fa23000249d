import { readFileSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

/** Files that mostly wait for time to pass, which Vitest could leave to the end, with the cores idle. */
const WAITING =
  /\/(cache\/random-faults|cache\/watch-faults|writing\/replicas|findings\/findings|auth\/rights|fleet\/contexts)\.test\.ts$/;
/** Files that start no cluster are quick, and fill the gaps at the end. */
const STARTS_CLUSTER = /\/support\/(cluster|fixture|demo|chart|background|fleet)\.js/;

const turnOf = ({ moduleId }) =>
  WAITING.test(moduleId) ? 0 : STARTS_CLUSTER.test(readFileSync(moduleId, 'utf8')) ? 1 : 2;

export class WaitingFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => turnOf(a) - turnOf(b));
  }
}
