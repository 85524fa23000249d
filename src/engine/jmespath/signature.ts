import { isNumeric, isRecord, type JsonRecord } from '../../runtime/json.js';
import { PolicyError } from '../plan/plan.js';
import type { Numeric } from '../values/number.js';

interface Types {
  string: string;
  number: Numeric;
  scalar: string | Numeric;
  sequence: string | readonly unknown[];
  /** What `&expression` gives. */
  expression: (item: unknown) => unknown;
  object: JsonRecord;
  array: readonly unknown[];
  collection: JsonRecord | readonly unknown[];
  any: unknown;
}

const TESTS: Record<keyof Types, (value: unknown) => boolean> = {
  string: (value) => typeof value === 'string',
  number: isNumeric,
  scalar: (value) => typeof value === 'string' || isNumeric(value),
  sequence: (value) => typeof value === 'string' || Array.isArray(value),
  expression: (value) => typeof value === 'function',
  object: isRecord,
  array: Array.isArray,
  collection: (value) => typeof value === 'object' && value !== null,
  any: (value) => typeof value !== 'function',
};

/** What a function knows besides its arguments. */
export interface CallContext {
  readonly now: number;
  /** Kyverno's setting for an image that names no registry. */
  readonly defaultRegistry?: () => string;
}

export interface JmesPathFunction {
  (args: readonly unknown[], context: CallContext): unknown;
  /** How many arguments it takes, if that is fixed. */
  readonly arity?: number;
}

export function refuse(why: string): never {
  throw new PolicyError(why);
}

/** A function whose arguments are checked. The context follows them. */
export function typed<const T extends readonly (keyof Types)[]>(
  types: T,
  body: (...args: [...{ -readonly [I in keyof T]: Types[T[I]] }, context: CallContext]) => unknown,
): JmesPathFunction {
  const call: JmesPathFunction = (args, context) => {
    if (args.length !== types.length) throw new PolicyError(`it takes ${types.length} arguments`);
    for (const [index, type] of types.entries()) {
      if (!TESTS[type](args[index])) throw new PolicyError(`argument ${index + 1} is not of type ${type}`);
    }
    return (body as (...all: unknown[]) => unknown)(...args, context);
  };
  return Object.assign(call, { arity: types.length });
}
