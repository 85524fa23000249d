import { POD_TEMPLATE_PATHS } from '../../engine/pod-template.js';
import { asRecord, asStrings, asText, at, type JsonRecord } from '../../kube/json.js';
import { annotationsOf, labelsOf } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { Expiry } from './expiry.js';
import { LABEL_FORMS, TTL_LABEL } from './label.js';

export type ReasonCode =
  | 'NO_LABEL'
  | 'ANNOTATION_NOT_LABEL'
  | 'MISPLACED_LABEL'
  | 'INVALID_VALUE'
  | 'AMBIGUOUS_VALUE'
  | 'TYPE_CANNOT_EXPIRE'
  | 'MISSING_VERB'
  | 'FINALIZER'
  | 'TERMINATING'
  | 'LOOP_STOPPED'
  | 'NO_WRITER'
  | 'DELETE_FAILED'
  | 'NOT_YET_DUE'
  | 'DUE'
  | 'UNKNOWN';

/** Why an object is still there. */
export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
  readonly remedy?: string;
}

const LOOKALIKE = /^(.*(kyverno|cleanup).*[-./_])?ttl$/i;

/** Where the key was put instead, if anywhere. */
export function whyUnlabelled(object: JsonRecord): Reason[] {
  const reasons: Reason[] = [];
  if (Object.hasOwn(annotationsOf(object), TTL_LABEL)) {
    reasons.push({
      code: 'ANNOTATION_NOT_LABEL',
      message: `${TTL_LABEL} is an annotation here, and only a label counts.`,
      remedy: "Move it to metadata.labels. A duration counts from the object's creation, so it may be due at once.",
    });
  }
  const template = Object.values(POD_TEMPLATE_PATHS).find((path) =>
    Object.hasOwn(labelsOf(asRecord(at(object, ...path))), TTL_LABEL),
  );
  if (template) {
    reasons.push({
      code: 'MISPLACED_LABEL',
      message: `The label is on ${template.join('.')}, so the Pods expire and the object itself does not.`,
      remedy: "Move it to the object's own metadata.labels.",
    });
  }
  for (const key of Object.keys(labelsOf(object)).filter((name) => LOOKALIKE.test(name))) {
    reasons.push({
      code: 'MISPLACED_LABEL',
      message: `It has the label ${key}, and only ${TTL_LABEL} counts.`,
      remedy: `If it is meant for Kyverno, rename it ${TTL_LABEL}.`,
    });
  }
  const message = `It has no ${TTL_LABEL} label, so it does not expire.`;
  return reasons.length > 0 ? reasons : [{ code: 'NO_LABEL', message, remedy: `Set that label to ${LABEL_FORMS}.` }];
}

/** What is wrong with the label's value, or that its time has not come. */
export function whyNotDue({ state, problem, expiresAt = '' }: Expiry): Reason[] {
  const message = problem?.message ?? '';
  if (state === 'INVALID') return [{ code: 'INVALID_VALUE', message, remedy: 'Correct the label.' }];
  if (state === 'AMBIGUOUS')
    return [
      { code: 'AMBIGUOUS_VALUE', message, remedy: 'Write whole numbers with plain units, such as 36h or 1d12h.' },
    ];
  return state === 'SCHEDULED' ? [{ code: 'NOT_YET_DUE', message: `It expires at ${expiresAt}.` }] : [];
}

export function finalizersOf(object: JsonRecord): string[] {
  return asStrings(at(object, 'metadata', 'finalizers'));
}

/** Undefined unless its deletion has begun. */
export function whyTerminating(object: JsonRecord, type: ResourceType): Reason | undefined {
  const since = asText(at(object, 'metadata', 'deletionTimestamp'));
  if (!since) return undefined;
  const ofNamespace = resourceName(type) === 'namespaces' ? asStrings(at(object, 'spec', 'finalizers')) : [];
  const finalizers = [...finalizersOf(object), ...ofNamespace];
  if (finalizers.length === 0)
    return { code: 'TERMINATING', message: `Its deletion has begun, with a grace period that ends at ${since}.` };
  return {
    code: 'FINALIZER',
    message: `Its deletion has begun, and is waiting for these finalizers: ${finalizers.join(', ')}.`,
    remedy:
      ofNamespace.length > 0
        ? 'A Namespace goes once it is empty. Its status.conditions say what is left in it.'
        : 'Look at the controller that owns each finalizer. Taking one off by hand skips its clean-up.',
  };
}
