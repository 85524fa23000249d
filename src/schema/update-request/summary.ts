import type { PolicyCount } from '../../resolvers/update-request/filter.js';
import { mayChange } from '../../resolvers/update-request/rights.js';
import {
  backlogHistory,
  type BacklogSample,
  type CauseCount,
  firstOf,
  HISTORY_MINUTES,
  requestWriter,
  summarise,
  type Summary,
  thresholdDistance,
  type ThresholdDistance,
} from '../../resolvers/update-request/summary.js';
import { builder } from '../builder.js';
import { VISIBILITY } from '../common/visibility.js';
import { Writer } from '../manager/control-loops.js';
import { RequestCause } from './cause.js';
import { Request, RequestState, RequestType } from './requests.js';

const COUNT = { description: 'How many requests.' };
const OLDEST = { type: 'DateTime', description: 'When the oldest was created.' } as const;
export const TOP = { required: true, defaultValue: 20, description: 'From 0 to 500.' } as const;

export const PolicyCountType = builder.objectRef<PolicyCount>('UpdateRequestPolicyCount').implement({
  description: 'The requests of one policy.',
  fields: (t) => ({
    policyKey: t.exposeString('policyKey', { description: 'For `policyKeys`.' }),
    count: t.exposeInt('count', COUNT),
    oldestCreatedAt: t.expose('oldestCreatedAt', OLDEST),
  }),
});

const TypeCount = builder.objectRef<Summary['byType'][number]>('UpdateRequestTypeCount').implement({
  description: 'The requests of one type.',
  fields: (t) => ({ type: t.expose('type', { type: RequestType }), count: t.exposeInt('count', COUNT) }),
});

const StateCount = builder.objectRef<Summary['byState'][number]>('UpdateRequestStateCount').implement({
  description: 'The requests in one state.',
  fields: (t) => ({ state: t.expose('state', { type: RequestState }), count: t.exposeInt('count', COUNT) }),
});

const CauseCountType = builder.objectRef<CauseCount>('UpdateRequestCauseCount').implement({
  description: 'The requests with one cause.',
  fields: (t) => ({
    cause: t.expose('cause', { type: RequestCause }),
    count: t.exposeInt('count', { description: 'It can be 0 for CREATE_DELETE_LOOP, whose requests come and go.' }),
    oldestCreatedAt: t.expose('oldestCreatedAt', { ...OLDEST, nullable: true }),
    policyKeys: t.exposeStringList('policyKeys', { description: 'The five policies with most of them.' }),
    policyCount: t.exposeInt('policyCount', { description: 'How many policies have requests with this cause.' }),
    example: t.expose('example', {
      type: Request,
      nullable: true,
      description: 'The oldest; for a loop that has none at the moment, the latest that completed.',
    }),
  }),
});

const ThresholdLevel = builder.enumType('ThresholdLevel', {
  description: 'How close the backlog is to the threshold.',
  values: {
    OK: { description: 'Below 80% of it.' },
    NEAR: { description: 'From 80% of it.' },
    REACHED: { description: 'Kyverno is discarding new requests.' },
    UNKNOWN: { description: 'The requests are hidden from the caller, so `remaining` says nothing.' },
  },
});

const Threshold = builder.objectRef<ThresholdDistance>('UpdateRequestThreshold').implement({
  description: "The distance to Kyverno's `updateRequestThreshold`.",
  fields: (t) => ({
    limit: t.exposeInt('limit', { description: 'Kyverno files no new request while this many exist.' }),
    assumed: t.exposeBoolean('assumed', {
      description: "Kyverno's ConfigMap could not be read, so `limit` is its default.",
    }),
    remaining: t.exposeInt('remaining', { description: 'Negative beyond the limit.' }),
    level: t.expose('level', { type: ThresholdLevel }),
    reachedAt: t.expose('reachedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When the present growth would reach the limit. Null if it has, or would not within a year.',
    }),
  }),
});

const Sample = builder.objectRef<BacklogSample>('BacklogSample').implement({
  description: 'The size of the backlog at one moment.',
  fields: (t) => ({
    at: t.expose('at', { type: 'DateTime' }),
    total: t.exposeInt('total', COUNT),
    estimated: t.exposeBoolean('estimated', {
      description: 'It is from before this replica started, and counts only the requests that were left by then.',
    }),
  }),
});

const SummaryType = builder.objectRef<Summary>('UpdateRequestSummary').implement({
  description: 'The requests that exist now, counted. Each list has its largest count first.',
  fields: (t) => ({
    synced: t.exposeBoolean('synced', { description: 'When false, the counts may be out of date or too low.' }),
    visibility: t.field({ ...VISIBILITY, resolve: ({ visible }) => (visible ? 'FULL' : 'NONE') }),
    total: t.exposeInt('total', COUNT),
    oldestCreatedAt: t.expose('oldestCreatedAt', { ...OLDEST, nullable: true }),
    oldestAgeSeconds: t.exposeInt('oldestAgeSeconds', { nullable: true, description: 'Null if there are none.' }),
    growthPerMinute: t.exposeFloat('growthPerMinute', {
      description: 'The net change over the last five minutes at most. Negative while the backlog drains.',
    }),
    growthEstimated: t.exposeBoolean('growthEstimated', {
      description:
        "Set in a replica's first half minute and while it is not synced. The growth then rests on when the requests " +
        'that are left were created, and takes no account of those that went.',
    }),
    threshold: t.field({
      type: Threshold,
      resolve: (summary, _, { service }) => thresholdDistance(service, summary),
    }),
    writer: t.field({
      type: Writer,
      description: 'Who processes requests now, going by Leases. NONE also when kygraph would, but is stopped.',
      resolve: (_, __, { service }) => requestWriter(service),
    }),
    byPolicy: t.field({
      type: [PolicyCountType],
      args: { first: t.arg.int(TOP) },
      resolve: ({ byPolicy }, { first }) => firstOf(byPolicy, first),
    }),
    byType: t.expose('byType', { type: [TypeCount] }),
    byState: t.expose('byState', { type: [StateCount] }),
    byCause: t.field({
      type: [CauseCountType],
      args: { first: t.arg.int(TOP) },
      resolve: ({ byCause }, { first }) => firstOf(byCause, first),
    }),
    policyCount: t.int({ description: 'The full length of `byPolicy`.', resolve: ({ byPolicy }) => byPolicy.length }),
    causeCount: t.int({ description: 'The full length of `byCause`.', resolve: ({ byCause }) => byCause.length }),
    history: t.field({
      type: [Sample],
      description:
        'Oldest first: at most 360 samples, 10 s apart or more, and then the present. ' +
        'Times at which the cache was not synced are left out.',
      args: { minutes: t.arg.int({ required: true, defaultValue: 60, description: `From 1 to ${HISTORY_MINUTES}.` }) },
      resolve: (summary, { minutes }, { service }) => backlogHistory(service, summary, minutes),
    }),
    viewerCanRequeue: t.boolean({
      description: 'Whether the caller may requeue requests, one by one or in bulk.',
      resolve: (_, __, context) => mayChange(context, 'REQUEUE'),
    }),
    viewerCanCancel: t.boolean({
      description: 'Whether the caller may cancel requests, one by one or in bulk.',
      resolve: (_, __, context) => mayChange(context, 'CANCEL'),
    }),
  }),
});

builder.queryField('updateRequestSummary', (t) =>
  t.field({
    type: SummaryType,
    nullable: true,
    description:
      'Why requests are piling up. It is cheap at any size. Its counts say nothing unless `visibility` is FULL.',
    resolve: (_, __, context) => summarise(context),
  }),
);
