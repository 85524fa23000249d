import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { isAbsolute, join, parse, resolve } from 'node:path';
import type { ClusterConfig } from '../kube/config/kubeconfig.js';
import { SetupError } from '../runtime/errors.js';

export type HistoryLocation = { readonly file: string } | { readonly url: string; readonly schema?: string };

/** Each cluster has a file of its own. One that is made again at the same address has another authority. */
function defaultFile({ cluster: { server, caData, caFile } }: ClusterConfig): string {
  const { XDG_STATE_HOME: given = '' } = process.env;
  const folder = isAbsolute(given) ? given : join(homedir(), '.local', 'state');
  const name = hash('sha256', JSON.stringify([server, caData, caFile])).slice(0, 16);
  return join(folder, 'kygraph', 'history', `${name}.sqlite`);
}

/** What `--history` means. No message quotes it, since it may hold a password. */
export function namedLocation(text: string): HistoryLocation | undefined {
  if (text === 'off') return undefined;
  if (!/^[a-z][a-z0-9+]+:\/\//i.test(text)) return { file: resolve(text) };
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^postgres(ql)?:$/.test(url.protocol))
    throw new SetupError('--history takes a file, a URL such as postgres://USER@HOST/DATABASE, or off');
  if (url.password || url.searchParams.has('password'))
    throw new SetupError('--history must not hold a password, which others could see. Put it in PGPASSWORD');
  return { url: url.href };
}

export function historyLocation(text: string | undefined, config: ClusterConfig): HistoryLocation | undefined {
  return text ? namedLocation(text) : { file: defaultFile(config) };
}

/** As `historyLocation`, for one of several contexts. It has a file beside the one named, or a schema of its own. */
export function historyLocationInFleet(text: string | undefined, config: ClusterConfig): HistoryLocation | undefined {
  const location = historyLocation(text, config);
  if (!location || !text) return location;
  const { context = '' } = config;
  const label = `${context
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(-40)}_${hash('sha256', context).slice(0, 8)}`;
  if ('url' in location) return { ...location, schema: `kygraph_${label}` };
  const { dir, name, ext } = parse(location.file);
  return { file: join(dir, `${name}.${label}${ext}`) };
}

export const describeLocation = (location: HistoryLocation): string =>
  'file' in location ? location.file : location.url.replace(/\?.*/, '');
