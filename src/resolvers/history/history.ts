import type { History } from '../../controllers/history/history.js';
import { readersOf } from '../../controllers/history/subjects.js';
import { HISTORY_TYPES, type HistoryType } from '../../formats/history-types.js';
import { timeOf } from '../../formats/time-text.js';
import { type EventFilter, EVERYONE, OPERATORS, type StoredEvent, type StoreState } from '../../history/event.js';
import { describeLocation } from '../../history/location.js';
import type { AnswerOf, ArgumentsOf } from '../../history/protocol.js';
import type { READS } from '../../history/reads.js';
import { StoreError } from '../../history/store-thread.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName } from '../../kube/resource-type.js';
import { asNumber } from '../../runtime/json.js';
import { checkFirst, type Page, type PageArgs } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import type { Maybe } from '../common/filter.js';
import { seesRequests } from '../update-request/requests.js';
import { cursorOfEvent, placeOfCursor } from './cursor.js';

export interface HistoryFilter {
  readonly types?: Maybe<readonly string[]>;
  readonly kinds?: Maybe<readonly string[]>;
  readonly namespaces?: Maybe<readonly string[]>;
  readonly names?: Maybe<readonly string[]>;
  readonly policyNames?: Maybe<readonly string[]>;
  readonly since?: Maybe<number | string>;
  readonly until?: Maybe<number | string>;
}

export interface HistoryEvent extends StoredEvent {
  readonly cursor: string;
}

export interface HistorySpan {
  readonly since: number;
  readonly until: number;
  readonly count: number;
}

export interface HistoryPage extends Page<HistoryEvent> {
  readonly headCursor: string;
  readonly keptSince: number;
  readonly problems: readonly Problem[];
  spans(count: number): Promise<HistorySpan[]>;
}

const MAX_TERMS = 100;
const MAX_SPANS = 200;
/** Several heartbeats. */
const UNWATCHED_MS = 20_000;

export function historyOf({ service }: Context): History {
  const { history } = service.controllers;
  if (!history) throw codedError('BAD_USER_INPUT', 'No history is kept: kygraph runs with --history off.');
  return history;
}

/** Only operators are told where the store is and what ails it. */
export async function fromStore<T>(context: Context, reading: Promise<T>): Promise<T> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    const detail = (await seesRequests(context))
      ? ` from ${describeLocation(historyOf(context).location)}: ${error.message}`
      : '';
    throw codedError('UNAVAILABLE', `History cannot be read${detail}.`);
  }
}

export const readStore = <N extends keyof typeof READS>(
  context: Context,
  name: N,
  ...args: ArgumentsOf<N>
): Promise<AnswerOf<N>> => fromStore(context, historyOf(context).reader.read(context.viewer.owner, name, ...args));

export function eventFilterOf({ service }: Context, filter: Maybe<HistoryFilter>): EventFilter {
  const { types, kinds, namespaces, names, policyNames, since, until } = filter ?? {};
  if ([types, kinds, namespaces, names, policyNames].some((list) => (list?.length ?? 0) > MAX_TERMS))
    throw codedError('BAD_USER_INPUT', `A filter takes at most ${MAX_TERMS} values in each field.`);
  const unknown = types?.find((type) => !HISTORY_TYPES.includes(type as HistoryType));
  if (unknown !== undefined) throw codedError('BAD_USER_INPUT', `\`types\` takes only: ${HISTORY_TYPES.join(', ')}.`);
  const { catalog } = service.controllers.cluster.discovery;
  return {
    types: types ?? undefined,
    kinds: kinds?.map((kind) => catalog?.resolve(kind)?.kind ?? kind),
    namespaces: namespaces ?? undefined,
    names: names ?? undefined,
    policies: policyNames ?? undefined,
    since: asNumber(since),
    until: asNumber(until),
  };
}

