import { randomUUID } from 'node:crypto';
import { GENERATE_PREFIX, labelValue } from '../../../engine/plan/ownership.js';
import type { GeneratedReference } from '../../../engine/plan/plan.js';
import {
  annotationsFor,
  ENTRY_ANNOTATION,
  OWN_REQUEST_PREFIX,
  type RequestAnnotations,
} from '../../../engine/plan/request-annotations.js';
import { splitPolicyKey } from '../../../engine/plan/request.js';
import { ruleKey, type RuleRef } from '../../../engine/policy/background-rule.js';
import { type Reference, requestOf, type Trigger } from '../../../engine/trigger.js';
import { without } from '../../../engine/values/record.js';
import { hexDigest } from '../../../engine/values/text.js';
import { type JsonRecord, jsonSize } from '../../../runtime/json.js';
import type { Entry } from '../progress/format.js';

export const MAX_TRIGGERS = 100;
/** etcd takes 1.5 MiB, and the status needs room too. */
const LARGEST_ADMISSION = 2 ** 20;

/** One trigger's share of a request. */
export interface Work {
  /** Undefined for a policy that lists its own targets. */
  readonly trigger: Reference | undefined;
  readonly requestAnnotations: RequestAnnotations;
  readonly operation?: string;
  /** The event in full, if the rule needs more than the trigger as it is now. */
  readonly event?: Trigger | undefined;
  /** Output to delete, instead of making any. */
  readonly deletes?: readonly GeneratedReference[];
  /** Tells the event from every other, so that filing it twice gives the same request. */
  readonly dedupeKey?: string | undefined;
  /** For work that must not be done twice: what is on record once it is filed, and null if nothing is. */
  readonly entry?: Entry | null;
  /** It would do the same for any trigger, so one request serves them all. */
  readonly isImpersonal?: boolean;
}

/** The work of one request. */
export type Batch = readonly [Work, ...Work[]];

function sharingKey(backgroundRule: RuleRef, work: Work): string | undefined {
  const { deletes, event, requestAnnotations, operation, isImpersonal } = work;
  const canShare = isImpersonal ?? (backgroundRule.requestType.endsWith('generate') && !event);
  return canShare ? JSON.stringify([Boolean(deletes), operation, requestAnnotations]) : undefined;
}

export function intoBatches(backgroundRule: RuleRef, works: readonly Work[]): Batch[] {
  const batches: [Work, ...Work[]][] = [];
  const open = new Map<string, Work[]>();
  for (const work of works) {
    const key = sharingKey(backgroundRule, work);
    const batch = key === undefined ? undefined : open.get(key);
    if (batch && batch.length < MAX_TRIGGERS) batch.push(work);
    else {
      const fresh: [Work, ...Work[]] = [work];
      batches.push(fresh);
      if (key !== undefined) open.set(key, fresh);
    }
  }
  return batches;
}

/** What a webhook would have been sent, less the requester. The CRD takes no nulls. */
function admissionOf(event: Trigger): JsonRecord {
  const request = requestOf({ ...event, oldObject: event.operation === 'DELETE' ? event.object : event.oldObject });
  const isTooLarge = event.operation === 'UPDATE' && jsonSize(request, LARGEST_ADMISSION) > LARGEST_ADMISSION;
  const empty = ['object', 'oldObject'].filter((key) => !request[key]);
  return without(request, ...empty, ...(isTooLarge ? ['oldObject'] : []));
}

function labelsOf({ requestType, policyKey }: RuleRef, trigger: Reference | undefined): JsonRecord {
  const policy = labelValue(splitPolicyKey(policyKey).name);
  if (requestType.endsWith('generate')) return { [`${GENERATE_PREFIX}policy-name`]: policy };
  const values = {
    'policy-name': policy,
    ...(trigger && {
      'trigger-name': labelValue(trigger.name),
      'trigger-namespace': trigger.namespace,
      'trigger-kind': trigger.kind,
      'trigger-apiversion': labelValue(trigger.apiVersion.replace('/', '-')),
    }),
  };
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [`mutate.updaterequest.kyverno.io/${key}`, value]),
  );
}

/** An UpdateRequest in Kyverno's format, without its status. */
export function requestFor(backgroundRule: RuleRef, batch: Batch): JsonRecord {
  const [{ trigger, requestAnnotations, operation, event, dedupeKey, entry }] = batch;
  const { requestType, policyKey } = backgroundRule;
  const suffix = hexDigest('sha256', dedupeKey ? `${ruleKey(backgroundRule)} ${dedupeKey}` : randomUUID()).slice(0, 16);
  const generates = requestType.endsWith('generate');
  const rule = requestType === 'cel-generate' ? splitPolicyKey(policyKey).name : backgroundRule.rule;
  const ruleContext = batch.map((work) => ({ rule, trigger: work.trigger, deleteDownstream: Boolean(work.deletes) }));
  return {
    apiVersion: 'kyverno.io/v2',
    kind: 'UpdateRequest',
    metadata: {
      name: OWN_REQUEST_PREFIX + suffix,
      labels: labelsOf(backgroundRule, trigger),
      annotations: {
        ...annotationsFor(requestAnnotations),
        ...(entry !== undefined && { [ENTRY_ANNOTATION]: JSON.stringify(entry) }),
      },
    },
    spec: {
      requestType,
      policy: policyKey,
      deleteDownstream: false,
      ...(generates ? { rule: '', resource: {}, ruleContext } : { rule, resource: trigger ?? {} }),
      context: {
        userInfo: {},
        admissionRequestInfo: {
          ...(operation && { operation }),
          ...(event && { admissionRequest: admissionOf(event) }),
        },
      },
    },
  };
}
