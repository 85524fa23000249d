import { type Component, KyvernoConfig } from '../../engine/kyverno-config.js';
import { policyObject } from '../../engine/policy/policy.js';
import { type Health, worstOf } from '../../kube/cache/cache-status.js';
import { Emitter } from '../../runtime/emitter.js';
import { asTime, at, type JsonRecord } from '../../runtime/json.js';
import type { PolicyExceptions } from '../installation/exceptions.js';
import type { ControllerContext } from '../manager/context.js';
import { NotCurrentError } from '../manager/not-current.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import { AdmissionPolicies } from './admission-policies.js';
import { essentialsOf } from './essentials.js';

/** The policies of a cluster, and what else bears on their results. */
export interface PolicySet {
  readonly policies: readonly JsonRecord[];
  /** Exceptions that are heeded and have not expired, and bindings. */
  readonly attached: readonly JsonRecord[];
  readonly config: KyvernoConfig;
  /** With a state other than `SYNCED`, the rest is the last that was known or else Kyverno's default. */
  readonly health: Health;
}

/** Gathers a `PolicySet` from the caches that hold its parts. */
export class PolicySets {
  readonly changed = new Emitter();
  readonly #admission: AdmissionPolicies;
  readonly #lastExceptions = new Map<Component, readonly JsonRecord[]>();
  #fallback: KyvernoConfig | undefined;

  constructor(
    private readonly context: ControllerContext,
    private readonly policyCache: PolicyCacheController,
    private readonly exceptions: PolicyExceptions,
  ) {
    const { cluster, installation, lifetime } = context;
    this.#admission = new AdmissionPolicies(cluster, lifetime);
    const { policies, status } = policyCache;
    const sources = [
      this.#admission.changed,
      policies.changes,
      status.changed,
      exceptions.changed,
      exceptions.statusChanged,
      installation.changed,
    ];
    for (const source of sources) source.on(() => this.changed.emit(), lifetime);
  }

  /** Resolves once every part has synced or failed. */
  async load(): Promise<void> {
    const { installation, lifetime } = this.context;
    const admission = this.#admission.load();
    await installation.untilLoaded(lifetime);
    await Promise.all([admission, this.exceptions.load()]);
  }

  /** As one of Kyverno's controllers has it. */
  current(component: Component): PolicySet {
    const { installation, cluster } = this.context;
    const { state, problem } = this.policyCache.status.current;
    const parts: Health[] = [state === 'SYNCED' ? { state } : { state, problem }, this.#admission.health];
    try {
      this.#lastExceptions.set(component, this.exceptions.heededBy(component));
      installation.config();
    } catch (error) {
      if (!(error instanceof NotCurrentError)) throw error;
      parts.push({ state: 'STALE', problem: error.problem });
    }
    const exceptions = (this.#lastExceptions.get(component) ?? []).filter(
      (exception) => (asTime(at(exception, 'spec', 'expiresAt')) ?? Infinity) > cluster.clock.now(),
    );
    return {
      policies: [
        ...Array.from(this.policyCache.policies.values(), ({ definition }) => policyObject(definition)),
        ...this.#admission.policies,
      ],
      attached: [...exceptions.map(essentialsOf), ...this.#admission.bindings],
      config: installation.storedConfig ?? (this.#fallback ??= KyvernoConfig.ofChart(installation.namespace)),
      health: worstOf(parts),
    };
  }
}
