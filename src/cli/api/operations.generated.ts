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

/** `AGREE` is evidence and no proof. With `UNKNOWN` no difference was found, but there are gaps. */
export type Agreement =
  | 'AGREE'
  | 'DIFFER'
  | 'UNKNOWN';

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

export type ComparisonInput = {
  /** For whatever is namespaced and names none. By default `default`. */
  namespace?: string | null | undefined;
  new: PolicySourceInput;
  /** Manifests to try as well. */
  objects?: Array<unknown> | null | undefined;
  old: PolicySourceInput;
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

/** What deletes an object. */
export type DeletionCause =
  /** A ClusterCleanupPolicy or CleanupPolicy. */
  | 'CLEANUP_POLICY'
  /** A DeletingPolicy or NamespacedDeletingPolicy. */
  | 'DELETING_POLICY'
  /** The deletion of its namespace. It is listed only if something will delete that. */
  | 'NAMESPACE'
  /** The garbage collector, once its owners are gone. */
  | 'OWNER'
  /** It is synchronised output, and goes with its trigger. */
  | 'TRIGGER'
  /** Its own TTL label. */
  | 'TTL_LABEL';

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

export type InventorySubject =
  | 'EXCEPTIONS'
  | 'POLICIES'
  | 'VERSION';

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

/** At most one of `manifests` and `stored`. With neither, it means all in the cluster that the caller may list. */
export type MigrationInput = {
  /** Classic policies and exceptions, with any twins. */
  manifests?: Array<unknown> | null | undefined;
  /** For whatever is namespaced and names none. By default `default`. */
  namespace?: string | null | undefined;
  /** Classic ones in the cluster. A policy brings its exceptions along. */
  stored?: Array<ObjectInput> | null | undefined;
};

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

/** Made from the fields that the rules name, given by the caller, or listed from the cluster. */
export type ObjectSource =
  | 'CLUSTER'
  | 'DERIVED'
  | 'GIVEN';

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

/** One of the two fields. Exceptions and bindings in the cluster count too, as far as the caller may list them. */
export type PolicySourceInput = {
  /** Policies, with any exceptions and bindings. */
  manifests?: Array<unknown> | null | undefined;
  /** A policy in the cluster. */
  stored?: ObjectInput | null | undefined;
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

type CliPage_CachedObjectConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_DriftConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_ExpiringResourceConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_GlobalContextEntryConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_HashWatcherConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_HistoryConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_PolicyConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_ResourceHashConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_ResultConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_ResultWatcherConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_StaleReportConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_TriggerLoopConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_TtlControllerConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_UpdateRequestConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

type CliPage_UpdateRequestTriggerConnection_Fragment = { visibility: Visibility, totalCount: number, synced: boolean, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

export type CliPageFragment =
  | CliPage_CachedObjectConnection_Fragment
  | CliPage_DriftConnection_Fragment
  | CliPage_ExpiringResourceConnection_Fragment
  | CliPage_GlobalContextEntryConnection_Fragment
  | CliPage_HashWatcherConnection_Fragment
  | CliPage_HistoryConnection_Fragment
  | CliPage_PolicyConnection_Fragment
  | CliPage_ResourceHashConnection_Fragment
  | CliPage_ResultConnection_Fragment
  | CliPage_ResultWatcherConnection_Fragment
  | CliPage_StaleReportConnection_Fragment
  | CliPage_TriggerLoopConnection_Fragment
  | CliPage_TtlControllerConnection_Fragment
  | CliPage_UpdateRequestConnection_Fragment
  | CliPage_UpdateRequestTriggerConnection_Fragment
;

export type CliProblemFragment = { code: ProblemCode, message: string };

export type CliResourceFragment = { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } };

export type CliReferenceFragment = { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null };

type CliOutcome_ControlLoopResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type CliOutcome_DriftResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type CliOutcome_ExpiringResourceResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

type CliOutcome_UpdateRequestResult_Fragment = { outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null };

export type CliOutcomeFragment =
  | CliOutcome_ControlLoopResult_Fragment
  | CliOutcome_DriftResult_Fragment
  | CliOutcome_ExpiringResourceResult_Fragment
  | CliOutcome_UpdateRequestResult_Fragment
;

type CliLoop_Controller_Fragment = { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type CliLoop_GlobalContextEntry_Fragment = { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type CliLoop_HashWatcher_Fragment = { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type CliLoop_ResultWatcher_Fragment = { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type CliLoop_TriggerLoop_Fragment = { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

type CliLoop_TtlController_Fragment = { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

export type CliLoopFragment =
  | CliLoop_Controller_Fragment
  | CliLoop_GlobalContextEntry_Fragment
  | CliLoop_HashWatcher_Fragment
  | CliLoop_ResultWatcher_Fragment
  | CliLoop_TriggerLoop_Fragment
  | CliLoop_TtlController_Fragment
;

export type CliEntryFragment = { name: string, viewerCanReadData: boolean, id: string, source:
    | { __typename: 'ApiCallSource', method: string, target: string, refreshIntervalSeconds: number }
    | { __typename: 'KubernetesResourceSource', group: string, version: string, resource: string, namespace: string | null }
   | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
      | { id: string }
     } | null };

export type ControllersQueryVariables = Exact<{ [key: string]: never; }>;


export type ControllersQuery = { controllers: Array<{ type: ControllerType, mode: ControllerMode, writer: Writer, id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
       } | null }> };

export type LoopQueryVariables = Exact<{
  id: string | number;
}>;


export type LoopQuery = { node:
    | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }
    | Record<PropertyKey, never>
   | null };

export type EntryLoopsQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type EntryLoopsQuery = { globalContextEntries: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type EntriesQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type EntriesQuery = { globalContextEntries: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ name: string, viewerCanReadData: boolean, id: string, data: { refreshedAt: string } | null, source:
        | { __typename: 'ApiCallSource', method: string, target: string, refreshIntervalSeconds: number }
        | { __typename: 'KubernetesResourceSource', group: string, version: string, resource: string, namespace: string | null }
       | null, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type HashLoopsQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type HashLoopsQuery = { hashWatchers: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type TtlLoopsQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type TtlLoopsQuery = { ttlControllers: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type TriggerLoopsQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type TriggerLoopsQuery = { triggerLoops: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type LoopEventsSubscriptionVariables = Exact<{
  filter?: ControlLoopFilter | null | undefined;
  snapshot: boolean;
}>;


export type LoopEventsSubscription = { batch: { visibility: Visibility, reset: boolean, synced: boolean, events: Array<{ type: EventType, node:
        | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
        | { id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
              | { id: string }
             } | null }
       }> } };

export type StopLoopsMutationVariables = Exact<{
  input: StopControlLoopsInput;
}>;


export type StopLoopsMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type ResumeLoopsMutationVariables = Exact<{
  input: ResumeControlLoopsInput;
}>;


export type ResumeLoopsMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type RequeueLoopsMutationVariables = Exact<{
  input: RequeueControlLoopsInput;
}>;


export type RequeueLoopsMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CliPolicyFragment = { kind: string, namespace: string | null, name: string, types: Array<PolicyType>, exclusion: PolicyExclusion | null, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> };

export type PoliciesQueryVariables = Exact<{
  filter?: PolicyFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type PoliciesQuery = { policies: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ kind: string, namespace: string | null, name: string, types: Array<PolicyType>, exclusion: PolicyExclusion | null, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type PolicyEventsSubscriptionVariables = Exact<{
  filter?: PolicyFilter | null | undefined;
  snapshot: boolean;
}>;


export type PolicyEventsSubscription = { batch: { visibility: Visibility, reset: boolean, synced: boolean, events: Array<{ type: EventType, node: { kind: string, namespace: string | null, name: string, types: Array<PolicyType>, exclusion: PolicyExclusion | null, rules: Array<{ name: string, autogenerated: boolean, kindSelectors: Array<string> }>, problems: Array<{ code: ProblemCode, message: string }> } }> } };

export type CliHashFragment = { hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } };

export type HashesQueryVariables = Exact<{
  filter?: ResourceFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type HashesQuery = { resourceHashes: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type HashEventsSubscriptionVariables = Exact<{
  filter?: ResourceFilter | null | undefined;
  snapshot: boolean;
}>;


export type HashEventsSubscription = { batch: { visibility: Visibility, reset: boolean, synced: boolean, events: Array<{ type: EventType, previousHash: string | null, node: { hash: string, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } } }> } };

export type CliExpiryFragment = { id: string, ttl: string, state: ExpiryState, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, problem: { code: ProblemCode, message: string } | null };

export type ExpiriesQueryVariables = Exact<{
  filter?: ExpiringResourceFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ExpiriesQuery = { expiringResources: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ id: string, ttl: string, state: ExpiryState, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, problem: { code: ProblemCode, message: string } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type ExpiryEventsSubscriptionVariables = Exact<{
  filter?: ExpiringResourceFilter | null | undefined;
  snapshot: boolean;
}>;


export type ExpiryEventsSubscription = { batch: { visibility: Visibility, reset: boolean, synced: boolean, events: Array<{ type: EventType, node: { id: string, ttl: string, state: ExpiryState, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, problem: { code: ProblemCode, message: string } | null } }> } };

export type PostponeExpiriesMutationVariables = Exact<{
  input: PostponeExpiriesInput;
}>;


export type PostponeExpiriesMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CancelExpiriesMutationVariables = Exact<{
  input: CancelExpiriesInput;
}>;


export type CancelExpiriesMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CliCauseFragment = { key: string, type: UpdateRequestCauseType, explanation: string, remedy: string, permission: { account: string, verb: string, resource: string } | null };

export type CliRequestFragment = { ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType } };

export type RequestsQueryVariables = Exact<{
  filter?: UpdateRequestFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type RequestsQuery = { updateRequests: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type RequestQueryVariables = Exact<{
  name: string;
}>;


export type RequestQuery = { updateRequest: { ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType } } | null };

export type RequestDetailsQueryVariables = Exact<{
  name: string;
}>;


export type RequestDetailsQuery = { updateRequest: { deletesDownstream: boolean | null, ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType, explanation: string, remedy: string, permission: { account: string, verb: string, resource: string } | null }, problem: { code: ProblemCode, message: string } | null, triggers: { totalCount: number, nodes: Array<{ rule: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }> } | null, plan: { notes: Array<string>, problems: Array<{ code: ProblemCode, message: string }>, writes: Array<{ action: PlannedAction, subresource: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }, changes: Array<{ path: string, before: unknown, after: unknown }> }> } | null } | null };

export type RequestEventsSubscriptionVariables = Exact<{
  filter?: UpdateRequestFilter | null | undefined;
  snapshot: boolean;
}>;


export type RequestEventsSubscription = { batch: { visibility: Visibility, reset: boolean, synced: boolean, events: Array<{ type: EventType, node: { ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType } } }> } };

export type RequeueRequestsMutationVariables = Exact<{
  input: RequeueUpdateRequestsInput;
}>;


export type RequeueRequestsMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CancelRequestsMutationVariables = Exact<{
  input: CancelUpdateRequestsInput;
}>;


export type CancelRequestsMutation = { payload: { results: Array<{ outcome: MutationOutcome, node: { heldBy: Array<string> } | null, error: { code: UserErrorCode, message: string } | null }> } | null };

export type CliBacklogFragment = { visibility: Visibility, synced: boolean, total: number, oldestCreatedAt: string | null, growthPerMinute: number, growthEstimated: boolean, writer: Writer, policyCount: number, causeCount: number, threshold: { limit: number, assumed: boolean, remaining: number, level: ThresholdLevel, reachedAt: string | null }, byState: Array<{ state: UpdateRequestState, count: number }>, byType: Array<{ type: UpdateRequestType, count: number }>, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, byCause: Array<{ count: number, oldestCreatedAt: string | null, policyKeys: Array<string>, policyCount: number, cause: { key: string, type: UpdateRequestCauseType, explanation: string, remedy: string, permission: { account: string, verb: string, resource: string } | null }, example: { name: string } | null }> };

export type BacklogQueryVariables = Exact<{ [key: string]: never; }>;


export type BacklogQuery = { updateRequestSummary: { visibility: Visibility, synced: boolean, total: number, oldestCreatedAt: string | null, growthPerMinute: number, growthEstimated: boolean, writer: Writer, policyCount: number, causeCount: number, threshold: { limit: number, assumed: boolean, remaining: number, level: ThresholdLevel, reachedAt: string | null }, byState: Array<{ state: UpdateRequestState, count: number }>, byType: Array<{ type: UpdateRequestType, count: number }>, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, byCause: Array<{ count: number, oldestCreatedAt: string | null, policyKeys: Array<string>, policyCount: number, cause: { key: string, type: UpdateRequestCauseType, explanation: string, remedy: string, permission: { account: string, verb: string, resource: string } | null }, example: { name: string } | null }> } | null };

export type CliRunFragment = { id: string, action: BulkAction, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode, message: string } }>, error: { code: UserErrorCode, message: string } | null };

export type PreviewRunMutationVariables = Exact<{
  input: PreviewBulkRunInput;
}>;


export type PreviewRunMutation = { payload: { run: { id: string, action: BulkAction, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode, message: string } }>, error: { code: UserErrorCode, message: string } | null } | null, error: { code: UserErrorCode, message: string } | null } | null };

export type StartRunMutationVariables = Exact<{
  input: StartBulkRunInput;
}>;


export type StartRunMutation = { payload: { run: { id: string, action: BulkAction, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode, message: string } }>, error: { code: UserErrorCode, message: string } | null } | null, error: { code: UserErrorCode, message: string } | null } | null };

export type CancelRunMutationVariables = Exact<{
  input: CancelBulkRunInput;
}>;


export type CancelRunMutation = { payload: { run: { id: string, action: BulkAction, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode, message: string } }>, error: { code: UserErrorCode, message: string } | null } | null, error: { code: UserErrorCode, message: string } | null } | null };

export type RunQueryVariables = Exact<{
  id: string | number;
}>;


export type RunQuery = { bulkRun: { id: string, action: BulkAction, state: BulkRunState, matched: number, withheld: number, total: number, done: number, changed: number, skipped: number, failed: number, byPolicy: Array<{ policyKey: string, count: number, oldestCreatedAt: string }>, sample: Array<{ name: string }>, failures: Array<{ name: string, error: { code: UserErrorCode, message: string } }>, error: { code: UserErrorCode, message: string } | null } | null };

export type CliFindingFragment = { id: string, code: string, severity: Severity, summary: string, remedy: string | null, manifest: string | null, next: string | null, since: string | null, sinceRecorded: boolean, subjectCount: number, subjects: Array<{ uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }> };

export type StatusQueryVariables = Exact<{ [key: string]: never; }>;


export type StatusQuery = { clusters: Array<{ name: string, current: boolean }>, findings: { visibility: Visibility, nodes: Array<{ id: string, code: string, severity: Severity, summary: string, remedy: string | null, manifest: string | null, next: string | null, since: string | null, sinceRecorded: boolean, subjectCount: number, subjects: Array<{ uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }> }>, unchecked: Array<{ code: ProblemCode, message: string }> } | null, policies: { totalCount: number } | null, service: { version: string, replica: string, leader: boolean, viewerName: string | null, missingTypes: Array<string> }, controllers: Array<{ type: ControllerType, mode: ControllerMode, writer: Writer, id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
        | { id: string }
       } | null }>, expiries: { totalCount: number } | null, backlog: { total: number, visibility: Visibility } | null };

export type CliStaleReportFragment = { reasons: Array<StaleReportReason>, explanation: string, reportedAt: string | null, changedAt: string | null, report: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, subject: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null };

export type StaleReportsQueryVariables = Exact<{
  filter?: StaleReportFilter | null | undefined;
  scanIntervalSeconds?: number | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type StaleReportsQuery = { staleReports: { examinedCount: number, renewingCount: number, visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ code: ProblemCode, message: string }>, nodes: Array<{ reasons: Array<StaleReportReason>, explanation: string, reportedAt: string | null, changedAt: string | null, report: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, subject: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type CliMatchesFragment = { visibility: Visibility, namespace: string | null, name: string, operation: AdmissionOperation, subresource: string | null, synced: boolean, appliesCount: number, unknownCount: number, doesNotApplyCount: number, notes: Array<string>, type: { group: string, version: string, kind: string, resource: string }, rules: Array<{ rule: string | null, autogenerated: boolean, result: MatchResult, actions: Array<RuleAction>, cause: MatchCause | null, reason: string | null, policy: { kind: string, namespace: string | null, name: string } }> };

export type MatchQueryVariables = Exact<{
  input: MatchPoliciesInput;
}>;


export type MatchQuery = { matchPolicies: { visibility: Visibility, namespace: string | null, name: string, operation: AdmissionOperation, subresource: string | null, synced: boolean, appliesCount: number, unknownCount: number, doesNotApplyCount: number, notes: Array<string>, type: { group: string, version: string, kind: string, resource: string }, rules: Array<{ rule: string | null, autogenerated: boolean, result: MatchResult, actions: Array<RuleAction>, cause: MatchCause | null, reason: string | null, policy: { kind: string, namespace: string | null, name: string } }> } | null };

export type FindObjectQueryVariables = Exact<{
  object: ObjectInput;
}>;


export type FindObjectQuery = { explainExpiry: { resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } } | null };

export type CliExplanationFragment = { ttl: string | null, state: ExpiryState | null, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, reasons: Array<{ code: ExpiryReasonCode, message: string, remedy: string | null }> };

export type ExplainExpiryQueryVariables = Exact<{
  object: ObjectInput;
}>;


export type ExplainExpiryQuery = { explainExpiry: { ttl: string | null, state: ExpiryState | null, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, reasons: Array<{ code: ExpiryReasonCode, message: string, remedy: string | null }> } | null };

export type CliStoryFragment = { gaps: Array<string>, results: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, origin: { policyName: string, rule: string | null, synchronized: boolean | null, policy: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, trigger: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, source: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null } | null, outputs: Array<{ policyName: string, rule: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, requests: Array<{ ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType } }>, drift: Array<{ id: string, state: DriftState, uncertain: boolean, policyKind: string | null, policyName: string, rule: string | null, cause: string | null, since: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }, trigger: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, changes: Array<{ path: string, before: unknown, after: unknown }> }>, matches: { synced: boolean, visibility: Visibility, notes: Array<string>, rules: Array<{ rule: string | null, result: MatchResult, actions: Array<RuleAction>, reason: string | null, policy: { kind: string, namespace: string | null, name: string } }> } | null, report: { staleness: string | null, results: Array<{ policy: string, rule: string | null, result: string, message: string | null, at: string | null }> } | null, deletions: Array<{ cause: DeletionCause, at: string | null, certain: boolean, message: string, by: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null }>, expiry: { ttl: string | null, state: ExpiryState | null, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, reasons: Array<{ code: ExpiryReasonCode, message: string, remedy: string | null }> } };

export type ExplainObjectQueryVariables = Exact<{
  object: ObjectInput;
}>;


export type ExplainObjectQuery = { explainObject: { gaps: Array<string>, results: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, origin: { policyName: string, rule: string | null, synchronized: boolean | null, policy: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, trigger: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, source: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null } | null, outputs: Array<{ policyName: string, rule: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, requests: Array<{ ending: UpdateRequestEnding | null, heldBy: Array<string>, id: string, name: string, type: UpdateRequestType, policyKey: string, state: UpdateRequestState, retryCount: number, createdAt: string, deletedAt: string | null, message: string | null, cause: { key: string, type: UpdateRequestCauseType } }>, drift: Array<{ id: string, state: DriftState, uncertain: boolean, policyKind: string | null, policyName: string, rule: string | null, cause: string | null, since: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }, trigger: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, changes: Array<{ path: string, before: unknown, after: unknown }> }>, matches: { synced: boolean, visibility: Visibility, notes: Array<string>, rules: Array<{ rule: string | null, result: MatchResult, actions: Array<RuleAction>, reason: string | null, policy: { kind: string, namespace: string | null, name: string } }> } | null, report: { staleness: string | null, results: Array<{ policy: string, rule: string | null, result: string, message: string | null, at: string | null }> } | null, deletions: Array<{ cause: DeletionCause, at: string | null, certain: boolean, message: string, by: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null }>, expiry: { ttl: string | null, state: ExpiryState | null, expiresAt: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, reasons: Array<{ code: ExpiryReasonCode, message: string, remedy: string | null }> } } | null };

export type CliDriftFragment = { id: string, state: DriftState, uncertain: boolean, policyKind: string | null, policyName: string, rule: string | null, cause: string | null, since: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }, trigger: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, changes: Array<{ path: string, before: unknown, after: unknown }> };

export type DriftQueryVariables = Exact<{
  filter?: DriftFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type DriftQuery = { drift: { uncertainCount: number, visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ code: ProblemCode, message: string }>, nodes: Array<{ id: string, state: DriftState, uncertain: boolean, policyKind: string | null, policyName: string, rule: string | null, cause: string | null, since: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }, trigger: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null, changes: Array<{ path: string, before: unknown, after: unknown }> }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type RegenerateMutationVariables = Exact<{
  input: RegenerateInput;
}>;


export type RegenerateMutation = { payload: { results: Array<{ outcome: MutationOutcome, error: { code: UserErrorCode, message: string } | null }> } | null };

export type ServedKindsQueryVariables = Exact<{
  names: Array<string> | string;
}>;


export type ServedKindsQuery = { service: { kindsNamed: Array<string | null> } };

export type PreviewLabelQueryVariables = Exact<{
  input: PreviewTtlInput;
}>;


export type PreviewLabelQuery = { previewTtl: { label: { value: string | null, reading: TtlReading, meaning: string, seconds: number | null, expiresAt: string | null, due: boolean, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } | null } | null } | null };

export type CliDeletionFragment = { kind: string, namespace: string | null, name: string, schedule: string, lastRunAt: string | null, nextRunAt: string | null, examinedCount: number, selectedCount: number, unknownCount: number, complete: boolean, problems: Array<{ code: ProblemCode, message: string }>, objects: Array<{ cursor: string, createdAt: string | null, result: MatchResult, reason: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } }> };

