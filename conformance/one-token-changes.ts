import { without } from '../src/engine/values/record.js';
import { hexDigest } from '../src/engine/values/text.js';

const either = (a, b) => [
  [a, b],
  [b, a],
];
const WORDS = [
  ...either('true', 'false'),
  ...either('all', 'any'),
  ...either('Equals', 'NotEquals'),
  ...either('AnyIn', 'AnyNotIn'),
  ...either('AllIn', 'AllNotIn'),
  ...either('GreaterThan', 'GreaterThanOrEquals'),
  ...either('LessThan', 'LessThanOrEquals'),
  ...either('startsWith', 'endsWith'),
  ...either('initContainers', 'ephemeralContainers'),
  ...either('limits', 'requests'),
  ...either('labels', 'annotations'),
];
const SWAPS: [RegExp, (found: string) => string][] = [
  ...WORDS.map(([from, to]) => [new RegExp(`\\b${from}\\b`, 'g'), () => to]),
  ...[...either('==', '!='), ...either('&&', '||'), ...either('.all(', '.exists(')].map(([from, to]) => [
    new RegExp(from.replace(/[.|(]/g, '\\$&'), 'g'),
    () => to,
  ]),
  [/[<>]=?/g, (sign) => (sign.length === 1 ? `${sign}=` : sign[0])],
  [/!(?!=)/g, () => ''],
  [/\b\d+/g, (digits) => String(Number(digits) + 1)],
  [/(?<=')[\w./-]+(?=')|^[\w./-]+(?=\*?$)/g, (text) => `${text}z`],
  [/^[=X^<]?\(.+\)$/g, (anchor) => anchor.replace(/^.?\(|\)$/g, '')],
];
const UNCHANGED =
  /^(message(Expression)?|kinds|api(Groups|Versions)|validationActions|(validationF|f)ailureAction|evaluation|background)$/;

function* inText(text) {
  for (const [pattern, swap] of SWAPS)
    for (const { 0: found, index } of text.matchAll(pattern))
      yield [
        text.slice(0, index) + swap(found) + text.slice(index + found.length),
        `${found} to ${swap(found)} in ${JSON.stringify(text.slice(Math.max(0, index - 40), index + 40))}`,
      ];
}

function* inValue(value) {
  if (typeof value === 'string') yield* inText(value);
  else if (typeof value === 'boolean') yield [!value, `${value} to ${!value}`];
  else if (typeof value === 'number') yield [value + 1, `${value} to ${value + 1}`];
  else if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      for (const [other, what] of inValue(item)) yield [value.with(index, other), what];
  } else {
    for (const [key, field] of Object.entries(value ?? {}).filter(([key]) => !UNCHANGED.test(key))) {
      const rest = without(value, key);
      for (const [other, what] of /[()]|^(all|any)$/.test(key) ? inText(key) : [])
        yield [{ ...rest, [other]: field }, what];
      for (const [other, what] of inValue(field)) yield [{ ...value, [key]: other }, `${what} under ${key}`];
    }
  }
}

/** Every copy of a policy with one token of its spec changed, in an order that the seed decides. */
export const oneTokenChanges = (policy, seed) =>
  [...inValue(policy.spec)]
    .map(([spec, what], index) => ({
      changed: { ...policy, spec },
      what,
      rank: hexDigest('sha256', `${seed} ${index}`),
    }))
    .sort((a, b) => a.rank.localeCompare(b.rank));
