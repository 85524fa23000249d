import { isClusterName } from '../formats/cluster-path.js';
import { historyLocation, historyLocationInFleet, namedLocation } from '../history/location.js';
import { type ClusterConfig, listContexts, loadClusterConfig, runsInCluster } from '../kube/config/kubeconfig.js';
import { untilAborted } from '../runtime/abort.js';
import { SetupError } from '../runtime/errors.js';
import { isLoopback } from '../server/limits/origins.js';
import { limitsOf, type ServeFlags, type ServiceFlags } from './flags.js';
import type { Followed } from './fleet/fleet-service.js';
import { chosen, isFleet } from './fleet/selection.js';
import { createLogs } from './logging.js';
import type { ContextOptions } from './service-context.js';
import { type PortOptions, type ServiceOptions, startService } from './service.js';
import { signInOptionsOf } from './sign-in-options.js';
import { VERSION } from './version.js';

function contextOptionsOf(
  flags: ServiceFlags,
  config: ClusterConfig,
  locate = historyLocation,
): Omit<ContextOptions, 'logs'> {
  const { hashSecrets = false, allowService = [], reconcile = [] } = flags;
  const location = locate(flags.history, config);
  const retention = { maxAgeMs: flags.historyMaxAge * 1000, maxBytes: flags.historyMaxMib * 2 ** 20 };
  return { ...flags, config, history: location && { location, retention }, hashSecrets, allowService, reconcile };
}

function portOptionsOf(flags: ServiceFlags): Omit<PortOptions, 'host' | 'tls'> {
  const { port, auth, allowOrigin = [] } = flags;
  return { port, auth, allowOrigin, limits: limitsOf(flags), logs: createLogs(flags.logLevel) };
}

export function serviceOptionsOf(flags: ServiceFlags, config: ClusterConfig): Omit<ServiceOptions, 'host' | 'tls'> {
  return { ...contextOptionsOf(flags, config), ...portOptionsOf(flags) };
}

interface Started {
  readonly url: string;
  /** Resolves to what the log then says. */
  readonly ready: Promise<Record<string, unknown>>;
  readonly close: () => Promise<void>;
}

async function startOne(flags: ServeFlags, port: PortOptions, interrupted: AbortSignal): Promise<Started> {
  const service = await startService({ ...contextOptionsOf(flags, loadClusterConfig(flags)), ...port }, interrupted);
  const { controllers } = service.context;
  return { ...service, ready: controllers.ready.then(() => ({ missingTypes: controllers.missingTypes() })) };
}

/** A hub follows a cluster itself only if a flag names one. */
function followedBy(flags: ServeFlags): Followed[] {
  const { allContexts, contexts, context, clusterName } = flags;
  if (!allContexts && !contexts) {
    const name = clusterName ?? context;
    if (name === undefined) return [];
    const options = contextOptionsOf(flags, loadClusterConfig(flags));
    return [{ name, isHome: true, options: () => options }];
  }
  if (clusterName) throw new SetupError('--cluster-name is for one cluster, and contexts have names of their own');
  const all = chosen(listContexts(flags), contexts, 'the kubeconfig');
  const unnamable = all.find(({ name }) => !isClusterName(name));
  if (unnamable) throw new SetupError(`the context "${unnamable.name}" has a name that no URL can hold`);
  const home = all.find(({ name, isCurrent }) => (context === undefined ? isCurrent : name === context));
  if (context !== undefined && !home) throw new SetupError(`--context ${context} is not among the contexts served`);
  // A fault here would be every cluster's, at every attempt.
  if (flags.history) namedLocation(flags.history);
  return all.map(({ name }) => ({
    name,
    isHome: name === (home ?? (all.length === 1 ? all[0] : undefined))?.name,
    options: () => {
      const [again] = listContexts(flags).filter((each) => each.name === name);
      if (!again) throw new SetupError('the context is no longer in the kubeconfig');
      return contextOptionsOf(flags, again.load(), historyLocationInFleet);
    },
  }));
}

async function startSeveral(flags: ServeFlags, port: PortOptions): Promise<Started> {
  const { readMembers, refuseRepeatedNames } = await import('./fleet/members-file.js');
  const followed = followedBy(flags);
  const remotes = flags.members === undefined ? [] : readMembers(flags.members);
  const clusters = [...followed, ...remotes];
  refuseRepeatedNames(clusters);
  if (flags.reconcile?.length && (clusters.length > 1 || remotes.length > 0))
    throw new SetupError(
      '--reconcile is for one cluster. Run a kygraph in each, and list them in a hub with --members',
    );
  const lending = port.auth && remotes.find(({ readToken }) => readToken);
  if (lending)
    throw new SetupError(`member "${lending.name}" has a tokenFile, which with --auth every caller could then use`);
  const fleet = await (await import('./fleet/fleet-service.js')).startFleet(followed, remotes, port);
  return { ...fleet, ready: fleet.ready.then(() => ({ clusters: clusters.length })) };
}

export async function serve(given: ServeFlags, interrupted: AbortSignal): Promise<void> {
  const signIn = signInOptionsOf(given);
  const flags: ServeFlags = signIn ? { ...given, auth: 'token' } : given;
  const { host, auth, tlsCert: cert, tlsKey: key, reconcile = [] } = flags;
  if (!auth && !isLoopback(host))
    throw new SetupError(`--host ${host} is not a loopback address, so it needs --auth token`);
  if (!auth && runsInCluster()) throw new SetupError('inside a cluster kygraph needs --auth token');
  if (Boolean(cert) !== Boolean(key)) throw new SetupError('--tls-cert and --tls-key go together');
  const tls = cert && key ? { cert, key } : undefined;
  const port = { ...portOptionsOf(flags), host, tls, signIn };
  const { log } = port.logs;

  const { url, ready, close } = await (isFleet(flags) ? startSeveral(flags, port) : startOne(flags, port, interrupted));
  process.stdout.write(`kygraph is serving ${url}/graphql\n`);
  log.info({ url, version: VERSION, auth: auth ?? 'none', reconcile }, 'listening');
  if (!tls && !isLoopback(host))
    log.warn({}, "Callers' tokens arrive unencrypted unless something in front of kygraph ends TLS.");
  void ready.then((facts) => log.info(facts, 'ready'));

  await untilAborted(interrupted);
  log.info({}, 'shutting down');
  await close();
}
