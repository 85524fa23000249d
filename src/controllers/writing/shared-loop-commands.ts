import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import { Store } from '../../kube/cache/store.js';
import { watch } from '../../kube/cache/watch.js';
import type { KubeWriter } from '../../kube/client/client.js';
import { findLive } from '../../kube/client/list.js';
import type { Cluster } from '../../kube/cluster.js';
import { ConnectionError, errorMessage, hasStatus } from '../../kube/errors.js';
import { annotationsOf, resourceVersionOf } from '../../kube/object.js';
import { type Problem, problemOf } from '../../kube/problem.js';
import { pathOf, type ResourceType } from '../../kube/resource-type.js';
import { childController, isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { coalesce, Emitter } from '../../runtime/emitter.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { abortWhen } from '../../runtime/wake-up.js';
import { LoopCommandError, type LoopCommands, type Stop } from '../manager/loop-commands.js';
import { type KnownState, learn } from './known-stops.js';
import {
  decodeResumes,
  decodeState,
  encodeResumes,
  encodeState,
  type LoopRecord,
  newResume,
  RESUMES_ANNOTATION,
  STATE_CONFIG_MAP,
  type StoredState,
} from './state-format.js';

export const CONFIG_MAPS: ResourceType = {
  group: '',
  version: 'v1',
  resource: 'configmaps',
  kind: 'ConfigMap',
  namespaced: true,
  verbs: [],
  subresources: [],
};
const WRITE_ATTEMPTS = 10;
const CATCH_UP_ATTEMPTS = 3;
/** How long the watch gets to show a version that is known to exist. */
const WATCH_LAG_MS = 1500;
/** By then every replica has either seen a requeue, or has listed afresh anyway. */
const REQUEUE_KEPT_MS = 3_600_000;
const RESTORE_RETRY_MS = 2000;

interface Snapshot {
  readonly version: string | undefined;
  readonly state: StoredState;
  readonly resumes: readonly string[];
}

const snapshotOf = (object: JsonRecord | undefined): Snapshot => ({
  version: resourceVersionOf(object),
  state: decodeState(asRecord(object?.data)),
  resumes: decodeResumes(asRecord(object)),
});

/**
 * Stops and requeues kept in a ConfigMap, so that they reach every replica and survive restarts. What is in force here comes
 * from the watch alone, never from a write's answer, so it cannot go back in time. Only a resume lifts a stop: one that
 * leaves the ConfigMap in any other way stays in force, and is stored again.
 */
export class SharedLoopCommands implements LoopCommands {
  readonly isStored = true;
  readonly stopsChanged = new Emitter();
  readonly requeued = new Emitter<string>();
  readonly #store: Store<Snapshot>;
  readonly #applied = new Emitter();
  #snapshot: Snapshot | undefined;
  /** As of the last version that could be read. */
  #known: KnownState | undefined;
  #isRestoring = false;
  #restoreProblem: Problem | undefined;
  #watching: AbortController | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly cluster: Cluster,
    private readonly writer: KubeWriter,
    private readonly namespace: string,
    private readonly lifetime: AbortSignal,
  ) {
    this.#store = new Store(cluster.clock);
    const apply = coalesce(this.#apply);
    this.#store.changes.on(apply, lifetime);
    this.#store.status.changed.on(apply, lifetime);
    this.#rewatch();
  }

  get status(): StatusReader {
    return this.#store.status;
  }

  get isLoading(): boolean {
    return this.#snapshot === undefined && this.status.current.state === 'LOADING';
  }

  /** Why the stops in force here may not be the stored ones. */
  get problem(): Problem | undefined {
    return this.#faultOf(this.#snapshot?.state) ?? this.status.current.problem ?? this.#restoreProblem;
  }

  get unacknowledged(): Stop[] {
    return [...(this.#known?.records.values() ?? [])].flatMap(({ stop }) => (stop && !stop.acknowledged ? [stop] : []));
  }

  stopOn(loopId: string): Stop | undefined {
    return this.#known?.records.get(loopId)?.stop;
  }

  stop(stop: Stop): Promise<void> {
    return this.#change([stop.loopId], (record) => ({ ...record, stop: record.stop ?? stop }));
  }

  resume(loopId: string): Promise<void> {
    return this.#change([loopId], (record) => ({ ...record, stop: undefined }));
  }

  requeue(loopId: string): Promise<void> {
    return this.#change([loopId], (record) => ({
      ...record,
      requeue: { token: randomUUID(), requestedAt: this.cluster.clock.now() },
    }));
  }

  /** Only these very stops: a loop that was resumed and stopped again meanwhile has yet to be drained. */
  acknowledge(stops: readonly Stop[]): Promise<void> {
    return this.#change(
      stops.map(({ loopId }) => loopId),
      (record) =>
        record.stop && stops.some((stop) => isDeepStrictEqual(stop, record.stop))
          ? { ...record, stop: { ...record.stop, acknowledged: true } }
          : record,
    );
  }

  async catchUp(): Promise<void> {
    for (let attempt = 1; attempt <= CATCH_UP_ATTEMPTS; attempt++) {
      const object = await this.#read().catch((error: unknown) => {
        throw new LoopCommandError(this.#describe(error, 'list'));
      });
      const { version, state } = snapshotOf(object);
      if (state.fault) throw new LoopCommandError(this.#faultOf(state)?.message ?? '');
      if (await this.#untilShown(version)) return;
    }
    throw new LoopCommandError('This replica has not caught up with the stored stops. Try again.');
  }

  /** Reads the ConfigMap live. True if it can be read and is what is in force here. A watch that lags is restarted. */
  async confirm(signal: AbortSignal): Promise<boolean> {
    const { version, state } = snapshotOf(await this.#read(signal));
    return (await this.#untilShown(version)) && !state.fault;
  }

  #read(signal?: AbortSignal): Promise<JsonRecord | undefined> {
    return findLive(
      this.cluster.reader,
      { type: CONFIG_MAPS },
      { namespace: this.namespace, name: STATE_CONFIG_MAP },
      signal,
    );
  }

  #rewatch(): void {
    this.#watching?.abort();
    this.#watching = childController(this.lifetime);
    const selection = {
      type: CONFIG_MAPS,
      namespace: this.namespace,
      fieldSelector: `metadata.name=${STATE_CONFIG_MAP}`,
    };
    void watch(this.cluster, { ...selection, decode: snapshotOf, writer: this.#store }, this.#watching.signal);
  }

  readonly #apply = (): void => {
    const [stored = snapshotOf(undefined)] = this.#store.values();
    if (this.#store.loaded) this.#snapshot = stored;
    const before = this.#known;
    const records = this.#snapshot?.state.records;
    if (records) {
      // An unchanged stop keeps its identity, so that subscribers hear only of real changes.
      const kept = [...records].map(([id, record]): [string, LoopRecord] => [
        id,
        isDeepStrictEqual(record.stop, this.stopOn(id)) ? { ...record, stop: this.stopOn(id) } : record,
      ]);
      this.#known = learn(before, new Map(kept), stored.resumes);
      this.#keepStored(this.#known.unstored, before?.unstored ?? []);
    }
    this.stopsChanged.emit();
    for (const { id, requeue } of before && records ? records.values() : []) {
      if (requeue && requeue.token !== before?.records.get(id)?.requeue?.token) this.requeued.emit(id);
    }
    this.#applied.emit();
  };

  #keepStored(unstored: readonly Stop[], earlier: readonly Stop[]): void {
    const message = `A stop left the ConfigMap ${this.namespace}/${STATE_CONFIG_MAP} without a resume. It stays in force, and is being stored again.`;
    for (const stop of unstored) if (!earlier.includes(stop)) this.cluster.log.warn({ loop: stop.loopId }, message);
    if (unstored.length === 0) this.#restoreProblem = undefined;
    else if (!this.#isRestoring) void this.#restore();
  }

  /** Until then the stops would be lost with this process, or to a leader that never saw them. */
  async #restore(): Promise<void> {
    const isNeeded = (): boolean => Boolean(this.#known?.unstored.length) && !isAborted(this.lifetime);
    this.#isRestoring = true;
    while (isNeeded()) {
      try {
        await this.#change([], (record) => record);
      } catch (error) {
        const message = `A stop that left the ConfigMap cannot be stored again. ${errorMessage(error)}`;
        if (isNeeded() && message !== this.#restoreProblem?.message) {
          this.#restoreProblem = { code: 'UNKNOWN', message };
          this.cluster.log.error({}, message);
          this.stopsChanged.emit();
        }
      }
      if (isNeeded()) await sleep(this.cluster.clock, RESTORE_RETRY_MS, this.lifetime);
    }
    this.#isRestoring = false;
  }

  async #untilShown(version: string | undefined): Promise<boolean> {
    const isShown = (): boolean => this.#snapshot !== undefined && this.#snapshot.version === version;
    const first = this.#snapshot?.version;
    const waiting = abortWhen(isShown, this.#applied, this.lifetime);
    await sleep(this.cluster.clock, WATCH_LAG_MS, waiting.signal);
    const timedOut = !waiting.signal.aborted;
    waiting.abort();
    if (timedOut && this.#snapshot?.version === first) this.#rewatch();
    return !timedOut && isShown();
  }

  /** One write at a time from this process, so that a mutation of many loops does not conflict with itself. */
  #change(ids: readonly string[], edit: (record: LoopRecord) => LoopRecord): Promise<void> {
    const written = this.#writing.then(() => this.#write(ids, edit));
    this.#writing = written.catch(() => undefined);
    return written;
  }

  async #write(ids: readonly string[], edit: (record: LoopRecord) => LoopRecord): Promise<void> {
    const { namespace, writer, cluster } = this;
    for (let attempt = 1; ; attempt++) {
      let verb = 'list';
      try {
        const object = await this.#read();
        const { state, resumes } = snapshotOf(object);
        if (state.fault) throw new LoopCommandError(this.#faultOf(state)?.message ?? '');
        const known = learn(this.#known, state.records, resumes);
        const records = new Map(known.records);
        const lifted: string[] = [];
        for (const id of ids) {
          const before = records.get(id) ?? { id, stop: undefined, requeue: undefined };
          const after = edit(before);
          if (before.stop && !after.stop) lifted.push(newResume(before.stop));
          records.set(id, after);
        }
        // A replica that has yet to see a resume needs it, even if the ConfigMap has been replaced since.
        const allResumes = encodeResumes([...known.resumes, ...lifted]);
        const annotations = {
          ...annotationsOf(asRecord(object)),
          ...(allResumes && { [RESUMES_ANNOTATION]: allResumes }),
        };
        const isRecent = ({ requeue }: LoopRecord): boolean =>
          cluster.clock.now() - (requeue?.requestedAt ?? 0) < REQUEUE_KEPT_MS;
        const data = encodeState(
          [...records.values()].map((record) => (isRecent(record) ? record : { ...record, requeue: undefined })),
        );
        verb = object ? 'update' : 'create';
        // The resource version in `object` makes sure that what is replaced is what was read and understood.
        const written = await (object
          ? writer.update(pathOf(CONFIG_MAPS, { namespace, name: STATE_CONFIG_MAP }), {
              ...object,
              metadata: { ...asRecord(object.metadata), annotations },
              data,
            })
          : writer.create(pathOf(CONFIG_MAPS, { namespace }), {
              metadata: { name: STATE_CONFIG_MAP, labels: { 'app.kubernetes.io/name': 'kygraph' }, annotations },
              data,
            }));
        await this.#untilShown(resourceVersionOf(written));
        return;
      } catch (error) {
        if (error instanceof LoopCommandError) throw error;
        if (hasStatus(error, 409) && attempt < WRITE_ATTEMPTS) continue;
        if (hasStatus(error, 404))
          throw new LoopCommandError(`The namespace ${namespace}, where kygraph keeps its stops, does not exist.`);
        throw new LoopCommandError(
          this.#describe(error, verb),
          verb !== 'list' && error instanceof ConnectionError && error.maybeSent,
        );
      }
    }
  }

  #describe(error: unknown, verb: string): string {
    return problemOf(error, { verb, target: `the ConfigMap ${this.namespace}/${STATE_CONFIG_MAP} (configmaps)` })
      .message;
  }

  #faultOf(state: StoredState | undefined): Problem | undefined {
    if (!state?.fault) return undefined;
    const { code, why } = state.fault;
    return {
      code,
      message: `kygraph writes nothing while it cannot read the ConfigMap ${this.namespace}/${STATE_CONFIG_MAP}: ${why}.`,
    };
  }
}
