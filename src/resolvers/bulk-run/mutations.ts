import { countIn } from '../../controllers/update-request/backlog.js';
import { isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { MAX_PAGE_SIZE } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { codedError, type ErrorCode } from '../common/errors.js';
import type { Maybe } from '../common/filter.js';
import { asRejection, audit, reasonFault, Rejection } from '../common/mutation.js';
import type { UserError, UserErrorCode } from '../common/user-error.js';
import { KYGRAPH_GROUP } from '../common/viewer.js';
import type { UpdateRequestFilter } from '../update-request/filter.js';
import { cancelRequest, describeRequest, requeueRequest } from '../update-request/mutations.js';
import {
  isSelectionSynced,
  pinAge,
  requestMatcher,
  seesRequests,
  selectRequests,
  type UpdateRequest,
} from '../update-request/requests.js';
import { mayChange } from '../update-request/rights.js';
import { describeFilter, pinPolicies } from '../update-request/selection.js';
import { countByPolicy } from '../update-request/summary.js';
import { type BulkAction, type BulkPlan, type BulkRun, MAX_TARGETS, type Step } from './bulk-runs.js';
import { findBulkRun } from './progress.js';

export interface PreviewInput {
  readonly action: BulkAction;
  readonly filter: UpdateRequestFilter;
  readonly limit?: Maybe<number>;
  readonly allowDownstreamDeletion: boolean;
}

export interface RunInput {
  readonly id: string;
  readonly reason?: Maybe<string>;
}

export interface BulkPayload {
  readonly run?: Maybe<BulkRun>;
  readonly error?: UserError;
}

export const FASTEST_RATE = 1000;
const SAMPLE_SIZE = 10;
const TARGETS_IN_AN_AUDIT_LINE = 100;
const LONGEST_AUDITED_FILTER = 2000;
const THROTTLED_WAITS_MS = [1000, 2000, 4000];
/** These are about the caller or the cluster, and not about one request. */
const GENERAL_CODES: readonly UserErrorCode[] = ['FORBIDDEN', 'ADMISSION_DENIED', 'RATE_LIMITED', 'UNAVAILABLE'];

const NO_SUCH_RUN: UserError = {
  code: 'NOT_FOUND',
  message: "There is no such run: it has expired, is someone else's, or was previewed on another replica.",
};

export async function previewBulkRun(context: Context, input: PreviewInput): Promise<BulkPayload> {
  const { service, viewer } = context;
  const { action, allowDownstreamDeletion } = input;
  const limit = input.limit ?? MAX_TARGETS;
  const asked = { ...input, filter: JSON.stringify(input.filter).slice(0, LONGEST_AUDITED_FILTER) };
  const record = (outcome: object): void => audit(context, 'previewBulkRun', null, { ...asked, ...outcome });
  const refusal = (code: ErrorCode, message: string): Error => {
    record({ refused: message });
    return codedError(code, message);
  };
  if (limit < 1 || limit > MAX_TARGETS) throw refusal('BAD_USER_INPUT', `\`limit\` must be from 1 to ${MAX_TARGETS}.`);
  if (input.filter.includeDeleted)
    throw refusal('BAD_USER_INPUT', 'Deleted requests cannot be changed, so leave `includeDeleted` out.');
  if (!(await mayChange(context, action))) {
    const right = action === 'CANCEL' ? 'delete updaterequests' : 'patch updaterequests and updaterequests/status';
    throw refusal('FORBIDDEN', `You may not ${right}, nor ${action.toLowerCase()} updaterequests.${KYGRAPH_GROUP}.`);
  }
  if (!(await seesRequests(context)))
    throw refusal('FORBIDDEN', 'You may not list updaterequests, so none can be selected.');
  const filter = pinPolicies(context, pinAge(context, input.filter));
  const selection = await selectRequests(context, filter);
  if (!isSelectionSynced(context, filter))
    throw refusal('NOT_SYNCED', 'A cache that the filter reads is not synced, so a preview could mislead.');

  const { period } = selection;
  const groups = selection.groups();
  const isGuarded = action === 'REQUEUE' && !allowDownstreamDeletion;
  const { updateRequest } = service.controllers;
  const isSafe = (request: UpdateRequest): boolean => !isGuarded || updateRequest.deletesDownstream(request) === false;
  const safe = groups.filter(({ oldest }) => isSafe(oldest));
  const matches = requestMatcher(context, filter);
  const targets: UpdateRequest[] = [];
  for (const request of safe.length > 0 ? updateRequest.ordered.after() : [])
    if (matches(request) && isSafe(request) && targets.push(request) >= limit) break;
  const matched = countIn(groups, period);
  const plan: BulkPlan = {
    action,
    filter,
    conditions: describeFilter(context, filter),
    allowDownstreamDeletion,
    matched,
    withheld: matched - countIn(safe, period),
    byPolicy: countByPolicy(targets.map((oldest) => ({ size: 1, oldest }))).slice(0, MAX_PAGE_SIZE),
    sample: targets.slice(0, SAMPLE_SIZE).map((request) => ({ ...request, object: undefined })),
  };
  const uids = targets.map(({ uid }) => uid);
  const run = service.bulkRuns.preview(viewer.caller.name, plan, uids);
  if (!run) throw refusal('RATE_LIMITED', 'This replica holds too many previews. Try again when some have expired.');
  record({ run: run.id, total: run.total });
  return { run };
}

/** Checks what starting and cancelling have in common, and writes the audit line. */
async function onRun(
  context: Context,
  mutation: string,
  { id, reason, ...details }: RunInput,
  fault: string | undefined,
  apply: (run: BulkRun) => Promise<UserError | undefined> | UserError | undefined,
): Promise<BulkPayload> {
  const record = (outcome: object): void =>
    audit(context, mutation, reason, { run: id.slice(0, 100), ...details, ...outcome });
  const refused = fault ?? reasonFault(reason);
  if (refused) {
    record({ refused });
    throw codedError('BAD_USER_INPUT', refused);
  }
  // It is read again because it may have moved on while access was reviewed.
  const run = (await findBulkRun(context, id)) && context.service.bulkRuns.get(id);
  const error = run ? await apply(run) : NO_SUCH_RUN;
  record({ action: run?.plan.action, total: run?.total, code: error?.code });
  return { run: run && context.service.bulkRuns.get(id), error };
}

export function startBulkRun(context: Context, input: RunInput & { ratePerSecond: number }): Promise<BulkPayload> {
  const { bulkRuns } = context.service;
  const isRateValid = input.ratePerSecond >= 1 && input.ratePerSecond <= FASTEST_RATE;
  const fault = isRateValid ? undefined : `\`ratePerSecond\` must be from 1 to ${FASTEST_RATE}.`;
  return onRun(context, 'startBulkRun', input, fault, (run) => {
    if (run.state !== 'PREVIEWED')
      return { code: 'INVALID_STATE', message: `The run is ${run.state.toLowerCase()}. Make a new preview.` };
    const going = bulkRuns.ownedBy(run.owner).find(({ state }) => state === 'RUNNING');
    if (going)
      return { code: 'INVALID_STATE', message: `Your run ${going.id} is under way. Wait for it, or cancel it.` };
    void carryOut(context, run, input.ratePerSecond, input.reason);
    return undefined;
  });
}

export function cancelBulkRun(context: Context, input: RunInput): Promise<BulkPayload> {
  return onRun(context, 'cancelBulkRun', input, undefined, async ({ id }) => {
    await context.service.bulkRuns.cancel(id);
    return undefined;
  });
}

/** Outlives the mutation that began it, and goes on with that caller's rights. */
async function carryOut(context: Context, { id, plan }: BulkRun, rate: number, reason: Maybe<string>): Promise<void> {
  const { bulkRuns, controllers } = context.service;
  const { action, allowDownstreamDeletion } = plan;
  const matches = requestMatcher(context, plan.filter);
  const targets: object[] = [];
  const record = (outcome?: object): void =>
    audit(context, 'startBulkRun', reason, {
      run: id,
      action,
      allowDownstreamDeletion,
      targets: targets.splice(0),
      ...outcome,
    });
  const note = (target: object): void => {
    if (targets.push(target) >= TARGETS_IN_AN_AUDIT_LINE) record();
  };

  const attempt = async (uid: string): Promise<Step> => {
    const request = controllers.updateRequest.requests.get(uid);
    const target = request ? describeRequest(request) : uid;
    try {
      if (!(await seesRequests(context))) throw new Rejection('FORBIDDEN', 'You may no longer list updaterequests.');
      if (!isSelectionSynced(context, plan.filter))
        throw new Rejection(
          'UNAVAILABLE',
          'A cache that the filter reads is not synced, so the request was left alone.',
        );
      if (!request || !matches(request)) return { result: 'skipped' };
      const { outcome, node } = await (action === 'CANCEL'
        ? cancelRequest(context, request, false)
        : requeueRequest(context, request, { dryRun: false, allowDownstreamDeletion }));
      if (action === 'CANCEL' && node?.heldBy.length)
        throw new Rejection('INVALID_STATE', `It stays until its finalizers are removed: ${node.heldBy.join(', ')}.`);
      note({ target, outcome });
      return { result: outcome === 'ACCEPTED' ? 'changed' : 'skipped' };
    } catch (error) {
      const { outcome, code, message } = asRejection(error, context);
      note({ target, outcome, code });
      if (code === 'NOT_FOUND') return { result: 'skipped' };
      const failure = { name: request?.name ?? uid, error: { code, message } };
      return { result: 'failed', failure, isGeneral: GENERAL_CODES.includes(code) };
    }
  };

  await bulkRuns.start(id, rate, async (uid, signal) => {
    let step = await attempt(uid);
    for (const wait of THROTTLED_WAITS_MS) {
      if (step.result !== 'failed' || step.failure.error.code !== 'RATE_LIMITED') break;
      await sleep(controllers.cluster.clock, wait, signal);
      if (isAborted(signal)) break;
      step = await attempt(uid);
    }
    return step;
  });
  const { state, changed, skipped, failed } = bulkRuns.get(id) ?? {};
  record({ state, changed, skipped, failed });
}
