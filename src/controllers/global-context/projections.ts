import { compileJmesPath, JmesPathError } from '../../engine/jmespath/compile.js';
import { invalidSpec } from '../../engine/policy/policy.js';
import type { Problem } from '../../kube/problem.js';
import type { EntryDefinition } from './definition.js';

export type Projected = { readonly value: unknown } | { readonly problem: Problem };

/** An entry's projections, each worked out when it is read and kept until the entry's value changes. */
export class Projections {
  /** The first projection that could never work. The entry's value and its other projections are unaffected. */
  readonly problem: Problem | undefined;
  readonly #compiled = new Map<string, ((data: unknown) => unknown) | Problem>();
  readonly #results = new Map<string, Projected>();
  #input: unknown;

  constructor({ name: entryName, projections }: EntryDefinition) {
    for (const { name, jmesPath } of projections) {
      if (name === '' || name === entryName || this.#compiled.has(name)) {
        this.#compiled.set(
          name,
          invalidSpec(`Projection "${name}" needs a name that differs from the entry's and from the others'.`),
        );
        continue;
      }
      try {
        this.#compiled.set(name, compileJmesPath(jmesPath));
      } catch (error) {
        this.#compiled.set(name, describe(name, error));
      }
    }
    this.problem = [...this.#compiled.values()].find((compiled) => typeof compiled !== 'function');
  }

  /** Undefined if the entry declares no such projection. */
  evaluate(name: string, input: unknown): Projected | undefined {
    const compiled = this.#compiled.get(name);
    if (typeof compiled !== 'function') return compiled && { problem: compiled };
    if (input !== this.#input) this.forget();
    this.#input = input;
    let result = this.#results.get(name);
    try {
      result ??= { value: compiled(input) };
    } catch (error) {
      result = { problem: describe(name, error) };
    }
    this.#results.set(name, result);
    return result;
  }

  forget(): void {
    this.#input = undefined;
    this.#results.clear();
  }
}

function describe(name: string, error: unknown): Problem {
  if (!(error instanceof JmesPathError)) throw error;
  const code = error.reason === 'unknown-function' ? 'UNSUPPORTED' : 'INVALID_SPEC';
  return { code, message: `Projection "${name}" fails: ${error.message.replace(/\.$/, '')}.` };
}
