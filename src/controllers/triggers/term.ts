import { dutiesOf, type Duty, dutyKey } from '../../engine/duty.js';
import { OWN_REQUEST_PREFIX } from '../../engine/own-request.js';
import { type PolicyDefinition, policyObject } from '../../engine/policy.js';
import { childController, isAborted, untilAborted } from '../../kube/abort.js';
import { sleep } from '../../kube/clock.js';
import { isLaterVersion } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { Snapshot } from '../mirror.js';
import { REPLACEMENT_MS } from '../policy-cache/controller.js';
import type { Task } from './agenda.js';
import { policyOfDuty } from './loop.js';
import { Outbox } from './outbox.js';
import type { TermParts } from './parts.js';
import { type Header, progressId } from './progress-format.js';
import { Progress } from './progress.js';
import { Retirement } from './retirement.js';
import { RuleRunner } from './rule-runner.js';
import { Watches } from './watches.js';

/** Long enough for `kubectl replace --force`. */
const QUICK_REPLACEMENT_MS = 1500;

interface Running {
  readonly runner: RuleRunner;
  readonly lifetime: AbortController;
  readonly done: Promise<void>;
}

/** Everything that triggers do during one unbroken stretch as the writer. */
export class Term {
  readonly watches: Watches;
  readonly #parts: TermParts;
  /** Both by `progressId`. */
  readonly #running = new Map<string, Running>();
  readonly #retiring = new Map<string, { readonly retirement: Retirement; readonly done: Promise<void> }>();
  /** The generation at which each policy was first seen in this term, by uid, and whether it came during it. */
  readonly #met = new Map<string, { readonly generation: number; readonly isLive: boolean }>();
  /** By `progressId`: rules that have progress only because they inherited it. */
  readonly #heirs = new Set<string>();
  /** By `dutyKey`: what a rule had yet to look at when its policy was deleted, for one that is made in its place. */
  readonly #handedOver = new Map<string, readonly (readonly [string, Task])[]>();
  #hasBegun = false;

  constructor(
    parts: Omit<TermParts, 'watches' | 'outbox'>,
    private readonly stored: Map<string, Progress>,
    /** See `rulesSince`. Empty unless Kyverno has only just left. */
    private readonly inherited: ReadonlyMap<string, Header>,
    private readonly changed: () => void,
    private readonly signal: AbortSignal,
  ) {
    const { cluster, policyCache, ownWrites, requests, stateNamespace } = parts;
    const isBookkeeping = (type: ResourceType, { namespace, name }: Snapshot): boolean =>
      resourceName(type) === 'updaterequests.kyverno.io'
        ? name.startsWith(OWN_REQUEST_PREFIX)
        : namespace === stateNamespace &&
          ['ConfigMap', 'Lease'].includes(type.kind) &&
          /^kygraph(-state|-triggers-[0-9a-f]{20}-\d+)?$/.test(name);
    this.watches = new Watches(cluster, policyCache.namespaces.mirror, ownWrites, isBookkeeping);
    this.#parts = { ...parts, watches: this.watches, outbox: new Outbox(cluster, requests, signal) };
  }

