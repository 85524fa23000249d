import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/server/limits/limits.js';
import { withinSize } from '../../../src/server/limits/query-limits.js';
import { TimeShares } from '../../../src/server/limits/time-shares.js';
import { manualClock } from '../../support/clock.js';

function inDebt() {
  const clock = manualClock();
  const shares = new TimeShares(clock);
  shares.charge('busy', 500);
  return { clock, shares };
}

test('a caller past its burst waits four times as long as it overspent, and another does not', async () => {
  const { clock, shares } = inDebt();
  let hasGone = false;
  void shares.turn('busy').then(() => (hasGone = true));
  expect(shares.turn('calm')).toBeUndefined();
  await clock.advance(990);
  expect(hasGone).toBe(false);
  await clock.advance(20);
  expect(hasGone).toBe(true);
  expect(shares.turn('busy')).toBeUndefined();
});

test('a caller with 200 operations waiting is refused', () => {
  const { shares } = inDebt();
  for (let index = 0; index < 200; index++) void shares.turn('busy');
  expect(() => shares.turn('busy')).toThrow('200 wait already');
});

test('an answer has at most 100 errors, and says how many more there are', () => {
  const { errors } = withinSize({ data: {}, errors: Array(150).fill(new Error('no')) }, DEFAULT_LIMITS).result;
  expect([errors.length, errors.at(-1).message]).toEqual([101, '50 more errors are left out.']);
});
