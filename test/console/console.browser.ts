import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inParallel } from '../support/cluster.js';
import { useKygraph } from '../support/fixture.js';
import { startKygraph } from '../support/kygraph.js';
import { configMap, entry, expiring, hashing, namespace, policy, request, rule, TTL } from '../support/objects.js';
import { button, column, connection, dialog, shows, signIn, useBrowser } from './browser.js';
import { crowdName, startCrowded } from './crowd.js';
import { FINDINGS } from '../support/findings.js';
import { startIngress } from './ingress.js';

const FLAGS = ['--auth', 'token'];
const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b></script><a href="/x">link</a>';
const NAMES = { name: 'names', jmesPath: '[].metadata.name' };
const WELCOME = {
  name: 'welcome',
  match: { any: [{ resources: { kinds: ['Namespace'] } }] },
  generate: {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    name: 'welcome',
    namespace: 'shop',
    data: { data: { hello: 'there' } },
  },
};
const generating = {
  requestType: 'generate',
  policy: 'welcome',
  ruleContext: [{ rule: 'welcome', trigger: { apiVersion: 'v1', kind: 'Namespace', name: 'shop' } }],
};

const world = useKygraph({
  proxied: true,
  flags: () => FLAGS,
  objects: [
    namespace('shop'),
    hashing('maps', 'ConfigMap'),
    policy('welcome', [WELCOME]),
    expiring('cart', '30d', { namespace: 'shop' }),
    expiring('doubtful', '1.5d', { namespace: 'shop' }),
    expiring('mine', '30d', { namespace: 'tenant' }),
    configMap('markup', { namespace: 'texts', data: { text: MARKUP } }),
    entry('texts', {
      kubernetesResource: { version: 'v1', resource: 'configmaps', namespace: 'texts' },
      projections: [NAMES],
    }),
    entry('broken', { apiCall: { urlPath: '/no/such/path' } }),
    request('ur-stuck', generating, { state: 'Pending', retryCount: 3, message: 'it timed out' }),
    request('ur-orphan', { ...generating, policy: 'gone' }),
    request('ur-markup', { policy: MARKUP }, { state: 'Pending', retryCount: 1, message: MARKUP }),
  ],
});
const open = useBrowser();
let ingress;
beforeAll(async () => (ingress = await startIngress('/tools/kygraph', () => world.kygraph.url)));
afterAll(() => ingress?.close());

const asAdmin = (route, options = {}) =>
  open(`${world.kygraph.url}/#/${route}`, { token: world.cluster.plane.token, ...options });
const behindIngress = (route) => open(`${ingress.url}#/${route}`, { token: world.cluster.plane.token });