export type PreviewDeletionQueryVariables = Exact<{
  input: PreviewTtlInput;
  first: number;
  after?: string | null | undefined;
}>;


export type PreviewDeletionQuery = { previewTtl: { policy: { kind: string, namespace: string | null, name: string, schedule: string, lastRunAt: string | null, nextRunAt: string | null, examinedCount: number, selectedCount: number, unknownCount: number, complete: boolean, problems: Array<{ code: ProblemCode, message: string }>, objects: Array<{ cursor: string, createdAt: string | null, result: MatchResult, reason: string | null, resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } } }> } | null } | null };

export type FindExpiryQueryVariables = Exact<{
  object: ObjectInput;
}>;


export type FindExpiryQuery = { explainExpiry: { resource: { namespace: string | null, name: string, uid: string, type: { group: string, version: string, kind: string, resource: string } }, expiringResource: { id: string, expiresAt: string | null } | null, reasons: Array<{ message: string }> } | null };

export type CliResultFragment = { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } };

export type CliResultPageFragment = { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } };

export type ResultLoopsQueryVariables = Exact<{
  first: number;
  after?: string | null | undefined;
}>;


export type ResultLoopsQuery = { resultWatchers: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ id: string, cache: { state: CacheState, since: string, problem: { code: ProblemCode, message: string } | null }, stop: { requestedAt: string, requestedBy: string | null, reason: string | null, acknowledged: boolean, loop:
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
          | { id: string }
         } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type ResultsQueryVariables = Exact<{
  filter?: ResultFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type ResultsQuery = { results: { visibility: Visibility, totalCount: number, synced: boolean, problems: Array<{ message: string }>, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } | null };

export type ResultEventsSubscriptionVariables = Exact<{
  filter?: ResultFilter | null | undefined;
  snapshot: boolean;
}>;


export type ResultEventsSubscription = { batch: { visibility: Visibility, reset: boolean, synced: boolean, events: Array<{ type: EventType, previousOutcome: Outcome | null, node: { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } } }> } };

export type CliCheckFragment = { accepted: boolean | null, operation: AdmissionOperation, namespace: string | null, dryRun: boolean, denial: string | null, synced: boolean, visibility: Visibility, notes: Array<string>, results: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }> };

