import type { Finding } from '../../controllers/findings/view.js';
import type { Problem } from '../../kube/problem.js';
import type { Visibility } from '../common/visibility.js';

/** One cluster's findings, as one caller may see them. */
export interface Findings {
  readonly nodes: readonly Finding[];
  readonly unchecked: readonly Problem[];
  readonly synced: boolean;
  readonly visibility: Visibility;
}
