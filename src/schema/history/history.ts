import { HISTORY_TYPES } from '../../formats/history-types.js';
import { followHistory } from '../../resolvers/history/feed.js';
import {
  type HistoryEvent,
  type HistoryFilter,
  type HistoryPage,
  type HistorySpan,
  listHistory,
} from '../../resolvers/history/history.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { ProblemType } from '../common/problem.js';
import { Reference } from '../update-request/requests.js';

const HistoryEventType = builder.objectRef<HistoryEvent>('HistoryEvent').implement({
  description: 'Something that happened, whether Kyverno or kygraph did it.',
  fields: (t) => ({
    cursor: t.exposeString('cursor', {
      description: 'Give it as `after` to go on from here, on any replica that shares the store, and after a restart.',
    }),
    cluster: t.string({
      nullable: true,
      description: 'As `service.clusterName`.',
      resolve: (_, __, { service }) => service.clusterName,
    }),
    at: t.expose('at', { type: 'DateTime' }),
    type: t.exposeString('type', {
      description: `${HISTORY_TYPES.map((type) => `\`${type}\``).join(', ')}. More may be added.`,
    }),
    resource: t.field({
      type: Reference,
      nullable: true,
      resolve: ({ apiVersion, kind, namespace, name, uid }) =>
        kind ? { apiVersion, kind, namespace, name, uid } : null,
    }),
    findingCode: t.string({ nullable: true, resolve: ({ type, name }) => (type.startsWith('FINDING') ? name : null) }),
    policyName: t.exposeString('policy', { nullable: true }),
    actor: t.exposeString('actor', {
      nullable: true,
      description: 'The user or controller that did it, if known. Of a policy, the client that wrote it.',
    }),
    inferred: t.exposeBoolean('inferred', {
      description: 'True if the cause was deduced from labels and times, and not witnessed.',
    }),
    summary: t.exposeString('summary'),
    gapSince: t.expose('since', {
      type: 'DateTime',
      nullable: true,
      description: 'When a `GAP` began. It ended `at`.',
    }),
  }),
});

const HistoryFilterInput = builder.inputRef<HistoryFilter>('HistoryFilter').implement({
  description: 'Values are exact. A gap in the time asked about is given whatever the other fields say.',
  fields: (t) => ({
    types: t.stringList(),
    kinds: t.stringList({ description: 'A kind, or any name that kubectl takes for it.' }),
    namespaces: t.stringList({ description: 'The empty string is for what has none.' }),
    names: t.stringList({ description: 'Of objects, or the codes of findings.' }),
    policyNames: t.stringList(),
    since: t.field({ type: 'DateTime' }),
    until: t.field({ type: 'DateTime' }),
  }),
});

const HistorySpanType = builder.objectRef<HistorySpan>('HistorySpan').implement({
  description: 'How many events there were in some time.',
  fields: (t) => ({
    since: t.expose('since', { type: 'DateTime' }),
    until: t.expose('until', { type: 'DateTime' }),
    count: t.exposeInt('count'),
  }),
});

const HistoryConnection = connectionType<HistoryEvent>('History', HistoryEventType);

builder.objectFields(HistoryConnection, (t) => ({
  headCursor: t.string({
    description: 'For `historyEvents` to begin with what was recorded after this page was read.',
    resolve: (page) => (page as HistoryPage).headCursor,
  }),
  keptSince: t.field({
    type: 'DateTime',
    description: 'Before this, nothing was recorded or it has been dropped.',
    resolve: (page) => (page as HistoryPage).keptSince,
  }),
  problems: t.field({
    type: [ProblemType],
    description: 'What is not being recorded now, and why.',
    resolve: (page) => (page as HistoryPage).problems,
  }),
  spans: t.field({
    type: [HistorySpanType],
    description: 'The time of the filter in equal spans, for a chart.',
    args: { count: t.arg.int({ required: true, defaultValue: 48 }) },
    resolve: (page, { count }) => (page as HistoryPage).spans(count),
  }),
}));

builder.queryField('history', (t) =>
  t.field({
    type: HistoryConnection,
    nullable: true,
    description: 'What happened, newest first.',
    args: { filter: t.arg({ type: HistoryFilterInput }), ...pageArgs(t.arg) },
    resolve: (_, { filter, ...page }, context) => listHistory(context, filter, page),
  }),
);

builder.subscriptionField('historyEvents', (t) =>
  t.field({
    type: [HistoryEventType],
    description:
      'Every event after the cursor, or from now, in the order of recording, each once. The first batch is empty.',
    args: { filter: t.arg({ type: HistoryFilterInput }), after: t.arg.string() },
    subscribe: (_, { filter, after }, context) => followHistory(context, filter, after),
    resolve: (events) => events,
  }),
);
