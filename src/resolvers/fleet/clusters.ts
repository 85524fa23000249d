import type { Problem } from '../../kube/problem.js';
import type { Findings } from '../findings/answer.js';

/** One cluster of the fleet, as one caller may see it. */
export interface ClusterView {
  readonly name: string;
  /** Whether it is the one whose API was asked. */
  readonly isCurrent: boolean;
  /** Why it does not answer now, or undefined if it does. */
  readonly unreachable: () => Promise<Problem | undefined>;
  /** Null while it is unreachable. */
  readonly findings: () => Promise<Findings | null>;
}

/** Of a cluster that has no context's name. */
export const UNNAMED_CLUSTER = 'in-cluster';
