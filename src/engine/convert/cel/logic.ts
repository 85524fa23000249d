import { asStrings, isSameData } from '../../../runtime/json.js';
import { memoized } from '../../../runtime/memoized.js';
import { spend } from '../../limits.js';
import {
  argOf,
  binding,
  type Cel,
  EMPTY_LIST,
  FALSE,
  isFalse,
  isLiteral,
  isOperator,
  isTrue,
  literal,
  node,
  TRUE,
} from './node.js';
import {
  among,
  comparison,
  concatLists,
  has,
  invoke,
  invokeOn,
  isFilled,
  isPredicate,
  listOf,
  optionalSteps,
  orValue,
  select,
  type Sign,
} from './terms.js';

/*
 * Conditions and loops, simplified as they are built. Within `a && b`, `a` is known wherever `b` matters, which is what turns
 * a translation that tests every step into what a person would write.
 */

const OPPOSITES: Readonly<Record<string, Sign>> = {
  '==': '!=',
  '!=': '==',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};
const isQuantifier = ({ op, name }: Cel): boolean => op === 'loop' && (name === 'all' || name === 'exists');

export const not = memoized((condition: Cel): Cel => {
  const [first, second] = [argOf(condition), argOf(condition, 1)];
  if (isLiteral(condition)) return literal(!isTrue(condition));
  if (isOperator(condition, '!')) return first;
  if (isOperator(condition, '&&', '||'))
    return node('operator', condition.name === '&&' ? '||' : '&&', condition.args.map(not));
  if (isOperator(condition, '?:')) return node('operator', '?:', [first, not(second), not(argOf(condition, 2))]);
  if (isQuantifier(condition))
    return node('loop', condition.name === 'all' ? 'exists' : 'all', [first, not(second)], condition.detail);
  const opposite = condition.op === 'operator' ? OPPOSITES[condition.name] : undefined;
  return opposite ? comparison(first, opposite, second) : node('operator', '!', [condition]);
});

function rebuilt(original: Cel, args: readonly Cel[]): Cel {
  const { op, name, detail } = original;
  const [first = FALSE, second = FALSE, third = FALSE] = args;
  if (op === 'select') return select(first, second, detail === true);
  if (op === 'has') return has(first);
  if (op === 'orValue') return orValue(first, second);
  if (op === 'call') return invoke(name, ...args);
  if (op === 'method') return invokeOn(first, name, ...args.slice(1));
  if (op === 'list') return listOf(args);
  if (op === 'loop') return loop(name, asStrings(detail), first, args.slice(1));
  if (op !== 'operator') return node(op, name, args, detail);
  if (name === '&&' || name === '||') return junction(name, args);
  if (name === '!') return not(first);
  if (name === '?:') return choose(first, second, third);
  if (name === 'in') return among(first, second);
  if (name === '++')
    return args.some((arg) => Array.isArray(arg.detail) && isLiteral(arg))
      ? concatLists(...args)
      : node(op, name, args);
  return name in OPPOSITES ? comparison(first, name as Sign, second) : node(op, name, args);
}

/** Replaces the parts of an expression that say something about `subject`. A variable keeps its own meaning. */
function rewritten(root: Cel, subject: Cel, replace: (part: Cel, visit: (inner: Cel) => Cel) => Cel | undefined): Cel {
  const visit = (part: Cel): Cel => {
    spend();
    const replacement = replace(part, visit);
    if (replacement || part.op === 'variable') return replacement ?? part;
    const hides = part.op === 'loop' && asStrings(part.detail).some((name) => subject.free.includes(name));
    const args = part.args.map((arg, index) => (hides && index > 0 ? arg : visit(arg)));
    return args.every((arg, index) => arg === part.args[index]) ? part : rebuilt(part, args);
  };
  return visit(root);
}

/** An expression as it can be written where `fact` holds. */
export function assuming(fact: Cel, cel: Cel): Cel {
  if (isLiteral(fact)) return cel;
  if (isOperator(fact, '&&')) return fact.args.reduce((known, each) => assuming(each, known), cel);
  const opposite = not(fact);
  return rewritten(cel, fact, (part, visit) => {
    if (fact.op === 'has') {
      if (part.op === 'has' && argOf(fact).key.startsWith(argOf(part).key)) return TRUE;
    } else if (opposite.op === 'has') {
      const isBelow = (): boolean => optionalSteps(argOf(part)).some(({ key }) => key === argOf(opposite).key);
      if (part.op === 'has' && isBelow()) return FALSE;
      if (part.op === 'orValue' && isBelow()) return visit(argOf(part, 1));
    } else if (part.key === fact.key || part.key === opposite.key) return literal(part.key === fact.key);
    return undefined;
  });
}

const withValue = (cel: Cel, subject: Cel, value: Cel): Cel =>
  rewritten(cel, subject, ({ key }) => (key === subject.key ? value : undefined));