test('the page needs no token, and allows only its own script and style', async () => {
  const { headers } = await fetch(world.kygraph.url);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'sha256-[^']+'; style-src 'sha256-[^']+';/,
  );
  expect(headers.get('content-security-policy')).not.toContain('unsafe');
  expect((await fetch(world.kygraph.url, { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(304);
  expect((await fetch(world.kygraph.url, { method: 'POST' })).status).toBe(405);
});

test('signing in keeps the link, and keeps the token out of addresses and lasting storage', async () => {
  const { token } = world.cluster.plane;
  const page = await open(`${world.kygraph.url}/#/deletions?state=AMBIGUOUS`, { token: 'not-a-token' });
  await shows(page, 'The cluster does not accept this token.');
  await signIn(page, `Bearer ${token} `);
  await expect.poll(() => column(page, 'Expiring objects', 1)).toEqual(['shop/doubtful']);
  await page.reload();
  await connection(page, 'Live');
  expect(JSON.stringify([page.addresses, page.url(), await page.context().storageState()])).not.toContain(token);

  await button(page, 'Sign out').click();
  await page.getByLabel('Token').waitFor();
  expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain(token);
});

test("the overview shows the server's findings, and leads to what they are about", async () => {
  const page = await asAdmin('');
  const findings = page.getByRole('region', { name: 'Needs attention' });
  await shows(findings, 'Kyverno is not installed');
  const { nodes } = await world.kygraph.as(world.cluster.plane.token).field(FINDINGS);
  const label = nodes.find(({ code }) => code === 'ttl-label-ambiguous');
  const item = findings.getByRole('listitem', { name: label.code });
  await shows(item, label.summary);
  await item.getByText('What to do').focus();
  await page.keyboard.press('Enter');
  await shows(item, label.remedy);
  await findings.getByRole('link', { name: 'Open Context' }).press('Enter');
  await page.getByRole('heading', { level: 1, name: 'Context' }).waitFor();
});

test('a change in the cluster shows without a reload', async () => {
  const page = await asAdmin('hashes?namespace=live');
  await shows(page, /^Listening$/);
  const created = await world.cluster.apply(configMap('fresh', { namespace: 'live' }));
  await expect.poll(() => column(page, 'Hash events', 1)).toEqual(['Added']);
  await world.cluster.patch(created, { data: { key: 'value' } });
  await expect.poll(() => column(page, 'Hash events', 1)).toEqual(['Modified', 'Added']);
  expect(await column(page, 'Hash events', 2)).toEqual(['live/fresh', 'live/fresh']);

  await page.goto(`${world.kygraph.url}/#/backlog?policy=live`);
  await shows(page, 'No request matches these filters');
  const filed = await world.cluster.apply(request('ur-live', { policy: 'live' }));
  await expect.poll(() => column(page, 'Update requests')).toEqual(['ur-live']);
  await world.cluster.delete(filed);
  await shows(page, 'No request matches these filters');
});

test('a request shows its plan, and is requeued only after its dry run', async () => {
  const page = await asAdmin('backlog');
  await page.getByRole('row').filter({ hasText: 'ur-stuck' }).click();
  await shows(dialog(page, 'ur-stuck'), 'shop/welcome');
  await button(dialog(page, 'ur-stuck'), 'Requeue…').click();
  const action = dialog(page, 'Requeue ur-stuck');
  await shows(action, 'this would be accepted');
  expect((await world.cluster.get(request('ur-stuck'))).status.retryCount).toBe(3);
  await button(action, 'Requeue').click();
  await shows(action, 'Requeued.');
  expect((await world.cluster.get(request('ur-stuck'))).status.retryCount ?? 0).toBe(0);
});

test('a requeue that could delete something needs consent', async () => {
  const page = await asAdmin('backlog?request=ur-orphan');
  await button(dialog(page, 'ur-orphan'), 'Requeue…').click();
  const action = dialog(page, 'Requeue ur-orphan');
  await shows(action, 'could delete what it generated');
  expect(await button(action, 'Requeue').isDisabled()).toBe(true);
  await action.getByRole('checkbox').check();
  await shows(action, 'this would be accepted');
  await button(action, 'Back').click();
  expect((await world.cluster.get(request('ur-orphan'))).status).toBeUndefined();
});

test('a long list is paged and drawn in part, and a bulk cancel takes only what it previewed', async () => {
  const nameOf = (index) => `ur-many-${String(index).padStart(3, '0')}`;
  const path = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
  await inParallel(399, (index) => world.cluster.admin.create(path, request(nameOf(index), { policy: 'many' })));
  await world.cluster.admin.create(path, request(nameOf(399), { policy: 'many' }));
  const page = await asAdmin('backlog?policy=many');
  await shows(page, /^1–\d+ of 400$/);
  const toEnd = async () => (await page.getByRole('grid').press('End'), column(page, 'Update requests'));
  await expect.poll(toEnd).toContain(nameOf(399));
  expect(await page.getByRole('row').count()).toBeLessThan(50);

  await button(page, 'Cancel matching…').click();
  const action = dialog(page, 'Cancel requests in bulk');
  await shows(action, '400 requests match');
  const late = await world.cluster.apply(request('ur-many-late', { policy: 'many' }));
  onTestFinished(() => world.cluster.delete(late));
  await action.getByLabel('Per second').fill('1000');
  await action.getByLabel('Delete 400 requests').check();
  await button(action, 'Cancel 400 requests').click();
  await shows(action, '400 changed');
  await button(action, 'Done').click();
  await expect.poll(() => column(page, 'Update requests')).toEqual(['ur-many-late']);
});

test('with 100,000 requests behind it, it asks for and draws only a few', async () => {
  const page = await open(`${await startCrowded(world.cluster, 100_000)}/#/backlog`);
  await shows(page, /^1–\d+ of 100,000$/);
  const lastRow = async () => {
    await page.getByRole('grid').press('End');
    return Number(await page.getByRole('row').last().getAttribute('aria-rowindex'));
  };
  await expect.poll(lastRow).toBeGreaterThan(1000);
  const drawn = await page.evaluate(
    `[...document.querySelectorAll('[role=rowgroup] [role=row]')].map((row) => [row.ariaRowIndex - 2, row.firstChild.textContent])`,
  );
  expect(drawn.length).toBeLessThan(50);
  expect(drawn).toEqual(drawn.map(([index]) => [index, crowdName(index)]));
  expect(page.largestMessage()).toBeLessThan(10_000);
});

test('a loop is stopped with a reason, and resumed', async () => {
  const page = await asAdmin('context?entry=texts&projection=names');
  const drawer = dialog(page, 'texts');
  await shows(drawer, '[ "markup" ]');
  await button(drawer, 'Stop…').click();
  const stop = dialog(page, 'Stop context/texts');
  await shows(stop, 'this would be accepted');
  expect((await world.kygraph.as(world.cluster.plane.token).loop('context/texts')).stop).toBeNull();
  await stop.getByLabel('Reason').fill('Too noisy');
  await button(stop, 'Stop').click();
  await button(stop, 'Done').click();
  await shows(drawer, 'Too noisy');
  await shows(drawer, 'Nothing is loaded');

  await button(drawer, 'Resume…').click();
  await button(dialog(page, 'Resume context/texts'), 'Resume').click();
  await button(page, 'Done').click();
  await shows(drawer, '[ "markup" ]');
});

test('a deletion is on the timeline, and is postponed to the local time that was typed', async () => {
  const page = await asAdmin('deletions?name=cart', { timezoneId: 'Asia/Tokyo' });
  await page.getByRole('link', { name: '1 object due between 7d and 30d' }).waitFor();
  await page.getByRole('row').filter({ hasText: 'shop/cart' }).click();
  await button(page, 'Postpone…').click();
  const action = dialog(page, 'Postpone shop/cart');
  await action.getByLabel('Until').fill('2020-01-01T09:00');
  await shows(action, 'earlier than the present expiry');
  expect(await button(action, 'Postpone').isDisabled()).toBe(true);
  await action.getByLabel('Until').fill('2099-01-01T21:30');
  await shows(action, 'this would be accepted');
  const label = async () => (await world.cluster.get(configMap('cart', { namespace: 'shop' }))).metadata.labels[TTL];
  expect(await label()).toBe('30d');
  await button(action, 'Postpone').click();
  await shows(action, 'Postponed until');
  expect(await label()).toBe('2099-01-01T123000Z');
});

test('"What applies to this?" answers for an object and for manifests', async () => {
  const page = await asAdmin('policies');
  await page.getByLabel('Object').fill('cm/cart');
  await page.getByLabel('In namespace').fill('shop');
  await button(page, 'Check').click();
  await shows(page, 'Create ConfigMap shop/cart: 1 rule applies');
  await page.reload();
  await shows(page, 'maps · check');

  await page.getByRole('link', { name: 'A manifest' }).click();
  const check = async (text) => (await page.getByLabel('Manifest').fill(text), button(page, 'Check').click());
  await check('kind: Pod\n  name: [');
  await shows(page, /The manifest is not valid: .* line \d/);
  await check('kind: Pod\nkind: Service');
  await shows(page, 'Is a --- missing?');
  await check(
    'apiVersion: v1\nkind: Namespace\nmetadata: {name: pasted}\n---\n{apiVersion: v1, kind: Service, metadata: {name: b}}',
  );
  await shows(page, 'Create Namespace pasted: 1 rule applies');
  await shows(page, 'Create Service shop/b: 0 rules apply');
  expect(page.url()).not.toContain('pasted');
});

test('a pasted manifest is read as kubectl reads it, and long integers are exact both ways', async () => {
  const key = '{{ to_string(request.object.spec) }}';
  const preconditions = { all: [{ key, operator: 'Equals', value: '[288,true,1234567890123456789]' }] };
  const match = { any: [{ resources: { kinds: ['Secret'] } }] };
  const made = await world.cluster.applyAll([
    policy('exact', [{ name: 'exact', match, preconditions, validate: { deny: {} } }]),
    entry('exact', {
      apiCall: { urlPath: '/version' },
      projections: [{ name: 'p', jmesPath: '`1234567890123456789`' }],
    }),
  ]);
  onTestFinished(() => Promise.all(made.map((object) => world.cluster.delete(object))));
  const page = await asAdmin('policies');
  await page.getByRole('link', { name: 'A manifest' }).click();
  await page
    .getByLabel('Manifest')
    .fill(
      'apiVersion: v1\nkind: Secret\nmetadata: {name: a, labels: {team: }}\nspec: [0440, yes, 1234567890123456789]',
    );
  await button(page, 'Check').click();
  await shows(page, 'Create Secret default/a: 1 rule applies');
  await page.goto(`${world.kygraph.url}/#/context?entry=exact&projection=p`);
  await shows(page.getByLabel('Data'), '1234567890123456789');
});

test('a tenant sees only their own, is offered only what they may do, and is signed out with their token', async () => {
  const tenant = await world.cluster.user('tenant', 'tenant');
  await world.cluster.grant(tenant, [rule(['get', 'list', 'watch'], ['configmaps'])], 'tenant');
  const page = await open(`${world.kygraph.url}/`, { token: tenant.token });
  await shows(page, '1 labelled object');
  await shows(page, tenant.name);
  const actions = () => page.getByRole('button', { name: /…$/ }).allTextContents();
  expect(await actions()).toEqual([]);
  expect(await page.getByRole('main').innerText()).not.toMatch(/doubtful|broken/);

  await page.keyboard.press('2');
  await shows(page, 'Hidden from you');
  expect(await page.getByRole('main').innerText()).not.toMatch(/1,000/);
  expect(await actions()).toEqual([]);
  await page.keyboard.press('3');
  await expect.poll(() => column(page, 'Expiring objects', 1)).toEqual(['tenant/mine']);
  await page.getByRole('row').filter({ hasText: 'tenant/mine' }).click();
  await shows(page, 'Why it is still here');
  expect(await actions()).toEqual([]);

  await world.cluster.grant(tenant, [rule(['patch'], ['configmaps'])], 'tenant');
  await button(page, 'Postpone…').waitFor();
  await world.cluster.delete(tenant.account);
  await shows(page, 'The cluster does not accept this token.');
  expect(await page.locator('body').innerText()).not.toContain('tenant/mine');
});

test('text from the cluster, or from a link, stays text', async () => {
  const page = await asAdmin(`backlog?request=ur-markup`);
  const elements = () => page.locator('#root :is(img, b, script, a[href="/x"])').count();
  await shows(dialog(page, 'ur-markup').locator('code'), MARKUP);
  await expect.poll(() => column(page, 'Update requests', 1)).toContain(MARKUP);
  expect(await elements()).toBe(0);
  await page.goto(`${world.kygraph.url}/#/context?entry=texts`);
  await shows(page.getByLabel('Data'), '<b>bold</b>');
  expect(await elements()).toBe(0);
  await page.goto(`${world.kygraph.url}/#/?loop=${encodeURIComponent(MARKUP)}`);
  await shows(dialog(page, MARKUP), 'There is no such loop');
  expect(await elements()).toBe(0);
  await page.goto(`${world.kygraph.url}/#/?loop=${encodeURIComponent('a\u202eb\x1b')}`);
  await shows(dialog(page, 'a\\u202eb\\u001b'), 'There is no such loop');
});

test('a mistyped filter is an error, and never selects everything', async () => {
  const page = await asAdmin('backlog?older=soon');
  await shows(page, '“soon” is not a length of time');
  expect(await button(page, 'Cancel matching…').isDisabled()).toBe(true);
});

test('it can be used by keyboard alone', async () => {
  const page = await asAdmin('', { colorScheme: 'light' });
  const { keyboard } = page;
  await shows(page, 'Needs attention');
  await keyboard.press('4');
  await page.getByRole('grid', { name: 'Policies' }).waitFor();
  await keyboard.press('/');
  await keyboard.press('Tab');
  await keyboard.type('ClusterPolicy');
  await keyboard.press('Tab');
  await keyboard.type('maps,welcome,t1');
  await keyboard.press('Escape');
  await page.waitForURL(/#\/policies\?kind=ClusterPolicy&name=maps,welcome,t1$/);
  await page.reload();
  await expect.poll(() => column(page, 'Policies')).toEqual(['maps', 'welcome']);
  for (const key of ['j', 'j', 'Enter']) await keyboard.press(key);
  await dialog(page, 'welcome').waitFor();
  await keyboard.press('Escape');
  await dialog(page, 'welcome').waitFor({ state: 'detached' });
  for (const key of ['k', 'Enter']) await keyboard.press(key);
  await dialog(page, 'maps').waitFor();
  await page.goBack();
  await dialog(page, 'maps').waitFor({ state: 'detached' });

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await keyboard.press('t');
  await expect.poll(background).not.toBe(light);
  await page.reload();
  await button(page, 'Theme: dark').waitFor();
});

test('no screen overflows a phone', async () => {
  const page = await asAdmin('', { viewport: { width: 360, height: 700 } });
  for (const [index, title] of [
    'Overview',
    'Backlog',
    'Deletions',
    'Policies',
    'Context',
    'Hashes',
    'Reports',
    'Drift',
    'Results',
  ].entries()) {
    await connection(page, 'Live');
    await page.keyboard.press(String(index + 1));
    await page.getByRole('heading', { level: 1, name: title }).waitFor();
    await expect.poll(() => page.getByRole('progressbar').count()).toBe(0);
    expect((await page.getByRole('navigation').first().boundingBox()).height).toBeLessThan(120);
    expect([
      title,
      await page.getByRole('alert').count(),
      await page.evaluate('document.documentElement.scrollWidth <= innerWidth'),
    ]).toEqual([title, 0, true]);
  }
});

test('without WebSockets it says so, and polls', async () => {
  ingress.upgrades = false;
  onTestFinished(() => void (ingress.upgrades = true));
  const page = await behindIngress('deletions?namespace=polled');
  await shows(page, 'No live updates.');
  await world.cluster.apply(expiring('late', '30d', { namespace: 'polled' }));
  await shows(page, 'polled/late');
  ingress.upgrades = true;
  await connection(page, 'Live');
});

test('data is marked as old while the cluster is out of reach', async () => {
  const page = await asAdmin('deletions?namespace=shop');
  await shows(page, 'shop/doubtful');
  const warnings = () => page.getByText(/May be out of date|Last updated/).count();
  await expect.poll(warnings).toBe(0);
  onTestFinished(world.proxy.restore);
  world.proxy.cut();
  await expect.poll(warnings).toBeGreaterThan(0);
  await shows(page, 'shop/doubtful');
  world.proxy.restore();
  await expect.poll(warnings, { timeout: 90_000 }).toBe(0);
});

test('behind a prefix, it outlasts a restart of the server, and says when it is cut off', async () => {
  await world.cluster.apply(expiring('before', '30d', { namespace: 'restart' }));
  const page = await behindIngress('deletions?namespace=restart');
  const feed = await behindIngress('hashes?namespace=restart');
  await shows(page, 'restart/before');
  await shows(feed, /^Listening$/);

  await world.kygraph.stop('SIGKILL');
  await shows(page.getByRole('alert'), 'Connection lost');
  await connection(page, 'Offline');
  await shows(feed, 'Not listening');
  expect(await column(page, 'Expiring objects', 1)).toEqual(['restart/before']);
  await world.cluster.apply(expiring('during', '31d', { namespace: 'restart' }));

  world.kygraph = await startKygraph(world.proxy.kubeconfig, FLAGS);
  await connection(page, 'Live');
  await expect.poll(() => column(page, 'Expiring objects', 1)).toEqual(['restart/before', 'restart/during']);
  expect(await page.getByText('Connection lost').count()).toBe(0);
  await shows(feed, 'Events may have been missed here');
  await shows(feed, /^Listening$/);
  expect(await column(feed, 'Hash events', 2)).not.toContain('restart/before');
  await world.cluster.apply(configMap('after', { namespace: 'restart' }));
  await shows(feed, 'restart/after');
});
