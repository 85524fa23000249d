import { KYVERNO_FUNCTIONS } from '../../jmespath/functions.js';
import { LimitError } from '../../limits.js';
import { PolicyError } from '../../plan/plan.js';
import { textOf } from '../../values/text.js';
import { fitsGlob } from '../cel/glob.js';
import { and, choose, not, or, overEntries, overItems } from '../cel/logic.js';
import { type Cel, FALSE, isTrue, literal, named, node, TRUE, UNWRITABLE } from '../cel/node.js';
import {
  among,
  arithmetic,
  comparison,
  concatText,
  equal,
  invoke,
  invokeOn,
  isFilled,
  isOfType,
  listOf,
  select,
  sizeOf,
} from '../cel/terms.js';
import { cannot } from '../refusal.js';
import {
  eitherType,
  fieldTypeOf,
  itemTypeOf,
  type Kind,
  listType,
  NAME,
  TEXT,
  UNKNOWN_TYPE,
} from '../values/field-type.js';
import {
  itemsOf,
  itemsOrItself,
  joinedItems,
  keysOf,
  listValue,
  oneItem,
  someItem,
  valuesOf,
} from '../values/items.js';
import { asNumeric, asQuantity, isNumber } from '../values/measures.js';
import {
  byCase,
  certain,
  computed,
  constant,
  constantOf,
  either,
  failingIf,
  isConstant,
  predicate,
  testOf,
  textCel,
  type Value,
  valueOr,
} from '../values/value.js';

/* The JMESPath functions that CEL has a counterpart of. */

/** An argument is an error unless it is of one of its kinds, which also rules out null. */
type Parameter = 'string' | 'text' | 'number' | 'array' | 'object' | 'sequence' | 'sized' | 'any';

interface Counterpart {
  readonly parameters: readonly Parameter[];
  readonly write: (first: Value, second: Value, third: Value) => Value;
}

const ACCEPTED: Readonly<Record<Exclude<Parameter, 'any'>, readonly Kind[]>> = {
  string: ['string', 'quantity'],
  text: ['string', 'quantity', 'scalar', 'integer', 'number'],
  number: ['number', 'integer'],
  array: ['array'],
  object: ['object'],
  sequence: ['array', 'string', 'quantity'],
  sized: ['array', 'string', 'quantity', 'object'],
};

const fn = (parameters: readonly Parameter[], write: Counterpart['write']): Counterpart => ({ parameters, write });
const text = (cel: Cel, like?: Value): Value => computed(cel, like?.type.isName ? NAME : TEXT, like?.name);
const integer = (cel: Cel): Value => computed(cel, { kind: 'integer' }, 'count');

function written(value: Value, construct: string): string {
  return isConstant(value) ? textOf(constantOf(value)) : cannot(construct, 'This argument must be a literal.');
}

function contains(sequence: Value, wanted: Value): Value {
  if (sequence.type.kind === 'array')
    return predicate(someItem(itemsOf(sequence), (item) => equal(valueOr(item, null), valueOr(wanted, null))));
  const inText = testOf(wanted, (part) => invokeOn(sequence.cel, 'contains', part.cel), false);
  if (ACCEPTED.string.includes(sequence.type.kind)) return predicate(inText);
  return predicate(choose(isOfType(sequence.cel, 'string'), inText, among(valueOr(wanted, null), sequence.cel)));
}

function replaceRegex(pattern: Value, subject: Value, by: Value, expands: boolean): Value {
  const construct = 'regex_replace_all()';
  const replacement = written(by, construct).replaceAll('\\', '\\\\');
  const groups = replacement.replace(/\$(?:\{(\w+)\}|(\w+)|\$)/g, (all, braced?: string, bare?: string) => {
    const group = braced ?? bare;
    return group === undefined
      ? '$'
      : /^\d$/.test(group)
        ? `\\${group}`
        : cannot(construct, `CEL cannot refer to the group ${all}.`);
  });
  return text(invoke('regex.replace', textCel(subject), pattern.cel, expands ? groups : replacement));
}

/** Later objects win. CEL refuses a key that comes twice. */
function merge(first: Value, second: Value): Value {
  const rest = overEntries(first.cel, 'transformMap', ['key', 'value'], (key, value) => [
    not(among(key, second.cel)),
    value,
  ]);
  const cel = overEntries(listOf([rest, second.cel]), 'transformMapEntry', ['index', 'part'], (_, part) => [part]);
  const inner = eitherType([first, second].map(({ type }) => fieldTypeOf(type, undefined).type));
  return computed(cel, { kind: 'object', field: () => ({ type: inner, isNullable: true }) }, first.name);
}

