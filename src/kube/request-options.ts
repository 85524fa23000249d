import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import type { ClusterConfig } from './kubeconfig.js';

export type OptionsReader = () => Promise<RequestOptions>;

function fileOrData(file: string | undefined, data: string | undefined): Buffer | undefined {
  if (file) return readFileSync(file);
  return data ? Buffer.from(data, 'base64') : undefined;
}

function staticOptions({ cluster, user }: ClusterConfig): RequestOptions {
  return {
    ...(cluster.skipTLSVerify ? { rejectUnauthorized: false } : {}),
    servername: cluster.tlsServerName,
    ca: fileOrData(cluster.caFile, cluster.caData),
    cert: fileOrData(user.certFile, user.certData),
    key: fileOrData(user.keyFile, user.keyData),
    auth: user.username && `${user.username}:${user.password ?? ''}`,
    headers: {
      ...(user.impersonateUser ? { 'Impersonate-User': user.impersonateUser } : {}),
      ...(user.token ? { Authorization: `Bearer ${user.token}` } : {}),
    },
  };
}

/**
 * Reads a kubeconfig's TLS options and credentials. client-node is loaded only for a plugin or a proxy, since it takes
 * half a second and 45 MiB. It remembers a plugin's token for as long as the reader lasts.
 */
export function optionsReader(config: ClusterConfig): OptionsReader {
  const { cluster, user } = config;
  if (!user.exec && !user.authProvider && !cluster.proxyUrl) return () => Promise.resolve(config).then(staticOptions);
  const loading = import('@kubernetes/client-node/dist/config.js').then(({ KubeConfig }) => {
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromClusterAndUser(cluster, user);
    return kubeConfig;
  });
  return async () => {
    const options: RequestOptions = {};
    await (await loading).applyToHTTPSOptions(options);
    return options;
  };
}
