import type { ControllerType } from '../../controllers/manager/loop.js';
import { historyLocation } from '../../history/location.js';
import { SetupError } from '../../runtime/errors.js';
import { readTextFile } from '../../runtime/text-file.js';
import { isLoopback } from '../../server/limits/origins.js';
import type { ClientFlags } from '../grammar/client-flags.js';
import { tokenIn } from '../grammar/values.js';
import type { Printer } from '../output/printer.js';
import { toned } from '../output/text.js';
import { Api } from './api.js';
import type { LocalOptions } from './local.js';
import type { RemoteOptions } from './remote.js';

/** What a command reads for itself, when there is no server. */
export interface Needs {
  /** The caches of these are started, and of those that they read. */
  readonly controllers: readonly ControllerType[];
  /** It waits for no change. */
  readonly asksOnce?: boolean;
}

/** Where a command's answers come from: one cluster, read directly or by way of a kygraph. */
export interface Source {
  readonly isLocal: boolean;
  /** The flags with which another command would ask the same, less any token. */
  readonly connection: readonly string[];
  readonly open: (needs: Needs, interrupted: AbortSignal) => Promise<Api>;
}

export type Address = Omit<RemoteOptions, 'timeoutMs'>;

/** What `--server` and its flags say. */
export async function addressOf(url: URL, flags: ClientFlags, warn: (text: string) => void): Promise<Address> {
  const { tokenFile, certificateAuthority } = flags;
  const given = tokenFile ? readTextFile(tokenFile, 'token file') : flags.token;
  const token = given === undefined ? undefined : tokenIn(given);
  if (token && url.protocol === 'http:' && !isLoopback(url.hostname))
    warn(`your token goes to ${url.host} unencrypted.`);
  const { certificatesIn } = await import('../../kube/config/certificates.js');
  const ca = certificateAuthority
    ? certificatesIn(readTextFile(certificateAuthority, 'certificate authority'))
    : undefined;
  if (ca?.length === 0) throw new SetupError('--certificate-authority holds no PEM certificate that can be read');
  return { url, token, ca };
}

export async function openRemote(address: Address, flags: ClientFlags, interrupted: AbortSignal): Promise<Api> {
  const { RemoteTransport } = await import('./remote.js');
  const transport = new RemoteTransport({ ...address, timeoutMs: flags.requestTimeout * 1000 });
  return new Api(transport, flags.namespace ?? 'default', interrupted);
}

export async function openLocal(
  cluster: Pick<LocalOptions, 'config' | 'history' | 'clusterName' | 'reachMs'>,
  flags: ClientFlags,
  { controllers: needs, asksOnce }: Needs,
  interrupted: AbortSignal,
): Promise<Api> {
  const { LocalTransport } = await import('./local.js');
  const { hashSecrets = false, allowService = [], requestTimeout } = flags;
  const readsPolicies = needs.some((type) => ['RESOURCE_HASH', 'UPDATE_REQUEST', 'RESULT'].includes(type));
  const only = [
    ...needs,
    ...(readsPolicies ? ['POLICY_CACHE' as const] : []),
    ...(needs.includes('RESULT') ? ['GLOBAL_CONTEXT' as const] : []),
  ];
  const namespace = flags.namespace ?? cluster.config.namespace ?? 'default';
  const home = { namespace, searches: flags.namespace === undefined };
  const own = { only, asksOnce, home, hashSecrets, allowService, timeoutMs: requestTimeout * 1000 };
  const transport = await LocalTransport.start({ ...flags, history: undefined, ...cluster, ...own }, interrupted);
  return new Api(transport, namespace, interrupted);
}

/** The one cluster that the flags name. It tells `err` what it is doing. */
export function sourceOf(flags: ClientFlags, err: Printer): Source {
  const { server, connection } = flags;
  const warn = (text: string): void => err.line([toned('warn', 'warning: '), text]);
  const open: Source['open'] = async (needs, interrupted) => {
    if (server) return openRemote(await addressOf(server, flags, warn), flags, interrupted);
    const config = (await import('../../kube/config/kubeconfig.js')).loadClusterConfig(flags);
    // A credential plugin may write a prompt to the same line.
    if (!config.exec) err.transient(`Reading the cluster at ${new URL(config.cluster.server).host} ...`);
    try {
      const location = historyLocation(flags.history, config);
      return await openLocal({ config, history: location && { location } }, flags, needs, interrupted);
    } finally {
      err.transient('');
    }
  };
  return { isLocal: server === undefined, connection, open };
}
