import { asStrings } from '../../../runtime/json.js';
import { not } from './logic.js';
import { argOf, type Cel, FALSE, isOperator, node, TRUE } from './node.js';
import { has, orValue, select } from './terms.js';

/** Without the optional access to `known` and to what leads there. */
export function withKnownPath(cel: Cel, known: Cel): Cel {
  const hides = cel.op === 'loop' && asStrings(cel.detail).some((name) => known.free.includes(name));
  if (cel.args.length === 0 || cel.op === 'variable') return cel;
  const args = cel.args.map((arg, index) => (hides && index > 0 ? arg : withKnownPath(arg, known)));
  const [first = FALSE, second = FALSE] = args;
  if (cel.op === 'select') return select(first, second, cel.detail === true && !known.key.startsWith(cel.key));
  if (cel.op === 'orValue') return orValue(first, second);
  return cel.op === 'has' ? has(first) : node(cel.op, cel.name, args, cel.detail);
}

function given(fact: Cel, cel: Cel): Cel {
  if (isOperator(fact, '&&')) return fact.args.reduce((rest, each) => given(each, rest), cel);
  return fact.op === 'has' ? withKnownPath(cel, argOf(fact)) : cel;
}

/** CEL passes over a read that fails if a later operand decides, and a classic rule does not. */
function inOrder(sign: string, parts: readonly Cel[]): Cel {
  const whole = (some: readonly Cel[]): Cel => (some.length > 1 ? node('operator', sign, some) : (some[0] ?? FALSE));
  const cut = parts.findIndex((part, index) => !part.mayFail && parts[index - 1]?.mayFail);
  if (cut === -1) return whole(parts);
  const [first, rest] = [whole(parts.slice(0, cut)), inOrder(sign, parts.slice(cut))];
  return node('operator', '?:', sign === '&&' ? [first, rest, FALSE] : [first, TRUE, rest]);
}

/** Leaves out the optional access that an earlier test has made needless. This comes last, since such a test must then stay. */
export function tidied(cel: Cel): Cel {
  if (cel.args.length === 0 || cel.op === 'variable') return cel;
  const factsAt = (index: number): readonly Cel[] => {
    if (isOperator(cel, '?:')) return [[], [argOf(cel)], [not(argOf(cel))]][index] ?? [];
    const earlier = cel.args.slice(0, index);
    return isOperator(cel, '&&') ? earlier : isOperator(cel, '||') ? earlier.map(not) : [];
  };
  const args = cel.args.map((arg, index) => tidied(factsAt(index).reduce((rest, fact) => given(fact, rest), arg)));
  return isOperator(cel, '&&', '||') ? inOrder(cel.name, args) : node(cel.op, cel.name, args, cel.detail);
}
