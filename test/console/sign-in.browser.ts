import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../src/sandbox/control-plane.js';
import { startCluster } from '../support/cluster.js';
import { ARN, inertPolicy, membersFile } from '../support/fleet.js';
import { startKygraph } from '../support/kygraph.js';
import { rule } from '../support/objects.js';
import { startProvider } from '../support/provider.js';
import { button, connection, shows, useBrowser } from './browser.js';
import { startIngress } from './ingress.js';

let provider, cluster, kygraph, replica, ingress, roots;
const open = useBrowser();
const portOf = (root) => ['--port', new URL(root).port];

beforeAll(async () => {
  let turn = 0;
  // Two replicas, which take requests in turn, under a prefix.
  ingress = await startIngress('/tools/kygraph', () => [kygraph, replica][turn++ % 2].url);
  roots = [ingress.url, `http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  provider = await startProvider(roots);
  cluster = await startCluster({ apiServerFlags: provider.apiServerFlags });
  await cluster.apply(inertPolicy('first'));
  await cluster.grant({ name: 'oidc:reader' }, [rule(['list', 'watch'], ['*'], '*')]);
  const flags = [...provider.flagsFor(ingress.url), '--log-level', 'debug'];
  [kygraph, replica] = await Promise.all([0, 1].map(() => startKygraph(cluster.kubeconfig, flags)));
  // The API server reads the provider's keys some seconds after its start.
  const client = cluster.clientFor({ token: await provider.tokenWith({ sub: 'reader' }) });
  await vi.waitUntil(() => client.get('/api').catch(() => false), { timeout: 60_000, interval: 250 });
});
afterAll(async () => {
  ingress?.close();
  await Promise.all([kygraph?.stop(), replica?.stop()]);
  await cluster?.stop();
  provider?.stop();
});
beforeEach(
  () => void Object.assign(provider.state, { idTokenSeconds: 3600, groups: [], alter: undefined, grants: [] }),
);

const visit = (url) => open(url, { ignoreHTTPSErrors: true, alsoAt: provider.issuer });

async function signInAs(user, url) {
  const page = await visit(url);
  await button(page, 'Sign in with your provider').click();
  await page.getByLabel('User').fill(user);
  await page.keyboard.press('Enter');
  return page;
}

const refusalIn = async (page) => (await page.getByText(/^Sign-in was refused/).textContent()).split('\n')[0];

test("RBAC decides on the user's ID token, which no address, log, script or storage ever has", async () => {
  // Enough to need more than one cookie.
  provider.state.groups = Array.from({ length: 100 }, (_, index) => `a-group-with-a-long-name-${index}`);
  const page = await signInAs('reader', `${ingress.url}/#/policies`);
  await page.getByRole('row', { name: 'first' }).waitFor();
  await shows(page, 'oidc:reader');
  await connection(page, 'Live');
  expect(page.url()).toBe(`${ingress.url}/#/policies`);
  const asked = new URL(page.addresses.find((address) => address.includes('code_challenge')));
  expect(asked.searchParams.get('code_challenge_method')).toBe('S256');

  const cookies = (await page.context().cookies()).filter(({ name }) => name.startsWith('kygraph'));
  expect(cookies.map(({ httpOnly, sameSite, path }) => [httpOnly, sameSite, path])).toEqual(
    Array(2).fill([true, 'Lax', '/tools/kygraph']),
  );
  const inPage = await page.evaluate(async () => {
    const session = await (await fetch('session')).text();
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie, session]);
  });
  const everywhere = JSON.stringify([inPage, page.addresses, cookies, kygraph.output, replica.output]);
  expect(provider.state.issued.filter((token) => everywhere.includes(token.slice(-20)))).toEqual([]);

  const stranger = await signInAs('stranger', `${ingress.url}/#/policies`);
  await shows(stranger, 'oidc:stranger');
  await shows(stranger, /may not list|may see/);
  expect(await stranger.getByRole('row', { name: 'first' }).count()).toBe(0);
});

test('the token is renewed unseen, until the provider withdraws its grant', async () => {
  provider.state.idTokenSeconds = 8;
  const page = await signInAs('reader', `${ingress.url}/#/policies`);
  await connection(page, 'Live');
  await expect.poll(() => provider.state.grants.length, { timeout: 60_000 }).toBeGreaterThanOrEqual(3);
  expect(provider.state.grants.slice(0, 3)).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);
  await cluster.apply(inertPolicy('later'));
  await page.getByRole('row', { name: 'later' }).waitFor();
  await connection(page, 'Live');

  await provider.withdraw();
  await shows(page, 'Your sign-in has expired, and cannot be renewed: the identity provider refused (invalid_grant)');
  await button(page, 'Sign in with your provider').waitFor();
});

