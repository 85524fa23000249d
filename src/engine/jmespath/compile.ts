import { errorMessage } from '../../kube/errors.js';
import { Budget } from '../limits.js';
import { JmesPathError, parseJmesPath } from './expression.js';
import { evaluate } from './interpreter.js';

export { JmesPathError };

/** A projection runs over a whole collection, so it gets more than a rule does. */
const PROJECTION_LIMITS = { steps: 20_000_000, milliseconds: 10_000 };

/** JMESPath with Kyverno's functions, where a missing key gives null. Throws `JmesPathError`, as does the result. */
export function compileJmesPath(expression: string): (data: unknown) => unknown {
  const { tree } = parseJmesPath(expression);
  return (data) => {
    try {
      return new Budget(undefined, PROJECTION_LIMITS).run(() =>
        evaluate(tree, data, { strict: false, now: Date.now() }),
      );
    } catch (error) {
      throw new JmesPathError('evaluation', errorMessage(error));
    }
  };
}
