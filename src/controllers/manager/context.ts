import type { Cluster } from '../../kube/cluster.js';
import type { EvaluationPool } from '../evaluation/pool.js';
import type { InstallationReader } from '../installation/reader.js';
import type { Supervisor } from './supervisor.js';

/** What every controller is built with. */
export interface ControllerContext {
  readonly cluster: Cluster;
  readonly installation: InstallationReader;
  readonly evaluator: EvaluationPool;
  readonly supervisor: Supervisor;
  /** Fires when the service shuts down. */
  readonly lifetime: AbortSignal;
}
