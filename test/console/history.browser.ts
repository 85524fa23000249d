import { expect, test } from 'vitest';
import { useKygraph } from '../support/fixture.js';
import { denial, useStoreFiles } from '../support/history.js';
import { needsLabel } from '../support/results.js';
import { shows, useBrowser } from './browser.js';

const file = useStoreFiles()();
const world = useKygraph({ flags: () => ['--history', file], objects: [needsLabel('strict', ['Pod'], 'team')] });
const open = useBrowser();

test('a policy links to its timeline, which takes in each new event', async () => {
  const page = await open(`${world.kygraph.url}/#/policies`);
  await page.getByRole('row', { name: 'strict' }).click();
  await page.getByRole('link', { name: 'Its history' }).click();
  await shows(page, 'Created.');
  await world.cluster.apply(denial('settings'));
  await shows(page, 'Denied by ClusterPolicy strict');
  await page.getByRole('img', { name: /^2 events since/ }).waitFor();
  expect(await page.getByLabel('Policy', { exact: true }).inputValue()).toBe('strict');
});