export type CheckQueryVariables = Exact<{
  input: CheckInput;
}>;


export type CheckQuery = { check: { accepted: boolean | null, operation: AdmissionOperation, namespace: string | null, dryRun: boolean, denial: string | null, synced: boolean, visibility: Visibility, notes: Array<string>, results: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }> } | null };

type CliImpactCounts_NamespaceImpact_Fragment = { brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number };

type CliImpactCounts_WorkloadImpact_Fragment = { brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number };

export type CliImpactCountsFragment =
  | CliImpactCounts_NamespaceImpact_Fragment
  | CliImpactCounts_WorkloadImpact_Fragment
;

export type CliImpactFragment = { done: boolean, complete: boolean, examinedCount: number, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number, namespaceCount: number, workloadCount: number, problems: Array<{ code: ProblemCode, message: string }>, byNamespace: Array<{ namespace: string | null, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number }>, byWorkload: Array<{ namespace: string | null, kind: string, name: string, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number, example: { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } } }>, broken: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } }, fixed: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } }, unknown: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } };

export type ImpactEventsSubscriptionVariables = Exact<{
  input: ImpactInput;
}>;


export type ImpactEventsSubscription = { impactEvents: { done: boolean, complete: boolean, examinedCount: number, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number, namespaceCount: number, workloadCount: number, problems: Array<{ code: ProblemCode, message: string }>, byNamespace: Array<{ namespace: string | null, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number }>, byWorkload: Array<{ namespace: string | null, kind: string, name: string, brokenCount: number, deniedCount: number, fixedCount: number, unknownCount: number, example: { policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } } }>, broken: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } }, fixed: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } }, unknown: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } };

export type ImpactPageQueryVariables = Exact<{
  input: ImpactInput;
  after: string;
  broken: boolean;
  fixed: boolean;
  unknown: boolean;
}>;


export type ImpactPageQuery = { impact: { broken?: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } }, fixed?: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } }, unknown?: { visibility: Visibility, totalCount: number, synced: boolean, nodes: Array<{ policyKind: string, policyNamespace: string | null, policyName: string, rule: string | null, outcome: Outcome, message: string | null, path: string | null, enforced: boolean, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } }>, pageInfo: { hasNextPage: boolean, endCursor: string | null } } } | null };

