import type { ServiceContext } from '../resolvers/common/context.js';
import { trustEveryone } from '../server/auth/authenticator.js';
import { authenticateByToken } from '../server/auth/token-auth.js';
import type { Limits } from '../server/limits/limits.js';
import { Server } from '../server/server.js';
import type { TlsFiles } from '../server/transport/tls.js';
import { type ContextOptions, startContext } from './service-context.js';

export interface ServiceOptions extends ContextOptions {
  readonly host: string;
  readonly port: number;
  readonly auth: 'token' | undefined;
  readonly allowOrigin: readonly string[];
  readonly tls: TlsFiles | undefined;
  readonly limits: Limits;
}

export interface RunningService {
  readonly url: string;
  readonly context: ServiceContext;
  close(): Promise<void>;
}

/** Wires the controllers to the server. It throws `SetupError` if the cluster or the port cannot be had. */
export async function startService(options: ServiceOptions, interrupted?: AbortSignal): Promise<RunningService> {
  const { auth } = options;
  const { context, client, clientFor, lifetime } = await startContext(options, interrupted);
  const { cluster, writers } = context.controllers;
  try {
    const server = new Server({
      service: context,
      authenticate: auth ? authenticateByToken(cluster, clientFor, lifetime.signal) : trustEveryone(client),
      origins: { loopbackHostsOnly: !auth, allowedOrigins: options.allowOrigin },
      limits: options.limits,
      tls: options.tls,
    });
    const url = await server.listen(options.host, options.port);
    context.controllers.findings.start();
    const close = async (): Promise<void> => {
      await Promise.all([server.close(), writers.resign()]);
      await context.controllers.history?.leave();
      lifetime.abort();
    };
    return { url, context, close };
  } catch (error) {
    lifetime.abort();
    throw error;
  }
}
