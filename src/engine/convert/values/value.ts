import { asArray, asText, at } from '../../../runtime/json.js';
import { textOf } from '../../values/text.js';
import { and, choose, not, or } from '../cel/logic.js';
import { type Cel, FALSE, isFalse, isLiteral, isOperator, isTrue, literal, TRUE } from '../cel/node.js';
import { arithmetic, comparison, has, invoke, isFilled, orValue, select, sizeOf } from '../cel/terms.js';
import { withKnownPath } from '../cel/tidy.js';
import {
  eitherType,
  type Field,
  type FieldType,
  fieldTypeOf,
  itemTypeOf,
  type Kind,
  typeOfJson,
  UNKNOWN_TYPE,
} from './field-type.js';

/**
 * What a JMESPath expression gives, in terms of the request. The conditions never fail, so what a classic rule does about an
 * error can be spelt out. Where `error` holds, the rest means nothing.
 */
export interface Value {
  readonly type: FieldType;
  /** What to call it, or one of its items. */
  readonly name: string;
  /** It may be evaluated only where `present` holds. */
  readonly cel: Cel;
  /** It is not null. */
  readonly present: Cel;
  /** It is null because a key is absent, which is an error in a plain path. */
  readonly missing: Cel;
  readonly error: Cel;
  /** Optional access to `cel` finds nothing wherever it is not present. */
  readonly isPath?: boolean;
  /** Of a list that is computed. There are none where it is not present. */
  readonly items?: Items;
  /** Of an object that is computed. */
  readonly fields?: (key: Value) => Value;
  /** Its type depends on a condition. */
  readonly cases?: { readonly when: Cel; readonly yes: Value; readonly no: Value };
  /** Of a text that is a duration. */
  readonly duration?: Cel;
}

/** The items of a list, kept as loops so that a test of them needs no list to be built. */
export type Items =
  | { readonly kind: 'one'; readonly value: Value; readonly when: Cel }
  | { readonly kind: 'parts'; readonly parts: readonly Items[] }
  | {
      readonly kind: 'each';
      /** A list, or a map for its keys. */
      readonly over: Cel;
      readonly isMap?: boolean;
      readonly item: FieldType;
      readonly name: string;
      readonly next?: (item: Value) => Items;
    };

export const computed = (cel: Cel, type: FieldType, name = 'value'): Value => ({
  type,
  name,
  cel,
  present: TRUE,
  missing: FALSE,
  error: FALSE,
  isPath: true,
});

export const constant = (json: unknown): Value => ({
  ...computed(literal(json), typeOfJson(json)),
  present: literal(json !== null),
});

export const predicate = (cel: Cel): Value => computed(cel, { kind: 'boolean' });

export const isConstant = ({ cel, present }: Value): boolean => isFalse(present) || (isTrue(present) && isLiteral(cel));
export const constantOf = ({ cel, present }: Value): unknown => (isFalse(present) ? null : cel.detail);

/** The same, where it is known to be present and no error. */
export const certain = (value: Value): Value => ({
  ...value,
  present: TRUE,
  missing: FALSE,
  error: FALSE,
  isPath: true,
  cel: value.isPath ? withKnownPath(value.cel, value.cel) : value.cel,
});

export const failingIf = (error: Cel, value: Value): Value => ({ ...value, error: or(error, value.error) });

/** As a variable gives it: a key that is absent is an error. */
export const demanded = (value: Value): Value => ({
  ...value,
  error: or(value.error, value.missing),
  missing: FALSE,
  present: value.present.key === not(value.missing).key ? TRUE : value.present,
  cel: value.present.key === not(value.missing).key ? certain(value).cel : value.cel,
});

export const valueOr = ({ present, cel }: Value, otherwise: unknown): Cel => choose(present, cel, literal(otherwise));

export function either(when: Cel, yes: Value, no: Value): Value {
  if (isLiteral(when)) return isTrue(when) ? yes : no;
  const both = (part: 'present' | 'missing' | 'error'): Cel => choose(when, yes[part], no[part]);
  if (yes.fields && isFalse(no.present))
    return { ...yes, present: both('present'), missing: both('missing'), error: both('error') };
  const type = eitherType([yes.type, no.type]);
  const isMixed = [yes, no].some((side) => side.cases ?? ![type.kind, 'null'].includes(side.type.kind));
  const cel = isFalse(no.present) ? yes.cel : isFalse(yes.present) ? no.cel : choose(when, yes.cel, no.cel);
  const hasCases = isMixed && !['quantity', 'number'].includes(type.kind);
  return {
    type,
    name: yes.name,
    cel,
    present: both('present'),
    missing: both('missing'),
    error: both('error'),
    ...(hasCases ? { cases: { when, yes, no } } : {}),
  };
}