export type CliComparisonFragment = { agreement: Agreement, fields: Array<string>, gaps: Array<string>, notes: Array<string>, differences: Array<{ source: ObjectSource, operation: AdmissionOperation, kind: string, namespace: string | null, name: string, object: unknown, oldObject: unknown, namespaceObject: unknown, user: unknown, old: { verdict: PolicyVerdict, message: string }, new: { verdict: PolicyVerdict, message: string }, changes: Array<{ path: string, old: unknown, new: unknown }> }>, tried: Array<{ source: ObjectSource, total: number, bothFail: number, differing: number, unknown: number }> };

export type ComparePoliciesQueryVariables = Exact<{
  input: ComparisonInput;
}>;


export type ComparePoliciesQuery = { comparePolicies: { agreement: Agreement, fields: Array<string>, gaps: Array<string>, notes: Array<string>, differences: Array<{ source: ObjectSource, operation: AdmissionOperation, kind: string, namespace: string | null, name: string, object: unknown, oldObject: unknown, namespaceObject: unknown, user: unknown, old: { verdict: PolicyVerdict, message: string }, new: { verdict: PolicyVerdict, message: string }, changes: Array<{ path: string, old: unknown, new: unknown }> }>, tried: Array<{ source: ObjectSource, total: number, bothFail: number, differing: number, unknown: number }> } | null };

type CliNamedPolicy_PolicyConversion_Fragment = { kind: string, namespace: string | null, name: string };

type CliNamedPolicy_PolicyMigration_Fragment = { kind: string, namespace: string | null, name: string };

type CliNamedPolicy_PolicyTwin_Fragment = { kind: string, namespace: string | null, name: string };

export type CliNamedPolicyFragment =
  | CliNamedPolicy_PolicyConversion_Fragment
  | CliNamedPolicy_PolicyMigration_Fragment
  | CliNamedPolicy_PolicyTwin_Fragment
;

export type CliRefusalFragment = { rule: string | null, construct: string, reason: string };

export type ConvertPoliciesQueryVariables = Exact<{
  input?: MigrationInput | null | undefined;
  audit?: boolean | null | undefined;
}>;


export type ConvertPoliciesQuery = { convertPolicies: { gaps: Array<string>, items: Array<{ manifests: Array<unknown>, notes: Array<string>, kind: string, namespace: string | null, name: string, refusals: Array<{ rule: string | null, construct: string, reason: string }> }> } | null };

export type MigrationsQueryVariables = Exact<{
  input?: MigrationInput | null | undefined;
}>;


export type MigrationsQuery = { migrations: { gaps: Array<string>, items: Array<{ state: MigrationState, notes: Array<string>, kind: string, namespace: string | null, name: string, refusals: Array<{ rule: string | null, construct: string, reason: string }>, twins: Array<{ kind: string, namespace: string | null, name: string }>, comparison: { agreement: Agreement, fields: Array<string>, gaps: Array<string>, notes: Array<string>, differences: Array<{ source: ObjectSource, operation: AdmissionOperation, kind: string, namespace: string | null, name: string, object: unknown, oldObject: unknown, namespaceObject: unknown, user: unknown, old: { verdict: PolicyVerdict, message: string }, new: { verdict: PolicyVerdict, message: string }, changes: Array<{ path: string, old: unknown, new: unknown }> }>, tried: Array<{ source: ObjectSource, total: number, bothFail: number, differing: number, unknown: number }> } | null, steps: Array<{ step: MigrationStepName, done: boolean, advice: string }> }> } | null };

export type CliHistoryEventFragment = { cursor: string, at: string, type: string, findingCode: string | null, policyName: string | null, actor: string | null, inferred: boolean, summary: string, gapSince: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null };

export type HistoryQueryVariables = Exact<{
  filter?: HistoryFilter | null | undefined;
  first: number;
  after?: string | null | undefined;
}>;


export type HistoryQuery = { history: { headCursor: string, keptSince: string, synced: boolean, visibility: Visibility, nodes: Array<{ cursor: string, at: string, type: string, findingCode: string | null, policyName: string | null, actor: string | null, inferred: boolean, summary: string, gapSince: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null }>, pageInfo: { hasNextPage: boolean, endCursor: string | null }, problems: Array<{ message: string }> } | null };

