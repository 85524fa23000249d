import {
  celEnv,
  type CelFunc,
  celFunc,
  type CelResult,
  CelScalar,
  type CelValue,
  isCelError,
  parse,
  plan,
} from '@bufbuild/cel';
import { LRUCache } from 'lru-cache';
import { writeJson } from '../../formats/json-text.js';
import { asArray, asRecords, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import type { Environment } from '../environment.js';
import { LimitError } from '../limits.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { mayRead } from '../reads.js';
import { unknownRequester } from '../trigger.js';
import { epochNanos } from '../values/go-time.js';
import { textAt } from '../values/record.js';
import { AbsentError, LOOKUPS, objectsIn } from './libraries/cluster.js';
import { CONVERSIONS } from './libraries/conversions.js';
import { CORE_LIBRARY, LIST } from './libraries/core.js';
import { KUBERNETES_LIBRARY } from './libraries/kubernetes.js';
import { LIST_LIBRARY } from './libraries/lists.js';
import { MATH_LIBRARY } from './libraries/math.js';
import { NAMED_FORMATS } from './libraries/named-formats.js';
import { NETWORK_LIBRARY } from './libraries/network.js';
import { TEXT_LIBRARY } from './libraries/text.js';
import { TIME_LIBRARY, timestampAt } from './libraries/time.js';
import { readsOfCel } from './reads.js';
import { rewrite } from './rewrite.js';
import { toParsableSource } from './source.js';
import { fromJson, toJson } from './values.js';

const { BOOL, DYN, STRING } = CelScalar;

/** An expression failed on its data. */
export class CelError extends PolicyError {
  constructor(
    /** Without the place in the policy. */
    readonly reason: string,
    label?: string,
  ) {
    super(label === undefined ? reason : `${label} fails: ${reason}`);
  }
}

/** A call of `generator.apply`. */
export interface Application {
  readonly namespace: string;
  readonly object: JsonRecord;
}

/** What the library's functions can ask of the evaluation that is running. */
interface Host {
  variable(name: string): CelValue;
  lookUp(name: string, args: unknown[]): CelValue;
  generate(namespace: string | undefined, objects: unknown): boolean;
  now(): number;
  /** Set once the pass cannot go on. CEL's `||` would swallow an ordinary error. */
  halt?: Error;
}

class PendingRead extends Error {
  constructor(readonly read: () => Promise<void>) {
    super('a look-up is pending');
  }
}

let host: Host;

/** Every policy that judges an object shares what the others have converted of it. */
const converted = memoized<object, CelValue>(fromJson);

function halting(func: CelFunc): CelFunc {
  const call: CelFunc['call'] = (id, target, args) => {
    if (host.halt) throw host.halt;
    const result = func.call(id, target, args);
    const cause = isCelError(result) ? result.cause : undefined;
    if (cause instanceof LimitError || cause instanceof UnsupportedError || cause instanceof RangeError)
      host.halt ??= cause;
    return result;
  };
  return Object.create(func, { call: { value: call } }) as CelFunc;
}

const HOST_LIBRARY = [
  celFunc('@variable', [STRING], DYN, (name) => host.variable(name)),
  celFunc('generator.apply', [STRING, LIST], BOOL, (namespace, objects) => host.generate(namespace, toJson(objects))),
  celFunc('generator.apply', [LIST], BOOL, (objects) => host.generate(undefined, toJson(objects))),
  celFunc('time.now', [], DYN, () => timestampAt(epochNanos({ milliseconds: host.now(), offsetMinutes: 0 }))),
  ...Object.keys(LOOKUPS).flatMap((name) =>
    [1, 2, 3, 4].map((count) =>
      celFunc(name, Array<typeof DYN>(count).fill(DYN), DYN, (...args) => host.lookUp(name, args.map(toJson))),
    ),
  ),
];

const ENVIRONMENT = celEnv({
  funcs: [
    ...CORE_LIBRARY,
    ...CONVERSIONS,
    ...TEXT_LIBRARY,
    ...LIST_LIBRARY,
    ...MATH_LIBRARY,
    ...TIME_LIBRARY,
    ...NETWORK_LIBRARY,
    ...KUBERNETES_LIBRARY,
    ...NAMED_FORMATS,
    ...HOST_LIBRARY,
  ].map(halting),
});

type Program = (bindings: Record<string, CelValue>) => CelResult;
const programs = new LRUCache<string, Program>({
  maxSize: 2 ** 20,
  sizeCalculation: (_, source) => source.length + 100,
});

function compile(source: string): Program {
  let program = programs.get(source);
  if (program) return program;
  const parsable = toParsableSource(source);
  let parsed;
  try {
    parsed = parse(parsable);
  } catch {
    throw new CelError('it is not valid CEL');
  }
  program = plan(
    ENVIRONMENT,
    rewrite(parsed.expr, (name) => ENVIRONMENT.funcs.find(name) !== undefined),
  );
  programs.set(source, program);
  return program;
}

/** The library's other messages quote the value that they could not use. */
function explain(error: Error): string {
  let cause: unknown = error;
  while (isCelError(cause)) cause = Array.isArray(cause.cause) ? cause.cause[0] : cause.cause;
  if (cause instanceof PolicyError) return cause.message;
  const isSafe =
    /^(found no matching overload|type mismatch|unresolved attribute)|^\w+ (divide by zero|modulus by zero|overflow)/;
  return isSafe.test(error.message) ? error.message : 'a value cannot be converted or is out of range';
}

/**
 * Evaluates one policy's expressions for one object. CEL cannot wait, so a look-up that has no answer yet ends the
 * pass; the answer is fetched, and the expression runs again.
 */
export class Evaluator {
  /** What `generator.apply` was given. */
  readonly applications: Application[] = [];
  readonly #bindings = Object.create(null) as Record<string, CelValue>;
  readonly #answers = new Map<string, CelValue | AbsentError>();
  readonly #knowsRequester: boolean;
  #sources = new Map<string, string>();
  #values = new Map<string, CelValue>();

  constructor(
    readonly environment: Environment,
    bindings: JsonRecord,
  ) {
    this.#knowsRequester = hasFields(at(bindings, 'request', 'userInfo'));
    this.bind(bindings);
  }

  bind(bindings: JsonRecord): void {
    this.environment.budget.run(() => {
      for (const [name, value] of Object.entries(bindings))
        this.#bindings[name] = typeof value === 'object' && value ? converted(value) : fromJson(value);
    });
  }

  /** A policy's `variables`. Each is evaluated once, when it is first used. */
  declare(variables: unknown): void {
    this.#sources = new Map(asRecords(variables).map((entry) => [textAt(entry, 'name'), textAt(entry, 'expression')]));
  }

  /** The result as JSON. `label` says where in the policy the expression stands. */
  async evaluate(source: string, label: string): Promise<unknown> {
    const { budget } = this.environment;
    for (;;) {
      const [applied, values] = [this.applications.length, new Map(this.#values)];
      try {
        return budget.run(() => {
          host = this.#host();
          return toJson(this.#run(source));
        });
      } catch (error) {
        if (error instanceof CelError) throw new CelError(error.reason, label);
        if (!(error instanceof PendingRead)) throw error;
        this.applications.length = applied;
        this.#values = values;
        budget.countRead();
        await error.read();
      }
    }
  }

  #run(source: string): CelValue {
    if (!this.#knowsRequester && mayRead(readsOfCel(source), ['request', 'userInfo']))
      throw unknownRequester('an expression');
    const result = compile(source)(this.#bindings);
    if (host.halt) throw host.halt;
    if (isCelError(result)) throw new CelError(explain(result));
    return result;
  }

  #host(): Host {
    const { reader, policyNamespace } = this.environment;
    const unfinished = new Set<string>();
    return {
      now: () => reader.now(),
      variable: (name) => {
        const known = this.#values.get(name);
        if (known !== undefined) return known;
        const source = this.#sources.get(name);
        if (source === undefined) throw new CelError('a variable is not declared');
        if (unfinished.has(name)) throw new CelError(`variables.${name} depends on itself`);
        unfinished.add(name);
        try {
          const value = this.#run(source);
          this.#values.set(name, value);
          return value;
        } catch (error) {
          throw error instanceof CelError ? new CelError(`variables.${name}: ${error.message}`) : error;
        } finally {
          unfinished.delete(name);
        }
      },
      lookUp: (name, args) => {
        const key = writeJson([name, args]);
        const answer = this.#answers.get(key);
        if (answer instanceof AbsentError) throw answer;
        if (answer !== undefined) return answer;
        throw (host.halt = new PendingRead(async () => {
          try {
            this.#answers.set(key, fromJson(await LOOKUPS[name]?.(args, reader, policyNamespace)));
          } catch (error) {
            if (!(error instanceof AbsentError)) throw error;
            this.#answers.set(key, error);
          }
        }));
      },
      generate: (namespace, objects) => {
        for (const object of asArray(objects).flatMap(objectsIn))
          this.applications.push({ namespace: namespace ?? policyNamespace, object });
        return true;
      },
    };
  }
}
