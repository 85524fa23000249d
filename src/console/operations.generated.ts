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

export type DriftFilter = {
  ids?: Array<string | number> | null | undefined;
  includeUncertain?: boolean | null | undefined;
  /** Of the object. The empty string matches cluster-scoped ones. */
  namespaces?: Array<string> | null | undefined;
  /** Each a name, or `namespace/name`. */
  policyNames?: Array<string> | null | undefined;
  /** Terms as in `ResourceSearch`, for the kind, `namespace/name` or the policy. */
  search?: Array<string> | null | undefined;
  /** Without ORPHANED, fewer types have to be listed. */
  states?: Array<DriftState> | null | undefined;
};

/** How an object is out of line. */
export type DriftState =
  /** It is synchronised, and differs from what its rule would make. */
  | 'DIFFERENT'
  /** A rule should have made it, and it is not there. */
  | 'MISSING'
  /** Its labels name a policy, rule or trigger that is gone. */
  | 'ORPHANED';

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

/** Values are exact. A gap in the time asked about is given whatever the other fields say. */
export type HistoryFilter = {
  /** A kind, or any name that kubectl takes for it. */
  kinds?: Array<string> | null | undefined;
  /** Of objects, or the codes of findings. */
  names?: Array<string> | null | undefined;
  /** The empty string is for what has none. */
  namespaces?: Array<string> | null | undefined;
  policyNames?: Array<string> | null | undefined;
  since?: string | null | undefined;
  types?: Array<string> | null | undefined;
  until?: string | null | undefined;
};

export type ImpactInput = {
  /** Policies, exceptions and bindings, each added or put in place of the one with its kind and name. */
  manifests: Array<unknown>;
  /** For a manifest of a namespaced kind that names none. By default `default`. */
  namespace?: string | null | undefined;
};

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

/** `TWIN_AGREES` is evidence and no proof. With `TWIN_UNPROVEN` no difference was found, but not all could be tried. */
export type MigrationState =
  | 'CONVERTIBLE'
  | 'NEEDS_PERSON'
  | 'TWIN_AGREES'
  | 'TWIN_DIFFERS'
  | 'TWIN_UNPROVEN';

export type MigrationStepName =
  | 'ADD_EXCEPTIONS'
  | 'ADD_TWIN'
  | 'COMPARE'
  | 'ENFORCE'
  | 'KEEP_OUTPUT'
  | 'REMOVE';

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

/** An error counts as a failure, unless the failure policy is `Ignore`. */
export type PolicyVerdict =
  | 'FAILS'
  | 'PASSES'
  | 'UNKNOWN';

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

export type RegenerateInput = {
  /** Check and report, but store nothing. */
  dryRun?: boolean;
  ids: Array<string | number>;
  /** For the audit log. */
  reason?: string | null | undefined;
};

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

/** How grave a finding is. */
export type Severity =
  /** Writes to the cluster fail, or something is being lost, now. */
  | 'CRITICAL'
  /** Worth knowing. It never makes `status` exit with 3. */
  | 'INFO'
  /** Kyverno is not doing what its policies say. */
  | 'WARNING';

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

/** How a request that is gone ended. */
export type UpdateRequestEnding =
  /** Its last attempt had failed. Nothing tries again. */
  | 'ABANDONED'
  /** It was completed or skipped. */
  | 'COMPLETED'
  /** It was deleted before any attempt had ended. */
  | 'REMOVED';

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

export type RequeueLoopMutationVariables = Exact<{
  input: RequeueControlLoopsInput;
}>;


export type RequeueLoopMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type StopLoopMutationVariables = Exact<{
  input: StopControlLoopsInput;
}>;


export type StopLoopMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type ResumeLoopMutationVariables = Exact<{
  input: ResumeControlLoopsInput;
}>;


export type ResumeLoopMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type RequeueRequestMutationVariables = Exact<{
  input: RequeueUpdateRequestsInput;
}>;


export type RequeueRequestMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CancelRequestMutationVariables = Exact<{
  input: CancelUpdateRequestsInput;
}>;


export type CancelRequestMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type PostponeExpiryMutationVariables = Exact<{
  input: PostponeExpiriesInput;
}>;


export type PostponeExpiryMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CancelExpiryMutationVariables = Exact<{
  input: CancelExpiriesInput;
}>;


export type CancelExpiryMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

type LoopRights_Controller_Fragment = { viewerCanRequeue: boolean, viewerCanStop: boolean };

type LoopRights_GlobalContextEntry_Fragment = { viewerCanRequeue: boolean, viewerCanStop: boolean };

type LoopRights_HashWatcher_Fragment = { viewerCanRequeue: boolean, viewerCanStop: boolean };

type LoopRights_ResultWatcher_Fragment = { viewerCanRequeue: boolean, viewerCanStop: boolean };

type LoopRights_TriggerLoop_Fragment = { viewerCanRequeue: boolean, viewerCanStop: boolean };

type LoopRights_TtlController_Fragment = { viewerCanRequeue: boolean, viewerCanStop: boolean };

export type LoopRightsFragment =
  | LoopRights_Controller_Fragment
  | LoopRights_GlobalContextEntry_Fragment
  | LoopRights_HashWatcher_Fragment
  | LoopRights_ResultWatcher_Fragment
  | LoopRights_TriggerLoop_Fragment
  | LoopRights_TtlController_Fragment
;

export type RunFragment = { id: string, action: BulkAction, state: BulkRunState, conditions: Array<string>, total: number, done: number, changed: number, skipped: number, failed: number, failures: Array<{ name: string, error: { message: string } }>, error: { message: string } | null };

export type PreviewFragment = { id: string, conditions: Array<string>, matched: number, withheld: number, total: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }> };

export type PreviewRunMutationVariables = Exact<{
  input: PreviewBulkRunInput;
}>;


export type PreviewRunMutation = { payload: { run: { id: string, conditions: Array<string>, matched: number, withheld: number, total: number, byPolicy: Array<{ policyKey: string, count: number }>, sample: Array<{ name: string }> } | null } | null };

export type StartRunMutationVariables = Exact<{
  input: StartBulkRunInput;
}>;


export type StartRunMutation = { payload: { error: { message: string } | null } | null };

export type CancelRunMutationVariables = Exact<{
  id: string | number;
}>;


export type CancelRunMutation = { payload: { error: { message: string } | null } | null };

export type RunProgressQueryVariables = Exact<{
  id: string | number;
}>;


export type RunProgressQuery = { bulkRun: { id: string, action: BulkAction, state: BulkRunState, conditions: Array<string>, total: number, done: number, changed: number, skipped: number, failed: number, failures: Array<{ name: string, error: { message: string } }>, error: { message: string } | null } | null };

export type RunsQueryVariables = Exact<{ [key: string]: never; }>;


export type RunsQuery = { bulkRuns: Array<{ id: string, action: BulkAction, state: BulkRunState, conditions: Array<string>, total: number, done: number, changed: number, skipped: number, failed: number, failures: Array<{ name: string, error: { message: string } }>, error: { message: string } | null }> | null };

export type ServiceQueryVariables = Exact<{ [key: string]: never; }>;


export type ServiceQuery = { service: { version: string, replica: string, clusterName: string | null, viewerName: string | null, missingTypes: Array<string>, cluster: { state: CacheState, since: string, problem: { message: string } | null } } };

export type StopStorageQueryVariables = Exact<{ [key: string]: never; }>;


export type StopStorageQuery = { service: { storesStops: boolean } };

export type LoopChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type LoopChangesSubscription = { statusEvents: { synced: boolean } };

export type RequestChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type RequestChangesSubscription = { updateRequestEvents: { synced: boolean } };

export type ExpiryChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type ExpiryChangesSubscription = { expiringResourceEvents: { synced: boolean } };

export type PolicyChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type PolicyChangesSubscription = { policyEvents: { synced: boolean } };

export type ResourceFragment = { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } };

export type ReferenceFragment = { kind: string | null, namespace: string | null, name: string | null };

