import type { ClusterView } from '../resolvers/fleet/clusters.js';
import type { Logger } from '../runtime/logger.js';
import type { IdleConnections } from './limits/idle-connections.js';
import type { Limits } from './limits/limits.js';

/** What the server has settled about a request or a socket, before a cluster's API gets it. */
export interface Call {
  /** The credentials that are meant for this cluster. */
  readonly authorization: string | undefined;
  readonly address: string;
  /** False at `/graphql` of several clusters, which names none. */
  readonly mayChange: boolean;
  /** The fleet, for a caller who has these credentials for this cluster. */
  readonly clusters: (authorization: string | undefined) => readonly ClusterView[];
}

/** What the port and the clusters behind it share. */
export interface Serving {
  readonly needsAuth: boolean;
  readonly limits: Limits;
  readonly idle: IdleConnections;
  /** Aborted when the server begins to close. */
  readonly closing: AbortController;
  readonly log: Logger;
}
