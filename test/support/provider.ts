import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { SignJWT } from 'jose';
import OidcProvider from 'oidc-provider';
import { certificatesFor } from './findings.js';
import { listen } from './loopback.js';

const SECRET = 'a secret, with a : and a %';

/** A real OpenID provider on loopback. Its pages take any name, and load nothing from elsewhere. */
export async function startProvider(roots) {
  const { ca, cert, key } = certificatesFor(1);
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-provider-'));
  const save = (name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
  const [caFile, secretFile] = [save('ca.pem', ca), save('secret', `${SECRET}\n`)];
  const keyFile = save('session-key', randomBytes(32));
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const listener = await listen(
    (request, response) => void serve(request, response),
    https.createServer({ cert, key }),
  );
  const issuer = `https://127.0.0.1:${listener.port}`;
  /** Tests change the first three. The rest is what the provider has done. */
  const state = { idTokenSeconds: 3600, groups: [], alter: undefined, issued: [], grants: [], revoked: 0 };

  const provider = new OidcProvider(issuer, {
    clients: ['kubernetes', 'other'].map((id) => ({
      client_id: id,
      client_secret: SECRET,
      redirect_uris: roots.map((root) => `${root}/auth/callback`),
      grant_types: ['authorization_code', 'refresh_token'],
    })),
    jwks: { keys: [{ ...privateKey.export({ format: 'jwk' }), kid: 'only' }] },
    cookies: { keys: ['of the tests'] },
    claims: { openid: ['sub'], groups: ['groups'] },
    conformIdTokenClaims: false,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, groups: state.groups }) }),
    features: {
      devInteractions: { enabled: false },
      revocation: { enabled: true },
      rpInitiatedLogout: { logoutSource: (context) => (context.body = 'Sign out?') },
    },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    renderError: (context, { error }) => (context.body = error),
    ttl: {
      IdToken: () => state.idTokenSeconds,
      ...Object.fromEntries(
        ['AccessToken', 'RefreshToken', 'Grant', 'Session', 'Interaction'].map((name) => [name, 3600]),
      ),
    },
  });
  const sign = (claims) => new SignJWT(claims).setProtectedHeader({ alg: 'RS256', kid: 'only' }).sign(privateKey);
  provider.use(async (context, next) => {
    await next();
    const { body, oidc } = context;
    if (oidc?.route === 'revocation') state.revoked++;
    if (!body?.id_token) return;
    const claims = JSON.parse(Buffer.from(body.id_token.split('.')[1], 'base64url').toString());
    if (state.alter) body.id_token = await sign({ ...claims, ...state.alter });
    state.grants.push(oidc.params.grant_type);
    state.issued.push(body.id_token, body.access_token, body.refresh_token);
    state.grantId = oidc.entities.Grant.jti;
  });
  const answer = provider.callback();

  async function serve(request, response) {
    if (!request.url.startsWith('/interaction/')) return answer(request, response);
    if (request.method === 'GET')
      return response
        .writeHead(200, { 'content-type': 'text/html' })
        .end('<form method=post><input name=user aria-label=User></form>');
    const accountId = new URLSearchParams(await text(request)).get('user');
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  return {
    issuer,
    ca,
    state,
    apiServerFlags: [
      `--oidc-issuer-url=${issuer}`,
      '--oidc-client-id=kubernetes',
      `--oidc-ca-file=${caFile}`,
      '--oidc-username-prefix=oidc:',
    ],
    /** For a kygraph at one of `roots`. */
    flagsFor: (root, client = 'kubernetes') => [
      ...['--oidc-issuer', issuer, '--oidc-client-id', client, '--oidc-client-secret-file', secretFile],
      ...['--oidc-ca-file', caFile, '--public-url', root, '--session-key-file', keyFile],
    ],
    /** An ID token with the provider's signature. */
    tokenWith: (claims) =>
      sign({ iss: issuer, aud: 'kubernetes', exp: Math.floor(Date.now() / 1000) + 600, ...claims }),
    /** As an administrator would, of the latest sign-in. */
    withdraw: async () => (await provider.Grant.find(state.grantId)).destroy(),
    stop() {
      listener.close();
      rmSync(folder, { recursive: true });
    },
  };
}