type Loop_Controller_Fragment = { id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type Loop_GlobalContextEntry_Fragment = { id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type Loop_HashWatcher_Fragment = { id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type Loop_ResultWatcher_Fragment = { id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type Loop_TriggerLoop_Fragment = { id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type Loop_TtlController_Fragment = { id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

export type LoopFragment =
  | Loop_Controller_Fragment
  | Loop_GlobalContextEntry_Fragment
  | Loop_HashWatcher_Fragment
  | Loop_ResultWatcher_Fragment
  | Loop_TriggerLoop_Fragment
  | Loop_TtlController_Fragment
;

type Outcome_ControlLoopResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type Outcome_DriftResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type Outcome_ExpiringResourceResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type Outcome_UpdateRequestResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

export type OutcomeFragment =
  | Outcome_ControlLoopResult_Fragment
  | Outcome_DriftResult_Fragment
  | Outcome_ExpiringResourceResult_Fragment
  | Outcome_UpdateRequestResult_Fragment
;

export type DriftRowFragment = { id: string, state: DriftState, uncertain: boolean, policyName: string, rule: string | null, cause: string | null, since: string | null, resource: { kind: string | null, namespace: string | null, name: string | null }, trigger: { kind: string | null, namespace: string | null, name: string | null } | null, changes: Array<{ path: string, before: unknown, after: unknown }> };

export type DriftQueryVariables = Exact<{
  filter?: DriftFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type DriftQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, uncertainCount: number, problems: Array<{ message: string }>, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { id: string, state: DriftState, uncertain: boolean, policyName: string, rule: string | null, cause: string | null, since: string | null, resource: { kind: string | null, namespace: string | null, name: string | null }, trigger: { kind: string | null, namespace: string | null, name: string | null } | null, changes: Array<{ path: string, before: unknown, after: unknown }> } }> } | null };

export type RegenerateMutationVariables = Exact<{
  input: RegenerateInput;
}>;


export type RegenerateMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type ClusterNamesQueryVariables = Exact<{ [key: string]: never; }>;


export type ClusterNamesQuery = { clusters: Array<{ name: string }> };

export type FleetFindingsFragment = { synced: boolean, visibility: Visibility, nodes: Array<{ code: string, severity: Severity, summary: string }>, unchecked: Array<{ message: string }> };

export type FleetQueryVariables = Exact<{ [key: string]: never; }>;


export type FleetQuery = { clusters: Array<{ name: string, current: boolean, reachable: boolean, problem: { message: string } | null, findings: { synced: boolean, visibility: Visibility, nodes: Array<{ code: string, severity: Severity, summary: string }>, unchecked: Array<{ message: string }> } | null }> };

export type FleetMemberQueryVariables = Exact<{ [key: string]: never; }>;


export type FleetMemberQuery = { findings: { synced: boolean, visibility: Visibility, nodes: Array<{ code: string, severity: Severity, summary: string }>, unchecked: Array<{ message: string }> } | null };

export type EntryRowFragment = { viewerCanReadData: boolean, id: string, name: string, data: { refreshedAt: string } | null, source:
    | { __typename: 'ApiCallSource', method: string, target: string, refreshIntervalSeconds: number }
    | { __typename: 'KubernetesResourceSource', group: string, version: string, resource: string, namespace: string | null }
   | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

export type EntriesQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type EntriesQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { viewerCanReadData: boolean, id: string, name: string, data: { refreshedAt: string } | null, source:
          | { __typename: 'ApiCallSource', method: string, target: string, refreshIntervalSeconds: number }
          | { __typename: 'KubernetesResourceSource', group: string, version: string, resource: string, namespace: string | null }
         | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
            | { id: string }
            | { id: string }
            | { id: string }
            | { id: string }
            | { id: string }
            | { id: string }
           } | null } }> } | null };

export type EntryFragment = { viewerCanReadData: boolean, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, projections: Array<{ name: string, jmesPath: string }>, data: { refreshedAt: string } | null, source:
    | { __typename: 'ApiCallSource', method: string, target: string, refreshIntervalSeconds: number }
    | { __typename: 'KubernetesResourceSource', group: string, version: string, resource: string, namespace: string | null }
   | null, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

export type OneEntryQueryVariables = Exact<{
  name: string;
}>;


export type OneEntryQuery = { globalContextEntry: { viewerCanReadData: boolean, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, projections: Array<{ name: string, jmesPath: string }>, data: { refreshedAt: string } | null, source:
      | { __typename: 'ApiCallSource', method: string, target: string, refreshIntervalSeconds: number }
      | { __typename: 'KubernetesResourceSource', group: string, version: string, resource: string, namespace: string | null }
     | null, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
       } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } } | null };

export type EntryValueQueryVariables = Exact<{
  name: string;
  projection?: string | null | undefined;
}>;


export type EntryValueQuery = { globalContextEntry: { data: { value: unknown } | null } | null };

export type EntryObjectsQueryVariables = Exact<{
  name: string;
  first: number;
  after?: string | null | undefined;
}>;


export type EntryObjectsQuery = { globalContextEntry: { data: { objects: { totalCount: number, nodes: Array<unknown>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null } | null } | null };

export type HistoryRowFragment = { at: string, type: string, policyName: string | null, actor: string | null, inferred: boolean, summary: string, resource: { kind: string | null, namespace: string | null, name: string | null } | null };

export type HistoryListQueryVariables = Exact<{
  filter?: HistoryFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type HistoryListQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, edges: Array<{ cursor: string, node: { at: string, type: string, policyName: string | null, actor: string | null, inferred: boolean, summary: string, resource: { kind: string | null, namespace: string | null, name: string | null } | null } }>, pageInfo: { hasNextPage: boolean } } | null };

export type HistoryChartQueryVariables = Exact<{
  filter?: HistoryFilter | null | undefined;
  gaps?: HistoryFilter | null | undefined;
}>;


export type HistoryChartQuery = { history: { keptSince: string, problems: Array<{ message: string }>, counts: Array<{ since: string, until: string, count: number }> } | null, gaps: { nodes: Array<{ at: string, gapSince: string | null }> } | null };

export type HistoryChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type HistoryChangesSubscription = { historyEvents: Array<{ cursor: string }> };

export type MigrationRowFragment = { kind: string, namespace: string | null, name: string, state: MigrationState, notes: Array<string>, refusals: Array<{ rule: string | null, construct: string, reason: string }>, twins: Array<{ kind: string, name: string }>, steps: Array<{ step: MigrationStepName, done: boolean, advice: string }>, comparison: { notes: Array<string>, tried: Array<{ total: number }>, differences: Array<{ kind: string, namespace: string | null, name: string, operation: AdmissionOperation, object: unknown, old: { verdict: PolicyVerdict, message: string }, new: { verdict: PolicyVerdict, message: string }, changes: Array<{ path: string }> }> } | null };

export type MigrationsQueryVariables = Exact<{ [key: string]: never; }>;


export type MigrationsQuery = { migrations: { gaps: Array<string>, items: Array<{ kind: string, namespace: string | null, name: string, state: MigrationState, notes: Array<string>, refusals: Array<{ rule: string | null, construct: string, reason: string }>, twins: Array<{ kind: string, name: string }>, steps: Array<{ step: MigrationStepName, done: boolean, advice: string }>, comparison: { notes: Array<string>, tried: Array<{ total: number }>, differences: Array<{ kind: string, namespace: string | null, name: string, operation: AdmissionOperation, object: unknown, old: { verdict: PolicyVerdict, message: string }, new: { verdict: PolicyVerdict, message: string }, changes: Array<{ path: string }> }> } | null }> } | null };

export type ConversionQueryVariables = Exact<{
  stored: ObjectInput;
}>;


export type ConversionQuery = { convertPolicies: { items: Array<{ manifests: Array<unknown> }> } | null };

export type HealthQueryVariables = Exact<{ [key: string]: never; }>;


export type HealthQuery = { results: { totalCount: number } | null, controllers: Array<{ type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
       } | null }>, summary: { total: number, visibility: Visibility } | null, policies: { totalCount: number } | null, hashes: { totalCount: number } | null, expiries: { totalCount: number } | null };

export type AllFindingsFragment = { visibility: Visibility, nodes: Array<{ id: string, code: string, severity: Severity, summary: string, remedy: string | null, next: string | null, since: string | null, sinceRecorded: boolean, subjectCount: number, subjects: Array<{ kind: string | null, namespace: string | null, name: string | null }> }>, unchecked: Array<{ message: string }> };

export type FindingsQueryVariables = Exact<{ [key: string]: never; }>;


export type FindingsQuery = { findings: { visibility: Visibility, nodes: Array<{ id: string, code: string, severity: Severity, summary: string, remedy: string | null, next: string | null, since: string | null, sinceRecorded: boolean, subjectCount: number, subjects: Array<{ kind: string | null, namespace: string | null, name: string | null }> }>, unchecked: Array<{ message: string }> } | null };

export type FindingChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type FindingChangesSubscription = { findingEvents: { synced: boolean } };

