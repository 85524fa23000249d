import { randomBytes } from 'node:crypto';
import type { KubeWriter } from '../../kube/client/client.js';
import type { Cluster } from '../../kube/cluster.js';
import { Election } from '../../kube/leader/election.js';
import type { Problem } from '../../kube/problem.js';
import { Emitter } from '../../runtime/emitter.js';
import type { KyvernoPresence } from '../installation/presence.js';
import { type LoopCommands, MemoryLoopCommands } from '../manager/loop-commands.js';
import { controllerId, type ControllerType } from '../manager/loop.js';
import { SharedLoopCommands } from './shared-loop-commands.js';
import { type LoopName, WriteGate } from './write-gate.js';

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
  readonly commands: LoopCommands;
  readonly writeGate: WriteGate | undefined;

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
      const commands = (this.commands = new SharedLoopCommands(cluster, writer, namespace, lifetime));
      const misplacement = (): Problem | undefined => {
        const { namespace: now } = kyverno.installation;
        const message = `Kyverno is in the namespace ${now}, and this replica keeps its Lease and stops in ${namespace}. Restart it, or give --state-namespace.`;
        return options.followsKyverno && now !== namespace ? { code: 'INVALID_SPEC', message } : undefined;
      };
      this.writeGate = new WriteGate(
        cluster,
        { writer, election, commands, kyverno, reconciled, misplacement },
        lifetime,
      );
    } else this.commands = new MemoryLoopCommands();
    for (const source of [
      kyverno.changed,
      kyverno.installation.changed,
      this.commands.stopsChanged,
      this.writeGate?.changed,
    ])
      source?.on(() => this.changed.emit(), lifetime);
  }

  get isLeader(): boolean {
    return this.writeGate?.options.election.isLeader ?? false;
  }

  /** Whether the first reads that the answers here rest on have ended. */
  get isLoaded(): boolean {
    const sources = [this.kyverno, this.writeGate?.options.commands];
    return this.kyverno.installation.isLoaded && sources.every((source) => source?.status.current.state !== 'LOADING');
  }

  reconciles(controller: ControllerType): boolean {
    return this.writeGate?.options.reconciled.includes(controller) ?? false;
  }

  of(controller: ControllerType): Writer {
    const presence = this.kyverno.of(controller);
    if (presence !== 'absent') return presence === 'alive' ? 'KYVERNO' : 'UNKNOWN';
    if (!this.writeGate || !this.reconciles(controller)) return 'NONE';
    const { election, commands, misplacement } = this.writeGate.options;
    if (election.isHeld === undefined) return 'UNKNOWN';
    return election.isHeld && !commands.problem && !misplacement() && this.kyverno.hasLeft(controller)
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
    if (!this.writeGate || controller === 'POLICY_CACHE') return unlocated;
    const { election, commands, misplacement } = this.writeGate.options;
    if (!this.reconciles(controller)) return commands.problem ?? unlocated;
    return (
      misplacement() ??
      commands.problem ??
      election.problem ??
      kyverno.status.current.problem ??
      kyverno.whyWait(controller) ??
      (isBackground ? installation.configProblem : undefined)
    );
  }

  /** Why no replica writes for a loop that is meant to reconcile, if Kyverno is not the reason. */
  whyNot({ id, controller }: LoopName): Problem | undefined {
    const stop = this.commands.stopOn(id) ?? this.commands.stopOn(controllerId(controller));
    if (stop) return { code: 'DISABLED', message: `${stop.loopId} is stopped.` };
    const isVacant = this.of(controller) !== 'THIS_SERVICE';
    return (
      this.faultOf(controller) ??
      (isVacant ? { code: 'UNKNOWN', message: 'No replica of kygraph is leading at the moment.' } : undefined)
    );
  }

  /** Lets writes under way end, and hands over to another replica. */
  async resign(): Promise<void> {
    await this.writeGate?.resign(DRAIN_MS);
  }
}
