import type { KubeReader } from './client.js';
import type { Clock } from './clock.js';
import type { Confinement } from './confinement.js';
import { Discovery } from './discovery.js';
import { Emitter } from './emitter.js';
import type { Logger } from './logger.js';
import { RetryBudget } from './retry-budget.js';
import { WatchStreams } from './watch-streams.js';
import type { WatchEnvironment } from './watch.js';

/** A cluster as an observing controller sees it. Nothing here can write. */
export interface Cluster extends WatchEnvironment {
  readonly discovery: Discovery;
  readonly log: Logger;
  /** Only for a command that runs as a user who may read some namespaces, and not the whole cluster. */
  readonly confinement?: Confinement | undefined;
}

export function observeCluster(reader: KubeReader, clock: Clock, log: Logger): Cluster {
  const budget = new RetryBudget(clock);
  const discovery = new Discovery(reader, clock, budget);
  return { reader, clock, log, budget, discovery, streams: new WatchStreams(), relisted: new Emitter() };
}
