/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
/** What a request does, as an admission webhook is told. */
export type AdmissionOperation =
  /** Opens a stream, as `exec` does. */
  | 'CONNECT'
  /** Makes an object. */
  | 'CREATE'
  /** Deletes one. */
  | 'DELETE'
  /** Replaces or patches one. */
  | 'UPDATE';

/** What a run does to each request. */
export type BulkAction =
  /** As `cancelUpdateRequests`. */
  | 'CANCEL'
  /** As `requeueUpdateRequests`. */
  | 'REQUEUE';

/** The last three are final. */
export type BulkRunState =
  /** What it had changed stays changed. */
  | 'CANCELLED'
  /** Each request was tried; see `failed`. */
  | 'COMPLETED'
  /** It gave up after 20 refusals in a row; see `error`. */
  | 'FAILED'
  /** Nothing has been changed. */
  | 'PREVIEWED'
  /** It goes on even if the caller disconnects. */
  | 'RUNNING';

export type CacheState =
  /** Nothing could be loaded. kygraph keeps trying, unless the spec must change first. */
  | 'FAILED'
  /** Stopped or turned off: there is no data, and none is being fetched. */
  | 'IDLE'
  /** The first load is under way. */
  | 'LOADING'
  /** The data was complete once, and is served while kygraph tries to catch up. */
  | 'STALE'
  /** Current. */
  | 'SYNCED';

export type CancelBulkRunInput = {
  id: string | number;
  /** For the audit log. */
  reason?: string | null | undefined;
};

export type CancelExpiriesInput = {
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
};

export type CancelUpdateRequestsInput = {
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
};

export type CheckInput = {
  manifest: unknown;
  /** For a manifest that names none. By default `default`. */
  namespace?: string | null | undefined;
  /** By default UPDATE if the object exists, and otherwise CREATE. */
  operation?: AdmissionOperation | null | undefined;
  /** By default the caller. For anyone else there is no dry run. */
  user?: RequesterInput | null | undefined;
};

export type ControlLoopFilter = {
  controllerTypes?: Array<ControllerType> | null | undefined;
  ids?: Array<string | number> | null | undefined;
};

export type ControllerMode =
  | 'OBSERVE'
  | 'RECONCILE';

export type ControllerType =
  | 'GLOBAL_CONTEXT'
  | 'POLICY_CACHE'
  | 'RESOURCE_HASH'
  | 'RESULT'
  | 'TRIGGER'
  | 'TTL'
  | 'UPDATE_REQUEST';

/** On ADDED or MODIFIED, store the node. On any other, remove it: the node is the last state that was visible. */
export type EventType =
  | 'ADDED'
  /** The cluster no longer has it. */
  | 'DELETED'
  /** It fell outside the filter, or its TTL label was removed. */
  | 'EXCLUDED'
  | 'MODIFIED'
  /** kygraph no longer watches it. It may well exist. */
  | 'STOPPED';

export type ExpiringResourceFilter = {
  expiresBefore?: string | null | undefined;
  /** Due at this time or later. */
  expiresFrom?: string | null | undefined;
  resource?: ResourceFilter | null | undefined;
  states?: Array<ExpiryState> | null | undefined;
};

/** Why an object is still there. */
export type ExpiryReasonCode =
  /** Kyverno misreads the label, and deletes by its own reading. kygraph never deletes on it. */
  | 'AMBIGUOUS_VALUE'
  /** The key is an annotation, which counts for nothing. */
  | 'ANNOTATION_NOT_LABEL'
  /** kygraph's last attempt to delete it failed. Only the leading replica knows. */
  | 'DELETE_FAILED'
  /** Its time has passed, and nothing is known to be in the way. */
  | 'DUE'
  /** Its deletion is waiting for finalizers, or will. */
  | 'FINALIZER'
  /** The label cannot be read. */
  | 'INVALID_VALUE'
  /** kygraph's loop for the type, or its TTL controller, is stopped. */
  | 'LOOP_STOPPED'
  /** The label is on its Pod template, or under a key that only looks right. */
  | 'MISPLACED_LABEL'
  /** The writer's account lacks `list`, `watch` or `delete` on the type. */
  | 'MISSING_VERB'
  /** Its time has not come. */
  | 'NOT_YET_DUE'
  /** It has no TTL label. */
  | 'NO_LABEL'
  /** Neither Kyverno nor kygraph is deleting expired objects. */
  | 'NO_WRITER'
  /** Something else will delete it, or may: a policy, its owner, its trigger or its namespace. */
  | 'OTHER_DELETION'
  /** Its deletion has begun, and it is in its grace period. */
  | 'TERMINATING'
  /** Its type cannot be listed, watched and deleted. */
  | 'TYPE_CANNOT_EXPIRE'
  /** Something that the answer rests on could not be read. */
  | 'UNKNOWN';

export type ExpiryState =
  /** Kyverno misreads the label: `1.5d` becomes five days. Kyverno deletes by that reading, and kygraph does not. */
  | 'AMBIGUOUS'
  /** The label cannot be read, so it deletes nothing. */
  | 'INVALID'
  /** Its time has passed, and it is still there. */
  | 'OVERDUE'
  | 'SCHEDULED'
  /** Its deletion has begun. */
  | 'TERMINATING';

export type ImpactInput = {
  /** Policies, exceptions and bindings, each added or put in place of the one with its kind and name. */
  manifests: Array<unknown>;
  /** For a manifest of a namespaced kind that names none. By default `default`. */
  namespace?: string | null | undefined;
};

/** The part of a policy that keeps a rule from applying, or that cannot be decided. */
export type MatchCause =
  /** The annotations that it asks for. */
  | 'ANNOTATIONS'
  /** A match condition or a precondition. */
  | 'CONDITION'
  /** With `applyRules: One`, a rule before it. */
  | 'EARLIER_RULE'
  /** A PolicyException. */
  | 'EXCEPTION'
  /** Its `exclude` or `excludeResourceRules`. */
  | 'EXCLUDED'
  /** The images that it verifies. */
  | 'IMAGE'
  /** The rule is malformed, or passes a limit on evaluation. */
  | 'INVALID_POLICY'
  /** The kinds or resources that it names. */
  | 'KIND'
  /** The names that it is for. */
  | 'NAME'
  /** The namespaces that it is for, or a namespaced policy's own. */
  | 'NAMESPACE'
  /** Its selector on the Namespace's labels. */
  | 'NAMESPACE_SELECTOR'
  /** Its selector on the object's labels. */
  | 'OBJECT_SELECTOR'
  /** Its operations, or those on which Kyverno runs such a rule. */
  | 'OPERATION'
  /** The policy is not ready, or has admission turned off. */
  | 'POLICY_INACTIVE'
  /** The `resourceFilters` of Kyverno's configuration. */
  | 'RESOURCE_FILTER'
  /** It names the kind, but another subresource or none. */
  | 'SUBRESOURCE'
  /** Its subjects, roles or cluster roles. */
  | 'USER';

/** A request that is not sent. Give either `object` or `manifest`. */
export type MatchPoliciesInput = {
  /** One object, with `apiVersion` and `kind`. For an UPDATE, the live object of its name is the old one. */
  manifest?: unknown;
  /** For a manifest that names none. By default `default`. */
  namespace?: string | null | undefined;
  /** A live object. */
  object?: ObjectInput | null | undefined;
  /** By default CREATE, or a subresource's own: UPDATE for `resize`, CONNECT for `exec`. */
  operation?: AdmissionOperation | null | undefined;
  /** `resize`, `scale`, `exec`. */
  subresource?: string | null | undefined;
  /** Without it, whatever depends on the user is UNKNOWN. */
  user?: RequesterInput | null | undefined;
};

/** Whether a rule or a policy applies. */
export type MatchResult =
  /** It does. */
  | 'APPLIES'
  /** It does not, whatever the unknown parts are. */
  | 'DOES_NOT_APPLY'
  /** It rests on something that was not given, may not be read, or cannot be evaluated. */
  | 'UNKNOWN';

export type MutationOutcome =
  /** Recorded, or in a dry run it would be. Subscribe to see the effect. */
  | 'ACCEPTED'
  | 'REJECTED'
  /** The target was already as asked. */
  | 'UNCHANGED'
  /** No answer came to the write, so it may have been made. Read the target before retrying. */
  | 'UNKNOWN';

/** An object, named as kubectl names it. It is read live with the caller's rights, `get` or `list`. */
export type ObjectInput = {
  /** The object's name. */
  name: string;
  /** By default `default`. It is ignored for a cluster-scoped type. */
  namespace?: string | null | undefined;
  /** A kind, plural, singular or short name, in any case, optionally with a group or a version and a group: `deploy`, `Deployment.apps`, `deployments.v1.apps`. */
  type: string;
};

/** The outcomes of a policy report, and one more. */
export type Outcome =
  /** The rule cannot be evaluated on it, by Kyverno either. */
  | 'ERROR'
  /** It does not. */
  | 'FAIL'
  /** The resource satisfies the rule. */
  | 'PASS'
  /** A precondition, an anchor or an exception leaves it out. */
  | 'SKIP'
  /** kygraph cannot tell, and `message` says why. Never a guess. */
  | 'UNKNOWN'
  /** It does not, and the policy is annotated as not scored. */
  | 'WARN';

export type PlannedAction =
  | 'CREATE'
  | 'DELETE'
  | 'UPDATE';

export type PolicyExclusion =
  /** Its spec turns admission off. */
  | 'ADMISSION_DISABLED'
  /** It has webhook match conditions, so Kyverno serves it apart from the cache. */
  | 'CUSTOM_MATCH_CONDITIONS'
  /** It has a Ready condition that is False. Having none does not exclude it. */
  | 'NOT_READY';

