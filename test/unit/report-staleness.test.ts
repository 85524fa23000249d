import { expect, test } from 'vitest';
import { renewalsBy } from '../../src/controllers/reports/renewal.js';
import { readReport } from '../../src/controllers/reports/report.js';
import { allowedAgeMs, judge } from '../../src/controllers/reports/staleness.js';
import { POLICY_KINDS } from '../../src/engine/policy.js';
import { readPolicy } from '../../src/engine/read-policy.js';

const NOW = Date.UTC(2026, 0);
const HOUR = 3600;
const match = { resources: { kinds: ['Pod'] } };
const rules = [
  { name: 'check', match, validate: { deny: {} } },
  { name: 'label', match, mutate: { patchStrategicMerge: { metadata: {} } } },
];
const definition = readPolicy(POLICY_KINDS[1], { metadata: { namespace: 'shop', name: 'p' }, spec: { rules } });
const renewalOf = renewalsBy({ named: (...key) => (key.join() === 'Policy,shop,p' ? { definition } : undefined) });

const result = (secondsAgo, more = {}) => ({
  ...{ source: 'kyverno', policy: 'shop/p', rule: 'check', properties: { process: 'background scan' } },
  ...{ timestamp: { seconds: NOW / 1000 - secondsAgo }, ...more },
});
const admitted = { source: 'KyvernoValidatingPolicy', policy: 'v', properties: { process: 'admission review' } };
const mutated = result(9 * HOUR, { rule: 'autogen-label' });

test.each([
  ['a fresh scan beside an old mutation', [result(60), mutated], 2 * HOUR, []],
  ['only an old mutation', [mutated], 2 * HOUR, []],
  ['an old generation', [result(9 * HOUR, { ...admitted, source: 'KyvernoGeneratingPolicy' })], 2 * HOUR, []],
  ['an old result of a policy that is not scanned', [result(9 * HOUR, admitted)], 10 * HOUR, []],
  ['such a result from before a change', [result(9 * HOUR, admitted)], 2 * HOUR, ['RESOURCE_CHANGED']],
  ['a result whose rescan is under way', [result(HOUR + 30)], 2 * HOUR, []],
  ['a result whose rescan is late', [result(HOUR + 90), mutated], 2 * HOUR, ['SCAN_OVERDUE']],
  ['an old result of a policy that is gone', [result(9 * HOUR, { policy: 'gone' })], 10 * HOUR, ['SCAN_OVERDUE']],
])('judges a report with %s', (_, results, changedAgo, reasons) => {
  const { claims } = readReport({ group: 'wgpolicyk8s.io' }, { scope: { name: 'web' }, results }, renewalOf);
  const live = { uid: 'u', createdAt: 0, recordedChange: NOW - changedAgo * 1000 };
  const evidence = { is: 'present', live, observed: { watchedSince: Infinity } };
  expect(judge(claims[0], evidence, NOW - allowedAgeMs(HOUR * 1000)).reasons).toEqual(reasons);
});
