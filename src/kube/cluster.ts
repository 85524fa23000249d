import type { Clock } from '../runtime/clock.js';
import { Emitter } from '../runtime/emitter.js';
import type { Logger } from '../runtime/logger.js';
import type { Confinement } from './cache/confinement.js';
import { WatchStreams } from './cache/watch-streams.js';
import type { WatchEnvironment } from './cache/watch.js';
import type { KubeReader } from './client/client.js';
import { RetryBudget } from './client/retry-budget.js';
import { Discovery } from './discovery/discovery.js';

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