export type PolicyFilter = {
  candidatesFor?: PolicyLookupInput | null | undefined;
  kinds?: Array<string> | null | undefined;
  names?: Array<string> | null | undefined;
  namespaces?: Array<string> | null | undefined;
  search?: ResourceSearch | null | undefined;
};

/** What the admission webhook asks of its cache. Only kinds are compared, so a candidate may still not match. */
export type PolicyLookupInput = {
  /** Adds that namespace's policies, and applies its failure action overrides. */
  namespace?: string | null | undefined;
  /** Leave it out for every type. */
  policyType?: PolicyType | null | undefined;
  resourceType: ResourceTypeInput;
  subresource?: string | null | undefined;
};

/** For a ValidatingPolicy, Deny is VALIDATE_ENFORCE, Audit is VALIDATE_AUDIT and Warn is VALIDATE_AUDIT_WARN. */
export type PolicyType =
  | 'DELETE'
  | 'GENERATE'
  | 'MUTATE'
  | 'VALIDATE_AUDIT'
  | 'VALIDATE_AUDIT_WARN'
  | 'VALIDATE_ENFORCE'
  | 'VERIFY_IMAGES_MUTATE'
  | 'VERIFY_IMAGES_VALIDATE';

export type PostponeExpiriesInput = {
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
  /** In the future, and no earlier than the present expiry. */
  until: string;
};

export type PreviewBulkRunInput = {
  action: BulkAction;
  /** Without this, a requeue leaves out the requests whose `deletesDownstream` is true or null. */
  allowDownstreamDeletion?: boolean;
  /** `{}` selects every request. */
  filter: UpdateRequestFilter;
  /** Take only the oldest this many. At most, and by default, 250000. */
  limit?: number | null | undefined;
};

/** Give `value`, `object` or both; or else `policy` or `policyManifest` alone. */
export type PreviewTtlInput = {
  /** Durations count from its creation. Without it, from now. */
  object?: ObjectInput | null | undefined;
  /** A stored deleting or cleanup policy. */
  policy?: ObjectInput | null | undefined;
  /** One that is not stored yet. Its conditions need `evaluate` on `drafts.kygraph.dev`, and without that are UNKNOWN. */
  policyManifest?: unknown;
  /** A value for `cleanup.kyverno.io/ttl`. Without it, the object's own label is read. */
  value?: string | null | undefined;
};

export type ProblemCode =
  | 'DISABLED'
  | 'INVALID_SPEC'
  | 'SERVICE_FORBIDDEN'
  | 'TOO_LARGE'
  | 'TYPE_NOT_SERVED'
  | 'UNKNOWN'
  | 'UNREACHABLE'
  | 'UNSUPPORTED';

/** Who makes the request. A part that is left out is unknown; an empty list is known to be empty. */
export type RequesterInput = {
  /** The ClusterRoles bound to the user. */
  clusterRoles?: Array<string> | null | undefined;
  /** `system:authenticated` and a service account's own groups are added. */
  groups?: Array<string> | null | undefined;
  /** The Roles bound to the user, as `namespace:name`. */
  roles?: Array<string> | null | undefined;
  /** For a service account, `system:serviceaccount:NAMESPACE:NAME`. */
  username?: string | null | undefined;
};

export type RequeueControlLoopsInput = {
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
};

export type RequeueUpdateRequestsInput = {
  /** A request whose `deletesDownstream` is true or null is requeued only with this. */
  allowDownstreamDeletion?: boolean;
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
};

/** As in all filters, every field given must match, by any one of its items. So an empty list matches nothing. */
export type ResourceFilter = {
  kinds?: Array<string> | null | undefined;
  names?: Array<string> | null | undefined;
  /** The empty string matches cluster-scoped objects. */
  namespaces?: Array<string> | null | undefined;
  search?: ResourceSearch | null | undefined;
  types?: Array<ResourceTypeInput> | null | undefined;
};

/** For text that a person types. A term matches any part of a name, in any case; one in double quotes matches only the whole, and a blank one matches nothing. Each field takes up to 20 terms. */
export type ResourceSearch = {
  /** A name that kubectl takes, such as `cm`, means that kind alone. */
  kinds?: Array<string> | null | undefined;
  /** A term with a slash is matched against `namespace/name`. */
  names?: Array<string> | null | undefined;
  namespaces?: Array<string> | null | undefined;
};

export type ResourceTypeInput = {
  group?: string;
  /** The plural name: `deployments`. */
  resource: string;
  /** Leave it out for every version. */
  version?: string | null | undefined;
};

export type ResultFilter = {
  /** Of resources, as are the rest. */
  kinds?: Array<string> | null | undefined;
  names?: Array<string> | null | undefined;
  /** The empty string matches cluster-scoped resources. */
  namespaces?: Array<string> | null | undefined;
  outcomes?: Array<Outcome> | null | undefined;
  policyKinds?: Array<string> | null | undefined;
  /** A namespaced policy goes by `name` and by `namespace/name`. */
  policyNames?: Array<string> | null | undefined;
  search?: ResourceSearch | null | undefined;
};

export type ResumeControlLoopsInput = {
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
};

/** What a rule does when it applies. */
export type RuleAction =
  /** Reports a failure, and lets the request through. */
  | 'AUDIT'
  /** Deletes the object on the policy's schedule. The operation does not count. */
  | 'DELETE'
  /** Refuses a request that fails its check. */
  | 'ENFORCE'
  /** Makes other objects, in the background. */
  | 'GENERATE'
  /** Changes the object in the request. */
  | 'MUTATE'
  /** Changes stored objects, in the background. */
  | 'MUTATE_EXISTING'
  /** Checks the signatures or attestations of images. */
  | 'VERIFY_IMAGES'
  /** Warns the client of a failure. */
  | 'WARN';

export type StaleReportFilter = {
  /** Of reports. */
  names?: Array<string> | null | undefined;
  /** Terms as in `ResourceSearch`. */
  namespaceSearch?: Array<string> | null | undefined;
  /** The empty string matches cluster-scoped reports. */
  namespaces?: Array<string> | null | undefined;
  /** Any one of these. */
  reasons?: Array<StaleReportReason> | null | undefined;
};

/** Why a report is listed. */
export type StaleReportReason =
  /** It is known neither to be stale nor to be current. This reason comes alone. */
  | 'CANNOT_TELL'
  /** It is an ephemeral report, and its hash is not the resource's present one. */
  | 'HASH_DIFFERS'
  /** A result is older than the last edit of its policy. */
  | 'POLICY_CHANGED'
  /** It has a result of a policy or rule that no longer exists. */
  | 'POLICY_GONE'
  /** A result is older than the last change of what goes into the hash. */
  | 'RESOURCE_CHANGED'
  /** Its resource no longer exists. */
  | 'RESOURCE_GONE'
  /** It disagrees with what the policies decide now. Other reasons then tell why. */
  | 'RESULT_DIFFERS'
  /** A scanned policy covers the resource, which has no result of it, or no report. */
  | 'RESULT_MISSING'
  /** A result is older than the scan interval. */
  | 'SCAN_OVERDUE';

export type StartBulkRunInput = {
  id: string | number;
  /** Requests, from 1 to 1000. */
  ratePerSecond?: number;
  /** For the audit log. */
  reason?: string | null | undefined;
};

export type StopControlLoopsInput = {
  /** A TTL, update request or trigger loop whose writer is KYVERNO or UNKNOWN is stopped only with this. */
  acceptKyvernoContinues?: boolean;
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** Shown with the stop, and in the audit log. */
  reason: string;
};

/** How close the backlog is to the threshold. */
export type ThresholdLevel =
  /** From 80% of it. */
  | 'NEAR'
  /** Below 80% of it. */
  | 'OK'
  /** Kyverno is discarding new requests. */
  | 'REACHED'
  /** The requests are hidden from the caller, so `remaining` says nothing. */
  | 'UNKNOWN';

/** How Kyverno reads a TTL label's value. */
export type TtlReading =
  /** No value was given, and the object has no label. */
  | 'ABSENT'
  /** A duration, but not the one that a person would read: `1.5d` becomes five days. */
  | 'AMBIGUOUS'
  /** A time after the object's creation. */
  | 'DURATION'
  /** A date or a time, in UTC. */
  | 'INSTANT'
  /** It cannot be read, or a label cannot hold it. */
  | 'INVALID';

/** A failure's cause is read from the request's message, and so is that of its last attempt. */
export type UpdateRequestCauseType =
  /** A webhook or an admission policy refused the write. */
  | 'ADMISSION_DENIED'
  /** One trigger's output was undone five times within ten minutes. */
  | 'CREATE_DELETE_LOOP'
  /** Completed or skipped, and not removed. */
  | 'FINISHED'
  /** The writer was refused; see `permission`. */
  | 'MISSING_PERMISSION'
  /** The policy is gone. */
  | 'MISSING_POLICY'
  /** The object to clone is gone. */
  | 'MISSING_SOURCE'
  /** The object that set the policy off is gone. */
  | 'MISSING_TRIGGER'
  /** It never got a status. */
  | 'NO_STATUS'
  /** Any other failure, grouped by its wording. */
  | 'OTHER_FAILURE'
  /** Pending with no failure: it only needs a writer. */
  | 'WAITING';

