import type { KnownObjects } from '../../engine/evaluation/protocol.js';
import { placeOf } from '../../engine/lookup.js';
import { type BackgroundRule, backgroundRulesOf, triggerTypesOf } from '../../engine/policy/background-rule.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import { type Health, StatusCell, worstOf } from '../../kube/cache/cache-status.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Problem } from '../../kube/problem.js';
import { isAborted } from '../../runtime/abort.js';
import { coalesce, Emitter } from '../../runtime/emitter.js';
import { retry } from '../../runtime/retry.js';
import { abortWhen, until } from '../../runtime/wake-up.js';
import { WebhookMonitor } from '../installation/webhook-monitor.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import type { LoopState } from '../manager/supervisor.js';
import { describeFailure } from '../update-request/failure.js';
import type { UpdateRequest } from '../update-request/update-request.js';
import { LeaderTerm } from './leader-term.js';
import { TriggerLoop, triggerLoopId } from './loop.js';
import type { TriggerParts } from './parts.js';
import { type Header, ProgressFormatError } from './progress/format.js';
import { loadProgress } from './progress/stored.js';
import { rulesSince } from './removed-rules.js';

const BACKOFF = { firstMs: 500, longestMs: 10_000 };
/** Rules report after every batch, and what they report is passed on at most this often. */
const REPORT_MS = 100;

/** After this long, the API server has nothing to tell of the time when Kyverno left. */
const HISTORY_MS = 3_600_000;

/** What of a rule's work a watch cannot do, and Kyverno's webhook does not. */
function unwatchable(backgroundRule: BackgroundRule, catalog: Catalog | undefined, hasWebhook: boolean): string[] {
  const subject = backgroundRule.rule ? `Rule "${backgroundRule.rule}"` : 'The policy';
  const needs = `${subject} needs the requester's identity, which a watch does not know`;
  if (hasWebhook && backgroundRule.followsEvents) {
    const isLeft =
      backgroundRule.coversExisting ||
      backgroundRule.listsTargets ||
      (backgroundRule.synchronizes && backgroundRule.requestType === 'cel-generate');
    return backgroundRule.needsRequester && isLeft
      ? [`${needs}, so it runs only for the requests of Kyverno's webhook.`]
      : [];
  }
  if (backgroundRule.needsRequester) return [`${needs}, so triggers never run it.`];
  const unseen = catalog ? triggerTypesOf(backgroundRule, catalog).unseen : [];
  return unseen.map((text) => `${subject} names "${text}", which no watch can see, so that sets nothing off.`);
}

