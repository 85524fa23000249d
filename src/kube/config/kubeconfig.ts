import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Cluster, User } from '@kubernetes/client-node';
import { type Document, parseDocument } from 'yaml';
import { mistakeAt } from '../../formats/yaml-mistakes.js';
import { SetupError } from '../../runtime/errors.js';
import { asRecord, asRecords, asText, isRecord, type JsonRecord } from '../../runtime/json.js';
import { readTextFile } from '../../runtime/text-file.js';
import { isLoopbackUrl, parseProxy, PROXY_FORM } from '../client/proxy.js';
import { type ExecConfig, INTERACTIVE_MODES } from './exec-plugin.js';
import { Fields } from './kubeconfig-fields.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** One context of a kubeconfig, with every path made absolute. Beside `cluster` and `user` is what client-node drops. */
export interface ClusterConfig {
  /** Its name. A Pod's service account has none. */
  readonly context?: string | undefined;
  readonly cluster: Cluster;
  readonly user: User;
  readonly tokenFile?: string | undefined;
  readonly impersonation?: Impersonation | undefined;
  readonly exec?: ExecConfig | undefined;
  /** These two are only passed on to a plugin: kygraph never asks for compression. */
  readonly execExtension?: unknown;
  readonly disableCompression?: boolean;
  readonly namespace?: string | undefined;
  readonly source: ConfigSource;
}

export interface Impersonation {
  readonly user: string;
  readonly uid: string | undefined;
  readonly groups: readonly string[];
  readonly extra: Readonly<Record<string, readonly string[]>>;
}

export interface ConfigSource {
  /** How a message names the cluster and the user. */
  readonly cluster: string;
  readonly user: string;
  /** Where refreshed tokens are saved. */
  readonly userFile?: string | undefined;
  readonly userName?: string | undefined;
}