/** Applies `operate` to each type that the value can have. */
export function byCase(value: Value, operate: (value: Value) => Value): Value {
  const { cases } = value;
  if (!cases) return operate(value);
  return failingIf(value.error, either(cases.when, byCase(cases.yes, operate), byCase(cases.no, operate)));
}

const EMPTY_VALUES: Partial<Record<Kind, readonly unknown[]>> = {
  string: [''],
  quantity: [''],
  scalar: [''],
  integer: [0],
  number: [0],
  boolean: [false, true],
  array: [[]],
  object: [{}],
};

/** A test of a value that may be null. If a default gets the answer that null has, the test is written with `orValue`. */
export function testOf(
  value: Value,
  test: (value: Value) => Cel,
  ifNull: boolean,
  defaults: readonly unknown[] = [],
): Cel {
  const { cases, present, cel, type } = value;
  if (cases)
    return choose(cases.when, testOf(cases.yes, test, ifNull, defaults), testOf(cases.no, test, ifNull, defaults));
  if (isLiteral(present)) return isTrue(present) ? test(value) : literal(ifNull);
  const plain = test({ ...value, present: TRUE });
  if (isLiteral(plain) || value.items || present.key !== has(cel).key) return choose(present, plain, literal(ifNull));
  const candidates = [...(EMPTY_VALUES[type.kind] ?? []), ...defaults];
  const neutral = candidates.findIndex(
    (each) => test({ ...value, present: TRUE, cel: literal(each) }).key === literal(ifNull).key,
  );
  const defaulted =
    neutral === -1 ? undefined : test({ ...value, present: TRUE, cel: orValue(cel, literal(candidates[neutral])) });
  // A long test would repeat the default.
  return defaulted && !isOperator(plain, '&&', '||', '?:') ? defaulted : choose(present, plain, literal(ifNull));
}

/** `holder.key`, or `holder[key]` for a number. */
export function fieldOf(holder: Value, key: Value | string | number): Value {
  const wanted = typeof key === 'object' ? key : constant(key);
  const known = isConstant(wanted) ? constantOf(wanted) : undefined;
  const isIndex = wanted.type.kind === 'integer';
  return byCase(holder, (one) => {
    const { type, present, missing, error } = one;
    if (isFalse(present) || ![isIndex ? 'array' : 'object', 'unknown'].includes(type.kind))
      return { ...constant(null), missing, error };
    if (one.fields) {
      const inner = one.fields(wanted);
      return { ...either(present, inner, { ...constant(null), missing }), error: or(error, and(present, inner.error)) };
    }
    if (isConstant(one) && known !== undefined) {
      const json = constantOf(one);
      const found = isIndex ? asArray(json).at(Number(known)) : at(json, textOf(known));
      return { ...constant(found ?? null), missing: literal(found === undefined && !isIndex), error };
    }
    const field: Field = isIndex ? { type: itemTypeOf(type) } : fieldTypeOf(type, asText(known));
    const isLast = known === -1;
    const mayBeNull = !isTrue(present) && present.key !== has(one.cel).key;
    const cel = select(
      one.cel,
      isLast ? arithmetic('-', sizeOf(one.cel), literal(1)) : wanted.cel,
      !isLast && (!field.isRequired || (mayBeNull && one.isPath)),
    );
    const isPath = !isLast && (one.isPath === true || isTrue(present));
    const isThere = isPath ? has(cel) : and(present, isLast ? isFilled(one.cel) : has(cel));
    const isPresent = field.isNullable ? and(isThere, comparison(cel, '!=', literal(null))) : isThere;
    const isStraight = missing.key === not(present).key;
    return {
      type: field.type.kind === 'null' ? UNKNOWN_TYPE : field.type,
      name: isIndex ? singularOf(one.name) : (asText(known) ?? 'value'),
      cel,
      present: isPresent,
      missing: isIndex ? missing : isStraight ? not(isThere) : or(missing, and(present, not(isThere))),
      error,
      isPath,
    };
  });
}

export const fieldAt = (holder: Value, ...keys: string[]): Value => keys.reduce(fieldOf, holder);

export function singularOf(name: string): string {
  if (/containers$/i.test(name)) return 'container';
  const last = /[A-Za-z][a-z\d]*$/.exec(name)?.[0].toLowerCase() ?? '';
  if (/[^s]s$/.test(last)) return last.replace(/ies$/, 'y').replace(/(?<=ss)es$|s$/, '');
  return 'item';
}

/** As it stands inside a longer text. */
export function textCel(value: Value): Cel {
  if (value.cases) return choose(value.cases.when, textCel(value.cases.yes), textCel(value.cases.no));
  if (isConstant(value)) return literal(textOf(constantOf(value)));
  const { kind } = value.type;
  const text =
    kind === 'string'
      ? value.cel
      : invoke(kind === 'array' || kind === 'object' ? 'json.marshal' : 'string', value.cel);
  return choose(value.present, text, literal('null'));
}
