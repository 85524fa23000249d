import { JmesPathError, parseJmesPath } from '../../engine/jmespath/expression.js';
import { LimitError } from '../../engine/limits.js';
import { invalidSpec } from '../../engine/policy/policy.js';
import { errorMessage } from '../../kube/errors.js';
import type { Problem } from '../../kube/problem.js';
import type { EvaluationPool } from '../evaluation/pool.js';
import type { EntryDefinition } from './definition.js';

export type Projected = { readonly value: unknown } | { readonly problem: Problem };

/** An entry's projections, each worked out when it is read and kept until the entry's value changes. */
export class Projections {
  /** The first projection that could never work. The entry's value and its other projections are unaffected. */
  readonly problem: Problem | undefined;
  /** By name: each one's expression, or what is wrong with it. */
  readonly #expressions = new Map<string, string | Problem>();
  readonly #results = new Map<string, Promise<Projected>>();
  #input: unknown;

  constructor({ name: entryName, projections }: EntryDefinition) {
    for (const { name, jmesPath } of projections) {
      if (name === '' || name === entryName || this.#expressions.has(name)) {
        this.#expressions.set(
          name,
          invalidSpec(`Projection "${name}" needs a name that differs from the entry's and from the others'.`),
        );
        continue;
      }
      try {
        parseJmesPath(jmesPath);
        this.#expressions.set(name, jmesPath);
      } catch (error) {
        if (!(error instanceof JmesPathError)) throw error;
        this.#expressions.set(name, describe(name, error));
      }
    }
    this.problem = [...this.#expressions.values()].find((expression) => typeof expression !== 'string');
  }

  /** Undefined if the entry declares no such projection. */
  async evaluate(evaluator: EvaluationPool, name: string, data: unknown): Promise<Projected | undefined> {
    const expression = this.#expressions.get(name);
    if (typeof expression !== 'string') return expression && { problem: expression };
    if (data !== this.#input) this.forget();
    this.#input = data;
    const result =
      this.#results.get(name) ??
      evaluator.run('project', { expression, data }).then(
        (projected) => ('fault' in projected ? { problem: describe(name, projected.fault) } : projected),
        (error: unknown) => {
          if (!(error instanceof LimitError)) this.#results.delete(name);
          return { problem: describe(name, { reason: 'evaluation', message: errorMessage(error) }) };
        },
      );
    this.#results.set(name, result);
    return result;
  }

  forget(): void {
    this.#input = undefined;
    this.#results.clear();
  }
}

function describe(name: string, error: Pick<JmesPathError, 'reason' | 'message'>): Problem {
  const code = error.reason === 'unknown-function' ? 'UNSUPPORTED' : 'INVALID_SPEC';
  return { code, message: `Projection "${name}" fails: ${error.message.replace(/\.$/, '')}.` };
}