export type HistoryEventsSubscriptionVariables = Exact<{
  filter?: HistoryFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type HistoryEventsSubscription = { historyEvents: Array<{ cursor: string, at: string, type: string, findingCode: string | null, policyName: string | null, actor: string | null, inferred: boolean, summary: string, gapSince: string | null, resource: { uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null } | null }> };

export type ClustersQueryVariables = Exact<{ [key: string]: never; }>;


export type ClustersQuery = { clusters: Array<{ name: string, current: boolean }> };

export type FleetStatusQueryVariables = Exact<{ [key: string]: never; }>;


export type FleetStatusQuery = { findings: { synced: boolean, visibility: Visibility, nodes: Array<{ id: string, code: string, severity: Severity, summary: string, remedy: string | null, manifest: string | null, next: string | null, since: string | null, sinceRecorded: boolean, subjectCount: number, subjects: Array<{ uid: string | null, apiVersion: string | null, kind: string | null, namespace: string | null, name: string | null }> }>, unchecked: Array<{ code: ProblemCode, message: string }> } | null };

export type CliInventoryItemFragment = { group: string, kind: string, namespace: string | null, name: string, enforcement: string, parts: Array<{ name: string, digest: string }> };

export type InventoryQueryVariables = Exact<{ [key: string]: never; }>;


export type InventoryQuery = { inventory: { kyvernoVersion: string | null, policies: Array<{ group: string, kind: string, namespace: string | null, name: string, enforcement: string, parts: Array<{ name: string, digest: string }> }>, exceptions: Array<{ group: string, kind: string, namespace: string | null, name: string, enforcement: string, parts: Array<{ name: string, digest: string }> }>, gaps: Array<{ subject: InventorySubject, message: string }> } | null };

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
export const CliOutcomeFragmentDoc = new TypedDocumentString(`
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}
    `, {"fragmentName":"CliOutcome"}) as unknown as TypedDocumentString<CliOutcomeFragment, unknown>;
export const CliProblemFragmentDoc = new TypedDocumentString(`
    fragment CliProblem on Problem {
  code
  message
}
    `, {"fragmentName":"CliProblem"}) as unknown as TypedDocumentString<CliProblemFragment, unknown>;
export const CliLoopFragmentDoc = new TypedDocumentString(`
    fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}`, {"fragmentName":"CliLoop"}) as unknown as TypedDocumentString<CliLoopFragment, unknown>;
export const CliEntryFragmentDoc = new TypedDocumentString(`
    fragment CliEntry on GlobalContextEntry {
  ...CliLoop
  name
  viewerCanReadData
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
    fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`, {"fragmentName":"CliEntry"}) as unknown as TypedDocumentString<CliEntryFragment, unknown>;
export const CliPolicyFragmentDoc = new TypedDocumentString(`
    fragment CliPolicy on Policy {
  kind
  namespace
  name
  types
  exclusion
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    ...CliProblem
  }
}
    fragment CliProblem on Problem {
  code
  message
}`, {"fragmentName":"CliPolicy"}) as unknown as TypedDocumentString<CliPolicyFragment, unknown>;
export const CliResourceFragmentDoc = new TypedDocumentString(`
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
    `, {"fragmentName":"CliResource"}) as unknown as TypedDocumentString<CliResourceFragment, unknown>;
export const CliHashFragmentDoc = new TypedDocumentString(`
    fragment CliHash on ResourceHash {
  resource {
    ...CliResource
  }
  hash
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`, {"fragmentName":"CliHash"}) as unknown as TypedDocumentString<CliHashFragment, unknown>;
export const CliExpiryFragmentDoc = new TypedDocumentString(`
    fragment CliExpiry on ExpiringResource {
  id
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  problem {
    ...CliProblem
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`, {"fragmentName":"CliExpiry"}) as unknown as TypedDocumentString<CliExpiryFragment, unknown>;
export const CliCauseFragmentDoc = new TypedDocumentString(`
    fragment CliCause on UpdateRequestCause {
  key
  type
  explanation
  remedy
  permission {
    account
    verb
    resource
  }
}
    `, {"fragmentName":"CliCause"}) as unknown as TypedDocumentString<CliCauseFragment, unknown>;
export const CliBacklogFragmentDoc = new TypedDocumentString(`
    fragment CliBacklog on UpdateRequestSummary {
  visibility
  synced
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
  byState {
    state
    count
  }
  byType {
    type
    count
  }
  policyCount
  byPolicy {
    policyKey
    count
    oldestCreatedAt
  }
  causeCount
  byCause {
    count
    oldestCreatedAt
    policyKeys
    policyCount
    cause {
      ...CliCause
    }
    example {
      name
    }
  }
}
    fragment CliCause on UpdateRequestCause {
  key
  type
  explanation
  remedy
  permission {
    account
    verb
    resource
  }
}`, {"fragmentName":"CliBacklog"}) as unknown as TypedDocumentString<CliBacklogFragment, unknown>;
export const CliRunFragmentDoc = new TypedDocumentString(`
    fragment CliRun on BulkRun {
  id
  action
  state
  matched
  withheld
  total
  byPolicy(first: 10) {
    policyKey
    count
    oldestCreatedAt
  }
  sample {
    name
  }
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      code
      message
    }
  }
  error {
    code
    message
  }
}
    `, {"fragmentName":"CliRun"}) as unknown as TypedDocumentString<CliRunFragment, unknown>;
export const CliReferenceFragmentDoc = new TypedDocumentString(`
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
    `, {"fragmentName":"CliReference"}) as unknown as TypedDocumentString<CliReferenceFragment, unknown>;
export const CliFindingFragmentDoc = new TypedDocumentString(`
    fragment CliFinding on Finding {
  id
  code
  severity
  summary
  remedy
  manifest
  next
  since
  sinceRecorded
  subjectCount
  subjects {
    ...CliReference
  }
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}`, {"fragmentName":"CliFinding"}) as unknown as TypedDocumentString<CliFindingFragment, unknown>;
export const CliStaleReportFragmentDoc = new TypedDocumentString(`
    fragment CliStaleReport on StaleReport {
  report {
    ...CliResource
  }
  subject {
    ...CliReference
  }
  reasons
  explanation
  reportedAt
  changedAt
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}`, {"fragmentName":"CliStaleReport"}) as unknown as TypedDocumentString<CliStaleReportFragment, unknown>;
export const CliMatchesFragmentDoc = new TypedDocumentString(`
    fragment CliMatches on PolicyMatches {
  visibility
  type: resourceType {
    group
    version
    kind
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
  rules(first: 1000) {
    policy {
      kind
      namespace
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
    `, {"fragmentName":"CliMatches"}) as unknown as TypedDocumentString<CliMatchesFragment, unknown>;
export const CliResultFragmentDoc = new TypedDocumentString(`
    fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}`, {"fragmentName":"CliResult"}) as unknown as TypedDocumentString<CliResultFragment, unknown>;
export const CliRequestFragmentDoc = new TypedDocumentString(`
    fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}
    `, {"fragmentName":"CliRequest"}) as unknown as TypedDocumentString<CliRequestFragment, unknown>;
export const CliDriftFragmentDoc = new TypedDocumentString(`
    fragment CliDrift on Drift {
  id
  state
  uncertain
  resource {
    ...CliReference
  }
  policyKind
  policyName
  rule
  trigger {
    ...CliReference
  }
  changes {
    path
    before
    after
  }
  cause
  since
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}`, {"fragmentName":"CliDrift"}) as unknown as TypedDocumentString<CliDriftFragment, unknown>;
export const CliExplanationFragmentDoc = new TypedDocumentString(`
    fragment CliExplanation on ExpiryExplanation {
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  reasons {
    code
    message
    remedy
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`, {"fragmentName":"CliExplanation"}) as unknown as TypedDocumentString<CliExplanationFragment, unknown>;
export const CliStoryFragmentDoc = new TypedDocumentString(`
    fragment CliStory on ObjectExplanation {
  results {
    ...CliResult
  }
  origin {
    policyName
    policy {
      ...CliReference
    }
    rule
    trigger {
      ...CliReference
    }
    source {
      ...CliReference
    }
    synchronized
  }
  outputs {
    resource {
      ...CliReference
    }
    policyName
    rule
  }
  requests {
    ...CliRequest
  }
  drift {
    ...CliDrift
  }
  matches {
    synced
    visibility
    notes
    rules(results: [APPLIES, UNKNOWN], first: 1000) {
      policy {
        kind
        namespace
        name
      }
      rule
      result
      actions
      reason
    }
  }
  report {
    results {
      policy
      rule
      result
      message
      at
    }
    staleness
  }
  deletions {
    cause
    by {
      ...CliReference
    }
    at
    certain
    message
  }
  expiry {
    ...CliExplanation
  }
  gaps
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}
fragment CliExplanation on ExpiryExplanation {
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  reasons {
    code
    message
    remedy
  }
}
fragment CliDrift on Drift {
  id
  state
  uncertain
  resource {
    ...CliReference
  }
  policyKind
  policyName
  rule
  trigger {
    ...CliReference
  }
  changes {
    path
    before
    after
  }
  cause
  since
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}`, {"fragmentName":"CliStory"}) as unknown as TypedDocumentString<CliStoryFragment, unknown>;
export const CliDeletionFragmentDoc = new TypedDocumentString(`
    fragment CliDeletion on DeletingPolicyPreview {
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
  problems {
    ...CliProblem
  }
  objects(first: $first, after: $after) {
    cursor
    resource {
      ...CliResource
    }
    createdAt
    result
    reason
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`, {"fragmentName":"CliDeletion"}) as unknown as TypedDocumentString<CliDeletionFragment, unknown>;
export const CliCheckFragmentDoc = new TypedDocumentString(`
    fragment CliCheck on Check {
  accepted
  operation
  namespace
  dryRun
  denial
  synced
  visibility
  notes
  results {
    ...CliResult
  }
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}`, {"fragmentName":"CliCheck"}) as unknown as TypedDocumentString<CliCheckFragment, unknown>;
export const CliImpactCountsFragmentDoc = new TypedDocumentString(`
    fragment CliImpactCounts on ImpactCounts {
  brokenCount
  deniedCount
  fixedCount
  unknownCount
}
    `, {"fragmentName":"CliImpactCounts"}) as unknown as TypedDocumentString<CliImpactCountsFragment, unknown>;
export const CliPageFragmentDoc = new TypedDocumentString(`
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
    `, {"fragmentName":"CliPage"}) as unknown as TypedDocumentString<CliPageFragment, unknown>;
export const CliResultPageFragmentDoc = new TypedDocumentString(`
    fragment CliResultPage on ResultConnection {
  ...CliPage
  nodes {
    ...CliResult
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}`, {"fragmentName":"CliResultPage"}) as unknown as TypedDocumentString<CliResultPageFragment, unknown>;
export const CliImpactFragmentDoc = new TypedDocumentString(`
    fragment CliImpact on Impact {
  done
  complete
  examinedCount
  brokenCount
  deniedCount
  fixedCount
  unknownCount
  namespaceCount
  workloadCount
  problems {
    ...CliProblem
  }
  byNamespace(first: 500) {
    namespace
    ...CliImpactCounts
  }
  byWorkload(first: 500) {
    namespace
    kind
    name
    ...CliImpactCounts
    example {
      ...CliResult
    }
  }
  broken(first: 1) {
    ...CliResultPage
  }
  fixed(first: 1) {
    ...CliResultPage
  }
  unknown(first: 1) {
    ...CliResultPage
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}
fragment CliResultPage on ResultConnection {
  ...CliPage
  nodes {
    ...CliResult
  }
}
fragment CliImpactCounts on ImpactCounts {
  brokenCount
  deniedCount
  fixedCount
  unknownCount
}`, {"fragmentName":"CliImpact"}) as unknown as TypedDocumentString<CliImpactFragment, unknown>;
export const CliComparisonFragmentDoc = new TypedDocumentString(`
    fragment CliComparison on PolicyComparison {
  agreement
  differences {
    source
    operation
    kind
    namespace
    name
    object
    oldObject
    namespaceObject
    user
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
      old
      new
    }
  }
  tried {
    source
    total
    bothFail
    differing
    unknown
  }
  fields
  gaps
  notes
}
    `, {"fragmentName":"CliComparison"}) as unknown as TypedDocumentString<CliComparisonFragment, unknown>;
export const CliNamedPolicyFragmentDoc = new TypedDocumentString(`
    fragment CliNamedPolicy on NamedPolicy {
  kind
  namespace
  name
}
    `, {"fragmentName":"CliNamedPolicy"}) as unknown as TypedDocumentString<CliNamedPolicyFragment, unknown>;
export const CliRefusalFragmentDoc = new TypedDocumentString(`
    fragment CliRefusal on ConversionRefusal {
  rule
  construct
  reason
}
    `, {"fragmentName":"CliRefusal"}) as unknown as TypedDocumentString<CliRefusalFragment, unknown>;
export const CliHistoryEventFragmentDoc = new TypedDocumentString(`
    fragment CliHistoryEvent on HistoryEvent {
  cursor
  at
  type
  resource {
    ...CliReference
  }
  findingCode
  policyName
  actor
  inferred
  summary
  gapSince
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}`, {"fragmentName":"CliHistoryEvent"}) as unknown as TypedDocumentString<CliHistoryEventFragment, unknown>;
export const CliInventoryItemFragmentDoc = new TypedDocumentString(`
    fragment CliInventoryItem on InventoryItem {
  group
  kind
  namespace
  name
  enforcement
  parts {
    name
    digest
  }
}
    `, {"fragmentName":"CliInventoryItem"}) as unknown as TypedDocumentString<CliInventoryItemFragment, unknown>;
export const ControllersDocument = new TypedDocumentString(`
    query Controllers {
  controllers {
    ...CliLoop
    type
    mode
    writer
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<ControllersQuery, ControllersQueryVariables>;
export const LoopDocument = new TypedDocumentString(`
    query Loop($id: ID!) {
  node(id: $id) {
    ...CliLoop
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<LoopQuery, LoopQueryVariables>;
export const EntryLoopsDocument = new TypedDocumentString(`
    query EntryLoops($first: Int!, $after: String) {
  globalContextEntries(first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliLoop
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<EntryLoopsQuery, EntryLoopsQueryVariables>;
export const EntriesDocument = new TypedDocumentString(`
    query Entries($first: Int!, $after: String) {
  globalContextEntries(first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliEntry
      data {
        refreshedAt
      }
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}
fragment CliEntry on GlobalContextEntry {
  ...CliLoop
  name
  viewerCanReadData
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
export const HashLoopsDocument = new TypedDocumentString(`
    query HashLoops($first: Int!, $after: String) {
  hashWatchers(first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliLoop
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<HashLoopsQuery, HashLoopsQueryVariables>;
export const TtlLoopsDocument = new TypedDocumentString(`
    query TtlLoops($first: Int!, $after: String) {
  ttlControllers(first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliLoop
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<TtlLoopsQuery, TtlLoopsQueryVariables>;
export const TriggerLoopsDocument = new TypedDocumentString(`
    query TriggerLoops($first: Int!, $after: String) {
  triggerLoops(first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliLoop
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<TriggerLoopsQuery, TriggerLoopsQueryVariables>;
export const LoopEventsDocument = new TypedDocumentString(`
    subscription LoopEvents($filter: ControlLoopFilter, $snapshot: Boolean!) {
  batch: statusEvents(filter: $filter, snapshot: $snapshot) {
    visibility
    reset
    synced
    events {
      type
      node {
        ...CliLoop
      }
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<LoopEventsSubscription, LoopEventsSubscriptionVariables>;
export const StopLoopsDocument = new TypedDocumentString(`
    mutation StopLoops($input: StopControlLoopsInput!) {
  payload: stopControlLoops(input: $input) {
    results {
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<StopLoopsMutation, StopLoopsMutationVariables>;
export const ResumeLoopsDocument = new TypedDocumentString(`
    mutation ResumeLoops($input: ResumeControlLoopsInput!) {
  payload: resumeControlLoops(input: $input) {
    results {
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<ResumeLoopsMutation, ResumeLoopsMutationVariables>;
export const RequeueLoopsDocument = new TypedDocumentString(`
    mutation RequeueLoops($input: RequeueControlLoopsInput!) {
  payload: requeueControlLoops(input: $input) {
    results {
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RequeueLoopsMutation, RequeueLoopsMutationVariables>;
export const PoliciesDocument = new TypedDocumentString(`
    query Policies($filter: PolicyFilter, $first: Int!, $after: String) {
  policies(filter: $filter, first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliPolicy
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliPolicy on Policy {
  kind
  namespace
  name
  types
  exclusion
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    ...CliProblem
  }
}`) as unknown as TypedDocumentString<PoliciesQuery, PoliciesQueryVariables>;
export const PolicyEventsDocument = new TypedDocumentString(`
    subscription PolicyEvents($filter: PolicyFilter, $snapshot: Boolean!) {
  batch: policyEvents(filter: $filter, snapshot: $snapshot) {
    visibility
    reset
    synced
    events {
      type
      node {
        ...CliPolicy
      }
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliPolicy on Policy {
  kind
  namespace
  name
  types
  exclusion
  rules {
    name
    autogenerated
    kindSelectors
  }
  problems {
    ...CliProblem
  }
}`) as unknown as TypedDocumentString<PolicyEventsSubscription, PolicyEventsSubscriptionVariables>;
export const HashesDocument = new TypedDocumentString(`
    query Hashes($filter: ResourceFilter, $first: Int!, $after: String) {
  resourceHashes(filter: $filter, first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliHash
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliHash on ResourceHash {
  resource {
    ...CliResource
  }
  hash
}`) as unknown as TypedDocumentString<HashesQuery, HashesQueryVariables>;
export const HashEventsDocument = new TypedDocumentString(`
    subscription HashEvents($filter: ResourceFilter, $snapshot: Boolean!) {
  batch: resourceHashEvents(filter: $filter, snapshot: $snapshot) {
    visibility
    reset
    synced
    events {
      type
      previousHash
      node {
        ...CliHash
      }
    }
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliHash on ResourceHash {
  resource {
    ...CliResource
  }
  hash
}`) as unknown as TypedDocumentString<HashEventsSubscription, HashEventsSubscriptionVariables>;
export const ExpiriesDocument = new TypedDocumentString(`
    query Expiries($filter: ExpiringResourceFilter, $first: Int!, $after: String) {
  expiringResources(filter: $filter, first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliExpiry
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliExpiry on ExpiringResource {
  id
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  problem {
    ...CliProblem
  }
}`) as unknown as TypedDocumentString<ExpiriesQuery, ExpiriesQueryVariables>;
export const ExpiryEventsDocument = new TypedDocumentString(`
    subscription ExpiryEvents($filter: ExpiringResourceFilter, $snapshot: Boolean!) {
  batch: expiringResourceEvents(filter: $filter, snapshot: $snapshot) {
    visibility
    reset
    synced
    events {
      type
      node {
        ...CliExpiry
      }
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliExpiry on ExpiringResource {
  id
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  problem {
    ...CliProblem
  }
}`) as unknown as TypedDocumentString<ExpiryEventsSubscription, ExpiryEventsSubscriptionVariables>;
export const PostponeExpiriesDocument = new TypedDocumentString(`
    mutation PostponeExpiries($input: PostponeExpiriesInput!) {
  payload: postponeExpiries(input: $input) {
    results {
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<PostponeExpiriesMutation, PostponeExpiriesMutationVariables>;
export const CancelExpiriesDocument = new TypedDocumentString(`
    mutation CancelExpiries($input: CancelExpiriesInput!) {
  payload: cancelExpiries(input: $input) {
    results {
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelExpiriesMutation, CancelExpiriesMutationVariables>;
export const RequestsDocument = new TypedDocumentString(`
    query Requests($filter: UpdateRequestFilter, $first: Int!, $after: String) {
  updateRequests(filter: $filter, first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliRequest
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}`) as unknown as TypedDocumentString<RequestsQuery, RequestsQueryVariables>;
export const RequestDocument = new TypedDocumentString(`
    query Request($name: String!) {
  updateRequest(name: $name) {
    ...CliRequest
  }
}
    fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}`) as unknown as TypedDocumentString<RequestQuery, RequestQueryVariables>;
export const RequestDetailsDocument = new TypedDocumentString(`
    query RequestDetails($name: String!) {
  updateRequest(name: $name) {
    ...CliRequest
    cause {
      ...CliCause
    }
    problem {
      ...CliProblem
    }
    deletesDownstream
    triggers {
      totalCount
      nodes {
        rule
        resource {
          ...CliReference
        }
      }
    }
    plan {
      notes
      problems {
        ...CliProblem
      }
      writes {
        action
        subresource
        resource {
          ...CliReference
        }
        changes {
          path
          before
          after
        }
      }
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliCause on UpdateRequestCause {
  key
  type
  explanation
  remedy
  permission {
    account
    verb
    resource
  }
}
fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}`) as unknown as TypedDocumentString<RequestDetailsQuery, RequestDetailsQueryVariables>;
export const RequestEventsDocument = new TypedDocumentString(`
    subscription RequestEvents($filter: UpdateRequestFilter, $snapshot: Boolean!) {
  batch: updateRequestEvents(filter: $filter, snapshot: $snapshot) {
    visibility
    reset
    synced
    events {
      type
      node {
        ...CliRequest
      }
    }
  }
}
    fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}`) as unknown as TypedDocumentString<RequestEventsSubscription, RequestEventsSubscriptionVariables>;
export const RequeueRequestsDocument = new TypedDocumentString(`
    mutation RequeueRequests($input: RequeueUpdateRequestsInput!) {
  payload: requeueUpdateRequests(input: $input) {
    results {
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RequeueRequestsMutation, RequeueRequestsMutationVariables>;
export const CancelRequestsDocument = new TypedDocumentString(`
    mutation CancelRequests($input: CancelUpdateRequestsInput!) {
  payload: cancelUpdateRequests(input: $input) {
    results {
      node {
        heldBy
      }
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelRequestsMutation, CancelRequestsMutationVariables>;
export const BacklogDocument = new TypedDocumentString(`
    query Backlog {
  updateRequestSummary {
    ...CliBacklog
  }
}
    fragment CliCause on UpdateRequestCause {
  key
  type
  explanation
  remedy
  permission {
    account
    verb
    resource
  }
}
fragment CliBacklog on UpdateRequestSummary {
  visibility
  synced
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
  byState {
    state
    count
  }
  byType {
    type
    count
  }
  policyCount
  byPolicy {
    policyKey
    count
    oldestCreatedAt
  }
  causeCount
  byCause {
    count
    oldestCreatedAt
    policyKeys
    policyCount
    cause {
      ...CliCause
    }
    example {
      name
    }
  }
}`) as unknown as TypedDocumentString<BacklogQuery, BacklogQueryVariables>;
export const PreviewRunDocument = new TypedDocumentString(`
    mutation PreviewRun($input: PreviewBulkRunInput!) {
  payload: previewBulkRun(input: $input) {
    run {
      ...CliRun
    }
    error {
      code
      message
    }
  }
}
    fragment CliRun on BulkRun {
  id
  action
  state
  matched
  withheld
  total
  byPolicy(first: 10) {
    policyKey
    count
    oldestCreatedAt
  }
  sample {
    name
  }
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      code
      message
    }
  }
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<PreviewRunMutation, PreviewRunMutationVariables>;
export const StartRunDocument = new TypedDocumentString(`
    mutation StartRun($input: StartBulkRunInput!) {
  payload: startBulkRun(input: $input) {
    run {
      ...CliRun
    }
    error {
      code
      message
    }
  }
}
    fragment CliRun on BulkRun {
  id
  action
  state
  matched
  withheld
  total
  byPolicy(first: 10) {
    policyKey
    count
    oldestCreatedAt
  }
  sample {
    name
  }
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      code
      message
    }
  }
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<StartRunMutation, StartRunMutationVariables>;
export const CancelRunDocument = new TypedDocumentString(`
    mutation CancelRun($input: CancelBulkRunInput!) {
  payload: cancelBulkRun(input: $input) {
    run {
      ...CliRun
    }
    error {
      code
      message
    }
  }
}
    fragment CliRun on BulkRun {
  id
  action
  state
  matched
  withheld
  total
  byPolicy(first: 10) {
    policyKey
    count
    oldestCreatedAt
  }
  sample {
    name
  }
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      code
      message
    }
  }
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<CancelRunMutation, CancelRunMutationVariables>;
export const RunDocument = new TypedDocumentString(`
    query Run($id: ID!) {
  bulkRun(id: $id) {
    ...CliRun
  }
}
    fragment CliRun on BulkRun {
  id
  action
  state
  matched
  withheld
  total
  byPolicy(first: 10) {
    policyKey
    count
    oldestCreatedAt
  }
  sample {
    name
  }
  done
  changed
  skipped
  failed
  failures {
    name
    error {
      code
      message
    }
  }
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RunQuery, RunQueryVariables>;
export const StatusDocument = new TypedDocumentString(`
    query Status {
  clusters {
    name
    current
  }
  findings {
    visibility
    nodes {
      ...CliFinding
    }
    unchecked {
      ...CliProblem
    }
  }
  policies(first: 0) {
    totalCount
  }
  service {
    version
    replica
    leader
    viewerName
    missingTypes
  }
  controllers {
    ...CliLoop
    type
    mode
    writer
  }
  expiries: expiringResources(first: 0) {
    totalCount
  }
  backlog: updateRequestSummary {
    total
    visibility
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}
fragment CliFinding on Finding {
  id
  code
  severity
  summary
  remedy
  manifest
  next
  since
  sinceRecorded
  subjectCount
  subjects {
    ...CliReference
  }
}`) as unknown as TypedDocumentString<StatusQuery, StatusQueryVariables>;
export const StaleReportsDocument = new TypedDocumentString(`
    query StaleReports($filter: StaleReportFilter, $scanIntervalSeconds: Int, $first: Int!, $after: String) {
  staleReports(
    filter: $filter
    scanIntervalSeconds: $scanIntervalSeconds
    first: $first
    after: $after
  ) {
    ...CliPage
    examinedCount
    renewingCount
    problems {
      ...CliProblem
    }
    nodes {
      ...CliStaleReport
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliStaleReport on StaleReport {
  report {
    ...CliResource
  }
  subject {
    ...CliReference
  }
  reasons
  explanation
  reportedAt
  changedAt
}`) as unknown as TypedDocumentString<StaleReportsQuery, StaleReportsQueryVariables>;
export const MatchDocument = new TypedDocumentString(`
    query Match($input: MatchPoliciesInput!) {
  matchPolicies(input: $input) {
    ...CliMatches
  }
}
    fragment CliMatches on PolicyMatches {
  visibility
  type: resourceType {
    group
    version
    kind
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
  rules(first: 1000) {
    policy {
      kind
      namespace
      name
    }
    rule
    autogenerated
    result
    actions
    cause
    reason
  }
}`) as unknown as TypedDocumentString<MatchQuery, MatchQueryVariables>;
export const FindObjectDocument = new TypedDocumentString(`
    query FindObject($object: ObjectInput!) {
  explainExpiry(object: $object) {
    resource {
      ...CliResource
    }
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`) as unknown as TypedDocumentString<FindObjectQuery, FindObjectQueryVariables>;
export const ExplainExpiryDocument = new TypedDocumentString(`
    query ExplainExpiry($object: ObjectInput!) {
  explainExpiry(object: $object) {
    ...CliExplanation
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliExplanation on ExpiryExplanation {
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  reasons {
    code
    message
    remedy
  }
}`) as unknown as TypedDocumentString<ExplainExpiryQuery, ExplainExpiryQueryVariables>;
export const ExplainObjectDocument = new TypedDocumentString(`
    query ExplainObject($object: ObjectInput!) {
  explainObject(object: $object) {
    ...CliStory
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliRequest on UpdateRequest {
  ending
  heldBy
  id
  name
  type
  policyKey
  state
  retryCount
  createdAt
  deletedAt
  message
  cause {
    key
    type
  }
}
fragment CliExplanation on ExpiryExplanation {
  resource {
    ...CliResource
  }
  ttl
  state
  expiresAt
  reasons {
    code
    message
    remedy
  }
}
fragment CliStory on ObjectExplanation {
  results {
    ...CliResult
  }
  origin {
    policyName
    policy {
      ...CliReference
    }
    rule
    trigger {
      ...CliReference
    }
    source {
      ...CliReference
    }
    synchronized
  }
  outputs {
    resource {
      ...CliReference
    }
    policyName
    rule
  }
  requests {
    ...CliRequest
  }
  drift {
    ...CliDrift
  }
  matches {
    synced
    visibility
    notes
    rules(results: [APPLIES, UNKNOWN], first: 1000) {
      policy {
        kind
        namespace
        name
      }
      rule
      result
      actions
      reason
    }
  }
  report {
    results {
      policy
      rule
      result
      message
      at
    }
    staleness
  }
  deletions {
    cause
    by {
      ...CliReference
    }
    at
    certain
    message
  }
  expiry {
    ...CliExplanation
  }
  gaps
}
fragment CliDrift on Drift {
  id
  state
  uncertain
  resource {
    ...CliReference
  }
  policyKind
  policyName
  rule
  trigger {
    ...CliReference
  }
  changes {
    path
    before
    after
  }
  cause
  since
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}`) as unknown as TypedDocumentString<ExplainObjectQuery, ExplainObjectQueryVariables>;
export const DriftDocument = new TypedDocumentString(`
    query Drift($filter: DriftFilter, $first: Int!, $after: String) {
  drift(filter: $filter, first: $first, after: $after) {
    ...CliPage
    uncertainCount
    problems {
      ...CliProblem
    }
    nodes {
      ...CliDrift
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliDrift on Drift {
  id
  state
  uncertain
  resource {
    ...CliReference
  }
  policyKind
  policyName
  rule
  trigger {
    ...CliReference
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
      ...CliOutcome
    }
  }
}
    fragment CliOutcome on MutationResult {
  outcome
  error {
    code
    message
  }
}`) as unknown as TypedDocumentString<RegenerateMutation, RegenerateMutationVariables>;
export const ServedKindsDocument = new TypedDocumentString(`
    query ServedKinds($names: [String!]!) {
  service {
    kindsNamed(names: $names)
  }
}
    `) as unknown as TypedDocumentString<ServedKindsQuery, ServedKindsQueryVariables>;
export const PreviewLabelDocument = new TypedDocumentString(`
    query PreviewLabel($input: PreviewTtlInput!) {
  previewTtl(input: $input) {
    label {
      value
      reading
      meaning
      seconds
      expiresAt
      due
      resource {
        ...CliResource
      }
    }
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`) as unknown as TypedDocumentString<PreviewLabelQuery, PreviewLabelQueryVariables>;
export const PreviewDeletionDocument = new TypedDocumentString(`
    query PreviewDeletion($input: PreviewTtlInput!, $first: Int!, $after: String) {
  previewTtl(input: $input) {
    policy {
      ...CliDeletion
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}
fragment CliDeletion on DeletingPolicyPreview {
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
  problems {
    ...CliProblem
  }
  objects(first: $first, after: $after) {
    cursor
    resource {
      ...CliResource
    }
    createdAt
    result
    reason
  }
}`) as unknown as TypedDocumentString<PreviewDeletionQuery, PreviewDeletionQueryVariables>;
export const FindExpiryDocument = new TypedDocumentString(`
    query FindExpiry($object: ObjectInput!) {
  explainExpiry(object: $object) {
    resource {
      ...CliResource
    }
    expiringResource {
      id
      expiresAt
    }
    reasons {
      message
    }
  }
}
    fragment CliResource on Resource {
  type {
    group
    version
    kind
    resource
  }
  namespace
  name
  uid
}`) as unknown as TypedDocumentString<FindExpiryQuery, FindExpiryQueryVariables>;
export const ResultLoopsDocument = new TypedDocumentString(`
    query ResultLoops($first: Int!, $after: String) {
  resultWatchers(first: $first, after: $after) {
    ...CliPage
    nodes {
      ...CliLoop
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliLoop on ControlLoop {
  id
  cache {
    state
    since
    problem {
      ...CliProblem
    }
  }
  stop {
    requestedAt
    requestedBy
    reason
    acknowledged
    loop {
      id
    }
  }
}`) as unknown as TypedDocumentString<ResultLoopsQuery, ResultLoopsQueryVariables>;
export const ResultsDocument = new TypedDocumentString(`
    query Results($filter: ResultFilter, $first: Int!, $after: String) {
  results(filter: $filter, first: $first, after: $after) {
    ...CliResultPage
    problems {
      message
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}
fragment CliResultPage on ResultConnection {
  ...CliPage
  nodes {
    ...CliResult
  }
}`) as unknown as TypedDocumentString<ResultsQuery, ResultsQueryVariables>;
export const ResultEventsDocument = new TypedDocumentString(`
    subscription ResultEvents($filter: ResultFilter, $snapshot: Boolean!) {
  batch: resultEvents(filter: $filter, snapshot: $snapshot) {
    visibility
    reset
    synced
    events {
      type
      previousOutcome
      node {
        ...CliResult
      }
    }
  }
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}`) as unknown as TypedDocumentString<ResultEventsSubscription, ResultEventsSubscriptionVariables>;
export const CheckDocument = new TypedDocumentString(`
    query Check($input: CheckInput!) {
  check(input: $input) {
    ...CliCheck
  }
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}
fragment CliCheck on Check {
  accepted
  operation
  namespace
  dryRun
  denial
  synced
  visibility
  notes
  results {
    ...CliResult
  }
}`) as unknown as TypedDocumentString<CheckQuery, CheckQueryVariables>;
export const ImpactEventsDocument = new TypedDocumentString(`
    subscription ImpactEvents($input: ImpactInput!) {
  impactEvents(input: $input) {
    ...CliImpact
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliProblem on Problem {
  code
  message
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}
fragment CliResultPage on ResultConnection {
  ...CliPage
  nodes {
    ...CliResult
  }
}
fragment CliImpactCounts on ImpactCounts {
  brokenCount
  deniedCount
  fixedCount
  unknownCount
}
fragment CliImpact on Impact {
  done
  complete
  examinedCount
  brokenCount
  deniedCount
  fixedCount
  unknownCount
  namespaceCount
  workloadCount
  problems {
    ...CliProblem
  }
  byNamespace(first: 500) {
    namespace
    ...CliImpactCounts
  }
  byWorkload(first: 500) {
    namespace
    kind
    name
    ...CliImpactCounts
    example {
      ...CliResult
    }
  }
  broken(first: 1) {
    ...CliResultPage
  }
  fixed(first: 1) {
    ...CliResultPage
  }
  unknown(first: 1) {
    ...CliResultPage
  }
}`) as unknown as TypedDocumentString<ImpactEventsSubscription, ImpactEventsSubscriptionVariables>;
export const ImpactPageDocument = new TypedDocumentString(`
    query ImpactPage($input: ImpactInput!, $after: String!, $broken: Boolean!, $fixed: Boolean!, $unknown: Boolean!) {
  impact(input: $input) {
    broken(first: 500, after: $after) @include(if: $broken) {
      ...CliResultPage
    }
    fixed(first: 500, after: $after) @include(if: $fixed) {
      ...CliResultPage
    }
    unknown(first: 500, after: $after) @include(if: $unknown) {
      ...CliResultPage
    }
  }
}
    fragment CliPage on Connection {
  visibility
  totalCount
  synced
  pageInfo {
    hasNextPage
    endCursor
  }
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliResult on Result {
  policyKind
  policyNamespace
  policyName
  rule
  resource {
    ...CliReference
  }
  outcome
  message
  path
  enforced
}
fragment CliResultPage on ResultConnection {
  ...CliPage
  nodes {
    ...CliResult
  }
}`) as unknown as TypedDocumentString<ImpactPageQuery, ImpactPageQueryVariables>;
export const ComparePoliciesDocument = new TypedDocumentString(`
    query ComparePolicies($input: ComparisonInput!) {
  comparePolicies(input: $input) {
    ...CliComparison
  }
}
    fragment CliComparison on PolicyComparison {
  agreement
  differences {
    source
    operation
    kind
    namespace
    name
    object
    oldObject
    namespaceObject
    user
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
      old
      new
    }
  }
  tried {
    source
    total
    bothFail
    differing
    unknown
  }
  fields
  gaps
  notes
}`) as unknown as TypedDocumentString<ComparePoliciesQuery, ComparePoliciesQueryVariables>;
export const ConvertPoliciesDocument = new TypedDocumentString(`
    query ConvertPolicies($input: MigrationInput, $audit: Boolean) {
  convertPolicies(input: $input, audit: $audit) {
    items {
      ...CliNamedPolicy
      manifests
      refusals {
        ...CliRefusal
      }
      notes
    }
    gaps
  }
}
    fragment CliNamedPolicy on NamedPolicy {
  kind
  namespace
  name
}
fragment CliRefusal on ConversionRefusal {
  rule
  construct
  reason
}`) as unknown as TypedDocumentString<ConvertPoliciesQuery, ConvertPoliciesQueryVariables>;
export const MigrationsDocument = new TypedDocumentString(`
    query Migrations($input: MigrationInput) {
  migrations(input: $input) {
    items {
      ...CliNamedPolicy
      state
      refusals {
        ...CliRefusal
      }
      notes
      twins {
        ...CliNamedPolicy
      }
      comparison {
        ...CliComparison
      }
      steps {
        step
        done
        advice
      }
    }
    gaps
  }
}
    fragment CliComparison on PolicyComparison {
  agreement
  differences {
    source
    operation
    kind
    namespace
    name
    object
    oldObject
    namespaceObject
    user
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
      old
      new
    }
  }
  tried {
    source
    total
    bothFail
    differing
    unknown
  }
  fields
  gaps
  notes
}
fragment CliNamedPolicy on NamedPolicy {
  kind
  namespace
  name
}
fragment CliRefusal on ConversionRefusal {
  rule
  construct
  reason
}`) as unknown as TypedDocumentString<MigrationsQuery, MigrationsQueryVariables>;
export const HistoryDocument = new TypedDocumentString(`
    query History($filter: HistoryFilter, $first: Int!, $after: String) {
  history(filter: $filter, first: $first, after: $after) {
    nodes {
      ...CliHistoryEvent
    }
    pageInfo {
      hasNextPage
      endCursor
    }
    headCursor
    keptSince
    synced
    visibility
    problems {
      message
    }
  }
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliHistoryEvent on HistoryEvent {
  cursor
  at
  type
  resource {
    ...CliReference
  }
  findingCode
  policyName
  actor
  inferred
  summary
  gapSince
}`) as unknown as TypedDocumentString<HistoryQuery, HistoryQueryVariables>;
export const HistoryEventsDocument = new TypedDocumentString(`
    subscription HistoryEvents($filter: HistoryFilter, $after: String) {
  historyEvents(filter: $filter, after: $after) {
    ...CliHistoryEvent
  }
}
    fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliHistoryEvent on HistoryEvent {
  cursor
  at
  type
  resource {
    ...CliReference
  }
  findingCode
  policyName
  actor
  inferred
  summary
  gapSince
}`) as unknown as TypedDocumentString<HistoryEventsSubscription, HistoryEventsSubscriptionVariables>;
export const ClustersDocument = new TypedDocumentString(`
    query Clusters {
  clusters {
    name
    current
  }
}
    `) as unknown as TypedDocumentString<ClustersQuery, ClustersQueryVariables>;
export const FleetStatusDocument = new TypedDocumentString(`
    query FleetStatus {
  findings {
    synced
    visibility
    nodes {
      ...CliFinding
    }
    unchecked {
      ...CliProblem
    }
  }
}
    fragment CliProblem on Problem {
  code
  message
}
fragment CliReference on ResourceReference {
  uid
  apiVersion
  kind
  namespace
  name
}
fragment CliFinding on Finding {
  id
  code
  severity
  summary
  remedy
  manifest
  next
  since
  sinceRecorded
  subjectCount
  subjects {
    ...CliReference
  }
}`) as unknown as TypedDocumentString<FleetStatusQuery, FleetStatusQueryVariables>;
export const InventoryDocument = new TypedDocumentString(`
    query Inventory {
  inventory {
    kyvernoVersion
    policies {
      ...CliInventoryItem
    }
    exceptions {
      ...CliInventoryItem
    }
    gaps {
      subject
      message
    }
  }
}
    fragment CliInventoryItem on InventoryItem {
  group
  kind
  namespace
  name
  enforcement
  parts {
    name
    digest
  }
}`) as unknown as TypedDocumentString<InventoryQuery, InventoryQueryVariables>;