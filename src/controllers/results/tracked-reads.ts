import { LRUCache } from 'lru-cache';
import { toText } from '../../engine/evaluation/protocol.js';
import { LimitError } from '../../engine/limits.js';
import { PolicyError, UnsupportedError } from '../../engine/plan/plan.js';
import type { EngineReader } from '../../engine/reader.js';
import { CLOCK_READ, keyedReads, type ReadTarget } from '../../engine/validate/read-keys.js';
import type { ScanOutput } from '../../engine/validate/scan.js';
import { textAt } from '../../engine/values/record.js';
import { hexDigest } from '../../engine/values/text.js';
import { actionOfPath } from '../../kube/access/api-path.js';
import { errorMessage, hasStatus } from '../../kube/errors.js';
import { matchesLabels, parseLabelSelector } from '../../kube/label-selector.js';
import { attemptOn, problemOf } from '../../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { childController, isAborted, onAbort } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { type JsonRecord, jsonSize } from '../../runtime/json.js';
import { KeyedEmitter } from '../../runtime/keyed-emitter.js';
import { until } from '../../runtime/wake-up.js';
import { apiPathOf } from '../global-context/definition.js';
import { contextEntryId } from '../global-context/entry.js';
import type { ControllerContext } from '../manager/context.js';
import { controllerId } from '../manager/loop.js';
import { ObjectCache } from '../object-cache/object-cache.js';
import { CallWithheldError } from '../update-request/planner.js';

/** Told the namespace whose results rest on something that has changed. It hears nothing once its signal has fired. */
export interface Dependant {
  readonly outdated: (namespace: string) => void;
  readonly signal: AbortSignal;
}

/** One read, from when it is first made until its answer may have changed. */
interface Tracked {
  readonly dependants: Map<Dependant, Set<string>>;
  readonly lifetime: AbortController;
  /** Resolves once any change from then on will be noticed. */
  isFollowed: Promise<unknown>;
  /** For a read that no watch covers, or that failed: whether it would now be answered otherwise. */
  hasChanged?: () => Promise<boolean>;
  /** Whether the watch that followed it has stopped working. */
  hasLapsed?: () => boolean;
  lastUsedAt: number;
}

interface TypeWatch {
  readonly cache: ObjectCache;
  readonly lifetime: AbortController;
  /** By `namespace/name`, either of which is empty for a list. */
  readonly changed: KeyedEmitter<readonly JsonRecord[]>;
  users: number;
}

/** The reads of one job. */
export interface ReadRecord {
  readonly reader: EngineReader;
  /** Notes which namespaces' results rest on which reads. */
  commit(reads: ScanOutput['reads'], dependant: Dependant): void;
}

const POLL_MS = 30_000;
/** How long results that depend on the time are kept. So are any that depend on more reads than are followed. */
const CLOCK_MS = 300_000;
const MAX_TRACKED = 50_000;
const MAX_ANSWERS_SIZE = 2 ** 25;
/** A hurried job defers a policy whose read takes longer. */
const HURRIED_READ_MS = 100;

function explain(error: unknown, target: ReadTarget): unknown {
  if (error instanceof CallWithheldError) return new UnsupportedError('it calls an outside service, or makes a POST');
  if (error instanceof UnsupportedError || hasStatus(error, 404)) return error;
  if (error instanceof PolicyError && (target.of !== 'entry' || /was not found$|has no projection/.test(error.message)))
    return error;
  if (target.of === 'entry') return new UnsupportedError(errorMessage(error).replace(/\.$/, ''));
  const attempt =
    target.of === 'objects'
      ? attemptOn('list', target.type, target.namespace)
      : { verb: 'get', target: "an apiCall's path" };
  return new UnsupportedError(
    problemOf(error, attempt)
      .message.replace(/^Cannot/, 'kygraph cannot')
      .replace(/\.$/, ''),
  );
}

/** Makes each read of the policies once, and says which results are outdated when its answer changes. */
export class TrackedReads {
  readonly #tracked = new Map<string, Tracked>();
  readonly #watches = new Map<string, TypeWatch>();
  readonly #entryChanged = new KeyedEmitter<undefined>();
  readonly #answers = new LRUCache<Tracked, Promise<unknown>>({ max: 5000, maxSize: MAX_ANSWERS_SIZE });

