import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteHasher } from '../../../src/controllers/resource-hash/byte-hasher.js';
import { parseExactJson } from '../../../src/controllers/resource-hash/exact-json.js';
import { hashObject } from '../../../src/controllers/resource-hash/hash.js';
import { splitEvent } from '../../../src/kube/client/framing.js';
import { parseItem } from '../../../src/kube/client/list.js';
import { identityOf, resourceVersionOf } from '../../../src/kube/object.js';
import vectors from '../../fixtures/hash-vectors.json' with { type: 'json' };

const type = { group: 'apps', version: 'v1', kind: 'Thing' };
const hasher = new ByteHasher('apps/v1', 'Thing');

function plainly(bytes) {
  const object = parseItem({ type, parse: parseExactJson }, bytes);
  return { ...identityOf(object), resourceVersion: resourceVersionOf(object), hash: hashObject(object) };
}

/** Texts of objects, built as text so that they can repeat a key or spell a token in an odd way. */
function objectTexts({ odd }) {
  const sometimes = (usual, ...others) =>
    odd ? fc.oneof({ arbitrary: usual, weight: 60 }, fc.constantFrom(...others)) : usual;
  const quoted = (unit) => fc.array(unit, { maxLength: 3 }).map((units) => `"${units.join('')}"`);
  const letter = fc.constantFrom(...'ab !#~{}[],:é😀～\x7f');
  const oddities = [...'<&\u2028\u2029', '\\u0041', '\\/', '\\b', '\\u003C', '\\ud800', '\\u2028', '\\n', '\\\\'];
  const escape = fc.constantFrom('\\"', '\\\\', '\\n', '\\r', '\\t', '\\u003c', '\\u003e', '\\u0026', '—');
  const string = quoted(sometimes(fc.oneof(letter, escape), ...oddities));
  const key = fc.oneof(
    quoted(sometimes(letter, ...oddities)),
    fc.constantFrom('"nodeName"', '"status"', '"metadata"', '"10"', '"9"', '"__proto__"'),
  );
  const join = (members) => `{${members.map((member) => member.join(':')).join()}}`;
  const map = (value) =>
    (odd ? fc.array : fc.uniqueArray)(fc.tuple(key, value), { maxLength: 5, selector: ([name]) => name }).map(join);
  const numbers = ['-0', '1.0', '1e3', '0.5', '9007199254740993', '100000000000000000000000', ' 1'];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      sometimes(fc.oneof(fc.integer().map(String), fc.constantFrom('0', 'true', 'false', 'null')), ...numbers),
      string,
      fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items.join()}]`),
      map(tie('value')),
    ),
  }));
  const shuffled = (fields, requiredKeys) =>
    fc
      .record(fields, { requiredKeys })
      .map((record) => Object.entries(record).map(([name, text]) => [`"${name.trim()}"`, text]))
      .chain((members) => fc.shuffledSubarray(members, { minLength: members.length }))
      .map(join);
  const name = sometimes(fc.constantFrom('"web"', '"é"'), '""', '"\\u0061"', 'null', '7');
  const labels = sometimes(map(sometimes(string, 'null', '1', '{}')), 'null', '[]', '"text"');
  const metadata = shuffled(
    { name, uid: name, namespace: name, resourceVersion: name, labels, annotations: labels, managedFields: value },
    ['name', 'uid'],
  );
  const fields = { metadata, spec: fc.oneof(map(value), value), status: value, scale: value, data: value };
  const typed = { kind: string, apiVersion: string };
  return fc.oneof(
    shuffled(odd ? { ...fields, ...typed, 'metadata ': metadata } : fields, ['metadata']),
    shuffled({ ...fields, ...typed }, ['metadata', 'kind']),
  );
}

test('it takes every object that is written as an API server would, and agrees with the plain way', () => {
  fc.assert(
    fc.property(objectTexts({ odd: false }), (text) => {
      expect(hasher.hash(Buffer.from(text))).toEqual(plainly(Buffer.from(text)));
    }),
    { numRuns: 1000 },
  );
});

test('given odd spellings, repeated keys or bytes that are not UTF-8, it agrees or declines', () => {
  const outcomes = new Set();
  fc.assert(
    fc.property(objectTexts({ odd: true }), fc.nat(9), (text, spoil) => {
      const bytes = Buffer.from(text);
      if (spoil === 0 && bytes.includes(0xc3)) bytes[bytes.lastIndexOf(0xc3)] = 0xff;
      const hashed = hasher.hash(bytes);
      outcomes.add(hashed === undefined);
      if (hashed) expect(hashed).toEqual(plainly(bytes));
    }),
    { numRuns: 2000 },
  );
  expect(outcomes.size).toBe(2);
});

test("on Kyverno's vectors it gives Kyverno's hash, or declines", () => {
  // The vectors need an identity, which no hash covers.
  const hashed = vectors.flatMap(({ name, json, hash }) => {
    const text = json.replace(/"metadata":\{(?=")/, '$&"name":"n","uid":"u",');
    const found = 'kind' in JSON.parse(text) && hasher.hash(Buffer.from(text));
    return found ? [{ name, agrees: found.hash === hash }] : [];
  });
  expect(hashed.length).toBeGreaterThan(20);
  expect(hashed.filter(({ agrees }) => !agrees)).toEqual([]);
});

const withSpec = (spec) => Buffer.from(`{"metadata":{"name":"n","uid":"u"},"spec":${spec},"status":{"a":["}"]}}`);

test('it declines an object that is cut short, or followed by more', () => {
  const whole = withSpec('{"b":[1,"\\""],"a":true}');
  expect(hasher.hash(whole)).toEqual(plainly(whole));
  for (let length = 0; length < whole.length; length++) expect(hasher.hash(whole.subarray(0, length))).toBeUndefined();
  expect(hasher.hash(splitEvent(Buffer.from(`{"type":"ADDED","object":${whole},"type":"DELETED"}`)).object)).toBe(
    undefined,
  );
});

test('objects at and past its bounds are hashed rightly or declined', () => {
  const members = (count) => Array.from({ length: count }, (_, index) => `"${99_999 - index}":0`);
  const taken = [`{"b":"${'x'.repeat(2 ** 17 - 100)}","a":1}`, `{${members(128)}}`, `{${members(12_000).reverse()}}`];
  for (const bytes of taken.map(withSpec)) expect(hasher.hash(bytes)).toEqual(plainly(bytes));
  const declined = [`"${'x'.repeat(2 ** 17)}"`, `{${members(129)}}`, '['.repeat(50_000) + ']'.repeat(50_000)];
  for (const bytes of declined.map(withSpec)) expect(hasher.hash(bytes)).toBeUndefined();
});