export type PagingFragment = { hasNextPage: boolean, endCursor: string | null };

export type EntryLoopsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type EntryLoopsQuery = { list: { nodes: Array<{ id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type HashLoopsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type HashLoopsQuery = { list: { nodes: Array<{ id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type TtlLoopsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type TtlLoopsQuery = { list: { nodes: Array<{ id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type TriggerLoopsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type TriggerLoopsQuery = { list: { nodes: Array<{ id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

type LoopDetail_Controller_Fragment = { id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

type LoopDetail_GlobalContextEntry_Fragment = { id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

type LoopDetail_HashWatcher_Fragment = { id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

type LoopDetail_ResultWatcher_Fragment = { id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

type LoopDetail_TriggerLoop_Fragment = { id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

type LoopDetail_TtlController_Fragment = { id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } };

export type LoopDetailFragment =
  | LoopDetail_Controller_Fragment
  | LoopDetail_GlobalContextEntry_Fragment
  | LoopDetail_HashWatcher_Fragment
  | LoopDetail_ResultWatcher_Fragment
  | LoopDetail_TriggerLoop_Fragment
  | LoopDetail_TtlController_Fragment
;

export type OneLoopQueryVariables = Exact<{
  id: string | number;
}>;


export type OneLoopQuery = { node:
    | { __typename: 'Controller', type: ControllerType, mode: ControllerMode, writer: Writer, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } }
    | { __typename: 'ExpiringResource' }
    | { __typename: 'GlobalContextEntry', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } }
    | { __typename: 'HashWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } }
    | { __typename: 'Policy' }
    | { __typename: 'ResourceHash' }
    | { __typename: 'ResultWatcher', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } }
    | { __typename: 'TriggerLoop', id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } }
    | { __typename: 'TtlController', writerCanDelete: boolean | null, id: string, name: string, viewerCanRequeue: boolean, viewerCanStop: boolean, stop: { requestedBy: string | null, reason: string | null, acknowledged: boolean, requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null } }
    | { __typename: 'UpdateRequest' }
   | null };

export type PolicyRowFragment = { id: string, kind: string, namespace: string | null, name: string, types: Array<PolicyType>, exclusion: PolicyExclusion | null, problems: Array<{ message: string }> };

export type PoliciesQueryVariables = Exact<{
  filter?: PolicyFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type PoliciesQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { id: string, kind: string, namespace: string | null, name: string, types: Array<PolicyType>, exclusion: PolicyExclusion | null, problems: Array<{ message: string }> } }> } | null };

export type OnePolicyQueryVariables = Exact<{
  id: string | number;
}>;


export type OnePolicyQuery = { node:
    | { __typename: 'Controller' }
    | { __typename: 'ExpiringResource' }
    | { __typename: 'GlobalContextEntry' }
    | { __typename: 'HashWatcher' }
    | { __typename: 'Policy', apiVersion: string, id: string, kind: string, namespace: string | null, name: string, types: Array<PolicyType>, exclusion: PolicyExclusion | null, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ message: string }> }
    | { __typename: 'ResourceHash' }
    | { __typename: 'ResultWatcher' }
    | { __typename: 'TriggerLoop' }
    | { __typename: 'TtlController' }
    | { __typename: 'UpdateRequest' }
   | null };

export type RuleMatchFragment = { rule: string | null, result: MatchResult, actions: Array<RuleAction>, reason: string | null, policy: { id: string, namespace: string | null, name: string } };

export type MatchesFragment = { namespace: string | null, name: string, operation: AdmissionOperation, subresource: string | null, synced: boolean, visibility: Visibility, notes: Array<string>, appliesCount: number, unknownCount: number, doesNotApplyCount: number, resourceType: { kind: string }, rules: Array<{ rule: string | null, result: MatchResult, actions: Array<RuleAction>, reason: string | null, policy: { id: string, namespace: string | null, name: string } }> };

export type MatchQueryVariables = Exact<{
  input: MatchPoliciesInput;
}>;


export type MatchQuery = { matchPolicies: { namespace: string | null, name: string, operation: AdmissionOperation, subresource: string | null, synced: boolean, visibility: Visibility, notes: Array<string>, appliesCount: number, unknownCount: number, doesNotApplyCount: number, resourceType: { kind: string }, rules: Array<{ rule: string | null, result: MatchResult, actions: Array<RuleAction>, reason: string | null, policy: { id: string, namespace: string | null, name: string } }> } | null };

export type DeletionPreviewQueryVariables = Exact<{
  input: PreviewTtlInput;
  after?: string | null | undefined;
}>;


export type DeletionPreviewQuery = { previewTtl: { policy: { schedule: string, nextRunAt: string | null, examinedCount: number, selectedCount: number, unknownCount: number, complete: boolean, problems: Array<{ message: string }>, objects: Array<{ cursor: string, reason: string | null, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } }> } | null } | null };

export type ReportRowFragment = { reasons: Array<StaleReportReason>, explanation: string, reportedAt: string | null, changedAt: string | null, report: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } }, subject: { kind: string | null, namespace: string | null, name: string | null } | null };

export type ReportsQueryVariables = Exact<{
  filter?: StaleReportFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ReportsQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, examinedCount: number, renewingCount: number, problems: Array<{ message: string }>, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { reasons: Array<StaleReportReason>, explanation: string, reportedAt: string | null, changedAt: string | null, report: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } }, subject: { kind: string | null, namespace: string | null, name: string | null } | null } }> } | null };

export type HashRowFragment = { hash: string, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } };

export type HashEventFragment = { type: EventType, previousHash: string | null, node: { hash: string, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } } };

export type KindsNamedQueryVariables = Exact<{
  names: Array<string> | string;
}>;


export type KindsNamedQuery = { service: { kindsNamed: Array<string | null> } };

export type HashEventsSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type HashEventsSubscription = { resourceHashEvents: { reset: boolean, synced: boolean, visibility: Visibility, events: Array<{ type: EventType, previousHash: string | null, node: { hash: string, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } } }> } };

export type HashesQueryVariables = Exact<{
  filter?: ResourceFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type HashesQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { hash: string, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } } }> } | null };

export type ResultRowFragment = { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { kind: string | null, namespace: string | null, name: string | null } };

export type CountsFragment = { pass: number, fail: number, warn: number, error: number, skip: number, unknown: number, total: number };

export type ResultsQueryVariables = Exact<{
  filter?: ResultFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ResultsQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { kind: string | null, namespace: string | null, name: string | null } } }> } | null };

export type ResultSummaryQueryVariables = Exact<{
  filter?: ResultFilter | null | undefined;
}>;


export type ResultSummaryQuery = { resultSummary: { synced: boolean, visibility: Visibility, problems: Array<{ message: string }>, counts: { pass: number, fail: number, warn: number, error: number, skip: number, unknown: number, total: number }, policies: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, counts: { pass: number, fail: number, warn: number, error: number, skip: number, unknown: number, total: number } }>, namespaces: Array<{ namespace: string | null, counts: { pass: number, fail: number, warn: number, error: number, skip: number, unknown: number, total: number } }> } | null };

export type ResultChangesSubscriptionVariables = Exact<{ [key: string]: never; }>;


export type ResultChangesSubscription = { resultEvents: { synced: boolean } };

export type ResultLoopsQueryVariables = Exact<{
  after?: string | null | undefined;
}>;


export type ResultLoopsQuery = { list: { nodes: Array<{ id: string, name: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type DraftImpactSubscriptionVariables = Exact<{
  input: ImpactInput;
}>;


export type DraftImpactSubscription = { impactEvents: { done: boolean, complete: boolean, examinedCount: number, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number, workloadCount: number, problems: Array<{ message: string }>, byNamespace: Array<{ namespace: string | null, brokenCount: number, fixedCount: number, unknownCount: number }>, byWorkload: Array<{ namespace: string | null, kind: string, name: string, brokenCount: number, fixedCount: number, unknownCount: number, example: { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { kind: string | null, namespace: string | null, name: string | null } } }> } };

export type ExpiryRowFragment = { id: string, ttl: string, state: ExpiryState, expiresAt: string | null, problem: { message: string } | null, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } };

export type ExpiriesQueryVariables = Exact<{
  filter?: ExpiringResourceFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ExpiriesQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { id: string, ttl: string, state: ExpiryState, expiresAt: string | null, problem: { message: string } | null, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } } } }> } | null };

