import { type BulkFailure, type BulkRun, MAX_TARGETS } from '../../resolvers/bulk-run/bulk-runs.js';
import {
  type BulkPayload,
  cancelBulkRun,
  FASTEST_RATE,
  previewBulkRun,
  startBulkRun,
} from '../../resolvers/bulk-run/mutations.js';
import { findBulkRun, listBulkRuns, subscribeToBulkRun } from '../../resolvers/bulk-run/progress.js';
import { firstOf } from '../../resolvers/update-request/summary.js';
import { builder } from '../builder.js';
import { flag, UserErrorType } from '../common/mutation-result.js';
import { Request, RequestFilter } from '../update-request/requests.js';
import { PolicyCountType, TOP } from '../update-request/summary.js';

const Action = builder.enumType('BulkAction', {
  description: 'What a run does to each request.',
  values: {
    REQUEUE: { description: 'As `requeueUpdateRequests`.' },
    CANCEL: { description: 'As `cancelUpdateRequests`.' },
  },
});

const State = builder.enumType('BulkRunState', {
  description: 'The last three are final.',
  values: {
    PREVIEWED: { description: 'Nothing has been changed.' },
    RUNNING: { description: 'It goes on even if the caller disconnects.' },
    COMPLETED: { description: 'Each request was tried; see `failed`.' },
    CANCELLED: { description: 'What it had changed stays changed.' },
    FAILED: { description: 'It gave up after 20 refusals in a row; see `error`.' },
  },
});

const Failure = builder.objectRef<BulkFailure>('BulkFailure').implement({
  description: 'A request that a run could not change.',
  fields: (t) => ({ name: t.exposeString('name'), error: t.expose('error', { type: UserErrorType }) }),
});

const Run = builder.objectRef<BulkRun>('BulkRun').implement({
  description:
    "A preview, and then the run that it becomes. It lives in one replica's memory, and only its owner sees it.",
  fields: (t) => ({
    id: t.exposeID('id'),
    action: t.field({ type: Action, resolve: ({ plan }) => plan.action }),
    state: t.expose('state', { type: State }),
    conditions: t.stringList({
      description: 'The filter in words, to show before a run starts. With none, every request is selected.',
      resolve: ({ plan }) => plan.conditions,
    }),
    matched: t.int({ description: 'How many requests matched the filter.', resolve: ({ plan }) => plan.matched }),
    withheld: t.int({
      description: 'Of those, how many are left out because a requeue could delete what they generated.',
      resolve: ({ plan }) => plan.withheld,
    }),
    total: t.exposeInt('total', { description: 'How many it acts on: the rest, up to the limit.' }),
    byPolicy: t.field({
      type: [PolicyCountType],
      description: 'Of `total`, largest first.',
      args: { first: t.arg.int(TOP) },
      resolve: ({ plan }, { first }) => firstOf(plan.byPolicy, first),
    }),
    sample: t.field({
      type: [Request],
      description: 'The oldest ten, as they were at the preview.',
      resolve: ({ plan }) => plan.sample,
    }),
    done: t.int({
      description: 'The sum of `changed`, `skipped` and `failed`.',
      resolve: ({ changed, skipped, failed }) => changed + skipped + failed,
    }),
    changed: t.exposeInt('changed', { description: 'Requeued or deleted.' }),
    skipped: t.exposeInt('skipped', { description: 'Gone by their turn, or no longer matching the filter.' }),
    failed: t.exposeInt('failed', { description: 'Refused, or not answered.' }),
    failures: t.expose('failures', { type: [Failure], description: 'The first 20.' }),
    ratePerSecond: t.exposeInt('ratePerSecond', { nullable: true, description: 'Null until it starts.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was previewed.' }),
    expiresAt: t.expose('expiresAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When the preview, or the record of the run, is dropped. Null while it runs.',
    }),
    startedAt: t.expose('startedAt', { type: 'DateTime', nullable: true }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
    error: t.field({
      type: UserErrorType,
      nullable: true,
      description: 'Why it is FAILED.',
      resolve: ({ fatal }) => fatal?.error,
    }),
  }),
});

const Payload = builder.objectRef<BulkPayload>('BulkRunPayload').implement({
  description: 'What came of a mutation of a run.',
  fields: (t) => ({
    run: t.expose('run', { type: Run, nullable: true, description: 'Null if the caller has no such run.' }),
    error: t.expose('error', { type: UserErrorType, nullable: true, description: 'Why nothing was done.' }),
  }),
});

const PreviewInput = builder.inputType('PreviewBulkRunInput', {
  fields: (t) => ({
    action: t.field({ type: Action, required: true }),
    filter: t.field({ type: RequestFilter, required: true, description: '`{}` selects every request.' }),
    limit: t.int({ description: `Take only the oldest this many. At most, and by default, ${MAX_TARGETS}.` }),
    allowDownstreamDeletion: flag(
      t,
      'Without this, a requeue leaves out the requests whose `deletesDownstream` is true or null.',
    ),
  }),
});

const StartInput = builder.inputType('StartBulkRunInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    ratePerSecond: t.int({ required: true, defaultValue: 50, description: `Requests, from 1 to ${FASTEST_RATE}.` }),
    reason: t.string({ description: 'For the audit log.' }),
  }),
});

const CancelInput = builder.inputType('CancelBulkRunInput', {
  fields: (t) => ({ id: t.id({ required: true }), reason: t.string({ description: 'For the audit log.' }) }),
});

builder.queryFields((t) => ({
  bulkRun: t.field({
    type: Run,
    nullable: true,
    description: "Null if this replica does not know it, it has expired, or it is someone else's.",
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, context) => findBulkRun(context, id),
  }),
  bulkRuns: t.field({
    type: [Run],
    nullable: true,
    description: "The caller's last 20 previews and runs on this replica, newest first.",
    resolve: (_, __, context) => listBulkRuns(context),
  }),
}));

builder.mutationFields((t) => ({
  previewBulkRun: t.field({
    type: Payload,
    nullable: true,
    description: 'Selects update requests, and changes nothing. The caller has ten minutes to start the run.',
    args: { input: t.arg({ type: PreviewInput, required: true }) },
    resolve: (_, { input }, context) => previewBulkRun(context, input),
  }),
  startBulkRun: t.field({
    type: Payload,
    nullable: true,
    description:
      "Acts on the previewed requests and no others, oldest first, with the caller's rights. It returns at once. " +
      'A caller has one run at a time.',
    args: { input: t.arg({ type: StartInput, required: true }) },
    resolve: (_, { input }, context) => startBulkRun(context, input),
  }),
  cancelBulkRun: t.field({
    type: Payload,
    nullable: true,
    description: 'Discards a preview, or stops a run. It returns once the writes under way have ended.',
    args: { input: t.arg({ type: CancelInput, required: true }) },
    resolve: (_, { input }, context) => cancelBulkRun(context, input),
  }),
}));

builder.subscriptionField('bulkRunProgress', (t) =>
  t.field({
    type: Run,
    description:
      'The run as it is now, and then up to four times a second as it changes. It ends after a final state, ' +
      'or with nothing if the caller has no such run.',
    args: { id: t.arg.id({ required: true }) },
    subscribe: (_, { id }, context) => subscribeToBulkRun(context, id),
    resolve: (run) => run,
  }),
);
