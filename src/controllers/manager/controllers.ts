import type { KnownObjects } from '../../engine/evaluation/protocol.js';
import { POLICY_KINDS } from '../../engine/policy/policy.js';
import type { Cluster } from '../../kube/cluster.js';
import { resourceName } from '../../kube/resource-type.js';
import { coalesce } from '../../runtime/emitter.js';
import { DriftReader } from '../drift/reader.js';
import { EvaluationPool } from '../evaluation/pool.js';
import type { EvaluationThreads } from '../evaluation/threads.js';
import { FindingMonitor } from '../findings/monitor.js';
import type { ApiCaller } from '../global-context/api-caller.js';
import { GlobalContextController } from '../global-context/controller.js';
import { GLOBAL_CONTEXT_ENTRIES } from '../global-context/definition.js';
import { EntryStatusWriter } from '../global-context/status-writer.js';
import { History, type HistoryOptions } from '../history/history.js';
import { AccountReviews } from '../installation/account-reviews.js';
import { KyvernoPresence } from '../installation/presence.js';
import type { InstallationReader } from '../installation/reader.js';
import { PolicyCacheController } from '../policy-cache/controller.js';
import { ReportReader } from '../reports/reader.js';
import { ResourceHashController } from '../resource-hash/controller.js';
import { ResultController } from '../results/controller.js';
import { PolicySets } from '../results/policy-set.js';
import { TriggerController } from '../triggers/controller.js';
import { TtlController } from '../ttl/controller.js';
import { Deleter } from '../ttl/deleter.js';
import { KyvernoRights } from '../ttl/kyverno-rights.js';
import { BackgroundAccount } from '../update-request/background-account.js';
import { UpdateRequestController } from '../update-request/controller.js';
import { OwnWrites } from '../update-request/own-writes.js';
import { Planner } from '../update-request/planner.js';
import { RequestProcessor } from '../update-request/processor.js';
import { UPDATE_REQUESTS, type UpdateRequest } from '../update-request/update-request.js';
import { unassignedWork } from '../writing/unassigned-work.js';
import { Writers, type WritingOptions } from '../writing/writers.js';
import type { LoopCommands } from './loop-commands.js';
import { CONTROLLER_TYPES, controllerId, type ControllerType } from './loop.js';
import { Supervisor } from './supervisor.js';

export interface ControllerOptions {
  /** It is running already. */
  readonly installation: InstallationReader;
  readonly namespacedPolicyRole: string;
  readonly hashSecrets: boolean;
  /** False turns results off. */
  readonly results?: boolean | undefined;
  readonly apiCaller: ApiCaller;
  /** Runs only these controllers; the caches of the others never load. */
  readonly only?: readonly ControllerType[] | undefined;
  /** How long findings wait for first reads. */
  readonly patienceMs?: number | undefined;
  readonly history?: HistoryOptions | undefined;
  /** By default it has its own. */
  readonly threads?: EvaluationThreads | undefined;
  readonly writing: (WritingOptions & { readonly deleteRate: number; readonly workers: number }) | undefined;
}

/** The controllers, running from construction until `lifetime` fires. */
export class Controllers {
  readonly installation: InstallationReader;
  readonly kyverno: KyvernoPresence;
  readonly evaluator: EvaluationPool;
  readonly supervisor: Supervisor;
  readonly commands: LoopCommands;
  readonly writers: Writers;
  readonly kyvernoRights: KyvernoRights;
  readonly globalContext: GlobalContextController;
  readonly policyCache: PolicyCacheController;
  readonly resourceHash: ResourceHashController;
  readonly ttl: TtlController;
  readonly updateRequest: UpdateRequestController;
  readonly planner: Planner;
  readonly policySets: PolicySets;
  readonly results: ResultController | undefined;
  readonly reports: ReportReader;
  readonly drift: DriftReader;
  readonly accountReviews: AccountReviews;
  readonly findings: FindingMonitor;
  readonly processor: RequestProcessor | undefined;
  /** Only if it reconciles, since it has nothing to observe. */
  readonly triggers: TriggerController | undefined;
  readonly deleter: Deleter | undefined;
  readonly history: History | undefined;
  readonly #statusWriter: EntryStatusWriter | undefined;
  /** Resolves once discovery is done and every first load has either synced or failed with a named problem. A server does not wait for results, which can take minutes. */
  readonly ready: Promise<void>;

