import { isNumeric } from '../../../runtime/json.js';
import { compileScalar, parseRange } from '../../classic/scalar-pattern.js';
import { isGlob } from '../../values/glob.js';
import { parseQuantity } from '../../values/quantity.js';
import { fitsGlob } from '../cel/glob.js';
import { and, not, or } from '../cel/logic.js';
import { type Cel, FALSE, literal, TRUE } from '../cel/node.js';
import { among, comparison, equal, type Sign } from '../cel/terms.js';
import { TEXT } from '../values/field-type.js';
import { asDuration, asNumeric, asQuantity, firstOf, isNumber, measured } from '../values/measures.js';
import { computed, constant, constantOf, isConstant, textCel, type Value } from '../values/value.js';

/* The leaves of a pattern, as `classic/scalar-pattern.ts` has them. */

function fitsTerm(value: Value, term: string): Cel {
  const range = parseRange(term);
  if (range?.outside) return or(fitsTerm(value, `<${range.low}`), fitsTerm(value, `>${range.high}`));
  if (range) return and(fitsTerm(value, `>=${range.low}`), fitsTerm(value, `<=${range.high}`));
  const written = (term.length > 1 && /^(?:[<>]=?|!)/.exec(term)?.[0]) || '';
  const sign = (written === '' ? '==' : written === '!' ? '!=' : written) as Sign;
  const operand = term.slice(written.length).trim();
  const quantity = parseQuantity(operand);
  if (isNumber(value) && quantity) return comparison(value.cel, sign, literal(Number(quantity.nanos) / 1e9));

  const isSpelt = isGlob(operand) || /^(true|false)$/.test(operand) || quantity !== undefined;
  const text = value.type.kind === 'string' || isSpelt ? textCel(value) : value.cel;
  const fits = value.type.isFilled && /^(\?\*|\*\?)$/.test(operand) ? TRUE : fitsGlob(text, operand);
  const asText = sign === '==' ? fits : sign === '!=' ? not(fits) : FALSE;
  const [subject, wanted] = [computed(textCel(value), isNumber(value) ? TEXT : value.type), constant(operand)];
  const readings = value.type.kind === 'quantity' ? [asQuantity] : [asDuration, asQuantity];
  // Only here is a bare zero a duration.
  const against = (read: typeof asDuration): Value => (read === asDuration && operand === '0' ? constant(0) : wanted);
  return firstOf(
    readings.map((read) => measured(read, subject, sign, against(read))),
    asText,
  );
}

/** Whether a value that is present, and no list, fits. */
export function fitsScalar(value: Value, pattern: unknown): Cel {
  const { kind } = value.type;
  const test = compileScalar(pattern);
  if (isConstant(value)) return literal(test(constantOf(value)));
  if (kind === 'object' || kind === 'array') return FALSE;
  if (kind === 'boolean')
    return test(true) === test(false) ? literal(test(true)) : equal(value.cel, literal(test(true)));
  if (pattern === null)
    return among(value.cel, literal(kind === 'string' ? [''] : isNumber(value) ? [0] : ['', 0, false]));
  if (isNumeric(pattern)) return firstOf([measured(asNumeric, value, '==', constant(pattern))], FALSE);
  if (typeof pattern !== 'string') return kind === 'scalar' ? equal(value.cel, literal(pattern)) : FALSE;
  return or(...pattern.split('|').map((terms) => and(...terms.split('&').map((term) => fitsTerm(value, term.trim())))));
}
