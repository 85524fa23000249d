import { describe, expect, test } from 'vitest';
import { Allowance } from '../../../src/controllers/reports/allowance.js';
import { recordedChange } from '../../../src/controllers/reports/last-change.js';
import { originsBy } from '../../../src/controllers/reports/renewal.js';
import { readReport } from '../../../src/controllers/reports/report.js';
import { judge } from '../../../src/controllers/reports/staleness.js';
import { POLICY_KINDS } from '../../../src/engine/policy/policy.js';
import { readPolicy } from '../../../src/engine/policy/read-policy.js';

const NOW = Date.UTC(2026, 0);
const HOUR = 3600;
const ago = (seconds) => NOW - seconds * 1000;
const match = { resources: { kinds: ['Pod'] } };
const rules = [
  { name: 'check', match, validate: { deny: {} } },
  { name: 'label', match, mutate: { patchStrategicMerge: { metadata: {} } } },
];

function policiesEdited(secondsAgo) {
  const metadata = (name) => ({ namespace: 'shop', name, creationTimestamp: new Date(ago(secondsAgo)).toISOString() });
  const specs = { p: { rules }, unscanned: { rules, background: false } };
  const named = (_, __, name) =>
    specs[name] && { definition: readPolicy(POLICY_KINDS[1], { metadata: metadata(name), spec: specs[name] }) };
  return { named, isSynced: () => true };
}

const result = (secondsAgo, more = {}) => ({
  ...{ source: 'kyverno', policy: 'shop/p', rule: 'check', properties: { process: 'background scan' } },
  ...{ timestamp: { seconds: ago(secondsAgo) / 1000 }, ...more },
});
const admitted = { policy: 'shop/unscanned', properties: { process: 'admission review' } };
const mutated = result(9 * HOUR, { rule: 'autogen-label' });

/** By default, beside a reports controller that is running, for a policy and a resource that last changed long ago. */
function reasonsFor(
  results,
  { changedAgo = 20 * HOUR, editedAgo = 20 * HOUR, observed = { watchedSince: Infinity }, unstamped = undefined } = {},
) {
  const originOf = originsBy(policiesEdited(editedAgo), true);
  const report = readReport({ group: 'wgpolicyk8s.io' }, { scope: { name: 'web' }, results }, originOf);
  const evidence = {
    is: 'present',
    live: { uid: 'u', createdAt: 0, recordedChange: ago(changedAgo) },
    observed,
    unstamped,
  };
  const allowance = new Allowance({ isInstalled: true, activeAt: NOW }, [], NOW, 0);
  const changes = { policyChangedAt: () => undefined, sawEditOf: () => false };
  return judge(report, report.claims[0], evidence, { now: NOW, intervalMs: HOUR * 1000, allowance, changes }).reasons;
}

test.each([
  ['a fresh scan beside an old mutation', [result(60), mutated], {}, []],
  ['only an old mutation', [mutated], { changedAgo: 2 * HOUR }, []],
  ['an old result of a policy that is not scanned', [result(9 * HOUR, admitted)], {}, []],
  ['such a result from before a change', [result(9 * HOUR, admitted)], { changedAgo: 2 * HOUR }, ['RESOURCE_CHANGED']],
  ['a result whose rescan is under way', [result(HOUR + 30)], {}, []],
  ['a result whose rescan is late', [result(HOUR + 90), mutated], {}, ['SCAN_OVERDUE']],
  ['a result of a policy that is gone', [result(60, { policy: 'shop/gone' })], {}, ['POLICY_GONE']],
  ['a result of a rule that is gone', [result(60, { rule: 'gone' })], {}, ['POLICY_GONE']],
  ['a result from before its policy was edited', [result(600)], { editedAgo: 60 }, ['POLICY_CHANGED']],
  ['the same, while Kyverno still has time to scan', [result(600)], { editedAgo: 10 }, []],
  ['a resource that was scaled before kygraph started', [result(600)], { unstamped: 'changed' }, ['RESOURCE_CHANGED']],
  [
    'a watch that saw no change, whatever the record says',
    [result(600)],
    { changedAgo: 60, observed: { watchedSince: 0 } },
    [],
  ],
  [
    'a watch that saw a removal, which the record lacks',
    [result(600)],
    { observed: { watchedSince: 0, changedAt: ago(60) } },
    ['RESOURCE_CHANGED'],
  ],
  [
    'a watch that began later than the result',
    [result(600)],
    { changedAgo: 300, observed: { watchedSince: ago(120) } },
    ['RESOURCE_CHANGED'],
  ],
  ['a result from admission, which comes just before its change', [result(600)], { changedAgo: 598 }, []],
])('judges a report with %s', (_, results, facts, reasons) => {
  expect(reasonsFor(results, facts)).toEqual(reasons);
});

describe("a resource's last real change", () => {
  test('leaves out status and bookkeeping', () => {
    const manager = (year, fieldsV1, subresource?) => ({ time: `${year}-01-01T00:00:00Z`, fieldsV1, subresource });
    const managedFields = [
      manager(2021, { 'f:spec': {} }),
      manager(2022, { 'f:metadata': { 'f:labels': {} } }),
      manager(2023, { 'f:metadata': { 'f:finalizers': {} }, 'f:status': {} }),
      manager(2024, { 'f:metadata': { 'f:annotations': {} }, 'f:status': {} }, 'status'),
    ];
    expect(recordedChange({ metadata: { managedFields } })).toBe(Date.UTC(2022, 0));
  });
});
