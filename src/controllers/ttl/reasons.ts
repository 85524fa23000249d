import { POD_TEMPLATE_PATHS } from '../../engine/policy/pod-template.js';
import { annotationsOf, labelsOf } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, asStrings, asText, at, type JsonRecord } from '../../runtime/json.js';
import type { Writer } from '../writing/writers.js';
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
  | 'OTHER_DELETION'
  | 'UNKNOWN';

/** Why an object is still there. */
export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
  readonly remedy?: string;
}

export function onMisreadLabel(writer: Writer): string {
  if (writer === 'KYVERNO') return "Kyverno's cleanup controller goes by that reading, and deletes the object then.";
  const kyverno = "Whenever Kyverno's cleanup controller runs, it deletes the object by that reading.";
  return writer === 'THIS_SERVICE'
    ? `kygraph deletes in its place now, and passes over such a label. ${kyverno}`
    : kyverno;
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
      message: `The label is on ${template.join('.')}, so it counts for the Pods and not for the object itself.`,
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
  const message = `It has no ${TTL_LABEL} label.`;
  return reasons.length > 0 ? reasons : [{ code: 'NO_LABEL', message, remedy: `Set that label to ${LABEL_FORMS}.` }];
}

/** What is wrong with the label, and for one that is misread, what whoever deletes expired objects does with it. */
export function labelProblem({ state, problem }: Expiry, writer: Writer): Problem | undefined {
  if (state !== 'AMBIGUOUS' || !problem) return problem;
  return { ...problem, message: `${problem.message} ${onMisreadLabel(writer)}` };
}

/** What is wrong with the label's value, or that its time has not come. */
export function whyNotDue(expiry: Expiry, writer: Writer): Reason[] {
  const { state, expiresAt = '' } = expiry;
  const message = labelProblem(expiry, writer)?.message ?? '';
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
