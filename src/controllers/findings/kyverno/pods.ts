import { type Identity, identityOf, labelsOf } from '../../../kube/object.js';
import { asNumber, asRecords, asText, asTime, at, type JsonRecord } from '../../../runtime/json.js';
import { COMPONENT_LABEL } from '../../installation/deployment.js';

/** A Pod of one of Kyverno's controllers. */
export interface ControllerPod extends Identity {
  readonly component: string | undefined;
  readonly restarts: number;
  /** Why it is not running, such as `CrashLoopBackOff` or `Unschedulable`. */
  readonly waitingFor: string | undefined;
  /** How a container last ended. */
  readonly lastExit: { readonly at: number; readonly reason: string } | undefined;
}

const STARTING = ['ContainerCreating', 'PodInitializing'];

/** Null for a Pod that is going or has ended for good, as an evicted one has. */
export function readPod(pod: JsonRecord): ControllerPod | null {
  if (at(pod, 'metadata', 'deletionTimestamp') !== undefined || at(pod, 'status', 'phase') === 'Failed') return null;
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((key) => asRecords(at(pod, 'status', key)));
  const exits = containers.flatMap((container) => {
    const exit = at(container, 'lastState', 'terminated');
    const finishedAt = asTime(at(exit, 'finishedAt'));
    const reason = `${asText(at(exit, 'reason')) ?? 'Error'}, exit code ${asNumber(at(exit, 'exitCode')) ?? 0}`;
    return finishedAt === undefined ? [] : [{ at: finishedAt, reason }];
  });
  const unscheduled = asRecords(at(pod, 'status', 'conditions')).find(
    ({ type, status }) => type === 'PodScheduled' && status === 'False',
  );
  return {
    ...identityOf(pod),
    component: asText(labelsOf(pod)[COMPONENT_LABEL]),
    restarts: containers.reduce((sum, { restartCount }) => sum + (asNumber(restartCount) ?? 0), 0),
    waitingFor: [...containers.map((container) => at(container, 'state', 'waiting')), unscheduled]
      .map((waiting) => asText(at(waiting, 'reason')))
      .find((reason) => reason && !STARTING.includes(reason)),
    lastExit: exits.sort((a, b) => b.at - a.at)[0],
  };
}

/** A sentence on what is wrong with a Pod, or nothing. */
export function describePod({ name, waitingFor, restarts, lastExit }: ControllerPod): string {
  const facts = [
    waitingFor && `is waiting (${waitingFor})`,
    lastExit && `has restarted ${restarts === 1 ? 'once' : `${restarts} times`} (${lastExit.reason})`,
  ].filter(Boolean);
  return facts.length > 0 ? `Pod ${name} ${facts.join(' and ')}.` : '';
}
