import { describe, expect, test } from 'vitest';
import { runJmespath } from '../../conformance/jmespath.js';
import { runRules } from '../../conformance/rules.js';
import { hasShared, shared } from '../support/shared.js';

const notPassed = (results) => results.filter(({ outcome }) => outcome !== 'passed');

describe.skipIf(!hasShared)('the conformance corpus', () => {
  test('every offline rule case passes', async () => {
    const results = await runRules(shared('conformance'));
    expect(notPassed(results)).toEqual([]);
    expect(results.length).toBeGreaterThanOrEqual(102);
  });

  test('every JMESPath test passes', async () => {
    const results = await runJmespath(shared('conformance'));
    expect(notPassed(results)).toEqual([]);
    expect(results.length).toBeGreaterThanOrEqual(892);
  });
});
