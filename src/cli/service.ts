import type { ServiceContext } from '../resolvers/common/context.js';
import { UNNAMED_CLUSTER } from '../resolvers/fleet/clusters.js';
import { childController } from '../runtime/abort.js';
import { trustEveryone } from '../server/auth/authenticator.js';
import { authenticateByToken } from '../server/auth/token-auth.js';
import type { Serving } from '../server/call.js';
import { ClusterApi } from '../server/cluster-api.js';
import { Fleet } from '../server/fleet/fleet.js';
import { LocalMember } from '../server/fleet/local-member.js';
import { IdleConnections } from '../server/limits/idle-connections.js';
import type { Limits } from '../server/limits/limits.js';
import { Routes } from '../server/routes.js';
import { Server } from '../server/server.js';
import type { SignInOptions } from '../server/sign-in/sign-in.js';
import type { TlsFiles } from '../server/transport/tls.js';
import type { Logs } from './logging.js';
import { type ContextOptions, type RunningContext, startContext } from './service-context.js';

export interface PortOptions {
  readonly host: string;
  readonly port: number;
  readonly auth: 'token' | undefined;
  readonly signIn?: SignInOptions | undefined;
  readonly allowOrigin: readonly string[];
  readonly tls: TlsFiles | undefined;
  readonly limits: Limits;
  readonly logs: Logs;
}

export interface ServiceOptions extends ContextOptions, PortOptions {}

export interface RunningService {
  readonly url: string;
  readonly context: ServiceContext;
  readonly close: () => Promise<void>;
}

export function servingOf({ auth, limits, logs }: PortOptions): Serving {
  return { needsAuth: Boolean(auth), limits, log: logs.log, idle: new IdleConnections(), closing: childController() };
}

export function apiOf({ context, client, clientFor, lifetime }: RunningContext, serving: Serving): ClusterApi {
  const authenticate = serving.needsAuth
    ? authenticateByToken(context.controllers.cluster, clientFor, lifetime.signal)
    : trustEveryone(client);
  return new ClusterApi(context, authenticate, serving);
}

/** Throws `SetupError` if the port cannot be had. */
export async function openPort(
  fleet: Fleet,
  serving: Serving,
  { host, port, signIn: given, allowOrigin, tls }: PortOptions,
): Promise<{ server: Server; url: string }> {
  const signIn = given && new (await import('../server/sign-in/sign-in.js')).SignIn(given, serving.log);
  const allowedOrigins = [...allowOrigin, ...(given ? [given.root.origin] : [])];
  const routes = new Routes(fleet, serving, { loopbackHostsOnly: !serving.needsAuth, allowedOrigins }, signIn);
  const server = new Server(routes, fleet, serving, tls);
  return { server, url: await server.listen(host, port) };
}

/** Ends a cluster's controllers, once the port has `drained`. A leader resigns meanwhile. */
export async function endContext({ context, lifetime }: RunningContext, drained: Promise<void>): Promise<void> {
  await Promise.all([drained, context.controllers.writers.resign()]);
  await context.controllers.history?.leave();
  lifetime.abort();
}

/** Serves one cluster. It throws `SetupError` if the cluster or the port cannot be had. */
export async function startService(options: ServiceOptions, interrupted?: AbortSignal): Promise<RunningService> {
  const running = await startContext(options, interrupted);
  const { context, lifetime } = running;
  try {
    const serving = servingOf(options);
    const member = new LocalMember(context.clusterName ?? UNNAMED_CLUSTER, serving);
    member.started(apiOf(running, serving));
    const { server, url } = await openPort(new Fleet([member], member, false), serving, options);
    context.controllers.findings.start();
    return { url, context, close: () => endContext(running, server.close()) };
  } catch (error) {
    lifetime.abort();
    throw error;
  }
}
