import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Problem } from '../../kube/problem.js';
import type { Findings } from '../../resolvers/findings/answer.js';
import type { Call } from '../call.js';
import type { ClusterApi } from '../cluster-api.js';

/** One cluster of a fleet, whether this process follows it or another kygraph does. Failures are coded errors. */
export interface Member {
  readonly name: string;
  /** Whether the ID token of someone who has signed in is meant for it. */
  readonly takesSignIn: boolean;
  /** Only if this process follows it, and has reached it. */
  readonly api?: ClusterApi | undefined;
  /** Resolves once it has loaded, or failed to. Another kygraph has nothing to load here. */
  readonly settled?: Promise<void>;
  serve(request: IncomingMessage, response: ServerResponse, call: Call): Promise<void>;
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, call: Call): Promise<void> | void;
  /** Throws unless the cluster accepts the caller. */
  vouch(call: Call): Promise<void>;
  /** Why it does not answer now, in words that anyone may read. It takes a few seconds at most. */
  unreachable(): Promise<Problem | undefined>;
  findings(call: Call): Promise<Findings>;
  /** Drops the sockets that have not closed in time. */
  terminate(): void;
}
