import {
  type BacklogSample,
  GROWTH_WINDOW_MS,
  HISTORY_MINUTES,
} from '../../controllers/update-request/backlog-history.js';
import { ALL_TIME, countIn, type RequestGroup } from '../../controllers/update-request/backlog.js';
import {
  oldestFirst,
  type UpdateRequestState,
  type UpdateRequestType,
} from '../../controllers/update-request/update-request.js';
import type { Writer } from '../../controllers/writing/writers.js';
import { DEFAULT_UPDATE_REQUEST_THRESHOLD } from '../../engine/kyverno-config.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { MAX_PAGE_SIZE } from '../common/connection.js';
import type { Context, ServiceContext } from '../common/context.js';
import { codedError } from '../common/errors.js';
import type { PolicyCount } from './filter.js';
import { areCausesSynced, type Cause, selectRequests, type UpdateRequest } from './requests.js';

export { HISTORY_MINUTES };
export type { BacklogSample };

/** Some requests, of which `oldest` can stand for all in whatever they are counted by. */
type Part = Pick<RequestGroup, 'size' | 'oldest'>;

export interface CauseCount {
  readonly cause: Cause;
  readonly count: number;
  readonly oldestCreatedAt: number | undefined;
  readonly policyKeys: readonly string[];
  readonly policyCount: number;
  readonly example: UpdateRequest;
}

export interface ThresholdDistance {
  readonly limit: number;
  /** Kyverno's ConfigMap is missing or could not be read. */
  readonly assumed: boolean;
  readonly remaining: number;
  readonly level: 'OK' | 'NEAR' | 'REACHED' | 'UNKNOWN';
  readonly reachedAt: number | undefined;
}

/** The counts are all of one moment. */
export interface Summary {
  readonly visible: boolean;
  readonly synced: boolean;
  readonly total: number;
  readonly oldestCreatedAt: number | undefined;
  readonly oldestAgeSeconds: number | undefined;
  readonly growthPerMinute: number;
  readonly growthEstimated: boolean;
  readonly byPolicy: readonly PolicyCount[];
  readonly byType: readonly { readonly type: UpdateRequestType; readonly count: number }[];
  readonly byState: readonly { readonly state: UpdateRequestState; readonly count: number }[];
  readonly byCause: readonly CauseCount[];
}

const NEAR_THRESHOLD = 0.8;
const LARGEST_INT = 2 ** 31 - 1;
const POLICIES_FOR_A_CAUSE = 5;
const A_YEAR_MS = 365 * 86_400_000;

interface Tally extends Part {
  readonly key: string;
  readonly parts: readonly Part[];
}

/** Largest first. */
function tally(parts: Iterable<Part>, keyOf: (request: UpdateRequest) => string): Tally[] {
  const tallies = new Map<string, { key: string; size: number; oldest: UpdateRequest; parts: Part[] }>();
  for (const part of parts) {
    const { size, oldest } = part;
    const key = keyOf(oldest);
    let sum = tallies.get(key);
    if (!sum) tallies.set(key, (sum = { key, size: 0, oldest, parts: [] }));
    sum.size += size;
    sum.parts.push(part);
    if (oldestFirst(oldest, sum.oldest) < 0) sum.oldest = oldest;
  }
  return [...tallies.values()].sort((a, b) => b.size - a.size || compareText(a.key, b.key));
}

export function countByPolicy(parts: Iterable<Part>): PolicyCount[] {
  return tally(parts, ({ policyKey }) => policyKey).map(({ key, size, oldest }) => ({
    policyKey: key,
    count: size,
    oldestCreatedAt: oldest.createdAt,
  }));
}

function countByCause({ controllers: { updateRequest } }: ServiceContext, groups: readonly Part[]): CauseCount[] {
  const counts = tally(groups, (request) => updateRequest.causeOf(request).key).map(({ size, oldest, parts }) => ({
    cause: updateRequest.causeOf(oldest),
    count: size,
    oldestCreatedAt: oldest.createdAt,
    policyKeys: countByPolicy(parts)
      .slice(0, POLICIES_FOR_A_CAUSE)
      .map(({ policyKey }) => policyKey),
    policyCount: new Set(parts.map((part) => part.oldest.policyKey)).size,
    example: oldest,
  }));
  const betweenRounds = updateRequest.loops.active
    .filter(({ cause }) => !counts.some((count) => count.cause.key === cause.key))
    .map(({ cause, latest }) => ({
      cause,
      count: 0,
      oldestCreatedAt: undefined,
      policyKeys: [latest.policyKey],
      policyCount: 1,
      example: updateRequest.requests.get(latest.uid) ?? latest,
    }));
  return [...counts, ...betweenRounds];
}

