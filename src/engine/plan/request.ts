import { annotationsOf, identityOf, resourceVersionOf } from '../../kube/object.js';
import { asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { type Reference, referenceIn, type Requester } from '../trigger.js';
import { textAt } from '../values/record.js';
import { ENTRY_ANNOTATION, type RequestAnnotations, requestAnnotationsOf } from './request-annotations.js';

/** One trigger's part of a request that generates. */
export interface RuleContext {
  readonly rule: string;
  readonly trigger: Reference;
  readonly deleteDownstream: boolean;
  readonly synchronize: boolean;
  readonly cacheRestore: boolean;
}

/** An UpdateRequest, as much of it as planning reads. A text that is absent is empty. */
export interface RequestDetails {
  readonly name: string;
  readonly uid: string;
  readonly version: string;
  /** One of `REQUEST_TYPES`, unless a later Kyverno filed it. */
  readonly type: string;
  /** `name` or `namespace/name`. */
  readonly policyKey: string;
  /** The fields at the top of the spec, where a mutation names its rule and trigger. */
  readonly top: RuleContext;
  readonly ruleContext: readonly RuleContext[];
  /** The AdmissionRequest as the webhook got it, which is how expressions see it. It can hold a Secret. */
  readonly admission: JsonRecord;
  readonly operation: string;
  readonly requester: Requester | undefined;
  readonly generatedResources: readonly Reference[];
  /** Only for a request that kygraph filed. */
  readonly annotations: RequestAnnotations | undefined;
  /** The value of `ENTRY_ANNOTATION`. */
  readonly progressEntry: string;
}

function readRuleContext(fields: JsonRecord, trigger: unknown): RuleContext {
  return {
    rule: textAt(fields, 'rule'),
    trigger: referenceIn(trigger),
    deleteDownstream: fields.deleteDownstream === true,
    synchronize: fields.synchronize === true,
    cacheRestore: fields.cacheRestore === true,
  };
}

function readRequester(recorded: JsonRecord, admission: JsonRecord): Requester | undefined {
  const userInfo = [recorded.userInfo, admission.userInfo].find(hasFields);
  const [roles, clusterRoles] = [asStrings(recorded.roles), asStrings(recorded.clusterRoles)];
  return userInfo || roles.length + clusterRoles.length > 0
    ? { userInfo: asRecord(userInfo), roles, clusterRoles }
    : undefined;
}

export function readRequest(object: JsonRecord): RequestDetails {
  const spec = asRecord(object.spec);
  const info = asRecord(at(spec, 'context', 'admissionRequestInfo'));
  const admission = asRecord(info.admissionRequest);
  return {
    name: identityOf(object).name,
    uid: textAt(object, 'metadata', 'uid'),
    version: resourceVersionOf(object) ?? '',
    type: textAt(spec, 'requestType'),
    policyKey: textAt(spec, 'policy'),
    top: readRuleContext(spec, spec.resource),
    ruleContext: asRecords(spec.ruleContext).map((entry) => readRuleContext(entry, entry.trigger)),
    admission,
    operation: textAt(info, 'operation'),
    requester: readRequester(asRecord(at(spec, 'context', 'userInfo')), admission),
    generatedResources: asRecords(at(object, 'status', 'generatedResources')).map(referenceIn),
    annotations: requestAnnotationsOf(object),
    progressEntry: textAt(annotationsOf(object), ENTRY_ANNOTATION),
  };
}

/** The namespace is empty for a cluster-wide policy. */
export function splitPolicyKey(key: string): { namespace: string; name: string } {
  const slash = key.indexOf('/');
  return { namespace: key.slice(0, Math.max(0, slash)), name: key.slice(slash + 1) };
}