export type ExpiryCountsQueryVariables = Exact<{
  resource?: ResourceFilter | null | undefined;
  states?: Array<ExpiryState> | ExpiryState | null | undefined;
  now: string;
  minutes: string;
  hour: string;
  hours: string;
  day: string;
  week: string;
  month: string;
  ever: string;
}>;


export type ExpiryCountsQuery = { now: { totalCount: number } | null, minutes: { totalCount: number } | null, hour: { totalCount: number } | null, hours: { totalCount: number } | null, day: { totalCount: number } | null, week: { totalCount: number } | null, month: { totalCount: number } | null, ever: { totalCount: number } | null };

export type ExplanationQueryVariables = Exact<{
  object: ObjectInput;
}>;


export type ExplanationQuery = { explainExpiry: { ttl: string | null, expiresAt: string | null, state: ExpiryState | null, resource: { name: string, namespace: string | null, type: { group: string, version: string, resource: string, kind: string } }, reasons: Array<{ code: ExpiryReasonCode, message: string, remedy: string | null }>, expiringResource: { id: string, viewerCanPostpone: boolean } | null } | null };

export type CauseFragment = { key: string, type: UpdateRequestCauseType, title: string, explanation: string, remedy: string };

export type SummaryFragment = { synced: boolean, visibility: Visibility, total: number, oldestCreatedAt: string | null, growthPerMinute: number, growthEstimated: boolean, writer: Writer, causeCount: number, policyCount: number, viewerCanRequeue: boolean, viewerCanCancel: boolean, threshold: { limit: number, assumed: boolean, remaining: number, level: ThresholdLevel, reachedAt: string | null }, byCause: Array<{ count: number, oldestCreatedAt: string | null, policyKeys: Array<string>, policyCount: number, cause: { key: string, type: UpdateRequestCauseType, title: string, explanation: string, remedy: string } }>, byPolicy: Array<{ policyKey: string, count: number }>, byState: Array<{ state: UpdateRequestState, count: number }>, byType: Array<{ type: UpdateRequestType, count: number }> };

export type BacklogSummaryQueryVariables = Exact<{ [key: string]: never; }>;


export type BacklogSummaryQuery = { updateRequestSummary: { synced: boolean, visibility: Visibility, total: number, oldestCreatedAt: string | null, growthPerMinute: number, growthEstimated: boolean, writer: Writer, causeCount: number, policyCount: number, viewerCanRequeue: boolean, viewerCanCancel: boolean, threshold: { limit: number, assumed: boolean, remaining: number, level: ThresholdLevel, reachedAt: string | null }, byCause: Array<{ count: number, oldestCreatedAt: string | null, policyKeys: Array<string>, policyCount: number, cause: { key: string, type: UpdateRequestCauseType, title: string, explanation: string, remedy: string } }>, byPolicy: Array<{ policyKey: string, count: number }>, byState: Array<{ state: UpdateRequestState, count: number }>, byType: Array<{ type: UpdateRequestType, count: number }> } | null };

export type SampleFragment = { at: string, total: number, estimated: boolean };

export type BacklogHistoryQueryVariables = Exact<{
  minutes: number;
}>;


export type BacklogHistoryQuery = { updateRequestSummary: { threshold: { limit: number }, history: Array<{ at: string, total: number, estimated: boolean }> } | null };

export type RequestRowFragment = { name: string, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, ending: UpdateRequestEnding | null, cause: { type: UpdateRequestCauseType, title: string } };

export type RequestsQueryVariables = Exact<{
  filter?: UpdateRequestFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type RequestsQuery = { list: { totalCount: number, synced: boolean, visibility: Visibility, pageInfo: { hasNextPage: boolean }, edges: Array<{ cursor: string, node: { name: string, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, ending: UpdateRequestEnding | null, cause: { type: UpdateRequestCauseType, title: string } } }> } | null };

export type OneRequestQueryVariables = Exact<{
  name: string;
}>;


export type OneRequestQuery = { updateRequest: { id: string, type: UpdateRequestType, message: string | null, deletesDownstream: boolean | null, viewerCanRequeue: boolean, viewerCanCancel: boolean, name: string, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, ending: UpdateRequestEnding | null, cause: { type: UpdateRequestCauseType, title: string, key: string, explanation: string, remedy: string }, problem: { message: string } | null, policy: { id: string } | null, generatedResources: Array<{ kind: string | null, namespace: string | null, name: string | null }>, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { kind: string | null, namespace: string | null, name: string | null } }> } | null } | null };

export type WriteFragment = { action: PlannedAction, subresource: string | null, resource: { kind: string | null, namespace: string | null, name: string | null }, changes: Array<{ path: string, before: unknown, after: unknown }> };

export type RequestPlanQueryVariables = Exact<{
  name: string;
}>;


export type RequestPlanQuery = { updateRequest: { plan: { notes: Array<string>, problems: Array<{ message: string }>, writes: Array<{ action: PlannedAction, subresource: string | null, resource: { kind: string | null, namespace: string | null, name: string | null }, changes: Array<{ path: string, before: unknown, after: unknown }> }> } | null } | null };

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
export const RunFragmentDoc = new TypedDocumentString(`
    fragment Run on BulkRun {
  id
  action
  state
  conditions
  total
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      message
    }
  }
  error {
    message
  }
}
    `, {"fragmentName":"Run"}) as unknown as TypedDocumentString<RunFragment, unknown>;
export const PreviewFragmentDoc = new TypedDocumentString(`
    fragment Preview on BulkRun {
  id
  conditions
  matched
  withheld
  total
  byPolicy(first: 5) {
    policyKey
    count
  }
  sample {
    name
  }
}
    `, {"fragmentName":"Preview"}) as unknown as TypedDocumentString<PreviewFragment, unknown>;
export const OutcomeFragmentDoc = new TypedDocumentString(`
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}
    `, {"fragmentName":"Outcome"}) as unknown as TypedDocumentString<OutcomeFragment, unknown>;
export const DriftRowFragmentDoc = new TypedDocumentString(`
    fragment DriftRow on Drift {
  id
  state
  uncertain
  resource {
    kind
    namespace
    name
  }
  policyName
  rule
  trigger {
    kind
    namespace
    name
  }
  changes {
    path
    before
    after
  }
  cause
  since
}
    `, {"fragmentName":"DriftRow"}) as unknown as TypedDocumentString<DriftRowFragment, unknown>;
export const FleetFindingsFragmentDoc = new TypedDocumentString(`
    fragment FleetFindings on Findings {
  synced
  visibility
  nodes {
    code
    severity
    summary
  }
  unchecked {
    message
  }
}
    `, {"fragmentName":"FleetFindings"}) as unknown as TypedDocumentString<FleetFindingsFragment, unknown>;
export const LoopFragmentDoc = new TypedDocumentString(`
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
    `, {"fragmentName":"Loop"}) as unknown as TypedDocumentString<LoopFragment, unknown>;
export const EntryRowFragmentDoc = new TypedDocumentString(`
    fragment EntryRow on GlobalContextEntry {
  ...Loop
  viewerCanReadData
  data {
    refreshedAt
  }
  source {
    __typename
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}`, {"fragmentName":"EntryRow"}) as unknown as TypedDocumentString<EntryRowFragment, unknown>;
export const LoopRightsFragmentDoc = new TypedDocumentString(`
    fragment LoopRights on ControlLoop {
  viewerCanRequeue
  viewerCanStop
}
    `, {"fragmentName":"LoopRights"}) as unknown as TypedDocumentString<LoopRightsFragment, unknown>;
export const LoopDetailFragmentDoc = new TypedDocumentString(`
    fragment LoopDetail on ControlLoop {
  ...Loop
  ...LoopRights
  stop {
    requestedBy
    reason
    acknowledged
  }
}
    fragment LoopRights on ControlLoop {
  viewerCanRequeue
  viewerCanStop
}
fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}`, {"fragmentName":"LoopDetail"}) as unknown as TypedDocumentString<LoopDetailFragment, unknown>;
export const EntryFragmentDoc = new TypedDocumentString(`
    fragment Entry on GlobalContextEntry {
  ...EntryRow
  ...LoopDetail
  projections {
    name
    jmesPath
  }
}
    fragment LoopRights on ControlLoop {
  viewerCanRequeue
  viewerCanStop
}
fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment EntryRow on GlobalContextEntry {
  ...Loop
  viewerCanReadData
  data {
    refreshedAt
  }
  source {
    __typename
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
  }
}
fragment LoopDetail on ControlLoop {
  ...Loop
  ...LoopRights
  stop {
    requestedBy
    reason
    acknowledged
  }
}`, {"fragmentName":"Entry"}) as unknown as TypedDocumentString<EntryFragment, unknown>;
export const HistoryRowFragmentDoc = new TypedDocumentString(`
    fragment HistoryRow on HistoryEvent {
  at
  type
  resource {
    kind
    namespace
    name
  }
  policyName
  actor
  inferred
  summary
}
    `, {"fragmentName":"HistoryRow"}) as unknown as TypedDocumentString<HistoryRowFragment, unknown>;
