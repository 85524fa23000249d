import { readRequest, type RequestDetails, splitPolicyKey } from '../../engine/plan/request.js';
import { admittedObject, referenceTo } from '../../engine/trigger.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { asNumber, asRecord, asStrings, asText, asTime, at, type JsonRecord } from '../../runtime/json.js';
import { type Cause, causeOfFailure, FINISHED, NO_STATUS, otherFailure, unknownValue, WAITING } from './cause.js';

export const UPDATE_REQUESTS = { group: 'kyverno.io', resource: 'updaterequests' };

/** Writing `Pending` over `Pending` changes nothing and wakes nobody, so a requeue changes this annotation too. */
export const REQUEUE_ANNOTATION = 'kygraph.dev/requeue';

/**
 * Starts the message of a request in the state `Skip` that kygraph is applying. Kyverno leaves such a request alone, and
 * would otherwise repeat a mutation that it cannot tell has been made.
 */
export const CLAIM = 'Claimed by kygraph.';

export type UpdateRequestType = 'GENERATE' | 'MUTATE' | 'CEL_GENERATE' | 'CEL_MUTATE' | 'UNKNOWN';
export type UpdateRequestState = 'UNSET' | 'PENDING' | 'FAILED' | 'COMPLETED' | 'SKIPPED' | 'UNKNOWN';

export interface ResourceReference {
  readonly apiVersion: string | undefined;
  readonly kind: string | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  readonly uid: string | undefined;
}

export interface Trigger {
  readonly rule: string | undefined;
  readonly resource: ResourceReference;
}

/** What is shown of a request. That leaves out its `context`, which can embed whole objects, Secrets among them. */
export interface UpdateRequest extends Identity {
  readonly type: UpdateRequestType;
  readonly state: UpdateRequestState;
  /** See `CLAIM`. It counts as pending. */
  readonly isClaimed: boolean;
  readonly message: string | undefined;
  readonly retryCount: number;
  readonly createdAt: number;
  readonly deletedAt: number | undefined;
  /** The finalizers that keep it though it has been deleted. */
  readonly heldBy: readonly string[];
  readonly policyKey: string;
  readonly triggers: readonly Trigger[];
  readonly generatedResources: readonly ResourceReference[];
  readonly asksToDelete: boolean;
  /** Whether it deletes generated output or answers its deletion. One that only synchronises may do so. */
  readonly undoesOutput: 'surely' | 'maybe' | undefined;
  /** Its cause, leaving aside whether its policy exists. */
  readonly ownCause: Cause;
  /** The rest of it, which only a replica that may have to process it keeps. */
  readonly details?: RequestDetails | undefined;
}

export type RequestOrder = Pick<UpdateRequest, 'createdAt' | 'name' | 'uid'>;

export const oldestFirst = (a: RequestOrder, b: RequestOrder): number =>
  a.createdAt - b.createdAt || compareText(a.name, b.name) || compareText(a.uid, b.uid);

const NONE: readonly string[] = [];

const TYPES = new Map<unknown, UpdateRequestType>([
  ['generate', 'GENERATE'],
  ['mutate', 'MUTATE'],
  ['cel-generate', 'CEL_GENERATE'],
  ['cel-mutate', 'CEL_MUTATE'],
]);

export const typeOf = ({ type }: RequestDetails): UpdateRequestType => TYPES.get(type) ?? 'UNKNOWN';

const STATES = new Map<unknown, UpdateRequestState>([
  [undefined, 'UNSET'],
  ['Pending', 'PENDING'],
  ['Failed', 'FAILED'],
  ['Completed', 'COMPLETED'],
  ['Skip', 'SKIPPED'],
]);

/** For each type: the kind of a cluster-wide policy, then of a namespaced one. */
const POLICY_KINDS: Readonly<Record<UpdateRequestType, readonly string[]>> = {
  GENERATE: ['ClusterPolicy', 'Policy'],
  MUTATE: ['ClusterPolicy', 'Policy'],
  CEL_GENERATE: ['GeneratingPolicy', 'NamespacedGeneratingPolicy'],
  CEL_MUTATE: ['MutatingPolicy', 'NamespacedMutatingPolicy'],
  UNKNOWN: [],
};

export function readReference(value: unknown): ResourceReference {
  const { apiVersion, kind, namespace, name, uid } = asRecord(value);
  return {
    apiVersion: asText(apiVersion),
    kind: asText(kind),
    namespace: asText(namespace),
    name: asText(name),
    uid: asText(uid),
  };
}

