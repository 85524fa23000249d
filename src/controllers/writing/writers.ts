import { randomBytes } from 'node:crypto';
import type { KubeWriter } from '../../kube/client.js';
import type { Cluster } from '../../kube/cluster.js';
import { Election } from '../../kube/election.js';
import { Emitter } from '../../kube/emitter.js';
import type { Problem } from '../../kube/problem.js';
import type { KyvernoPresence } from '../kyverno-presence.js';
import { controllerId, type ControllerType } from '../loop.js';
import { MemoryOrders, type Orders } from '../orders.js';
import { Authority, type LoopName } from './authority.js';
import { SharedOrders } from './shared-orders.js';

export type Writer = 'THIS_SERVICE' | 'KYVERNO' | 'NONE' | 'UNKNOWN';

/** Given only when a flag asks for writes. Without it nothing below the resolvers holds a client that can write. */
export interface WritingOptions {
  readonly writer: KubeWriter;
  /** Of the Lease and the ConfigMap. */
  readonly namespace: string;
  /** `namespace` was not given, and is where Kyverno was at the start. */
  readonly followsKyverno: boolean;
  readonly reconcile: readonly ControllerType[];
  readonly replica: string;
}

const LEASE_NAME = 'kygraph';
const DRAIN_MS = 5000;

/** Who acts on the cluster for each controller, as any replica can tell it. */
export class Writers {
  /** Any answer here may have changed. */
  readonly changed = new Emitter();
  readonly orders: Orders;
  readonly authority: Authority | undefined;

  constructor(
    cluster: Cluster,
    private readonly kyverno: KyvernoPresence,
    options: WritingOptions | undefined,
    lifetime: AbortSignal,
  ) {
    if (options) {
      const { writer, namespace, reconcile: reconciled, replica } = options;
      const identity = `${replica}_${randomBytes(6).toString('hex')}`;
      const election = new Election(cluster, { namespace, name: LEASE_NAME, identity });
      const orders = (this.orders = new SharedOrders(cluster, writer, namespace, lifetime));
      const misplacement = (): Problem | undefined => {
        const { namespace: now } = kyverno.installation;
        const message = `Kyverno is in the namespace ${now}, and this replica keeps its Lease and stops in ${namespace}. Restart it, or give --state-namespace.`;
        return options.followsKyverno && now !== namespace ? { code: 'INVALID_SPEC', message } : undefined;
      };
      this.authority = new Authority(
        cluster,
        { writer, election, orders, kyverno, reconciled, misplacement },
        lifetime,
      );
    } else this.orders = new MemoryOrders();
    for (const source of [
      kyverno.changed,
      kyverno.installation.changed,
      this.orders.stopsChanged,
      this.authority?.changed,
    ])
      source?.on(() => this.changed.emit(), lifetime);
  }

  get isLeader(): boolean {
    return this.authority?.options.election.isLeader ?? false;
  }

  /** Whether the first reads that the answers here rest on have ended. */
  get isLoaded(): boolean {
    const sources = [this.kyverno, this.authority?.options.orders];
    return this.kyverno.installation.isLoaded && sources.every((source) => source?.status.current.state !== 'LOADING');
  }

  reconciles(controller: ControllerType): boolean {
    return this.authority?.options.reconciled.includes(controller) ?? false;
  }

  of(controller: ControllerType): Writer {
    const presence = this.kyverno.of(controller);
    if (presence !== 'absent') return presence === 'alive' ? 'KYVERNO' : 'UNKNOWN';
    if (!this.authority || !this.reconciles(controller)) return 'NONE';
    const { election, orders, misplacement } = this.authority.options;
    if (election.isHeld === undefined) return 'UNKNOWN';
    return election.isHeld && !orders.problem && !misplacement() && this.kyverno.hasLeft(controller)
      ? 'THIS_SERVICE'
      : 'NONE';
  }

  /** What is broken in the arrangements for stops or for writing. */
  faultOf(controller: ControllerType): Problem | undefined {
    const { kyverno } = this;
    const { installation } = kyverno;
    if (!installation.isLoaded) return undefined;
    const isBackground = controller === 'UPDATE_REQUEST' || controller === 'TRIGGER';
    const unlocated = isBackground ? installation.namespaceProblem : undefined;
    if (!this.authority || controller === 'POLICY_CACHE') return unlocated;
    const { election, orders, misplacement } = this.authority.options;
    if (!this.reconciles(controller)) return orders.problem ?? unlocated;
    return (
      misplacement() ??
      orders.problem ??
      election.problem ??
      kyverno.status.current.problem ??
      kyverno.whyWait(controller) ??
      (isBackground ? installation.configProblem : undefined)
    );
  }

  /** Why no replica writes for a loop that is meant to reconcile, if Kyverno is not the reason. */
  whyNot({ id, controller }: LoopName): Problem | undefined {
    const stop = this.orders.stopOn(id) ?? this.orders.stopOn(controllerId(controller));
    if (stop) return { code: 'DISABLED', message: `${stop.loopId} is stopped.` };
    const isVacant = this.of(controller) !== 'THIS_SERVICE';
    return (
      this.faultOf(controller) ??
      (isVacant ? { code: 'UNKNOWN', message: 'No replica of kygraph is leading at the moment.' } : undefined)
    );
  }

  /** Lets writes under way end, and hands over to another replica. */
  async resign(): Promise<void> {
    await this.authority?.resign(DRAIN_MS);
  }
}
