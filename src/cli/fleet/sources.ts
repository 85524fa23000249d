import { clusterPath, rootOf } from '../../formats/cluster-path.js';
import { historyLocationInFleet } from '../../history/location.js';
import { agentFor } from '../../kube/client/agent.js';
import { listContexts } from '../../kube/config/kubeconfig.js';
import { childController } from '../../runtime/abort.js';
import { within } from '../../runtime/clock.js';
import { askWhyUnreachable } from '../../server/fleet/reachable.js';
import { ApiFailure } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type Address, addressOf, openLocal, openRemote, type Source } from '../api/source.js';
import type { ClientFlags } from '../grammar/client-flags.js';
import type { Session } from '../session.js';
import { chosen } from './selection.js';

export interface NamedSource extends Source {
  readonly name: string;
}

/** For a cluster's first answer, unless `--request-timeout` is given. */
const REACH_MS = 10_000;

const reachMsOf = (flags: ClientFlags): number => (flags.isTimeoutGiven ? flags.requestTimeout * 1000 : REACH_MS);

/** A connection is a list of flags, each with its value. */
const without = (connection: readonly string[], flags: readonly string[]): string[] =>
  connection.filter((_, index) => !flags.includes(connection[index - (index % 2)] ?? ''));

function remoteSource(name: string, address: () => Address, flags: ClientFlags, connection: string[]): NamedSource {
  const open: Source['open'] = async (_, interrupted) => {
    const given = address();
    const [ms, asking] = [reachMsOf(flags), childController(interrupted)];
    const asked = askWhyUnreachable(given.url, agentFor(given.url, { ca: given.ca }), asking.signal);
    const problem = await within(ms, asked, { message: `Its kygraph has not answered within ${ms / 1000} s.` });
    asking.abort();
    if (problem) throw new ApiFailure(problem.message, 'UNREACHABLE');
    return openRemote(given, flags, interrupted);
  };
  return { name, isLocal: false, connection, open };
}

async function sourcesOfServer(whole: Session, server: URL): Promise<NamedSource[]> {
  const { flags, interrupted } = whole;
  const address = await addressOf(server, flags, (text) => whole.warn(text));
  const api = await openRemote(address, flags, interrupted);
  const { clusters } = await api.ask(ops.ClustersDocument, {}).finally(() => api.transport.close());
  const root = rootOf(server.pathname.replace(/\/graphql$/, ''), clusters.find(({ current }) => current)?.name);
  const alsoFor = flags.tokenFor ? chosen(clusters, flags.tokenFor, server.origin) : [];
  return chosen(clusters, flags.contexts, server.origin).map((cluster) => {
    const url = new URL(server);
    url.pathname = `${root}${clusterPath(cluster.name)}/graphql`;
    const hasToken = cluster.current || alsoFor.includes(cluster);
    const kept = without(flags.connection, ['--server', ...(hasToken ? [] : ['--token-file'])]);
    const own = { ...address, url, token: hasToken ? address.token : undefined };
    return remoteSource(cluster.name, () => own, flags, ['--server', url.href, ...kept]);
  });
}

function sourcesOfKubeconfig(flags: ClientFlags): NamedSource[] {
  const { allContexts, context, contexts = context === undefined ? undefined : [context] } = flags;
  if (!allContexts && !contexts) return [];
  return chosen(listContexts(flags), allContexts ? undefined : contexts, 'the kubeconfig').map(({ name, load }) => ({
    name,
    isLocal: true,
    connection: [...without(flags.connection, ['--context']), '--context', name],
    open: (needs, interrupted) => {
      const config = load();
      const location = historyLocationInFleet(flags.history, config);
      const cluster = { config, history: location && { location }, clusterName: name, reachMs: reachMsOf(flags) };
      return openLocal(cluster, flags, needs, interrupted);
    },
  }));
}

/** The clusters that the flags choose. */
export async function sourcesOf(whole: Session): Promise<NamedSource[]> {
  const { flags } = whole;
  if (flags.server) return sourcesOfServer(whole, flags.server);
  const own = sourcesOfKubeconfig(flags);
  if (flags.members === undefined) return own;
  const { readMembers, refuseRepeatedNames } = await import('./members-file.js');
  const members = readMembers(flags.members).map(({ name, url, ca, readToken, files }) =>
    remoteSource(name, () => ({ url, ca, token: readToken?.() }), flags, ['--server', url.href, ...files]),
  );
  refuseRepeatedNames([...own, ...members]);
  return [...own, ...members];
}
