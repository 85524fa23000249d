import type { RequestOptions } from 'node:https';
import type { Clock } from '../../runtime/clock.js';
import { asRecord, asText, type JsonRecord } from '../../runtime/json.js';
import { CredentialsError } from '../errors.js';
import { type IssuedCredential, runExecPlugin } from './exec-plugin.js';
import type { ClusterConfig } from './kubeconfig.js';
import { OidcProvider } from './oidc.js';
import { readClusterAuthorities } from './request-options.js';

/** A user's `exec` or `auth-provider`. */
export interface CredentialIssuer {
  /** For messages. */
  readonly name: string;
  /** Each call asks afresh. It throws `CredentialsError`. */
  issue(signal: AbortSignal): Promise<IssuedCredential>;
}

/** As with kubectl, a token or a password in the kubeconfig wins over either, and a client certificate over a plugin. */
export function issuerOf(
  config: ClusterConfig,
  clock: Clock,
  warn: (message: string) => void,
): CredentialIssuer | undefined {
  const { user, exec, tokenFile } = config;
  if (user.token ?? tokenFile ?? user.username) return undefined;
  if (exec && !(user.certFile ?? user.certData)) {
    const name = `the credential plugin ${exec.command}`;
    return { name, issue: (signal) => runExecPlugin(exec, clusterInfo(config), clock, signal) };
  }
  if (!user.authProvider) return undefined;
  const provider = asText(asRecord(user.authProvider).name) ?? '';
  const name = `the auth-provider "${provider}" of ${config.source.user}`;
  if (provider !== 'oidc') return { name, issue: () => askClientNode(config, name) };
  const oidc = new OidcProvider(config, clock, warn);
  return { name, issue: (signal) => oidc.issue(signal) };
}

/** What `provideClusterInfo` tells a plugin. */
function clusterInfo(config: ClusterConfig): JsonRecord {
  const { cluster, execExtension, disableCompression } = config;
  const authorities = readClusterAuthorities(config)?.join('');
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': authorities && Buffer.from(authorities).toString('base64'),
    'proxy-url': cluster.proxyUrl,
    'disable-compression': disableCompression || undefined,
    config: execExtension ?? null,
  };
}

/** For `gcp` and `azure`. client-node is loaded only here, since it takes half a second and 45 MiB. */
async function askClientNode({ cluster, user }: ClusterConfig, name: string): Promise<IssuedCredential> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser({ name: cluster.name, server: cluster.server, skipTLSVerify: true }, user);
  const options: RequestOptions = {};
  // Its errors can quote a token.
  await kubeConfig.applyToHTTPSOptions(options).catch(() => undefined);
  const token = asText(asRecord(options.headers).Authorization)?.replace(/^Bearer /, '');
  if (!token) throw new CredentialsError(`${name} gave no token`);
  return { token, expiresAt: Infinity };
}
