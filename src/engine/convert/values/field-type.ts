import { isRecord, isSameData } from '../../../runtime/json.js';
import { isGlob } from '../../values/glob.js';
import { textOf } from '../../values/text.js';

/** `scalar` is a number or a string. Where it is `unknown`, a field is taken to be what the rule uses it as. */
export type Kind =
  'string' | 'integer' | 'number' | 'boolean' | 'quantity' | 'scalar' | 'array' | 'object' | 'null' | 'unknown';

export interface Field {
  readonly type: FieldType;
  readonly isRequired?: boolean;
  readonly isNullable?: boolean;
}

/** What is known of a value before any object is seen. */
export interface FieldType {
  readonly kind: Kind;
  /** A name or the like, which cannot hold a wildcard. */
  readonly isName?: boolean;
  /** One of Kubernetes' own words, which is also never empty, a number or a duration. */
  readonly isWord?: boolean;
  /** It is never empty. */
  readonly isFilled?: boolean;
  /** All that it can be. */
  readonly choices?: readonly unknown[];
  /** What a strategic merge tells a list's items apart by. Empty for a set, and undefined for a list that is replaced. */
  readonly mergeKeys?: readonly string[] | undefined;
  /** An apply configuration can set single keys of it. A map's are free. */
  readonly granular?: 'map' | 'struct' | undefined;
  /** The key is undefined if it is not known. */
  readonly field?: (key: string | undefined) => Field;
  readonly item?: () => FieldType;
}

export const UNKNOWN_TYPE: FieldType = { kind: 'unknown' };
export const TEXT: FieldType = { kind: 'string' };
export const NAME: FieldType = { kind: 'string', isName: true };
export const WORD: FieldType = { ...NAME, isWord: true, isFilled: true };

export const listType = (item: FieldType): FieldType => ({ kind: 'array', item: () => item });
export const itemTypeOf = (type: FieldType): FieldType => type.item?.() ?? UNKNOWN_TYPE;
export const fieldTypeOf = (type: FieldType, key: string | undefined): Field =>
  type.field?.(key) ?? { type: UNKNOWN_TYPE };

/** What holds for a value that has one of these types. */
export function eitherType(given: readonly FieldType[]): FieldType {
  const types = given.filter(({ kind }) => kind !== 'null');
  const [first = UNKNOWN_TYPE] = types;
  if (types.length < 2) return first;
  const all = (test: (type: FieldType) => unknown): boolean => types.every(test);
  if (!all(({ kind }) => kind === first.kind)) {
    if (all(({ kind }) => ['integer', 'number'].includes(kind))) return { kind: 'number' };
    if (all(({ kind }) => ['string', 'quantity'].includes(kind))) return { kind: 'quantity' };
    return all(({ kind }) => ['string', 'integer', 'scalar'].includes(kind)) ? { kind: 'scalar' } : UNKNOWN_TYPE;
  }
  return {
    kind: first.kind,
    isName: all(({ isName }) => isName),
    isWord: all(({ isWord }) => isWord),
    isFilled: all((type) => type.isFilled),
    mergeKeys: all(({ mergeKeys }) => isSameData(mergeKeys, first.mergeKeys)) ? first.mergeKeys : undefined,
    granular: all(({ granular }) => granular === first.granular) ? first.granular : undefined,
    item: () => eitherType(types.map(itemTypeOf)),
    field(key) {
      const fields = types.map((type) => fieldTypeOf(type, key));
      const there = fields.filter(({ type }) => type.kind !== 'null');
      return {
        type: there.length > 0 ? eitherType(there.map(({ type }) => type)) : { kind: 'null' },
        isRequired: fields.every(({ isRequired }) => isRequired),
        isNullable: fields.some(({ isNullable }) => isNullable),
      };
    },
  };
}

export function typeOfJson(value: unknown): FieldType {
  if (value === null) return { kind: 'null' };
  if (Array.isArray(value))
    return { kind: 'array', item: () => (value.length > 0 ? eitherType(value.map(typeOfJson)) : { kind: 'null' }) };
  if (isRecord(value)) {
    const values = Object.values(value);
    return {
      kind: 'object',
      field: () => ({ type: values.length > 0 ? eitherType(values.map(typeOfJson)) : { kind: 'null' } }),
    };
  }
  if (typeof value === 'string') return { kind: 'string', isName: !isGlob(value) };
  return { kind: typeof value === 'boolean' ? 'boolean' : /^-?\d+$/.test(textOf(value)) ? 'integer' : 'number' };
}
