import { asArray } from '../../../runtime/json.js';
import { applyOperator, membersOfText, needsJsonSet, takesScalarSet } from '../../classic/operators.js';
import { parseRange } from '../../classic/scalar-pattern.js';
import { isGlob } from '../../values/glob.js';
import { textOf } from '../../values/text.js';
import { fitsAnyGlob, fitsGlob } from '../cel/glob.js';
import { and, choose, not, or, overItems } from '../cel/logic.js';
import { type Cel, FALSE, isFalse, isLiteral, isOperator, isTrue, literal, TRUE } from '../cel/node.js';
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
    // A text that reads as a quantity fits no pattern.
    return firstOf(readings, verdict(and(fits, mayFitQuantity(value) ? not(asQuantity(key).when) : TRUE)));
  };
  return (key, value) => {
    const isCollection = [key, value].some(({ type }) => ['array', 'object', 'boolean'].includes(type.kind));
    if (isCollection && [key, value].some(({ type }) => type.kind === 'unknown'))
      return verdict(equal(key.cel, value.cel));
    return byType(key, (one) => byType(value, (other) => ofKnown(one, other)));
  };
}

/** Whether it may have a wildcard, and only such characters as a quantity has. */
const mayFitQuantity = (pattern: Value): boolean =>
  isConstant(pattern)
    ? /^(?=.*[*?])[-+.\d*?eEinumkKMGTP]*$/.test(textOf(constantOf(pattern)))
    : !pattern.type.isName && pattern.type.kind !== 'quantity';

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

const OTHER_JSON = String.raw`^\s*(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|".*"|\{.*\}|\[\s*[^"\s\]].*\])\s*$`;

interface ValueSet {
  readonly has: (key: Value) => Cel;
  /** Where it is no set, a key is in it only by being its text, and none is outside it. */
  readonly isSet: Cel;
}

const setOfItems = (items: Items): ValueSet => ({ has: (key) => isMember(key, items), isSet: TRUE });
const flatItems = (value: Value): Items =>
  joinedItems([itemsOrItself(value)].flatMap((items) => (items.kind === 'parts' ? items.parts : items)));

/** A text is a range, a JSON list or one member. A lone key is no pattern to it. */
function setOfText(name: string, value: Value, isOfList: boolean): ValueSet {
  if (isConstant(value)) {
    const written = textOf(constantOf(value));
    if (parseRange(written)) return { has: (key) => fitsScalar(key, written), isSet: TRUE };
    const members = membersOfText(written, needsJsonSet(name));
    if (members && isOfList) return setOfItems(flatItems(constant(members)));
    const isJson = members && members[0] !== written;
    return {
      has: (key) => (isJson ? among(textCel(key), literal(members)) : fitsGlob(textCel(key), written)),
      isSet: literal(members !== undefined),
    };
  }
  const text = textCel(value);
  const isList = value.type.isName || value.type.kind !== 'string' ? FALSE : invokeOn(text, 'matches', JSON_LIST);
  const listed = invoke('json.unmarshal', text);
  const isSet = needsJsonSet(name) ? isList : not(invokeOn(text, 'matches', OTHER_JSON));
  if (!isOfList)
    return { has: (key) => choose(isList, among(textCel(key), listed), fitsValue(textCel(key), value)), isSet };
  if (isFalse(isList)) return { ...setOfItems(flatItems(value)), isSet };
  const over = choose(isList, listed, listOf([text]));
  return { ...setOfItems({ kind: 'each', over, item: { kind: 'scalar' }, name: 'member' }), isSet };
}

function membership(name: string, quantifier: typeof someItem, wanted: boolean): Operator {
  const ofKnown: Operator = (key, value) => {
    const { kind } = value.type;
    const isOfList = ['array', 'unknown'].includes(key.type.kind);
    const isText = ['string', 'quantity'].includes(kind);
    const isScalarSet = key.type.kind === 'array' && takesScalarSet(name) && (isNumber(value) || kind === 'boolean');
    if (key.type.kind === 'object' || !(isText || isScalarSet || ['array', 'unknown'].includes(kind))) return FALSE;
    const { has, isSet: isValid } = isText ? setOfText(name, value, isOfList) : setOfItems(flatItems(value));
    const keys = itemsOrItself(key);
    const holds = quantifier(keys, (item) => {
      const ofChoice = (choice: unknown): Cel => conditionCel(name, constant(isOfList ? [choice] : choice), value);
      if (item.type.kind === 'boolean' && !isConstant(item))
        return choose(isSet(item), ofChoice(true), ofChoice(false));
      return wanted ? has(item) : not(has(item));
    });
    if (!wanted) return and(isValid, holds);
    if (!isOfList || isTrue(isValid)) return holds;
    const isItsText = everyItem(keys, (item) => equal(textCel(item), textCel(value)));
    return choose(isValid, holds, and(equal(invoke('size', listCel(keys)), literal(1)), isItsText));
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
