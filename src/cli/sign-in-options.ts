import { randomBytes } from 'node:crypto';
import { certificatesIn } from '../kube/config/certificates.js';
import { SetupError } from '../runtime/errors.js';
import { readFileOrExplain, readTextFile } from '../runtime/text-file.js';
import type { SignInOptions } from '../server/sign-in/sign-in.js';
import type { SignInFlags } from './flags.js';

const SHORTEST_KEY = 32;

/** Undefined without `--oidc-issuer`. */
export function signInOptionsOf(flags: SignInFlags): SignInOptions | undefined {
  const { oidcIssuer: issuer, oidcClientId: clientId, publicUrl: root, oidcCaFile, sessionKeyFile } = flags;
  const { oidcClientSecretFile: secretFile, oidcScope } = flags;
  if (![issuer, clientId, root, oidcCaFile, sessionKeyFile, secretFile, oidcScope].some(Boolean)) return undefined;
  if (!issuer || !clientId || !root)
    throw new SetupError('sign-in needs all of --oidc-issuer, --oidc-client-id and --public-url');
  const ca = oidcCaFile ? certificatesIn(readTextFile(oidcCaFile, 'certificate authority')) : undefined;
  if (ca?.length === 0) throw new SetupError('--oidc-ca-file holds no PEM certificate that can be read');
  const clientSecret = secretFile ? readTextFile(secretFile, 'client secret file').trim() : undefined;
  if (clientSecret === '') throw new SetupError('--oidc-client-secret-file is empty');
  // Not the client's secret, which is often in everyone's kubeconfig.
  const secret = sessionKeyFile ? readFileOrExplain(sessionKeyFile, 'session key file') : randomBytes(SHORTEST_KEY);
  if (secret.length < SHORTEST_KEY)
    throw new SetupError(`--session-key-file needs ${SHORTEST_KEY} bytes at least, as from: openssl rand -hex 32`);
  const scopes = oidcScope?.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
  return { issuer, clientId, clientSecret, scopes, ca, root, secret };
}
