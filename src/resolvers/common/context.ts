import type { Controllers } from '../../controllers/manager/controllers.js';
import type { KubeWriter } from '../../kube/client/client.js';
import type { Logger } from '../../runtime/logger.js';
import type { BulkRuns } from '../bulk-run/bulk-runs.js';
import type { ClusterView } from '../fleet/clusters.js';
import type { LiveReads } from './live-reads.js';
import type { Viewer } from './viewer.js';

/** What lasts as long as the process. */
export interface ServiceContext {
  readonly controllers: Controllers;
  readonly liveReads: LiveReads;
  /** kygraph's own account, only for a change to an update request that a caller may ask of it. */
  readonly requestWriter: KubeWriter;
  readonly bulkRuns: BulkRuns;
  readonly version: string;
  /** Its context's, or what `--cluster-name` says. */
  readonly clusterName: string | undefined;
  readonly replica: string;
  /** Gets one line for each mutation. */
  readonly audit: Logger;
  /** The subscriptions that are open now. */
  readonly feeds: Set<unknown>;
  /** Who is waiting for a preview of a deleting policy, or for a scan with drafts. */
  readonly previews: Set<{ readonly caller: string | undefined }>;
}

/** What each resolver is given. */
export interface Context {
  readonly service: ServiceContext;
  readonly viewer: Viewer;
  readonly clusters: () => readonly ClusterView[];
  /**
   * Fires when the caller's connection closes. If its reason is a coded error, the caller is still there to hear it.
   * A subscription says so, once, since it counts towards the limit on sockets.
   */
  readonly closed: (purpose?: 'subscription') => AbortSignal;
}