function readTriggers({ top, ruleContext, admission }: RequestDetails, type: UpdateRequestType): Trigger[] {
  const batch = ruleContext.map(({ rule, trigger }) => ({ rule: asText(rule), resource: readReference(trigger) }));
  // The webhook names a cel-mutate request's trigger only in its record of the admission.
  const isAdmitted = type === 'CEL_MUTATE' && !Object.values(top.trigger).some(Boolean);
  const resource = readReference(isAdmitted ? referenceTo(admittedObject(admission)) : top.trigger);
  const single = Object.values(resource).some(Boolean) ? [{ rule: asText(top.rule), resource }] : [];
  // The CRD demands the single form even where it is not read.
  const [read, fallback] = type === 'MUTATE' ? [single, batch] : [batch, single];
  return read.length > 0 ? read : fallback;
}

function readUndoing(
  { admission, ruleContext }: RequestDetails,
  type: UpdateRequestType,
  asksToDelete: boolean,
): UpdateRequest['undoesOutput'] {
  if (type !== 'GENERATE' && type !== 'CEL_GENERATE') return undefined;
  const { operation, oldObject } = admission;
  const wasOutput = at(oldObject, 'metadata', 'labels', 'generate.kyverno.io/policy-name') !== undefined;
  if (asksToDelete || (operation === 'DELETE' && wasOutput)) return 'surely';
  const synchronises = ruleContext.some(({ synchronize }) => synchronize);
  return type === 'CEL_GENERATE' && synchronises ? 'maybe' : undefined;
}

const messageOf = (object: JsonRecord): string | undefined =>
  asText(
    asText(at(object, 'status', 'message'))
      ?.replace(CLAIM, '')
      .trimStart(),
  );

function readCause(object: JsonRecord, type: UpdateRequestType, state: UpdateRequestState): Cause {
  if (type === 'UNKNOWN') return unknownValue('type');
  if (state === 'UNKNOWN') return unknownValue('state');
  if (state === 'UNSET') return NO_STATUS;
  if (state === 'COMPLETED' || state === 'SKIPPED') return FINISHED;
  const hasFailed = state === 'FAILED' || Boolean(at(object, 'status', 'retryCount'));
  // A requeue leaves the message of the attempt before it.
  if (!hasFailed && at(object, 'metadata', 'annotations', REQUEUE_ANNOTATION)) return WAITING;
  const message = messageOf(object);
  return message ? causeOfFailure(message) : hasFailed ? otherFailure('it left no message') : WAITING;
}

export function readUpdateRequest(object: JsonRecord, keepsDetails = false): UpdateRequest {
  const details = readRequest(object);
  const status = asRecord(object.status);
  const type = typeOf(details);
  const isClaimed = status.state === 'Skip' && (asText(status.message)?.startsWith(CLAIM) ?? false);
  const state = isClaimed ? 'PENDING' : (STATES.get(asText(status.state)) ?? 'UNKNOWN');
  const asksToDelete = [details.top, ...details.ruleContext].some((part) => part.deleteDownstream);
  const { namespace, name, uid } = identityOf(object);
  const heldBy = at(object, 'metadata', 'deletionTimestamp') ? asStrings(at(object, 'metadata', 'finalizers')) : NONE;
  return {
    namespace,
    name,
    uid,
    type,
    state,
    isClaimed,
    message: messageOf(object),
    // GraphQL's Int has 32 bits, and one absurd count must not fail a whole page.
    retryCount: Math.max(0, Math.min(2 ** 31 - 1, Math.trunc(asNumber(status.retryCount) ?? 0))),
    createdAt: asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0,
    deletedAt: undefined,
    heldBy,
    policyKey: details.policyKey,
    triggers: readTriggers(details, type),
    generatedResources: details.generatedResources.map(readReference),
    asksToDelete,
    undoesOutput: readUndoing(details, type, asksToDelete),
    ownCause: readCause(object, type, state),
    ...(keepsDetails && { details }),
  };
}

/** Which policy a request means: the same key names different objects for classic and CEL requests. */
export function policyNamedBy({
  type,
  policyKey,
}: Pick<UpdateRequest, 'type' | 'policyKey'>): { kind: string; namespace: string; name: string } | undefined {
  const { namespace, name } = splitPolicyKey(policyKey);
  const kind = POLICY_KINDS[type][namespace ? 1 : 0];
  return kind === undefined ? undefined : { kind, namespace, name };
}
