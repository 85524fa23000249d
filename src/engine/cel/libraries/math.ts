import { type CelFunc, celFunc, CelScalar, celUint, type CelValue, isCelUint } from '@bufbuild/cel';
import { PolicyError } from '../../plan/plan.js';
import { roundTo } from '../../values/number.js';
import { compare } from '../../values/quantity.js';
import { mismatch } from '../values.js';

const { BOOL, DOUBLE, DYN, INT, UINT } = CelScalar;

function numeric(value: CelValue): bigint | number {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  if (isCelUint(value)) return value.value;
  throw mismatch('a number');
}

function checkInt(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value) throw new PolicyError('an integer overflows');
  return value;
}

/** A function of the 64 bits of an int or a uint, whose result has the same type. */
function bitwise(name: string, second: 'same' | 'count' | 'none', apply: (a: bigint, b: bigint) => bigint): CelFunc[] {
  return [INT, UINT].map((type) =>
    celFunc(`math.${name}`, second === 'none' ? [type] : [type, second === 'same' ? type : INT], DYN, (...args) => {
      const [a = 0n, b = 0n] = args.map((arg) => BigInt(numeric(arg)));
      if (second === 'count' && b < 0n) throw new PolicyError('a shift is negative');
      const bits = apply(BigInt.asUintN(64, a), second === 'count' && b > 64n ? 64n : b);
      return type === INT ? BigInt.asIntN(64, bits) : celUint(BigInt.asUintN(64, bits));
    }),
  );
}

/** cel-go's mathematics, and Kyverno's rounding. `math.least` and `math.greatest` are with the lists. */
export const MATH_LIBRARY: CelFunc[] = [
  ...(['ceil', 'floor', 'trunc', 'abs', 'sign'] as const).map((name) =>
    celFunc(`math.${name}`, [DOUBLE], DOUBLE, (value) => Math[name](value)),
  ),
  celFunc('math.round', [DOUBLE], DOUBLE, (value) => roundTo(value)),
  celFunc('math.round', [DOUBLE, INT], DOUBLE, (value, places) => roundTo(value, Number(places))),
  celFunc('math.abs', [INT], INT, (value) => checkInt(value < 0n ? -value : value)),
  celFunc('math.abs', [UINT], UINT, (value) => value),
  celFunc('math.sign', [INT], INT, (value) => BigInt(compare(value, 0n))),
  celFunc('math.sign', [UINT], UINT, ({ value }) => celUint(value === 0n ? 0n : 1n)),
  celFunc('math.sqrt', [DYN], DOUBLE, (value) => Math.sqrt(Number(numeric(value)))),
  celFunc('math.isNaN', [DOUBLE], BOOL, (value) => Number.isNaN(value)),
  celFunc('math.isFinite', [DOUBLE], BOOL, (value) => Number.isFinite(value)),
  celFunc('math.isInf', [DOUBLE], BOOL, (value) => Math.abs(value) === Infinity),
  ...bitwise('bitAnd', 'same', (a, b) => a & b),
  ...bitwise('bitOr', 'same', (a, b) => a | b),
  ...bitwise('bitXor', 'same', (a, b) => a ^ b),
  ...bitwise('bitNot', 'none', (a) => ~a),
  ...bitwise('bitShiftLeft', 'count', (a, count) => a << count),
  ...bitwise('bitShiftRight', 'count', (a, count) => a >> count),
];
