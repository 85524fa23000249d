import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { generating } from '../support/background.js';
import { inParallel } from '../support/cluster.js';
import { useKygraph } from '../support/fixture.js';
import { celPolicy, configMap, entry, expiring, hashing, namespace, pod, request } from '../support/objects.js';
import { report, reportCrds } from '../support/reports.js';
import { button, column, connection, dialog, shows, useBrowser } from './browser.js';

const PHONE = { viewport: { width: 390, height: 800 } };
const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const refused = (resource) => ({
  state: 'Pending',
  retryCount: 1,
  message: `${resource} is forbidden: User "system:serviceaccount:kyverno:background" cannot create resource "${resource}" in API group ""`,
});
const onNamespace = (name) => ({ any: [{ resources: { kinds: ['Namespace'], names: [name] } }] });
const sweep = celPolicy('DeletingPolicy', 'sweep', ['serviceaccounts'], { schedule: '0 3 * * *' });

const world = useKygraph({
  proxied: true,
  objects: [
    namespace('shop'),
    hashing('maps', 'ConfigMap'),
    generating('welcome', { match: onNamespace('shop'), generate: { synchronize: true, generateExisting: true } }),
    ...['quota', 'quota-v2'].map((name) => generating(name, { match: onNamespace('none') })),
    sweep,
    expiring('web', '2d', { namespace: 'shop' }),
    expiring('soon', '30m', { namespace: 'shop' }),
    entry('accounts', { kubernetesResource: { version: 'v1', resource: 'serviceaccounts', namespace: 'many' } }),
    request('ur-a', { policy: 'quota' }, refused('secrets')),
    request('ur-b', { policy: 'quota-v2' }, refused('limitranges')),
    ...reportCrds('PolicyReport'),
    report('orphan', { ...pod('gone'), metadata: { name: 'gone', namespace: 'shop', uid: 'no-more' } }),
    namespace('many'),
  ],
  prepare: ({ cluster }) =>
    inParallel(120, (index) =>
      cluster.admin.create('/api/v1/namespaces/many/serviceaccounts', { metadata: { name: `old-${1000 + index}` } }),
    ),
});
const openUrl = useBrowser();
const open = (route, options = {}) => openUrl(`${world.kygraph.url}/#/${route}`, options);
const requestNames = async () => (await world.cluster.admin.get(REQUESTS)).items.map(({ metadata }) => metadata.name);
const fits = (page) => page.evaluate('document.documentElement.scrollWidth <= innerWidth');

describe('a bulk cancel', () => {
  test('states the filter that was typed a moment before', async () => {
    const page = await open('backlog');
    await shows(page, 'ur-b');
    await page
      .getByRole('searchbox', { name: 'Policy' })
      .or(page.getByRole('textbox', { name: 'Policy' }))
      .fill('quota');
    await button(page, 'Cancel matching…').click();
    const action = dialog(page, 'Cancel requests in bulk');
    await shows(action, 'Filter: policy is "quota".');
    await shows(action, '1 request matches');
  });

  test.each(['%20', ','])('with the filter %s does not take in everything', async (filter) => {
    const page = await open(`backlog?policy=${filter}`);
    await shows(page, 'No request matches these filters');
    expect(await button(page, 'Cancel matching…').isDisabled()).toBe(true);
  });

  test('is not set off by a held Enter, and Back closes its dialog', async () => {
    const page = await open('');
    await connection(page, 'Live');
    await page.keyboard.press('2');
    await shows(page, 'ur-b');
    await button(page, 'Cancel all…').focus();
    const action = dialog(page, 'Cancel requests in bulk');
    await page.keyboard.down('Enter');
    await shows(action, 'No filter: this is the whole backlog.');
    for (let repeat = 0; repeat < 20; repeat++) await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    await expect.poll(() => action.getByLabel('Delete 2 requests, with no filter').isEnabled()).toBe(true);
    expect(await button(action, 'Cancel 2 requests').isDisabled()).toBe(true);
    await page.goBack();
    await action.waitFor({ state: 'detached' });
    expect(await requestNames()).toEqual(['ur-a', 'ur-b']);
  });
});

test('a change in flight says so, and a refusal that comes after its dialog has closed is shown', async () => {
  const page = await open('backlog?request=ur-a');
  await button(dialog(page, 'ur-a'), 'Cancel request…').click();
  const action = dialog(page, 'Cancel request ur-a');
  await action.getByLabel('Delete the request ur-a').check();
  let refuse;
  const held = world.proxy.inject(
    ({ method }) => method === 'DELETE',
    (response) => (refuse = () => response.writeHead(403).end('{}')),
  );
  onTestFinished(held.lift);
  await button(action, 'Cancel request').click();
  await shows(action, 'The change is on its way');
  expect(await action.innerText()).not.toContain('Nothing has changed yet');
  await button(action, 'Close').last().click();
  await expect.poll(() => held.hits).toBe(1);
  refuse();
  await page.keyboard.press('Escape');
  await shows(page, /Cancel request ur-a: Refused/);
});

