import { expect, test } from 'vitest';
import { runCluster } from '../../conformance/cluster.js';
import { hasShared, shared } from '../support/shared.js';

test.runIf(hasShared)('the five ttl cases pass', { timeout: 240_000 }, async () => {
  const results = await runCluster(shared('conformance'), { wanted: (area) => area === 'cluster/ttl' });
  expect(results.map(({ outcome, detail }) => detail ?? outcome)).toEqual(Array(5).fill('passed'));
});
