import { asArray } from '../../../runtime/json.js';
import { applyOperator } from '../../classic/operators.js';
import { parseRange } from '../../classic/scalar-pattern.js';
import { isGlob } from '../../values/glob.js';
import { parseJsonText, textOf } from '../../values/text.js';
import { fitsAnyGlob, fitsGlob } from '../cel/glob.js';
import { and, choose, not, or, overItems } from '../cel/logic.js';
import { type Cel, FALSE, isLiteral, isOperator, isTrue, literal, TRUE } from '../cel/node.js';
import { among, comparison, equal, invoke, invokeOn, isOfType, isPredicate, listOf, type Sign } from '../cel/terms.js';
import { cannot } from '../refusal.js';
import type { Kind } from '../values/field-type.js';
import { everyItem, itemsOrItself, joinedItems, listCel, someItem } from '../values/items.js';
import { asDuration, asNumeric, asQuantity, asVersion, firstOf, isNumber, measured } from '../values/measures.js';
import { constant, constantOf, isConstant, type Items, testOf, textCel, type Value } from '../values/value.js';
import { fitsScalar } from './scalar-pattern.js';

/* The operators of conditions, as `classic/operators.ts` has them. */

type Operator = (key: Value, value: Value) => Cel;

/** Something of no known type is a string, or else it is compared as a number. */
function byType(value: Value, test: (value: Value) => Cel): Cel {
  if (isConstant(value) || !['unknown', 'scalar'].includes(value.type.kind)) return test(value);
  const as = (kind: Kind): Cel => test({ ...value, type: { ...value.type, kind } });
  const [ofText, ofOther] = [as('string'), as('number')];
  const isLoose = isOperator(ofText, '==', '!=', 'in') && ofText.args[0]?.key === value.cel.key && isLiteral(ofOther);
  return isLoose && isTrue(ofOther) === isOperator(ofText, '!=')
    ? ofText
    : choose(isOfType(value.cel, 'string'), ofText, ofOther);
}

const fitsValue = (text: Cel, pattern: Value): Cel =>
  pattern.type.isName || isNumber(pattern) ? equal(text, textCel(pattern)) : fitsGlob(text, textCel(pattern));

/** Two values can be neither equal nor unequal: a text that reads as a quantity, and one that does not. */
function equality(sign: '==' | '!='): Operator {
  const verdict = (same: Cel): Cel => (sign === '==' ? same : not(same));
  const ofKnown: Operator = (key, value) => {
    if (isNumber(key)) return firstOf([measured(asNumeric, key, sign, value)], verdict(FALSE));
    if (!['string', 'quantity'].includes(key.type.kind)) {
      const isAlike = key.type.kind === value.type.kind;
      return verdict(isAlike ? equal(key.cel, value.cel) : FALSE);
    }
    const readings = [asDuration, asQuantity].map((read) => measured(read, key, sign, value));
    if (!['string', 'quantity'].includes(value.type.kind)) return firstOf(readings, verdict(FALSE));
    const fits = fitsValue(textCel(key), value);
    const isExact = sign === '==' && isConstant(value) && !isGlob(textOf(constantOf(value)));
    const isOpen =
      isExact || !mayFitQuantity(sign, value) ? FALSE : and(asQuantity(key).when, not(equal(textCel(value), '')));
    return firstOf(readings, and(verdict(fits), not(isOpen)));
  };
  return (key, value) => {
    const isCollection = [key, value].some(({ type }) => ['array', 'object', 'boolean'].includes(type.kind));
    if (isCollection && [key, value].some(({ type }) => type.kind === 'unknown'))
      return verdict(equal(key.cel, value.cel));
    return byType(key, (one) => byType(value, (other) => ofKnown(one, other)));
  };
}

/** False if no quantity can be equal to the pattern, since that has a character that none has. */
const mayFitQuantity = (sign: string, pattern: Value): boolean =>
  sign === '!=' || !isConstant(pattern) || /^[-+.\d*?eEinumkKMGTP]*$/.test(textOf(constantOf(pattern)));

function ordering(sign: Sign, readings = [asDuration, asQuantity, asNumeric, asVersion]): Operator {
  const ofKnown: Operator = (key, value) => {
    if (isNumber(key) && isNumber(value)) return comparison(key.cel, sign, value.cel);
    return firstOf(
      readings.map((read) => measured(read, key, sign, value)),
      FALSE,
    );
  };
  return (key, value) => byType(key, (one) => byType(value, (other) => ofKnown(one, other)));
}

