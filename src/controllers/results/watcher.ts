import { toText } from '../../engine/evaluation/protocol.js';
import { type PolicyBundle, policyNameOf } from '../../engine/validate/bundle.js';
import { type Health, StatusCell } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import type { Change, StoreWriter } from '../../kube/cache/store.js';
import type { Decoded } from '../../kube/cache/watch.js';
import { parseJson } from '../../kube/client/http.js';
import type { Cluster } from '../../kube/cluster.js';
import { identityOf, resourceVersionOf } from '../../kube/object.js';
import { attemptOn, type Problem, problemOf } from '../../kube/problem.js';
import { type ResourceType, versionedName } from '../../kube/resource-type.js';
import { isAborted, untilAborted } from '../../runtime/abort.js';
import type { Emitter } from '../../runtime/emitter.js';
import { asRecord, asText } from '../../runtime/json.js';
import { backoffMs } from '../../runtime/retry.js';
import { WakeUp } from '../../runtime/wake-up.js';
import type { Loop } from '../manager/loop.js';
import { isFullBatch, listInBatches } from './batches.js';
import { Judge } from './judge.js';
import { type Rescan, Rescans } from './rescans.js';
import { type Result, ResultStore } from './result-store.js';
import type { Scanner } from './scanner.js';

export const resultWatcherId = (type: ResourceType): string => `result/${versionedName(type)}`;

/** With more changes waiting, they are dropped for a list. */
const MAX_WAITING = 20_000;
/** After a rescan, one for a changed look-up waits this many times as long as that took. */
const REST = { factor: 4, leastMs: 100, longestMs: 60_000 };
const BACKOFF = { firstMs: 500, longestMs: 30_000 };
const EVERYTHING: Rescan = { namespace: undefined, policies: undefined, mayWait: false };

/** An object that is nested very deeply can be parsed, but not written again. */
function asItCame(bytes: Buffer): Decoded<string> {
  const object = asRecord(parseJson(bytes, JSON.parse));
  return { uid: identityOf(object).uid, version: resourceVersionOf(object), value: bytes.toString() };
}

/** What lasts from a start of the loop to its stop. */
interface Run {
  readonly judge: Judge;
  readonly signal: AbortSignal;
  /** By uid, the latest text of each object that has yet to be judged. Undefined for one that is gone. */
  readonly waiting: Map<string, string | undefined>;
  /** The changes that are being judged. */
  judging: Promise<void>;
  /** What the watch has brought since the rescan under way began. Its list can only be older. */
  changed: Set<string> | undefined;
}

/**
 * The results of one version of one resource. The watch is opened first, and brings changes. Lists then bring everything
 * else: the objects that were there, and any that must be judged again. No object is kept once it has been judged.
 */
export class ResultWatcher implements Loop {
  readonly controller = 'RESULT';
  readonly role = 'child';
  readonly id: string;
  readonly name: string;
  readonly status: StatusCell;
  readonly store: ResultStore;
  readonly #rescans = new Rescans();
  readonly #changesCame = new WakeUp();
  readonly #rescanIsDue = new WakeUp();
  #bundles: readonly PolicyBundle[] = [];
  #run: Run | undefined;
  #watchHealth: Health = { state: 'LOADING' };
  #listProblem: Problem | undefined;
  #isLoaded = false;
  #hasListed = false;

  constructor(
    private readonly cluster: Cluster,
    readonly type: ResourceType,
    /** Why this type is named but not judged. */
    readonly skipped: Problem | undefined,
    private readonly scanner: Scanner,
    private readonly events: { readonly changes: Emitter<Change<Result>>; readonly progressed: Emitter },
  ) {
    this.id = resultWatcherId(type);
    this.name = versionedName(type);
    this.status = new StatusCell(cluster.clock);
    this.store = new ResultStore(type, events.changes);
  }

  get bundles(): readonly PolicyBundle[] {
    return this.#bundles;
  }

  /** Whether the present policies have judged every resource in these namespaces, by default in all. */
  isCurrent(namespaces?: readonly string[]): boolean {
    const isBehind = this.#rescans.concern(namespaces) || this.#run?.judge.isBehind(namespaces);
    return this.status.current.state === 'SYNCED' && !isBehind;
  }

