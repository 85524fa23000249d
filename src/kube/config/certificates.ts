import { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { rootCertificates } from 'node:tls';

/** The certificates in PEM text that can be read. Node would pass over damage in silence, and then trust nothing. */
export function certificatesIn(pem: Buffer | string): string[] {
  const blocks = pem.toString().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.flatMap((block) => {
    try {
      return [new X509Certificate(block).toString()];
    } catch {
      return [];
    }
  });
}

let authorities: string[] | undefined;

/** Node's authorities with those of `SSL_CERT_FILE` and `SSL_CERT_DIR`, which kubectl trusts. Undefined if neither is set. */
export function defaultAuthorities(): string[] | undefined {
  const { SSL_CERT_FILE = '', SSL_CERT_DIR = '', NODE_EXTRA_CA_CERTS = '' } = process.env;
  if (authorities ?? !(SSL_CERT_FILE || SSL_CERT_DIR)) return authorities;
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...SSL_CERT_DIR.split(delimiter)]
    .filter((path) => existsSync(path))
    .flatMap((path) => (statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path]));
  const found = files.flatMap((file) => {
    try {
      return certificatesIn(readFileSync(file));
    } catch {
      // Go also passes over what it cannot read there.
      return [];
    }
  });
  return (authorities = [...new Set([...rootCertificates, ...found])]);
}
