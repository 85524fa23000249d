import { parseGoDuration } from '../duration.js';
import { PolicyError } from '../plan.js';
import { formatDuration } from '../values/go-time.js';
import { formatQuantity, ONE, parseQuantity, type Quantity } from '../values/quantity.js';
import { type JmesPathFunction, typed } from './signature.js';

type Operator = 'add' | 'subtract' | 'multiply' | 'divide' | 'modulo';
type Measure = Quantity | { readonly nanos: bigint; readonly format: 'duration' };

const mismatch = (): PolicyError => new PolicyError('the operands do not go together');

/** `5m` is a quantity, five thousandths, as it is for Kyverno. */
function operandOf(value: unknown): number | Measure {
  if (typeof value === 'number') return value;
  const quantity = parseQuantity(value);
  if (quantity) return quantity;
  const nanos = typeof value === 'string' && value.length < 100 ? parseGoDuration(value) : undefined;
  if (nanos === undefined) throw new PolicyError('an operand is not a number, a quantity or a duration');
  return { nanos, format: 'duration' };
}

function print({ format }: Measure, nanos: bigint): string {
  return format === 'duration' ? formatDuration(nanos) : formatQuantity({ nanos, format });
}

function ofNumbers(operator: Operator, a: number, b: number): number {
  if (operator === 'modulo' && !(Number.isInteger(a) && Number.isInteger(b))) throw mismatch();
  return { add: a + b, subtract: a - b, multiply: a * b, divide: a / b, modulo: a % b }[operator];
}

function scale(operator: Operator, measure: Measure, factor: number): string {
  const by = parseQuantity(String(factor))?.nanos;
  if (by === undefined) throw mismatch();
  if (operator === 'multiply') return print(measure, (measure.nanos * by) / ONE);
  if (operator !== 'divide') throw mismatch();
  // A quantity's quotient keeps only as many decimals as its operands have.
  let unit = measure.format === 'duration' ? 1n : ONE;
  while (measure.nanos % unit !== 0n || by % unit !== 0n) unit /= 10n;
  return print(measure, ((measure.nanos * ONE) / by / unit) * unit);
}

function calculate(operator: Operator, left: unknown, right: unknown): unknown {
  const a = operandOf(left);
  const b = operandOf(right);
  if ((operator === 'divide' || operator === 'modulo') && (typeof b === 'number' ? b === 0 : b.nanos === 0n)) {
    throw new PolicyError('the divisor is zero');
  }
  if (typeof b === 'number') return typeof a === 'number' ? ofNumbers(operator, a, b) : scale(operator, a, b);
  if (typeof a === 'number') {
    if (operator === 'multiply') return scale(operator, b, a);
    throw mismatch();
  }
  if (operator === 'multiply' || (a.format === 'duration') !== (b.format === 'duration')) throw mismatch();
  if (operator === 'divide') return Number(a.nanos) / Number(b.nanos);
  if (operator === 'modulo') return print(a, a.nanos % b.nanos);
  return print(a.nanos === 0n ? b : a, operator === 'add' ? a.nanos + b.nanos : a.nanos - b.nanos);
}

const binary = (operator: Operator): JmesPathFunction => typed(['any', 'any'], (a, b) => calculate(operator, a, b));

export const ARITHMETIC_FUNCTIONS = {
  add: binary('add'),
  subtract: binary('subtract'),
  multiply: binary('multiply'),
  divide: binary('divide'),
  modulo: binary('modulo'),
  sum: typed(['array'], (items) => (items.length === 0 ? 0 : items.reduce((a, b) => calculate('add', a, b)))),
  round: typed(['number', 'number'], (value, places) => {
    if (!Number.isInteger(places) || places < 0) throw new PolicyError('argument 2 is not a count');
    return (Math.sign(value) * Math.round(Math.abs(value) * 10 ** places)) / 10 ** places;
  }),
};
