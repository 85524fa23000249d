import { writeJson } from '../../../formats/json-text.js';
import { isSameData } from '../../../runtime/json.js';
import type { Node } from '../../jmespath/interpreter.js';
import { spend } from '../../limits.js';
import { and, not, or } from '../cel/logic.js';
import { type Cel, FALSE, isFalse, isLiteral, isTrue, literal, TRUE } from '../cel/node.js';
import {
  among,
  comparison,
  concatText,
  equal,
  invokeOn,
  isFilled,
  isPredicate,
  mapOf,
  type Sign,
} from '../cel/terms.js';
import { cannot } from '../refusal.js';
import { eitherType, type Field, type Kind, NAME, TEXT, UNKNOWN_TYPE } from '../values/field-type.js';
import {
  asOneLoop,
  flatMapItems,
  itemsOf,
  itemsOrItself,
  joinedItems,
  listCel,
  listValue,
  oneItem,
  onlyIf,
  someItem,
  valuesOf,
} from '../values/items.js';
import { isNumber } from '../values/measures.js';
import {
  certain,
  computed,
  constant,
  constantOf,
  demanded,
  either,
  failingIf,
  fieldOf,
  isConstant,
  type Items,
  predicate,
  testOf,
  textCel,
  type Value,
  valueOr,
} from '../values/value.js';
import { callValue } from './functions.js';
import { isSet } from './operators.js';

/* JMESPath as `jmespath/interpreter.ts` runs it for a rule. */

/** Stands in an expression's text for a variable inside it, by its number. */
export const HOLE = /__hole(\d+)__/;

export interface Surroundings {
  readonly holes: readonly Value[];
  /** The numbers of the holes that were JSON literals, and so keep their type. */
  readonly whole: ReadonlySet<number>;
}

/** A text with holes in it. */
export function filled(text: string, { holes, whole }: Surroundings): Value {
  const pieces = text
    .split(HOLE)
    .map((piece, index) => (index % 2 === 0 ? constant(piece) : (holes[Number(piece)] ?? constant(piece))));
  const isOneHole = pieces.length === 3 && text.replace(HOLE, '') === '';
  const [, only] = pieces;
  if (only && isOneHole && whole.has(Number(HOLE.exec(text)?.[1]))) return only;
  const isName = pieces.every(({ type }) => type.isName ?? type.kind === 'integer');
  const cel = concatText(...pieces.map(textCel));
  return isLiteral(cel) ? constant(cel.detail) : computed(cel, isName ? NAME : TEXT, only?.name);
}

const unmissed = (value: Value): Value => ({ ...value, missing: FALSE });

const EMPTY: Partial<Record<Kind, unknown>> = {
  string: '',
  quantity: '',
  scalar: '',
  array: [],
  object: {},
  boolean: false,
};

export function isTruthy(value: Value): Cel {
  const test = (one: Value): Cel => {
    const { kind, isFilled: isNeverEmpty } = one.type;
    if (isConstant(one) && !isNeverEmpty)
      return literal(![null, ...Object.values(EMPTY)].some((empty) => isSameData(empty, constantOf(one))));
    if (isNeverEmpty === true || isNumber(one)) return TRUE;
    if (kind === 'boolean') return isSet(one);
    if (kind === 'array' || kind === 'object') return isFilled(one.cel);
    return kind === 'unknown'
      ? not(among(one.cel, literal(['', false, [], {}])))
      : comparison(one.cel, '!=', literal(''));
  };
  return value.items && !value.cases ? isFilled(value.cel) : testOf(value, test, false, ['']);
}

/** `left || right`. */
function orElse(left: Value, right: Value): Value {
  const assumed = right.type.kind === 'string' ? 'scalar' : right.type.kind;
  const typed =
    left.type.kind === 'unknown' && !left.cases && assumed !== 'null'
      ? { ...left, type: { ...left.type, kind: assumed } }
      : left;
  const empty = EMPTY[typed.type.kind];
  if (typed.type.kind === 'array' && isConstant(right) && isSameData(constantOf(right), []))
    return { ...typed, ...listValue(itemsOf(typed), TRUE, typed.error), type: typed.type, name: typed.name };
  const isPlain = empty !== undefined && !typed.cases && !typed.fields && !typed.type.isFilled && !typed.type.isWord;
  const first = isPlain ? { ...certain(typed), cel: typed.items ? typed.cel : valueOr(typed, empty) } : typed;
  return failingIf(
    left.error,
    either(isTruthy(first), { ...first, present: TRUE, missing: FALSE, error: FALSE }, unmissed(right)),
  );
}

