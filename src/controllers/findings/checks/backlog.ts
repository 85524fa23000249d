import { DEFAULT_UPDATE_REQUEST_THRESHOLD } from '../../../engine/kyverno-config.js';
import { groupBy } from '../../../runtime/group-by.js';
import { timeOf } from '../../../formats/time-text.js';
import { ALL_TIME, countIn, type RequestGroup } from '../../update-request/backlog.js';
import { aboutPolicy, type Evidence, faultId, type Wording } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerFaultId } from '../kyverno/survey.js';
import type { RightsCheck } from '../rights/check.js';
import { count, listOf, number, TELL_OPERATORS } from '../wording.js';

const NEXT = 'explain backlog';
const LARGE_SHARE = 0.5;
const OLD_MS = 120_000;
/** Growth matters if it would reach the threshold this soon, and is more than a handful. */
const GROWING_MINUTES = 30;
const GROWING_SHARE = 0.05;
/** A request has no status, or has failed, for a moment in the ordinary course of things. */
const PASSING_MS = 10_000;
const DISCARDED_MINUTES = 60;

const forOperators = (since: number | undefined): Evidence[] => [{ audiences: ['operators'], since }];
const oldestOf = (groups: readonly RequestGroup[]): number => Math.min(...groups.map(({ oldest }) => oldest.createdAt));

function checkSize(inspection: Inspection, groups: readonly RequestGroup[]): void {
  const { now, controllers } = inspection;
  const { updateRequest, installation } = controllers;
  const total = updateRequest.liveCount;
  const limit = installation.storedConfig?.updateRequestThreshold ?? DEFAULT_UPDATE_REQUEST_THRESHOLD;
  const waiting = groups.filter(({ oldest }) => updateRequest.causeOf(oldest).type === 'WAITING');
  const growth = updateRequest.sizes.growthPerMinute() ?? 0;
  const size = `${count(total, 'update request')} ${total === 1 ? 'waits' : 'wait'}, against a threshold of ${number(limit)}`;
  const remedy = 'Mend why they wait, or cancel those that are not wanted.';
  const isFull = total >= limit;
  const samples = updateRequest.sizes.over(DISCARDED_MINUTES);
  const report = (since: number | undefined, wording: Omit<Wording, 'remedy'> & { remedy?: string }): void =>
    inspection.report<Evidence>({
      id: 'backlog',
      evidence: isFull ? [{ audiences: ['everyone'], since }] : forOperators(since),
      causedBy: isFull ? [] : [controllerFaultId('background-controller')],
      describe: (_, isOperator) =>
        isOperator
          ? { remedy, next: NEXT, ...wording }
          : {
              code: wording.code,
              summary:
                "Kyverno's backlog is full, so it discards new work: nothing is generated or mutated in the background.",
              remedy: TELL_OPERATORS,
            },
    });
  const since = (level: number): number | undefined =>
    samples[samples.findLastIndex(({ total }) => total < level) + 1]?.at;

  if (isFull)
    return report(since(limit), {
      code: 'backlog-at-threshold',
      summary: `${size}. Kyverno discards every new request, so what it should generate or mutate is being lost.`,
      remedy: `${remedy} Or raise updateRequestThreshold in Kyverno's ConfigMap. Then regenerate what is missing.`,
    });
  const lastFull = samples.findLast((sample) => sample.total >= limit);
  inspection.report({
    id: 'requests-discarded',
    evidence: lastFull ? forOperators(lastFull.at) : [],
    describe: () => ({
      code: 'requests-discarded',
      summary: `The backlog was at its threshold until ${timeOf(lastFull?.at ?? 0)}, and Kyverno discarded any request that came then.`,
      remedy:
        'Regenerate what is missing. A mutation that was discarded is made only when its trigger is next written.',
      next: 'get drift -A',
    }),
  });
  if (total >= limit * LARGE_SHARE)
    report(since(limit * LARGE_SHARE), {
      code: 'backlog-large',
      summary: `${size}. At the threshold Kyverno discards new ones.`,
    });
  else if (total >= limit * GROWING_SHARE && growth * GROWING_MINUTES >= limit - total)
    report(since(limit * GROWING_SHARE), {
      code: 'backlog-growing',
      summary: `${size}, and they grow by ${number(Math.ceil(growth))} a minute. At the threshold Kyverno discards new ones.`,
    });
  else if (now - oldestOf(waiting) > OLD_MS)
    report(oldestOf(waiting), {
      code: 'backlog-old',
      summary: `${size}, the oldest since ${timeOf(oldestOf(waiting))}. What they would generate or mutate is late.`,
    });
}

function checkFailures(inspection: Inspection, groups: readonly RequestGroup[], rights: RightsCheck): void {
  const { now, controllers } = inspection;
  const { updateRequest, writers } = controllers;
  const isProcessing = writers.of('UPDATE_REQUEST') !== 'NONE';
  const byCause = groupBy(groups, ({ oldest }) => updateRequest.causeOf(oldest).key);
  for (const [key, own] of byCause) {
    const cause = updateRequest.causeOf(own[0].oldest);
    const isLoop = cause.type === 'CREATE_DELETE_LOOP';
    if (cause.type === 'WAITING' || cause.type === 'FINISHED' || isLoop) continue;
    if ((isProcessing || cause.type === 'NO_STATUS') && now - oldestOf(own) < PASSING_MS) continue;
    const policies = own
      .flatMap(({ oldest }) => updateRequest.policyOf(oldest) ?? [])
      .map(({ definition }) => aboutPolicy(definition));
    const keys = own.map(({ oldest }) => oldest.policyKey).sort();
    const total = countIn(own, ALL_TIME);
    inspection.report({
      id: faultId('requests', key),
      evidence: forOperators(oldestOf(own)),
      causedBy: cause.permission ? policies.flatMap((policy) => rights.faultsOf(policy)) : [],
      describe: () => ({
        code: 'requests-failing',
        summary: `${count(total, 'update request')} of ${listOf(keys)} ${total === 1 ? 'is' : 'are'} stuck. ${cause.explanation}`,
        remedy: cause.remedy,
        subjects: policies.map(({ subject }) => subject),
        next: NEXT,
      }),
    });
  }
  for (const { cause } of updateRequest.loops.active)
    inspection.report({
      id: faultId('requests', cause.key),
      evidence: forOperators(undefined),
      describe: () => ({ code: 'requests-failing', summary: cause.explanation, remedy: cause.remedy, next: NEXT }),
    });
}

export function checkBacklog(inspection: Inspection, rights: RightsCheck): void {
  const groups = inspection.controllers.updateRequest.backlog.groups(({ deletedAt }) => deletedAt === undefined);
  checkSize(inspection, groups);
  checkFailures(inspection, groups, rights);
}