  /** A bundle that has not changed must be the same object. */
  setBundles(bundles: readonly PolicyBundle[]): void {
    const [before, after] = [new Set(this.#bundles), new Set(bundles)];
    const changed = [...before, ...after].filter((bundle) => before.has(bundle) !== after.has(bundle));
    if (changed.length > 0) this.#bundles = bundles;
    for (const { policy } of this.#run ? changed : []) {
      const { namespace, key } = policyNameOf(policy);
      this.rescan({ namespace: asText(namespace), policies: new Set([key]), mayWait: false });
    }
  }

  rescan(rescan = EVERYTHING): void {
    this.#rescans.add(rescan);
    this.#rescanIsDue.wake();
    this.events.progressed.emit();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { cluster, type, store, scanner, skipped } = this;
    if (skipped) {
      this.status.set({ state: 'IDLE', problem: skipped });
      return untilAborted(signal);
    }
    const outdated = (namespace: string): void =>
      this.rescan({ namespace: asText(namespace), policies: undefined, mayWait: true });
    const changedAt = (): number | undefined => (this.#hasListed ? cluster.clock.now() : undefined);
    const judge = new Judge({
      type,
      store,
      scanner,
      dependant: { outdated, signal },
      changedAt,
      onDeferredDone: this.#report,
    });
    const run: Run = (this.#run = {
      judge,
      signal,
      waiting: new Map(),
      judging: Promise.resolve(),
      changed: undefined,
    });
    this.#watchHealth = { state: 'LOADING' };
    this.#report();
    const options = {
      resource: type,
      version: type.version,
      decode: toText,
      skim: asItCame,
      writer: this.#writerFor(run),
      whenMissing: 'failed',
    } as const;
    await Promise.all([
      follow(cluster, { ...options, onlyChanges: true }, signal),
      this.#judgeChanges(run),
      this.#runRescans(run),
    ]);
  }

  release(): void {
    this.#run = undefined;
    this.#isLoaded = this.#hasListed = false;
    for (const { uid } of this.store.values()) this.store.remove(uid, 'STOPPED');
  }

  #writerFor({ waiting }: Run): StoreWriter<string> {
    const put = (uid: string, text: string | undefined): void => {
      if (waiting.set(uid, text).size > MAX_WAITING) {
        waiting.clear();
        this.rescan();
      }
      this.#run?.changed?.add(uid);
      this.#changesCame.wake();
    };
    const report = (health: Health): void => {
      this.#watchHealth = health;
      this.#rescanIsDue.wake();
      this.#report();
    };
    return {
      put,
      remove: (uid) => put(uid, undefined),
      // The watch starts afresh, so what happened before is not known.
      beginLoad: () => ({ add: () => undefined, commit: () => this.rescan() }),
      replace: () => this.rescan(),
      drop: () => undefined,
      report,
      interrupt: (problem) => report({ state: problem ? 'FAILED' : 'LOADING', problem }),
    };
  }

  async #judgeChanges(run: Run): Promise<void> {
    const { judge, waiting, signal } = run;
    while (!isAborted(signal)) {
      const texts: string[] = [];
      let characters = 0;
      for (const [uid, text] of waiting) {
        waiting.delete(uid);
        if (text === undefined) judge.remove(uid, 'DELETED');
        else if (isFullBatch(texts.push(text), (characters += text.length))) break;
      }
      if (texts.length === 0) await this.#changesCame.wait(signal);
      else await (run.judging = judge.judge(texts, { bundles: this.#bundles }));
    }
  }

  async #runRescans(run: Run): Promise<void> {
    const { clock } = this.cluster;
    const { signal } = run;
    let [failures, restsUntil] = [0, 0];
    while (!isAborted(signal)) {
      const restMs = this.#rescans.isUrgent && failures === 0 ? 0 : restsUntil - clock.monotonic();
      const rescan = this.#watchHealth.state === 'SYNCED' && restMs <= 0 ? this.#rescans.begin() : undefined;
      if (!rescan) {
        await this.#rescanIsDue.wait(signal, restMs > 0 && this.#rescans.hasDue ? { clock, ms: restMs } : undefined);
        continue;
      }
      const startedAt = clock.monotonic();
      try {
        await this.#list(run, rescan);
        this.#hasListed ||= !rescan.namespace && !rescan.policies;
        [this.#listProblem, failures] = [undefined, 0];
        restsUntil =
          clock.monotonic() + Math.min(REST.longestMs, REST.leastMs + REST.factor * (clock.monotonic() - startedAt));
      } catch (error) {
        // The next run lists everything.
        if (isAborted(signal)) return;
        this.#listProblem = problemOf(error, attemptOn('list', this.type, undefined));
        restsUntil = clock.monotonic() + backoffMs(BACKOFF, ++failures, error);
      }
      this.#rescans.end(failures > 0);
      this.#report();
    }
  }

  async #list(run: Run, { namespace, policies }: Rescan): Promise<void> {
    const { cluster, type, store } = this;
    const { judge, signal } = run;
    const changed = (run.changed = new Set(run.waiting.keys()));
    const listed = new Set<string>();
    const accepts = (uid: string): boolean => {
      listed.add(uid);
      return !changed.has(uid);
    };
    const bundles = policies
      ? this.#bundles.filter(({ policy }) => policies.has(policyNameOf(policy).key))
      : this.#bundles;
    const judgeBatch = async (texts: readonly string[]): Promise<void> => {
      await judge.judge(texts, { bundles, policies, accepts });
      await judge.untilRoom(cluster.clock);
    };
    try {
      await run.judging;
      for (const place of this.#placesOf(namespace))
        await listInBatches(cluster.reader, { type, namespace: place }, judgeBatch, signal);
      signal.throwIfAborted();
      const known = namespace === undefined ? store.values() : [...(store.index.in(namespace)?.after() ?? [])];
      for (const { uid } of known) if (!listed.has(uid) && !changed.has(uid)) judge.remove(uid, 'DELETED');
    } finally {
      run.changed = undefined;
    }
  }

  /** Where to list. Undefined is the whole cluster. */
  #placesOf(namespace: string | undefined): (string | undefined)[] {
    const readable = this.cluster.confinement?.placesOf(this.type);
    if (namespace) return (readable?.includes(namespace) ?? true) ? [namespace] : [];
    return readable ?? [undefined];
  }

  readonly #report = (): void => {
    if (!this.#run || this.#run.signal.aborted) return;
    const { state, problem = this.#listProblem } = this.#watchHealth;
    this.#isLoaded ||= this.#hasListed && (state !== 'SYNCED' || !this.#run.judge.isBehind(undefined));
    if (state === 'IDLE' || (state === 'SYNCED' && this.#isLoaded && !problem)) this.status.set({ state, problem });
    else this.status.set({ state: this.#isLoaded ? 'STALE' : problem ? 'FAILED' : 'LOADING', problem });
    this.events.progressed.emit();
  };
}
