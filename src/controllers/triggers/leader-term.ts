import { OWN_REQUEST_PREFIX } from '../../engine/plan/request-annotations.js';
import { type BackgroundRule, backgroundRulesOf, ruleKey } from '../../engine/policy/background-rule.js';
import { type PolicyDefinition, policyObject } from '../../engine/policy/policy.js';
import { isLaterVersion } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { childController, isAborted, untilAborted } from '../../runtime/abort.js';
import { FairGate } from '../../runtime/queues/fair-gate.js';
import { Tally } from '../../runtime/tally.js';
import { WakeUp } from '../../runtime/wake-up.js';
import type { Snapshot } from '../object-cache/object-cache.js';
import { SharedCaches } from '../object-cache/shared-caches.js';
import { REPLACEMENT_MS } from '../policy-cache/controller.js';
import { FiledRequests } from './filing/filed-requests.js';
import { policyOfRule } from './loop.js';
import type { TermParts } from './parts.js';
import { type Header, progressId } from './progress/format.js';
import { Progress } from './progress/progress.js';
import type { StoredProgress } from './progress/stored.js';
import { RemovedRuleCleanup } from './removed-rule-cleanup.js';
import { RuleRunner } from './rule-runner.js';
import type { Task } from './task.js';

/** Long enough for `kubectl replace --force`. */
const QUICK_REPLACEMENT_MS = 1500;

const WRITES_AT_ONCE = { inAll: 16, forEach: 4 };

interface Running {
  readonly runner: RuleRunner;
  readonly lifetime: AbortController;
  readonly done: Promise<void>;
}

/** Everything that triggers do during one unbroken stretch as the writer. */
export class LeaderTerm {
  readonly watches: SharedCaches;
  readonly #parts: TermParts;
  /** Both by `progressId`. */
  readonly #running = new Map<string, Running>();
  readonly #cleanups = new Map<string, { readonly cleanup: RemovedRuleCleanup; readonly done: Promise<void> }>();
  /** By `ruleKey`. */
  readonly #cleaning = new Tally();
  /** The generation at which each policy was first seen in this term, by uid, and whether it came during it. */
  readonly #met = new Map<string, { readonly generation: number; readonly isLive: boolean }>();
  /** By `progressId`: rules that have progress only because they inherited it. */
  readonly #inheritedOnly = new Set<string>();
  /** By `ruleKey`: what a rule had yet to look at when its policy was deleted, for one that is made in its place. */
  readonly #handedOver = new Map<string, readonly (readonly [string, Task])[]>();
  #hasBegun = false;