  /** What keeps the output of a rule that is gone from being deleted. */
  get problem(): Problem | undefined {
    return [...this.#retiring.values()].find(({ retirement }) => retirement.problem)?.retirement.problem;
  }

  get depth(): number {
    return [...this.#running.values()].reduce((sum, { runner }) => sum + runner.depth, this.#retiring.size);
  }

  runnersOf(policyUid: string): RuleRunner[] {
    return [...this.#running.values()].flatMap(({ runner }) =>
      runner.progress.header.policyUid === policyUid ? [runner] : [],
    );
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
      this.#retireUnwanted(value.definition.uid);
    }, this.signal);
    policyCache.status.changed.on(() => this.#retireUnwanted(), this.signal);
    cluster.discovery.changed.on(this.#assignAll, this.signal);
    for (const [id, header] of this.inherited) {
      const stored = this.stored.get(id);
      if (this.#isWanted(header)) continue;
      if (!stored) this.stored.set(id, new Progress(this.#parts.stateNamespace, header));
      else if (this.#isOutdated(stored)) stored.amend({ removal: header.removal });
    }
    this.#retireUnwanted();
    this.#assignAll();
    this.#hasBegun = true;
    void this.#scanPeriodically();
    await untilAborted(this.signal);
    await Promise.all([...this.#running.values(), ...this.#retiring.values()].map(({ done }) => done));
  }

  async #scanPeriodically(): Promise<void> {
    const { cluster, installation } = this.#parts;
    for (let last = cluster.clock.monotonic(); !isAborted(this.signal);) {
      const leftMs =
        last +
        (installation.lastKnown?.scanIntervalMs('background-controller') ?? Infinity) -
        cluster.clock.monotonic();
      if (leftMs <= 0) {
        last = cluster.clock.monotonic();
        for (const { runner } of this.#running.values()) runner.scan();
        continue;
      }
      const nap = childController(this.signal);
      installation.changed.on(() => nap.abort(), nap.signal);
      await sleep(cluster.clock, leftMs, nap.signal);
      nap.abort();
    }
  }

  /** It was stored before Kyverno last had the job, and so does not know what has become of the rule since. */
  #isOutdated({ version = '' }: Progress): boolean {
    return isLaterVersion(this.#parts.authority.options.kyverno.lastVersion('TRIGGER') ?? '', version);
  }

  readonly #assignAll = (): void => {
    for (const { definition } of this.#parts.policyCache.policies.values()) this.#assign(definition);
  };

  #assign(definition: PolicyDefinition): void {
    const { uid, revision, isReady } = definition;
    const { catalog } = this.#parts.cluster.discovery;
    if (!catalog || isAborted(this.signal)) return;
    if (!this.#met.has(uid)) this.#met.set(uid, { generation: revision.generation, isLive: this.#hasBegun });
    const wasKnown = [...this.stored.values()].some(({ header }) => header.policyUid === uid);
    for (const duty of dutiesOf(definition)) {
      const id = progressId({ ...duty, policyUid: uid });
      const assignment = { duty, policy: policyObject(definition), revision, isReady };
      // Output is told apart by names alone, so a rule waits for its predecessor of the same name to be gone.
      if (this.#isRetiring(duty)) continue;
      let running = this.#running.get(id);
      if (!running) {
        const lifetime = childController(this.signal);
        const { progress, arrival } = this.#progressOf(definition, duty, wasKnown);
        const runner = new RuleRunner(this.#parts, progress, assignment, arrival, this.changed, lifetime.signal);
        progress.amend({ takenOver: this.#parts.authority.options.kyverno.lastVersion('TRIGGER') });
        runner.takeOver(this.#handedOver.get(dutyKey(duty)) ?? []);
        this.#handedOver.delete(dutyKey(duty));
        this.stored.set(id, progress);
        this.#heirs.delete(id);
        running = { runner, lifetime, done: Promise.resolve().then(() => runner.run()) };
        this.#running.set(id, running);
      }
      running.runner.assign(assignment, catalog);
    }
    this.changed();
  }

  #isRetiring(duty: Duty): boolean {
    return [...this.#retiring.keys()].some((id) => {
      const header = this.stored.get(id)?.header;
      return header && dutyKey(header) === dutyKey(duty);
    });
  }

  #progressOf(
    { uid: policyUid, revision }: PolicyDefinition,
    { requestType, policyKey, rule, removal }: Duty,
    wasKnown: boolean,
  ): { progress: Progress; arrival: { isNew: boolean; isLive: boolean } } {
    const { authority, stateNamespace } = this.#parts;
    const name = { requestType, policyKey, rule, policyUid };
    const stored = this.stored.get(progressId(name));
    if (stored && !this.#heirs.has(progressId(name)))
      return { progress: stored, arrival: { isNew: false, isLive: false } };
    const { generation, created, edited } = revision;
    const met = this.#met.get(policyUid);
    const isLiveEdit = met?.generation !== generation;
    const wasKyvernos = authority.options.kyverno.lastActive('TRIGGER') >= edited.time;
    // Nothing tells when a rule joined a policy that nobody was watching, so it counts from the policy's creation.
    const since = isLiveEdit || wasKnown || wasKyvernos ? edited : created;
    const header = { ...name, generation, policyVersion: edited.version, since, removal, outputTypes: [] };
    const arrival = { isNew: !wasKyvernos, isLive: isLiveEdit || met.isLive };
    return { progress: stored ?? new Progress(stateNamespace, header), arrival };
  }

  readonly #heirOf = (definition: PolicyDefinition, duty: Duty): Progress => {
    const id = progressId({ ...duty, policyUid: definition.uid });
    const { progress } = this.#progressOf(definition, duty, false);
    if (!this.stored.has(id)) this.#heirs.add(id);
    this.stored.set(id, progress);
    return progress;
  };

  #isWanted(header: Header): boolean {
    const { policyCache } = this.#parts;
    const policy = policyCache.policies.get(header.policyUid)?.definition;
    return policy !== undefined && dutiesOf(policy).some((duty) => dutyKey(duty) === dutyKey(header));
  }

  /** Work that waits would be lost with the policy. Output would be too, but it is also expected to go promptly. */
  #graceFor({ header, size }: Progress, running: Running | undefined): number {
    if (!running) return 0;
    if (running.runner.depth > 0 || !this.#parts.outbox.isIdle(dutyKey(header))) return REPLACEMENT_MS;
    return size > 0 ? QUICK_REPLACEMENT_MS : 0;
  }

  #retireUnwanted(policyUid?: string): void {
    for (const [id, progress] of this.stored) {
      const { header } = progress;
      const running = this.#running.get(id);
      if ((policyUid && header.policyUid !== policyUid) || this.#retiring.has(id) || this.#isWanted(header)) continue;
      if (!running && !this.#parts.policyCache.isSynced([policyOfDuty(header).kind.kind])) continue;
      running?.lifetime.abort();
      this.#running.delete(id);
      const heirOf = (policy: PolicyDefinition, duty: Duty): Progress => {
        const tasks = running?.runner.handOver() ?? [];
        if (tasks.length > 0) this.#handedOver.set(dutyKey(duty), tasks);
        return this.#heirOf(policy, duty);
      };
      const wasKyvernos = !running && !this.inherited.has(id) && this.#isOutdated(progress);
      const departure = { wasMissed: !running, wasKyvernos, graceMs: this.#graceFor(progress, running), heirOf };
      const retirement = new Retirement(this.#parts, progress, departure, this.changed, this.signal);
      const retire = async (): Promise<void> => {
        await running?.done;
        if (await retirement.run(() => this.#isWanted(progress.header))) this.stored.delete(id);
        this.#retiring.delete(id);
        // Its heir may have gone already.
        if (!isAborted(this.signal)) this.#retireUnwanted();
        this.#assignAll();
        this.changed();
      };
      this.#retiring.set(id, { retirement, done: retire() });
    }
  }
}
