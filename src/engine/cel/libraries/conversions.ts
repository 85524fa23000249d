import { type CelFunc, celFunc, CelScalar, celUint } from '@bufbuild/cel';
import { formatDouble, parseNumber } from '../../values/number.js';
import { mismatch } from '../values.js';

const { BOOL, DOUBLE, INT, STRING, UINT } = CelScalar;

function integerOf(text: string, signed: boolean): bigint {
  const integer = (signed ? /^[-+]?\d{1,100}$/ : /^\d{1,100}$/).test(text) ? BigInt(text) : undefined;
  if (integer === undefined || integer !== (signed ? BigInt.asIntN(64, integer) : BigInt.asUintN(64, integer)))
    throw mismatch('an integer of 64 bits');
  return integer;
}

function doubleOf(text: string): number {
  if (/^nan$/i.test(text)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  const number = parseNumber(text);
  if (number === undefined) throw mismatch('a number');
  return Number(number);
}

function boolOf(text: string): boolean {
  if (['1', 't', 'T', 'true', 'True', 'TRUE'].includes(text)) return true;
  if (['0', 'f', 'F', 'false', 'False', 'FALSE'].includes(text)) return false;
  throw mismatch('true or false');
}

/** Between text and numbers, as in Go. The library's follow JavaScript, where an empty text is zero. */
export const CONVERSIONS: CelFunc[] = [
  celFunc('int', [STRING], INT, (text) => integerOf(text, true)),
  celFunc('uint', [STRING], UINT, (text) => celUint(integerOf(text, false))),
  celFunc('double', [STRING], DOUBLE, doubleOf),
  celFunc('bool', [STRING], BOOL, boolOf),
  celFunc('string', [DOUBLE], STRING, formatDouble),
];