  constructor(
    parts: Omit<TermParts, 'watches' | 'filedRequests' | 'writes'>,
    private readonly stored: StoredProgress,
    /** See `rulesSince`. Empty unless Kyverno has only just left. */
    private readonly inherited: ReadonlyMap<string, Header>,
    /** Without a policy's uid, it is of the term as a whole. */
    private readonly changed: (policyUid?: string) => void,
    private readonly signal: AbortSignal,
  ) {
    const { cluster, policyCache, ownWrites, requests, stateNamespace } = parts;
    const isBookkeeping = (type: ResourceType, { namespace, name }: Snapshot): boolean =>
      resourceName(type) === 'updaterequests.kyverno.io'
        ? name.startsWith(OWN_REQUEST_PREFIX)
        : namespace === stateNamespace &&
          ['ConfigMap', 'Lease'].includes(type.kind) &&
          /^kygraph(-state|-triggers-[0-9a-f]{20}-\d+)?$/.test(name);
    this.watches = new SharedCaches(cluster, policyCache.namespaces.cache, ownWrites, isBookkeeping);
    this.#parts = {
      ...parts,
      watches: this.watches,
      filedRequests: new FiledRequests(cluster, requests, signal),
      writes: new FairGate(WRITES_AT_ONCE),
    };
  }

  /** What keeps the output of a rule that is gone from being deleted. */
  get problem(): Problem | undefined {
    return [...this.#cleanups.values()].find(({ cleanup }) => cleanup.problem)?.cleanup.problem;
  }

  get depth(): number {
    return [...this.#running.values()].reduce((sum, { runner }) => sum + runner.depth, this.#cleanups.size);
  }

  runnersOf(policyUid: string): RuleRunner[] {
    return this.stored.entries(policyUid).flatMap(([id]) => this.#running.get(id)?.runner ?? []);
  }

  /** Resolves once the signal has fired and every write has ended. */
  async run(): Promise<void> {
    const { policyCache, cluster } = this.#parts;
    // Each version counts: a policy's last orphan setting must be on record when its deletion follows at once.
    policyCache.policies.changes.on(({ type, value }) => {
      // A CRD and a policy about it often come together.
      if (type === 'ADDED' && value.problems.some(({ code }) => code === 'TYPE_NOT_SERVED')) cluster.discovery.hurry();
      if (type === 'ADDED' || type === 'MODIFIED') this.#assign(value.definition);
      else this.#met.delete(value.definition.uid);
      this.#cleanUpRemoved(value.definition.uid);
    }, this.signal);
    policyCache.status.changed.on(() => this.#cleanUpRemoved(), this.signal);
    cluster.discovery.changed.on(this.#assignAll, this.signal);
    for (const [id, header] of this.inherited) {
      const stored = this.stored.get(id);
      if (this.#isWanted(header)) continue;
      if (!stored) this.stored.add(new Progress(this.#parts.stateNamespace, header));
      else if (this.#isOutdated(stored)) stored.amend({ removal: header.removal });
    }
    this.#cleanUpRemoved();
    this.#assignAll();
    this.#hasBegun = true;
    void this.#scanPeriodically();
    await untilAborted(this.signal);
    await Promise.all([...this.#running.values(), ...this.#cleanups.values()].map(({ done }) => done));
  }

  async #scanPeriodically(): Promise<void> {
    const { cluster, installation } = this.#parts;
    const { clock } = cluster;
    const wakeUp = new WakeUp();
    installation.changed.on(wakeUp.wake, this.signal);
    for (let last = clock.monotonic(); !isAborted(this.signal);) {
      const ms =
        last + (installation.lastKnown?.scanIntervalMs('background-controller') ?? Infinity) - clock.monotonic();
      if (ms > 0) await wakeUp.wait(this.signal, { clock, ms });
      else {
        last = clock.monotonic();
        for (const { runner } of this.#running.values()) runner.scan();
      }
    }
  }

  /** It was stored before Kyverno last had the job, and so does not know what has become of the rule since. */
  #isOutdated({ version = '' }: Progress): boolean {
    return isLaterVersion(this.#parts.writeGate.options.kyverno.lastVersion('TRIGGER') ?? '', version);
  }

  readonly #assignAll = (): void => {
    for (const { definition } of this.#parts.policyCache.policies.values()) this.#assign(definition);
  };

  #assign(definition: PolicyDefinition): void {
    const { uid, revision, isReady } = definition;
    const { catalog } = this.#parts.cluster.discovery;
    if (!catalog || isAborted(this.signal)) return;
    if (!this.#met.has(uid)) this.#met.set(uid, { generation: revision.generation, isLive: this.#hasBegun });
    const wasKnown = this.stored.entries(uid).length > 0;
    for (const backgroundRule of backgroundRulesOf(definition)) {
      const id = progressId({ ...backgroundRule, policyUid: uid });
      const ruleRevision = { backgroundRule, policy: policyObject(definition), revision, isReady };
      // Output is told apart by names alone, so a rule waits for its predecessor of the same name to be gone.
      if (this.#isCleaningUp(backgroundRule)) continue;
      let running = this.#running.get(id);
      if (!running) {
        const lifetime = childController(this.signal);
        const { progress, start } = this.#progressOf(definition, backgroundRule, wasKnown);
        const runner = new RuleRunner(
          this.#parts,
          progress,
          ruleRevision,
          start,
          () => this.changed(uid),
          lifetime.signal,
        );
        progress.amend({ takenOver: this.#parts.writeGate.options.kyverno.lastVersion('TRIGGER') });
        runner.takeOver(this.#handedOver.get(ruleKey(backgroundRule)) ?? []);
        this.#handedOver.delete(ruleKey(backgroundRule));
        this.stored.add(progress);
        this.#inheritedOnly.delete(id);
        running = { runner, lifetime, done: Promise.resolve().then(() => runner.run()) };
        this.#running.set(id, running);
      }
      running.runner.assign(ruleRevision, catalog);
    }
    this.changed(uid);
  }

  #isCleaningUp(backgroundRule: BackgroundRule): boolean {
    return this.#cleaning.of(ruleKey(backgroundRule)) > 0;
  }

  #progressOf(
    { uid: policyUid, revision }: PolicyDefinition,
    { requestType, policyKey, rule, removal }: BackgroundRule,
    wasKnown: boolean,
  ): { progress: Progress; start: { isNew: boolean; isLive: boolean } } {
    const { writeGate, stateNamespace } = this.#parts;
    const name = { requestType, policyKey, rule, policyUid };
    const stored = this.stored.get(progressId(name));
    if (stored && !this.#inheritedOnly.has(progressId(name)))
      return { progress: stored, start: { isNew: false, isLive: false } };
    const { generation, created, edited } = revision;
    const met = this.#met.get(policyUid);
    const isLiveEdit = met?.generation !== generation;
    const wasKyvernos = writeGate.options.kyverno.lastActive('TRIGGER') >= edited.time;
    // Nothing tells when a rule joined a policy that nobody was watching, so it counts from the policy's creation.
    const since = isLiveEdit || wasKnown || wasKyvernos ? edited : created;
    const header = { ...name, generation, policyVersion: edited.version, since, removal, outputTypes: [] };
    const start = { isNew: !wasKyvernos, isLive: isLiveEdit || met.isLive };
    return { progress: stored ?? new Progress(stateNamespace, header), start };
  }

  readonly #progressOfSuccessor = (definition: PolicyDefinition, backgroundRule: BackgroundRule): Progress => {
    const id = progressId({ ...backgroundRule, policyUid: definition.uid });
    const { progress } = this.#progressOf(definition, backgroundRule, false);
    if (!this.stored.get(id)) this.#inheritedOnly.add(id);
    this.stored.add(progress);
    return progress;
  };

  #isWanted(header: Header): boolean {
    const { policyCache } = this.#parts;
    const policy = policyCache.policies.get(header.policyUid)?.definition;
    return (
      policy !== undefined &&
      backgroundRulesOf(policy).some((backgroundRule) => ruleKey(backgroundRule) === ruleKey(header))
    );
  }

  /** Work that waits would be lost with the policy. Output would be too, but it is also expected to go promptly. */
  #graceFor({ header, size }: Progress, running: Running | undefined): number {
    if (!running) return 0;
    if (running.runner.depth > 0 || !this.#parts.filedRequests.isIdle(ruleKey(header))) return REPLACEMENT_MS;
    return size > 0 ? QUICK_REPLACEMENT_MS : 0;
  }

  #cleanUpRemoved(policyUid?: string): void {
    for (const [id, progress] of this.stored.entries(policyUid)) {
      const { header } = progress;
      const running = this.#running.get(id);
      if (this.#cleanups.has(id) || this.#isWanted(header)) continue;
      if (!running && !this.#parts.policyCache.isSynced([policyOfRule(header).kind.kind])) continue;
      running?.lifetime.abort();
      this.#running.delete(id);
      const successors = new Set([header.policyUid]);
      const progressOfSuccessor = (policy: PolicyDefinition, backgroundRule: BackgroundRule): Progress => {
        successors.add(policy.uid);
        const tasks = running?.runner.handOver() ?? [];
        if (tasks.length > 0) this.#handedOver.set(ruleKey(backgroundRule), tasks);
        return this.#progressOfSuccessor(policy, backgroundRule);
      };
      const wasKyvernos = !running && !this.inherited.has(id) && this.#isOutdated(progress);
      const ruleRemoval = {
        wasMissed: !running,
        wasKyvernos,
        graceMs: this.#graceFor(progress, running),
        progressOfSuccessor,
      };
      const cleanup = new RemovedRuleCleanup(this.#parts, progress, ruleRemoval, this.changed, this.signal);
      const cleanUp = async (): Promise<void> => {
        await running?.done;
        if (await cleanup.run(() => this.#isWanted(progress.header))) this.stored.delete(progress);
        this.#cleanups.delete(id);
        this.#cleaning.add(ruleKey(header), -1);
        // Its successor may have gone already.
        for (const uid of successors) if (!isAborted(this.signal)) this.#cleanUpRemoved(uid);
        const { kind, namespace, name } = policyOfRule(header);
        const namesake = this.#parts.policyCache.named(kind.kind, namespace, name);
        if (namesake) this.#assign(namesake.definition);
        this.changed(header.policyUid);
      };
      this.#cleaning.add(ruleKey(header), 1);
      this.#cleanups.set(id, { cleanup, done: cleanUp() });
    }
  }
}
