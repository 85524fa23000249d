import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../src/sandbox/control-plane.js';
import { startCluster } from '../support/cluster.js';
import { ARN, inertPolicy, kubeconfigOf } from '../support/fleet.js';
import { startKygraph } from '../support/kygraph.js';
import { leaseOf, recordedInstallation } from '../support/recorded-kyverno.js';
import { button, dialog, shows, signIn, useBrowser } from './browser.js';
import { startIngress } from './ingress.js';

let well, ill, kubeconfig;
const open = useBrowser();

beforeAll(async () => {
  [well, ill] = await Promise.all([startCluster(), startCluster()]);
  await well.applyAll([...recordedInstallation(), inertPolicy('only-well')]);
  const down = leaseOf('admission', { seconds: 1, renewed: Date.now() - 3_600_000 });
  await ill.applyAll([...recordedInstallation(), inertPolicy('only-ill')]);
  await ill.apply(down);
  const dead = { name: 'dead', plane: well.plane, proxy: { url: `https://127.0.0.1:${await freePort()}` } };
  kubeconfig = kubeconfigOf([{ ...well, name: 'well' }, dead, { ...ill, name: ARN }]);
});
afterAll(() => Promise.all([well?.stop(), ill?.stop()]));

async function serve(...flags) {
  const kygraph = await startKygraph(kubeconfig, ['--all-contexts', ...flags]);
  onTestFinished(() => kygraph.stop());
  return kygraph;
}

const standings = (page) => () => page.getByRole('list', { name: 'Clusters' }).locator('.row').allTextContents();

test('the overview is gravest first, and the cluster is in the address and in each confirmation', async () => {
  const kygraph = await serve();
  const ingress = await startIngress('/k8s/clusters/c-1/proxy', () => kygraph.url);
  onTestFinished(ingress.close);
  const page = await open(`${ingress.url}/`);
  await expect.poll(standings(page)).toEqual([`Critical${ARN}`, 'Unreachabledead', 'OKwell']);

  await page.getByRole('link', { name: ARN }).click();
  await page.getByRole('link', { name: 'Policies' }).click();
  await page.getByRole('row', { name: 'only-ill' }).waitFor();
  expect(page.url()).toBe(`${ingress.url}/clusters/${encodeURIComponent(ARN)}/#/policies`);
  expect(await page.locator('.whole-name').textContent()).toBe(ARN);
  await page.getByRole('combobox', { name: 'Cluster' }).selectOption('well');
  await page.getByRole('row', { name: 'only-well' }).waitFor();
  expect(await page.getByRole('row', { name: 'only-ill' }).count()).toBe(0);

  // A link to the root's screens is about the current context.
  await page.goto(`${ingress.url}/#/policies?loop=controller/resource-hash`);
  await button(page, 'Stop…').click();
  await shows(dialog(page, 'Stop controller/resource-hash'), 'On the cluster well.');
  expect(page.url()).toContain('/clusters/well/#/policies');

  await page.goto(`${ingress.url}/clusters/dead/`);
  await shows(page, 'the connection was refused');
  await page.getByRole('link', { name: 'All clusters' }).click();
  await shows(page, '3 clusters');
});

test('a pasted token is for one cluster, and signing out forgets them all', async () => {
  const kygraph = await serve('--auth', 'token');
  const page = await open(`${kygraph.url}/`);
  const sent = new Set();
  page.on('request', (request) => {
    const { authorization } = request.headers();
    if (authorization)
      sent.add(`${authorization.endsWith(ill.plane.token) ? 'ill' : 'well'} ${new URL(request.url()).pathname}`);
  });
  await signIn(page, well.plane.token);
  await expect.poll(standings(page)).toEqual(['Unreachabledead', `Not checked${ARN}`, 'OKwell']);
  await page.getByRole('link', { name: ARN }).click();
  await signIn(page, ill.plane.token);
  await page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: 'All clusters' }).click();
  await expect.poll(standings(page)).toEqual([`Critical${ARN}`, 'Unreachabledead', 'OKwell']);
  expect([...sent].sort()).toEqual([
    `ill /clusters/${encodeURIComponent(ARN)}/graphql`,
    'well /clusters/well/graphql',
    'well /graphql',
  ]);
  await button(page, 'Sign out').click();
  await page.getByLabel('Token').waitFor();
  expect(await page.evaluate(() => Object.keys(sessionStorage))).toEqual([]);
});
