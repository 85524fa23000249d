import type { PolicyDefinition } from '../../../engine/policy/policy.js';
import { groupBy } from '../../../runtime/group-by.js';
import type { DriftReading } from '../../drift/drift.js';
import { timeOf } from '../../../formats/time-text.js';
import { ALL_TIME, requestsIn } from '../../update-request/backlog.js';
import { readReference } from '../../update-request/update-request.js';
import { aboutPolicy, faultId } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { failureKey, POLICY_ERRORS, type PolicyErrorEvent, readPolicyError } from '../policy-error.js';
import type { RightsCheck } from '../rights/check.js';
import { count, quote, showPolicy, subjectsOf } from '../wording.js';
import { hasNamedSources } from './clone-sources.js';

/** Nothing tells that such a failure is over, so it counts for this long after its last Event. */
const RECENT_MS = 600_000;
/** Kyverno tries a request again at once, and drift then shows whether that worked. */
const GENERATION_GRACE_MS = 20_000;
/** A request that is deleted with this many retries was given up on, and not cancelled. */
const GIVEN_UP_AT = 3;

/** Kyverno has no Event for a mutation that fails before it has a target. Only the request tells, and that is deleted. */
function abandonedMutations(
  { controllers: { updateRequest } }: Inspection,
  events: readonly PolicyErrorEvent[],
): PolicyErrorEvent[] {
  const told = new Set(events.map(({ regarding, cause }) => `${regarding.uid ?? ''} ${cause.key}`));
  const groups = updateRequest.backlog.groups(
    ({ type, deletedAt, retryCount, state, ownCause }) =>
      type.endsWith('MUTATE') &&
      deletedAt !== undefined &&
      retryCount >= GIVEN_UP_AT &&
      state !== 'COMPLETED' &&
      ownCause.type !== 'MISSING_TRIGGER',
  );
  return [...requestsIn(groups, ALL_TIME)].flatMap((request) => {
    const { definition } = updateRequest.policyOf(request) ?? {};
    const { ownCause: cause, message = '', deletedAt: at = 0 } = request;
    if (!definition || told.has(`${definition.uid} ${cause.key}`)) return [];
    return {
      regarding: aboutPolicy(definition).subject,
      related: readReference({}),
      isOfGeneration: false,
      at,
      message,
      cause,
    };
  });
}

/** Newest first. */
export function readPolicyErrors(inspection: Inspection): PolicyErrorEvent[] {
  const watched = inspection.watch("Kyverno's Events", { ...POLICY_ERRORS, decode: readPolicyError }) ?? [];
  const events = watched.filter((event) => event !== null);
  return [...events, ...abandonedMutations(inspection, events)].sort((a, b) => b.at - a.at);
}

function policyOf({ controllers }: Inspection, { regarding }: PolicyErrorEvent): PolicyDefinition | undefined {
  const { kind = '', namespace = '', name = '', uid } = regarding;
  const { definition } = controllers.policyCache.named(kind, namespace, name) ?? {};
  return definition?.uid === (uid ?? definition?.uid) ? definition : undefined;
}

/** Whether what a failed generation should have made is there now. Undefined if drift cannot tell. */
function isMadeUp(
  event: PolicyErrorEvent,
  policy: PolicyDefinition,
  drift: DriftReading | undefined,
): boolean | undefined {
  if (!event.isOfGeneration || !event.related.name || !drift || drift.takenAt < event.at) return undefined;
  return drift.checked.has(policy.uid) ? !drift.failing.has(failureKey(event.regarding, event.related)) : undefined;
}

/** Failures that Kyverno reports only as Events. Adds its faults to `causes`, by a policy's uid. */
export function checkPolicyErrors(
  inspection: Inspection,
  events: readonly PolicyErrorEvent[],
  rights: RightsCheck,
  causes: Map<string, string[]>,
): void {
  const { now, controllers } = inspection;
  const standing = events.flatMap((event) => {
    const policy = policyOf(inspection, event);
    if (!policy || event.at < policy.revision.edited.time) return [];
    const madeUp = isMadeUp(event, policy, controllers.drift.latest);
    if (madeUp ?? now - event.at > RECENT_MS) return [];
    const about = aboutPolicy(policy);
    const { permission, type } = event.cause;
    const namespace = /in the namespace "([^"]+)"/.exec(event.message)?.[1];
    // The cause has a finding of its own, or is mended. What it left undone is drift.
    if (permission && rights.addRefusal(permission, [about], namespace) !== undefined) return [];
    if (type === 'MISSING_SOURCE' && hasNamedSources(policy)) return [];
    return { ...about, event, uid: policy.uid, since: event.at };
  });
  for (const [key, evidence] of groupBy(standing, ({ event }) => event.cause.key)) {
    const id = faultId('error', key);
    const isGeneration = evidence.every(({ event }) => event.isOfGeneration);
    for (const uid of new Set(evidence.map((one) => one.uid))) causes.set(uid, [...(causes.get(uid) ?? []), id]);
    inspection.report({
      id,
      evidence,
      graceMs: isGeneration ? GENERATION_GRACE_MS : undefined,
      describe(seen, isOperator) {
        const [{ event, subject }] = seen;
        // The message of a cluster policy's failure can name any namespace.
        const words = isOperator || subject.namespace ? `: ${quote(event.message)}` : '';
        return {
          code: 'policy-error',
          summary: `Kyverno has failed ${count(seen.length, 'time')} to apply ${subjectsOf(seen)}, last at ${timeOf(event.at)}${words}.`,
          remedy: isGeneration
            ? 'Mend what the message names. Kyverno does not try again, so then regenerate what is missing.'
            : 'Mend what the message names. This ends when the policy is edited, or ten minutes after the last failure.',
          next: isGeneration ? 'get drift -A' : showPolicy(subject),
        };
      },
    });
  }
}
