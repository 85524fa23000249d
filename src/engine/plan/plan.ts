import type { ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';

/** `before` is the object as it was read: its uid and resourceVersion are the write's preconditions. */
export type Write =
  | {
      readonly action: 'create';
      readonly type: ResourceType;
      readonly object: JsonRecord;
      readonly serverSideApply?: boolean;
    }
  | {
      readonly action: 'update';
      readonly type: ResourceType;
      readonly before: JsonRecord;
      /** The whole object or, with `serverSideApply`, the fields that the policy owns. */
      readonly object: JsonRecord;
      readonly subresource?: string;
      /** Making it again would change the object again. */
      readonly isOnce?: true;
      readonly serverSideApply?: boolean;
    }
  | { readonly action: 'delete'; readonly type: ResourceType; readonly before: JsonRecord };

export interface GeneratedReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** What processing one update request comes to. Once its writes are made, planning again gives none. */
export interface Plan {
  /** In the order to make them, at most one for each object. */
  readonly writes: readonly Write[];
  /** The output of every trigger, whether it is written now or was there already. */
  readonly generated: readonly GeneratedReference[];
  /** Why some triggers or targets could not be planned. The writes of the others still stand. */
  readonly failures: readonly unknown[];
  /** What was left alone on purpose, and why: an object that is someone else's, a rule that did not match. */
  readonly notes: readonly string[];
  /** Objects that stand where output should be, and are someone else's. */
  readonly obstacles: readonly JsonRecord[];
}

/** The policy or the request is at fault, or something that it needs is missing. The message names the cause. */
export class PolicyError extends Error {}

/** The object that set the request off is no longer there. */
export class TriggerGoneError extends PolicyError {}

/** The policy needs a feature that is not built. Nothing is planned for the request, and nothing is guessed. */
export class UnsupportedError extends Error {}
