import { collectDefaultMetrics, type Metric, Registry } from 'prom-client';
import { nonResourceAction } from '../kube/access/subject-review.js';
import { systemClock } from '../runtime/clock.js';
import type { Call, Serving } from './call.js';
import type { Fleet, Place } from './fleet/fleet.js';
import type { Member } from './fleet/member.js';
import { TimeShares } from './limits/time-shares.js';

type Family = Awaited<ReturnType<Registry['getMetricsAsJSON']>>[number];

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** Answers `/metrics`: the process's own, and each cluster's. In a fleet those have a `cluster` label. */
export class Scrapes {
  readonly #process = new Registry();
  readonly #time: TimeShares | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly serving: Serving,
  ) {
    collectDefaultMetrics({ register: this.#process });
    this.#time = serving.limits.rateLimit > 0 ? new TimeShares(systemClock) : undefined;
  }

  async text({ named, member: asked }: Place, call: Call): Promise<string> {
    const { isFleet, members: all } = this.fleet;
    const members = all.filter((member) => named === undefined || member === asked);
    const isOpen = !this.serving.needsAuth;
    const [isAuthorised, problems] = await Promise.all([
      isOpen || mayScrapeInFull(asked, call),
      Promise.all(isFleet ? members.map((member) => member.unreachable()) : []),
    ]);
    // Anyone may ask, so the time comes out of a share for the address.
    await this.#time?.turn(call.address);
    const charge = this.#time?.timer(call.address);
    const families = new Map<string, Family>();
    const add = (family: Family, cluster?: string): void => {
      const values = family.values.map((value) => ({
        ...value,
        labels: { ...(cluster && { cluster }), ...value.labels },
      }));
      families.set(family.name, { ...family, values: [...(families.get(family.name)?.values ?? []), ...values] });
    };
    for (const family of await this.#process.getMetricsAsJSON()) add(family);
    for (const [index, member] of members.entries()) {
      // A cluster's name can tell whose it is.
      const label = isAuthorised || named !== undefined ? member.name : `_${all.indexOf(member) + 1}`;
      const isFull = isOpen || (isAuthorised && member === asked);
      const registry = member.api?.metrics[isFull ? 'full' : 'forAnyone'];
      for (const family of (await registry?.getMetricsAsJSON()) ?? []) add(family, isFleet ? label : undefined);
      if (isFleet) add(reachability(problems[index] === undefined), label);
    }
    const merged = new Registry();
    for (const family of families.values())
      merged.registerMetric({ name: family.name, get: () => Promise.resolve(family) } as unknown as Metric);
    return merged.metrics().finally(charge);
  }
}

function reachability(isReachable: boolean): Family {
  const help = "1 while the cluster's API server answers, and so does any kygraph on the way.";
  const family = { name: 'kygraph_cluster_reachable', help, type: 'gauge' };
  return { ...family, values: [{ labels: {}, value: Number(isReachable) }] } as unknown as Family;
}

/** A review that fails withholds only the names: an outage is when the metrics are wanted most. */
async function mayScrapeInFull(member: Member | undefined, { authorization, address }: Call): Promise<boolean> {
  try {
    const caller = await member?.api?.authenticate(authorization, address);
    return (await caller?.decide(nonResourceAction('/metrics'))) ?? false;
  } catch {
    return false;
  }
}