export const MigrationRowFragmentDoc = new TypedDocumentString(`
    fragment MigrationRow on PolicyMigration {
  kind
  namespace
  name
  state
  refusals {
    rule
    construct
    reason
  }
  notes
  twins {
    kind
    name
  }
  steps {
    step
    done
    advice
  }
  comparison {
    notes
    tried {
      total
    }
    differences {
      kind
      namespace
      name
      operation
      object
      old {
        verdict
        message
      }
      new {
        verdict
        message
      }
      changes {
        path
      }
    }
  }
}
    `, {"fragmentName":"MigrationRow"}) as unknown as TypedDocumentString<MigrationRowFragment, unknown>;
export const AllFindingsFragmentDoc = new TypedDocumentString(`
    fragment AllFindings on Findings {
  visibility
  nodes {
    id
    code
    severity
    summary
    remedy
    next
    since
    sinceRecorded
    subjectCount
    subjects {
      kind
      namespace
      name
    }
  }
  unchecked {
    message
  }
}
    `, {"fragmentName":"AllFindings"}) as unknown as TypedDocumentString<AllFindingsFragment, unknown>;
export const PagingFragmentDoc = new TypedDocumentString(`
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}
    `, {"fragmentName":"Paging"}) as unknown as TypedDocumentString<PagingFragment, unknown>;
export const PolicyRowFragmentDoc = new TypedDocumentString(`
    fragment PolicyRow on Policy {
  id
  kind
  namespace
  name
  types
  exclusion
  problems {
    message
  }
}
    `, {"fragmentName":"PolicyRow"}) as unknown as TypedDocumentString<PolicyRowFragment, unknown>;
export const RuleMatchFragmentDoc = new TypedDocumentString(`
    fragment RuleMatch on RuleMatch {
  policy {
    id
    namespace
    name
  }
  rule
  result
  actions
  reason
}
    `, {"fragmentName":"RuleMatch"}) as unknown as TypedDocumentString<RuleMatchFragment, unknown>;
export const MatchesFragmentDoc = new TypedDocumentString(`
    fragment Matches on PolicyMatches {
  resourceType {
    kind
  }
  namespace
  name
  operation
  subresource
  synced
  visibility
  notes
  appliesCount
  unknownCount
  doesNotApplyCount
  rules(first: 1000) {
    ...RuleMatch
  }
}
    fragment RuleMatch on RuleMatch {
  policy {
    id
    namespace
    name
  }
  rule
  result
  actions
  reason
}`, {"fragmentName":"Matches"}) as unknown as TypedDocumentString<MatchesFragment, unknown>;
export const ResourceFragmentDoc = new TypedDocumentString(`
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
    `, {"fragmentName":"Resource"}) as unknown as TypedDocumentString<ResourceFragment, unknown>;
export const ReferenceFragmentDoc = new TypedDocumentString(`
    fragment Reference on ResourceReference {
  kind
  namespace
  name
}
    `, {"fragmentName":"Reference"}) as unknown as TypedDocumentString<ReferenceFragment, unknown>;
export const ReportRowFragmentDoc = new TypedDocumentString(`
    fragment ReportRow on StaleReport {
  report {
    ...Resource
  }
  subject {
    ...Reference
  }
  reasons
  explanation
  reportedAt
  changedAt
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
fragment Reference on ResourceReference {
  kind
  namespace
  name
}`, {"fragmentName":"ReportRow"}) as unknown as TypedDocumentString<ReportRowFragment, unknown>;
export const HashRowFragmentDoc = new TypedDocumentString(`
    fragment HashRow on ResourceHash {
  hash
  resource {
    ...Resource
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}`, {"fragmentName":"HashRow"}) as unknown as TypedDocumentString<HashRowFragment, unknown>;
export const HashEventFragmentDoc = new TypedDocumentString(`
    fragment HashEvent on ResourceHashEvent {
  type
  previousHash
  node {
    ...HashRow
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
fragment HashRow on ResourceHash {
  hash
  resource {
    ...Resource
  }
}`, {"fragmentName":"HashEvent"}) as unknown as TypedDocumentString<HashEventFragment, unknown>;
export const ResultRowFragmentDoc = new TypedDocumentString(`
    fragment ResultRow on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    kind
    namespace
    name
  }
  outcome
  message
  path
  enforced
}
    `, {"fragmentName":"ResultRow"}) as unknown as TypedDocumentString<ResultRowFragment, unknown>;
export const CountsFragmentDoc = new TypedDocumentString(`
    fragment Counts on OutcomeCounts {
  pass
  fail
  warn
  error
  skip
  unknown
  total
}
    `, {"fragmentName":"Counts"}) as unknown as TypedDocumentString<CountsFragment, unknown>;
export const ExpiryRowFragmentDoc = new TypedDocumentString(`
    fragment ExpiryRow on ExpiringResource {
  id
  ttl
  state
  expiresAt
  problem {
    message
  }
  resource {
    ...Resource
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}`, {"fragmentName":"ExpiryRow"}) as unknown as TypedDocumentString<ExpiryRowFragment, unknown>;
export const CauseFragmentDoc = new TypedDocumentString(`
    fragment Cause on UpdateRequestCause {
  key
  type
  title
  explanation
  remedy
}
    `, {"fragmentName":"Cause"}) as unknown as TypedDocumentString<CauseFragment, unknown>;
export const SummaryFragmentDoc = new TypedDocumentString(`
    fragment Summary on UpdateRequestSummary {
  synced
  visibility
  total
  oldestCreatedAt
  growthPerMinute
  growthEstimated
  writer
  threshold {
    limit
    assumed
    remaining
    level
    reachedAt
  }
  byCause {
    count
    oldestCreatedAt
    policyKeys
    policyCount
    cause {
      ...Cause
    }
  }
  causeCount
  byPolicy(first: 6) {
    policyKey
    count
  }
  policyCount
  byState {
    state
    count
  }
  byType {
    type
    count
  }
  viewerCanRequeue
  viewerCanCancel
}
    fragment Cause on UpdateRequestCause {
  key
  type
  title
  explanation
  remedy
}`, {"fragmentName":"Summary"}) as unknown as TypedDocumentString<SummaryFragment, unknown>;
export const SampleFragmentDoc = new TypedDocumentString(`
    fragment Sample on BacklogSample {
  at
  total
  estimated
}
    `, {"fragmentName":"Sample"}) as unknown as TypedDocumentString<SampleFragment, unknown>;
export const RequestRowFragmentDoc = new TypedDocumentString(`
    fragment RequestRow on UpdateRequest {
  name
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  ending
  cause {
    type
    title
  }
}
    `, {"fragmentName":"RequestRow"}) as unknown as TypedDocumentString<RequestRowFragment, unknown>;
