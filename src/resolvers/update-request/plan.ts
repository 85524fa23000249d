import type { ContextEntry } from '../../controllers/global-context/entry.js';
import { describeFailure, isTransient } from '../../controllers/update-request/failure.js';
import {
  policyNamedBy,
  readReference,
  type ResourceReference,
  UPDATE_REQUESTS,
  type UpdateRequest,
} from '../../controllers/update-request/update-request.js';
import { diff, type FieldChange } from '../../engine/convergence/diff.js';
import { UnsupportedError, type Write } from '../../engine/plan/plan.js';
import { readRequest, type RequestDetails } from '../../engine/plan/request.js';
import { policyKindNamed } from '../../engine/policy/policy.js';
import { admittedObject } from '../../engine/trigger.js';
import { identityOf } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { apiVersionOf, resourceName } from '../../kube/resource-type.js';
import { asText, hasFields } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { codedError, hasCode } from '../common/errors.js';
import { hideSecret } from '../common/hidden-values.js';
import { mayReadData } from '../global-context/entries.js';

export type { FieldChange };

export interface PlannedWrite {
  readonly action: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly resource: ResourceReference;
  readonly subresource: string | undefined;
  readonly changes: readonly FieldChange[];
}

export interface RequestPlan {
  readonly writes: readonly PlannedWrite[];
  readonly problems: readonly Problem[];
  readonly notes: readonly string[];
}

/** An operation's plans are made one after another, so that one query cannot set hundreds going at once. */
const turns = new WeakMap<object, Promise<unknown>>();

/** Null once the request is gone. */
export function planFor(context: Context, request: UpdateRequest): Promise<RequestPlan | null> {
  const planned = (turns.get(context.viewer) ?? Promise.resolve()).then(() => plan(context, request));
  turns.set(
    context.viewer,
    planned.catch(() => undefined),
  );
  return planned;
}

async function plan(context: Context, request: UpdateRequest): Promise<RequestPlan | null> {
  const { controllers, liveReads } = context.service;
  const type = controllers.cluster.discovery.catalog?.find(UPDATE_REQUESTS);
  const checkEntry = async (entry: ContextEntry): Promise<void> => {
    if (!(await mayReadData(context, entry)))
      throw codedError('FORBIDDEN', `The plan needs the data of ${entry.id}, which you may not read.`);
  };
  try {
    const object = type && request.deletedAt === undefined ? await liveReads.read(type, request) : undefined;
    if (!object) return null;
    const details = readRequest(object);
    await checkInputs(context, request, details);
    const access = { reader: context.viewer.caller.client, checkEntry, mayCallServices: false };
    const { writes, failures, notes } = await controllers.planner.plan(details, access, {
      caller: context.viewer.owner,
    });
    const fatal = failures.find(
      (error) => isTransient(error) || hasCode(error, 'FORBIDDEN') || hasCode(error, 'UNAVAILABLE'),
    );
    if (fatal instanceof Error) throw fatal;
    return { writes: writes.map(describeWrite), problems: failures.map(describeFailure), notes };
  } catch (error) {
    if (error instanceof UnsupportedError)
      return { writes: [], problems: [{ code: 'UNSUPPORTED', message: error.message }], notes: [] };
    throw isTransient(error) ? codedError('UNAVAILABLE', describeFailure(error).message) : error;
  }
}

/** The policy and the recorded admission are read by kygraph, and a plan shows values that come from both. */
async function checkInputs(
  { viewer, service }: Context,
  request: UpdateRequest,
  { admission }: RequestDetails,
): Promise<void> {
  const named = policyNamedBy(request);
  const kind = policyKindNamed(named?.kind);
  if (named && kind && !(await viewer.sees({ type: kind, namespace: named.namespace }))) {
    throw codedError('FORBIDDEN', `A plan shows what its policy says, so you need list on ${resourceName(kind)}.`);
  }
  const admitted = admittedObject(admission);
  if (!hasFields(admitted) || viewer.unrestricted) return;
  const { namespace, name } = identityOf(admitted);
  const type = service.controllers.cluster.discovery.catalog?.findKind(
    asText(admitted.apiVersion) ?? '',
    asText(admitted.kind) ?? '',
  );
  if (
    !type ||
    !(await viewer.can({
      verb: 'get',
      group: type.group,
      resource: type.resource,
      namespace: type.namespaced ? namespace : undefined,
      name,
    }))
  ) {
    throw codedError(
      'FORBIDDEN',
      'A plan can show parts of the object that set the request off, so you need get on that.',
    );
  }
}

function describeWrite(write: Write): PlannedWrite {
  const { type } = write;
  const before = write.action === 'create' ? undefined : write.before;
  const { namespace, name, uid } = identityOf(write.action === 'create' ? write.object : write.before);
  const resource = readReference({
    apiVersion: apiVersionOf(type),
    kind: type.kind,
    namespace,
    name,
    uid: before && uid,
  });
  if (write.action === 'delete') return { action: 'DELETE', resource, subresource: undefined, changes: [] };
  // An apply names only the fields that it sets.
  const changes = diff(before ?? {}, write.object).filter(({ after }) => !write.serverSideApply || after !== undefined);
  return {
    action: before ? 'UPDATE' : 'CREATE',
    resource,
    subresource: write.action === 'update' ? write.subresource : undefined,
    changes: resourceName(type) === 'secrets' ? changes.map(hideSecret) : changes,
  };
}
