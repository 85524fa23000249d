import { type Audience, type Unchecked } from '../../controllers/findings/finding.js';
import type { Assessment } from '../../controllers/findings/monitor.js';
import { type Finding, findingsFor } from '../../controllers/findings/view.js';
import type { Problem } from '../../kube/problem.js';
import { groupBy } from '../../runtime/group-by.js';
import { isSameData } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { fullyVisible } from '../common/visibility.js';
import { Feed } from '../feed/feed.js';
import { seesRequests } from '../update-request/requests.js';
import type { Findings } from './answer.js';

export type { Finding };

/** Checks that fail for one reason are told together. The reason can name any namespace, so only operators get it. */
function describeUnchecked(unchecked: readonly Unchecked[], isOperator: boolean): Problem[] {
  const reasonOf = ({ problem }: Unchecked): string => (isOperator ? problem.message : problem.code);
  return [...groupBy(unchecked, reasonOf).values()].map((own) => {
    const { code, message } = own[0].problem;
    const checks = [...new Set(own.map(({ check }) => `${check}.`))].join(' ');
    const why = isOperator ? message : code === 'SERVICE_FORBIDDEN' ? 'A right is missing.' : 'It could not be read.';
    return { code, message: `${checks} ${why}` };
  });
}

async function viewOf(context: Context, { faults, unchecked, isLoading }: Assessment): Promise<Findings> {
  const { viewer, service } = context;
  const isOperator = await seesRequests(context);
  const audiences = faults.flatMap(({ fault }) => fault.evidence.flatMap((evidence) => evidence.audiences));
  const readers = audiences.filter((audience) => typeof audience === 'object');
  const seen = new Set<Audience>(await viewer.visible(readers, (scope) => scope));
  seen.add('everyone');
  if (isOperator) seen.add('operators');
  const seesAll = isOperator && (await viewer.sees({ type: { group: '*', resource: '*' }, namespace: '' }));
  const isCurrent = service.controllers.cluster.discovery.status.current.state === 'SYNCED';
  return {
    nodes: findingsFor(faults, (audience) => seen.has(audience)),
    unchecked: describeUnchecked(unchecked, isOperator),
    synced: isCurrent && !isLoading && unchecked.every(({ problem }) => problem.code !== 'UNREACHABLE'),
    visibility: seesAll ? 'FULL' : 'PARTIAL',
  };
}

export async function listFindings(context: Context): Promise<Findings> {
  return viewOf(context, await context.service.controllers.findings.current());
}

/** The feed rechecks the token and ends with the connection. Each of its batches only prompts a fresh look. */
export function subscribeToFindings(context: Context): AsyncIterableIterator<Findings> {
  const { service, viewer } = context;
  const { findings, cluster } = service.controllers;
  const feed = new Feed<Assessment>(
    {
      values: () => [],
      matches: () => true,
      keyOf: () => '',
      scopeOf: () => undefined,
      synced: () => true,
      visibility: fullyVisible,
      listen: (sink, signal) =>
        findings.assessed.on(() => sink.change({ type: 'ADDED', value: findings.latest }), signal),
    },
    { snapshot: false, viewer, clock: cluster.clock, closed: context.closed('subscription'), open: service.feeds },
  );
  const end = async (): Promise<IteratorReturnResult<undefined>> => {
    await feed.return();
    return { done: true, value: undefined };
  };
  let sent: Findings | undefined;
  const next = async (): Promise<IteratorResult<Findings, undefined>> => {
    while (!(await feed.next()).done) {
      const assessment = sent ? findings.latest : await findings.current();
      const view = await viewOf(context, assessment).catch((error: unknown) => feed.throw(error));
      if (!isSameData(view, sent)) return { done: false, value: (sent = view) };
    }
    return end();
  };
  const iterator: AsyncIterableIterator<Findings> = { next, return: end, [Symbol.asyncIterator]: () => iterator };
  return iterator;
}
