import { historyLocation } from '../history/location.js';
import { type ClusterConfig, loadClusterConfig, runsInCluster } from '../kube/config/kubeconfig.js';
import { untilAborted } from '../runtime/abort.js';
import { SetupError } from '../runtime/errors.js';
import { isLoopback } from '../server/limits/origins.js';
import { limitsOf, type ServeFlags, type ServiceFlags } from './flags.js';
import { createLogs } from './logging.js';
import { type ServiceOptions, startService } from './service.js';

export function serviceOptionsOf(
  flags: ServiceFlags,
  config: ClusterConfig,
): Omit<ServiceOptions, 'host' | 'kyvernoNamespace' | 'tls'> {
  const {
    port,
    auth,
    hashSecrets = false,
    results,
    allowService = [],
    allowOrigin = [],
    reconcile = [],
    deleteRate,
    workers,
    exceptionNamespace,
    namespacedPolicyRole,
  } = flags;
  const location = historyLocation(flags.history, config);
  const retention = { maxAgeMs: flags.historyMaxAge * 1000, maxBytes: flags.historyMaxMib * 2 ** 20 };
  return {
    config,
    history: location && { location, retention },
    port,
    auth,
    hashSecrets,
    results,
    allowService,
    allowOrigin,
    reconcile,
    deleteRate,
    workers,
    exceptionNamespace,
    namespacedPolicyRole,
    limits: limitsOf(flags),
    logs: createLogs(flags.logLevel),
  };
}

export async function serve(flags: ServeFlags, interrupted: AbortSignal): Promise<void> {
  const { host, auth, tlsCert: cert, tlsKey: key, kyvernoNamespace, stateNamespace } = flags;
  if (!auth && !isLoopback(host))
    throw new SetupError(`--host ${host} is not a loopback address, so it needs --auth token`);
  if (!auth && runsInCluster()) throw new SetupError('inside a cluster kygraph needs --auth token');
  if (Boolean(cert) !== Boolean(key)) throw new SetupError('--tls-cert and --tls-key go together');
  const tls = cert && key ? { cert, key } : undefined;
  const options = {
    ...serviceOptionsOf(flags, loadClusterConfig(flags)),
    host,
    kyvernoNamespace,
    stateNamespace,
    tls,
  };
  const { log } = options.logs;

  const service = await startService(options, interrupted);
  const { controllers, version } = service.context;
  process.stdout.write(`kygraph is serving ${service.url}/graphql\n`);
  log.info({ url: service.url, version, auth: auth ?? 'none', reconcile: options.reconcile }, 'listening');
  if (!tls && !isLoopback(host))
    log.warn({}, "Callers' tokens arrive unencrypted unless something in front of kygraph ends TLS.");
  void controllers.ready.then(() => {
    log.info({ missingTypes: controllers.missingTypes() }, 'ready');
  });

  await untilAborted(interrupted);
  log.info({}, 'shutting down');
  await service.close();
}
