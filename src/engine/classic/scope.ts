import { asRecord, asRecords, at, type JsonRecord } from '../../runtime/json.js';
import type { Environment } from '../environment.js';
import { type Expression, JmesPathError, parseJmesPath } from '../jmespath/expression.js';
import { evaluate, MissingKeyError } from '../jmespath/interpreter.js';
import { checkSize, LimitError, LIMITS } from '../limits.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { mayRead, type Path, REQUESTER_PATHS } from '../reads.js';
import { requestOf, type Trigger, unknownRequester } from '../trigger.js';
import { describeImage } from '../values/image-reference.js';
import { textAt, withValueAt } from '../values/record.js';

/** An expression failed on its data. A context entry's default may stand in for its value. */
export class QueryError extends PolicyError {}

export class UnknownKeyError extends QueryError {}

/** What an expression costs before it does anything. */
const QUERY_STEPS = 50;

interface Deferred {
  readonly path: readonly string[];
  readonly load: () => Promise<unknown>;
}

/** What a rule's expressions can see. Immutable, so nothing leaks from one element or target to the next. */
export class Scope {
  constructor(
    readonly environment: Environment,
    readonly data: JsonRecord,
    private readonly deferred: readonly Deferred[] = [],
  ) {}

  with(values: JsonRecord): Scope {
    const visible = this.deferred.filter(({ path }) => !Object.hasOwn(values, path[0] ?? ''));
    return new Scope(this.environment, { ...this.data, ...values }, visible);
  }

  /** Adds a value that is loaded when an expression first names it, as Kyverno does. The name may have dots. */
  withDeferred(name: string, load: () => Promise<unknown>): Scope {
    let loaded: Promise<unknown> | undefined;
    const entry = { path: name.split('.'), load: () => (loaded ??= load()) };
    return new Scope(this.environment, this.data, [
      ...this.deferred.filter(({ path }) => path.join('.') !== name),
      entry,
    ]);
  }

  within(environment: Environment): Scope {
    return new Scope(environment, this.data, this.deferred);
  }

  /** `written` is the policy's own text. Errors quote only that, as `text` may hold data from an object. */
  async query(text: string, written = text): Promise<unknown> {
    const expression = this.#parse(text, written);
    if (mayRead(expression, ...this.#unknownPaths())) throw unknownRequester('a variable');
    let data = this.data;
    for (const { path, load } of this.deferred) {
      if (expression.keys.has(path[0] ?? '')) data = withValueAt(data, path, await load());
    }
    return this.#evaluate(expression, data, written);
  }

  /** Where the requester would be, if it is not known. A context entry may stand in for a part of it. */
  #unknownPaths(): readonly Path[] {
    if (Object.hasOwn(this.data, 'serviceAccountName')) return [];
    return REQUESTER_PATHS.filter((wanted) => !this.deferred.some(({ path }) => path.join('.') === wanted.join('.')));
  }

  /** Evaluates against other data than the scope's. */
  search(text: string, data: unknown, written = text): unknown {
    return this.#evaluate(this.#parse(text, written), data, written);
  }

  #parse(text: string, written: string): Expression {
    try {
      return this.environment.budget.run(() => parseJmesPath(text.trim()));
    } catch (error) {
      if (!(error instanceof JmesPathError)) throw error;
      const name = /function (\w+)\(/.exec(error.message)?.[1];
      if (error.reason === 'unknown-function' && name && written.includes(name))
        throw new UnsupportedError(error.message);
      throw new QueryError(`${quote(written)} is not valid JMESPath`);
    }
  }

  #evaluate({ tree }: Expression, data: unknown, written: string): unknown {
    const { budget, reader } = this.environment;
    const options = { strict: true, now: reader.now(), defaultRegistry: () => reader.config().defaultRegistry };
    try {
      budget.run(() => budget.spend(QUERY_STEPS));
      return budget.run(() => checkSize(evaluate(tree, data, options), LIMITS.valueSize));
    } catch (error) {
      if (error instanceof LimitError || error instanceof UnsupportedError) throw error;
      throw new (error instanceof MissingKeyError ? UnknownKeyError : QueryError)(
        `${quote(written)} fails: ${explain(error, written)}`,
      );
    }
  }
}

const quote = (written: string): string => `"${written.trim().slice(0, 200)}"`;

function explain(error: unknown, written: string): string {
  if (error instanceof MissingKeyError && written.includes(error.key)) return `Unknown key "${error.key}" in path`;
  return error instanceof PolicyError ? error.message : 'a value is not valid';
}

export function imagesOf(object: JsonRecord, defaultRegistry: string): JsonRecord {
  const paths = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];
  const path = paths.find((candidate) => at(object, ...candidate, 'containers')) ?? [];
  const groups = ['initContainers', 'containers', 'ephemeralContainers'].flatMap((group) => {
    const images = asRecords(at(object, ...path, group)).flatMap((container, index) => {
      const image = describeImage(textAt(container, 'image'), defaultRegistry);
      const jsonPointer = ['', ...path, group, index, 'image'].join('/');
      return image ? [[textAt(container, 'name'), { ...image, jsonPointer }] as const] : [];
    });
    return images.length > 0 ? [[group, Object.fromEntries(images)] as const] : [];
  });
  return Object.fromEntries(groups);
}

/** Kyverno's built-in variables for a trigger. */
export function triggerScope(environment: Environment, trigger: Trigger): Scope {
  const { object, requester } = trigger;
  const [, serviceAccountNamespace = '', serviceAccountName = ''] =
    /^system:serviceaccount:([^:]*):([^:]*)/.exec(textAt(requester?.userInfo, 'username')) ?? [];
  const oldObject = trigger.oldObject ?? (trigger.operation === 'DELETE' ? object : null);
  return new Scope(environment, {
    request: { ...requestOf(trigger), ...asRecord(requester), object, oldObject },
    ...(requester ? { serviceAccountName, serviceAccountNamespace } : {}),
  }).withDeferred('images', () => Promise.resolve(imagesOf(object, environment.reader.config().defaultRegistry)));
}
