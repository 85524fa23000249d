import { expect, test } from 'vitest';
import { useKygraph } from '../support/fixture.js';
import { policy, validateRule } from '../support/objects.js';
import { needsLabel, validating } from '../support/results.js';
import { column, shows, useBrowser } from './browser.js';

const world = useKygraph({
  objects: [
    needsLabel('easy', ['ConfigMap'], 'team'),
    policy('hard', [validateRule('levels', ['Pod'], { pattern: undefined, podSecurity: { level: 'baseline' } })]),
    needsLabel('loose', ['ConfigMap'], 'team'),
    validating('loose', ['configmaps'], 'true'),
  ],
});
const open = useBrowser();

test('each classic policy is listed with its state, and opens with its reason, difference or twin', async () => {
  const page = await open(`${world.kygraph.url}/#/migration`);
  await expect.poll(() => column(page, 'Migration')).toEqual(['easy', 'hard', 'loose']);
  for (const [name, text] of [
    ['easy', 'ValidatingPolicy'],
    ['hard', 'Rule levels'],
    ['loose', 'Where they differ'],
  ]) {
    await page.getByRole('row', { name }).click();
    await shows(page, text);
    await page.keyboard.press('Escape');
  }
});
