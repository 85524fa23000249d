import type { Component } from '../../engine/kyverno-config.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import { type Change, Store } from '../../kube/cache/store.js';
import { watch } from '../../kube/cache/watch.js';
import { listObjects } from '../../kube/client/list.js';
import type { Cluster } from '../../kube/cluster.js';
import { decodeLease, type Lease, LEASES } from '../../kube/leader/lease.js';
import { qualifiedName } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { onAbort } from '../../runtime/abort.js';
import type { Cancel } from '../../runtime/clock.js';
import { Emitter, type Listenable } from '../../runtime/emitter.js';
import { CONTROLLER_TYPES, type ControllerType } from '../manager/loop.js';
import type { InstallationReader } from './reader.js';

export type Presence = 'alive' | 'absent' | 'unknown';

/** A little more than the 2 s between Kyverno's renewals. */
export const RENEWAL_MS = 2500;

/** A Lease that lapses while its Deployment still wants a Pod means a restart, until this long has passed. */
const RESTART_MS = 300_000;

const COMPONENT_OF: Readonly<Record<ControllerType, Component>> = {
  GLOBAL_CONTEXT: 'admission-controller',
  POLICY_CACHE: 'admission-controller',
  RESOURCE_HASH: 'reports-controller',
  TTL: 'cleanup-controller',
  UPDATE_REQUEST: 'background-controller',
  TRIGGER: 'background-controller',
  RESULT: 'reports-controller',
};

/** These names are compiled into Kyverno, and do not follow the release's. */
export const leaseName = (component: Component): string =>
  component === 'admission-controller' ? 'kyverno' : `kyverno-${component}`;
const leaseFor = (controller: ControllerType): string => leaseName(COMPONENT_OF[controller]);

/** Whether Kyverno is doing each controller's job. It leaves its Leases held on exit, so only renewals count. */
export class KyvernoPresence {
  readonly changed = new Emitter();
  readonly #leases: Store<Lease>;
  /** When each Lease was last seen to be renewed, by our clock: Kyverno's may be behind it. */
  readonly #seenRenewed = new Map<string, number>();
  /** For each Lease whose job Kyverno has left: the renewal that was its last. */
  readonly #handedOver = new Map<string, number>();
  /** When the Leases could last be read again after they could not. Kyverno may have been cut off as well. */
  #recoveredAt = 0;
  #announced = '';
  /** From the last live read: each held Lease's renewal time, and whether it had lapsed and stood still since the read before. */
  #confirmed:
    ReadonlyMap<string, { readonly renewedAt: number; readonly since: number; readonly lapsed: boolean }> | undefined;
  #readLive = new Map<string, Lease>();
  #cancelLapse: Cancel | undefined;

  constructor(
    private readonly cluster: Cluster,
    readonly installation: InstallationReader,
  ) {
    this.#leases = new Store(cluster.clock);
  }

  get status(): StatusReader {
    return this.#leases.status;
  }

