import { asArray, at, isNumeric, isSameData } from '../../../runtime/json.js';
import { compare, parseQuantity } from '../../values/quantity.js';
import { matchesRegex } from '../../values/regex.js';
import { parseVersion, satisfiesSign } from '../../values/semver.js';
import { textOf } from '../../values/text.js';
import {
  argOf,
  type Cel,
  EMPTY_LIST,
  FALSE,
  identifier,
  isFalse,
  isLiteral,
  isOperator,
  isTrue,
  literal,
  node,
  TRUE,
} from './node.js';

/* Values, paths and calls. Each is worked out at once if its arguments are literals. */

export function select(holder: Cel, key: Cel | string | number, mayLack = false): Cel {
  const step = typeof key === 'object' ? key : literal(key);
  const known =
    isLiteral(holder) && isLiteral(step) ? at({ ...(holder.detail as object) }, textOf(step.detail)) : undefined;
  return known === undefined ? node('select', '', [holder, step], mayLack) : literal(known);
}

export const pathFrom = (root: Cel | string, ...keys: string[]): Cel =>
  keys.reduce((holder, key) => select(holder, key), typeof root === 'string' ? identifier(root) : root);

/** The steps of a path that may be absent, the last first. */
export const optionalSteps = (path: Cel): Cel[] =>
  path.op !== 'select' ? [] : [...(path.detail === true ? [path] : []), ...optionalSteps(argOf(path))];

export function has(path: Cel): Cel {
  const [last] = optionalSteps(path);
  if (!last) return TRUE;
  const steps = optionalSteps(last);
  return steps.some(({ args }) => args.every(isLiteral)) ? FALSE : node('has', '', [last]);
}

/** Kyverno evaluates `otherwise` even if it is not needed, so it must not fail. */
export function orValue(path: Cel, otherwise: Cel): Cel {
  const present = has(path);
  return isLiteral(present) ? (isTrue(present) ? path : otherwise) : node('orValue', '', [path, otherwise]);
}

export const listOf = (items: readonly Cel[]): Cel =>
  items.every(isLiteral) ? literal(items.map(({ detail }) => detail)) : node('list', '', items);

export function mapOf(entries: readonly (readonly [Cel, Cel])[], type = ''): Cel {
  return type === '' && entries.flat().every(isLiteral)
    ? literal(Object.fromEntries(entries.map(([key, value]) => [textOf(key.detail), value.detail])))
    : node('map', type, entries.flat());
}

const FOLDS: Readonly<Record<string, (first: unknown, second: unknown) => unknown>> = {
  size: (value) => (typeof value === 'string' ? Array.from(value).length : Object.keys(value ?? {}).length),
  string: textOf,
  isQuantity: (text) => parseQuantity(text) !== undefined,
  isSemver: (text) => parseVersion(text) !== undefined,
  startsWith: (text, start) => textOf(text).startsWith(textOf(start)),
  endsWith: (text, end) => textOf(text).endsWith(textOf(end)),
  contains: (text, part) => textOf(text).includes(textOf(part)),
  matches: (text, pattern) => matchesRegex(textOf(pattern), textOf(text)),
  flatten: (list) => asArray(list).flat(),
};

function applied(op: 'call' | 'method', name: string, given: readonly (Cel | string)[]): Cel {
  const args = given.map((arg) => (typeof arg === 'string' ? literal(arg) : arg));
  const fold = args.every(isLiteral) ? FOLDS[name] : undefined;
  return fold ? literal(fold(args[0]?.detail, args[1]?.detail)) : node(op, name, args);
}

export const invoke = (name: string, ...args: (Cel | string)[]): Cel => applied('call', name, args);
export const invokeOn = (target: Cel, name: string, ...args: (Cel | string)[]): Cel =>
  applied('method', name, [target, ...args]);
export const sizeOf = (value: Cel): Cel => invoke('size', value);

/** Texts or lists, one after another. */
function joined(given: readonly Cel[], empty: Cel, join: (a: Cel, b: Cel) => Cel | undefined): Cel {
  const parts: Cel[] = [];
  for (const part of given.flatMap((each) => (isOperator(each, '++') ? each.args : each))) {
    if (part.key === empty.key) continue;
    const last = parts.at(-1);
    const both = last && join(last, part);
    parts.splice(both ? -1 : parts.length, 1, both ?? part);
  }
  return parts.length > 1 ? node('operator', '++', parts) : (parts[0] ?? empty);
}

export const concatText = (...parts: (Cel | string)[]): Cel =>
  joined(
    parts.map((part) => (typeof part === 'string' ? literal(part) : part)),
    literal(''),
    (a, b) => (isLiteral(a) && isLiteral(b) ? literal(textOf(a.detail) + textOf(b.detail)) : undefined),
  );

const writtenItems = (list: Cel): readonly Cel[] | undefined =>
  list.op === 'list' ? list.args : isLiteral(list) ? asArray(list.detail).map(literal) : undefined;

export const concatLists = (...parts: Cel[]): Cel =>
  joined(parts, EMPTY_LIST, (a, b) => {
    const [first, second] = [writtenItems(a), writtenItems(b)];
    return first && second && listOf([...first, ...second]);
  });

export const arithmetic = (sign: '+' | '-' | '*' | '/', left: Cel, right: Cel): Cel =>
  node('operator', sign, [left, right]);

export const isPredicate = (cel: Cel): boolean =>
  cel.op === 'has' ||
  (isOperator(cel, '?:') && cel.args.every((arg) => isPredicate(arg) || isTrue(arg) || isFalse(arg))) ||
  isOperator(cel, '&&', '||', '!', '==', '!=', '<', '<=', '>', '>=', 'in') ||
  (cel.op !== 'operator' &&
    /^(all|exists|startsWith|endsWith|contains|matches|is[A-Z]\w+)$/.test(cel.name) &&
    cel.op !== 'variable');

export type Sign = '==' | '!=' | '<' | '<=' | '>' | '>=';

const SIZE_TESTS: Readonly<Record<string, Sign>> = { '>= 1': '>', '!= 0': '>', '< 1': '==', '<= 0': '==' };

export function comparison(left: Cel, sign: Sign, right: Cel): Cel {
  const [a, b] = [left.detail, right.detail];
  if (isLiteral(left) && isLiteral(right)) {
    if (sign === '==' || sign === '!=') return literal(isSameData(a, b) === (sign === '=='));
    if (isNumeric(a) && isNumeric(b)) return literal(satisfiesSign(sign, compare(a, b)));
  }
  if (left.op === 'call' && left.name === 'size' && isLiteral(right)) {
    const same = SIZE_TESTS[`${sign} ${right.key}`];
    if (same) return node('operator', same, [left, literal(0)]);
  }
  return node('operator', sign, isLiteral(left) && /^[!=]=$/.test(sign) ? [right, left] : [left, right]);
}

export const equal = (left: Cel, right: Cel | string): Cel =>
  comparison(left, '==', typeof right === 'string' ? literal(right) : right);

export const isFilled = (value: Cel): Cel => comparison(sizeOf(value), '>', literal(0));

export function among(item: Cel, list: Cel): Cel {
  const [first, ...more] = writtenItems(list) ?? [undefined, undefined];
  if (more.length === 0) return first ? equal(item, first) : FALSE;
  if (!isLiteral(item) || !isLiteral(list)) return node('operator', 'in', [item, list]);
  return literal(asArray(list.detail).some((each) => isSameData(each, item.detail)));
}

export const isOfType = (value: Cel, type: 'string' | 'list'): Cel =>
  node('operator', '==', [invoke('type', value), identifier(type)]);
