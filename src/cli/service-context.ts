import { hostname } from 'node:os';
import { EvaluationThreads } from '../controllers/evaluation/threads.js';
import { AllowList } from '../controllers/global-context/allow-list.js';
import { ApiCaller } from '../controllers/global-context/api-caller.js';
import type { HistoryOptions } from '../controllers/history/history.js';
import { type InstallationOptions, InstallationReader } from '../controllers/installation/reader.js';
import { Controllers } from '../controllers/manager/controllers.js';
import type { ControllerType } from '../controllers/manager/loop.js';
import { Confinement } from '../kube/cache/confinement.js';
import { ListTurns } from '../kube/cache/list-turns.js';
import { KubeClient } from '../kube/client/client.js';
import { type Cluster, observeCluster } from '../kube/cluster.js';
import { anonymousConfig, bearerCredentials, ConfigCredentials } from '../kube/config/credentials.js';
import type { ClusterConfig } from '../kube/config/kubeconfig.js';
import { ApiError, errorMessage, hasStatus, UntrustedServerError } from '../kube/errors.js';
import { BulkRuns } from '../resolvers/bulk-run/bulk-runs.js';
import type { ServiceContext } from '../resolvers/common/context.js';
import { LiveReads } from '../resolvers/common/live-reads.js';
import { childController, onAbort } from '../runtime/abort.js';
import { type Clock, systemClock, within } from '../runtime/clock.js';
import { SetupError } from '../runtime/errors.js';
import type { Logs } from './logging.js';
import { VERSION } from './version.js';

export interface ContextOptions extends InstallationOptions {
  readonly config: ClusterConfig;
  /** By default, that of the context. */
  readonly clusterName?: string | undefined;
  /** How long the API server has for its first answer, a login included. */
  readonly reachMs?: number | undefined;
  readonly stateNamespace?: string | undefined;
  /** Runs only these controllers. */
  readonly only?: readonly ControllerType[] | undefined;
  readonly reconcile: readonly ControllerType[];
  readonly deleteRate: number;
  readonly workers: number;
  readonly namespacedPolicyRole: string;
  readonly hashSecrets: boolean;
  readonly results?: boolean | undefined;
  readonly allowService: readonly string[];
  readonly history?: HistoryOptions | undefined;
  readonly logs: Logs;
  readonly clock?: Clock | undefined;
  readonly patienceMs?: number | undefined;
  /** For a command that waits for no change. */
  readonly asksOnce?: boolean | undefined;
  /** Where to look for a user who may not read the whole cluster. With `searches`, in every namespace too. */
  readonly home?: { readonly namespace: string; readonly searches: boolean } | undefined;
}

export interface RunningContext {
  readonly context: ServiceContext;
  /** Acts as the kubeconfig's user. */
  readonly client: KubeClient;
  readonly clientFor: (token: string) => KubeClient;
  /** Abort it to end everything. */
  readonly lifetime: AbortController;
}

const threads = new EvaluationThreads();

/** Starts what resolvers need, and opens no port. It throws `SetupError` if the cluster cannot be had. */
export async function startContext(options: ContextOptions, interrupted?: AbortSignal): Promise<RunningContext> {
  const { config, logs, clock = systemClock } = options;
  const lifetime = childController();
  const own = new ConfigCredentials(config, clock, (message) => logs.log.error({}, message));
  const nobody = new ConfigCredentials(anonymousConfig(config), clock);
  onAbort(lifetime.signal, () => {
    own.close();
    nobody.close();
  });
  const { server: address } = config.cluster;
  const client = new KubeClient(address, own, clock);
  let cluster = observeCluster(client, clock, logs.log);
  if (options.asksOnce) cluster = { ...cluster, oneQuestion: new ListTurns() };
  try {
    const allowList = new AllowList(options.allowService, client.server);
    // A credential plugin may be waiting for its user, who must be able to give up.
    const abandon = (): void => lifetime.abort();
    interrupted?.throwIfAborted();
    interrupted?.addEventListener('abort', abandon, { signal: lifetime.signal });
    await reach(cluster, config, lifetime.signal, options.reachMs);
    if (options.home) {
      const { namespace, searches } = options.home;
      // Without an answer, each cache tells of its own refusal.
      const confinement = await Confinement.of(client, namespace, searches, lifetime.signal).catch(() => undefined);
      cluster = { ...cluster, confinement };
    }
    interrupted?.removeEventListener('abort', abandon);

    const apiCaller = new ApiCaller(client, new KubeClient(address, nobody, clock), allowList, clock);
    const installation = new InstallationReader(cluster, options);
    void installation.run(lifetime.signal);
    // Stops that lived in one process would be lost on the others, and at a restart, while deletions went on.
    const followsKyverno = options.stateNamespace === undefined && options.reconcile.length > 0;
    if (followsKyverno) await installation.untilLocated(interrupted ?? lifetime.signal);
    const namespace = followsKyverno ? installation.namespace : options.stateNamespace;
    const writing =
      namespace === undefined
        ? undefined
        : { ...options, writer: client, namespace, followsKyverno, replica: hostname() };
    const controllers = new Controllers(
      cluster,
      { ...options, installation, apiCaller, writing, threads },
      lifetime.signal,
    );
    const context: ServiceContext = {
      controllers,
      liveReads: new LiveReads(client),
      requestWriter: client,
      bulkRuns: new BulkRuns(clock, lifetime.signal),
      version: VERSION,
      clusterName: options.clusterName ?? config.context,
      replica: hostname(),
      audit: logs.audit,
      feeds: new Set(),
      previews: new Set(),
    };
    const clientFor = (token: string): KubeClient => new KubeClient(address, bearerCredentials(nobody, token), clock);
    return { context, client, clientFor, lifetime };
  } catch (error) {
    lifetime.abort();
    throw error;
  }
}

/** A wrong address or wrong credentials should stop the start, not be retried in silence. */
async function reach({ discovery }: Cluster, config: ClusterConfig, signal: AbortSignal, ms = Infinity): Promise<void> {
  try {
    if ((await within(ms, discovery.refresh(signal), 'late')) === 'late')
      throw new Error(
        `nothing answered within ${ms / 1000} s${config.exec ? ', so it may be waiting for a login' : ''}`,
      );
  } catch (error) {
    signal.throwIfAborted();
    // The server is there and is struggling, which is when kygraph is wanted most.
    if (error instanceof ApiError && (error.status === 429 || error.status >= 500)) return;
    throw new SetupError(
      `cannot use the API server at ${new URL(config.cluster.server).origin}: ${whyNot(error, config)}`,
    );
  }
}

function whyNot(error: unknown, { cluster, source }: ClusterConfig): string {
  if (hasStatus(error, 401, 403)) return `it does not accept these credentials (${error.status})`;
  if (!(error instanceof UntrustedServerError)) return errorMessage(error);
  const field = cluster.caData ? 'certificate-authority-data' : cluster.caFile && 'certificate-authority';
  return field
    ? `${error.message}, since its certificate is not signed by the ${field} of ${source.cluster}`
    : `${error.message}, and ${source.cluster} has no certificate-authority`;
}