/** A wildcard counts on either side, so a `*` in the object is in every set. */
function isMember(key: Value, members: Items): Cel {
  const text = textCel(key);
  const known =
    members.kind === 'parts' && members.parts.every((part) => part.kind === 'one' && isConstant(part.value));
  if (!known) {
    const fits = (member: Value): Cel => (key.type.isName ? FALSE : fitsValue(textCel(member), key));
    return someItem(members, (member) =>
      member.type.isName && !key.type.isName ? fits(member) : or(fitsValue(text, member), fits(member)),
    );
  }
  const values = asArray(listCel(members).detail);
  if (key.type.kind === 'integer' && values.every((each) => /^-?\d+$/.test(textOf(each))))
    return among(key.cel, literal(values.map(Number)));
  const texts = values.map(textOf);
  if (key.type.isName || isNumber(key)) return fitsAnyGlob(text, texts);
  const fitted =
    texts.length > 1
      ? overItems(literal(texts), 'exists', 'listed', (each) => fitsGlob(each, text))
      : or(...texts.map((each) => fitsGlob(literal(each), text)));
  return or(fitted, ...texts.filter(isGlob).map((pattern) => fitsGlob(text, pattern)));
}

const JSON_LIST = String.raw`^\s*\[\s*("[^"]*"\s*(,\s*"[^"]*"\s*)*)?\]\s*$`;

/** A set is a list, a JSON list in a string, a range, or one string. Undefined for anything else. */
function setOf(value: Value): ((key: Value) => Cel) | undefined {
  const { kind, isName } = value.type;
  const written = isConstant(value) ? constantOf(value) : undefined;
  if (typeof written === 'string' && parseRange(written)) return (key) => fitsScalar(key, written);
  if (typeof written === 'string' && written.trimStart().startsWith('['))
    return setOf(constant(parseJsonText(written)));
  if (!['array', 'string', 'quantity', 'unknown'].includes(kind)) return undefined;
  if (kind !== 'string' || isName || written !== undefined)
    return (key) =>
      isMember(
        key,
        joinedItems([itemsOrItself(value)].flatMap((items) => (items.kind === 'parts' ? items.parts : items))),
      );
  const members = choose(
    invokeOn(value.cel, 'matches', JSON_LIST),
    invoke('json.unmarshal', value.cel),
    listOf([value.cel]),
  );
  return (key) => isMember(key, { kind: 'each', over: members, item: { kind: 'scalar' }, name: 'member' });
}

function membership(name: string, quantifier: typeof someItem, wanted: boolean): Operator {
  const ofKnown: Operator = (key, value) => {
    const holds = setOf(value);
    if (!holds || key.type.kind === 'object') return FALSE;
    return quantifier(itemsOrItself(key), (item) => {
      const ofChoice = (choice: unknown): Cel => conditionCel(name, constant(choice), value);
      if (item.type.kind === 'boolean' && !isConstant(item))
        return choose(isSet(item), ofChoice(true), ofChoice(false));
      return wanted ? holds(item) : not(holds(item));
    });
  };
  return (key, value) =>
    value.type.kind === 'scalar' ? byType(value, (one) => ofKnown(key, one)) : ofKnown(key, value);
}

export const isSet = ({ cel }: Value): Cel => (isPredicate(cel) ? cel : equal(cel, TRUE));

const SIGNS = { greaterthan: '>', greaterthanorequals: '>=', lessthan: '<', lessthanorequals: '<=' } as const;
const SETS = {
  in: [everyItem, true],
  allin: [everyItem, true],
  anyin: [someItem, true],
  notin: [someItem, false],
  anynotin: [someItem, false],
  allnotin: [everyItem, false],
} as const;

const OPERATORS = new Map<string, Operator>([
  ...['equal', 'equals'].flatMap((name): [string, Operator][] => [
    [name, equality('==')],
    [`not${name}`, equality('!=')],
  ]),
  ...Object.entries(SIGNS).flatMap(([name, sign]): [string, Operator][] => [
    [name, ordering(sign)],
    [`duration${name}`, ordering(sign, [asDuration])],
  ]),
  ...Object.entries(SETS).map(([name, [quantifier, wanted]]): [string, Operator] => [
    name,
    membership(name, quantifier, wanted),
  ]),
]);

/** Whether a condition holds, given that neither side is an error. */
export function conditionCel(name: string, key: Value, value: Value): Cel {
  const operator = OPERATORS.get(name.toLowerCase()) ?? cannot(`operator ${name}`, 'Kyverno has no such operator.');
  const isAlways = (one: unknown, other: unknown): boolean => applyOperator(name, one, other);
  const ofPresent: Operator = (one, other) => {
    if (isConstant(one) && isConstant(other)) return literal(isAlways(constantOf(one), constantOf(other)));
    const { choices, kind } = one.type;
    if (isConstant(other) && kind === 'boolean')
      return choose(
        isSet(one),
        literal(isAlways(true, constantOf(other))),
        literal(isAlways(false, constantOf(other))),
      );
    if (!isConstant(other) || !choices) return operator(one, other);
    const fitting = choices.filter((choice) => isAlways(choice, constantOf(other)));
    return fitting.length === choices.length ? TRUE : among(one.cel, literal(fitting));
  };
  // No condition holds of a null key, and only an inequality holds of a null value.
  return testOf(key, (one) => testOf(value, (other) => ofPresent(one, other), /^notequals?$/i.test(name)), false);
}
