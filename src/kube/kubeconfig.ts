import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Cluster, User } from '@kubernetes/client-node';
import { parseDocument } from 'yaml';
import { SetupError } from './errors.js';
import { asRecord, asRecords, asStrings, asText, isRecord, type JsonRecord } from './json.js';
import { readTextFile } from './text-file.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** One context of a kubeconfig, with every path made absolute. */
export interface ClusterConfig {
  readonly cluster: Cluster;
  readonly user: User;
  /** client-node ignores these two fields of a kubeconfig. */
  readonly tokenFile: string | undefined;
  readonly impersonateGroups: readonly string[];
  readonly namespace: string | undefined;
}

export interface ConfigChoice {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

interface ConfigFile {
  readonly path: string;
  readonly content: JsonRecord;
}

export function runsInCluster(env: NodeJS.ProcessEnv = process.env): boolean {
  return Boolean(env.KUBERNETES_SERVICE_HOST);
}

/** Looks where kubectl looks: the flag, `KUBECONFIG`, `~/.kube/config`, then a Pod's service account. */
export function loadClusterConfig(choice: ConfigChoice, env: NodeJS.ProcessEnv = process.env): ClusterConfig {
  const candidates = asText(env.KUBECONFIG)?.split(delimiter).filter(Boolean) ?? [join(homedir(), '.kube', 'config')];
  const paths = choice.kubeconfig ? [choice.kubeconfig] : candidates.filter((path) => existsSync(path));
  if (paths.length > 0) return selectContext(paths.map(readConfigFile), choice.context);
  if (runsInCluster(env) && !choice.context) return serviceAccountConfig(env);
  throw new SetupError(
    `no kubeconfig at ${candidates.join(', ')}; pass --kubeconfig, or run "kygraph demo" to try it without a cluster`,
  );
}

function readConfigFile(path: string): ConfigFile {
  const document = parseDocument(readTextFile(path, 'kubeconfig'), { merge: true, uniqueKeys: false });
  // The parser's message quotes the line, which may hold a token.
  const error = document.errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
  if (error) throw new SetupError(`${path}:${error.linePos?.[0].line ?? 1}: the kubeconfig is not valid YAML`);
  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch {
    throw new SetupError(`${path}: the kubeconfig has a YAML alias that cannot be resolved`);
  }
  if (!isRecord(content)) throw new SetupError(`${path} is not a kubeconfig`);
  return { path, content };
}

/** As with kubectl, the first file to define a name wins. */
function selectContext(files: readonly ConfigFile[], chosen: string | undefined): ClusterConfig {
  const where = files.map(({ path }) => path).join(', ');
  const entries = (
    kind: string,
  ): { name: unknown; fields: JsonRecord; path: (value: unknown) => string | undefined }[] =>
    files.flatMap((file) =>
      asRecords(file.content[`${kind}s`]).map((entry) => ({
        name: entry.name,
        fields: asRecord(entry[kind]),
        path: (value) => (asText(value) ? resolve(dirname(file.path), value as string) : undefined),
      })),
    );
  const find = (kind: string, name: unknown): ReturnType<typeof entries>[number] => {
    const all = entries(kind);
    const found = all.find((entry) => String(entry.name) === String(name));
    if (found) return found;
    const known = all.map((entry) => String(entry.name)).join(', ') || 'none';
    throw new SetupError(`no ${kind} named "${String(name)}" in ${where} (it has: ${known})`);
  };

  const name = chosen ?? files.map(({ content }) => content['current-context']).find(Boolean);
  if (!name) throw new SetupError(`${where} sets no current context; choose one with --context`);
  const context = find('context', name).fields;
  const cluster = find('cluster', context.cluster);
  const user = context.user ? find('user', context.user) : undefined;
  const credentials = user?.fields ?? {};
  const exec = asRecord(credentials.exec);

  const written = asText(cluster.fields.server)?.trim() ?? '';
  const server = written.includes('://') ? written : `https://${written}`;
  if (!/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw new SetupError(`cluster "${String(cluster.name)}" in ${where} has no valid server URL`);
  }
  return {
    cluster: {
      name: 'cluster',
      server,
      // client-node refuses plain HTTP, which `kubectl proxy` speaks, unless this is set.
      skipTLSVerify: cluster.fields['insecure-skip-tls-verify'] === true || server.startsWith('http:'),
      caData: asText(cluster.fields['certificate-authority-data']),
      caFile: cluster.path(cluster.fields['certificate-authority']),
      tlsServerName: asText(cluster.fields['tls-server-name']),
      proxyUrl: asText(cluster.fields['proxy-url']),
    },
    user: {
      name: 'user',
      token: asText(credentials.token)?.trim(),
      username: asText(credentials.username),
      password: asText(credentials.password),
      certData: asText(credentials['client-certificate-data']),
      certFile: user?.path(credentials['client-certificate']),
      keyData: asText(credentials['client-key-data']),
      keyFile: user?.path(credentials['client-key']),
      authProvider: credentials['auth-provider'],
      impersonateUser: asText(credentials.as),
      exec: asText(exec.command) && {
        ...exec,
        command: /[/\\]/.test(exec.command as string) ? user?.path(exec.command) : exec.command,
        env: [...asRecords(exec.env), { name: 'KUBERNETES_EXEC_INFO', value: execInfo(exec, server) }],
      },
    },
    tokenFile: user?.path(credentials.tokenFile),
    impersonateGroups: asStrings(credentials['as-groups']),
    namespace: asText(context.namespace),
  };
}

/** Plugins read the protocol version from this, and that they must not prompt. */
function execInfo(exec: JsonRecord, server: string): string {
  const cluster = exec.provideClusterInfo === true ? { server } : undefined;
  return JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } });
}

function serviceAccountConfig(env: NodeJS.ProcessEnv): ClusterConfig {
  const host = env.KUBERNETES_SERVICE_HOST ?? '';
  const folder = asText(env.KYGRAPH_SERVICE_ACCOUNT_DIR) ?? SERVICE_ACCOUNT;
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT ?? '443'}`;
  return tokenConfig({ server, caFile: join(folder, 'ca.crt') }, { tokenFile: join(folder, 'token') });
}

/** A server and a bearer token, with no kubeconfig behind them. */
export function tokenConfig(
  cluster: { readonly server: string; readonly caFile: string },
  { token, tokenFile }: { readonly token?: string; readonly tokenFile?: string },
): ClusterConfig {
  return {
    cluster: { name: 'cluster', skipTLSVerify: false, ...cluster },
    user: { name: 'user', token },
    tokenFile,
    impersonateGroups: [],
    namespace: undefined,
  };
}
