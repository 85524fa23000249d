import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runJmespath } from '../../conformance/jmespath.js';
import { runOffline } from '../../conformance/rules.js';
import { configMap, policy } from '../support/objects.js';
import { hasShared, shared } from '../support/shared.js';

const notPassed = (results) => results.filter(({ outcome }) => outcome !== 'passed');

test('an expectation may name one `resource`, and a wrong one still fails', async () => {
  const corpus = mkdtempSync(join(tmpdir(), 'kygraph-test-'));
  onTestFinished(() => rmSync(corpus, { recursive: true }));
  const match = { any: [{ resources: { kinds: ['ConfigMap'], namespaces: ['shop'] } }] };
  const labelling = policy('p', [{ name: 'r', match, mutate: { patchStrategicMerge: { data: { a: 'b' } } } }]);
  const expectations = {
    right: { resource: 'a', namespace: 'shop', result: 'pass' },
    status: { resource: 'a', namespace: 'other', status: 'skip' },
    wrong: { resource: 'a', namespace: 'other', result: 'pass' },
  };
  for (const [name, wanted] of Object.entries(expectations)) {
    const results = [{ policy: 'p', rule: 'r', kind: 'ConfigMap', ...wanted }];
    const files = {
      'kyverno-test.yaml': { policies: ['policy.yaml'], resources: ['resources.yaml'], results },
      'policy.yaml': labelling,
      'resources.yaml': ['shop', 'other'].map((namespace) => configMap('a', { namespace })),
    };
    mkdirSync(join(corpus, 'rules', name), { recursive: true });
    for (const [file, content] of Object.entries(files))
      writeFileSync(join(corpus, 'rules', name, file), JSON.stringify(content));
  }
  expect(await runOffline(corpus)).toMatchObject([
    { name: 'right', outcome: 'passed' },
    { name: 'status', outcome: 'passed' },
    { name: 'wrong', outcome: 'failed', detail: expect.stringContaining('other/a: the result is skip') },
  ]);
});

describe.skipIf(!hasShared)('the conformance corpus', () => {
  test('every offline rule case passes', async () => {
    const results = await runOffline(shared('conformance'), ['rules']);
    expect(notPassed(results)).toEqual([]);
    expect(results.length).toBeGreaterThanOrEqual(102);
  });

  test('no validation expectation is contradicted, and all but eight are met', async () => {
    const results = await runOffline(shared('conformance'), ['validate']);
    expect(results.filter(({ outcome }) => outcome === 'failed')).toEqual([]);
    expect(results.length).toBeGreaterThanOrEqual(3861);
    expect(notPassed(results).length).toBeLessThanOrEqual(8);
  }, 90_000);

  test('every JMESPath test passes', async () => {
    const results = await runJmespath(shared('conformance'));
    expect(notPassed(results)).toEqual([]);
    expect(results.length).toBeGreaterThanOrEqual(892);
  });
});
