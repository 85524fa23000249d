import pMap from 'p-map';
import { LoopCommandError } from '../../controllers/manager/loop-commands.js';
import {
  ApiError,
  ConnectionError,
  CredentialsError,
  hasStatus,
  isAdmissionDenial,
  MalformedResponseError,
} from '../../kube/errors.js';
import { asRecord } from '../../runtime/json.js';
import { recordMutation } from '../history/mutations.js';
import type { Context } from './context.js';
import { codedError, hasCode } from './errors.js';
import type { Maybe } from './filter.js';
import type { UserError, UserErrorCode } from './user-error.js';

export type Outcome = 'ACCEPTED' | 'UNCHANGED' | 'REJECTED' | 'UNKNOWN';

export interface MutationInput {
  readonly ids: readonly string[];
  readonly reason?: Maybe<string>;
  readonly dryRun: boolean;
}

export interface TargetResult<T> {
  readonly outcome: Outcome;
  readonly error?: UserError;
  readonly node: Maybe<T>;
}

export interface MutationResult<T> extends TargetResult<T> {
  readonly targetId: string;
}

export interface Payload<T> {
  readonly dryRun: boolean;
  readonly results: readonly MutationResult<T>[];
}

/** Ends the work on one target with an expected failure. */
export class Rejection extends Error {
  constructor(
    readonly code: UserErrorCode,
    message: string,
    readonly outcome: 'REJECTED' | 'UNKNOWN' = 'REJECTED',
  ) {
    super(message);
  }
}

export interface Mutator<T> {
  readonly name: string;
  readonly needsReason?: boolean;
  /** The target if the caller can see it. It may throw a coded error. */
  readonly find: (id: string) => Promise<T | null> | T | null;
  /** How the audit log names a target. */
  readonly describe: (target: T) => string;
  readonly apply: (target: T) => Promise<TargetResult<T>>;
  /** Instead of NOT_FOUND. */
  readonly whenMissing?: (id: string) => Promise<TargetResult<T>>;
  /** More of the input, for the audit log. */
  readonly details?: Readonly<Record<string, unknown>>;
}

const MAX_IDS = 100;
const MAX_REASON_LENGTH = 1000;
const TARGETS_AT_ONCE = 10;
const CONFLICT_ATTEMPTS = 4;

export const notFound = (): Rejection => new Rejection('NOT_FOUND', 'There is no such target, or you may not see it.');

export function audit(context: Context, mutation: string, reason: Maybe<string>, more: object): void {
  const { viewer, service } = context;
  const why = reason?.slice(0, MAX_REASON_LENGTH) ?? null;
  service.audit.info({ user: viewer.caller.name ?? null, mutation, reason: why, ...more }, 'audit');
  recordMutation(context, mutation, why, asRecord(more));
}

/** Handles each ID on its own, and writes the mutation's one audit line. */
export async function mutateEach<T>(context: Context, input: MutationInput, mutator: Mutator<T>): Promise<Payload<T>> {
  const { ids, reason, dryRun } = input;
  const record = (outcome: object): void =>
    audit(context, mutator.name, reason, { dryRun, ...mutator.details, ...outcome });
  const fault = faultOf(input, mutator.needsReason ?? false);
  if (fault) {
    record({ targets: [], refused: fault });
    throw codedError('BAD_USER_INPUT', fault);
  }
  const mutate = async (id: string): Promise<[string, TargetResult<T>]> => [id, await mutateOne(context, id, mutator)];
  const byId = new Map(await pMap(new Set(ids), mutate, { concurrency: TARGETS_AT_ONCE }));

  const results = ids.map((targetId) => ({
    targetId,
    ...(byId.get(targetId) as TargetResult<T> & { target?: string }),
  }));
  const targets = results.map(({ targetId, target, outcome, error }) => ({
    target: target ?? targetId.slice(0, 300),
    outcome,
    code: error?.code,
  }));
  record({ targets });
  return { dryRun, results };
}

