import {
  type CelList,
  celList,
  type CelMap,
  celMap,
  type CelValue,
  isCelList,
  isCelMap,
  isCelUint,
  run,
} from '@bufbuild/cel';
import { exactNumber } from '../../formats/json-text.js';
import { isNumeric, isRecord } from '../../runtime/json.js';
import { checkLength, LIMITS, spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

const converted = new WeakMap<object, CelValue>();
const weights = new WeakMap<object, number>();
const builders = new WeakMap<CelList, CelValue[]>();

export const mismatch = (wanted: string): PolicyError => new PolicyError(`a value is not ${wanted}`);

/** Whole numbers become ints, as in Kubernetes. Maps are real maps, so no key reaches a prototype. */
export function fromJson(value: unknown): CelValue {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === 'string' || typeof value === 'boolean' || typeof value === 'bigint') return value;
  if (!Array.isArray(value) && !isRecord(value)) return null;
  const result =
    converted.get(value) ??
    (Array.isArray(value)
      ? celList(value.map(fromJson))
      : celMap(new Map(Object.entries(value).map(([key, item]) => [key, fromJson(item)]))));
  converted.set(value, result);
  return result;
}

/** As Go decodes text of no known type: every number is a double, but for an integer that a double would round. */
export function fromDecoded(value: unknown): CelValue {
  if (Array.isArray(value)) return celList(value.map(fromDecoded));
  if (isRecord(value)) return celMap(new Map(Object.entries(value).map(([key, item]) => [key, fromDecoded(item)])));
  return typeof value === 'number' ? value : fromJson(value);
}

export function toJson(value: CelValue): unknown {
  spend(0.1);
  if (typeof value === 'number' && !Number.isFinite(value)) throw mismatch('one that JSON can hold');
  if (value === null || typeof value !== 'object') return isNumeric(value) ? exactNumber(value) : value;
  if (isCelUint(value)) return exactNumber(value.value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (isCelList(value)) return Array.from(value, toJson);
  if (OPTIONAL.is(value)) return toJson(OPTIONAL.unwrap(value)[0] ?? null);
  if (isCelMap(value))
    return Object.fromEntries(Array.from(value, ([key, item]) => [String(toJson(key)), toJson(item)]));
  return textOfTime(value);
}

/** A timestamp or a duration, with no zeros at the end of its fraction. */
export function textOfTime(value: CelValue): string {
  const text = run('string(value)', { value });
  if (typeof text !== 'string') throw mismatch('one that JSON can hold');
  return text.replace(/(\.\d*[1-9])0+(?=[sZ]$)/, '$1');
}

/** The size that a value would have with nothing shared. Each part is measured once. */
export function weightOf(value: CelValue): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length + 1;
  if (!isCelList(value) && !isCelMap(value)) return 1;
  let weight = weights.get(value);
  if (weight === undefined) {
    weight = 1;
    for (const item of value.values()) weight += 8 + weightOf(item);
    if (isCelMap(value)) for (const key of value.keys()) weight += weightOf(key);
    spend(value.size / 10);
    weights.set(value, weight);
  }
  return weight;
}

/** An empty list that `append` may grow in place. */
export function listBuilder(): CelList {
  const items: CelValue[] = [];
  const list = celList(items);
  builders.set(list, items);
  return list;
}

export function append(builder: CelList, item: CelValue): CelList {
  const weight = weightOf(builder) + 8 + weightOf(item);
  checkLength(weight, LIMITS.valueSize);
  weights.set(builder, weight);
  builders.get(builder)?.push(item);
  return builder;
}

/** A type that the library lacks. Its values travel as maps, which are equal when their keys are. */
export class Opaque<T> {
  readonly #contents = new WeakMap<CelMap, T>();

  constructor(
    private readonly name: string,
    private readonly keyOf: (content: T) => CelValue,
  ) {}

  wrap(content: T | undefined): CelMap {
    if (content === undefined) throw mismatch(this.name);
    const carrier = celMap(new Map([[`@${this.name}`, this.keyOf(content)]]));
    this.#contents.set(carrier, content);
    return carrier;
  }

  is(value: CelValue): boolean {
    return isCelMap(value) && this.#contents.has(value);
  }

  unwrap(value: CelValue): T {
    const content = isCelMap(value) ? this.#contents.get(value) : undefined;
    if (content === undefined) throw mismatch(this.name);
    return content;
  }
}

export const OPTIONAL = new Opaque<[] | [CelValue]>('an optional', (content) => celList(content));

export const optionalOf = (value: CelValue | undefined): CelMap => OPTIONAL.wrap(value === undefined ? [] : [value]);

/** Kyverno lets a plain value stand where an optional is expected. */
export const contentOf = (value: CelValue): CelValue | undefined =>
  OPTIONAL.is(value) ? OPTIONAL.unwrap(value)[0] : value;
