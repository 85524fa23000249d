import { isNumeric } from '../../../runtime/json.js';
import { argOf, type Cel, isOperator, literal, node } from './node.js';
import { isPredicate } from './terms.js';

/* Kyverno's type checker wants one type in a list, in a map and in the two branches of a choice. */

const GIVES_TEXT = /^(string|replace|join|upperAscii|lowerAscii|regex\.replace|json\.marshal|random)$/;

/** Undefined where it cannot be told from the expression alone. */
export function staticTypeOf(cel: Cel): string | undefined {
  const { op, name, args, detail } = cel;
  const within = (kind: string, parts: readonly Cel[]): string | undefined =>
    parts.length === 0 ? undefined : `${kind}(${sharedTypeOf(parts) ?? (parts.length > 1 ? 'dyn' : cel.key)})`;
  if (op === 'literal' && typeof detail === 'object' && detail !== null)
    return within(Array.isArray(detail) ? 'list' : 'map', Object.values(detail).map(literal));
  if (op === 'literal')
    return detail === null ? 'null' : isNumeric(detail) ? (/^-?\d+$/.test(cel.key) ? 'int' : 'double') : typeof detail;
  if (op === 'list') return within('list', args);
  if (op === 'map')
    return (
      name ||
      within(
        'map',
        args.filter((_, index) => index % 2 === 1),
      )
    );
  if (op === 'orValue' || (op === 'call' && name === 'dyn') || (op === 'name' && /^(object|oldObject)$/.test(name)))
    return 'dyn';
  if (op === 'variable') return staticTypeOf(argOf(cel));
  if (op === 'select') return staticTypeOf(argOf(cel)) === 'dyn' ? 'dyn' : undefined;
  if (isPredicate(cel)) return 'boolean';
  if (isOperator(cel, '?:')) return sharedTypeOf(args.slice(1));
  const isText = isOperator(cel, '++')
    ? args.some((arg) => staticTypeOf(arg) === 'string')
    : op !== 'bound' && GIVES_TEXT.test(name);
  return isText ? 'string' : undefined;
}

function sharedTypeOf(parts: readonly Cel[]): string | undefined {
  const types = new Set(parts.map(staticTypeOf));
  return types.size === 1 ? [...types][0] : undefined;
}

const asDyn = (cel: Cel): Cel => (staticTypeOf(cel) === 'dyn' ? cel : node('call', 'dyn', [cel]));

export const asOneType = (parts: readonly Cel[]): readonly Cel[] =>
  parts.length < 2 || sharedTypeOf(parts) ? parts : parts.map(asDyn);

/** Branches need only fit each other. */
export function asBranches(parts: readonly Cel[]): readonly Cel[] {
  const types = parts.map(staticTypeOf);
  const known = new Set(types.filter((type) => type !== undefined && type !== 'dyn'));
  return known.size > 1 || known.has('null') ? parts.map(asDyn) : parts;
}
