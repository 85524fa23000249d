import { type PolicyBundle, policyNameOf } from '../../engine/validate/bundle.js';
import { unevaluated } from '../../engine/validate/validate.js';
import type { Removal } from '../../kube/cache/store.js';
import type { Identity } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Clock } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { groupBy } from '../../runtime/group-by.js';
import { KeyedLock } from '../../runtime/queues/keyed-lock.js';
import { Tally } from '../../runtime/tally.js';
import { until } from '../../runtime/wake-up.js';
import type { PolicyResult, ResultStore } from './result-store.js';
import type { Scanner } from './scanner.js';
import type { Dependant } from './tracked-reads.js';

export interface JudgeParts {
  readonly type: ResourceType;
  readonly store: ResultStore;
  readonly scanner: Scanner;
  readonly dependant: Dependant;
  /** The time to give a change of results, if any. */
  readonly changedAt: () => number | undefined;
  readonly onDeferredDone: () => void;
}

export interface Judging {
  readonly bundles: readonly PolicyBundle[];
  /** The keys of the policies whose results are replaced. By default all are. */
  readonly policies?: ReadonlySet<string> | undefined;
  /** Told of each object. False if a later version has been judged, or it is gone. */
  readonly accepts?: (uid: string) => boolean;
}

interface Deferral {
  readonly object: Identity;
  readonly text: string;
  readonly bundle: PolicyBundle;
}

/** Of the objects that wait for the policies of one owner, and of all. */
const MAX_WAITING = { forEach: 2 ** 24, inAll: 2 ** 26 };
/** A list waits this long for the cluster's own costly policies. */
const MAX_PATIENCE_MS = 10_000;
const TOO_COSTLY = 'the policy is too costly to be evaluated for every object, so it was passed over';

const keyOf = ({ policy }: PolicyBundle): string => policyNameOf(policy).key;
const ownerOf = ({ policy }: PolicyBundle): string => policyNameOf(policy).namespace;

/**
 * Judges objects of one type by all its policies at once, and stores the results. A policy that is slow there is deferred to
 * jobs of its own, in its owner's share, so that it holds up no other. Its last results stand meanwhile.
 */
export class Judge {
  /** By uid, then by policy key. A later judgement removes a deferral from here, which makes it void. */
  readonly #deferred = new Map<string, Map<string, Deferral>>();
  readonly #deferredByNamespace = new Tally();
  readonly #waitingCharacters = new Tally();
  readonly #owners = new KeyedLock();
  readonly #progressed = new Emitter();

  constructor(private readonly parts: JudgeParts) {}

  /** Whether a result in these namespaces, by default in any, is still being worked out. */
  isBehind(namespaces: readonly string[] | undefined): boolean {
    return namespaces
      ? namespaces.some((namespace) => this.#deferredByNamespace.of(namespace) > 0)
      : this.#deferredByNamespace.total > 0;
  }

  async untilRoom(clock: Clock): Promise<void> {
    const hasRoom = (): boolean => this.#waitingCharacters.of('') < MAX_WAITING.forEach / 2;
    await until(hasRoom, this.#progressed, this.parts.dependant.signal, { clock, ms: MAX_PATIENCE_MS });
  }

  remove(uid: string, why: Removal): void {
    this.#deferred.delete(uid);
    this.parts.store.remove(uid, why);
  }

  async judge(texts: readonly string[], { bundles, policies, accepts }: Judging): Promise<void> {
    const { type, store, scanner, dependant, changedAt } = this.parts;
    const judged = await scanner.scan({ type, bundles, isHurried: true }, texts, dependant);
    dependant.signal.throwIfAborted();
    const deferrals: Deferral[] = [];
    for (const [index, { object, results, deferred }] of judged.entries()) {
      if (accepts && !accepts(object.uid)) continue;
      const waiting = this.#deferred.get(object.uid) ?? new Map<string, Deferral>();
      for (const key of waiting.keys()) if (policies?.has(key) ?? true) waiting.delete(key);
      for (const bundle of deferred) {
        const deferral = { object, text: texts[index] ?? '', bundle };
        waiting.set(keyOf(bundle), deferral);
        deferrals.push(deferral);
      }
      if (waiting.size > 0) this.#deferred.set(object.uid, waiting);
      else this.#deferred.delete(object.uid);
      store.put(object, results, ({ key }) => waiting.has(key) || policies?.has(key) === false, changedAt());
    }
    for (const [owner, own] of groupBy(deferrals, ({ bundle }) => ownerOf(bundle))) this.#defer(owner, own);
  }

  #defer(owner: string, deferrals: readonly Deferral[]): void {
    const characters = [...new Set(deferrals.map(({ text }) => text))].reduce((sum, { length }) => sum + length, 0);
    const waiting = this.#waitingCharacters;
    if (waiting.of(owner) > MAX_WAITING.forEach || (owner !== '' && waiting.total > MAX_WAITING.inAll))
      return this.#giveUp(deferrals, TOO_COSTLY);
    const hold = (sign: number): void => {
      waiting.add(owner, sign * characters);
      for (const { object } of deferrals) this.#deferredByNamespace.add(object.namespace, sign);
    };
    hold(1);
    const groups = groupBy(deferrals, ({ bundle, object }) => `${keyOf(bundle)} ${object.namespace}`);
    const work = Array.from(groups.values(), async (group) => {
      const release = await this.#owners.acquire(owner || keyOf(group[0].bundle));
      await this.#judgeAlone(group).finally(release);
    });
    void Promise.all(work).then(() => {
      hold(-1);
      this.#progressed.emit();
      this.parts.onDeferredDone();
    });
  }

  /** `group` is of one policy and one namespace. */
  async #judgeAlone(group: readonly [Deferral, ...Deferral[]]): Promise<void> {
    const { type, scanner, dependant } = this.parts;
    const [{ bundle, object }] = group;
    for (let left: readonly Deferral[] = group; (left = left.filter(this.#isWanted)).length > 0;) {
      try {
        const texts = left.map(({ text }) => text);
        const judged = await scanner.scan(
          { type, bundles: scanner.alone(bundle), namespace: object.namespace },
          texts,
          dependant,
        );
        for (const [index, deferral] of left.entries())
          if (judged[index]?.deferred.length === 0) this.#settle(deferral, judged[index].results);
      } catch (error) {
        this.#giveUp(left, scanner.explain(error));
      }
    }
  }

  /** They are tried again as results that depend on the time are. */
  #giveUp(deferrals: readonly Deferral[], reason: string): void {
    const { scanner, dependant } = this.parts;
    scanner.retryLater(new Set(deferrals.map(({ object }) => object.namespace)), dependant);
    for (const deferral of deferrals)
      this.#settle(deferral, [scanner.shared.of(policyNameOf(deferral.bundle.policy), unevaluated(reason))]);
  }

  #settle(deferral: Deferral, results: readonly PolicyResult[]): void {
    if (!this.#isWanted(deferral)) return;
    const { object, bundle } = deferral;
    const waiting = this.#deferred.get(object.uid);
    if (waiting?.delete(keyOf(bundle)) && waiting.size === 0) this.#deferred.delete(object.uid);
    this.parts.store.put(object, results, ({ key }) => key !== keyOf(bundle), this.parts.changedAt());
  }

  readonly #isWanted = (deferral: Deferral): boolean =>
    !this.parts.dependant.signal.aborted &&
    this.#deferred.get(deferral.object.uid)?.get(keyOf(deferral.bundle)) === deferral;
}
