import type { CacheStatus } from '../../kube/cache/cache-status.js';
import type { KubeWriter } from '../../kube/client/client.js';
import { recordEvent } from '../../kube/client/events.js';
import { findLive } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { FencedError } from '../../kube/leader/fenced-writer.js';
import { identityOf, resourceVersionOf } from '../../kube/object.js';
import { problemOf } from '../../kube/problem.js';
import { pathOf, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, asRecords, asText, asTime, type JsonRecord } from '../../runtime/json.js';
import { WorkQueue } from '../../runtime/queues/work-queue.js';
import type { ControllerContext } from '../manager/context.js';
import type { WriteGate } from '../writing/write-gate.js';
import type { GlobalContextController } from './controller.js';
import { GLOBAL_CONTEXT_ENTRIES } from './definition.js';
import { ContextEntry, contextEntryId } from './entry.js';

const READY = { type: 'Ready', status: 'True', reason: 'Succeeded', message: 'CacheSyncSuccess' };
const NOT_READY = { type: 'Ready', status: 'False', reason: 'Failed', message: 'CacheSyncFailure' };
/** A watch that resumes within this time has not failed. */
const WATCH_GRACE_MS = 3000;

const wholeSeconds = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, '');
const readyOf = (status: JsonRecord): JsonRecord =>
  asRecords(status.conditions).find(({ type }) => type === 'Ready') ?? {};

/** The fields of `status` that differ from what they should be. */
function statusPatch(status: JsonRecord, entry: ContextEntry, ready: boolean, now: number): JsonRecord | undefined {
  const wanted = ready ? READY : NOT_READY;
  const current = readyOf(status);
  const differs = Object.entries(wanted).some(([field, value]) => current[field] !== value);
  const lastTransitionTime =
    (current.status === wanted.status ? asText(current.lastTransitionTime) : undefined) ?? wholeSeconds(now);
  const conditions = [
    ...asRecords(status.conditions).filter(({ type }) => type !== 'Ready'),
    { ...wanted, lastTransitionTime },
  ];

  // A watched entry changes all the time, so its time is written only when it becomes ready.
  const refreshedAt = wholeSeconds(entry.loader?.refreshedAt ?? 0);
  const isDue = entry.definition.source?.kind === 'apiCall' || differs || !status.lastRefreshTime;
  const refreshed = ready && isDue && Date.parse(refreshedAt) > (asTime(status.lastRefreshTime) ?? 0);
  if (!differs && !refreshed) return undefined;
  return { ...(differs ? { conditions } : {}), ...(refreshed ? { lastRefreshTime: refreshedAt } : {}) };
}

/** Keeps each entry's `Ready` condition and `lastRefreshTime` true to its cache, and warns of each failure once. */
export class EntryStatusWriter {
  readonly #queue: WorkQueue;
  /** The failure last warned of, and the last complaint logged. */
  readonly #warned = new WeakMap<ContextEntry, string>();
  readonly #logged = new WeakMap<ContextEntry, string>();

  constructor(
    private readonly context: ControllerContext,
    private readonly controller: GlobalContextController,
    private readonly writeGate: WriteGate,
    private readonly replica: string,
  ) {
    const backoff = { firstMs: 200, longestMs: 25_000 };
    this.#queue = new WorkQueue({ clock: context.cluster.clock, workers: 4, backoff, handle: this.#handle });
  }

  run(): Promise<void> {
    const { controller, writeGate } = this;
    const { supervisor, lifetime } = this.context;
    const queue = this.#queue;
    supervisor.states.changes.on(({ value: { loop } }) => {
      if (loop instanceof ContextEntry) queue.add(loop.id);
    }, lifetime);
    controller.stored.changes.on(({ value }) => queue.add(contextEntryId(value.definition.name)), lifetime);
    writeGate.changed.on(() => {
      for (const { loop } of controller.entries) queue.add(loop.id);
    }, lifetime);
    return queue.run(lifetime);
  }

  get depth(): number {
    return this.#queue.depth;
  }

  readonly #handle = async (id: string, signal: AbortSignal): Promise<void> => {
    const { cluster, supervisor } = this.context;
    const { loop: entry, cache } = supervisor.states.get(id) ?? {};
    const type = cluster.discovery.catalog?.find(GLOBAL_CONTEXT_ENTRIES);
    if (!(entry instanceof ContextEntry) || !cache || !type || !this.writeGate.mayWrite(entry)) return;
    // While it loads, or is listed again on request, nothing is known to be wrong or right.
    if (cache.state !== 'SYNCED' && !cache.problem) return;
    const graceLeft = cache.since + WATCH_GRACE_MS - cluster.clock.now();
    if (cache.state === 'STALE' && entry.definition.source?.kind === 'resource' && graceLeft > 0)
      return this.#queue.addAfter(id, graceLeft);
    let attempt = { verb: 'patch', target: 'globalcontextentries/status' };
    try {
      await this.writeGate.write(entry, async (writer) => {
        const status = await this.#writeStatus(writer, type, entry, cache.state === 'SYNCED', signal);
        attempt = { verb: 'create', target: 'events.events.k8s.io' };
        if (status) await this.#warn(writer, type, entry, cache, status);
      });
    } catch (error) {
      const { message } = problemOf(error, attempt);
      const isExpected = error instanceof FencedError || hasStatus(error, 404, 409);
      if (!isExpected && message !== this.#logged.get(entry)) cluster.log.warn({ loop: id }, message);
      this.#logged.set(entry, message);
      throw error;
    }
  };

  /** Gives the status as it now is, or undefined if the entry has gone. */
  async #writeStatus(
    writer: KubeWriter,
    type: ResourceType,
    entry: ContextEntry,
    ready: boolean,
    signal: AbortSignal,
  ): Promise<JsonRecord | undefined> {
    const { reader, clock } = this.context.cluster;
    const { name, uid } = entry.definition;
    const cached = this.controller.stored.get(uid)?.status;
    if (!cached || !statusPatch(cached, entry, ready, clock.now())) return cached;
    const live = await findLive(reader, { type }, { namespace: '', name }, signal);
    if (!live || identityOf(live).uid !== uid) return undefined;
    const status = statusPatch(asRecord(live.status), entry, ready, clock.now());
    if (!status) return asRecord(live.status);
    const patch = { metadata: { resourceVersion: resourceVersionOf(live) }, status };
    return asRecord((await writer.patch(pathOf(type, { name, subresource: 'status' }), patch)).status);
  }

  async #warn(
    writer: KubeWriter,
    type: ResourceType,
    entry: ContextEntry,
    { state, problem }: CacheStatus,
    status: JsonRecord,
  ): Promise<void> {
    if (state === 'SYNCED' || !problem) return;
    // The condition's time names the episode, so a new leader does not warn of it again.
    const occurrence = `${asText(readyOf(status).lastTransitionTime) ?? ''} ${problem.message}`;
    if (this.#warned.get(entry) === occurrence) return;
    await recordEvent(writer, {
      regarding: { type, namespace: '', name: entry.name, uid: entry.definition.uid },
      occurrence,
      type: 'Warning',
      reason: 'PolicyError',
      action: 'Retrying',
      note: problem.message,
      controller: 'globalcontext-controller',
      instance: this.replica,
      time: this.context.cluster.clock.now(),
    });
    this.#warned.set(entry, occurrence);
  }
}
