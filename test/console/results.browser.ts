import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useKygraph } from '../support/fixture.js';
import { namespace, pod } from '../support/objects.js';
import { labelled, needsLabel } from '../support/results.js';
import { column, shows, useBrowser } from './browser.js';

const world = useKygraph({
  objects: [
    namespace('shop'),
    pod('web', 'shop'),
    labelled(pod('tidy', 'shop'), { team: 'a' }),
    needsLabel('team', ['Pod'], 'team'),
  ],
});
const open = useBrowser();
const stat = (page, name) => page.getByRole('group', { name, exact: true }).locator('strong').textContent();

test('results are charted and listed, and follow the cluster', async () => {
  const page = await open(`${world.kygraph.url}/#/results?outcome=FAIL`);
  await expect.poll(() => column(page, 'Results')).toEqual(['shop/web']);
  await world.cluster.apply(pod('cart', 'shop'));
  await expect.poll(() => stat(page, 'Failing')).toBe('2');
  expect(await page.getByRole('list', { name: 'Results by policy' }).textContent()).toContain('team2 fail');
  await world.cluster.delete(pod('cart', 'shop'));
});

test("a draft's impact follows its text, and a fault in it is named", async () => {
  const page = await open(`${world.kygraph.url}/#/results?view=draft`);
  const type = (text) => page.getByRole('textbox').fill(text);
  await type(stringify(needsLabel('owner', ['Pod'], 'owner')));
  await expect.poll(() => column(page, 'Workloads')).toEqual(['shop/tidy', 'shop/web']);
  await type(stringify(needsLabel('team', ['Pod'], 'team', { action: 'Enforce' })));
  await expect.poll(() => column(page, 'Workloads')).toEqual(['shop/web']);
  await shows(page, '1 denied at the next change');
  await type(stringify(pod('web')));
  await shows(page, 'is not a policy');
});
