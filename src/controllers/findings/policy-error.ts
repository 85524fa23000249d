import { textAt } from '../../engine/values/record.js';
import { identityOf } from '../../kube/object.js';
import { asTime, at, type JsonRecord } from '../../runtime/json.js';
import { type Cause, causeOfFailure } from '../update-request/cause.js';
import { readReference, type ResourceReference } from '../update-request/update-request.js';

/** Kyverno's Events for what it failed to do. */
export const POLICY_ERRORS = {
  resource: { group: 'events.k8s.io', resource: 'events' },
  fieldSelector: 'reason=PolicyError',
};

export interface PolicyErrorEvent {
  /** The policy or the context entry. */
  readonly regarding: ResourceReference;
  /** The trigger or the target. */
  readonly related: ResourceReference;
  readonly isOfGeneration: boolean;
  readonly at: number;
  readonly message: string;
  readonly cause: Cause;
}

/** Null for one that is not where Kyverno would put it. A tenant can write any Event in a namespace of its own. */
export function readPolicyError(event: JsonRecord): PolicyErrorEvent | null {
  const regarding = readReference(event.regarding);
  if (identityOf(event).namespace !== (regarding.namespace ?? 'default')) return null;
  const message = textAt(event, 'note').replace(/^policy \S+ error: /, '');
  const times = [at(event, 'series', 'lastObservedTime'), event.eventTime, at(event, 'metadata', 'creationTimestamp')];
  return {
    regarding,
    related: readReference(event.related),
    isOfGeneration: event.reportingController === 'kyverno-generate',
    at: times.map(asTime).find((time) => time !== undefined) ?? 0,
    message,
    cause: causeOfFailure(message),
  };
}

/** Tells one policy's trigger from every other. An Event names both without their uids. */
export const failureKey = (policy: Partial<ResourceReference>, trigger: Partial<ResourceReference>): string =>
  [policy.kind, policy.namespace, policy.name, trigger.kind, trigger.namespace, trigger.name].join(' ');
