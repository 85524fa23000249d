import { isDeepStrictEqual } from 'node:util';
import { isAborted } from '../../runtime/abort.js';
import { type Clock, sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { WakeUp } from '../../runtime/wake-up.js';
import { StatusCell } from '../cache/cache-status.js';
import type { KubeReader } from '../client/client.js';
import type { RetryBudget } from '../client/retry-budget.js';
import { problemOf } from '../problem.js';
import { apiVersionOf, type ResourceType, versionedName } from '../resource-type.js';
import { Catalog } from './catalog.js';
import { type DiscoveryDocument, readDiscovery } from './documents.js';

/** An unchanged answer is a 304. Polling, unlike a watch on CRDs, needs no permission and sees aggregated APIs. */
const POLL_MS = 5000;
const MIN_GAP_MS = 500;

/** Follows what the cluster serves. */
export class Discovery {
  readonly status: StatusCell;
  /** The catalog was replaced. A type that did not change keeps its identity from one catalog to the next. */
  readonly changed = new Emitter();
  #catalog: Catalog | undefined;
  #documents: readonly DiscoveryDocument[] = [];
  readonly #wakeUp = new WakeUp();

  constructor(
    private readonly reader: KubeReader,
    private readonly clock: Clock,
    private readonly budget: RetryBudget,
  ) {
    this.status = new StatusCell(clock);
  }

  /** Undefined until the first pass has succeeded. */
  get catalog(): Catalog | undefined {
    return this.#catalog;
  }

  /** Asks for the next pass to come early, because something named a type that is not in the catalog. */
  readonly hurry = this.#wakeUp.wake;

  /** One pass. It throws what went wrong. */
  async refresh(signal: AbortSignal): Promise<void> {
    const [core, groups] = this.#documents;
    const documents = [
      await readDiscovery(this.reader, '/api', core, signal),
      await readDiscovery(this.reader, '/apis', groups, signal),
    ];
    this.#documents = documents;
    if (documents[0] !== core || documents[1] !== groups) this.#publish(documents);
    this.status.set({ state: 'SYNCED' });
  }

  async run(signal: AbortSignal): Promise<void> {
    this.budget.failed.on(this.hurry, signal);
    let failures = 0;
    while (!isAborted(signal)) {
      try {
        await this.refresh(signal);
        failures = 0;
        await sleep(this.clock, MIN_GAP_MS, signal);
        await this.#wakeUp.wait(signal, { clock: this.clock, ms: POLL_MS - MIN_GAP_MS });
      } catch (error) {
        if (isAborted(signal)) return;
        const problem = problemOf(error, { verb: 'discover', target: "the cluster's resource types" });
        this.status.set({ state: this.#catalog ? 'STALE' : 'FAILED', problem });
        await this.budget.wait(error, ++failures, signal);
      }
    }
  }

  #publish(documents: readonly DiscoveryDocument[]): void {
    const previous = this.#catalog;
    const known = new Map(previous?.types.map((type) => [versionedName(type), type]));
    const keepIdentity = (type: ResourceType): ResourceType => {
      const old = known.get(versionedName(type));
      return old && isDeepStrictEqual(old, type) ? old : type;
    };
    const groupVersions = documents.flatMap((document) => document.groupVersions);
    const types = groupVersions.flatMap(
      ({ group, version, types }) =>
        types?.map(keepIdentity) ??
        previous?.types.filter((old) => old.group === group && old.version === version) ??
        [],
    );
    const unavailable = groupVersions.filter(({ types }) => !types).map(apiVersionOf);
    if (previous && isDeepStrictEqual([previous.types, previous.unavailable], [types, unavailable])) return;
    this.#catalog = new Catalog(types, unavailable);
    this.changed.emit();
  }
}
