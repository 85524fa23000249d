import fc from 'fast-check';
import { expect, test } from 'vitest';
import { comparePositions, paginateArray } from '../../../src/resolvers/common/connection.js';
import { decodeCursor, encodeCursor } from '../../../src/resolvers/common/cursor.js';

const format = { list: 'things', shape: { time: 0, name: '' } };
const position = fc.record({ time: fc.maxSafeInteger(), name: fc.string({ unit: 'binary' }) });

test('a cursor reads back as its position, and only on its own list', () => {
  fc.assert(
    fc.property(position, (place) => {
      const cursor = encodeCursor(format, place);
      expect(decodeCursor(format, cursor)).toEqual(place);
      expect(() => decodeCursor({ ...format, list: 'others' }, cursor)).toThrow(/not a cursor/);
    }),
  );
});

test('other text is refused as bad input', () => {
  const encoded = fc.json().map((json) => Buffer.from(json).toString('base64url'));
  fc.assert(
    fc.property(
      fc.oneof(fc.string(), encoded),
      (text) => void expect(() => decodeCursor(format, text)).toThrow(/not a cursor/),
    ),
  );
});

test('pages give each item once, even when the item under the cursor has gone', () => {
  fc.assert(
    fc.property(
      fc.uniqueArray(position, { selector: JSON.stringify }),
      fc.integer({ min: 1, max: 5 }),
      (places, first) => {
        const all = places.toSorted(comparePositions(format));
        const seen = [];
        for (let after, more = true; more;) {
          const items = all.filter((item) => item !== seen.at(-1));
          const page = paginateArray({ first, after }, items, { format, positionOf: (item) => item, synced: true });
          seen.push(...page.nodes);
          more = page.hasNextPage;
          after = more ? page.cursorOf(seen.at(-1)) : undefined;
        }
        expect(seen).toEqual(all);
      },
    ),
  );
});
