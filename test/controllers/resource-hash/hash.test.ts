import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExactJson } from '../../../src/controllers/resource-hash/exact-json.js';
import { hashObject } from '../../../src/controllers/resource-hash/hash.js';
import { canonicalJson } from '../../../src/formats/canonical-json.js';
import vectors from '../../fixtures/hash-vectors.json' with { type: 'json' };

test('there are 78 vectors', () => expect(vectors).toHaveLength(78));

test.each(vectors)("$name has Kyverno's hash", ({ json, hash }) => {
  expect(hashObject(parseExactJson(json))).toBe(hash);
});

const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...'<>&"\\\u2028\u0000 ,:[-019\uff5e😀'), fc.string({ unit: 'binary', maxLength: 1 })),
});
const { value: json } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: 'small' },
    fc.constantFrom(null, true, false),
    fc.integer(),
    fc.double({ noNaN: true, noDefaultInfinity: true }).filter((number) => !Number.isInteger(number)),
    text,
    fc.array(tie('value')),
    fc.dictionary(text, tie('value'), { noNullPrototype: true }),
  ),
}));

test('canonical JSON means the same as its input, whatever the order of keys and the spacing', () => {
  const reversed = (_, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).reverse()) : item;
  fc.assert(
    fc.property(json, (value) => {
      const canonical = canonicalJson(value);
      expect(parseExactJson(canonical)).toEqual(value);
      expect(canonical).not.toMatch(/[<>&\u2028\u2029]/);
      expect(canonicalJson(parseExactJson(JSON.stringify(value, reversed, 2)))).toBe(canonical);
    }),
    { numRuns: 500 },
  );
});

test('keys are in the order of their UTF-8 bytes', () => {
  fc.assert(
    fc.property(fc.uniqueArray(text), (keys) => {
      const inOrder = keys.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
      const expected = `{${inOrder.map((key) => `${canonicalJson(key)}:0`).join()}}`;
      expect(canonicalJson(Object.fromEntries(keys.map((key) => [key, 0])))).toBe(expected);
    }),
  );
});

test('a key with an escape is not taken for a backslash met earlier in the same place', () => {
  for (const key of ['\\', '\n', '\u0000', 'x\\', 'x"']) {
    JSON.parse('[{"a":1,"\\\\":1},{"b":1,"x\\\\":1}]');
    const value = [
      { a: 1, [key]: 2 },
      { b: 1, [key]: { [key]: 3 } },
    ];
    expect(parseExactJson(JSON.stringify(value))).toEqual(value);
  }
});

test('every int64 is kept exactly, and the same digits inside a string are left alone', () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), (integer) => {
      const source = `{"a":[${integer}],"b":"\\":${integer},-0"}`;
      expect(canonicalJson(parseExactJson(source))).toBe(source);
    }),
    { numRuns: 500 },
  );
});

test('an object nested deeper than the call stack is written like any other', () => {
  const source = `${'{"a":1,"b":['.repeat(20_000)}9007199254740993,"\\u003c"${']}'.repeat(20_000)}`;
  expect(canonicalJson(parseExactJson(source)) === source).toBe(true);
});