/** Those of `scopes` that the caller's present rights open. */
export async function scopesSeen(context: Context, scopes: readonly string[]): Promise<readonly string[]> {
  const isOperator = scopes.includes(OPERATORS) && (await seesRequests(context));
  return context.viewer.visible(
    scopes.filter((scope) => scope !== OPERATORS || isOperator),
    (scope) => (scope === EVERYONE || scope === OPERATORS ? undefined : readersOf(scope)),
  );
}

function problemsOf(history: History, { watchedUntil }: StoreState, now: number, isOperator: boolean): Problem[] {
  const isWatched = watchedUntil !== undefined && now - watchedUntil < UNWATCHED_MS;
  const since = watchedUntil === undefined ? 'yet' : `since ${timeOf(watchedUntil)}`;
  return [
    ...(isWatched && !history.journal?.trouble
      ? []
      : [{ code: 'UNREACHABLE', message: `Nothing has been recorded ${since}.` } as const]),
    ...history.unwatched.map(({ check, problem: { code, message } }) => ({
      code,
      message: `${check} are not being recorded.${isOperator ? ` ${message}` : ''}`,
    })),
  ];
}

/** An empty answer about a type that kygraph may not watch would otherwise read as if nothing had happened. */
function unseenKinds({ service }: Context, { kinds = [] }: EventFilter): Problem[] {
  const { cluster, ttl } = service.controllers;
  return kinds
    .flatMap((kind) => cluster.discovery.catalog?.resolve(kind) ?? [])
    .filter((type) => ttl.permissions.allows('watch', type) === false)
    .map((type) => ({
      code: 'SERVICE_FORBIDDEN',
      message: `kygraph may not watch ${resourceName(type)}, so it does not see them changed or deleted.`,
    }));
}

export async function listHistory(
  context: Context,
  given: Maybe<HistoryFilter>,
  { first, after }: PageArgs,
): Promise<HistoryPage> {
  const { viewer, service } = context;
  checkFirst(first);
  const asked = eventFilterOf(context, given);
  const state = await readStore(context, 'state');
  const before = typeof after === 'string' ? placeOfCursor(after, state) : undefined;
  const seesAll = await viewer.sees({ type: { group: '*', resource: '*' }, namespace: '' });
  const isAsked = (scope: string): boolean =>
    !scope.includes('/') || (asked.namespaces?.includes(readersOf(scope).namespace) ?? true);
  const scopes = seesAll ? undefined : await scopesSeen(context, (await readStore(context, 'scopes')).filter(isAsked));
  const filter = { ...asked, scopes };
  const events = await readStore(context, 'page', filter, state.head, before, first + 1);
  const now = service.controllers.cluster.clock.now();
  const problems = [
    ...problemsOf(historyOf(context), state, now, await seesRequests(context)),
    ...unseenKinds(context, asked),
  ];
  return {
    nodes: events.slice(0, first).map((event) => ({ ...event, cursor: cursorOfEvent(state, event) })),
    hasNextPage: events.length > first,
    hasPreviousPage: () => before !== undefined,
    totalCount: () => readStore(context, 'count', filter),
    cursorOf: ({ cursor }) => cursor,
    synced: problems.every(({ code }) => code !== 'UNREACHABLE'),
    visibility: () => Promise.resolve(seesAll ? 'FULL' : 'PARTIAL'),
    headCursor: cursorOfEvent(state, { seq: state.head, at: now }),
    keptSince: state.keptSince,
    problems,
    async spans(spans) {
      if (spans < 1 || spans > MAX_SPANS)
        throw codedError('BAD_USER_INPUT', `\`count\` must be from 1 to ${MAX_SPANS}.`);
      const { since = state.keptSince, until = now } = filter;
      const widthMs = Math.max(1, Math.ceil((until - since) / spans));
      const rows = await readStore(context, 'counts', { ...filter, until }, since, widthMs);
      return Array.from({ length: spans }, (_, index) => ({
        since: since + index * widthMs,
        until: since + (index + 1) * widthMs,
        count: rows.find(({ span }) => span === index)?.count ?? 0,
      }));
    },
  };
}