function compared(name: string, left: Value, right: Value): Value {
  const error = or(left.error, right.error);
  if (name === 'EQ' || name === 'NE') {
    const [test, against] = isConstant(left) ? [right, left] : [left, right];
    if (isPredicate(test.cel) && isTrue(test.present) && isConstant(against) && against.type.kind === 'boolean')
      return failingIf(error, predicate(constantOf(against) === (name === 'EQ') ? test.cel : not(test.cel)));
    const bothNull = and(not(left.present), not(right.present));
    const areAlike =
      left.type.kind === right.type.kind ||
      [left, right].some(({ type }) => !(type.kind in EMPTY) || type.kind === 'scalar' || type.kind === 'quantity');
    const same = or(
      bothNull,
      testOf(left, (a) => testOf(right, (b) => (areAlike ? equal(a.cel, b.cel) : FALSE), false), false),
    );
    return failingIf(error, predicate(name === 'EQ' ? same : not(same)));
  }
  const sign = { GT: '>', GTE: '>=', LT: '<', LTE: '<=' }[name] as Sign;
  const areNumbers = [left, right].every((side) => isNumber(side) || side.type.kind === 'unknown');
  const present = areNumbers ? and(left.present, right.present) : FALSE;
  return { ...predicate(comparison(left.cel, sign, right.cel)), present, error, isPath: false };
}

const isList = ({ type, cases }: Value): boolean =>
  cases !== undefined || type.kind === 'array' || type.kind === 'unknown';

/** An object of values that are worked out, or of literals. */
export function objectValue(entries: readonly (readonly [Cel, Value])[]): Value {
  const cel = mapOf(entries.map(([key, value]) => [key, valueOr(value, null)]));
  const error = or(...entries.map(([, value]) => value.error));
  if (isLiteral(cel)) return failingIf(error, constant(cel.detail));
  const field = (key: string | undefined): Field => {
    const fitting = entries
      .filter(([name]) => key === undefined || !isLiteral(name) || name.detail === key)
      .map(([, value]) => value);
    const isRequired = entries.some(([name]) => isLiteral(name) && name.detail === key);
    return {
      type: eitherType(fitting.map(({ type }) => type)),
      isRequired,
      isNullable: fitting.some(({ present }) => !isTrue(present)),
    };
  };
  return failingIf(error, computed(cel, { kind: 'object', field }));
}

export const arrayValue = (values: readonly Value[]): Value =>
  listValue(
    joinedItems(values.map((value) => oneItem({ ...value, error: FALSE, missing: FALSE }))),
    TRUE,
    or(...values.map(({ error }) => error)),
  );

class Translation {
  constructor(private readonly surroundings: Surroundings) {}

  of(tree: Node, current: Value): Value {
    spend();
    const side = (child: Node): Value => unmissed(this.of(child, { ...current, missing: FALSE }));
    const unlessNull = (value: Value): Value => ({
      ...value,
      present: and(current.present, value.present),
      missing: current.missing,
      error: or(current.error, and(current.present, value.error)),
      ...(value.items
        ? { items: onlyIf(current.present, value.items), cel: listCel(onlyIf(current.present, value.items)) }
        : { isPath: isTrue(current.present) }),
    });
    switch (tree.type) {
      case 'Current':
      case 'Identity':
        return current;
      case 'Literal':
        if (typeof tree.value === 'string') return filled(tree.value, this.surroundings);
        return HOLE.test(writeJson(tree.value))
          ? cannot('a variable inside a JSON literal', 'Only a whole literal can be a variable.')
          : constant(tree.value);
      case 'Field':
        return fieldOf(current, filled(tree.name, { ...this.surroundings, whole: new Set() }));
      case 'Index':
        return tree.value < -1
          ? cannot(`[${tree.value}]`, 'Only -1 is converted among negative indices.')
          : fieldOf(current, tree.value);
      case 'IndexExpression':
      case 'Subexpression':
        return this.#onto(tree.right, this.of(tree.left, current));
      case 'Pipe':
        return this.#piped(tree.right, side(tree.left));
      case 'OrExpression':
        return orElse(side(tree.left), side(tree.right));
      case 'AndExpression': {
        const left = side(tree.left);
        return failingIf(left.error, either(isTruthy(left), this.of(tree.right, current), { ...left, error: FALSE }));
      }
      case 'NotExpression': {
        const { holds, error } = this.#condition(tree.child, current);
        return failingIf(error, predicate(not(holds)));
      }
      case 'Comparator':
        return compared(tree.name, side(tree.left), side(tree.right));
      case 'Function':
        return callValue(tree.name, tree.children.map(side));
      case 'MultiSelectList':
        return unlessNull(arrayValue(tree.children.map(side)));
      case 'MultiSelectHash':
        return unlessNull(objectValue(tree.children.map(({ name, value }) => [literal(name), side(value)])));
      case 'Flatten':
        return this.#flattened(side(tree.child));
      case 'Projection':
        return this.#projected(side(tree.left), tree.right);
      case 'FilterProjection':
        return this.#projected(orNull(side(tree.left)), tree.right, tree.condition);
      case 'ValueProjection': {
        const map = side(tree.left);
        return this.#projected(listValue(map.items ?? valuesOf(map), map.present, map.error), tree.right);
      }
      default:
        return cannot(`JMESPath ${tree.type.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase()}`, 'It is not converted.');
    }
  }

