import { OUTCOMES } from '../../engine/validate/outcome.js';
import { apiVersionOf } from '../../kube/resource-type.js';
import type { LoopState } from '../../resolvers/manager/control-loops.js';
import {
  isResultWatcher,
  listResults,
  listResultWatchers,
  type Result,
  type ResultPage,
  type ResultSummary,
  type ResultWatcherState,
  subscribeToResults,
  summariseResults,
} from '../../resolvers/results/results.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { eventTypes, snapshotArg } from '../common/events.js';
import { ProblemType } from '../common/problem.js';
import { ResourceSearch, ResourceTypeType } from '../common/resources.js';
import { VISIBILITY } from '../common/visibility.js';
import { LOOP_INTERFACES } from '../manager/control-loops.js';
import { Reference } from '../update-request/requests.js';

const OutcomeType = builder.enumType('Outcome', {
  description: 'The outcomes of a policy report, and one more.',
  values: {
    PASS: { description: 'The resource satisfies the rule.' },
    FAIL: { description: 'It does not.' },
    WARN: { description: 'It does not, and the policy is annotated as not scored.' },
    ERROR: { description: 'The rule cannot be evaluated on it, by Kyverno either.' },
    SKIP: { description: 'A precondition, an anchor or an exception leaves it out.' },
    UNKNOWN: { description: 'kygraph cannot tell, and `message` says why. Never a guess.' },
  },
});

export const ResultType = builder.objectRef<Result>('Result').implement({
  description: 'What one validating rule decides about one resource.',
  fields: (t) => ({
    policyKind: t.string({ resolve: ({ decided }) => decided.policy.kind }),
    policyNamespace: t.string({ nullable: true, resolve: ({ decided }) => decided.policy.namespace || null }),
    policyName: t.string({ resolve: ({ decided }) => decided.policy.name }),
    rule: t.string({
      nullable: true,
      description: 'As a policy report names it. Null for the CEL kinds.',
      resolve: ({ decided }) => decided.rule || null,
    }),
    resource: t.field({
      type: Reference,
      resolve: ({ resource: { type, namespace, name, uid } }) => ({
        apiVersion: apiVersionOf(type),
        kind: type.kind,
        namespace: namespace || undefined,
        name: name || undefined,
        uid: uid || undefined,
      }),
    }),
    outcome: t.field({ type: OutcomeType, resolve: ({ decided }) => decided.outcome }),
    message: t.string({
      nullable: true,
      description: "Kyverno's own, but for the cause of an ERROR.",
      resolve: ({ decided }) => decided.message || null,
    }),
    path: t.string({
      nullable: true,
      description: 'Where a pattern or a Pod Security control failed.',
      resolve: ({ decided }) => decided.path,
    }),
    enforced: t.boolean({
      description: 'Whether a failure would be denied at admission.',
      resolve: ({ decided }) => decided.enforced,
    }),
  }),
});

const PROBLEMS = 'What keeps resources from being judged, and which types are not read.';

export const ResultConnection = connectionType<Result>('Result', ResultType);

builder.objectField(ResultConnection, 'problems', (t) =>
  t.field({ type: [ProblemType], description: PROBLEMS, resolve: (page) => (page as ResultPage).problems }),
);

const Filter = builder.inputType('ResultFilter', {
  fields: (t) => ({
    outcomes: t.field({ type: [OutcomeType] }),
    policyNames: t.stringList({ description: 'A namespaced policy goes by `name` and by `namespace/name`.' }),
    policyKinds: t.stringList(),
    kinds: t.stringList({ description: 'Of resources, as are the rest.' }),
    namespaces: t.stringList({ description: 'The empty string matches cluster-scoped resources.' }),
    names: t.stringList(),
    search: t.field({ type: ResourceSearch }),
  }),
});

const CountsType = builder.objectRef<readonly number[]>('OutcomeCounts').implement({
  description: 'How many results have each outcome.',
  fields: (t) => ({
    ...Object.fromEntries(
      OUTCOMES.map((outcome, place) => [outcome.toLowerCase(), t.int({ resolve: (counts) => counts[place] ?? 0 })]),
    ),
    total: t.int({ resolve: (counts) => counts.reduce((sum, count) => sum + count, 0) }),
  }),
});

