import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { errorCode } from '../../runtime/errors.js';
import { CredentialsError } from '../errors.js';
import { certificatesIn } from './certificates.js';
import type { ClusterConfig } from './kubeconfig.js';

/** A pair of fields such as `client-key` and `client-key-data`, of which the second wins. */
interface FileOrData {
  readonly field: string;
  readonly owner: string;
  readonly file: string | undefined;
  readonly data?: string | undefined;
}

/** Some content, and the words by which a message names where it came from. */
export interface Named {
  readonly content: string;
  readonly name: string;
}

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

function read({ field, owner, file, data }: FileOrData): Named | undefined {
  if (data) return { content: Buffer.from(data, 'base64').toString(), name: `${field}-data of ${owner}` };
  if (!file) return undefined;
  const name = `${field} ${file} of ${owner}`;
  try {
    return { content: new TextDecoder().decode(readFileSync(file)), name };
  } catch (error) {
    throw new CredentialsError(`${name} could not be opened (${errorCode(error) ?? 'unknown error'})`);
  }
}

function readCertificates({ content, name }: Named): [string, ...string[]] {
  const [first, ...others] = certificatesIn(content);
  if (!first) throw new CredentialsError(`${name} is damaged: it holds no PEM certificate that can be read`);
  return [first, ...others];
}

export function readAuthorities(source: FileOrData): string[] | undefined {
  const found = read(source);
  return found && readCertificates(found);
}

export function readClusterAuthorities({ cluster, source }: ClusterConfig): string[] | undefined {
  const owner = source.cluster;
  return readAuthorities({ field: 'certificate-authority', owner, file: cluster.caFile, data: cluster.caData });
}

export function checkKeyPair(cert: Named, key: Named): KeyPair {
  const chain = readCertificates(cert);
  let isPair: boolean;
  try {
    isPair = new X509Certificate(chain[0]).checkPrivateKey(createPrivateKey(key.content));
  } catch {
    throw new CredentialsError(`${key.name} is damaged: it holds no unencrypted PEM key that can be read`);
  }
  if (!isPair) throw new CredentialsError(`${key.name} does not belong to the certificate`);
  return { cert: chain.join(''), key: key.content };
}

export function readClientKeyPair({ user, source: { user: owner } }: ClusterConfig): KeyPair | undefined {
  const cert = read({ field: 'client-certificate', owner, file: user.certFile, data: user.certData });
  if (!cert) return undefined;
  const key = read({ field: 'client-key', owner, file: user.keyFile, data: user.keyData });
  if (!key) throw new CredentialsError(`${owner} has a client certificate, but no client-key or client-key-data`);
  return checkKeyPair(cert, key);
}

export function bearer({ content, name }: Named): string {
  const token = content.trim();
  if (!/^[ -~]+$/.test(token)) throw new CredentialsError(`${name} is damaged: a token is one line of ASCII`);
  return `Bearer ${token}`;
}

/** The `Authorization` that the kubeconfig itself gives. As for kubectl, `token` stands in while `tokenFile` cannot be read. */
export function readAuthorization({ user, tokenFile, source: { user: owner } }: ClusterConfig): string | undefined {
  try {
    const found = read({ field: 'tokenFile', owner, file: tokenFile });
    if (found) return bearer(found);
  } catch (error) {
    if (!user.token) throw error;
  }
  if (user.token) return bearer({ content: user.token, name: `token of ${owner}` });
  return user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
}

export function impersonationHeaders({ impersonation }: ClusterConfig): OutgoingHttpHeaders {
  if (!impersonation) return {};
  const { user, uid, groups, extra } = impersonation;
  const escape = (key: string): string =>
    encodeURIComponent(key).replace(/[()]/g, (bracket) => `%${bracket.charCodeAt(0).toString(16)}`);
  const headers: (readonly [string, readonly string[]])[] = [
    ['Impersonate-User', [user]],
    ['Impersonate-Uid', uid ? [uid] : []],
    ['Impersonate-Group', groups],
    ...Object.entries(extra).map(([key, values]) => [`Impersonate-Extra-${escape(key)}`, values] as const),
  ];
  // Node writes a header as Latin-1, and the API server reads it as UTF-8.
  const asBytes = (value: string): string => Buffer.from(value).toString('latin1');
  return Object.fromEntries(
    headers.filter(([, values]) => values.length > 0).map(([name, values]) => [name, values.map(asBytes)]),
  );
}
