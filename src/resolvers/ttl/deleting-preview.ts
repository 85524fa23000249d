import { refersTo } from '../../engine/cel/match.js';
import { every, type MatchCause, type MatchVerdict, unknown, YES } from '../../engine/match/verdict.js';
import { invalidSpec, type PolicyDefinition, type PolicyKind, policyObject } from '../../engine/policy/policy.js';
import { readPolicy } from '../../engine/policy/read-policy.js';
import { settingsOf } from '../../engine/policy/settings.js';
import { without } from '../../engine/values/record.js';
import { nextRun } from '../../engine/values/schedule.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { type Identity, identityOf, qualifiedName } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asArray, asTime, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { readerForCaller } from '../common/caller-reader.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import { quoted } from '../common/object-input.js';
import { KYGRAPH_GROUP } from '../common/viewer.js';
import { MATCH_RESULTS, type MatchResult, resultOf } from '../policy-cache/match-results.js';
import { Matcher } from '../policy-cache/matcher.js';
import { listCandidates } from './deleting-candidates.js';

export interface SelectedObject extends Identity {
  readonly type: ResourceType;
  readonly createdAt: number | undefined;
  readonly verdict: MatchVerdict;
  readonly result: MatchResult;
  /** Its place in the order of the list. */
  readonly cursor: string;
}

export interface DeletingPreview {
  readonly policy: PolicyDefinition;
  readonly schedule: string;
  readonly lastRunAt: number | undefined;
  readonly nextRunAt: number | undefined;
  readonly examinedCount: number;
  readonly objects: readonly SelectedObject[];
  readonly complete: boolean;
  readonly problems: readonly Problem[];
}

/** An object that the constraints select, and that is left alone for one of these, is worth showing. */
const SPARING: readonly MatchCause[] = ['EXCLUDED', 'CONDITION', 'EXCEPTION', 'RESOURCE_FILTER'];
/** For each caller. One preview holds up to 64 MiB of objects. */
const MAX_AT_ONCE = 4;
const MAX_FAULTS = 20;
const NOT_EVALUATED = unknown(
  'CONDITION',
  `to have a draft's conditions evaluated, you need evaluate on drafts.${KYGRAPH_GROUP}`,
);

const hasConditions = ({ spec: { conditions } }: PolicyDefinition): boolean =>
  asArray(conditions).length > 0 || hasFields(conditions);

function timingOf(schedule: string, since: number): { nextRunAt?: number; problem?: Problem } {
  const next = nextRun(schedule, since);
  if (next.kind === 'at') return { nextRunAt: next.at };
  const message =
    next.kind === 'invalid'
      ? `${quoted(schedule)} is not a cron schedule, so the policy never runs.`
      : `No time to come fits ${quoted(schedule)}. Kyverno takes that for a run that is overdue, and runs the policy at once and over and over.`;
  return { problem: invalidSpec(message) };
}

/** Only Kyverno runs deleting policies, whatever kygraph reconciles. */
async function runnerProblems(
  { service }: Context,
  policy: PolicyDefinition,
  types: readonly ResourceType[],
): Promise<Problem[]> {
  const { writers, kyvernoRights } = service.controllers;
  const writer = writers.of('TTL');
  if (writer === 'UNKNOWN') return [];
  if (writer !== 'KYVERNO')
    return [
      {
        code: 'DISABLED',
        message: "Kyverno's cleanup controller is not running, and nothing else runs deleting or cleanup policies.",
      },
    ];
  // The review is of rights across the cluster, which a namespaced policy does not need.
  const reviews = (policy.namespace ? [] : types).map(async (type): Promise<Problem[]> => {
    const rights = await kyvernoRights.on(type);
    const verbs = rights?.missingVerbs.filter((verb) => verb !== 'watch') ?? [];
    if (!rights || verbs.length === 0) return [];
    const message = `${rights.account} may not ${verbs.join(' or ')} ${resourceName(type)} across the cluster.`;
    return [{ code: 'SERVICE_FORBIDDEN', message }];
  });
  return (await Promise.all(reviews)).flat();
}

