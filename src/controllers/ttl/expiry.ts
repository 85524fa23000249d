import { NANOS } from '../../engine/values/duration.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { annotationsOf, type Identity, identityOf, labelsOf, resourceVersionOf } from '../../kube/object.js';
import { type Problem, sameProblem } from '../../kube/problem.js';
import { type GroupResource, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asText, asTime, at, type JsonRecord } from '../../runtime/json.js';
import { formatNanos, LABEL_FORMS, readTtlLabel, TTL_LABEL } from './label.js';

export const EXPIRY_STATES = ['SCHEDULED', 'OVERDUE', 'TERMINATING', 'INVALID', 'AMBIGUOUS'] as const;

export type ExpiryState = (typeof EXPIRY_STATES)[number];

export interface ExpiryOrder {
  /** In milliseconds, rounded up. `NEVER` when the label cannot be read. */
  readonly dueAt: number;
  readonly key: string;
}

/** An object that carries the TTL label. */
export interface Expiry extends Identity, ExpiryOrder {
  readonly type: ResourceType;
  readonly ttl: string;
  readonly expiresAt: string | undefined;
  readonly state: ExpiryState;
  /** What the object itself shows to be wrong. Why an overdue one is still there depends on the writer. */
  readonly problem: Problem | undefined;
  /** The version that had this label, and so a deletion's precondition. */
  readonly resourceVersion: string | undefined;
  /** One of `PROPAGATION_POLICIES`, or undefined if the annotation is absent or has another value. */
  readonly propagation: string | undefined;
  /** Counts changes to the reason why it is still there. */
  readonly edition: number;
}

const PROPAGATION_ANNOTATION = 'cleanup.kyverno.io/propagation-policy';
const PROPAGATION_POLICIES = ['Foreground', 'Background', 'Orphan'];

/** Whether a caller could not tell the two apart. Most changes to an object are of no concern to its expiry. */
export function looksSame(a: Expiry, b: Expiry): boolean {
  return (
    a.ttl === b.ttl &&
    a.state === b.state &&
    a.type === b.type &&
    a.edition === b.edition &&
    sameProblem(a.problem, b.problem)
  );
}

export const NEVER = Number.MAX_SAFE_INTEGER;

export const soonestFirst = (a: ExpiryOrder, b: ExpiryOrder): number => a.dueAt - b.dueAt || compareText(a.key, b.key);

export function expiryKey(resource: GroupResource, uid: string): string {
  return `${resourceName(resource)}/${uid}`;
}

export function hasTtlLabel(object: JsonRecord): boolean {
  return Object.hasOwn(labelsOf(object), TTL_LABEL);
}

export function readExpiry(object: JsonRecord, type: ResourceType, now: number): Expiry {
  const identity = identityOf(object);
  const ttl = asText(labelsOf(object)[TTL_LABEL]) ?? '';
  const createdAt = asTime(at(object, 'metadata', 'creationTimestamp'));
  // Without a creation time a duration has no start, and guessing one could delete the object at once.
  const reading = createdAt === undefined ? ({ kind: 'invalid' } as const) : readTtlLabel(ttl, createdAt);
  const expiresAt = reading.kind === 'invalid' ? undefined : formatNanos(reading.at);
  const dueAt = reading.kind === 'invalid' ? NEVER : Number((reading.at + NANOS.millisecond - 1n) / NANOS.millisecond);
  const expiry = (state: ExpiryState, problem?: Problem): Expiry => ({
    ...identity,
    key: expiryKey(type, identity.uid),
    type,
    ttl,
    expiresAt,
    dueAt,
    state,
    problem,
    resourceVersion: resourceVersionOf(object),
    propagation: PROPAGATION_POLICIES.find((policy) => policy === annotationsOf(object)[PROPAGATION_ANNOTATION]),
    edition: 0,
  });

  if (at(object, 'metadata', 'deletionTimestamp')) {
    const finalizers = at(object, 'metadata', 'finalizers');
    const wait =
      Array.isArray(finalizers) && finalizers.length > 0 ? `these finalizers: ${finalizers.join(', ')}` : undefined;
    return expiry(
      'TERMINATING',
      wait ? { code: 'UNKNOWN', message: `Its deletion is waiting for ${wait}.` } : undefined,
    );
  }
  if (reading.kind === 'invalid') {
    const message = `"${ttl}" is not ${LABEL_FORMS}, so the label deletes nothing.`;
    return expiry('INVALID', { code: 'INVALID_SPEC', message });
  }
  if (reading.kind === 'ambiguous') {
    const message = `Kyverno reads "${ttl}" as ${formatNanos(reading.at)}, because ${reading.why}.`;
    return expiry('AMBIGUOUS', { code: 'INVALID_SPEC', message });
  }
  return expiry(dueAt <= now ? 'OVERDUE' : 'SCHEDULED');
}