  of(controller: ControllerType): Presence {
    if (this.status.current.state !== 'SYNCED') return 'unknown';
    if (this.#lapsesAt(controller) > this.cluster.clock.now()) return 'alive';
    return this.installation.namespaceProblem ? 'unknown' : 'absent';
  }

  /** Whether the job is kygraph's to do: Kyverno is not doing it, and is not just restarting. */
  hasLeft(controller: ControllerType): boolean {
    return this.of(controller) === 'absent' && !this.whyWait(controller);
  }

  /** What keeps kygraph from taking on a job that Kyverno is not seen to be doing. */
  whyWait(controller: ControllerType): Problem | undefined {
    if (this.of(controller) === 'alive') return undefined;
    if (this.installation.problem) return this.installation.problem;
    const until = this.#awaitedUntil(controller);
    const deployment = this.installation.lastKnown?.deploymentOf(COMPONENT_OF[controller]);
    if (!deployment || until <= this.cluster.clock.now()) return undefined;
    const time = new Date(until).toISOString().replace(/\.\d+/, '');
    const message =
      `Kyverno's ${deployment.component.replace('-', ' ')} is not renewing its Lease, and may be restarting. ` +
      `kygraph takes over when the Deployment ${qualifiedName(deployment)} is scaled to zero, or at ${time}.`;
    return { code: 'DISABLED', message };
  }

  /** What a writer goes by: the watch and the last live read agree that Kyverno is not doing this job. */
  isSurelyAbsent(controller: ControllerType): boolean {
    return (
      this.hasLeft(controller) &&
      this.#confirmed !== undefined &&
      (this.#confirmed.get(leaseFor(controller))?.lapsed ?? true)
    );
  }

  /** Reads the Leases live. A holder whose clock is behind looks lapsed, so one must also be seen to stand still. */
  async confirm(signal: AbortSignal): Promise<void> {
    const { reader, clock } = this.cluster;
    const leases: Lease[] = [];
    await listObjects(
      reader,
      { type: LEASES, namespace: this.installation.namespace },
      (object) => leases.push(decodeLease(object)),
      signal,
    );
    const held = leases
      .filter(({ holder }) => holder)
      .map(({ name, renewedAt = 0, durationMs }) => {
        const earlier = this.#confirmed?.get(name);
        const since = earlier?.renewedAt === renewedAt ? earlier.since : clock.monotonic();
        const lapsed = renewedAt + durationMs <= clock.now() && clock.monotonic() - since > RENEWAL_MS;
        return [name, { renewedAt, since, lapsed }] as const;
      });
    this.#confirmed = new Map(held);
    this.#readLive = new Map(leases.map((lease) => [lease.name, lease]));
    this.#announce();
  }

  /** When Kyverno last renewed its Lease for the job, or 0. */
  lastActive(controller: ControllerType): number {
    return this.#leaseOf(controller)?.renewedAt ?? 0;
  }

  /** The resource version of that renewal. */
  lastVersion(controller: ControllerType): string | undefined {
    return this.#leaseOf(controller)?.version;
  }

  /** Whether Kyverno's admission controller is running, and so filing requests. */
  get hasWebhook(): boolean {
    return this.of('POLICY_CACHE') === 'alive';
  }

  get admissionLease(): Lease | undefined {
    return this.#leaseOf('POLICY_CACHE');
  }

  /** Emits whenever one of the Leases is written. */
  get leaseChanged(): Listenable<Change<Lease>> {
    return this.#leases.changes;
  }

  async run(signal: AbortSignal): Promise<void> {
    this.#leases.changes.on((change) => {
      const { name, renewedAt = 0 } = change.value;
      const renewed = change.type === 'MODIFIED' && renewedAt > (change.previous.renewedAt ?? 0);
      this.#readLive.delete(name);
      if (renewed) this.#seenRenewed.set(name, this.cluster.clock.now());
      else this.#seenRenewed.delete(name);
      this.#announce();
    }, signal);
    let wasSynced: boolean | undefined;
    this.status.changed.on(() => {
      const isSynced = this.status.current.state === 'SYNCED';
      if (isSynced && wasSynced === false) this.#recoveredAt = this.cluster.clock.now();
      wasSynced = isSynced;
      this.#announce();
    }, signal);
    this.installation.changed.on(this.#announce, signal);
    onAbort(signal, () => this.#cancelLapse?.());
    const options = { type: LEASES, decode: decodeLease, writer: this.#leases };
    await this.installation.inNamespace((namespace, staying) => {
      this.#confirmed = undefined;
      this.#leases.interrupt();
      wasSynced = undefined;
      return watch(this.cluster, { ...options, namespace }, staying);
    }, signal);
  }

  /** Once handed over, a job stays kygraph's until Kyverno renews its Lease, so that scaling up leaves no gap. */
  #awaitedUntil(controller: ControllerType): number {
    const deployment = this.installation.lastKnown?.deploymentOf(COMPONENT_OF[controller]);
    const renewedAt = this.lastActive(controller);
    if (!deployment?.replicas || this.#handedOver.get(leaseFor(controller)) === renewedAt) return 0;
    const seenAt = this.#seenRenewed.get(leaseFor(controller)) ?? 0;
    return Math.max(renewedAt || deployment.createdAt, seenAt, this.#recoveredAt) + RESTART_MS;
  }

  #leaseOf(controller: ControllerType): Lease | undefined {
    return [...this.#leases.values()].find((lease) => lease.name === leaseFor(controller));
  }

  #lapsesAt(controller: ControllerType): number {
    const watched = this.#leaseOf(controller);
    const read = this.#readLive.get(leaseFor(controller));
    // A live read is ahead of a watch that has gone silent.
    const lease = (read?.renewedAt ?? 0) > (watched?.renewedAt ?? 0) ? read : watched;
    if (!lease?.holder) return 0;
    return Math.max(lease.renewedAt ?? 0, this.#seenRenewed.get(lease.name) ?? 0) + lease.durationMs;
  }

  readonly #announce = (): void => {
    const { clock } = this.cluster;
    this.#cancelLapse?.();
    const now = clock.now();
    for (const type of CONTROLLER_TYPES)
      if (this.hasLeft(type)) this.#handedOver.set(leaseFor(type), this.lastActive(type));
    const times = CONTROLLER_TYPES.flatMap((type) => [this.#lapsesAt(type), this.#awaitedUntil(type)]);
    const next = Math.min(...times.filter((time) => time > now));
    if (next !== Infinity) this.#cancelLapse = clock.after(next - now, this.#announce);
    const state = JSON.stringify([
      CONTROLLER_TYPES.map((type) => [this.of(type), this.whyWait(type)]),
      this.status.current,
    ]);
    const isNews = state !== this.#announced;
    this.#announced = state;
    if (isNews) this.changed.emit();
  };
}