test('a refused dry run can be tried again, and a stop says that a restart lifts it and who made it', async () => {
  const page = await open('backlog?request=ur-b');
  const refusal = world.proxy.inject(
    ({ method }) => method === 'PATCH',
    (response) => response.writeHead(403).end('{}'),
  );
  await button(dialog(page, 'ur-b'), 'Requeue…').click();
  await shows(page, 'Refused.');
  refusal.lift();
  await button(dialog(page, 'Requeue ur-b'), 'Try again').click();
  await shows(page, 'this would be accepted');

  await page.goto(`${world.kygraph.url}/#/?loop=ttl/pods`);
  await button(dialog(page, 'ttl/pods'), 'Stop…').click();
  const stop = dialog(page, 'Stop ttl/pods');
  await shows(stop, 'A restart of kygraph lifts this stop');
  await stop.getByLabel('Reason').fill('Restoring');
  await button(stop, 'Stop').click();
  await button(stop, 'Done').click();
  await shows(dialog(page, 'ttl/pods'), 'admin');
});

test('filters take any case, short names and namespace/name, and causes are told apart', async () => {
  for (const filter of ['kind=configmap&name=WE', 'kind=cm&name=shop/web']) {
    const page = await open(`deletions?${filter}`);
    await expect.poll(() => column(page, 'Expiring objects', 1)).toEqual(['shop/web']);
  }
  const page = await open('backlog?state=pending');
  await expect.poll(() => column(page, 'Update requests')).toEqual(['ur-a', 'ur-b']);
  expect(await page.getByLabel('Cause').locator('option').allTextContents()).toEqual(
    expect.arrayContaining([expect.stringContaining('create secrets'), expect.stringContaining('create limitranges')]),
  );
});

test('the hash feed outlasts a change of filter or tab, and its rows open on a phone', async () => {
  const page = await open('hashes', PHONE);
  await shows(page, /^Listening$/);
  await world.cluster.apply(configMap('noticed', { namespace: 'shop' }));
  await shows(page, 'shop/noticed');
  await page.getByRole('link', { name: 'Current hashes' }).click();
  await page.getByRole('link', { name: 'Live feed' }).click();
  await page.getByLabel('Namespace').fill('shop');
  await page.waitForURL(/namespace=shop/);
  await page.getByRole('row').filter({ hasText: 'shop/noticed' }).click();
  await shows(dialog(page, 'shop/noticed'), 'Added');
  expect(await fits(page)).toBe(true);
});

test('a bar of the timeline lists just its objects, and an open report is in the address', async () => {
  const page = await open('deletions');
  await page.getByRole('link', { name: /^1 object due between 1d and/ }).click();
  await expect.poll(() => column(page, 'Expiring objects', 1)).toEqual(['shop/web']);
  await page.keyboard.press('7');
  await page.getByRole('row').filter({ hasText: 'shop/gone' }).click();
  await page.reload();
  await shows(dialog(page, 'shop/orphan'), 'The resource is gone.');
});

test('a kind that is not served spoils only its own part of a paste', async () => {
  const page = await open('policies?from=manifest');
  await page
    .getByLabel('Manifest')
    .fill('{apiVersion: no.example/v1, kind: Nothing}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}');
  await button(page, 'Check').click();
  await shows(page, 'Object 1: The cluster does not serve');
  await shows(page, 'Create ConfigMap default/a: 1 rule applies');
});

test("a projection that is gone shows the entry's data, and a download has all of it", async () => {
  const page = await open('context?entry=accounts&projection=gone');
  await shows(page, 'The entry has no projection');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toHaveLength(120);
});

test("a deleting policy's preview is paged and follows an edit, and a draft can be previewed", async () => {
  const page = await open('policies');
  await page.getByRole('row').filter({ hasText: 'sweep' }).click();
  await button(page, 'Next').click();
  await shows(page, 'many/old-1119');
  await button(page, 'Previous').click();
  const conditions = [{ name: 'one', expression: 'object.metadata.name == "old-1007"' }];
  await world.cluster.patch(sweep, { spec: { conditions } });
  await shows(page, /^1 of \d+ objects$/);

  await page.goto(`${world.kygraph.url}/#/deletions`);
  await page
    .getByLabel('A deleting or cleanup policy')
    .fill(JSON.stringify({ ...sweep, spec: { ...sweep.spec, conditions } }));
  await button(page, 'Preview').click();
  await shows(page, 'many/old-1007');
});

test('drift is opened and regenerated by keyboard on a phone, and the overview fits it', async () => {
  const page = await open('', PHONE);
  const { keyboard } = page;
  await shows(page, 'Needs attention');
  await page.evaluate('document.querySelectorAll("details").forEach((details) => (details.open = true))');
  expect(await fits(page)).toBe(true);
  await keyboard.press('8');
  await expect.poll(() => column(page, 'Drift')).toEqual(['shop/welcome']);
  for (const key of ['j', 'Enter']) await keyboard.press(key);
  await button(dialog(page, 'shop/welcome'), 'Regenerate…').press('Enter');
  const action = dialog(page, 'Regenerate ConfigMap shop/welcome');
  await shows(action, 'this would be accepted');
  expect(await requestNames()).toHaveLength(2);
  await expect.poll(() => button(action, 'Regenerate').isEnabled()).toBe(true);
  await button(action, 'Regenerate').press('Enter');
  await shows(action, 'The request is filed.');
  expect([await fits(page), (await requestNames()).length]).toEqual([true, 3]);
});

test('an API server that stops answering is not shown as live', async () => {
  const page = await open('reports');
  await connection(page, 'Live');
  world.cluster.plane.signalApiServer('SIGSTOP');
  onTestFinished(() => world.cluster.plane.signalApiServer('SIGCONT'));
  await connection(page, 'Out of date');
  await shows(page, 'Out of touch with the cluster');
});
