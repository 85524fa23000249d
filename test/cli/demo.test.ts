import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/sandbox/binaries.js';
import { processesMentioning, startDemo } from '../support/demo.js';
import { pages } from '../support/docs.js';
import { expiring, hashing } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { launch } from '../support/process.js';

const scratch = mkdtempSync(join(tmpdir(), 'kygraph-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));
function file(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}
const browserPath = findProgram('chromium', process.env.PATH.split(delimiter));
if (!browserPath && process.env.REQUIRE_BROWSER) throw new Error('chromium is not on PATH');

describe('a running demo', () => {
  let demo;
  beforeAll(async () => {
    const exported = expiring('loaded', '2099-01-01', { namespace: 'brand-new', uid: 'old', resourceVersion: '9' });
    const list = `\ufeff${JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [exported] }, null, 2).replaceAll('\n', '\r\n')}`;
    const typo = `---\n${JSON.stringify(hashing('loaded', 'Service'))}\n---\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dta: {}}`;
    demo = await startDemo(['--load', file('list.json', list), '--load', file('typo.yaml', typo)]);
  });
  afterAll(() => demo.stop());

  test('has data in all five caches', async () => {
    const { controllers, ...lists } = await demo.query(ops.OverviewDocument);
    expect(controllers.map(({ cache }) => cache)).toEqual(Array(6).fill({ state: 'SYNCED', problem: null }));
    expect(Object.values(lists).map(({ totalCount, synced }) => totalCount > 0 && synced)).toEqual(Array(5).fill(true));
  });

  test("keeps etcd off the network, in a folder that is the user's alone", () => {
    const etcd = processesMentioning(demo.folder).find((line) => line.includes('--data-dir'));
    expect(etcd.match(/(?<=--listen-\S+=)\w+/g)).toEqual(['unix', 'unix']);
    expect(readdirSync(demo.folder, { withFileTypes: true }).filter((entry) => entry.isSocket())).toHaveLength(2);
    expect(statSync(demo.folder).mode & 0o077).toBe(0);
  });

  test('has the incidents that the runbook walks through', async () => {
    const { byCause, writer, threshold } = await demo.field(ops.BacklogSummaryDocument);
    expect([writer, threshold.limit, threshold.level === 'OK']).toEqual(['NONE', 150, false]);
    expect(byCause.slice(0, 5).map(({ cause }) => cause.type)).toEqual([
      'MISSING_PERMISSION',
      'MISSING_TRIGGER',
      'NO_STATUS',
      'MISSING_SOURCE',
      'MISSING_POLICY',
    ]);
    expect((await demo.loop('context/shop-services')).cache.state).toBe('FAILED');
    const { nodes } = await demo.field(ops.BacklogReportsDocument);
    expect(nodes.map(({ reasons }) => reasons[0])).toEqual(['RESOURCE_CHANGED', 'RESOURCE_GONE', 'HASH_DIFFERS']);
  });

  test("has the user's manifests, and has said what it dropped", async () => {
    expect(await demo.field(ops.PolicyDocument, { kind: 'ClusterPolicy', name: 'loaded' })).not.toBeNull();
    expect(
      await demo.all(ops.ExpiryListDocument, { filter: { resource: { namespaces: ['brand-new'] } } }),
    ).toHaveLength(1);
    expect(demo.output.stderr).toContain('typo.yaml:5: the unknown field dta was dropped');
  });

  test('gives every subscription something to show', async () => {
    const documents = [
      ops.HashEventsDocument,
      ops.StatusEventsDocument,
      ops.PolicyEventsDocument,
      ops.ExpiryEventsDocument,
      ops.RequestEventsDocument,
    ];
    const feeds = documents.map((document) => demo.subscribe(document, { snapshot: false }));
    await expect.poll(() => feeds.map(({ events }) => events.length > 0)).toEqual(Array(5).fill(true));
    for (const feed of feeds) feed.close();
  });

  const examples = [
    ...readdirSync('examples/operations').map((name) => [
      name,
      readFileSync(`examples/operations/${name}`, 'utf8'),
      undefined,
    ]),
    ...pages.flatMap((page) =>
      Array.from(
        readFileSync(page, 'utf8').matchAll(/```graphql\n([^`]+)```\n(?:\n```json\n([^`]+)```)?/g),
        ([, query, answer], index) => [`${page} ${index + 1}`, query, answer],
      ),
    ),
  ];

  test('has examples in the docs to run', () =>
    expect(examples.filter(([, , answer]) => answer).length).toBeGreaterThan(4));

  test.each(examples)('answers the example %s as shown', async (_, query, answer) => {
    if (/^subscription/m.test(query)) {
      const results = demo.transports.sse.iterate({ query });
      const { value } = await results.next();
      await results.return();
      expect([value.errors, Object.values(value.data)[0].events.length > 0]).toEqual([undefined, true]);
    } else if (answer) expect(await demo.query(query)).toEqual(JSON.parse(answer));
    else expect(JSON.stringify(await demo.query(query))).not.toMatch(/"nodes":\[\]|REJECTED/);
  });

  test.runIf(browserPath)('opens GraphiQL with examples that work, and loads nothing from elsewhere', async () => {
    const browser = await chromium.launch({ executablePath: browserPath });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const elsewhere = [];
    const isForeign = (url) => /^(http|ws)/.test(url.protocol) && url.origin !== demo.url;
    await page.route(isForeign, (route) => (elsewhere.push(route.request().url()), route.abort()));
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && elsewhere.push(message.text().slice(0, 200)),
    );
    await page.goto(`${demo.url}/graphql`);
    const run = async (tab, expected) => {
      await page.getByRole('tab').filter({ hasText: tab }).locator('button').first().click();
      await expect.poll(() => page.locator('.graphiql-query-editor').innerText()).toContain(tab);
      const execute = () => page.locator('.graphiql-execute-button').click();
      await execute();
      const result = async () => {
        const text = await page.locator('.result-window').innerText();
        // GraphiQL keeps the last tab's operation name for a moment after it shows the new tab's text.
        if (/Cannot.infer.operation/s.test(text) && !(await page.getByLabel(/^Stop query/).count())) await execute();
        return text;
      };
      await expect.poll(result).toContain(expected);
    };
    await run('Overview', 'controller/global-context');
    await run('Hashes', 'MODIFIED');
    expect(elsewhere).toEqual([]);
  });
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('%s leaves no process behind', async (signal) => {
  const demo = await startDemo();
  onTestFinished(() => rmSync(demo.folder, { recursive: true, force: true }));
  expect(processesMentioning(demo.folder)).toHaveLength(2);
  const { code } = await demo.stop(signal);
  if (signal === 'SIGKILL') await expect.poll(() => processesMentioning(demo.folder)).toEqual([]);
  else expect([code, processesMentioning(demo.folder), existsSync(demo.folder)]).toEqual([0, [], false]);
});

test('Ctrl-C while it starts leaves nothing behind either', async () => {
  const TMPDIR = mkdtempSync(join(scratch, 'tmp-'));
  const demo = launch(['demo', '--port', '0'], { env: { TMPDIR } });
  await expect.poll(() => processesMentioning(TMPDIR)).toHaveLength(2);
  expect([(await demo.stop('SIGINT')).code, processesMentioning(TMPDIR), readdirSync(TMPDIR)]).toEqual([0, [], []]);
});

test.each([
  ['broken YAML', 'kind: Pod\n  name: [', /bad.yaml:\d: /],
  [
    'an unknown kind',
    '---\n---\napiVersion: v1\nkind: Pud\nmetadata: {name: a}',
    /bad.yaml:3: the sandbox has no kind Pud in v1/,
  ],
  [
    'an invalid object',
    '\napiVersion: v1\nkind: Pod\nmetadata: {name: a}',
    /bad.yaml:2: Pod "a" was refused: .*spec.containers/,
  ],
])('a manifest with %s is named by file and line', async (_, content, message) => {
  const TMPDIR = mkdtempSync(join(scratch, 'tmp-'));
  const { code, stderr } = await launch(['demo', '--port', '0', '--load', file('bad.yaml', content)], {
    env: { TMPDIR },
  }).exited;
  expect(stderr.trim().split('\n').at(-1)).toMatch(message);
  expect([code, processesMentioning(TMPDIR)]).toEqual([1, []]);
});
