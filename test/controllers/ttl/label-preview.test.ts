import { expect, test } from 'vitest';
import { previewLabel } from '../../../src/controllers/ttl/label-preview.js';

const NOW = Date.parse('2026-12-25T10:30:00.250Z');
const LAST_WEEK = Date.parse('2026-12-18T00:00:00Z');

test.each([
  [
    '36h',
    undefined,
    { reading: 'DURATION', seconds: 129_600, expiresAt: '2026-12-26T22:30:00Z', due: false },
    '1 day 12 hours',
  ],
  ['2d', LAST_WEEK, { reading: 'DURATION', expiresAt: '2026-12-20T00:00:00Z', due: true }, 'deleted at once'],
  ['0', undefined, { reading: 'DURATION', seconds: 0, due: true }, '0 seconds'],
  ['2027-01-01', LAST_WEEK, { reading: 'INSTANT', expiresAt: '2027-01-01T00:00:00Z', due: false }, 'fixed time'],
  ['1.5d', LAST_WEEK, { reading: 'AMBIGUOUS', seconds: 432_000, due: true }, 'reads it as 5 days'],
  ['soon', undefined, { reading: 'INVALID', due: false }, 'the label would delete nothing'],
  ['', undefined, { reading: 'INVALID' }, 'the label would delete nothing'],
  ['2027-01-01T10:00:00Z', undefined, { reading: 'INVALID' }, 'API server would refuse'],
  ['9'.repeat(64), undefined, { reading: 'INVALID' }, 'at most 63'],
  [undefined, LAST_WEEK, { reading: 'ABSENT', due: false }, 'has no cleanup.kyverno.io/ttl label'],
])('%j', (value, createdAt, fields, words) => {
  expect(previewLabel(value, createdAt, NOW)).toMatchObject({ ...fields, meaning: expect.stringContaining(words) });
});
