import { generateLabel, labelValue } from '../../engine/plan/ownership.js';
import type { Cluster } from '../../kube/cluster.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { OnDemandWatches } from '../object-cache/on-demand-watches.js';
import { OUTPUT_SELECTOR } from './snapshot.js';

/**
 * Which triggers have had output. Unsynchronised output that is absent was either never made or deleted on purpose,
 * and only a watch that was running at the time can tell which.
 */
export class SeenOutputs {
  readonly #watches: OnDemandWatches;
  /** By a trigger's uid: the policy and rule of each output, and when one was last seen. */
  readonly #seen = new Map<string, { readonly rules: Set<string>; at: number }>();

  constructor(
    private readonly cluster: Cluster,
    lifetime: AbortSignal,
  ) {
    this.#watches = new OnDemandWatches(cluster, lifetime);
  }

  /** Follows these types from now on. Gives the time since which no output of any can have been missed. */
  watchedSince(types: readonly ResourceType[]): number {
    const times = types.map((type) => {
      const selection = { resource: type, labelSelector: OUTPUT_SELECTOR, metadataOnly: true, decode: this.#note };
      const { state, since } = this.#watches.get(resourceName(type), selection).status.current;
      return state === 'SYNCED' ? since : Infinity;
    });
    return times.length > 0 ? Math.max(...times) : Infinity;
  }

  hasSeen(triggerUid: string, policy: string, rule: string): boolean {
    return this.#seen.get(triggerUid)?.rules.has(`${labelValue(policy)} ${labelValue(rule)}`) ?? false;
  }

  /** Ends the watches that the last scan had no use for, and forgets triggers that it did not find. */
  prune(triggerUids: ReadonlySet<string>, scannedAt: number): void {
    this.#watches.prune();
    for (const [uid, { at }] of this.#seen) if (at < scannedAt && !triggerUids.has(uid)) this.#seen.delete(uid);
  }

  readonly #note = (output: JsonRecord): null => {
    const uid = generateLabel(output, 'trigger-uid');
    const entry = this.#seen.get(uid) ?? { rules: new Set(), at: 0 };
    entry.rules.add(`${generateLabel(output, 'policy-name')} ${generateLabel(output, 'rule-name')}`);
    entry.at = this.cluster.clock.now();
    this.#seen.set(uid, entry);
    return null;
  };
}