test('signing out revokes the refresh token, and a copy of the cookies no longer works there', async () => {
  const page = await signInAs('reader', `${ingress.url}/`);
  await shows(page, 'oidc:reader');
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join('; ');
  const ask = async ({ url }, headers = {}) =>
    (await fetch(`${url}/graphql?query={__typename}`, { headers: { cookie, ...headers } })).status;
  expect([await ask(kygraph), await ask(replica)]).toEqual([200, 200]);
  expect(await ask(kygraph, { origin: 'https://elsewhere.example' })).toBe(403);
  expect(await ask(kygraph, { cookie: cookie.replace(/(session-0=.{60})./, '$1~') })).toBe(401);

  const { revoked } = provider.state;
  await button(page, 'Sign out').click();
  await page.getByRole('link', { name: 'Sign out of the provider too' }).waitFor();
  expect(provider.state.revoked).toBe(revoked + 1);
  expect([await ask(kygraph), await ask(replica)]).toContain(401);
  await page.reload();
  await button(page, 'Sign in with your provider').waitFor();
});

test.each([
  [{ exp: 1_700_000_000 }, 'the ID token has expired', 'it expired at 2023-11-14T22:13:20Z.'],
  [{ aud: 'other' }, 'the ID token is for another audience than this client', 'it is for another audience.'],
])('a token with %j is refused, from the provider or pasted', async (claims, atSignIn, byCluster) => {
  provider.state.alter = claims;
  const page = await signInAs('reader', `${ingress.url}/`);
  expect(await refusalIn(page)).toBe(`Sign-in was refused: ${atSignIn}.`);
  await page.goto(`${ingress.url}/`);
  await page.getByText('Use a token instead').click();
  await page.getByLabel('Token').fill(await provider.tokenWith({ sub: 'reader', ...claims }));
  await page.keyboard.press('Enter');
  await shows(page, `The cluster does not accept this token: ${byCluster}`);
});

test('a client that the API server does not trust signs in, and is told why it sees nothing', async () => {
  const other = await startKygraph(cluster.kubeconfig, [...provider.flagsFor(roots[1], 'other'), ...portOf(roots[1])]);
  onTestFinished(() => other.stop());
  await shows(
    await signInAs('reader', other.url),
    'The cluster does not accept this token: it is for another audience.',
  );
});

test("a forged state is refused, and so is another browser's code", async () => {
  const forger = await visit(`${ingress.url}/auth/sign-in`);
  // The provider's answer is taken before it reaches kygraph.
  const { request } = forger.context();
  const posted = await request.post(forger.url(), { form: { user: 'stranger' }, maxRedirects: 0 });
  const callback = (await request.get(posted.headers().location, { maxRedirects: 0 })).headers().location;
  const victim = await visit(`${ingress.url}/auth/sign-in`);
  const own = new URL(victim.addresses.find((address) => address.includes('state='))).searchParams.get('state');

  for (const url of [callback, callback.replace(/state=[^&]+/, 'state=forged'), `${ingress.url}/auth/callback`]) {
    expect((await victim.goto(url)).status()).toBe(400);
    expect(await refusalIn(victim)).toContain('its state is not that of a sign-in begun in this browser');
  }
  // With the victim's own state, PKCE is what stands in the way.
  await victim.goto(callback.replace(/state=[^&]+/, `state=${own}`));
  expect(await refusalIn(victim)).toContain('the identity provider refused (invalid_grant)');
  expect(provider.state.grants).toEqual([]);
});

test('a link that would lead to another site is refused', async () => {
  const page = await visit(`${ingress.url}/`);
  const { origin } = new URL(ingress.url);
  for (const next of [
    'https://elsewhere.example/',
    '//elsewhere.example',
    '/\\elsewhere.example',
    '\t//elsewhere.example',
    `${origin}@elsewhere.example/tools/kygraph/`,
    `blob:${origin}/tools/kygraph/`,
    'javascript:alert(1)',
    '/tools/kygraph/../another-app',
    '/tools/kygraph-2/',
  ]) {
    expect((await page.goto(`${ingress.url}/auth/sign-in?next=${encodeURIComponent(next)}`)).status()).toBe(400);
    expect(await refusalIn(page)).toBe('Sign-in was refused: the link would lead to another site afterwards.');
  }
});

test('one sign-in at a hub serves each member that takes it, live', async () => {
  const members = [
    { name: ARN, url: kygraph.url },
    { name: 'apart', url: replica.url, signIn: false },
  ];
  const flags = ['--members', membersFile(cluster.plane.folder, members), ...provider.flagsFor(roots[2])];
  const hub = await startKygraph(undefined, [...flags, ...portOf(roots[2])]);
  onTestFinished(() => hub.stop());
  const page = await signInAs('reader', hub.url);
  await shows(page.getByRole('listitem', { name: 'apart' }), 'with a token of that cluster');
  await page.getByRole('link', { name: ARN }).click();
  await shows(page, 'oidc:reader');
  await connection(page, 'Live');
  await page.getByRole('combobox', { name: 'Cluster' }).selectOption('apart');
  await shows(page, 'Send a Kubernetes token');
});
