import { exactNumber } from '../../formats/json-text.js';
import { isNumeric } from '../../runtime/json.js';
import { PolicyError } from '../plan/plan.js';
import { parseGoDuration } from '../values/duration.js';
import { formatDuration } from '../values/go-time.js';
import { type Numeric, roundTo } from '../values/number.js';
import { formatQuantity, ONE, parseQuantity, type Quantity } from '../values/quantity.js';
import { type JmesPathFunction, typed } from './signature.js';

type Operator = 'add' | 'subtract' | 'multiply' | 'divide' | 'modulo';
type Measure = Quantity | { readonly nanos: bigint; readonly format: 'duration' };

const mismatch = (): PolicyError => new PolicyError('the operands do not go together');

/** `5m` is a quantity, five thousandths, as it is for Kyverno. */
function operandOf(value: unknown): Numeric | Measure {
  if (isNumeric(value)) return value;
  const quantity = parseQuantity(value);
  if (quantity) return quantity;
  const nanos = typeof value === 'string' && value.length < 100 ? parseGoDuration(value) : undefined;
  if (nanos === undefined) throw new PolicyError('an operand is not a number, a quantity or a duration');
  return { nanos, format: 'duration' };
}

function print({ format }: Measure, nanos: bigint): string {
  return format === 'duration' ? formatDuration(nanos) : formatQuantity({ nanos, format });
}

/** Whole numbers are exact, as far as the result is whole and has 64 bits. */
function ofNumbers(operator: Operator, left: Numeric, right: Numeric): Numeric {
  const [a, b] = [Number(left), Number(right)];
  if (Number.isInteger(a) && Number.isInteger(b)) {
    const [x, y] = [BigInt(left), BigInt(right)];
    if (operator === 'modulo') return exactNumber(x % y);
    if (operator !== 'divide') return exactNumber({ add: x + y, subtract: x - y, multiply: x * y }[operator]);
    if (x % y === 0n) return exactNumber(x / y);
  }
  if (operator === 'modulo') throw mismatch();
  return { add: a + b, subtract: a - b, multiply: a * b, divide: a / b }[operator];
}

function scale(operator: Operator, measure: Measure, factor: Numeric): string {
  const quantity = parseQuantity(String(factor));
  if (!quantity) throw mismatch();
  const by = quantity.nanos;
  if (operator === 'multiply') return print(measure, (measure.nanos * by) / ONE);
  if (operator !== 'divide') throw mismatch();
  // A quantity's quotient keeps only as many decimals as its operands have.
  const decimals = measure.format === 'duration' ? 9 : Math.max(measure.decimals ?? 0, quantity.decimals ?? 0);
  const unit = 10n ** BigInt(9 - decimals);
  return print(measure, ((measure.nanos * ONE) / by / unit) * unit);
}

function calculate(operator: Operator, left: unknown, right: unknown): unknown {
  const a = operandOf(left);
  const b = operandOf(right);
  if ((operator === 'divide' || operator === 'modulo') && (isNumeric(b) ? b === 0 : b.nanos === 0n)) {
    throw new PolicyError('the divisor is zero');
  }
  if (isNumeric(b)) return isNumeric(a) ? ofNumbers(operator, a, b) : scale(operator, a, b);
  if (isNumeric(a)) {
    if (operator === 'multiply') return scale(operator, b, a);
    throw mismatch();
  }
  if (operator === 'multiply' || (a.format === 'duration') !== (b.format === 'duration')) throw mismatch();
  if (operator === 'divide') return Number(a.nanos) / Number(b.nanos);
  if (operator === 'modulo') {
    if (a.format !== 'duration' && (a.nanos % ONE !== 0n || b.nanos % ONE !== 0n)) throw mismatch();
    return print(a, a.nanos % b.nanos);
  }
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
    return typeof value === 'bigint' ? value : roundTo(value, Number(places));
  }),
};
