import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../src/controllers/resource-hash/canonical-json.js';
import { parseExactJson } from '../../src/controllers/resource-hash/exact-json.js';
import { ConnectionError } from '../../src/kube/errors.js';
import { LineSplitter, ListSplitter } from '../../src/kube/framing.js';

const text = fc.string({ unit: fc.constantFrom(...'{}[]"\\\n,é😀a') });
const object = fc.dictionary(text, fc.oneof(text, fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' })), {
  noNullPrototype: true,
});
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const canonical = (bytes) => canonicalJson(parseExactJson(bytes.toString()));

function* chunks(source, lengths) {
  const bytes = Buffer.from(source);
  for (let start = 0, index = 0; start < bytes.length; index++) {
    yield bytes.subarray(start, (start += lengths[index % lengths.length]));
  }
}

test('a watch gives the same events wherever its chunks end, even inside a character', () => {
  fc.assert(
    fc.property(fc.array(object), sizes, (events, lengths) => {
      const splitter = new LineSplitter();
      const lines = [...chunks(events.map((event) => `${JSON.stringify(event)}\n`).join(''), lengths)].flatMap(
        (chunk) => splitter.push(chunk),
      );
      splitter.end();
      expect(lines.map(String)).toEqual(events.map((event) => JSON.stringify(event)));
    }),
  );
});

test('a watch that ends inside an event is a lost connection', () => {
  const splitter = new LineSplitter();
  expect(splitter.push(Buffer.from('{}\n{"type":'))).toHaveLength(1);
  expect(() => splitter.end()).toThrow(ConnectionError);
});

test('a list gives the same items and envelope wherever its chunks end, in any order of fields and any spacing', () => {
  fc.assert(
    fc.property(
      fc.array(object),
      object,
      sizes,
      fc.boolean(),
      fc.nat(2),
      (items, metadata, lengths, itemsFirst, indent) => {
        const splitter = new ListSplitter();
        const list = itemsFirst ? { items, metadata } : { metadata, items };
        const found = [...chunks(JSON.stringify(list, null, indent), lengths)].flatMap((chunk) => splitter.push(chunk));
        const written = (value) => canonical(JSON.stringify(value));
        expect(found.map(canonical)).toEqual(items.map(written));
        expect(canonical(splitter.envelope())).toBe(written({ metadata, items: [] }));
        expect(canonical(splitter.head)).toBe(written(itemsFirst ? { items: [] } : { metadata, items: [] }));
      },
    ),
    { numRuns: 300 },
  );
});

test('a list that is cut short anywhere never passes for a whole one', () => {
  const whole = Buffer.from(JSON.stringify({ metadata: { resourceVersion: '1' }, items: [{ a: '}]' }, { b: [{}] }] }));
  for (let length = 0; length < whole.length; length++) {
    const splitter = new ListSplitter();
    splitter.push(whole.subarray(0, length));
    expect(() => JSON.parse(splitter.envelope())).toThrow();
  }
});