export async function previewDeletingPolicy(...asked: Parameters<typeof preview>): Promise<DeletingPreview> {
  const [{ service, viewer }] = asked;
  const mine = { caller: viewer.caller.name };
  if ([...service.previews].filter(({ caller }) => caller === mine.caller).length >= MAX_AT_ONCE)
    throw codedError('RATE_LIMITED', `You already have ${MAX_AT_ONCE} previews of deleting policies under way.`);
  service.previews.add(mine);
  try {
    return await preview(...asked);
  } finally {
    service.previews.delete(mine);
  }
}

/** A draft's expressions come from outside, so they take a right of their own. They read only what the caller may. */
async function preview(
  context: Context,
  kind: PolicyKind,
  object: JsonRecord,
  { isStored }: { readonly isStored: boolean },
): Promise<DeletingPreview> {
  const written = readPolicy(kind, object);
  const mayEvaluate =
    isStored ||
    (await context.viewer.can({
      verb: 'evaluate',
      group: KYGRAPH_GROUP,
      resource: 'drafts',
      namespace: written.namespace || undefined,
    }));
  const policy = mayEvaluate
    ? written
    : { ...written, spec: without(written.spec, 'conditions', 'variables', 'context') };
  const skipped = !mayEvaluate && hasConditions(written) ? NOT_EVALUATED : YES;
  const caller = await readerForCaller(context);
  const exceptions = caller.reader
    .exceptions('cleanup-controller')
    .then((all) => all.filter((one) => refersTo(one, policyObject(policy))));
  const reader = { ...caller.reader, exceptions: () => exceptions };
  const hasExceptions = await exceptions.then(
    ({ length }) => length > 0,
    () => false,
  );
  const needsBodies = hasExceptions || hasConditions(policy);
  const {
    types,
    objects: candidates,
    faults,
    gaps,
  } = await listCandidates(context, policy, { metadataOnly: !needsBodies, isLate: () => caller.isLate() });

  const matcher = new Matcher(context, reader);
  const objects: SelectedObject[] = [];
  let examinedCount = 0;
  await matcher.each(candidates, async (candidate) => {
    if (caller.isLate()) return;
    examinedCount++;
    const matches = await matcher.match(policy, { subresource: '', operation: 'CREATE', unknowns: [], ...candidate });
    const verdict = every([...matches.map((match) => match.verdict), skipped]);
    if (verdict.result === 'unmatched' && !SPARING.includes(verdict.cause)) return;
    const createdAt = asTime(at(candidate.object, 'metadata', 'creationTimestamp'));
    objects.push({
      ...identityOf(candidate.object),
      type: candidate.type,
      createdAt,
      verdict,
      result: resultOf(verdict),
      cursor: [
        MATCH_RESULTS.indexOf(resultOf(verdict)),
        resourceName(candidate.type),
        qualifiedName(identityOf(candidate.object)),
      ].join(' '),
    });
  });
  if (examinedCount < candidates.length)
    gaps.push({ code: 'TOO_LARGE', message: `Time ran out after ${examinedCount} objects.` });

  objects.sort((a, b) => compareText(a.cursor, b.cursor));
  const { schedule } = settingsOf(policy.spec);
  const stored = (...path: string[]): number | undefined => (isStored ? asTime(at(object, ...path)) : undefined);
  const lastRunAt = stored('status', 'lastExecutionTime');
  const since = lastRunAt ?? stored('metadata', 'creationTimestamp') ?? reader.now();
  const { nextRunAt, problem } = timingOf(schedule, since);
  const caveats = [...caller.caveats];
  if (objects.some(({ verdict }) => verdict.result === 'unmatched' && verdict.cause === 'EXCEPTION'))
    caveats.push('A PolicyException spares an object only if Kyverno runs with exceptions enabled for its namespace.');
  const problems = [
    ...(problem ? [problem] : []),
    ...faults.slice(0, MAX_FAULTS),
    ...gaps,
    ...(await runnerProblems(context, policy, types)),
    ...caveats.map((message): Problem => ({ code: 'UNKNOWN', message })),
  ];
  return { policy, schedule, lastRunAt, nextRunAt, examinedCount, objects, complete: gaps.length === 0, problems };
}
