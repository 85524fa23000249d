import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteHasher } from '../../../src/controllers/resource-hash/byte-hasher.js';
import { parseExactJson } from '../../../src/controllers/resource-hash/exact-json.js';
import { canonicalJson } from '../../../src/formats/canonical-json.js';
import { LineSplitter, ListSplitter } from '../../../src/kube/client/framing.js';
import { ItemGuesser } from '../../../src/kube/client/item-guesser.js';
import { ConnectionError } from '../../../src/kube/errors.js';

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

const hasher = new ByteHasher('v1', 'Thing');
const thing = (rest = {}) => ({ metadata: { name: 'a', uid: 'b' }, ...rest });

function readGuessing(list, lengths) {
  const splitter = new ListSplitter();
  const found = [];
  let guessed = 0;
  const visit = (item) => found.push(String(item));
  const tryGuess = (bytes) => Boolean(hasher.hash(bytes) && visit(bytes) && ++guessed);
  const guesser = new ItemGuesser(splitter, { visit, tryGuess });
  for (const chunk of chunks(list, lengths)) guesser.push(chunk);
  guesser.end();
  return { found, guessed, envelope: String(splitter.envelope()) };
}

test('guessing gives the same items in order, even when what is inside one looks like the next', () => {
  const lookalikes = fc.constantFrom([thing(), thing(), thing()], ',{"metadata":', '},{', 0.5);
  const item = fc.oneof(
    object,
    fc.dictionary(fc.constantFrom('spec', 'status', 'z'), fc.oneof(text, lookalikes)).map(thing),
    fc.constant(thing()),
  );
  const longer = fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1 });
  let guesses = 0;
  fc.assert(
    fc.property(fc.array(item), longer, (items, lengths) => {
      const metadata = { others: [thing(), thing(), thing()] };
      const { found, guessed, envelope } = readGuessing(JSON.stringify({ metadata, items, last: metadata }), lengths);
      expect(found).toEqual(items.map((one) => JSON.stringify(one)));
      expect(JSON.parse(envelope)).toEqual({ metadata, items: [], last: metadata });
      guesses += guessed;
    }),
    { numRuns: 500 },
  );
  expect(guesses).toBeGreaterThan(100);
});

test('an item too long to guess at is still read, and guessing goes on after it', () => {
  const items = [thing(), thing({ data: 'x'.repeat(300_000) }), thing(), thing()];
  const { found, guessed } = readGuessing(JSON.stringify({ items }), [16_384]);
  expect([found.map((item) => JSON.parse(item)), guessed]).toEqual([items, 1]);
});

test('nor does guessing let a list that is cut short pass for a whole one', () => {
  const whole = JSON.stringify({ items: [thing(), thing(), thing()] });
  for (let length = 0; length < whole.length; length++)
    expect(() => JSON.parse(readGuessing(whole.slice(0, length), [50]).envelope)).toThrow();
});