/** Files update requests from watches, as Kyverno's webhook does from admissions. It has a loop for each policy. */
export class TriggerController extends Controller {
  readonly status: StatusCell;
  readonly #webhook: WebhookMonitor;
  readonly #inputsChanged = new Emitter();
  /** By policy uid: what a watch cannot do for it. Only policies that have background rules are here. */
  readonly #declared = new Map<string, { readonly id: string; readonly limits: readonly Problem[] }>();
  /** The policies whose loops have something new to show, by uid. */
  #unreported: Set<string> | 'all' = new Set();
  #term: LeaderTerm | undefined;
  #fault: Problem | undefined;
  #isReportDue = false;
  /** The last run's writes end before the next reads the progress. */
  #ended: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: ControllerContext,
    private readonly parts: TriggerParts,
  ) {
    super('TRIGGER');
    const { cluster, lifetime } = context;
    const { policyCache, writeGate, requests } = parts;
    this.status = new StatusCell(cluster.clock);
    const { kyverno } = writeGate.options;
    this.#webhook = new WebhookMonitor(context, kyverno, requests);
    const changedPolicies = new Set<string>();
    const declareChanged = coalesce(() => {
      const uids = [...changedPolicies];
      changedPolicies.clear();
      for (const uid of uids) this.#declare(uid);
      this.#report(uids);
    });
    const redeclare = (uid: string): void => {
      changedPolicies.add(uid);
      declareChanged();
    };
    policyCache.policies.changes.on(({ value }) => redeclare(value.definition.uid), lifetime);
    for (const { changed } of [kyverno, cluster.discovery])
      changed.on(() => {
        for (const uid of this.#declared.keys()) redeclare(uid);
        declareChanged();
      }, lifetime);
    for (const source of [
      writeGate.changed,
      policyCache.status.changed,
      requests.status.changed,
      this.#webhook.changed,
      context.installation.changed,
    ]) {
      source.on(() => {
        this.#inputsChanged.emit();
        this.#reportSoon();
      }, lifetime);
    }
    writeGate.options.commands.requeued.on((id) => {
      const loop = context.supervisor.states.get(id)?.loop;
      if (loop instanceof TriggerLoop)
        for (const runner of this.#term?.runnersOf(loop.policyUid) ?? []) runner.requeue();
    }, lifetime);
  }

  /** In order of name. */
  get loops(): LoopState<TriggerLoop>[] {
    return this.context.supervisor.childrenOf(TriggerLoop).sort((a, b) => compareText(a.loop.name, b.loop.name));
  }

  /** Triggers that wait to be looked at, and rules whose output waits to be removed. */
  get depth(): number {
    return this.#term?.depth ?? 0;
  }

  /** Undefined unless this replica is the one that files. */
  countsOf({ policyUid }: TriggerLoop): { waiting: number; recorded: number } | undefined {
    return this.#term?.runnersOf(policyUid).reduce(
      ({ waiting, recorded }, { depth, progress }) => ({
        waiting: waiting + depth,
        recorded: recorded + progress.size,
      }),
      { waiting: 0, recorded: 0 },
    );
  }

  /** A request was filed from these very watches, so they are no further behind than it is. */
  knownTriggers({ triggers }: UpdateRequest): KnownObjects {
    const known = new Map<string, string>();
    for (const { apiVersion = '', kind = '', uid = '' } of triggers.map(({ resource }) => resource)) {
      const type = this.context.cluster.discovery.catalog?.findKind(apiVersion, kind);
      const found = type && this.#term?.watches.current(type)?.get(uid);
      if (type && found?.text) known.set(placeOf(type, found.namespace, found.name), found.text);
    }
    return known;
  }

  run(signal: AbortSignal): Promise<void> {
    const running = this.#ended.then(() => this.#lead(signal));
    this.#ended = running.catch(() => undefined);
    return running;
  }

  async #lead(signal: AbortSignal): Promise<void> {
    const { clock } = this.context.cluster;
    const { policyCache, requests, writeGate } = this.parts;
    const { election, kyverno } = writeGate.options;
    const isReady = (): boolean =>
      election.isLeader &&
      kyverno.hasLeft('TRIGGER') &&
      this.#webhook.isLoaded &&
      policyCache.status.current.state !== 'LOADING' &&
      requests.status.current.state === 'SYNCED';
    const leadOnce = async (): Promise<void> => {
      await until(isReady, this.#inputsChanged, signal);
      const { termNumber } = election;
      // A late renewal only pauses the writes. The term is over once someone else may have written.
      const isOver = (): boolean =>
        election.termNumber !== termNumber ||
        (!election.isLeader && election.isHeld === true) ||
        kyverno.of('TRIGGER') === 'alive';
      const lifetime = abortWhen(isOver, this.#inputsChanged, signal);
      try {
        await this.#runTerm(lifetime.signal);
      } catch (error) {
        if (!isAborted(lifetime.signal)) throw error;
      } finally {
        lifetime.abort();
        this.#term = undefined;
        this.#reportSoon();
      }
    };
    const onFailure = (error: unknown): void => {
      this.#fault =
        error instanceof ProgressFormatError
          ? { code: error.isNewer ? 'UNSUPPORTED' : 'INVALID_SPEC', message: error.message }
          : describeFailure(error);
    };
    while (!isAborted(signal)) await retry(leadOnce, { clock, backoff: BACKOFF, signal, onFailure });
  }

  async #runTerm(signal: AbortSignal): Promise<void> {
    const { cluster } = this.context;
    const { kyverno } = this.parts.writeGate.options;
    const stored = await loadProgress(cluster.reader, this.parts.stateNamespace, signal);
    const lastVersion = kyverno.lastVersion('TRIGGER');
    const hasJustLeft = lastVersion && cluster.clock.now() - kyverno.lastActive('TRIGGER') < HISTORY_MS;
    const inherited = hasJustLeft ? await rulesSince(cluster, lastVersion, signal) : new Map<string, Header>();
    const parts = { ...this.context, ...this.parts, webhook: this.#webhook };
    this.#fault = undefined;
    this.#term = new LeaderTerm(parts, stored, inherited, this.#reportSoon, signal);
    await this.#term.run();
  }

  #limitsOf(policy: PolicyDefinition): Problem[] | undefined {
    const { catalog } = this.context.cluster.discovery;
    const backgroundRules = backgroundRulesOf(policy);
    if (backgroundRules.length === 0) return undefined;
    const { hasWebhook } = this.parts.writeGate.options.kyverno;
    return backgroundRules.flatMap((backgroundRule) =>
      unwatchable(backgroundRule, catalog, hasWebhook).map((message) => ({ code: 'UNSUPPORTED', message })),
    );
  }

  #webhookProblem(): Problem | undefined {
    const { kyverno } = this.parts.writeGate.options;
    if (!this.#term || this.#declared.size === 0) return undefined;
    if (kyverno.hasWebhook) return this.#webhook.problem;
    const message =
      "Kyverno's ConfigMap excludes some users, and its webhook is not running. A watch does not know who made a change, so theirs set rules off too.";
    return this.context.installation.storedConfig?.excludesUsers ? { code: 'UNSUPPORTED', message } : undefined;
  }

  #declare(uid: string): void {
    const { supervisor, cluster } = this.context;
    const { policyCache } = this.parts;
    const definition = policyCache.policies.get(uid)?.definition;
    const limits = definition && this.#limitsOf(definition);
    if (limits) {
      const id = triggerLoopId(definition);
      this.#declared.set(uid, { id, limits });
      const create = (): TriggerLoop => new TriggerLoop(definition, cluster.clock);
      return supervisor.declareOne(id, { id, revision: uid, create }, 'DELETED');
    }
    // A policy of the same name may have its loop by now.
    const loop = this.#loopOf(uid);
    if (loop) supervisor.declareOne(loop.id, undefined, 'DELETED');
    if (this.#declared.delete(uid)) policyCache.setNotices(uid, []);
  }

  #loopOf(uid: string): TriggerLoop | undefined {
    const loop = this.context.supervisor.states.get(this.#declared.get(uid)?.id ?? '')?.loop;
    return loop instanceof TriggerLoop && loop.policyUid === uid ? loop : undefined;
  }

  /** Of one policy, or else of all. */
  readonly #reportSoon = (policyUid?: string): void => {
    if (policyUid === undefined) this.#unreported = 'all';
    else if (this.#unreported !== 'all') this.#unreported.add(policyUid);
    if (this.#isReportDue) return;
    this.#isReportDue = true;
    this.context.cluster.clock.after(REPORT_MS, () => {
      const uids = [...(this.#unreported === 'all' ? this.#declared : this.#unreported).keys()];
      [this.#unreported, this.#isReportDue] = [new Set(), false];
      if (!isAborted(this.context.lifetime)) this.#report(uids);
    });
  };

  #report(policyUids: readonly string[]): void {
    const { policyCache, requests } = this.parts;
    const term = this.#term;
    for (const uid of policyUids) {
      const limits = this.#declared.get(uid)?.limits ?? [];
      const runners = term?.runnersOf(uid) ?? [];
      const { state, problem }: Health = term ? worstOf(runners.map(({ health }) => health)) : { state: 'IDLE' };
      this.#loopOf(uid)?.status.set({ state, problem: problem ?? limits[0] ?? this.#fault });
      policyCache.setNotices(uid, [...limits, ...runners.flatMap(({ policyProblem }) => policyProblem ?? [])]);
    }
    // That some kinds of policy are not installed is for the policy cache to say.
    const { state, problem } = worstOf([policyCache.status.current, requests.status.current]);
    const inherited = state === 'SYNCED' ? requests.status.current.problem : problem;
    this.status.set({ state, problem: this.#fault ?? term?.problem ?? inherited ?? this.#webhookProblem() });
  }
}
