import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { ClusterConfig } from '../kube/config/kubeconfig.js';
import { SetupError } from '../runtime/errors.js';

export type HistoryLocation = { readonly file: string } | { readonly url: string };

/** Each cluster has a file of its own. One that is made again at the same address has another authority. */
function defaultFile({ cluster: { server, caData, caFile } }: ClusterConfig): string {
  const { XDG_STATE_HOME: given = '' } = process.env;
  const folder = isAbsolute(given) ? given : join(homedir(), '.local', 'state');
  const name = hash('sha256', JSON.stringify([server, caData, caFile])).slice(0, 16);
  return join(folder, 'kygraph', 'history', `${name}.sqlite`);
}

/** What `--history` means. No message quotes it, since it may hold a password. */
export function historyLocation(text: string | undefined, config: ClusterConfig): HistoryLocation | undefined {
  if (text === 'off') return undefined;
  if (!text) return { file: defaultFile(config) };
  if (!/^[a-z][a-z0-9+]+:\/\//i.test(text)) return { file: resolve(text) };
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^postgres(ql)?:$/.test(url.protocol))
    throw new SetupError('--history takes a file, a URL such as postgres://USER@HOST/DATABASE, or off');
  if (url.password || url.searchParams.has('password'))
    throw new SetupError('--history must not hold a password, which others could see. Put it in PGPASSWORD');
  return { url: url.href };
}

export const describeLocation = (location: HistoryLocation): string =>
  'file' in location ? location.file : location.url.replace(/\?.*/, '');
