import type { InputFieldRef, ObjectRef, OutputType } from '@pothos/core';
import type { Maybe } from '../../resolvers/common/filter.js';
import type { MutationResult, Payload } from '../../resolvers/common/mutation.js';
import { USER_ERROR_CODES, type UserError, type UserErrorCode } from '../../resolvers/common/user-error.js';
import { builder, type Types } from '../builder.js';

const MutationOutcome = builder.enumType('MutationOutcome', {
  values: {
    ACCEPTED: { description: 'Recorded, or in a dry run it would be. Subscribe to see the effect.' },
    UNCHANGED: { description: 'The target was already as asked.' },
    REJECTED: {},
    UNKNOWN: { description: 'No answer came to the write, so it may have been made. Read the target before retrying.' },
  },
});

const MEANINGS: Readonly<Record<UserErrorCode, string>> = {
  NOT_FOUND: 'It does not exist, or the caller may not see it.',
  FORBIDDEN: 'The caller may see it, but not do this to it.',
  CONFLICT: 'The object changed during each of several attempts.',
  INVALID_STATE: 'This makes no sense for the target as it is now.',
  NOT_STOPPABLE: 'Other controllers depend on this loop.',
  KYVERNO_CONTINUES: 'Kyverno would carry on with the work; see `acceptKyvernoContinues`.',
  WOULD_DELETE_DOWNSTREAM: 'Generated resources could be deleted; see `allowDownstreamDeletion`.',
  ADMISSION_DENIED: 'An admission webhook or policy refused the write.',
  RATE_LIMITED: 'The API server is throttling the caller.',
  UNAVAILABLE: 'The cluster or a cache could not answer.',
};

const UserErrorCodeEnum = builder.enumType('UserErrorCode', {
  values: Object.fromEntries(USER_ERROR_CODES.map((code) => [code, { value: code, description: MEANINGS[code] }])),
});

export const UserErrorType = builder.objectRef<UserError>('UserError').implement({
  fields: (t) => ({ code: t.expose('code', { type: UserErrorCodeEnum }), message: t.exposeString('message') }),
});

const MutationResultInterface = builder.interfaceRef<MutationResult<unknown>>('MutationResult').implement({
  description: 'What happened to one ID.',
  fields: (t) => ({
    targetId: t.exposeID('targetId'),
    outcome: t.expose('outcome', { type: MutationOutcome }),
    error: t.expose('error', {
      type: UserErrorType,
      nullable: true,
      description: 'Present for REJECTED and UNKNOWN, and only then.',
    }),
  }),
});

/** Defines `NAMEResult`, and gives a function that defines payloads of it. */
export function resultType<T>(
  name: string,
  node: OutputType<Types>,
): (payloadName: string) => ObjectRef<Types, Payload<T>> {
  const Result = builder.objectRef<MutationResult<T>>(`${name}Result`).implement({
    interfaces: [MutationResultInterface],
    fields: (t) => ({
      node: t.field({
        type: node,
        nullable: true,
        description:
          'The target after the write; in a dry run, as it is. Null if there is none that the caller can see.',
        resolve: (result) => result.node as never,
      }),
    }),
  });
  return (payloadName) =>
    builder.objectRef<Payload<T>>(payloadName).implement({
      fields: (t) => ({
        dryRun: t.boolean({ resolve: (payload) => payload.dryRun }),
        results: t.field({ type: [Result], resolve: (payload) => payload.results }),
      }),
    });
}

type InputFields = PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>;

export function flag(t: InputFields, description: string): InputFieldRef<Types, boolean> {
  return t.boolean({ required: true, defaultValue: false, description });
}

/** The fields that every mutation's input has. */
export function targetFields(t: InputFields): {
  ids: InputFieldRef<Types, string[]>;
  reason: InputFieldRef<Types, Maybe<string>>;
  dryRun: InputFieldRef<Types, boolean>;
} {
  return {
    ids: t.idList({ required: true }),
    reason: t.string({ description: 'For the audit log.' }),
    dryRun: flag(t, 'Check and report, but store nothing.'),
  };
}
