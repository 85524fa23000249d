import { type compile, type JSONValue, TreeInterpreter } from '@jmespath-community/jmespath';
import { exactNumber } from '../../formats/json-text.js';
import { asArray, at, isNumeric, isRecord } from '../../runtime/json.js';
import { checkLength, checkSize, LimitError, LIMITS, spend } from '../limits.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { compare } from '../values/quantity.js';
import { KYVERNO_FUNCTIONS } from './functions.js';
import type { CallContext } from './signature.js';

export type Node = ReturnType<typeof compile>;
type Interpreter = typeof TreeInterpreter;

export class MissingKeyError extends PolicyError {
  constructor(readonly key: string) {
    super('a key is missing');
  }
}

let context: CallContext = { now: 0 };
let strict = false;

function call(name: string, args: unknown[]): unknown {
  let result: unknown;
  try {
    result = KYVERNO_FUNCTIONS.get(name)?.(args, context);
  } catch (error) {
    if (error instanceof PolicyError && !(error instanceof LimitError)) error.message = `${name}(): ${error.message}`;
    throw error;
  }
  if (typeof result === 'number' && !Number.isFinite(result)) throw new PolicyError(`${name}() gives no number`);
  checkedLength(result);
  return isNumeric(result) ? exactNumber(result) : (result ?? null);
}

function checkedLength(value: unknown): number {
  const length = typeof value === 'string' || Array.isArray(value) ? value.length : 0;
  checkLength(length);
  spend(length / 100);
  return length;
}

/** Keeps the library's interpreter to own properties and to the running budget. */
function guard(interpreter: Interpreter): Interpreter {
  const visit = interpreter.visit.bind(interpreter);
  const withScope = interpreter.withScope.bind(interpreter);
  /** In a rule, a list to filter or flatten that cannot be worked out counts as absent, as it does in Kyverno. */
  const listOrNull = (node: Node, value: JSONValue): unknown => {
    try {
      return guarded(node, value);
    } catch (error) {
      if (strict && !(error instanceof LimitError || error instanceof UnsupportedError || error instanceof RangeError))
        return null;
      throw error;
    }
  };
  const guarded = (node: Node, value: JSONValue): unknown => {
    spend();
    switch (node.type) {
      case 'Field':
        return at(value, node.name) ?? null;
      case 'Variable':
        if (node.name in Object.prototype) throw new PolicyError('a variable has a reserved name');
        return visit(node, value);
      case 'MultiSelectList':
        return strict && value === null ? null : visit(node, value);
      case 'MultiSelectHash':
        if (strict && value === null) return null;
        return Object.fromEntries(node.children.map((child) => [child.name, guarded(child.value, value)]));
      case 'Function':
        return call(
          node.name,
          node.children.map((child) =>
            child.type === 'ExpressionReference'
              ? (item: JSONValue) => guarded(child.child, item)
              : guarded(child, value),
          ),
        );
      case 'Subexpression':
        // Kyverno calls a function on a null, though not on a key that is missing.
        return node.right.type === 'Function' && interpreter === root ? unlessMissing(node, value) : visit(node, value);
      case 'Slice':
        return Array.isArray(value) ? visit(node, value) : null;
      case 'FilterProjection':
        return visit({ ...node, left: literal(listOrNull(node.left, value)) }, value);
      case 'Flatten': {
        const list = listOrNull(node.child, value);
        if (!Array.isArray(list)) return null;
        const length = list.reduce((sum: number, item) => sum + asArray(item).length, list.length);
        checkLength(length);
        spend(length / 2);
        return list.flat();
      }
      case 'Comparator': {
        // Values that share their parts can be small in memory and endless to compare.
        const [left, right] = [guarded(node.left, value), guarded(node.right, value)];
        if (typeof left === 'object' && typeof right === 'object' && right) checkSize(left, LIMITS.valueSize);
        // The library orders only doubles.
        if (isNumeric(left) && isNumeric(right))
          return visit({ ...node, left: literal(compare(left, right)), right: literal(0) }, value);
        return visit({ ...node, left: literal(left), right: literal(right) }, value);
      }
      default:
        return visit(node, value);
    }
  };
  interpreter.withScope = (scope) => guard(withScope(scope));
  interpreter.visit = guarded as Interpreter['visit'];
  return interpreter;
}

const literal = (value: unknown): Node => ({ type: 'Literal', value: value as JSONValue });

// The library's shared instance is left as it is.
const root = guard(new (TreeInterpreter.constructor as new () => Interpreter)());

/** A missing key is an error in a plain path. Under `||`, a pipe, a function, a filter or a projection it is null. */
function demand(node: Node, value: unknown): unknown {
  switch (node.type) {
    case 'Field':
      if (isRecord(value) && !Object.hasOwn(value, node.name)) throw new MissingKeyError(node.name);
      return at(value, node.name) ?? null;
    case 'Subexpression':
    case 'IndexExpression':
      return demand(node.right, demand(node.left, value));
    case 'AndExpression': {
      const left = root.visit(node.left, value as JSONValue);
      return root.visit({ type: 'NotExpression', child: literal(left) }, null) ? left : demand(node.right, value);
    }
    default:
      return root.visit(node, value as JSONValue);
  }
}

function unlessMissing(node: Node, value: unknown): unknown {
  try {
    return demand(node, value);
  } catch (error) {
    if (error instanceof MissingKeyError) return null;
    throw error;
  }
}

/** With `strict`, a missing key throws `MissingKeyError`, as it does in Kyverno's rules. */
export function evaluate(tree: Node, data: unknown, options: CallContext & { strict: boolean }): unknown {
  context = options;
  ({ strict } = options);
  try {
    root.search({ type: 'Current' }, data as JSONValue);
    return options.strict ? demand(tree, data) : root.visit(tree, data as JSONValue);
  } finally {
    // The interpreter would otherwise keep the data alive as its root.
    Object.assign(root, { _rootValue: null });
    context = { now: 0 };
  }
}