  constructor(
    readonly cluster: Cluster,
    {
      installation,
      namespacedPolicyRole,
      hashSecrets,
      results = true,
      apiCaller,
      only,
      writing,
      history,
      threads,
      patienceMs = 10_000,
    }: ControllerOptions,
    lifetime: AbortSignal,
  ) {
    const kyverno = (this.kyverno = new KyvernoPresence(cluster, installation));
    const writers = (this.writers = new Writers(cluster, kyverno, writing, lifetime));
    const supervisor = (this.supervisor = new Supervisor(writers.commands, cluster.clock, cluster.log, lifetime));
    const evaluator = (this.evaluator = new EvaluationPool(cluster.clock, lifetime, threads));
    const context = { cluster, installation, evaluator, supervisor, lifetime };
    this.installation = installation;
    this.commands = writers.commands;
    this.kyvernoRights = new KyvernoRights(cluster, installation);
    this.globalContext = new GlobalContextController(context, apiCaller);
    this.policyCache = new PolicyCacheController(context);
    this.resourceHash = new ResourceHashController(context, this.policyCache, hashSecrets);
    this.ttl = new TtlController(context, writers.reconciles('TTL'));
    this.updateRequest = new UpdateRequestController(
      context,
      this.policyCache,
      writers.reconciles('UPDATE_REQUEST') || writers.reconciles('TRIGGER'),
    );
    this.planner = new Planner(context, this.policyCache, apiCaller, namespacedPolicyRole);
    this.policySets = new PolicySets(context, this.policyCache, this.planner.exceptions);
    if (results && (only?.includes('RESULT') ?? true))
      this.results = new ResultController(context, this.policySets, this.planner, hashSecrets);
    this.reports = new ReportReader(context, this);
    this.accountReviews = new AccountReviews(cluster, lifetime);
    this.drift = new DriftReader(context, this);
    this.findings = new FindingMonitor(this, patienceMs, lifetime);

    const { writeGate } = writers;
    if (writeGate && writing) {
      if (writers.reconciles('TTL'))
        this.deleter = new Deleter(cluster, supervisor, this.ttl, writeGate, writing, lifetime);
      const account = new BackgroundAccount(cluster.reader, installation);
      const parts = { planner: this.planner, policyCache: this.policyCache, writeGate, account };
      const ownWrites = writers.reconciles('TRIGGER') ? new OwnWrites() : undefined;
      if (ownWrites) {
        const more = { ownWrites, requests: this.updateRequest, stateNamespace: writing.namespace };
        this.triggers = new TriggerController(context, { ...parts, ...more });
      }
      if (writers.reconciles('UPDATE_REQUEST')) {
        const knownTriggers = (request: UpdateRequest): KnownObjects | undefined =>
          this.triggers?.knownTriggers(request);
        const more = { ownWrites, knownTriggers, kyverno, workers: writing.workers };
        this.processor = new RequestProcessor(context, this.updateRequest, { ...parts, ...more });
      }
      if (writers.reconciles('GLOBAL_CONTEXT'))
        this.#statusWriter = new EntryStatusWriter(context, this.globalContext, writeGate, writing.replica);
    }

    if (history) this.history = new History(this, history, lifetime);

    // The writers listen before any cache loads, so that they miss no object.
    this.deleter?.run();
    void this.processor?.run();
    void this.#statusWriter?.run();
    void cluster.discovery.run(lifetime);
    void kyverno.run(lifetime);
    for (const controller of [this.globalContext, this.policyCache, this.resourceHash, this.ttl, this.updateRequest])
      if (only?.includes(controller.controller) ?? true) supervisor.add(controller);
    for (const controller of [this.triggers, this.results]) if (controller) supervisor.add(controller);
    this.#announceWriters(kyverno, lifetime);
    this.ready = this.#untilLoaded(only !== undefined, lifetime);
  }

  /** The Kyverno resources that the cluster does not serve. */
  missingTypes(): string[] {
    const { catalog } = this.cluster.discovery;
    const wanted = [GLOBAL_CONTEXT_ENTRIES, ...POLICY_KINDS, UPDATE_REQUESTS];
    return catalog ? wanted.filter((resource) => !catalog.find(resource)).map(resourceName) : [];
  }

  isBusy(): boolean {
    return this.processor?.isBusy ?? false;
  }

  queueDepths(): Record<string, number> {
    return {
      'ttl-departures': this.ttl.registry.departuresQueued,
      'ttl-deletions': this.deleter?.depth ?? 0,
      'update-requests': this.processor?.depth ?? 0,
      ...(this.triggers ? { triggers: this.triggers.depth } : {}),
      ...(this.history?.journal ? { history: this.history.journal.depth } : {}),
      evaluations: this.evaluator.depth,
      'context-status': this.#statusWriter?.depth ?? 0,
    };
  }

  /** Tells subscribers about each node whose fields depend on who writes. */
  #announceWriters(kyverno: KyvernoPresence, lifetime: AbortSignal): void {
    const { supervisor, writers, ttl, policyCache } = this;
    const told = new Map<ControllerType, string>(CONTROLLER_TYPES.map((type) => [type, writers.of(type)]));
    let toldOverdue = '';
    const announce = (): void => {
      for (const type of CONTROLLER_TYPES) {
        supervisor.notify(
          controllerId(type),
          writers.faultOf(type) ?? unassignedWork(type, writers, kyverno, policyCache),
        );
        if (told.get(type) === writers.of(type)) continue;
        told.set(type, writers.of(type));
        supervisor.touch(controllerId(type));
        if (type === 'TTL') for (const { loop } of ttl.loops) supervisor.touch(loop.id);
      }
      const overdue = JSON.stringify([
        writers.of('TTL'),
        writers.faultOf('TTL'),
        ttl.loops.flatMap(({ stop }) => stop?.loopId ?? []),
      ]);
      if (overdue !== toldOverdue) for (const { key } of ttl.registry.overdue()) ttl.registry.touch(key);
      toldOverdue = overdue;
    };
    const announceSoon = coalesce(announce);
    writers.changed.on(announceSoon, lifetime);
    if (writers.reconciles('UPDATE_REQUEST') && !this.triggers) policyCache.policies.changes.on(announceSoon, lifetime);
  }

  #untilLoaded(awaitsResults: boolean, lifetime: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      let loaded = false;
      const check = coalesce(() => {
        if (loaded || !this.cluster.discovery.catalog || !this.writers.isLoaded) return;
        loaded = [...this.supervisor.states.values()].every(
          ({ loop, cache }) => cache.state !== 'LOADING' || (loop.controller === 'RESULT' && !awaitsResults),
        );
        if (loaded) resolve();
      });
      this.supervisor.states.changes.on(check, lifetime);
      this.writers.changed.on(check, lifetime);
    });
  }
}
