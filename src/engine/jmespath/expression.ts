import { compile } from '@jmespath-community/jmespath';
import { LRUCache } from 'lru-cache';
import { unwrapIntegers, wrapIntegers } from '../../formats/json-text.js';
import { errorMessage } from '../../kube/errors.js';
import { asArray, isRecord, type JsonRecord } from '../../runtime/json.js';
import { LIMITS } from '../limits.js';
import type { Path } from '../reads.js';
import { KYVERNO_FUNCTIONS } from './functions.js';
import type { Node } from './interpreter.js';
import { pathsOf } from './paths.js';

export class JmesPathError extends Error {
  constructor(
    readonly reason: 'syntax' | 'unknown-function' | 'evaluation',
    message: string,
  ) {
    super(message);
  }
}

export interface Expression {
  readonly tree: Node;
  /** Every key that it names, at any depth. */
  readonly keys: ReadonlySet<string>;
  readonly paths: readonly Path[];
}

const parsed = new LRUCache<string, Expression>({ maxSize: 2 ** 20, sizeCalculation: (_, text) => text.length + 100 });

function collect(node: unknown, nodes: JsonRecord[] = []): JsonRecord[] {
  if (typeof node !== 'object' || node === null) return nodes;
  if (isRecord(node)) nodes.push(node);
  if (isRecord(node) && node.type === 'Literal') return nodes;
  for (const child of Object.values(node)) collect(child, nodes);
  return nodes;
}

/** A quoted name, a JSON literal or a raw string. The closing mark is optional, so that a failed match is never retried. */
const QUOTED = /"(?:[^"\\]|\\.)*"?|`(?:[^`\\]|\\.)*`?|'((?:[^'\\]|\\.)*)(')?/gs;

/** In a raw string only `\'` is an escape. The library also halves `\\`, so such a string is given to it as JSON. */
function keepBackslashes(text: string): string {
  if (!text.includes('\\\\')) return text;
  return text.replace(QUOTED, (token, raw: string | undefined, closed: string | undefined) => {
    if (!closed || !raw?.includes('\\\\')) return token;
    const value = raw.replace(/\\./gs, (pair) => (pair === "\\'" ? "'" : pair));
    return `\`${JSON.stringify(value).replaceAll('`', '\\u0060')}\``;
  });
}

/** The library would round a long integer in a JSON literal. */
function keepIntegers(text: string): string {
  return text.replace(QUOTED, (token) => (token.startsWith('`') ? `\`${wrapIntegers(token.slice(1))}` : token));
}

/** Throws `JmesPathError`. */
export function parseJmesPath(text: string): Expression {
  const known = parsed.get(text);
  if (known) return known;
  if (text.length > LIMITS.objectSize) throw new JmesPathError('syntax', 'the expression is too long');
  let tree: Node;
  let nodes: JsonRecord[];
  let paths: Path[];
  try {
    tree = compile(keepIntegers(keepBackslashes(text)), { enable_legacy_literals: true });
    nodes = collect(tree);
    for (const node of nodes) if (node.type === 'Literal') unwrapIntegers(node);
    paths = pathsOf(tree);
  } catch (error) {
    throw new JmesPathError('syntax', errorMessage(error));
  }
  const named = (type: string): string[] => nodes.filter((node) => node.type === type).map(({ name }) => String(name));
  const unknown = named('Function').find((name) => !KYVERNO_FUNCTIONS.has(name));
  if (unknown) throw new JmesPathError('unknown-function', `the function ${unknown}() is not supported`);
  const expression = { tree, keys: new Set(named('Field')), paths };
  parsed.set(text, expression);
  return expression;
}

/** Why an expression can never be evaluated, if that shows without any data. */
export function faultIn(text: string): string | undefined {
  try {
    for (const { type, name, children } of collect(parseJmesPath(text).tree)) {
      const arity = type === 'Function' ? KYVERNO_FUNCTIONS.get(String(name))?.arity : undefined;
      const { length } = asArray(children);
      if (arity !== undefined && arity !== length)
        return `${String(name)}() takes ${arity} argument${arity === 1 ? '' : 's'}, and is given ${length}`;
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof JmesPathError)) throw error;
    return error.reason === 'syntax' ? 'it is not valid JMESPath' : undefined;
  }
}
