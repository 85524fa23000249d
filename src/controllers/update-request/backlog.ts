import sortedBtree from 'sorted-btree';
import { SortedSet } from '../../kube/cache/sorted-set.js';
import type { Change } from '../../kube/cache/store.js';
import { oldestFirst, type RequestOrder, type UpdateRequest } from './update-request.js';

const BTree = sortedBtree.default;

/** Times of creation, with neither end included. */
export interface Period {
  readonly after: number;
  readonly before: number;
}

export const ALL_TIME: Period = { after: -Infinity, before: Infinity };

/** Sorts ahead of every request of that millisecond. */
const startOf = (createdAt: number): RequestOrder => ({ createdAt, name: '', uid: '' });

/** Requests that are alike in everything that a filter or a count looks at, apart from their age. Never empty. */
export class RequestGroup {
  readonly #members = new BTree<RequestOrder, undefined>(undefined, oldestFirst);

  get size(): number {
    return this.#members.size;
  }

  /** It can stand for the whole group. */
  get oldest(): UpdateRequest {
    return this.#members.minKey() as UpdateRequest;
  }

  add(request: UpdateRequest): void {
    this.#members.set(request, undefined);
  }

  delete(request: UpdateRequest): void {
    this.#members.delete(request);
  }

  /** The tree counts by whole leaves, so this does not visit each request. */
  countIn({ after, before }: Period): number {
    if (after === -Infinity && before === Infinity) return this.size;
    return after + 1 < before ? this.#members.forRange(startOf(after + 1), startOf(before), false) : 0;
  }

  /** The first request after `position`. */
  next(position: RequestOrder): UpdateRequest | undefined {
    return this.#members.nextHigherKey(position) as UpdateRequest | undefined;
  }
}

function groupKey(request: UpdateRequest): string {
  const { type, state, retryCount, asksToDelete, deletedAt, ownCause, policyKey, heldBy } = request;
  return `${type} ${state} ${retryCount} ${asksToDelete} ${deletedAt === undefined} ${heldBy.length} ${ownCause.key} ${policyKey}`;
}

/** The requests and their history in groups, so that a count or a page costs as much as there are groups. */
export class Backlog {
  readonly #groups = new Map<string, RequestGroup>();

  groups(matches: (request: UpdateRequest) => boolean): RequestGroup[] {
    return [...this.#groups.values()].filter(({ oldest }) => matches(oldest));
  }

  /** Mirrors one change of a store. */
  apply(change: Change<UpdateRequest>): void {
    if (change.type !== 'MODIFIED') {
      if (change.type === 'ADDED') this.#add(change.value);
      else this.#delete(change.value);
    } else if (change.previous !== change.value) {
      this.#delete(change.previous);
      this.#add(change.value);
    }
  }

  #add(request: UpdateRequest): void {
    const key = groupKey(request);
    let group = this.#groups.get(key);
    if (!group) this.#groups.set(key, (group = new RequestGroup()));
    group.add(request);
  }

  #delete(request: UpdateRequest): void {
    const key = groupKey(request);
    const group = this.#groups.get(key);
    group?.delete(request);
    if (group?.size === 0) this.#groups.delete(key);
  }
}

export function countIn(groups: readonly RequestGroup[], period: Period): number {
  return groups.reduce((sum, group) => sum + group.countIn(period), 0);
}

/** The groups' requests from that period, oldest first, starting just past `position`. */
export function* requestsIn(
  groups: readonly RequestGroup[],
  { after, before }: Period,
  position?: RequestOrder,
): Iterable<UpdateRequest> {
  const start = position && position.createdAt > after ? position : startOf(after + 1);
  const heads = new SortedSet<{ request: UpdateRequest; group: RequestGroup }>((a, b) =>
    oldestFirst(a.request, b.request),
  );
  const advance = (group: RequestGroup, past: RequestOrder): void => {
    const request = group.next(past);
    if (request && request.createdAt < before) heads.add({ request, group });
  };
  for (const group of groups) advance(group, start);
  for (let [head] = heads.after(); head; [head] = heads.after()) {
    heads.delete(head);
    advance(head.group, head.request);
    yield head.request;
  }
}
