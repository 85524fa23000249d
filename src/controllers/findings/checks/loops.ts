import { shellWord } from '../../../formats/shell.js';
import { groupBy } from '../../../runtime/group-by.js';
import { controllerId, type ControllerType } from '../../manager/loop.js';
import type { LoopState } from '../../manager/supervisor.js';
import { timeOf } from '../../../formats/time-text.js';
import { TriggerLoop } from '../../triggers/loop.js';
import { type Evidence, faultId } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { count, listOf } from '../wording.js';

/** What goes unchecked while a controller's cache is not current. */
const CHECKS: Partial<Record<ControllerType, string>> = {
  POLICY_CACHE: 'Policies',
  GLOBAL_CONTEXT: 'Global context entries',
  TTL: 'TTL labels',
  UPDATE_REQUEST: 'Update requests',
};

const BLIP_MS = 3000;

interface LoopEvidence extends Evidence {
  readonly id: string;
}

function aboutLoop({ loop }: LoopState, since: number): LoopEvidence {
  const audience = loop instanceof TriggerLoop ? { type: loop.policyKind, namespace: loop.namespace } : 'operators';
  return { audiences: [audience], id: loop.id, since };
}

const idsOf = (evidence: readonly LoopEvidence[]): string => listOf(evidence.map(({ id }) => id).sort());

function checkStops(inspection: Inspection, states: readonly LoopState[]): void {
  for (const state of states) {
    const { loop, stop } = state;
    if (stop?.loopId !== loop.id) continue;
    const isWriting = inspection.controllers.writers.reconciles(loop.controller);
    inspection.report({
      id: faultId('stop', loop.id),
      evidence: [aboutLoop(state, stop.requestedAt)],
      describe: () => ({
        code: 'loop-stopped',
        summary: `kygraph's loop ${loop.id} was stopped at ${timeOf(stop.requestedAt)}, so ${isWriting ? 'its work is not done' : 'it is not followed'}.`,
        remedy: 'Resume it once the reason for the stop has passed.',
        next: `resume ${shellWord(loop.id)}`,
      }),
    });
  }
}

/** Where kygraph does Kyverno's work, its own faults are the cluster's. */
function checkWriting(inspection: Inspection, states: readonly LoopState[]): void {
  const { writers } = inspection.controllers;
  const failing = states.filter(({ loop, cache: { problem, state }, stop }) => {
    if (!problem || stop || state === 'IDLE' || problem.code === 'TYPE_NOT_SERVED') return false;
    if (loop.role === 'child') return loop.controller === 'TRIGGER';
    const isOwnCache = problem.message === loop.status.current.problem?.message;
    return !isOwnCache && (writers.reconciles(loop.controller) || problem !== writers.faultOf(loop.controller));
  });
  for (const [message, own] of groupBy(failing, ({ cache }) => cache.problem?.message ?? '')) {
    const { withoutNames = message } = own[0].cache.problem ?? {};
    inspection.report({
      id: faultId('loop', message),
      evidence: own.map((state) => aboutLoop(state, state.cache.since)),
      describe: (seen, isOperator) => ({
        code: 'loop-failing',
        summary: `kygraph cannot do all the work of ${idsOf(seen)}. ${isOperator ? message : withoutNames}`,
        remedy: 'Mend that. The loop recovers by itself.',
        next: `get loops ${shellWord(seen[0].id)}`,
      }),
    });
  }
}

/** A right that kygraph was never given is a choice, and no fault. */
function checkUnwatchedTypes(inspection: Inspection, states: readonly LoopState[]): void {
  const { ttl } = inspection.controllers;
  const refused = states.filter(
    ({ loop, cache }) =>
      loop.role === 'child' && loop.controller !== 'TRIGGER' && cache.problem?.code === 'SERVICE_FORBIDDEN',
  );
  const untold = ttl.uncovered.length;
  inspection.report<Evidence>({
    id: 'types-not-watched',
    evidence: refused.length + untold > 0 ? [{ audiences: ['operators'] }] : [],
    describe: () => ({
      code: 'types-not-watched',
      summary: [
        untold > 0 && `kygraph may not list ${count(untold, 'type')}, so TTL labels on those are not checked.`,
        refused.length > 0 && `It lacks list or watch for ${listOf(refused.map(({ loop }) => loop.id).sort())}.`,
      ]
        .filter(Boolean)
        .join(' ')
        .replace(/^It /, 'kygraph '),
      remedy: 'If they matter, give it list and watch on them: with its chart, in rbac.observe.',
      next: 'get loops',
    }),
  });
}

function checkScope(inspection: Inspection): void {
  const { cluster, policyCache, kyverno } = inspection.controllers;
  const [cut] = [cluster.discovery, policyCache, kyverno]
    .map(({ status }) => status.current)
    .filter(({ state, problem }) => state !== 'SYNCED' && problem?.code === 'UNREACHABLE');
  inspection.report<Evidence>({
    id: 'api-server',
    evidence: cut ? [{ audiences: ['everyone'], since: cut.since }] : [],
    graceMs: BLIP_MS,
    describe: (_, isOperator) => ({
      code: 'api-server-unreachable',
      summary:
        `kygraph cannot follow the cluster, so it does not know whether Kyverno is working. ${isOperator ? (cut?.problem?.message ?? '') : ''}`.trim(),
      remedy: 'Check the API server, and the network between it and kygraph.',
      next: 'get loops',
    }),
  });
}

/** kygraph's own caches matter as the freshness of the other checks. */
export function checkLoops(inspection: Inspection): void {
  const { controllers } = inspection;
  const states = [...controllers.supervisor.states.values()];
  for (const [type, check] of Object.entries(CHECKS)) {
    const { loop } = controllers.supervisor.states.get(controllerId(type as ControllerType)) ?? {};
    inspection.relyOn(check, loop?.status.current ?? { state: 'IDLE' });
  }
  for (const { cache } of controllers.ttl.status.current.state === 'SYNCED' ? controllers.ttl.loops : [])
    if (cache.state !== 'IDLE' && cache.problem?.code !== 'SERVICE_FORBIDDEN') inspection.relyOn('TTL labels', cache);
  checkScope(inspection);
  checkStops(inspection, states);
  checkWriting(inspection, states);
  checkUnwatchedTypes(inspection, states);
  const missing = controllers.missingTypes();
  inspection.report<Evidence>({
    id: 'types-not-served',
    evidence: missing.length > 0 ? [{ audiences: ['everyone'] }] : [],
    describe: () => ({
      code: 'types-not-served',
      summary: `The cluster does not serve ${listOf(missing)}.`,
      remedy: "Nothing, unless you mean to use them. Kyverno's chart installs their CRDs.",
    }),
  });
}