function faultOf({ ids, reason }: MutationInput, needsReason: boolean): string | undefined {
  if (ids.length < 1 || ids.length > MAX_IDS) return `\`ids\` must hold 1 to ${MAX_IDS} IDs.`;
  return reasonFault(reason, needsReason);
}

export function reasonFault(reason: Maybe<string>, needsReason = false): string | undefined {
  if ((reason?.length ?? 0) > MAX_REASON_LENGTH)
    return `\`reason\` may be at most ${MAX_REASON_LENGTH} characters long.`;
  return needsReason && !reason?.trim() ? 'This needs a `reason`, for whoever finds it later.' : undefined;
}

async function mutateOne<T>(
  context: Context,
  id: string,
  mutator: Mutator<T>,
): Promise<TargetResult<T> & { target?: string }> {
  let node: T | null = null;
  try {
    node = await mutator.find(id);
    if (node) return { target: mutator.describe(node), ...(await mutator.apply(node)) };
    if (!mutator.whenMissing) throw notFound();
    return await mutator.whenMissing(id);
  } catch (error) {
    const { outcome, code, message } = asRejection(error, context);
    const target = node ? mutator.describe(node) : undefined;
    return { target, outcome, error: { code, message }, node: code === 'NOT_FOUND' ? null : node };
  }
}

/** One target's failure never takes the others' results with it. */
export function asRejection(error: unknown, { service }: Context): Rejection {
  if (error instanceof Rejection) return error;
  if (error instanceof LoopCommandError)
    return new Rejection('UNAVAILABLE', error.message, error.maybeRecorded ? 'UNKNOWN' : 'REJECTED');
  if (hasCode(error, 'NOT_SYNCED') || hasCode(error, 'UNAVAILABLE'))
    return new Rejection('UNAVAILABLE', (error as Error).message);
  if (hasStatus(error, 404)) return notFound();
  if ([ApiError, ConnectionError, CredentialsError, MalformedResponseError].some((kind) => error instanceof kind)) {
    return new Rejection(
      'UNAVAILABLE',
      `Nothing was changed, because the target could not be read: ${(error as Error).message}.`,
    );
  }
  service.controllers.cluster.log.error({ error }, 'a mutation failed unexpectedly');
  return new Rejection('UNAVAILABLE', 'An unexpected error occurred.', 'UNKNOWN');
}

/** Sends one write, and turns its failure into a `Rejection`. `what` completes "You may not …". */
export async function write<T>(what: string, dryRun: boolean, send: () => Promise<T>): Promise<T> {
  try {
    return await send();
  } catch (error) {
    if (isAdmissionDenial(error))
      throw new Rejection('ADMISSION_DENIED', 'An admission webhook or policy denied the change.');
    if (hasStatus(error, 401, 403)) throw new Rejection('FORBIDDEN', `You may not ${what}.`);
    if (hasStatus(error, 404)) throw notFound();
    if (hasStatus(error, 409)) throw new Rejection('CONFLICT', 'The object keeps changing. Try again.');
    if (hasStatus(error, 429)) throw new Rejection('RATE_LIMITED', 'The API server is throttling requests. Try again.');
    if (hasStatus(error, 400, 405, 415, 422))
      throw new Rejection('INVALID_STATE', 'The API server refused the change as invalid.');
    const unanswered =
      (error instanceof ConnectionError && error.maybeSent) ||
      error instanceof MalformedResponseError ||
      hasStatus(error, 502, 504);
    if (unanswered && !dryRun) {
      throw new Rejection(
        'UNAVAILABLE',
        'The change was sent and no answer came. Read the object before you try again.',
        'UNKNOWN',
      );
    }
    if (!unanswered && ![ApiError, ConnectionError, CredentialsError].some((kind) => error instanceof kind))
      throw error;
    throw new Rejection('UNAVAILABLE', `The change was not made: ${(error as Error).message}.`);
  }
}

/** Runs a read, a check and a conditional write again when the object changed between them. */
export async function retryOnConflict<T>(attempt: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Rejection && error.code === 'CONFLICT') || count >= CONFLICT_ATTEMPTS) throw error;
    }
  }
}
