import { expect, test } from 'vitest';
import { nextRun } from '../../../src/engine/values/schedule.js';

const FRIDAY = Date.parse('2026-12-25T10:30:00Z');

// Each answer is the one that supercronic 0.2.48 gives, which is Kyverno 1.19's parser for deleting policies.
test.each([
  ['* * * * *', '2026-12-25T10:31:00Z'],
  ['30 10 * * *', '2026-12-26T10:30:00Z'],
  ['*/20 * * * *', '2026-12-25T10:40:00Z'],
  ['5/15 * * * *', '2026-12-25T10:35:00Z'],
  ['@daily', '2026-12-26T00:00:00Z'],
  ['@weekly', '2026-12-27T00:00:00Z'],
  ['0 9 * * mon-fri', '2026-12-28T09:00:00Z'],
  ['0 0 1 March ?', '2027-03-01T00:00:00Z'],
  ['0 0 13 * 1', '2026-12-28T00:00:00Z'],
  ['0 0 L * *', '2026-12-31T00:00:00Z'],
  ['0 0 2W 1 *', '2027-01-01T00:00:00Z'],
  ['0 0 * 2 5L', '2027-02-26T00:00:00Z'],
  ['0 0 * * 1#2', '2027-01-11T00:00:00Z'],
  ['0 0 * * 7', '2026-12-27T00:00:00Z'],
  ['0 0 * * 01', '2026-12-27T00:00:00Z'],
  ['0 0 29 2 *', '2028-02-29T00:00:00Z'],
  ['0 0 1 1 * 2030', '2030-01-01T00:00:00Z'],
  ['15 0 0 1 1 * *', '2027-01-01T00:00:15Z'],
  ['0 0 30 2 *', 'never'],
  ['0 0 1 1 * 2020', 'never'],
  ['0 0 * * 3-7/2', 'never'],
  ['0 0 * * 1-7', 'invalid'],
  ['0 0 0 * * *', 'invalid'],
  ['*/60 * * * *', 'invalid'],
  ['@every 1h', 'invalid'],
  ['TZ=UTC 0 0 * * *', 'invalid'],
  ['* * * *', 'invalid'],
  ['', 'invalid'],
])('%j runs next at %s', (schedule, expected) => {
  expect(nextRun(schedule, FRIDAY)).toEqual(
    ['never', 'invalid'].includes(expected) ? { kind: expected } : { kind: 'at', at: Date.parse(expected) },
  );
});
