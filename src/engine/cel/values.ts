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
import { isNumeric, isRecord, type JsonRecord } from '../../runtime/json.js';
import { checkLength, LIMITS, spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

/** What is known of a list or a map is noted on it. A WeakMap entry for each would cost more than most expressions do. */
const WEIGHT = Symbol('weight');
const SOURCE = Symbol('source');
const ITEMS = Symbol('items');

type Noted = (CelList | CelMap) & { [WEIGHT]?: number; [SOURCE]?: object; [ITEMS]?: CelValue[] };

export const mismatch = (wanted: string): PolicyError => new PolicyError(`a value is not ${wanted}`);

/** A record's fields, each converted when it is first read. Most of an object never is. */
class Fields {
  #read: Map<string, CelValue> | undefined;
  #all: ReadonlyMap<string, CelValue> | undefined;

  constructor(private readonly record: JsonRecord) {}

  get size(): number {
    return this.#whole.size;
  }

  get #whole(): ReadonlyMap<string, CelValue> {
    return (this.#all ??= new Map(Object.keys(this.record).map((key) => [key, this.get(key) ?? null])));
  }

  get(key: unknown): CelValue | undefined {
    if (typeof key !== 'string' || !Object.hasOwn(this.record, key)) return undefined;
    const field = this.record[key];
    if (typeof field !== 'object') return fromJson(field);
    let value = this.#read?.get(key);
    if (value === undefined) (this.#read ??= new Map()).set(key, (value = fromJson(field)));
    return value;
  }

  has(key: unknown): boolean {
    return this.get(key) !== undefined;
  }

  forEach(visit: (value: CelValue, key: string, map: ReadonlyMap<string, CelValue>) => void): void {
    this.#whole.forEach(visit);
  }

  keys(): MapIterator<string> {
    return this.#whole.keys();
  }

  values(): MapIterator<CelValue> {
    return this.#whole.values();
  }

  entries(): MapIterator<[string, CelValue]> {
    return this.#whole.entries();
  }

  [Symbol.iterator](): MapIterator<[string, CelValue]> {
    return this.entries();
  }
}

/** Whole numbers become ints, as in Kubernetes. No key reaches a prototype. `value` must not change afterwards. */
export function fromJson(value: unknown): CelValue {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === 'string' || typeof value === 'boolean' || typeof value === 'bigint') return value;
  if (!Array.isArray(value) && !isRecord(value)) return null;
  const result: Noted = Array.isArray(value) ? celList(value.map(fromJson)) : celMap(new Fields(value));
  result[SOURCE] = value;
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

function weightOfJson(value: unknown): number {
  if (typeof value === 'string') return value.length + 1;
  let weight = 1;
  if (Array.isArray(value)) for (const item of value) weight += 8 + weightOfJson(item);
  else if (isRecord(value)) for (const key in value) weight += 9 + key.length + weightOfJson(value[key]);
  return weight;
}

/** The size that a value would have with nothing shared. Each part is measured once. */
export function weightOf(value: CelValue): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length + 1;
  if (!isCelList(value) && !isCelMap(value)) return 1;
  const noted: Noted = value;
  if (noted[WEIGHT] !== undefined) return noted[WEIGHT];
  let weight = 1;
  if (noted[SOURCE]) spend((weight = weightOfJson(noted[SOURCE])) / 1000);
  else {
    for (const item of value.values()) weight += 8 + weightOf(item);
    if (isCelMap(value)) for (const key of value.keys()) weight += weightOf(key);
    spend(value.size / 10);
  }
  return (noted[WEIGHT] = weight);
}

/** An empty list that `append` may grow in place. */
export function listBuilder(): CelList {
  const items: CelValue[] = [];
  return Object.assign(celList(items), { [ITEMS]: items });
}

export function append(builder: CelList & Noted, item: CelValue): CelList {
  const weight = weightOf(builder) + 8 + weightOf(item);
  checkLength(weight, LIMITS.valueSize);
  builder[WEIGHT] = weight;
  builder[ITEMS]?.push(item);
  return builder;
}

/** A type that the library lacks. Its values travel as maps, which are equal when their keys are. */
export class Opaque<T> {
  readonly #content = Symbol('content');
  readonly #key: string;

  constructor(
    private readonly name: string,
    private readonly keyOf: (content: T) => CelValue,
  ) {
    this.#key = `@${name}`;
  }

  wrap(content: T | undefined): CelMap {
    if (content === undefined) throw mismatch(this.name);
    const carrier = celMap(new Map<string, CelValue>().set(this.#key, this.keyOf(content)));
    (carrier as unknown as Record<symbol, T>)[this.#content] = content;
    return carrier;
  }

  /** Undefined for a value of any other type. */
  peek(value: CelValue): T | undefined {
    return typeof value === 'object' ? (value as unknown as Record<symbol, T> | null)?.[this.#content] : undefined;
  }

  is(value: CelValue): boolean {
    return this.peek(value) !== undefined;
  }

  unwrap(value: CelValue): T {
    const content = this.peek(value);
    if (content === undefined) throw mismatch(this.name);
    return content;
  }
}

export const OPTIONAL = new Opaque<[] | [CelValue]>('an optional', (content) => celList(content));

const NONE = OPTIONAL.wrap([]);

export const optionalOf = (value: CelValue | undefined): CelMap =>
  value === undefined ? NONE : OPTIONAL.wrap([value]);

/** Kyverno lets a plain value stand where an optional is expected. */
export const contentOf = (value: CelValue): CelValue | undefined => (OPTIONAL.peek(value) ?? [value])[0];
