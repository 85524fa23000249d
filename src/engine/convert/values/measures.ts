import { parseNumber } from '../../values/number.js';
import { textOf } from '../../values/text.js';
import { and, choose } from '../cel/logic.js';
import { type Cel, FALSE, literal, TRUE } from '../cel/node.js';
import { comparison, concatText, invoke, invokeOn, type Sign } from '../cel/terms.js';
import { constantOf, isConstant, textCel, type Value } from './value.js';

/* Classic rules compare texts as durations, quantities, numbers or versions wherever both sides can be read as such. */

/** `cel` may be evaluated where `when` holds. */
interface Reading {
  readonly when: Cel;
  readonly cel: Cel;
}

const NEVER: Reading = { when: FALSE, cel: FALSE };
const DURATION = String.raw`^[-+]?((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+$`;
const NUMBER = String.raw`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`;

export const isNumber = ({ type }: Value): boolean => type.kind === 'integer' || type.kind === 'number';
const isMeasurable = ({ type }: Value): boolean => ['string', 'quantity', 'scalar'].includes(type.kind) && !type.isWord;

export function asDuration(value: Value): Reading {
  if (value.duration) return { when: TRUE, cel: value.duration };
  if (isNumber(value)) return { when: TRUE, cel: invoke('duration', concatText(textCel(value), 's')) };
  return isMeasurable(value)
    ? { when: invokeOn(textCel(value), 'matches', DURATION), cel: invoke('duration', textCel(value)) }
    : NEVER;
}

export function asQuantity(value: Value): Reading {
  if (!isMeasurable(value) || value.duration) return NEVER;
  const text = textCel(value);
  // A quantity's default may be empty.
  const when = value.type.kind === 'quantity' && value.cel.op === 'select' ? TRUE : invoke('isQuantity', text);
  return { when, cel: invoke('quantity', text) };
}

export function asNumeric(value: Value): Reading {
  if (isNumber(value)) return { when: TRUE, cel: value.cel };
  if (!isMeasurable(value) || value.duration) return NEVER;
  if (!isConstant(value))
    return { when: invokeOn(textCel(value), 'matches', NUMBER), cel: invoke('double', textCel(value)) };
  const number = parseNumber(textOf(constantOf(value)));
  return number === undefined ? NEVER : { when: TRUE, cel: literal(number) };
}

export const asVersion = (value: Value): Reading =>
  isMeasurable(value) && !value.duration
    ? { when: invoke('isSemver', textCel(value)), cel: invoke('semver', textCel(value)) }
    : NEVER;

/** Whether both can be read, and then whether they stand in that order. */
export function measured(read: (value: Value) => Reading, left: Value, sign: Sign, right: Value): Reading {
  const [a, b] = [read(left), read(right)];
  const isMethod = read === asQuantity || read === asVersion;
  // The type checker takes no `==` between a double and an integer.
  const alike = ({ cel }: Reading): Cel =>
    [a, b].some((side) => side.cel.name === 'double') && cel.name !== 'double' ? invoke('double', cel) : cel;
  const cel = isMethod
    ? comparison(invokeOn(a.cel, 'compareTo', b.cel), sign, literal(0))
    : comparison(alike(a), sign, alike(b));
  return { when: and(a.when, b.when), cel };
}

/** The first reading that is possible decides. */
export const firstOf = (readings: readonly Reading[], otherwise: Cel): Cel =>
  readings.reduceRight((rest, { when, cel }) => choose(when, cel, rest), otherwise);