function calculation(name: string, sign: '+' | '-' | '*' | '/'): Counterpart {
  return fn(['text', 'text'], (left, right) => {
    const isWhole = [left, right].every(({ type }) => type.kind === 'integer');
    if (isWhole && sign !== '/') return integer(arithmetic(sign, left.cel, right.cel));
    const areNumbers = [left, right].every(isNumber);
    if (!areNumbers && (sign !== '/' || [left, right].some(isNumber)))
      cannot(`${name}()`, 'CEL cannot write a quantity or a duration as Kyverno does.');
    const [a, b] = [left, right].map((side) =>
      areNumbers ? invoke('double', side.cel) : invokeOn(asQuantity(side).cel, 'asApproximateFloat'),
    ) as [Cel, Cel];
    const isUnreadable = areNumbers ? FALSE : not(and(asQuantity(left).when, asQuantity(right).when));
    const isByZero = sign === '/' ? comparison(b, '==', invoke('double', literal(0))) : FALSE;
    return failingIf(or(isUnreadable, isByZero), computed(arithmetic(sign, a, b), { kind: 'number' }));
  });
}

function extreme(name: 'max' | 'min' | 'sum'): Counterpart {
  return fn(['array'], (list) => {
    const item = itemTypeOf(list.type);
    if (!isNumber(computed(FALSE, item))) cannot(`${name}()`, 'Its list is not known to hold numbers.');
    const isNull = someItem(itemsOf(list), ({ present }) => not(present));
    const present = name === 'sum' ? TRUE : isFilled(list.cel);
    return { ...computed(invoke('dyn', invokeOn(list.cel, name)), item), present, isPath: false, error: isNull };
  });
}

const timeOf = (value: Value): Cel =>
  isConstant(value) && constantOf(value) === '' ? invoke('time.now') : invoke('timestamp', value.cel);

function span(from: Value, to: Value): Value {
  const duration = arithmetic('-', timeOf(to), timeOf(from));
  return { ...text(node('source', 'a duration as text', [], UNWRITABLE)), duration };
}

const COUNTERPARTS: Readonly<Record<string, Counterpart>> = {
  length: fn(['sized'], ({ cel }) => integer(sizeOf(cel))),
  keys: fn(['object'], (map) => listValue(keysOf(map))),
  values: fn(['object'], (map) => listValue(valuesOf(map))),
  contains: fn(['sequence', 'any'], contains),
  starts_with: fn(['string', 'string'], (a, b) => predicate(invokeOn(a.cel, 'startsWith', b.cel))),
  ends_with: fn(['string', 'string'], (a, b) => predicate(invokeOn(a.cel, 'endsWith', b.cel))),
  to_upper: fn(['string'], (a) => text(invokeOn(a.cel, 'upperAscii'), a)),
  to_lower: fn(['string'], (a) => text(invokeOn(a.cel, 'lowerAscii'), a)),
  equal_fold: fn(['string', 'string'], (a, b) =>
    predicate(equal(invokeOn(a.cel, 'lowerAscii'), invokeOn(b.cel, 'lowerAscii'))),
  ),
  split: fn(['string', 'string'], (a, b) =>
    computed(invokeOn(a.cel, 'split', b.cel), listType(text(a.cel, a).type), 'parts'),
  ),
  replace_all: fn(['string', 'string', 'string'], (a, b, c) => text(invokeOn(a.cel, 'replace', b.cel, c.cel))),
  trim_prefix: fn(['string', 'string'], (a, b) =>
    text(choose(invokeOn(a.cel, 'startsWith', b.cel), invokeOn(a.cel, 'substring', sizeOf(b.cel)), a.cel), a),
  ),
  truncate: fn(['string', 'number'], (a, b) =>
    text(choose(comparison(sizeOf(a.cel), '>', b.cel), invokeOn(a.cel, 'substring', literal(0), b.cel), a.cel), a),
  ),
  join: fn(['string', 'array'], (separator, list) => {
    const items = itemsOf(list);
    const isWritten = list.cel.op === 'list';
    const cel = isWritten
      ? concatText(...list.cel.args.flatMap((part, index) => (index > 0 ? [separator.cel, part] : [part])))
      : invokeOn(list.cel, 'join', separator.cel);
    const isNoText = someItem(items, ({ present, type }) =>
      ACCEPTED.string.includes(type.kind) || type.kind === 'unknown' ? not(present) : TRUE,
    );
    return failingIf(isNoText, text(cel));
  }),
  regex_match: fn(['string', 'text'], (pattern, subject) =>
    predicate(invokeOn(textCel(subject), 'matches', pattern.cel)),
  ),
  regex_replace_all: fn(['string', 'text', 'text'], (a, b, c) => replaceRegex(a, b, c, true)),
  regex_replace_all_literal: fn(['string', 'text', 'text'], (a, b, c) => replaceRegex(a, b, c, false)),
  pattern_match: fn(['string', 'text'], (pattern, subject) => predicate(fitsGlob(textCel(subject), pattern.cel))),
  label_match: fn(['object', 'object'], (wanted, labels) =>
    predicate(
      overItems(wanted.cel, 'all', 'key', (key) =>
        and(among(key, labels.cel), equal(select(labels.cel, key), select(wanted.cel, key))),
      ),
    ),
  ),
  to_string: fn(['any'], (value) => text(textCel(value), value)),
  to_array: fn(['any'], (value) =>
    listValue(joinedItems([itemsOrItself(value), oneItem(constant(null), not(value.present))])),
  ),
  to_number: fn(['any'], (value) => {
    if (isNumber(value)) return value;
    const { when, cel } = asNumeric({
      ...certain(value),
      type: value.type.kind === 'unknown' ? { kind: 'scalar' } : value.type,
    });
    return { ...computed(cel, { kind: 'number' }), present: and(value.present, when), isPath: false };
  }),
  to_boolean: fn(['string'], (value) => {
    const lower = invokeOn(value.cel, 'lowerAscii');
    return failingIf(not(among(lower, literal(['true', 'false']))), predicate(equal(lower, 'true')));
  }),
  not_null: fn(['any', 'any'], (first, second) => either(first.present, certain(first), second)),
  sort: fn(['array'], (list) => computed(invoke('dyn', invokeOn(list.cel, 'sort')), list.type, list.name)),
  merge: fn(['object', 'object'], merge),
  max: extreme('max'),
  min: extreme('min'),
  sum: extreme('sum'),
  add: calculation('add', '+'),
  subtract: calculation('subtract', '-'),
  multiply: calculation('multiply', '*'),
  divide: calculation('divide', '/'),
  base64_decode: fn(['string'], ({ cel }) => text(invoke('string', invoke('base64.decode', cel)))),
  base64_encode: fn(['string'], ({ cel }) => text(invoke('base64.encode', invoke('bytes', cel)))),
  parse_json: fn(['string'], ({ cel }) => computed(named('parsed', invoke('json.unmarshal', cel)), UNKNOWN_TYPE)),
  parse_yaml: fn(['string'], ({ cel }) => computed(named('parsed', invoke('yaml.parse', cel)), UNKNOWN_TYPE)),
  random: fn(['string'], ({ cel }) => text(invoke('random', cel))),
  time_now_utc: fn([], () =>
    text(invoke('string', invoke('time.truncate', invoke('time.now'), invoke('duration', '1s')))),
  ),
  time_to_cron: fn(['string'], (time) => computed(invoke('time.toCron', timeOf(time)), TEXT)),
  time_since: fn(['string', 'string', 'string'], (layout, from, to) =>
    written(layout, 'time_since()') === '' ? span(from, to) : cannot('time_since()', 'CEL reads only RFC 3339 times.'),
  ),
  time_diff: fn(['string', 'string'], span),
  time_before: fn(['string', 'string'], (a, b) => predicate(comparison(timeOf(a), '<', timeOf(b)))),
  time_after: fn(['string', 'string'], (a, b) => predicate(comparison(timeOf(a), '>', timeOf(b)))),
};