  #piped(right: Node, left: Value): Value {
    return failingIf(left.error, unmissed(this.of(right, { ...left, error: FALSE })));
  }

  /** A function is called on a null, though not on a key that is missing. */
  #onto(right: Node, left: Value): Value {
    if (right.type !== 'Function') return this.of(right, left);
    const result = this.of(right, { ...demanded(left), error: FALSE });
    if (isFalse(left.missing)) return failingIf(left.error, result);
    const isThere = not(left.missing);
    const items = result.items && onlyIf(isThere, result.items);
    const error = or(left.error, and(isThere, result.error));
    const rest = { present: and(isThere, result.present), missing: left.missing, error };
    return items ? { ...listValue(items), ...rest } : { ...result, ...rest, isPath: false };
  }

  /** Only its truth is wanted, which is shorter than its value. */
  #condition(tree: Node, current: Value): { holds: Cel; error: Cel } {
    if (tree.type !== 'AndExpression' && tree.type !== 'OrExpression') {
      const value = this.of(tree, current);
      return { holds: isTruthy(value), error: value.error };
    }
    const [left, right] = [this.#condition(tree.left, current), this.#condition(tree.right, current)];
    const isAnd = tree.type === 'AndExpression';
    return {
      holds: (isAnd ? and : or)(left.holds, right.holds),
      error: or(left.error, and(isAnd ? left.holds : not(left.holds), right.error)),
    };
  }

  #flattened(given: Value): Value {
    const list = orNull(given);
    if (!isList(list)) return constant(null);
    const items = itemsOf(list);
    if (items.kind === 'each' && !items.next && items.item.kind !== 'array') {
      const over = items.item.kind === 'unknown' ? invokeOn(items.over, 'flatten') : items.over;
      return listValue({ ...items, over }, list.present);
    }
    const spread = (item: Value): Items => {
      if (item.type.kind === 'array') return itemsOf(item);
      const inner = itemsOrItself(item);
      return inner.kind === 'each' ? { ...inner, item: UNKNOWN_TYPE } : inner;
    };
    return listValue(asOneLoop(flatMapItems(items, spread)), list.present);
  }

  #projected(list: Value, right: Node, condition?: Node): Value {
    if (!isList(list)) return failingIf(list.error, constant(null));
    const items = itemsOf(list);
    const filter = (item: Value): { holds: Cel; error: Cel } =>
      condition ? this.#condition(condition, item) : { holds: TRUE, error: FALSE };
    const fails = someItem(items, (item) => {
      const { holds, error } = filter(item);
      return or(error, and(holds, this.of(right, item).error));
    });
    const isUnchanged = !condition && right.type === 'Identity' && items.kind === 'each' && !items.next;
    const results = flatMapItems(items, (item) => {
      const result = this.of(right, item);
      return oneItem(certain(result), and(filter(item).holds, result.present));
    });
    return listValue(isUnchanged ? items : results, list.present, or(list.error, fails));
  }
}

/** A list to filter or flatten that cannot be worked out counts as absent. */
function orNull(list: Value): Value {
  if (isFalse(list.error) || !isList(list)) return { ...list, error: FALSE };
  return listValue(onlyIf(not(list.error), itemsOf(list)), and(not(list.error), list.present));
}

export const translate = (tree: Node, current: Value, surroundings: Surroundings): Value =>
  new Translation(surroundings).of(tree, current);
