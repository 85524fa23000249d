import { shellWord } from '../../../formats/shell.js';
import { DEPLOYMENTS } from '../../installation/deployment.js';
import { referenceTo } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerName, inNamespace, TELL_OPERATORS } from '../wording.js';
import { kubectlFor } from './controllers.js';
import { describePod } from './pods.js';
import { controllerFaultId, type Kyverno, type KyvernoController } from './survey.js';

const MIN_RESTARTS = 3;
/** The kubelet also takes a container that has run for this long to be well again. */
const WINDOW_MS = 600_000;

/** A Pod keeps its own count. Where there is none, each gap in the Lease since the last rollout counts as a restart. */
function restartsOf(
  { pods, lease, deployment }: KyvernoController,
  now: number,
): { readonly since: number | undefined; readonly detail: string; readonly pod?: string } | undefined {
  const pod = pods.find(
    ({ waitingFor, restarts, lastExit }) =>
      waitingFor === 'CrashLoopBackOff' || (restarts >= MIN_RESTARTS && now - (lastExit?.at ?? 0) < WINDOW_MS),
  );
  if (pod) return { since: undefined, detail: describePod(pod), pod: pod.name };
  const from = Math.max(now - WINDOW_MS, deployment?.changedAt ?? 0);
  // The first after a rollout is the rollout itself.
  const times = (lease?.resumedAt ?? []).filter((at) => at > from).slice(from === deployment?.changedAt ? 1 : 0);
  if (pods.length > 0 || times.length < MIN_RESTARTS) return undefined;
  return { since: times[0], detail: `It has lost and regained its Lease ${times.length} times in ten minutes.` };
}

export function checkRestarts(inspection: Inspection, kyverno: Kyverno): void {
  for (const controller of Object.values(kyverno)) {
    const { component, state, deployment } = controller;
    const restarts = restartsOf(controller, inspection.now);
    if (!restarts || !deployment?.replicas || state === 'down') continue;
    const { since, detail, pod } = restarts;
    const effect = component === 'admission-controller' ? 'writes fail or go unchecked' : 'its work is held up';
    inspection.report({
      id: controllerFaultId(component),
      evidence: [{ audiences: ['everyone'], since }],
      describe(_, isOperator) {
        const code = `${component}-restarting` as const;
        const summary = `${controllerName(component)} keeps restarting, and ${effect} each time.`;
        if (!isOperator) return { code, summary, remedy: TELL_OPERATORS };
        const mend = detail.includes('OOMKilled') ? 'Raise its memory limit' : 'Mend what its last log shows';
        return {
          code,
          summary: `${summary} ${detail}`,
          remedy: `${mend}, and roll it out again. The finding also ends after ten minutes with no restart.`,
          commands: [
            pod
              ? `kubectl logs ${shellWord(pod)}${inNamespace(deployment.namespace)} --previous`
              : kubectlFor(deployment, 'logs', '--previous'),
            kubectlFor(deployment, 'rollout restart'),
          ],
          subjects: [referenceTo(DEPLOYMENTS, deployment)],
        };
      },
    });
  }
}
