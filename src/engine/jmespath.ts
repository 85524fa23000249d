import { compile, isRegistered, type JSONValue, TreeInterpreter } from '@jmespath-community/jmespath';
import { errorMessage } from '../kube/errors.js';
import { isRecord } from '../kube/json.js';

type Node = ReturnType<typeof compile>;
type Interpreter = typeof TreeInterpreter;

export class JmesPathError extends Error {
  constructor(
    readonly reason: 'syntax' | 'unknown-function' | 'evaluation',
    message: string,
  ) {
    super(message);
  }
}

const MAX_STEPS = 20_000_000;

/** The library's interpreter, kept to own properties and to a number of steps. */
function guard(interpreter: Interpreter, budget: { steps: number }): Interpreter {
  const visit = interpreter.visit.bind(interpreter);
  const withScope = interpreter.withScope.bind(interpreter);
  interpreter.withScope = (scope) => guard(withScope(scope), budget);
  interpreter.visit = (node, value) => {
    if (--budget.steps < 0) throw new JmesPathError('evaluation', 'the expression takes too many steps');
    return node.type === 'Field' && !(isRecord(value) && Object.hasOwn(value, node.name)) ? null : visit(node, value);
  };
  return interpreter;
}

function* functionsIn(node: unknown): Iterable<string> {
  if (typeof node !== 'object' || node === null) return;
  if (isRecord(node) && node.type === 'Literal') return;
  if (isRecord(node) && node.type === 'Function') yield String(node.name);
  for (const child of Object.values(node)) yield* functionsIn(child);
}

/** Throws `JmesPathError`, and so does the function that it returns. */
export function compileJmesPath(expression: string): (data: unknown) => unknown {
  let tree: Node;
  try {
    tree = compile(expression, { enable_legacy_literals: true });
  } catch (error) {
    throw new JmesPathError('syntax', errorMessage(error));
  }
  for (const name of functionsIn(tree)) {
    if (!isRegistered(name)) throw new JmesPathError('unknown-function', `the function ${name}() is not supported`);
  }
  return (data) => {
    try {
      return guard(TreeInterpreter.withScope({}), { steps: MAX_STEPS }).search(tree, data as JSONValue);
    } catch (error) {
      throw error instanceof JmesPathError ? error : new JmesPathError('evaluation', errorMessage(error));
    }
  };
}
