import { type Identity, identityOf, resourceVersionOf } from '../../kube/object.js';
import { at, type JsonRecord } from '../../runtime/json.js';
import { ruleKey, type RuleRef } from '../policy/background-rule.js';
import { admittedObject } from '../trigger.js';
import { textAt } from '../values/record.js';
import { hexDigest } from '../values/text.js';

/** A write to a trigger, by as much of it as both a webhook and a watch are told. */
export interface AdmissionEvent {
  readonly operation: string;
  readonly object: Identity;
  /** For an update. A webhook is called before the new version has a number. */
  readonly oldVersion?: string | undefined;
}

/** The same for two requests only if they are for one rule and one write, whoever filed each. */
export function eventId(backgroundRule: RuleRef, { operation, object, oldVersion = '' }: AdmissionEvent): string {
  // MutatingPolicies are called before a new object is given its uid.
  const isByName = operation === 'CREATE' && backgroundRule.requestType === 'cel-mutate';
  const subject = isByName ? `${object.namespace}/${object.name}` : object.uid;
  const parts = [ruleKey(backgroundRule), operation, subject, operation === 'UPDATE' ? oldVersion : ''];
  return hexDigest('sha256', parts.join(' ')).slice(0, 12);
}

/** Undefined if the admission request is about no object. */
export function eventOfAdmission(admission: JsonRecord): AdmissionEvent | undefined {
  const object = admittedObject(admission);
  if (!at(object, 'metadata')) return undefined;
  const operation = textAt(admission, 'operation');
  return { operation, object: identityOf(object), oldVersion: resourceVersionOf(admission.oldObject) };
}