export const WriteFragmentDoc = new TypedDocumentString(`
    fragment Write on PlannedWrite {
  action
  subresource
  resource {
    ...Reference
  }
  changes {
    path
    before
    after
  }
}
    fragment Reference on ResourceReference {
  kind
  namespace
  name
}`, {"fragmentName":"Write"}) as unknown as TypedDocumentString<WriteFragment, unknown>;
export const RequeueLoopDocument = new TypedDocumentString(`
    mutation RequeueLoop($input: RequeueControlLoopsInput!) {
  payload: requeueControlLoops(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RequeueLoopMutation, RequeueLoopMutationVariables>;
export const StopLoopDocument = new TypedDocumentString(`
    mutation StopLoop($input: StopControlLoopsInput!) {
  payload: stopControlLoops(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<StopLoopMutation, StopLoopMutationVariables>;
export const ResumeLoopDocument = new TypedDocumentString(`
    mutation ResumeLoop($input: ResumeControlLoopsInput!) {
  payload: resumeControlLoops(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<ResumeLoopMutation, ResumeLoopMutationVariables>;
export const RequeueRequestDocument = new TypedDocumentString(`
    mutation RequeueRequest($input: RequeueUpdateRequestsInput!) {
  payload: requeueUpdateRequests(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RequeueRequestMutation, RequeueRequestMutationVariables>;
export const CancelRequestDocument = new TypedDocumentString(`
    mutation CancelRequest($input: CancelUpdateRequestsInput!) {
  payload: cancelUpdateRequests(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelRequestMutation, CancelRequestMutationVariables>;
export const PostponeExpiryDocument = new TypedDocumentString(`
    mutation PostponeExpiry($input: PostponeExpiriesInput!) {
  payload: postponeExpiries(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<PostponeExpiryMutation, PostponeExpiryMutationVariables>;
export const CancelExpiryDocument = new TypedDocumentString(`
    mutation CancelExpiry($input: CancelExpiriesInput!) {
  payload: cancelExpiries(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelExpiryMutation, CancelExpiryMutationVariables>;
export const PreviewRunDocument = new TypedDocumentString(`
    mutation PreviewRun($input: PreviewBulkRunInput!) {
  payload: previewBulkRun(input: $input) {
    run {
      ...Preview
    }
  }
}
    fragment Preview on BulkRun {
  id
  conditions
  matched
  withheld
  total
  byPolicy(first: 5) {
    policyKey
    count
  }
  sample {
    name
  }
}`) as unknown as TypedDocumentString<PreviewRunMutation, PreviewRunMutationVariables>;
export const StartRunDocument = new TypedDocumentString(`
    mutation StartRun($input: StartBulkRunInput!) {
  payload: startBulkRun(input: $input) {
    error {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<StartRunMutation, StartRunMutationVariables>;
export const CancelRunDocument = new TypedDocumentString(`
    mutation CancelRun($id: ID!) {
  payload: cancelBulkRun(input: {id: $id}) {
    error {
      message
    }
  }
}
    `) as unknown as TypedDocumentString<CancelRunMutation, CancelRunMutationVariables>;
export const RunProgressDocument = new TypedDocumentString(`
    query RunProgress($id: ID!) {
  bulkRun(id: $id) {
    ...Run
  }
}
    fragment Run on BulkRun {
  id
  action
  state
  conditions
  total
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      message
    }
  }
  error {
    message
  }
}`) as unknown as TypedDocumentString<RunProgressQuery, RunProgressQueryVariables>;
export const RunsDocument = new TypedDocumentString(`
    query Runs {
  bulkRuns {
    ...Run
  }
}
    fragment Run on BulkRun {
  id
  action
  state
  conditions
  total
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      message
    }
  }
  error {
    message
  }
}`) as unknown as TypedDocumentString<RunsQuery, RunsQueryVariables>;
export const ServiceDocument = new TypedDocumentString(`
    query Service {
  service {
    version
    replica
    clusterName
    viewerName
    missingTypes
    cluster {
      state
      since
      problem {
        message
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ServiceQuery, ServiceQueryVariables>;
export const StopStorageDocument = new TypedDocumentString(`
    query StopStorage {
  service {
    storesStops
  }
}
    `) as unknown as TypedDocumentString<StopStorageQuery, StopStorageQueryVariables>;
export const LoopChangesDocument = new TypedDocumentString(`
    subscription LoopChanges {
  statusEvents(snapshot: false) {
    synced
  }
}
    `) as unknown as TypedDocumentString<LoopChangesSubscription, LoopChangesSubscriptionVariables>;
export const RequestChangesDocument = new TypedDocumentString(`
    subscription RequestChanges {
  updateRequestEvents(snapshot: false) {
    synced
  }
}
    `) as unknown as TypedDocumentString<RequestChangesSubscription, RequestChangesSubscriptionVariables>;
export const ExpiryChangesDocument = new TypedDocumentString(`
    subscription ExpiryChanges {
  expiringResourceEvents(snapshot: false) {
    synced
  }
}
    `) as unknown as TypedDocumentString<ExpiryChangesSubscription, ExpiryChangesSubscriptionVariables>;
export const PolicyChangesDocument = new TypedDocumentString(`
    subscription PolicyChanges {
  policyEvents(snapshot: false) {
    synced
  }
}
    `) as unknown as TypedDocumentString<PolicyChangesSubscription, PolicyChangesSubscriptionVariables>;
export const DriftDocument = new TypedDocumentString(`
    query Drift($filter: DriftFilter, $first: Int!, $after: String) {
  list: drift(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    uncertainCount
    problems {
      message
    }
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...DriftRow
      }
    }
  }
}
    fragment DriftRow on Drift {
  id
  state
  uncertain
  resource {
    kind
    namespace
    name
  }
  policyName
  rule
  trigger {
    kind
    namespace
    name
  }
  changes {
    path
    before
    after
  }
  cause
  since
}`) as unknown as TypedDocumentString<DriftQuery, DriftQueryVariables>;
export const RegenerateDocument = new TypedDocumentString(`
    mutation Regenerate($input: RegenerateInput!) {
  payload: regenerate(input: $input) {
    results {
      ...Outcome
    }
  }
}
    fragment Outcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RegenerateMutation, RegenerateMutationVariables>;
export const ClusterNamesDocument = new TypedDocumentString(`
    query ClusterNames {
  clusters {
    name
  }
}
    `) as unknown as TypedDocumentString<ClusterNamesQuery, ClusterNamesQueryVariables>;
export const FleetDocument = new TypedDocumentString(`
    query Fleet {
  clusters {
    name
    current
    reachable
    problem {
      message
    }
    findings {
      ...FleetFindings
    }
  }
}
    fragment FleetFindings on Findings {
  synced
  visibility
  nodes {
    code
    severity
    summary
  }
  unchecked {
    message
  }
}`) as unknown as TypedDocumentString<FleetQuery, FleetQueryVariables>;
export const FleetMemberDocument = new TypedDocumentString(`
    query FleetMember {
  findings {
    ...FleetFindings
  }
}
    fragment FleetFindings on Findings {
  synced
  visibility
  nodes {
    code
    severity
    summary
  }
  unchecked {
    message
  }
}`) as unknown as TypedDocumentString<FleetMemberQuery, FleetMemberQueryVariables>;
export const EntriesDocument = new TypedDocumentString(`
    query Entries($first: Int!, $after: String) {
  list: globalContextEntries(first: $first, after: $after) {
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...EntryRow
      }
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment EntryRow on GlobalContextEntry {
  ...Loop
  viewerCanReadData
  data {
    refreshedAt
  }
  source {
    __typename
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
  }
}`) as unknown as TypedDocumentString<EntriesQuery, EntriesQueryVariables>;
export const OneEntryDocument = new TypedDocumentString(`
    query OneEntry($name: String!) {
  globalContextEntry(name: $name) {
    ...Entry
  }
}
    fragment LoopRights on ControlLoop {
  viewerCanRequeue
  viewerCanStop
}
fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment EntryRow on GlobalContextEntry {
  ...Loop
  viewerCanReadData
  data {
    refreshedAt
  }
  source {
    __typename
    ... on ApiCallSource {
      method
      target
      refreshIntervalSeconds
    }
    ... on KubernetesResourceSource {
      group
      version
      resource
      namespace
    }
  }
}
fragment Entry on GlobalContextEntry {
  ...EntryRow
  ...LoopDetail
  projections {
    name
    jmesPath
  }
}
fragment LoopDetail on ControlLoop {
  ...Loop
  ...LoopRights
  stop {
    requestedBy
    reason
    acknowledged
  }
}`) as unknown as TypedDocumentString<OneEntryQuery, OneEntryQueryVariables>;
export const EntryValueDocument = new TypedDocumentString(`
    query EntryValue($name: String!, $projection: String) {
  globalContextEntry(name: $name) {
    data {
      value(projection: $projection)
    }
  }
}
    `) as unknown as TypedDocumentString<EntryValueQuery, EntryValueQueryVariables>;
export const EntryObjectsDocument = new TypedDocumentString(`
    query EntryObjects($name: String!, $first: Int!, $after: String) {
  globalContextEntry(name: $name) {
    data {
      objects(first: $first, after: $after) {
        totalCount
        nodes
        pageInfo {
          ...Paging
        }
      }
    }
  }
}
    fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<EntryObjectsQuery, EntryObjectsQueryVariables>;
export const HistoryListDocument = new TypedDocumentString(`
    query HistoryList($filter: HistoryFilter, $first: Int!, $after: String) {
  list: history(filter: $filter, first: $first, after: $after) {
    edges {
      cursor
      node {
        ...HistoryRow
      }
    }
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
  }
}
    fragment HistoryRow on HistoryEvent {
  at
  type
  resource {
    kind
    namespace
    name
  }
  policyName
  actor
  inferred
  summary
}`) as unknown as TypedDocumentString<HistoryListQuery, HistoryListQueryVariables>;
export const HistoryChartDocument = new TypedDocumentString(`
    query HistoryChart($filter: HistoryFilter, $gaps: HistoryFilter) {
  history(filter: $filter, first: 0) {
    keptSince
    problems {
      message
    }
    counts: spans {
      since
      until
      count
    }
  }
  gaps: history(filter: $gaps, first: 200) {
    nodes {
      at
      gapSince
    }
  }
}
    `) as unknown as TypedDocumentString<HistoryChartQuery, HistoryChartQueryVariables>;
export const HistoryChangesDocument = new TypedDocumentString(`
    subscription HistoryChanges {
  historyEvents {
    cursor
  }
}
    `) as unknown as TypedDocumentString<HistoryChangesSubscription, HistoryChangesSubscriptionVariables>;
export const MigrationsDocument = new TypedDocumentString(`
    query Migrations {
  migrations {
    items {
      ...MigrationRow
    }
    gaps
  }
}
    fragment MigrationRow on PolicyMigration {
  kind
  namespace
  name
  state
  refusals {
    rule
    construct
    reason
  }
  notes
  twins {
    kind
    name
  }
  steps {
    step
    done
    advice
  }
  comparison {
    notes
    tried {
      total
    }
    differences {
      kind
      namespace
      name
      operation
      object
      old {
        verdict
        message
      }
      new {
        verdict
        message
      }
      changes {
        path
      }
    }
  }
}`) as unknown as TypedDocumentString<MigrationsQuery, MigrationsQueryVariables>;
export const ConversionDocument = new TypedDocumentString(`
    query Conversion($stored: ObjectInput!) {
  convertPolicies(input: {stored: [$stored]}, audit: true) {
    items {
      manifests
    }
  }
}
    `) as unknown as TypedDocumentString<ConversionQuery, ConversionQueryVariables>;
export const HealthDocument = new TypedDocumentString(`
    query Health {
  results(first: 0) {
    totalCount
  }
  controllers {
    ...Loop
    ...LoopRights
    type
    mode
    writer
  }
  summary: updateRequestSummary {
    total
    visibility
  }
  policies(first: 0) {
    totalCount
  }
  hashes: resourceHashes(first: 0) {
    totalCount
  }
  expiries: expiringResources(first: 0) {
    totalCount
  }
}
    fragment LoopRights on ControlLoop {
  viewerCanRequeue
  viewerCanStop
}
fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<HealthQuery, HealthQueryVariables>;
export const FindingsDocument = new TypedDocumentString(`
    query Findings {
  findings {
    ...AllFindings
  }
}
    fragment AllFindings on Findings {
  visibility
  nodes {
    id
    code
    severity
    summary
    remedy
    next
    since
    sinceRecorded
    subjectCount
    subjects {
      kind
      namespace
      name
    }
  }
  unchecked {
    message
  }
}`) as unknown as TypedDocumentString<FindingsQuery, FindingsQueryVariables>;
export const FindingChangesDocument = new TypedDocumentString(`
    subscription FindingChanges {
  findingEvents {
    synced
  }
}
    `) as unknown as TypedDocumentString<FindingChangesSubscription, FindingChangesSubscriptionVariables>;
export const EntryLoopsDocument = new TypedDocumentString(`
    query EntryLoops($after: String) {
  list: globalContextEntries(first: 500, after: $after) {
    nodes {
      ...Loop
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<EntryLoopsQuery, EntryLoopsQueryVariables>;
export const HashLoopsDocument = new TypedDocumentString(`
    query HashLoops($after: String) {
  list: hashWatchers(first: 500, after: $after) {
    nodes {
      ...Loop
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<HashLoopsQuery, HashLoopsQueryVariables>;
export const TtlLoopsDocument = new TypedDocumentString(`
    query TtlLoops($after: String) {
  list: ttlControllers(first: 500, after: $after) {
    nodes {
      ...Loop
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<TtlLoopsQuery, TtlLoopsQueryVariables>;
export const TriggerLoopsDocument = new TypedDocumentString(`
    query TriggerLoops($after: String) {
  list: triggerLoops(first: 500, after: $after) {
    nodes {
      ...Loop
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<TriggerLoopsQuery, TriggerLoopsQueryVariables>;
export const OneLoopDocument = new TypedDocumentString(`
    query OneLoop($id: ID!) {
  node(id: $id) {
    __typename
    ...LoopDetail
    ... on Controller {
      type
      mode
      writer
    }
    ... on TtlController {
      writerCanDelete
    }
  }
}
    fragment LoopRights on ControlLoop {
  viewerCanRequeue
  viewerCanStop
}
fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment LoopDetail on ControlLoop {
  ...Loop
  ...LoopRights
  stop {
    requestedBy
    reason
    acknowledged
  }
}`) as unknown as TypedDocumentString<OneLoopQuery, OneLoopQueryVariables>;
export const PoliciesDocument = new TypedDocumentString(`
    query Policies($filter: PolicyFilter, $first: Int!, $after: String) {
  list: policies(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...PolicyRow
      }
    }
  }
}
    fragment PolicyRow on Policy {
  id
  kind
  namespace
  name
  types
  exclusion
  problems {
    message
  }
}`) as unknown as TypedDocumentString<PoliciesQuery, PoliciesQueryVariables>;
export const OnePolicyDocument = new TypedDocumentString(`
    query OnePolicy($id: ID!) {
  node(id: $id) {
    __typename
    ... on Policy {
      ...PolicyRow
      apiVersion
      rules {
        name
        autogenerated
        kindSelectors
      }
    }
  }
}
    fragment PolicyRow on Policy {
  id
  kind
  namespace
  name
  types
  exclusion
  problems {
    message
  }
}`) as unknown as TypedDocumentString<OnePolicyQuery, OnePolicyQueryVariables>;
export const MatchDocument = new TypedDocumentString(`
    query Match($input: MatchPoliciesInput!) {
  matchPolicies(input: $input) {
    ...Matches
  }
}
    fragment RuleMatch on RuleMatch {
  policy {
    id
    namespace
    name
  }
  rule
  result
  actions
  reason
}
fragment Matches on PolicyMatches {
  resourceType {
    kind
  }
  namespace
  name
  operation
  subresource
  synced
  visibility
  notes
  appliesCount
  unknownCount
  doesNotApplyCount
  rules(first: 1000) {
    ...RuleMatch
  }
}`) as unknown as TypedDocumentString<MatchQuery, MatchQueryVariables>;
export const DeletionPreviewDocument = new TypedDocumentString(`
    query DeletionPreview($input: PreviewTtlInput!, $after: String) {
  previewTtl(input: $input) {
    policy {
      schedule
      nextRunAt
      examinedCount
      selectedCount
      unknownCount
      complete
      problems {
        message
      }
      objects(results: [APPLIES, UNKNOWN], after: $after) {
        cursor
        resource {
          ...Resource
        }
        reason
      }
    }
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}`) as unknown as TypedDocumentString<DeletionPreviewQuery, DeletionPreviewQueryVariables>;
export const ReportsDocument = new TypedDocumentString(`
    query Reports($filter: StaleReportFilter, $first: Int!, $after: String) {
  list: staleReports(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    examinedCount
    renewingCount
    problems {
      message
    }
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...ReportRow
      }
    }
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
fragment Reference on ResourceReference {
  kind
  namespace
  name
}
fragment ReportRow on StaleReport {
  report {
    ...Resource
  }
  subject {
    ...Reference
  }
  reasons
  explanation
  reportedAt
  changedAt
}`) as unknown as TypedDocumentString<ReportsQuery, ReportsQueryVariables>;
export const KindsNamedDocument = new TypedDocumentString(`
    query KindsNamed($names: [String!]!) {
  service {
    kindsNamed(names: $names)
  }
}
    `) as unknown as TypedDocumentString<KindsNamedQuery, KindsNamedQueryVariables>;
export const HashEventsDocument = new TypedDocumentString(`
    subscription HashEvents {
  resourceHashEvents(snapshot: false) {
    reset
    synced
    visibility
    events {
      ...HashEvent
    }
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
fragment HashRow on ResourceHash {
  hash
  resource {
    ...Resource
  }
}
fragment HashEvent on ResourceHashEvent {
  type
  previousHash
  node {
    ...HashRow
  }
}`) as unknown as TypedDocumentString<HashEventsSubscription, HashEventsSubscriptionVariables>;
export const HashesDocument = new TypedDocumentString(`
    query Hashes($filter: ResourceFilter, $first: Int!, $after: String) {
  list: resourceHashes(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...HashRow
      }
    }
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
fragment HashRow on ResourceHash {
  hash
  resource {
    ...Resource
  }
}`) as unknown as TypedDocumentString<HashesQuery, HashesQueryVariables>;
export const ResultsDocument = new TypedDocumentString(`
    query Results($filter: ResultFilter, $first: Int!, $after: String) {
  list: results(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...ResultRow
      }
    }
  }
}
    fragment ResultRow on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    kind
    namespace
    name
  }
  outcome
  message
  path
  enforced
}`) as unknown as TypedDocumentString<ResultsQuery, ResultsQueryVariables>;
export const ResultSummaryDocument = new TypedDocumentString(`
    query ResultSummary($filter: ResultFilter) {
  resultSummary(filter: $filter) {
    synced
    visibility
    problems {
      message
    }
    counts {
      ...Counts
    }
    policies {
      policyKind
      policyNamespace
      policyName
      counts {
        ...Counts
      }
    }
    namespaces {
      namespace
      counts {
        ...Counts
      }
    }
  }
}
    fragment Counts on OutcomeCounts {
  pass
  fail
  warn
  error
  skip
  unknown
  total
}`) as unknown as TypedDocumentString<ResultSummaryQuery, ResultSummaryQueryVariables>;
export const ResultChangesDocument = new TypedDocumentString(`
    subscription ResultChanges {
  resultEvents(snapshot: false) {
    synced
  }
}
    `) as unknown as TypedDocumentString<ResultChangesSubscription, ResultChangesSubscriptionVariables>;
export const ResultLoopsDocument = new TypedDocumentString(`
    query ResultLoops($after: String) {
  list: resultWatchers(first: 500, after: $after) {
    nodes {
      ...Loop
    }
    pageInfo {
      ...Paging
    }
  }
}
    fragment Loop on ControlLoop {
  id
  name
  cache {
    state
    since
    problem {
      code
      message
    }
  }
  stop {
    requestedAt
    loop {
      id
    }
  }
}
fragment Paging on PageInfo {
  hasNextPage
  endCursor
}`) as unknown as TypedDocumentString<ResultLoopsQuery, ResultLoopsQueryVariables>;
export const DraftImpactDocument = new TypedDocumentString(`
    subscription DraftImpact($input: ImpactInput!) {
  impactEvents(input: $input) {
    done
    complete
    examinedCount
    brokenCount
    deniedCount
    fixedCount
    unknownCount
    workloadCount
    problems {
      message
    }
    byNamespace(first: 10) {
      namespace
      brokenCount
      fixedCount
      unknownCount
    }
    byWorkload(first: 500) {
      namespace
      kind
      name
      brokenCount
      fixedCount
      unknownCount
      example {
        ...ResultRow
      }
    }
  }
}
    fragment ResultRow on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    kind
    namespace
    name
  }
  outcome
  message
  path
  enforced
}`) as unknown as TypedDocumentString<DraftImpactSubscription, DraftImpactSubscriptionVariables>;
export const ExpiriesDocument = new TypedDocumentString(`
    query Expiries($filter: ExpiringResourceFilter, $first: Int!, $after: String) {
  list: expiringResources(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...ExpiryRow
      }
    }
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}
fragment ExpiryRow on ExpiringResource {
  id
  ttl
  state
  expiresAt
  problem {
    message
  }
  resource {
    ...Resource
  }
}`) as unknown as TypedDocumentString<ExpiriesQuery, ExpiriesQueryVariables>;
export const ExpiryCountsDocument = new TypedDocumentString(`
    query ExpiryCounts($resource: ResourceFilter, $states: [ExpiryState!], $now: DateTime!, $minutes: DateTime!, $hour: DateTime!, $hours: DateTime!, $day: DateTime!, $week: DateTime!, $month: DateTime!, $ever: DateTime!) {
  now: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $now}
  ) {
    totalCount
  }
  minutes: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $minutes}
  ) {
    totalCount
  }
  hour: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $hour}
  ) {
    totalCount
  }
  hours: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $hours}
  ) {
    totalCount
  }
  day: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $day}
  ) {
    totalCount
  }
  week: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $week}
  ) {
    totalCount
  }
  month: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $month}
  ) {
    totalCount
  }
  ever: expiringResources(
    first: 0
    filter: {resource: $resource, states: $states, expiresBefore: $ever}
  ) {
    totalCount
  }
}
    `) as unknown as TypedDocumentString<ExpiryCountsQuery, ExpiryCountsQueryVariables>;
export const ExplanationDocument = new TypedDocumentString(`
    query Explanation($object: ObjectInput!) {
  explainExpiry(object: $object) {
    resource {
      ...Resource
    }
    ttl
    expiresAt
    state
    reasons {
      code
      message
      remedy
    }
    expiringResource {
      id
      viewerCanPostpone
    }
  }
}
    fragment Resource on Resource {
  name
  namespace
  type {
    group
    version
    resource
    kind
  }
}`) as unknown as TypedDocumentString<ExplanationQuery, ExplanationQueryVariables>;
export const BacklogSummaryDocument = new TypedDocumentString(`
    query BacklogSummary {
  updateRequestSummary {
    ...Summary
  }
}
    fragment Cause on UpdateRequestCause {
  key
  type
  title
  explanation
  remedy
}
fragment Summary on UpdateRequestSummary {
  synced
  visibility
  total
  oldestCreatedAt
  growthPerMinute
  growthEstimated
  writer
  threshold {
    limit
    assumed
    remaining
    level
    reachedAt
  }
  byCause {
    count
    oldestCreatedAt
    policyKeys
    policyCount
    cause {
      ...Cause
    }
  }
  causeCount
  byPolicy(first: 6) {
    policyKey
    count
  }
  policyCount
  byState {
    state
    count
  }
  byType {
    type
    count
  }
  viewerCanRequeue
  viewerCanCancel
}`) as unknown as TypedDocumentString<BacklogSummaryQuery, BacklogSummaryQueryVariables>;
export const BacklogHistoryDocument = new TypedDocumentString(`
    query BacklogHistory($minutes: Int!) {
  updateRequestSummary {
    threshold {
      limit
    }
    history(minutes: $minutes) {
      ...Sample
    }
  }
}
    fragment Sample on BacklogSample {
  at
  total
  estimated
}`) as unknown as TypedDocumentString<BacklogHistoryQuery, BacklogHistoryQueryVariables>;
export const RequestsDocument = new TypedDocumentString(`
    query Requests($filter: UpdateRequestFilter, $first: Int!, $after: String) {
  list: updateRequests(filter: $filter, first: $first, after: $after) {
    totalCount
    synced
    visibility
    pageInfo {
      hasNextPage
    }
    edges {
      cursor
      node {
        ...RequestRow
      }
    }
  }
}
    fragment RequestRow on UpdateRequest {
  name
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  ending
  cause {
    type
    title
  }
}`) as unknown as TypedDocumentString<RequestsQuery, RequestsQueryVariables>;
export const OneRequestDocument = new TypedDocumentString(`
    query OneRequest($name: String!) {
  updateRequest(name: $name) {
    ...RequestRow
    id
    type
    message
    deletesDownstream
    viewerCanRequeue
    viewerCanCancel
    cause {
      ...Cause
    }
    problem {
      message
    }
    policy {
      id
    }
    generatedResources {
      ...Reference
    }
    triggers(first: 500) {
      totalCount
      nodes {
        rule
        resource {
          ...Reference
        }
      }
    }
  }
}
    fragment Reference on ResourceReference {
  kind
  namespace
  name
}
fragment Cause on UpdateRequestCause {
  key
  type
  title
  explanation
  remedy
}
fragment RequestRow on UpdateRequest {
  name
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  ending
  cause {
    type
    title
  }
}`) as unknown as TypedDocumentString<OneRequestQuery, OneRequestQueryVariables>;
export const RequestPlanDocument = new TypedDocumentString(`
    query RequestPlan($name: String!) {
  updateRequest(name: $name) {
    plan {
      notes
      problems {
        message
      }
      writes {
        ...Write
      }
    }
  }
}
    fragment Reference on ResourceReference {
  kind
  namespace
  name
}
fragment Write on PlannedWrite {
  action
  subresource
  resource {
    ...Reference
  }
  changes {
    path
    before
    after
  }
}`) as unknown as TypedDocumentString<RequestPlanQuery, RequestPlanQueryVariables>;