export async function summarise(context: Context): Promise<Summary> {
  const { service } = context;
  const selection = await selectRequests(context, undefined);
  const { visible } = selection;
  const groups = selection.groups();
  const now = service.controllers.cluster.clock.now();
  const parts = groups.map(({ size, oldest }) => ({ size, oldest }));
  const byType = tally(parts, ({ type }) => type);
  const oldestCreatedAt = parts.length > 0 ? Math.min(...byType.map(({ oldest }) => oldest.createdAt)) : undefined;
  const measured = service.controllers.updateRequest.sizes.growthPerMinute();
  const growth =
    (visible ? measured : undefined) ??
    (countIn(groups, { after: now - GROWTH_WINDOW_MS, before: Infinity }) * 60_000) / GROWTH_WINDOW_MS;
  return {
    visible,
    synced: areCausesSynced(context),
    total: countIn(groups, ALL_TIME),
    oldestCreatedAt,
    oldestAgeSeconds:
      oldestCreatedAt === undefined ? undefined : Math.max(0, Math.floor((now - oldestCreatedAt) / 1000)),
    growthPerMinute: Math.round(growth * 10) / 10,
    growthEstimated: measured === undefined,
    byPolicy: countByPolicy(parts),
    byType: byType.map(({ oldest, size }) => ({ type: oldest.type, count: size })),
    byState: tally(parts, ({ state }) => state).map(({ oldest, size }) => ({ state: oldest.state, count: size })),
    byCause: visible ? countByCause(service, parts) : [],
  };
}

export function firstOf<T>(items: readonly T[], first: number): T[] {
  if (first < 0 || first > MAX_PAGE_SIZE)
    throw codedError('BAD_USER_INPUT', `\`first\` must be from 0 to ${MAX_PAGE_SIZE}.`);
  return items.slice(0, first);
}

export function thresholdDistance(
  { controllers }: ServiceContext,
  { visible, total, growthPerMinute }: Summary,
): ThresholdDistance {
  const config = visible ? controllers.installation.storedConfig : undefined;
  const limit = Math.max(0, Math.min(LARGEST_INT, config?.updateRequestThreshold ?? DEFAULT_UPDATE_REQUEST_THRESHOLD));
  const threshold = { limit, assumed: !config };
  const remaining = threshold.limit - total;
  const msLeft = remaining > 0 && growthPerMinute > 0 ? (remaining / growthPerMinute) * 60_000 : Infinity;
  const level = remaining <= 0 ? 'REACHED' : total >= threshold.limit * NEAR_THRESHOLD ? 'NEAR' : 'OK';
  return {
    ...threshold,
    remaining,
    level: visible ? level : 'UNKNOWN',
    reachedAt: msLeft < A_YEAR_MS ? Math.round((controllers.cluster.clock.now() + msLeft) / 1000) * 1000 : undefined,
  };
}

/** A leader whose loop is stopped holds the Lease and processes nothing. */
export function requestWriter({ controllers: { writers, updateRequest } }: ServiceContext): Writer {
  const writer = writers.of('UPDATE_REQUEST');
  return writer === 'THIS_SERVICE' && writers.whyNot(updateRequest) ? 'NONE' : writer;
}

export function backlogHistory(
  { controllers }: ServiceContext,
  { visible }: Summary,
  minutes: number,
): BacklogSample[] {
  if (minutes < 1 || minutes > HISTORY_MINUTES)
    throw codedError('BAD_USER_INPUT', `\`minutes\` must be from 1 to ${HISTORY_MINUTES}.`);
  const samples = controllers.updateRequest.sizes.over(minutes);
  return visible ? samples : samples.map((sample) => ({ ...sample, total: 0 }));
}