  constructor(private readonly context: ControllerContext) {
    const { supervisor, lifetime } = context;
    supervisor.states.changes.on(({ value }) => this.#entryChanged.emit(value.loop.id, undefined), lifetime);
  }

  record(source: EngineReader, isHurried: boolean): ReadRecord {
    const used = new Map<string, Tracked>();
    const answer = async <T>(key: string, target: ReadTarget, read: () => Promise<T>): Promise<T> => {
      const explained = (): Promise<T> =>
        read().catch((error: unknown) => Promise.reject(explain(error, target) as Error));
      if (!this.#tracked.has(key) && this.#tracked.size >= MAX_TRACKED) return explained();
      const tracked = this.#tracked.get(key) ?? this.#track(key, target);
      tracked.lastUsedAt = this.context.cluster.clock.monotonic();
      used.set(key, tracked);
      const answered = (this.#answers.get(tracked) ?? this.#read(tracked, explained)) as Promise<T>;
      return isHurried ? this.#unlessSlow(answered) : answered;
    };
    const commit: ReadRecord['commit'] = (reads, dependant) => {
      for (const [namespace, keys] of reads) {
        for (const key of keys) {
          const { dependants, lifetime } = used.get(key) ?? this.#tracked.get(CLOCK_READ) ?? this.#trackClock();
          if (lifetime.signal.aborted) dependant.outdated(namespace);
          else dependants.set(dependant, (dependants.get(dependant) ?? new Set<string>()).add(namespace));
        }
      }
    };
    return { reader: { ...source, ...keyedReads(source, answer) }, commit };
  }

  /** Asks again for what no watch covers, and forgets what nothing depends on. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock } = this.context.cluster;
    while (!isAborted(signal)) {
      await sleep(clock, POLL_MS, signal);
      for (const tracked of [...this.#tracked.values()]) {
        if (isAborted(signal)) return;
        for (const dependant of tracked.dependants.keys())
          if (dependant.signal.aborted) tracked.dependants.delete(dependant);
        const isUnused = tracked.dependants.size === 0 && clock.monotonic() - tracked.lastUsedAt > POLL_MS;
        if (isUnused || tracked.hasLapsed?.() || (await tracked.hasChanged?.())) tracked.lifetime.abort();
      }
    }
  }

  #add(key: string): Tracked {
    const lifetime = childController(this.context.lifetime);
    const tracked: Tracked = { dependants: new Map(), lifetime, isFollowed: Promise.resolve(true), lastUsedAt: 0 };
    this.#tracked.set(key, tracked);
    onAbort(lifetime.signal, () => {
      this.#tracked.delete(key);
      this.#answers.delete(tracked);
      for (const [{ outdated, signal }, namespaces] of tracked.dependants)
        if (!signal.aborted) namespaces.forEach(outdated);
    });
    return tracked;
  }

  #trackClock(): Tracked {
    const tracked = this.#add(CLOCK_READ);
    void sleep(this.context.cluster.clock, CLOCK_MS, tracked.lifetime.signal).then(() => tracked.lifetime.abort());
    return tracked;
  }

  #track(key: string, target: ReadTarget): Tracked {
    const tracked = this.#add(key);
    const objects = target.of === 'call' ? this.#objectsOfCall(target.apiCall) : target;
    if (objects?.of === 'entry') tracked.isFollowed = this.#followEntry(objects.name, tracked.lifetime);
    else
      tracked.isFollowed = objects?.of === 'objects' ? this.#followObjects(objects, tracked) : Promise.resolve(false);
    return tracked;
  }

  #read(tracked: Tracked, read: () => Promise<unknown>): Promise<unknown> {
    const digest = (answer: Promise<unknown>): Promise<string> =>
      answer.then((value) => hexDigest('sha256', toText(value)), errorMessage);
    const answer = tracked.isFollowed.then(read);
    const note = async (): Promise<void> => {
      const size = await answer.then(
        (value) => jsonSize(value, MAX_ANSWERS_SIZE),
        () => undefined,
      );
      if (size !== undefined && this.#answers.delete(tracked))
        this.#answers.set(tracked, answer, { size: Math.min(size, MAX_ANSWERS_SIZE) });
      if (size !== undefined && (await tracked.isFollowed)) return;
      const first = await digest(answer);
      tracked.hasChanged ??= async () => (await digest(read())) !== first;
    };
    void note();
    if (!tracked.lifetime.signal.aborted) this.#answers.set(tracked, answer, { size: 1 });
    return answer;
  }

  #unlessSlow<T>(answer: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const cancel = this.context.cluster.clock.after(HURRIED_READ_MS, () =>
        reject(new LimitError('a look-up takes too long')),
      );
      void answer.then(resolve, reject).finally(cancel);
    });
  }

  #objectsOfCall(apiCall: JsonRecord): ReadTarget | undefined {
    const action = apiCall.service ? undefined : actionOfPath(textAt(apiCall, 'urlPath'));
    const type = action && !action.subresource ? this.context.cluster.discovery.catalog?.find(action) : undefined;
    if (!action || !type) return undefined;
    const labelSelector = apiPathOf(textAt(apiCall, 'urlPath')).searchParams.get('labelSelector') ?? undefined;
    return { of: 'objects', type, namespace: action.namespace ?? '', name: action.name, labelSelector };
  }

  async #followEntry(name: string, lifetime: AbortController): Promise<boolean> {
    const { states } = this.context.supervisor;
    const ids = [controllerId('GLOBAL_CONTEXT'), contextEntryId(name)];
    await until(() => ids.every((id) => states.get(id)?.cache.state !== 'LOADING'), states.changes, lifetime.signal);
    this.#entryChanged.on(contextEntryId(name), () => lifetime.abort(), lifetime.signal);
    return true;
  }

  /** False if the type cannot be watched. */
  async #followObjects(
    { type, namespace, name = '', labelSelector = '' }: ReadTarget & { of: 'objects' },
    tracked: Tracked,
  ): Promise<boolean> {
    if (!supports(type, 'list', 'watch')) return false;
    const { lifetime } = tracked;
    const { cache, changed } = this.#acquire(type, lifetime.signal);
    await until(() => cache.status.current.state !== 'LOADING', cache.status.changed, lifetime.signal);
    const isSelected = (labels: JsonRecord): boolean => {
      try {
        return matchesLabels(parseLabelSelector(labelSelector), labels);
      } catch {
        return false; // The API server refuses the list too.
      }
    };
    const onChange = (labels: readonly JsonRecord[]): void => {
      if (labels.some(isSelected)) lifetime.abort();
    };
    changed.on(`${type.namespaced ? namespace : ''}/${name}`, onChange, lifetime.signal);
    if (cache.isSynced) tracked.hasLapsed = () => !cache.isSynced;
    return cache.isSynced;
  }

  #acquire(type: ResourceType, signal: AbortSignal): TypeWatch {
    const name = resourceName(type);
    const watch = this.#watches.get(name) ?? this.#watch(type);
    this.#watches.set(name, watch);
    watch.users++;
    // A read that was outdated is soon made again, and should not cost a list.
    const release = (): void => {
      if (--watch.users > 0) return;
      watch.lifetime.abort();
      this.#watches.delete(name);
    };
    onAbort(signal, () => void sleep(this.context.cluster.clock, POLL_MS, this.context.lifetime).then(release));
    return watch;
  }

  #watch(type: ResourceType): TypeWatch {
    const lifetime = childController(this.context.lifetime);
    const cache = new ObjectCache(this.context.cluster, type, 'metadata');
    const changed = new KeyedEmitter<readonly JsonRecord[]>();
    cache.changes.on((change) => {
      const { namespace, name, labels } = change.value;
      const both = change.type === 'MODIFIED' ? [labels, change.previous.labels] : [labels];
      for (const place of new Set([`${namespace}/${name}`, `${namespace}/`, `/${name}`, '/']))
        changed.emit(place, both);
    }, lifetime.signal);
    void cache.run(lifetime.signal);
    return { cache, lifetime, changed, users: 0 };
  }
}