export interface ConfigChoice {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

interface ConfigFile {
  readonly path: string;
  readonly document: Document;
  readonly content: JsonRecord;
}

export function runsInCluster(env: NodeJS.ProcessEnv = process.env): boolean {
  return Boolean(env.KUBERNETES_SERVICE_HOST);
}

const candidatesOf = (env: NodeJS.ProcessEnv): string[] =>
  asText(env.KUBECONFIG)?.split(delimiter).filter(Boolean) ?? [join(homedir(), '.kube', 'config')];

function readConfigFiles({ kubeconfig }: ConfigChoice, env: NodeJS.ProcessEnv): ConfigFile[] {
  return (kubeconfig ? [kubeconfig] : candidatesOf(env).filter((path) => existsSync(path))).map(readConfigFile);
}

const noKubeconfig = (env: NodeJS.ProcessEnv): SetupError =>
  new SetupError(
    `no kubeconfig at ${candidatesOf(env).join(', ')}; pass --kubeconfig, or run "kygraph demo" to try it without a cluster`,
  );

/** Looks where kubectl looks: the flag, `KUBECONFIG`, `~/.kube/config`, then a Pod's service account. */
export function loadClusterConfig(choice: ConfigChoice, env: NodeJS.ProcessEnv = process.env): ClusterConfig {
  const files = readConfigFiles(choice, env);
  if (files.length > 0) return selectContext(files, choice.context);
  if (runsInCluster(env) && !choice.context) return serviceAccountConfig(env);
  throw noKubeconfig(env);
}

export interface KubeContext {
  readonly name: string;
  readonly isCurrent: boolean;
  /** Throws `SetupError`, which is no concern of the other contexts. */
  readonly load: () => ClusterConfig;
}

/** Every context, by name. Their plugins cannot share one terminal's input, so none is given it. */
export function listContexts(choice: ConfigChoice, env: NodeJS.ProcessEnv = process.env): KubeContext[] {
  const files = readConfigFiles(choice, env);
  if (files.length === 0) throw noKubeconfig(env);
  const names = files.flatMap(({ content }) => asRecords(content.contexts).map(({ name }) => String(name)));
  const load = (name: string): ClusterConfig => {
    const config = selectContext(files, name);
    if (config.exec?.interactiveMode === 'Always')
      throw new SetupError(`the credential plugin ${config.exec.command} needs a terminal to itself; use --context`);
    return { ...config, exec: config.exec && { ...config.exec, interactiveMode: 'Never' } };
  };
  const current = currentContextOf(files);
  return [...new Set(names)].sort().map((name) => ({ name, isCurrent: name === current, load: () => load(name) }));
}

function currentContextOf(files: readonly ConfigFile[]): string | undefined {
  return files
    .map(({ content }) => content['current-context'])
    .find(Boolean)
    ?.toString();
}

export function readConfigFile(path: string): ConfigFile {
  const text = readTextFile(path, 'kubeconfig');
  const document = parseDocument(text, { merge: true, uniqueKeys: false });
  // The parser's message quotes the line, which may hold a token.
  const error = document.errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
  const line = error?.linePos?.[0].line ?? 1;
  if (error) throw new SetupError(`${path}:${line}: ${mistakeAt(text, line) ?? 'the kubeconfig is not valid YAML'}`);
  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch {
    throw new SetupError(`${path}: the kubeconfig has a YAML alias that cannot be resolved`);
  }
  if (!isRecord(content)) throw new SetupError(`${path} is not a kubeconfig`);
  return { path, document, content };
}

/** As with kubectl, the first file to define a name wins. */
function selectContext(files: readonly ConfigFile[], chosen: string | undefined): ClusterConfig {
  const where = files.map(({ path }) => path).join(', ');
  const find = (kind: string, name: unknown): Fields => {
    const all = files.flatMap(({ path, content }) => asRecords(content[`${kind}s`]).map((entry) => ({ path, entry })));
    const found = all.find(({ entry }) => String(entry.name) === String(name));
    if (found) return new Fields(asRecord(found.entry[kind]), `${kind} "${String(name)}" in ${found.path}`, found.path);
    const known = all.map(({ entry }) => String(entry.name)).join(', ') || 'none';
    throw new SetupError(`no ${kind} named "${String(name)}" in ${where} (it has: ${known})`);
  };

  const name = chosen ?? currentContextOf(files);
  if (!name) throw new SetupError(`${where} sets no current context; choose one with --context`);
  const context = find('context', name);
  const clusterFields = find('cluster', context.values.cluster);
  const cluster = readCluster(clusterFields);
  const user = context.values.user ? find('user', context.values.user) : new Fields({}, 'the user', '');
  const server = new URL(cluster.server);
  // kubectl sends no credentials over plain HTTP. On loopback they cross no network.
  const isPrivate = server.protocol === 'https:' || (isLoopbackUrl(server) && !cluster.proxyUrl);
  const extension = clusterFields.children('extensions').find(({ values }) => values.name === EXEC_EXTENSION);
  return {
    context: name,
    cluster,
    ...(isPrivate ? readCredentials(user) : { user: { name: 'user' } }),
    impersonation: readImpersonation(user),
    execExtension: extension?.values.extension,
    disableCompression: clusterFields.flag('disable-compression'),
    namespace: context.text('namespace'),
    source: {
      cluster: clusterFields.owner,
      user: user.owner,
      userFile: user.file,
      userName: String(context.values.user),
    },
  };
}

function readCluster(fields: Fields): Cluster {
  const written = fields.text('server')?.trim() ?? '';
  const server = written.includes('://') ? written : `https://${written}`;
  if (!/^https?:\/\//i.test(server) || !URL.canParse(server))
    throw new SetupError(`${fields.owner} has no valid server URL`);
  const cluster = {
    name: 'cluster',
    server,
    skipTLSVerify: fields.flag('insecure-skip-tls-verify'),
    caData: fields.text('certificate-authority-data'),
    caFile: fields.path('certificate-authority'),
    tlsServerName: fields.text('tls-server-name'),
    proxyUrl: fields.text('proxy-url'),
  };
  if (cluster.proxyUrl && !parseProxy(cluster.proxyUrl)) throw fields.fault('proxy-url', `is not ${PROXY_FORM}`);
  if (cluster.skipTLSVerify && (cluster.caData ?? cluster.caFile))
    throw fields.fault('insecure-skip-tls-verify', 'cannot go with a certificate authority; remove one of them');
  return cluster;
}

function readCredentials(fields: Fields): Pick<ClusterConfig, 'user' | 'tokenFile' | 'exec'> {
  const [exec, authProvider] = [fields.child('exec'), fields.child('auth-provider')];
  if (exec && authProvider) throw fields.fault('exec', 'cannot go with an auth-provider; remove one of them');
  return {
    user: {
      name: 'user',
      token: fields.text('token'),
      username: fields.text('username'),
      password: fields.text('password'),
      certData: fields.text('client-certificate-data'),
      certFile: fields.path('client-certificate'),
      keyData: fields.text('client-key-data'),
      keyFile: fields.path('client-key'),
      authProvider: authProvider?.values,
    },
    tokenFile: fields.path('tokenFile'),
    exec: exec && readExec(exec),
  };
}

function readExec(fields: Fields): ExecConfig {
  const written = fields.text('command');
  const command = written && /[/\\]/.test(written) ? fields.path('command') : written;
  if (!command) throw fields.fault('command', 'is missing');
  const mode = fields.text('interactiveMode') ?? 'IfAvailable';
  const interactiveMode = INTERACTIVE_MODES.find((known) => known === mode);
  if (!interactiveMode) throw fields.fault('interactiveMode', `must be one of ${INTERACTIVE_MODES.join(', ')}`);
  const env = fields.children('env').map((variable): [string, string] => {
    const name = variable.text('name');
    if (!name) throw variable.fault('name', 'is missing');
    return [name, variable.text('value') ?? ''];
  });
  return {
    apiVersion: fields.text('apiVersion'),
    command,
    args: fields.texts('args'),
    env: Object.fromEntries(env),
    installHint: fields.text('installHint'),
    provideClusterInfo: fields.flag('provideClusterInfo'),
    interactiveMode,
  };
}

function readImpersonation(fields: Fields): Impersonation | undefined {
  const [user, uid, groups] = [fields.text('as'), fields.text('as-uid'), fields.texts('as-groups')];
  const extras = fields.child('as-user-extra');
  const extra = Object.fromEntries(Object.keys(extras?.values ?? {}).map((key) => [key, extras?.texts(key) ?? []]));
  const given = { as: [user], 'as-uid': [uid], 'as-groups': groups, 'as-user-extra': Object.values(extra).flat() };
  for (const [name, values] of Object.entries(given)) {
    if (/\p{Cc}/u.test(values.join())) throw fields.fault(name, 'holds a line break or another control character');
    // To go on would be to act with the user's own, wider rights.
    if (!user && values.some(Boolean)) throw fields.fault(name, 'needs "as", the user to impersonate');
  }
  return user ? { user, uid, groups, extra } : undefined;
}

function serviceAccountConfig(env: NodeJS.ProcessEnv): ClusterConfig {
  const host = env.KUBERNETES_SERVICE_HOST ?? '';
  const folder = asText(env.KYGRAPH_SERVICE_ACCOUNT_DIR) ?? SERVICE_ACCOUNT;
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT ?? '443'}`;
  const namespaceFile = join(folder, 'namespace');
  const mounted = existsSync(namespaceFile) ? readTextFile(namespaceFile, 'namespace file').trim() : undefined;
  return {
    ...tokenConfig({ server, caFile: join(folder, 'ca.crt') }, { tokenFile: join(folder, 'token') }),
    namespace: asText(env.POD_NAMESPACE) ?? asText(mounted),
  };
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
    source: { cluster: 'the cluster', user: 'the service account' },
  };
}