const OfPolicy = builder.objectRef<ResultSummary['policies'][number]>('PolicyResultCounts').implement({
  fields: (t) => ({
    policyKind: t.string({ resolve: ({ policy }) => policy.kind }),
    policyNamespace: t.string({ nullable: true, resolve: ({ policy }) => policy.namespace || null }),
    policyName: t.string({ resolve: ({ policy }) => policy.name }),
    counts: t.field({ type: CountsType, resolve: ({ counts }) => counts }),
  }),
});

const OfNamespace = builder.objectRef<ResultSummary['namespaces'][number]>('NamespaceResultCounts').implement({
  fields: (t) => ({
    namespace: t.string({
      nullable: true,
      description: 'Null for cluster-scoped resources.',
      resolve: ({ namespace }) => namespace || null,
    }),
    counts: t.field({ type: CountsType, resolve: ({ counts }) => counts }),
  }),
});

const Summary = builder.objectRef<ResultSummary>('ResultSummary').implement({
  description: 'The counts of the results that match and the caller may see.',
  fields: (t) => ({
    counts: t.field({ type: CountsType, resolve: ({ counts }) => counts }),
    policies: t.expose('policies', {
      type: [OfPolicy],
      description: 'All that have a result, those with most failures first.',
    }),
    namespaces: t.expose('namespaces', { type: [OfNamespace], description: 'Likewise.' }),
    synced: t.exposeBoolean('synced', {
      description: 'False until every resource has been judged by the present policies.',
    }),
    visibility: t.field({ ...VISIBILITY, resolve: (summary) => summary.visibility() }),
    problems: t.expose('problems', { type: [ProblemType], description: PROBLEMS }),
  }),
});

const Watcher = builder.objectRef<ResultWatcherState>('ResultWatcher').implement({
  description: 'Judges one version of a resource that some background policy validates.',
  interfaces: LOOP_INTERFACES,
  isTypeOf: (value) => isResultWatcher(value as LoopState),
  fields: (t) => ({ resourceType: t.field({ type: ResourceTypeType, resolve: ({ loop }) => loop.type }) }),
});

const WatcherConnection = connectionType<ResultWatcherState>('ResultWatcher', Watcher);
const { Event, Batch } = eventTypes<Result>('Result', ResultType);

builder.objectField(Event, 'previousOutcome', (t) =>
  t.field({
    type: OutcomeType,
    nullable: true,
    description: 'For MODIFIED, the outcome before.',
    resolve: ({ previous }) => previous?.decided.outcome,
  }),
);

builder.queryFields((t) => ({
  results: t.field({
    type: ResultConnection,
    nullable: true,
    description:
      'What the background policies decide now, by type, namespace, name, policy and rule. A result is visible to whoever may ' +
      'list its resource. `synced` is false until every resource has been judged by the present policies.',
    args: { filter: t.arg({ type: Filter }), ...pageArgs(t.arg) },
    resolve: (_, args, context) => listResults(context, args.filter, args),
  }),
  resultSummary: t.field({
    type: Summary,
    nullable: true,
    description: 'Counts by outcome, policy and namespace.',
    args: { filter: t.arg({ type: Filter }) },
    resolve: (_, { filter }, context) => summariseResults(context, filter),
  }),
  resultWatchers: t.field({
    type: WatcherConnection,
    nullable: true,
    description: 'By name.',
    args: pageArgs(t.arg),
    resolve: (_, args, context) => listResultWatchers(context, args),
  }),
}));

builder.subscriptionField('resultEvents', (t) =>
  t.field({
    type: Batch,
    description:
      'A result is known by its resource, policy and rule. It is DELETED when the rule no longer says anything of the resource.',
    args: { filter: t.arg({ type: Filter }), snapshot: snapshotArg(t.arg) },
    subscribe: (_, { filter, snapshot }, context) => subscribeToResults(context, filter, snapshot),
    resolve: (batch) => batch,
  }),
);