export type UpdateRequestFilter = {
  /** By the `key` of their cause. */
  causeKeys?: Array<string> | null | undefined;
  /** By the `type` of their cause. */
  causeTypes?: Array<UpdateRequestCauseType> | null | undefined;
  /** Created later than this. */
  createdAfter?: string | null | undefined;
  createdBefore?: string | null | undefined;
  /** Take in the history. A subscription then reports a deletion as MODIFIED, with `deletedAt` set. */
  includeDeleted?: boolean;
  /** At least this old when the operation starts. */
  minAgeSeconds?: number | null | undefined;
  minRetryCount?: number | null | undefined;
  policyKeys?: Array<string> | null | undefined;
  /** Terms as in `ResourceSearch`, except that a policy's whole key means that policy alone. */
  policySearch?: Array<string> | null | undefined;
  states?: Array<UpdateRequestState> | null | undefined;
  types?: Array<UpdateRequestType> | null | undefined;
};

export type UpdateRequestState =
  | 'COMPLETED'
  /** Lasts a moment before going back to PENDING. `minRetryCount` finds the requests that keep failing. */
  | 'FAILED'
  | 'PENDING'
  | 'SKIPPED'
  | 'UNKNOWN'
  /** It has no status, and so nothing will process it until it is requeued. */
  | 'UNSET';

export type UpdateRequestType =
  | 'CEL_GENERATE'
  | 'CEL_MUTATE'
  | 'GENERATE'
  | 'MUTATE'
  | 'UNKNOWN';

export type UserErrorCode =
  /** An admission webhook or policy refused the write. */
  | 'ADMISSION_DENIED'
  /** The object changed during each of several attempts. */
  | 'CONFLICT'
  /** The caller may see it, but not do this to it. */
  | 'FORBIDDEN'
  /** This makes no sense for the target as it is now. */
  | 'INVALID_STATE'
  /** Kyverno would carry on with the work; see `acceptKyvernoContinues`. */
  | 'KYVERNO_CONTINUES'
  /** It does not exist, or the caller may not see it. */
  | 'NOT_FOUND'
  /** Other controllers depend on this loop. */
  | 'NOT_STOPPABLE'
  /** The API server is throttling the caller. */
  | 'RATE_LIMITED'
  /** The cluster or a cache could not answer. */
  | 'UNAVAILABLE'
  /** Generated resources could be deleted; see `allowDownstreamDeletion`. */
  | 'WOULD_DELETE_DOWNSTREAM';

/** How much of an answer the caller's rights let them see. It does not tell whether anything is in fact hidden. */
export type Visibility =
  /** Nothing is left out for want of a right. */
  | 'FULL'
  /** The caller has a right to none of it, so an empty list or a zero says nothing. */
  | 'NONE'
  /** The caller lacks a right to some of what was asked about, so there may be more. */
  | 'PARTIAL';

export type Writer =
  | 'KYVERNO'
  | 'NONE'
  | 'THIS_SERVICE'
  | 'UNKNOWN';

export type OverviewQueryVariables = Exact<{ [key: string]: never; }>;


export type OverviewQuery = { controllers: Array<{ id: string, writer: Writer, cache: { state: CacheState, problem: { code: ProblemCode, message: string } | null } }>, globalContextEntries: { totalCount: number, synced: boolean } | null, policies: { totalCount: number, synced: boolean } | null, resourceHashes: { totalCount: number, synced: boolean } | null, expiringResources: { totalCount: number, synced: boolean } | null, updateRequests: { totalCount: number, synced: boolean } | null };

export type RequestsQueryVariables = Exact<{ [key: string]: never; }>;


export type RequestsQuery = { updateRequests: { totalCount: number, nodes: Array<{ id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, retryCount: number, message: string | null, policyKey: string, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { kind: string | null, namespace: string | null, name: string | null } }> } | null }> } | null };

export type ExpiriesQueryVariables = Exact<{ [key: string]: never; }>;


export type ExpiriesQuery = { expiringResources: { nodes: Array<{ id: string, ttl: string, expiresAt: string | null, state: ExpiryState, resource: { namespace: string | null, name: string, type: { kind: string } }, problem: { message: string } | null }> } | null };

export type PoliciesQueryVariables = Exact<{ [key: string]: never; }>;


export type PoliciesQuery = { policies: { nodes: Array<{ kind: string, name: string, types: Array<PolicyType>, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }> }> } | null };

export type ContextQueryVariables = Exact<{ [key: string]: never; }>;


export type ContextQuery = { globalContextEntries: { nodes: Array<{ id: string, cache: { state: CacheState, problem: { message: string } | null }, projections: Array<{ name: string, jmesPath: string }>, data: { refreshedAt: string, objects: { totalCount: number } | null } | null }> } | null };

export type HashesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type HashesSubscription = { resourceHashEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, previousHash: string | null, node: { hash: string, resource: { namespace: string | null, name: string, type: { kind: string } } } }> } };

export type StopMutationVariables = Exact<{ [key: string]: never; }>;


export type StopMutation = { stopControlLoops: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null, node:
        | { id: string, cache: { state: CacheState } }
        | { id: string, cache: { state: CacheState } }
        | { id: string, cache: { state: CacheState } }
        | { id: string, cache: { state: CacheState } }
        | { id: string, cache: { state: CacheState } }
        | { id: string, cache: { state: CacheState } }
       | null }> } | null };

export type DiagnoseMatchQueryVariables = Exact<{
  input: MatchPoliciesInput;
  results?: Array<MatchResult> | MatchResult | null | undefined;
  first?: number;
}>;


export type DiagnoseMatchQuery = { matchPolicies: { namespace: string | null, name: string, operation: AdmissionOperation, subresource: string | null, synced: boolean, appliesCount: number, unknownCount: number, doesNotApplyCount: number, notes: Array<string>, resourceType: { group: string, resource: string }, rules: Array<{ rule: string | null, autogenerated: boolean, result: MatchResult, actions: Array<RuleAction>, cause: MatchCause | null, reason: string | null, policy: { kind: string, name: string } }> } | null };

export type DiagnosePreviewQueryVariables = Exact<{
  input: PreviewTtlInput;
  first?: number;
}>;


export type DiagnosePreviewQuery = { previewTtl: { label: { value: string | null, reading: TtlReading, meaning: string, seconds: number | null, expiresAt: string | null, due: boolean, resource: { name: string } | null } | null, policy: { kind: string, namespace: string | null, name: string, schedule: string, lastRunAt: string | null, nextRunAt: string | null, examinedCount: number, selectedCount: number, unknownCount: number, complete: boolean, objects: Array<{ createdAt: string | null, result: MatchResult, reason: string | null, resource: { namespace: string | null, name: string } }>, problems: Array<{ code: ProblemCode, message: string }> } | null } | null };

export type DiagnoseExpiryQueryVariables = Exact<{
  object: ObjectInput;
}>;


export type DiagnoseExpiryQuery = { explainExpiry: { ttl: string | null, expiresAt: string | null, state: ExpiryState | null, resource: { namespace: string | null, name: string, type: { resource: string } }, expiringResource: { id: string, viewerCanPostpone: boolean } | null, reasons: Array<{ code: ExpiryReasonCode, message: string, remedy: string | null }> } | null };

export type BacklogSummaryQueryVariables = Exact<{ [key: string]: never; }>;


export type BacklogSummaryQuery = { updateRequestSummary: { synced: boolean, total: number, oldestCreatedAt: string | null, oldestAgeSeconds: number | null, growthPerMinute: number, writer: Writer, policyCount: number, causeCount: number, viewerCanRequeue: boolean, viewerCanCancel: boolean, threshold: { limit: number, assumed: boolean, remaining: number, level: ThresholdLevel, reachedAt: string | null }, byPolicy: Array<{ policyKey: string, count: number }>, byType: Array<{ type: UpdateRequestType, count: number }>, byState: Array<{ state: UpdateRequestState, count: number }>, byCause: Array<{ count: number, policyKeys: Array<string>, cause: { key: string, type: UpdateRequestCauseType, explanation: string, permission: { account: string, verb: string, resource: string } | null }, example: { name: string } | null }>, history: Array<{ at: string, total: number, estimated: boolean }> } | null };

export type BacklogPageQueryVariables = Exact<{
  filter?: UpdateRequestFilter | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type BacklogPageQuery = { updateRequests: { totalCount: number, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ name: string, state: UpdateRequestState, createdAt: string, viewerCanRequeue: boolean, viewerCanCancel: boolean, cause: { type: UpdateRequestCauseType } }> } | null };

export type BacklogRunFieldsFragment = { id: string, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode } }>, error: { code: UserErrorCode } | null };

export type BacklogRunQueryVariables = Exact<{
  id: string | number;
}>;


export type BacklogRunQuery = { bulkRun: { id: string, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode } }>, error: { code: UserErrorCode } | null } | null };

export type BacklogRunsQueryVariables = Exact<{ [key: string]: never; }>;


export type BacklogRunsQuery = { bulkRuns: Array<{ id: string }> | null };

export type BacklogPreviewMutationVariables = Exact<{
  input: PreviewBulkRunInput;
}>;


export type BacklogPreviewMutation = { previewBulkRun: { run: { id: string, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode } }>, error: { code: UserErrorCode } | null } | null } | null };

export type BacklogStartMutationVariables = Exact<{
  input: StartBulkRunInput;
}>;


export type BacklogStartMutation = { startBulkRun: { run: { id: string, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode } }>, error: { code: UserErrorCode } | null } | null, error: { code: UserErrorCode } | null } | null };

export type BacklogCancelMutationVariables = Exact<{
  input: CancelBulkRunInput;
}>;


export type BacklogCancelMutation = { cancelBulkRun: { run: { id: string, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode } }>, error: { code: UserErrorCode } | null } | null, error: { code: UserErrorCode } | null } | null };

export type BacklogProgressSubscriptionVariables = Exact<{
  id: string | number;
}>;


export type BacklogProgressSubscription = { bulkRunProgress: { id: string, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode } }>, error: { code: UserErrorCode } | null } };