/** `a.all(x, p) && b.all(x, p)` is one loop over both lists, and `x == 'a' || x == 'b'` is `x in ['a', 'b']`. */
function merged(sign: '&&' | '||', first: Cel, second: Cel): Cel | undefined {
  const macro = sign === '&&' ? 'all' : 'exists';
  if ([first, second].every((each) => each.op === 'loop' && each.name === macro)) {
    const isSame = isSameData(first.detail, second.detail) && argOf(first, 1).key === argOf(second, 1).key;
    const both = isSame && concatLists(argOf(first), argOf(second));
    return both ? node('loop', macro, [both, argOf(first, 1)], first.detail) : undefined;
  }
  const inner = sign === '&&' ? '||' : '&&';
  if (isOperator(first, inner) && isOperator(second, inner) && argOf(first).key === argOf(second).key) {
    const rests = [first, second].map(({ args }) => junction(inner, args.slice(1)));
    return junction(inner, [argOf(first), junction(sign, rests)]);
  }
  const [a, b] = sign === '||' ? [first, second] : [not(first), not(second)];
  const choicesOf = (test: Cel): unknown[] | undefined => {
    const values = [argOf(test, 1).detail].flat(isOperator(test, 'in') ? 1 : 0);
    const isChoice = isOperator(test, '==', 'in') && isLiteral(argOf(test, 1));
    return isChoice && values.every((value) => typeof value === 'string') ? values : undefined;
  };
  const [these, those] = [choicesOf(a), choicesOf(b)];
  if (!these || !those || argOf(a).key !== argOf(b).key) return undefined;
  const either = among(argOf(a), literal([...new Set([...these, ...those])]));
  return sign === '||' ? either : not(either);
}

function junction(sign: '&&' | '||', given: readonly Cel[]): Cel {
  const decisive = literal(sign === '||');
  const goesOn = (part: Cel): Cel => (sign === '&&' ? part : not(part));
  const parts: Cel[] = [];
  for (const operand of given.flatMap((each) => (isOperator(each, sign) ? each.args : each))) {
    const known = parts.reduce((rest, earlier) => assuming(goesOn(earlier), rest), operand);
    // An operand that decides whenever the one before it would makes that one needless.
    for (let last; (last = parts.at(-1)) && !isLiteral(known); parts.pop())
      if (assuming(not(goesOn(last)), known).key !== decisive.key) break;
    if (known.key === decisive.key) return decisive;
    for (const part of isOperator(known, sign) ? known.args : known.key === not(decisive).key ? [] : [known]) {
      const last = parts.at(-1);
      const both = last && merged(sign, last, part);
      parts.splice(both ? -1 : parts.length, 1, both ?? part);
    }
  }
  return parts.length > 1 ? node('operator', sign, parts) : (parts[0] ?? not(decisive));
}

export const and = (...parts: Cel[]): Cel => junction('&&', parts);
export const or = (...parts: Cel[]): Cel => junction('||', parts);

/** Whether `then` comes to `otherwise` by itself where the condition does not hold. */
function coversBoth(condition: Cel, then: Cel, otherwise: Cel): boolean {
  if (assuming(not(condition), then).key === otherwise.key) return true;
  const [tested, against] = [argOf(condition), argOf(condition, 1)];
  if (isOperator(condition, '!=') && isLiteral(against)) return withValue(then, tested, against).key === otherwise.key;
  const isSize = isOperator(condition, '>') && tested.name === 'size' && against.key === '0';
  const empty = argOf(tested).op === 'orValue' ? argOf(argOf(tested), 1) : EMPTY_LIST;
  return isSize && isLiteral(empty) && withValue(then, argOf(tested), empty).key === otherwise.key;
}

export function choose(condition: Cel, yes: Cel, no: Cel): Cel {
  if (isLiteral(condition)) return isTrue(condition) ? yes : no;
  if (yes.key === no.key || coversBoth(condition, yes, no)) return yes;
  if (condition.op === 'has' && (isLiteral(no) || no.op === 'orValue')) {
    if (argOf(condition).key === yes.key) return orValue(argOf(condition), no);
    if (has(yes).key === condition.key) return orValue(yes, no);
  }
  if (isTrue(yes) || isFalse(yes)) {
    if (isPredicate(no) || isTrue(no) || isFalse(no)) return isTrue(yes) ? or(condition, no) : and(not(condition), no);
  } else if (isPredicate(yes) && (isTrue(no) || isFalse(no)))
    return isTrue(no) ? or(not(condition), yes) : and(condition, yes);
  const [then, otherwise] = [assuming(condition, yes), assuming(not(condition), no)];
  return isOperator(condition, '!')
    ? node('operator', '?:', [not(condition), otherwise, then])
    : node('operator', '?:', [condition, then, otherwise]);
}

/** A macro over a list or a map. `bodies` are its arguments after the names. */
export function loop(macro: string, names: readonly string[], over: Cel, bodies: readonly Cel[]): Cel {
  const [body = FALSE] = bodies;
  const isEmpty = isLiteral(over) && Object.keys(over.detail ?? {}).length === 0;
  const isItem = (part: Cel): boolean => part.op === 'bound' && part.name === names[0];
  if (macro === 'all') return not(loop('exists', names, over, [not(body)]));
  if (macro === 'exists') {
    if (isEmpty || isFalse(body)) return FALSE;
    if (isTrue(body)) return isFilled(over);
    const other =
      isOperator(body, '==') && body.args.some(isItem) && body.args.find((arg) => !arg.free.includes(names[0] ?? ''));
    if (other) return among(other, over);
  } else if (isEmpty && macro !== 'transformMap') return EMPTY_LIST;
  else if (macro === 'filter' && isLiteral(body)) return isTrue(body) ? over : EMPTY_LIST;
  return node('loop', macro, [over, ...bodies], names);
}

export const overItems = (list: Cel, macro: string, hint: string, body: (item: Cel) => Cel): Cel =>
  binding(hint, (item) => loop(macro, [item.name], list, [body(item)]));

/** A macro over a list's indices and items, or a map's keys and values. */
export const overEntries = (
  holder: Cel,
  macro: string,
  [keyHint, valueHint]: readonly [string, string],
  bodies: (key: Cel, value: Cel) => Cel[],
): Cel =>
  binding(keyHint, (key) =>
    binding(valueHint, (value) => loop(macro, [key.name, value.name], holder, bodies(key, value))),
  );
