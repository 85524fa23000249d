import { POLICY_KINDS } from '../engine/policy.js';
import type { Cluster } from '../kube/cluster.js';
import { coalesce } from '../kube/emitter.js';
import { resourceName } from '../kube/resource-type.js';
import type { ApiCaller } from './global-context/api-caller.js';
import { GlobalContextController } from './global-context/controller.js';
import { GLOBAL_CONTEXT_ENTRIES } from './global-context/definition.js';
import { KyvernoPresence } from './kyverno-presence.js';
import { controllerId, type ControllerType } from './loop.js';
import type { Orders } from './orders.js';
import { PolicyCacheController } from './policy-cache/controller.js';
import { ResourceHashController } from './resource-hash/controller.js';
import { Supervisor } from './supervisor.js';
import { TtlController } from './ttl/controller.js';
import { KyvernoRights } from './ttl/kyverno-rights.js';
import { UpdateRequestController } from './update-request/controller.js';
import { UPDATE_REQUESTS } from './update-request/update-request.js';

export type Writer = 'THIS_SERVICE' | 'KYVERNO' | 'NONE' | 'UNKNOWN';

export interface ControllerOptions {
  readonly kyvernoNamespace: string;
  readonly hashSecrets: boolean;
  readonly apiCaller: ApiCaller;
  readonly orders: Orders;
}

/** The five controllers, running from construction until `lifetime` fires. */
export class Controllers {
  readonly supervisor: Supervisor;
  readonly orders: Orders;
  readonly kyverno: KyvernoPresence;
  readonly kyvernoRights: KyvernoRights;
  readonly globalContext: GlobalContextController;
  readonly policyCache: PolicyCacheController;
  readonly resourceHash: ResourceHashController;
  readonly ttl: TtlController;
  readonly updateRequest: UpdateRequestController;
  /** Resolves once discovery is done and every first load has either synced or failed with a named problem. */
  readonly ready: Promise<void>;

  constructor(
    readonly cluster: Cluster,
    options: ControllerOptions,
    lifetime: AbortSignal,
  ) {
    const supervisor = new Supervisor(options.orders, cluster.clock, cluster.log, lifetime);
    const context = { cluster, supervisor, lifetime };
    this.supervisor = supervisor;
    this.orders = options.orders;
    this.kyverno = new KyvernoPresence(cluster, options.kyvernoNamespace);
    this.kyvernoRights = new KyvernoRights(cluster, this.kyverno);
    this.globalContext = new GlobalContextController(context, options.apiCaller);
    this.policyCache = new PolicyCacheController(context);
    this.resourceHash = new ResourceHashController(context, this.policyCache, options.hashSecrets);
    this.ttl = new TtlController(context);
    this.updateRequest = new UpdateRequestController(context, this.policyCache, options.kyvernoNamespace);

    this.kyverno.changed.on((type) => {
      for (const { loop } of [...supervisor.states.values()]) {
        if (loop.id === controllerId(type) || (type === 'TTL' && loop.controller === type)) supervisor.touch(loop.id);
      }
      if (type === 'TTL') this.ttl.registry.touchOverdue();
    }, lifetime);
    void cluster.discovery.run(lifetime);
    void this.kyverno.run(lifetime);
    for (const controller of [this.globalContext, this.policyCache, this.resourceHash, this.ttl, this.updateRequest]) {
      supervisor.add(controller);
    }
    this.ready = this.#untilLoaded(lifetime);
  }

  writerOf(controller: ControllerType): Writer {
    return ({ alive: 'KYVERNO', absent: 'NONE', unknown: 'UNKNOWN' } as const)[this.kyverno.of(controller)];
  }

  /** The Kyverno resources that the cluster does not serve. */
  missingTypes(): string[] {
    const { catalog } = this.cluster.discovery;
    const wanted = [GLOBAL_CONTEXT_ENTRIES, ...POLICY_KINDS, UPDATE_REQUESTS];
    return catalog ? wanted.filter((resource) => !catalog.find(resource)).map(resourceName) : [];
  }

  #untilLoaded(lifetime: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      let loaded = false;
      const check = coalesce(() => {
        if (loaded || !this.cluster.discovery.catalog || this.kyverno.status.current.state === 'LOADING') return;
        loaded = [...this.supervisor.states.values()].every(({ cache }) => cache.state !== 'LOADING');
        if (loaded) resolve();
      });
      this.supervisor.states.changes.on(check, lifetime);
      this.kyverno.status.changed.on(check, lifetime);
    });
  }
}