export type BacklogReportsQueryVariables = Exact<{
  filter?: StaleReportFilter | null | undefined;
  scanIntervalSeconds?: number;
  first?: number;
  after?: string | null | undefined;
}>;


export type BacklogReportsQuery = { staleReports: { synced: boolean, totalCount: number, examinedCount: number, problems: Array<{ code: ProblemCode, message: string }>, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ reasons: Array<StaleReportReason>, explanation: string, reportedAt: string | null, changedAt: string | null, report: { name: string }, subject: { name: string | null } | null }> } | null };

type Page_CachedObjectConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_DriftConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_ExpiringResourceConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_GlobalContextEntryConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_HashWatcherConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_HistoryConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_PolicyConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_ResourceHashConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_ResultConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_ResultWatcherConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_StaleReportConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_TriggerLoopConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_TtlControllerConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_UpdateRequestConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

type Page_UpdateRequestTriggerConnection_Fragment = { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

export type PageFragment =
  | Page_CachedObjectConnection_Fragment
  | Page_DriftConnection_Fragment
  | Page_ExpiringResourceConnection_Fragment
  | Page_GlobalContextEntryConnection_Fragment
  | Page_HashWatcherConnection_Fragment
  | Page_HistoryConnection_Fragment
  | Page_PolicyConnection_Fragment
  | Page_ResourceHashConnection_Fragment
  | Page_ResultConnection_Fragment
  | Page_ResultWatcherConnection_Fragment
  | Page_StaleReportConnection_Fragment
  | Page_TriggerLoopConnection_Fragment
  | Page_TtlControllerConnection_Fragment
  | Page_UpdateRequestConnection_Fragment
  | Page_UpdateRequestTriggerConnection_Fragment
;

type LoopFields_Controller_Fragment = { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type LoopFields_GlobalContextEntry_Fragment = { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type LoopFields_HashWatcher_Fragment = { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type LoopFields_ResultWatcher_Fragment = { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type LoopFields_TriggerLoop_Fragment = { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type LoopFields_TtlController_Fragment = { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

export type LoopFieldsFragment =
  | LoopFields_Controller_Fragment
  | LoopFields_GlobalContextEntry_Fragment
  | LoopFields_HashWatcher_Fragment
  | LoopFields_ResultWatcher_Fragment
  | LoopFields_TriggerLoop_Fragment
  | LoopFields_TtlController_Fragment
;

export type EntryFieldsFragment = { __typename: 'GlobalContextEntry', viewerCanReadData: boolean, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, projections: Array<{ name: string, jmesPath: string }>, source:
    | { method: string, target: string, refreshIntervalSeconds: number }
    | { group: string, version: string, resource: string, namespace: string | null }
   | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

export type PolicyFieldsFragment = { id: string, apiVersion: string, kind: string, namespace: string | null, name: string, exclusion: PolicyExclusion | null, types: Array<PolicyType>, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> };

export type ResourceFieldsFragment = { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } };

export type HashFieldsFragment = { id: string, key: string, hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } };

export type ExpiryFieldsFragment = { id: string, ttl: string, expiresAt: string | null, state: ExpiryState, problem: { code: ProblemCode, message: string } | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } };

export type RequestFieldsFragment = { id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, message: string | null, retryCount: number, createdAt: string, deletedAt: string | null, policyKey: string, deletesDownstream: boolean | null, policy: { kind: string, name: string } | null, problem: { code: ProblemCode, message: string } | null, generatedResources: Array<{ apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null };

type Result_ControlLoopResult_Fragment = { targetId: string, outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type Result_DriftResult_Fragment = { targetId: string, outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type Result_ExpiringResourceResult_Fragment = { targetId: string, outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type Result_UpdateRequestResult_Fragment = { targetId: string, outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

export type ResultFragment =
  | Result_ControlLoopResult_Fragment
  | Result_DriftResult_Fragment
  | Result_ExpiringResourceResult_Fragment
  | Result_UpdateRequestResult_Fragment
;

export type NodeQueryVariables = Exact<{
  id: string | number;
}>;


export type NodeQuery = { node:
    | { __typename: 'Controller', id: string }
    | { __typename: 'ExpiringResource', id: string }
    | { __typename: 'GlobalContextEntry', id: string }
    | { __typename: 'HashWatcher', id: string }
    | { __typename: 'Policy', id: string }
    | { __typename: 'ResourceHash', id: string }
    | { __typename: 'ResultWatcher', id: string }
    | { __typename: 'TriggerLoop', id: string }
    | { __typename: 'TtlController', id: string }
    | { __typename: 'UpdateRequest', id: string }
   | null };

export type ServiceQueryVariables = Exact<{ [key: string]: never; }>;


export type ServiceQuery = { service: { version: string, replica: string, viewerName: string | null, leader: boolean, missingTypes: Array<string> } };

export type LoopQueryVariables = Exact<{
  id: string | number;
}>;


export type LoopQuery = { node:
    | { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | Record<PropertyKey, never>
   | null };

export type ControllersQueryVariables = Exact<{ [key: string]: never; }>;


export type ControllersQuery = { controllers: Array<{ __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
       } | null }> };

export type EntryQueryVariables = Exact<{
  name: string;
  projection?: string | null | undefined;
}>;


export type EntryQuery = { globalContextEntry: { __typename: 'GlobalContextEntry', viewerCanReadData: boolean, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, data: { refreshedAt: string, value: unknown } | null, projections: Array<{ name: string, jmesPath: string }>, source:
      | { method: string, target: string, refreshIntervalSeconds: number }
      | { group: string, version: string, resource: string, namespace: string | null }
     | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
       } | null } | null };

export type EntryObjectsQueryVariables = Exact<{
  name: string;
  namespace?: string | null | undefined;
  labelSelector?: string | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type EntryObjectsQuery = { globalContextEntry: { data: { objects: { nodes: Array<unknown>, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null } | null } | null };

export type EntryListQueryVariables = Exact<{
  first?: number;
  after?: string | null | undefined;
}>;


export type EntryListQuery = { globalContextEntries: { totalCount: number, synced: boolean, nodes: Array<{ __typename: 'GlobalContextEntry', viewerCanReadData: boolean, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, projections: Array<{ name: string, jmesPath: string }>, source:
        | { method: string, target: string, refreshIntervalSeconds: number }
        | { group: string, version: string, resource: string, namespace: string | null }
       | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type PolicyQueryVariables = Exact<{
  kind: string;
  namespace?: string | null | undefined;
  name: string;
}>;


export type PolicyQuery = { policy: { id: string, apiVersion: string, kind: string, namespace: string | null, name: string, exclusion: PolicyExclusion | null, types: Array<PolicyType>, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> } | null };

export type PolicyListQueryVariables = Exact<{
  filter?: PolicyFilter | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type PolicyListQuery = { policies: { totalCount: number, synced: boolean, nodes: Array<{ id: string, apiVersion: string, kind: string, namespace: string | null, name: string, exclusion: PolicyExclusion | null, types: Array<PolicyType>, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type HashQueryVariables = Exact<{
  uid: string;
}>;


export type HashQuery = { resourceHash: { id: string, key: string, hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } } | null };

export type HashListQueryVariables = Exact<{
  filter?: ResourceFilter | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type HashListQuery = { resourceHashes: { totalCount: number, synced: boolean, nodes: Array<{ id: string, key: string, hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } }>, edges: Array<{ cursor: string }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type WatcherListQueryVariables = Exact<{
  first?: number;
  after?: string | null | undefined;
}>;


export type WatcherListQuery = { hashWatchers: { totalCount: number, synced: boolean, nodes: Array<{ __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceHashes: { totalCount: number } | null, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type TtlLoopListQueryVariables = Exact<{
  first?: number;
  after?: string | null | undefined;
}>;


export type TtlLoopListQuery = { ttlControllers: { totalCount: number, synced: boolean, nodes: Array<{ __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, expiringResources: { totalCount: number } | null, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type ExpiryListQueryVariables = Exact<{
  filter?: ExpiringResourceFilter | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type ExpiryListQuery = { expiringResources: { totalCount: number, synced: boolean, nodes: Array<{ id: string, ttl: string, expiresAt: string | null, state: ExpiryState, problem: { code: ProblemCode, message: string } | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type RequestQueryVariables = Exact<{
  name: string;
}>;


export type RequestQuery = { updateRequest: { id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, message: string | null, retryCount: number, createdAt: string, deletedAt: string | null, policyKey: string, deletesDownstream: boolean | null, policy: { kind: string, name: string } | null, problem: { code: ProblemCode, message: string } | null, generatedResources: Array<{ apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null } | null };

export type RequestListQueryVariables = Exact<{
  filter?: UpdateRequestFilter | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type RequestListQuery = { updateRequests: { totalCount: number, synced: boolean, nodes: Array<{ id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, message: string | null, retryCount: number, createdAt: string, deletedAt: string | null, policyKey: string, deletesDownstream: boolean | null, policy: { kind: string, name: string } | null, problem: { code: ProblemCode, message: string } | null, generatedResources: Array<{ apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type RequeueLoopsMutationVariables = Exact<{
  input: RequeueControlLoopsInput;
}>;


export type RequeueLoopsMutation = { requeueControlLoops: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node:
        | { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
       | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type StopLoopsMutationVariables = Exact<{
  input: StopControlLoopsInput;
}>;


export type StopLoopsMutation = { stopControlLoops: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node:
        | { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
       | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type ResumeLoopsMutationVariables = Exact<{
  input: ResumeControlLoopsInput;
}>;


export type ResumeLoopsMutation = { resumeControlLoops: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node:
        | { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
       | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type RequeueRequestsMutationVariables = Exact<{
  input: RequeueUpdateRequestsInput;
}>;


export type RequeueRequestsMutation = { requeueUpdateRequests: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node: { id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, message: string | null, retryCount: number, createdAt: string, deletedAt: string | null, policyKey: string, deletesDownstream: boolean | null, policy: { kind: string, name: string } | null, problem: { code: ProblemCode, message: string } | null, generatedResources: Array<{ apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null } | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CancelRequestsMutationVariables = Exact<{
  input: CancelUpdateRequestsInput;
}>;


export type CancelRequestsMutation = { cancelUpdateRequests: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node: { id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, message: string | null, retryCount: number, createdAt: string, deletedAt: string | null, policyKey: string, deletesDownstream: boolean | null, policy: { kind: string, name: string } | null, problem: { code: ProblemCode, message: string } | null, generatedResources: Array<{ apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null } | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type PostponeExpiriesMutationVariables = Exact<{
  input: PostponeExpiriesInput;
}>;


export type PostponeExpiriesMutation = { postponeExpiries: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node: { id: string, ttl: string, expiresAt: string | null, state: ExpiryState, problem: { code: ProblemCode, message: string } | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } } | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CancelExpiriesMutationVariables = Exact<{
  input: CancelExpiriesInput;
}>;


export type CancelExpiriesMutation = { cancelExpiries: { dryRun: boolean, results: Array<{ targetId: string, outcome: MutationOutcome, node: { id: string, ttl: string, expiresAt: string | null, state: ExpiryState, problem: { code: ProblemCode, message: string } | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } } | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type HashEventsSubscriptionVariables = Exact<{
  filter?: ResourceFilter | null | undefined;
  snapshot?: boolean;
}>;


export type HashEventsSubscription = { resourceHashEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, previousHash: string | null, node: { id: string, key: string, hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } } }> } };

export type StatusEventsSubscriptionVariables = Exact<{
  filter?: ControlLoopFilter | null | undefined;
  snapshot?: boolean;
}>;


export type StatusEventsSubscription = { statusEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, node:
        | { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, resourceType: { group: string, version: string, resource: string, kind: string, namespaced: boolean }, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
       }> } };

export type PolicyEventsSubscriptionVariables = Exact<{
  filter?: PolicyFilter | null | undefined;
  snapshot?: boolean;
}>;


export type PolicyEventsSubscription = { policyEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, node: { id: string, apiVersion: string, kind: string, namespace: string | null, name: string, exclusion: PolicyExclusion | null, types: Array<PolicyType>, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> } }> } };

export type ExpiryEventsSubscriptionVariables = Exact<{
  filter?: ExpiringResourceFilter | null | undefined;
  snapshot?: boolean;
}>;


export type ExpiryEventsSubscription = { expiringResourceEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, node: { id: string, ttl: string, expiresAt: string | null, state: ExpiryState, problem: { code: ProblemCode, message: string } | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, resource: string, kind: string } } } }> } };

export type RequestEventsSubscriptionVariables = Exact<{
  filter?: UpdateRequestFilter | null | undefined;
  snapshot?: boolean;
}>;


export type RequestEventsSubscription = { updateRequestEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, node: { id: string, name: string, type: UpdateRequestType, state: UpdateRequestState, message: string | null, retryCount: number, createdAt: string, deletedAt: string | null, policyKey: string, deletesDownstream: boolean | null, policy: { kind: string, name: string } | null, problem: { code: ProblemCode, message: string } | null, generatedResources: Array<{ apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null } }> } };

export type PlanQueryVariables = Exact<{
  name: string;
}>;


export type PlanQuery = { updateRequest: { plan: { notes: Array<string>, writes: Array<{ action: PlannedAction, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }, changes: Array<{ path: string, before: unknown, after: unknown }> }>, problems: Array<{ code: ProblemCode, message: string }> } | null } | null };

export type AResultFragment = { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } };

export type ResultPageFragment = { visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ code: ProblemCode, message: string }>, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } };

export type ResultsQueryVariables = Exact<{
  filter?: ResultFilter | null | undefined;
  first?: number;
  after?: string | null | undefined;
}>;


export type ResultsQuery = { results: { visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ code: ProblemCode, message: string }>, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } } | null };

export type ResultSummaryQueryVariables = Exact<{
  filter?: ResultFilter | null | undefined;
}>;


export type ResultSummaryQuery = { resultSummary: { synced: boolean, visibility: Visibility, counts: { pass: number, fail: number, total: number }, policies: Array<{ policyName: string, counts: { pass: number, fail: number } }>, namespaces: Array<{ namespace: string | null, counts: { pass: number, fail: number } }> } | null };

export type ResultEventsSubscriptionVariables = Exact<{
  filter?: ResultFilter | null | undefined;
  snapshot?: boolean;
}>;


export type ResultEventsSubscription = { resultEvents: { reset: boolean, synced: boolean, events: Array<{ type: EventType, previousOutcome: Outcome | null, node: { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } } }> } };

export type CheckQueryVariables = Exact<{
  input: CheckInput;
}>;


export type CheckQuery = { check: { accepted: boolean | null, operation: AdmissionOperation, dryRun: boolean, denial: string | null, visibility: Visibility, notes: Array<string>, results: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }> } | null };

export type ImpactQueryVariables = Exact<{
  input: ImpactInput;
  first?: number;
  after?: string | null | undefined;
}>;


export type ImpactQuery = { impact: { complete: boolean, examinedCount: number, deniedCount: number, unknownCount: number, problems: Array<{ message: string }>, broken: { visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ code: ProblemCode, message: string }>, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } }, fixed: { visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ code: ProblemCode, message: string }>, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null, uid: string | null } }>, pageInfo: { hasNextPage: boolean, hasPreviousPage: boolean, startCursor: string | null, endCursor: string | null } }, byWorkload: Array<{ namespace: string | null, kind: string, name: string, brokenCount: number }>, byNamespace: Array<{ namespace: string | null, brokenCount: number, fixedCount: number }> } | null };

export type TriggerLoopListQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type TriggerLoopListQuery = { triggerLoops: { totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null }, nodes: Array<{ id: string, name: string, waitingCount: number | null, recordedCount: number | null, cache: { state: CacheState, problem: { code: ProblemCode, message: string } | null }, policy: { name: string, problems: Array<{ code: ProblemCode, message: string }> } | null }> } | null };

export class TypedDocumentString<TResult, TVariables>
  extends String
  implements DocumentTypeDecoration<TResult, TVariables>
{
  __apiType?: NonNullable<DocumentTypeDecoration<TResult, TVariables>['__apiType']>;
  private value: string;
  public __meta__?: Record<string, any> | undefined;

  constructor(value: string, __meta__?: Record<string, any> | undefined) {
    super(value);
    this.value = value;
    this.__meta__ = __meta__;
  }

  override toString(): string & DocumentTypeDecoration<TResult, TVariables> {
    return this.value;
  }
}
export const BacklogRunFieldsFragmentDoc = new TypedDocumentString(`
    fragment BacklogRunFields on BulkRun {
  id
  state
  matched
  withheld
  total
  done
  changed
  skipped
  failed
  byPolicy {
    policyKey
    count
  }
  sample {
    name
  }
  failures {
    name
    error {
      code
    }
  }
  error {
    code
  }
}
    `, {"fragmentName":"BacklogRunFields"}) as unknown as TypedDocumentString<BacklogRunFieldsFragment, unknown>;
export const LoopFieldsFragmentDoc = new TypedDocumentString(`
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}
    `, {"fragmentName":"LoopFields"}) as unknown as TypedDocumentString<LoopFieldsFragment, unknown>;
export const EntryFieldsFragmentDoc = new TypedDocumentString(`
    fragment EntryFields on GlobalContextEntry {
  ...LoopFields
  viewerCanReadData
  projections {
    name
    jmesPath
  }
  source {
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}`, {"fragmentName":"EntryFields"}) as unknown as TypedDocumentString<EntryFieldsFragment, unknown>;
export const PolicyFieldsFragmentDoc = new TypedDocumentString(`
    fragment PolicyFields on Policy {
  id
  apiVersion
  kind
  namespace
  name
  exclusion
  types
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    code
    message
  }
}
    `, {"fragmentName":"PolicyFields"}) as unknown as TypedDocumentString<PolicyFieldsFragment, unknown>;
export const ResourceFieldsFragmentDoc = new TypedDocumentString(`
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
    `, {"fragmentName":"ResourceFields"}) as unknown as TypedDocumentString<ResourceFieldsFragment, unknown>;
export const HashFieldsFragmentDoc = new TypedDocumentString(`
    fragment HashFields on ResourceHash {
  id
  key
  hash
  resource {
    ...ResourceFields
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}`, {"fragmentName":"HashFields"}) as unknown as TypedDocumentString<HashFieldsFragment, unknown>;
export const ExpiryFieldsFragmentDoc = new TypedDocumentString(`
    fragment ExpiryFields on ExpiringResource {
  id
  ttl
  expiresAt
  state
  problem {
    code
    message
  }
  resource {
    ...ResourceFields
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}`, {"fragmentName":"ExpiryFields"}) as unknown as TypedDocumentString<ExpiryFieldsFragment, unknown>;
export const RequestFieldsFragmentDoc = new TypedDocumentString(`
    fragment RequestFields on UpdateRequest {
  id
  name
  type
  state
  message
  retryCount
  createdAt
  deletedAt
  policyKey
  deletesDownstream
  policy {
    kind
    name
  }
  problem {
    code
    message
  }
  generatedResources {
    apiVersion
    kind
    namespace
    name
    uid
  }
  triggers {
    totalCount
    nodes {
      rule
      resource {
        apiVersion
        kind
        namespace
        name
        uid
      }
    }
  }
}
    `, {"fragmentName":"RequestFields"}) as unknown as TypedDocumentString<RequestFieldsFragment, unknown>;
export const ResultFragmentDoc = new TypedDocumentString(`
    fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}
    `, {"fragmentName":"Result"}) as unknown as TypedDocumentString<ResultFragment, unknown>;
export const PageFragmentDoc = new TypedDocumentString(`
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
    `, {"fragmentName":"Page"}) as unknown as TypedDocumentString<PageFragment, unknown>;
export const AResultFragmentDoc = new TypedDocumentString(`
    fragment AResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    apiVersion
    kind
    namespace
    name
    uid
  }
  outcome
  message
  path
  enforced
}
    `, {"fragmentName":"AResult"}) as unknown as TypedDocumentString<AResultFragment, unknown>;
export const ResultPageFragmentDoc = new TypedDocumentString(`
    fragment ResultPage on ResultConnection {
  ...Page
  visibility
  problems {
    code
    message
  }
  nodes {
    ...AResult
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment AResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    apiVersion
    kind
    namespace
    name
    uid
  }
  outcome
  message
  path
  enforced
}`, {"fragmentName":"ResultPage"}) as unknown as TypedDocumentString<ResultPageFragment, unknown>;
export const OverviewDocument = new TypedDocumentString(`
    query Overview {
  controllers {
    id
    writer
    cache {
      state
      problem {
        code
        message
      }
    }
  }
  globalContextEntries {
    totalCount
    synced
  }
  policies {
    totalCount
    synced
  }
  resourceHashes {
    totalCount
    synced
  }
  expiringResources {
    totalCount
    synced
  }
  updateRequests {
    totalCount
    synced
  }
}
    `) as unknown as TypedDocumentString<OverviewQuery, OverviewQueryVariables>;
export const RequestsDocument = new TypedDocumentString(`
    query Requests {
  updateRequests(first: 20) {
    totalCount
    nodes {
      id
      name
      type
      state
      retryCount
      message
      policyKey
      triggers(first: 5) {
        totalCount
        nodes {
          rule
          resource {
            kind
            namespace
            name
          }
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RequestsQuery, RequestsQueryVariables>;
export const ExpiriesDocument = new TypedDocumentString(`
    query Expiries {
  expiringResources(first: 20) {
    nodes {
      id
      resource {
        type {
          kind
        }
        namespace
        name
      }
      ttl
      expiresAt
      state
      problem {
        message
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ExpiriesQuery, ExpiriesQueryVariables>;
export const PoliciesDocument = new TypedDocumentString(`
    query Policies {
  policies(
    filter: {candidatesFor: {policyType: VALIDATE_ENFORCE, resourceType: {group: "apps", resource: "deployments"}, namespace: "shop"}}
  ) {
    nodes {
      kind
      name
      types
      rules {
        name
        autogenerated
        kindSelectors
      }
    }
  }
}
    `) as unknown as TypedDocumentString<PoliciesQuery, PoliciesQueryVariables>;
export const ContextDocument = new TypedDocumentString(`
    query Context {
  globalContextEntries {
    nodes {
      id
      cache {
        state
        problem {
          message
        }
      }
      projections {
        name
        jmesPath
      }
      data {
        refreshedAt
        objects(first: 0) {
          totalCount
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ContextQuery, ContextQueryVariables>;
export const HashesDocument = new TypedDocumentString(`
    subscription Hashes {
  resourceHashEvents {
    reset
    synced
    events {
      type
      previousHash
      node {
        hash
        resource {
          type {
            kind
          }
          namespace
          name
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<HashesSubscription, HashesSubscriptionVariables>;
export const StopDocument = new TypedDocumentString(`
    mutation Stop {
  stopControlLoops(
    input: {ids: ["controller/resource-hash"], reason: "Trying it out", dryRun: true}
  ) {
    results {
      outcome
      error {
        code
        message
      }
      node {
        id
        cache {
          state
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<StopMutation, StopMutationVariables>;
export const DiagnoseMatchDocument = new TypedDocumentString(`
    query DiagnoseMatch($input: MatchPoliciesInput!, $results: [MatchResult!], $first: Int! = 1000) {
  matchPolicies(input: $input) {
    resourceType {
      group
      resource
    }
    namespace
    name
    operation
    subresource
    synced
    appliesCount
    unknownCount
    doesNotApplyCount
    notes
    rules(results: $results, first: $first) {
      policy {
        kind
        name
      }
      rule
      autogenerated
      result
      actions
      cause
      reason
    }
  }
}
    `) as unknown as TypedDocumentString<DiagnoseMatchQuery, DiagnoseMatchQueryVariables>;
export const DiagnosePreviewDocument = new TypedDocumentString(`
    query DiagnosePreview($input: PreviewTtlInput!, $first: Int! = 100) {
  previewTtl(input: $input) {
    label {
      value
      reading
      meaning
      seconds
      expiresAt
      due
      resource {
        name
      }
    }
    policy {
      kind
      namespace
      name
      schedule
      lastRunAt
      nextRunAt
      examinedCount
      selectedCount
      unknownCount
      complete
      objects(first: $first) {
        resource {
          namespace
          name
        }
        createdAt
        result
        reason
      }
      problems {
        code
        message
      }
    }
  }
}
    `) as unknown as TypedDocumentString<DiagnosePreviewQuery, DiagnosePreviewQueryVariables>;
export const DiagnoseExpiryDocument = new TypedDocumentString(`
    query DiagnoseExpiry($object: ObjectInput!) {
  explainExpiry(object: $object) {
    resource {
      type {
        resource
      }
      namespace
      name
    }
    ttl
    expiresAt
    state
    expiringResource {
      id
      viewerCanPostpone
    }
    reasons {
      code
      message
      remedy
    }
  }
}
    `) as unknown as TypedDocumentString<DiagnoseExpiryQuery, DiagnoseExpiryQueryVariables>;
export const BacklogSummaryDocument = new TypedDocumentString(`
    query BacklogSummary {
  updateRequestSummary {
    synced
    total
    oldestCreatedAt
    oldestAgeSeconds
    growthPerMinute
    writer
    policyCount
    causeCount
    viewerCanRequeue
    viewerCanCancel
    threshold {
      limit
      assumed
      remaining
      level
      reachedAt
    }
    byPolicy {
      policyKey
      count
    }
    byType {
      type
      count
    }
    byState {
      state
      count
    }
    byCause {
      cause {
        key
        type
        explanation
        permission {
          account
          verb
          resource
        }
      }
      count
      policyKeys
      example {
        name
      }
    }
    history(minutes: 5) {
      at
      total
      estimated
    }
  }
}
    `) as unknown as TypedDocumentString<BacklogSummaryQuery, BacklogSummaryQueryVariables>;
export const BacklogPageDocument = new TypedDocumentString(`
    query BacklogPage($filter: UpdateRequestFilter, $first: Int! = 100, $after: String) {
  updateRequests(filter: $filter, first: $first, after: $after) {
    totalCount
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      name
      state
      createdAt
      viewerCanRequeue
      viewerCanCancel
      cause {
        type
      }
    }
  }
}
    `) as unknown as TypedDocumentString<BacklogPageQuery, BacklogPageQueryVariables>;
export const BacklogRunDocument = new TypedDocumentString(`
    query BacklogRun($id: ID!) {
  bulkRun(id: $id) {
    ...BacklogRunFields
  }
}
    fragment BacklogRunFields on BulkRun {
  id
  state
  matched
  withheld
  total
  done
  changed
  skipped
  failed
  byPolicy {
    policyKey
    count
  }
  sample {
    name
  }
  failures {
    name
    error {
      code
    }
  }
  error {
    code
  }
}`) as unknown as TypedDocumentString<BacklogRunQuery, BacklogRunQueryVariables>;
export const BacklogRunsDocument = new TypedDocumentString(`
    query BacklogRuns {
  bulkRuns {
    id
  }
}
    `) as unknown as TypedDocumentString<BacklogRunsQuery, BacklogRunsQueryVariables>;
export const BacklogPreviewDocument = new TypedDocumentString(`
    mutation BacklogPreview($input: PreviewBulkRunInput!) {
  previewBulkRun(input: $input) {
    run {
      ...BacklogRunFields
    }
  }
}
    fragment BacklogRunFields on BulkRun {
  id
  state
  matched
  withheld
  total
  done
  changed
  skipped
  failed
  byPolicy {
    policyKey
    count
  }
  sample {
    name
  }
  failures {
    name
    error {
      code
    }
  }
  error {
    code
  }
}`) as unknown as TypedDocumentString<BacklogPreviewMutation, BacklogPreviewMutationVariables>;
export const BacklogStartDocument = new TypedDocumentString(`
    mutation BacklogStart($input: StartBulkRunInput!) {
  startBulkRun(input: $input) {
    run {
      ...BacklogRunFields
    }
    error {
      code
    }
  }
}
    fragment BacklogRunFields on BulkRun {
  id
  state
  matched
  withheld
  total
  done
  changed
  skipped
  failed
  byPolicy {
    policyKey
    count
  }
  sample {
    name
  }
  failures {
    name
    error {
      code
    }
  }
  error {
    code
  }
}`) as unknown as TypedDocumentString<BacklogStartMutation, BacklogStartMutationVariables>;
export const BacklogCancelDocument = new TypedDocumentString(`
    mutation BacklogCancel($input: CancelBulkRunInput!) {
  cancelBulkRun(input: $input) {
    run {
      ...BacklogRunFields
    }
    error {
      code
    }
  }
}
    fragment BacklogRunFields on BulkRun {
  id
  state
  matched
  withheld
  total
  done
  changed
  skipped
  failed
  byPolicy {
    policyKey
    count
  }
  sample {
    name
  }
  failures {
    name
    error {
      code
    }
  }
  error {
    code
  }
}`) as unknown as TypedDocumentString<BacklogCancelMutation, BacklogCancelMutationVariables>;
export const BacklogProgressDocument = new TypedDocumentString(`
    subscription BacklogProgress($id: ID!) {
  bulkRunProgress(id: $id) {
    ...BacklogRunFields
  }
}
    fragment BacklogRunFields on BulkRun {
  id
  state
  matched
  withheld
  total
  done
  changed
  skipped
  failed
  byPolicy {
    policyKey
    count
  }
  sample {
    name
  }
  failures {
    name
    error {
      code
    }
  }
  error {
    code
  }
}`) as unknown as TypedDocumentString<BacklogProgressSubscription, BacklogProgressSubscriptionVariables>;
export const BacklogReportsDocument = new TypedDocumentString(`
    query BacklogReports($filter: StaleReportFilter, $scanIntervalSeconds: Int! = 3600, $first: Int! = 100, $after: String) {
  staleReports(
    filter: $filter
    scanIntervalSeconds: $scanIntervalSeconds
    first: $first
    after: $after
  ) {
    synced
    totalCount
    examinedCount
    problems {
      code
      message
    }
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      report {
        name
      }
      subject {
        name
      }
      reasons
      explanation
      reportedAt
      changedAt
    }
  }
}
    `) as unknown as TypedDocumentString<BacklogReportsQuery, BacklogReportsQueryVariables>;
export const NodeDocument = new TypedDocumentString(`
    query Node($id: ID!) {
  node(id: $id) {
    __typename
    id
  }
}
    `) as unknown as TypedDocumentString<NodeQuery, NodeQueryVariables>;
export const ServiceDocument = new TypedDocumentString(`
    query Service {
  service {
    version
    replica
    viewerName
    leader
    missingTypes
  }
}
    `) as unknown as TypedDocumentString<ServiceQuery, ServiceQueryVariables>;
export const LoopDocument = new TypedDocumentString(`
    query Loop($id: ID!) {
  node(id: $id) {
    ...LoopFields
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}`) as unknown as TypedDocumentString<LoopQuery, LoopQueryVariables>;
export const ControllersDocument = new TypedDocumentString(`
    query Controllers {
  controllers {
    ...LoopFields
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}`) as unknown as TypedDocumentString<ControllersQuery, ControllersQueryVariables>;
export const EntryDocument = new TypedDocumentString(`
    query Entry($name: String!, $projection: String) {
  globalContextEntry(name: $name) {
    ...EntryFields
    data {
      refreshedAt
      value(projection: $projection)
    }
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}
fragment EntryFields on GlobalContextEntry {
  ...LoopFields
  viewerCanReadData
  projections {
    name
    jmesPath
  }
  source {
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
  }
}`) as unknown as TypedDocumentString<EntryQuery, EntryQueryVariables>;
export const EntryObjectsDocument = new TypedDocumentString(`
    query EntryObjects($name: String!, $namespace: String, $labelSelector: String, $first: Int! = 100, $after: String) {
  globalContextEntry(name: $name) {
    data {
      objects(
        namespace: $namespace
        labelSelector: $labelSelector
        first: $first
        after: $after
      ) {
        ...Page
        nodes
      }
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}`) as unknown as TypedDocumentString<EntryObjectsQuery, EntryObjectsQueryVariables>;
export const EntryListDocument = new TypedDocumentString(`
    query EntryList($first: Int! = 100, $after: String) {
  globalContextEntries(first: $first, after: $after) {
    ...Page
    nodes {
      ...EntryFields
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}
fragment EntryFields on GlobalContextEntry {
  ...LoopFields
  viewerCanReadData
  projections {
    name
    jmesPath
  }
  source {
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
  }
}`) as unknown as TypedDocumentString<EntryListQuery, EntryListQueryVariables>;
export const PolicyDocument = new TypedDocumentString(`
    query Policy($kind: String!, $namespace: String, $name: String!) {
  policy(kind: $kind, namespace: $namespace, name: $name) {
    ...PolicyFields
  }
}
    fragment PolicyFields on Policy {
  id
  apiVersion
  kind
  namespace
  name
  exclusion
  types
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    code
    message
  }
}`) as unknown as TypedDocumentString<PolicyQuery, PolicyQueryVariables>;
export const PolicyListDocument = new TypedDocumentString(`
    query PolicyList($filter: PolicyFilter, $first: Int! = 100, $after: String) {
  policies(filter: $filter, first: $first, after: $after) {
    ...Page
    nodes {
      ...PolicyFields
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment PolicyFields on Policy {
  id
  apiVersion
  kind
  namespace
  name
  exclusion
  types
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    code
    message
  }
}`) as unknown as TypedDocumentString<PolicyListQuery, PolicyListQueryVariables>;
export const HashDocument = new TypedDocumentString(`
    query Hash($uid: String!) {
  resourceHash(uid: $uid) {
    ...HashFields
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment HashFields on ResourceHash {
  id
  key
  hash
  resource {
    ...ResourceFields
  }
}`) as unknown as TypedDocumentString<HashQuery, HashQueryVariables>;
export const HashListDocument = new TypedDocumentString(`
    query HashList($filter: ResourceFilter, $first: Int! = 100, $after: String) {
  resourceHashes(filter: $filter, first: $first, after: $after) {
    ...Page
    nodes {
      ...HashFields
    }
    edges {
      cursor
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment HashFields on ResourceHash {
  id
  key
  hash
  resource {
    ...ResourceFields
  }
}`) as unknown as TypedDocumentString<HashListQuery, HashListQueryVariables>;
export const WatcherListDocument = new TypedDocumentString(`
    query WatcherList($first: Int! = 100, $after: String) {
  hashWatchers(first: $first, after: $after) {
    ...Page
    nodes {
      ...LoopFields
      resourceHashes(first: 0) {
        totalCount
      }
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}`) as unknown as TypedDocumentString<WatcherListQuery, WatcherListQueryVariables>;
export const TtlLoopListDocument = new TypedDocumentString(`
    query TtlLoopList($first: Int! = 100, $after: String) {
  ttlControllers(first: $first, after: $after) {
    ...Page
    nodes {
      ...LoopFields
      expiringResources(first: 0) {
        totalCount
      }
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}`) as unknown as TypedDocumentString<TtlLoopListQuery, TtlLoopListQueryVariables>;
export const ExpiryListDocument = new TypedDocumentString(`
    query ExpiryList($filter: ExpiringResourceFilter, $first: Int! = 100, $after: String) {
  expiringResources(filter: $filter, first: $first, after: $after) {
    ...Page
    nodes {
      ...ExpiryFields
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment ExpiryFields on ExpiringResource {
  id
  ttl
  expiresAt
  state
  problem {
    code
    message
  }
  resource {
    ...ResourceFields
  }
}`) as unknown as TypedDocumentString<ExpiryListQuery, ExpiryListQueryVariables>;
export const RequestDocument = new TypedDocumentString(`
    query Request($name: String!) {
  updateRequest(name: $name) {
    ...RequestFields
  }
}
    fragment RequestFields on UpdateRequest {
  id
  name
  type
  state
  message
  retryCount
  createdAt
  deletedAt
  policyKey
  deletesDownstream
  policy {
    kind
    name
  }
  problem {
    code
    message
  }
  generatedResources {
    apiVersion
    kind
    namespace
    name
    uid
  }
  triggers {
    totalCount
    nodes {
      rule
      resource {
        apiVersion
        kind
        namespace
        name
        uid
      }
    }
  }
}`) as unknown as TypedDocumentString<RequestQuery, RequestQueryVariables>;
export const RequestListDocument = new TypedDocumentString(`
    query RequestList($filter: UpdateRequestFilter, $first: Int! = 100, $after: String) {
  updateRequests(filter: $filter, first: $first, after: $after) {
    ...Page
    nodes {
      ...RequestFields
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment RequestFields on UpdateRequest {
  id
  name
  type
  state
  message
  retryCount
  createdAt
  deletedAt
  policyKey
  deletesDownstream
  policy {
    kind
    name
  }
  problem {
    code
    message
  }
  generatedResources {
    apiVersion
    kind
    namespace
    name
    uid
  }
  triggers {
    totalCount
    nodes {
      rule
      resource {
        apiVersion
        kind
        namespace
        name
        uid
      }
    }
  }
}`) as unknown as TypedDocumentString<RequestListQuery, RequestListQueryVariables>;
export const RequeueLoopsDocument = new TypedDocumentString(`
    mutation RequeueLoops($input: RequeueControlLoopsInput!) {
  requeueControlLoops(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...LoopFields
      }
    }
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RequeueLoopsMutation, RequeueLoopsMutationVariables>;
export const StopLoopsDocument = new TypedDocumentString(`
    mutation StopLoops($input: StopControlLoopsInput!) {
  stopControlLoops(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...LoopFields
      }
    }
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<StopLoopsMutation, StopLoopsMutationVariables>;
export const ResumeLoopsDocument = new TypedDocumentString(`
    mutation ResumeLoops($input: ResumeControlLoopsInput!) {
  resumeControlLoops(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...LoopFields
      }
    }
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<ResumeLoopsMutation, ResumeLoopsMutationVariables>;
export const RequeueRequestsDocument = new TypedDocumentString(`
    mutation RequeueRequests($input: RequeueUpdateRequestsInput!) {
  requeueUpdateRequests(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...RequestFields
      }
    }
  }
}
    fragment RequestFields on UpdateRequest {
  id
  name
  type
  state
  message
  retryCount
  createdAt
  deletedAt
  policyKey
  deletesDownstream
  policy {
    kind
    name
  }
  problem {
    code
    message
  }
  generatedResources {
    apiVersion
    kind
    namespace
    name
    uid
  }
  triggers {
    totalCount
    nodes {
      rule
      resource {
        apiVersion
        kind
        namespace
        name
        uid
      }
    }
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RequeueRequestsMutation, RequeueRequestsMutationVariables>;
export const CancelRequestsDocument = new TypedDocumentString(`
    mutation CancelRequests($input: CancelUpdateRequestsInput!) {
  cancelUpdateRequests(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...RequestFields
      }
    }
  }
}
    fragment RequestFields on UpdateRequest {
  id
  name
  type
  state
  message
  retryCount
  createdAt
  deletedAt
  policyKey
  deletesDownstream
  policy {
    kind
    name
  }
  problem {
    code
    message
  }
  generatedResources {
    apiVersion
    kind
    namespace
    name
    uid
  }
  triggers {
    totalCount
    nodes {
      rule
      resource {
        apiVersion
        kind
        namespace
        name
        uid
      }
    }
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelRequestsMutation, CancelRequestsMutationVariables>;
export const PostponeExpiriesDocument = new TypedDocumentString(`
    mutation PostponeExpiries($input: PostponeExpiriesInput!) {
  postponeExpiries(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...ExpiryFields
      }
    }
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment ExpiryFields on ExpiringResource {
  id
  ttl
  expiresAt
  state
  problem {
    code
    message
  }
  resource {
    ...ResourceFields
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<PostponeExpiriesMutation, PostponeExpiriesMutationVariables>;
export const CancelExpiriesDocument = new TypedDocumentString(`
    mutation CancelExpiries($input: CancelExpiriesInput!) {
  cancelExpiries(input: $input) {
    dryRun
    results {
      ...Result
      node {
        ...ExpiryFields
      }
    }
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment ExpiryFields on ExpiringResource {
  id
  ttl
  expiresAt
  state
  problem {
    code
    message
  }
  resource {
    ...ResourceFields
  }
}
fragment Result on MutationResult {
  targetId
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelExpiriesMutation, CancelExpiriesMutationVariables>;
export const HashEventsDocument = new TypedDocumentString(`
    subscription HashEvents($filter: ResourceFilter, $snapshot: Boolean! = true) {
  resourceHashEvents(filter: $filter, snapshot: $snapshot) {
    reset
    synced
    events {
      type
      previousHash
      node {
        ...HashFields
      }
    }
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment HashFields on ResourceHash {
  id
  key
  hash
  resource {
    ...ResourceFields
  }
}`) as unknown as TypedDocumentString<HashEventsSubscription, HashEventsSubscriptionVariables>;
export const StatusEventsDocument = new TypedDocumentString(`
    subscription StatusEvents($filter: ControlLoopFilter, $snapshot: Boolean! = true) {
  statusEvents(filter: $filter, snapshot: $snapshot) {
    reset
    synced
    events {
      type
      node {
        ...LoopFields
      }
    }
  }
}
    fragment LoopFields on ControlLoop {
  __typename
  id
  name
  viewerCanRequeue
  viewerCanStop
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    loop {
      id
    }
    requestedAt
    requestedBy
    reason
    acknowledged
  }
  ... on Controller {
    type
    mode
    writer
  }
  ... on HashWatcher {
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
  ... on TtlController {
    writerCanDelete
    resourceType {
      group
      version
      resource
      kind
      namespaced
    }
  }
}`) as unknown as TypedDocumentString<StatusEventsSubscription, StatusEventsSubscriptionVariables>;
export const PolicyEventsDocument = new TypedDocumentString(`
    subscription PolicyEvents($filter: PolicyFilter, $snapshot: Boolean! = true) {
  policyEvents(filter: $filter, snapshot: $snapshot) {
    reset
    synced
    events {
      type
      node {
        ...PolicyFields
      }
    }
  }
}
    fragment PolicyFields on Policy {
  id
  apiVersion
  kind
  namespace
  name
  exclusion
  types
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    code
    message
  }
}`) as unknown as TypedDocumentString<PolicyEventsSubscription, PolicyEventsSubscriptionVariables>;
export const ExpiryEventsDocument = new TypedDocumentString(`
    subscription ExpiryEvents($filter: ExpiringResourceFilter, $snapshot: Boolean! = true) {
  expiringResourceEvents(filter: $filter, snapshot: $snapshot) {
    reset
    synced
    events {
      type
      node {
        ...ExpiryFields
      }
    }
  }
}
    fragment ResourceFields on Resource {
  type {
    group
    version
    resource
    kind
  }
  namespace
  name
  uid
}
fragment ExpiryFields on ExpiringResource {
  id
  ttl
  expiresAt
  state
  problem {
    code
    message
  }
  resource {
    ...ResourceFields
  }
}`) as unknown as TypedDocumentString<ExpiryEventsSubscription, ExpiryEventsSubscriptionVariables>;
export const RequestEventsDocument = new TypedDocumentString(`
    subscription RequestEvents($filter: UpdateRequestFilter, $snapshot: Boolean! = true) {
  updateRequestEvents(filter: $filter, snapshot: $snapshot) {
    reset
    synced
    events {
      type
      node {
        ...RequestFields
      }
    }
  }
}
    fragment RequestFields on UpdateRequest {
  id
  name
  type
  state
  message
  retryCount
  createdAt
  deletedAt
  policyKey
  deletesDownstream
  policy {
    kind
    name
  }
  problem {
    code
    message
  }
  generatedResources {
    apiVersion
    kind
    namespace
    name
    uid
  }
  triggers {
    totalCount
    nodes {
      rule
      resource {
        apiVersion
        kind
        namespace
        name
        uid
      }
    }
  }
}`) as unknown as TypedDocumentString<RequestEventsSubscription, RequestEventsSubscriptionVariables>;
export const PlanDocument = new TypedDocumentString(`
    query Plan($name: String!) {
  updateRequest(name: $name) {
    plan {
      writes {
        action
        resource {
          apiVersion
          kind
          namespace
          name
        }
        changes {
          path
          before
          after
        }
      }
      problems {
        code
        message
      }
      notes
    }
  }
}
    `) as unknown as TypedDocumentString<PlanQuery, PlanQueryVariables>;
export const ResultsDocument = new TypedDocumentString(`
    query Results($filter: ResultFilter, $first: Int! = 500, $after: String) {
  results(filter: $filter, first: $first, after: $after) {
    ...ResultPage
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment AResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    apiVersion
    kind
    namespace
    name
    uid
  }
  outcome
  message
  path
  enforced
}
fragment ResultPage on ResultConnection {
  ...Page
  visibility
  problems {
    code
    message
  }
  nodes {
    ...AResult
  }
}`) as unknown as TypedDocumentString<ResultsQuery, ResultsQueryVariables>;
export const ResultSummaryDocument = new TypedDocumentString(`
    query ResultSummary($filter: ResultFilter) {
  resultSummary(filter: $filter) {
    synced
    visibility
    counts {
      pass
      fail
      total
    }
    policies {
      policyName
      counts {
        pass
        fail
      }
    }
    namespaces {
      namespace
      counts {
        pass
        fail
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ResultSummaryQuery, ResultSummaryQueryVariables>;
export const ResultEventsDocument = new TypedDocumentString(`
    subscription ResultEvents($filter: ResultFilter, $snapshot: Boolean! = true) {
  resultEvents(filter: $filter, snapshot: $snapshot) {
    reset
    synced
    events {
      type
      previousOutcome
      node {
        ...AResult
      }
    }
  }
}
    fragment AResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    apiVersion
    kind
    namespace
    name
    uid
  }
  outcome
  message
  path
  enforced
}`) as unknown as TypedDocumentString<ResultEventsSubscription, ResultEventsSubscriptionVariables>;
export const CheckDocument = new TypedDocumentString(`
    query Check($input: CheckInput!) {
  check(input: $input) {
    accepted
    operation
    dryRun
    denial
    visibility
    notes
    results {
      ...AResult
    }
  }
}
    fragment AResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    apiVersion
    kind
    namespace
    name
    uid
  }
  outcome
  message
  path
  enforced
}`) as unknown as TypedDocumentString<CheckQuery, CheckQueryVariables>;
export const ImpactDocument = new TypedDocumentString(`
    query Impact($input: ImpactInput!, $first: Int! = 100, $after: String) {
  impact(input: $input) {
    complete
    examinedCount
    deniedCount
    unknownCount
    problems {
      message
    }
    broken(first: $first, after: $after) {
      ...ResultPage
    }
    fixed {
      ...ResultPage
    }
    byWorkload {
      namespace
      kind
      name
      brokenCount
    }
    byNamespace {
      namespace
      brokenCount
      fixedCount
    }
  }
}
    fragment Page on Connection {
  totalCount
  synced
  pageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
}
fragment AResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    apiVersion
    kind
    namespace
    name
    uid
  }
  outcome
  message
  path
  enforced
}
fragment ResultPage on ResultConnection {
  ...Page
  visibility
  problems {
    code
    message
  }
  nodes {
    ...AResult
  }
}`) as unknown as TypedDocumentString<ImpactQuery, ImpactQueryVariables>;
export const TriggerLoopListDocument = new TypedDocumentString(`
    query TriggerLoopList($after: String) {
  triggerLoops(first: 100, after: $after) {
    totalCount
    synced
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      id
      name
      waitingCount
      recordedCount
      cache {
        state
        problem {
          code
          message
        }
      }
      policy {
        name
        problems {
          code
          message
        }
      }
    }
  }
}
    `) as unknown as TypedDocumentString<TriggerLoopListQuery, TriggerLoopListQueryVariables>;