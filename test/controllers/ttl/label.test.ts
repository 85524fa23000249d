import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatNanos, labelForInstant, readTtlLabel } from '../../../src/controllers/ttl/label.js';
import vectors from '../../fixtures/ttl-vectors.json' with { type: 'json' };

test('there are 88 vectors', () => expect(vectors).toHaveLength(88));

test.each(vectors)('"$value" expires at $expiresAt', ({ value, creationTimestamp, expiresAt, note }) => {
  const reading = readTtlLabel(value, Date.parse(creationTimestamp));
  expect(reading.kind).toBe(expiresAt === null ? 'invalid' : note ? 'ambiguous' : 'clear');
  expect(reading.at === undefined ? null : formatNanos(reading.at)).toBe(expiresAt);
});

test.each([
  ['1H30M', 'clear'],
  ['1d_12h', 'clear'],
  ['1d-2d', 'ambiguous'],
  ['3minions', 'ambiguous'],
  ['P1DT12H', 'ambiguous'],
  ['1d.5h', 'ambiguous'],
  ['9999999h', 'ambiguous'],
  ['99999999999999999999d', 'invalid'],
])('"%s" is %s', (value, kind) => expect(readTtlLabel(value, 0).kind).toBe(kind));

test('a label made of known units in falling order is clear, and is their sum', () => {
  const units = [
    ['w', 604_800],
    ['d', 86_400],
    ['h', 3600],
    ['m', 60],
    ['s', 1],
  ];
  fc.assert(
    fc.property(fc.subarray(units, { minLength: 1 }), fc.array(fc.nat(999), { minLength: 5 }), (chosen, counts) => {
      const label = chosen.map(([unit], index) => counts[index] + unit).join('');
      const seconds = chosen.reduce((sum, [, size], index) => sum + size * counts[index], 0);
      expect(readTtlLabel(label, 0)).toEqual({ kind: 'clear', at: BigInt(seconds) * 10n ** 9n });
    }),
  );
});

test('a fraction of a day, or a stray word, is never clear', () => {
  fc.assert(
    fc.property(
      fc.nat(999),
      fc.nat(999),
      fc.constantFrom('d', 'w', 'days'),
      fc.stringMatching(/^[a-z]{1,8}$/),
      (whole, part, unit, word) => {
        for (const label of [`${whole}.${part}${unit}`, `${word}-${whole}${unit}`, `${whole}${unit}-${word}`]) {
          expect(readTtlLabel(label, 0).kind).toBe('ambiguous');
        }
      },
    ),
  );
});

test('the label for an instant is a legal label that reads back as that instant', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: Date.UTC(9999, 11, 31) }), (time) => {
      expect(labelForInstant(time)).toMatch(/^\w[\w.-]{0,61}\w$/);
      expect(readTtlLabel(labelForInstant(time), 5)).toEqual({ kind: 'clear', at: BigInt(time) * 1_000_000n });
    }),
  );
});

test('any text is read without an exception, and gives an instant that can be shown', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[0-9dhmswPTZ._-]{0,63}$/), (label) => {
      const { at } = readTtlLabel(label, Date.UTC(2026, 0));
      expect(at === undefined || !Number.isNaN(Date.parse(formatNanos(at)))).toBe(true);
    }),
    { numRuns: 2000 },
  );
});