function accepted(value: Value, parameter: Parameter): Value {
  if (parameter === 'any') return value;
  const kinds = ACCEPTED[parameter];
  const { type, present } = value;
  const mayBeEither = ['text', 'sequence', 'sized'].includes(parameter);
  if (type.kind === 'unknown' || type.kind === 'scalar') {
    const kind = mayBeEither ? (parameter === 'text' ? 'scalar' : type.kind) : (kinds[0] ?? type.kind);
    return { ...certain(value), type: { ...type, kind }, error: not(present) };
  }
  return { ...certain(value), error: kinds.includes(type.kind) ? not(present) : TRUE };
}

export function callValue(name: string, args: readonly Value[]): Value {
  const error = or(...args.map((arg) => arg.error));
  if (args.every(isConstant) && !/^(random|time_)/.test(name)) {
    try {
      return failingIf(error, constant(KYVERNO_FUNCTIONS.get(name)?.(args.map(constantOf), { now: 0 }) ?? null));
    } catch (failure) {
      if (!(failure instanceof PolicyError) || failure instanceof LimitError) throw failure;
      return failingIf(TRUE, constant(null));
    }
  }
  const { parameters, write } =
    (Object.hasOwn(COUNTERPARTS, name) ? COUNTERPARTS[name] : undefined) ??
    cannot(`${name}()`, 'CEL has no function that gives the same.');
  if (parameters.length !== args.length)
    cannot(`${name}()`, `It is converted only with ${parameters.length} arguments.`);
  const apply = (done: readonly Value[]): Value => {
    const [next, parameter] = [args[done.length], parameters[done.length]];
    if (next && parameter)
      return byCase({ ...next, error: FALSE }, (one) =>
        apply([...done, accepted({ ...one, error: FALSE }, parameter)]),
      );
    const isWrong = or(...done.map((arg) => arg.error));
    const [a = constant(null), b = a, c = a] = done.map((arg) => ({ ...arg, error: FALSE }));
    return failingIf(isWrong, isTrue(isWrong) ? constant(null) : write(a, b, c));
  };
  return failingIf(error, apply([]));
}
