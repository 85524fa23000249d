import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selectorText } from '../../src/engine/lookup.js';
import {
  InvalidSelectorError,
  matchesLabels,
  parseLabelSelector,
  readLabelSelector,
} from '../../src/kube/label-selector.js';

// Some keys and values are also the syntax's own words.
const key = fc.constantFrom('a', 'b', 'in', 'notin', 'example.com/a');
const value = fc.constantFrom('x', 'y', 'in', '1', '');
const expression = fc.oneof(
  fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1, maxLength: 3 }) }),
  fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
);
const selector = fc.record({
  matchLabels: fc.dictionary(key, value, { maxKeys: 2 }),
  matchExpressions: fc.array(expression, { maxLength: 4 }),
});

test('a selector that is written as text reads back as itself, with any spacing', () => {
  fc.assert(
    fc.property(selector, fc.constantFrom('', ' ', '  '), (given, space) => {
      const text = (selectorText(given) ?? '').replace(/!=|[=,()]/g, (sign) => space + sign + space);
      expect(parseLabelSelector(text)).toEqual(readLabelSelector(given));
    }),
  );
});

test('an expression and its opposite divide all objects between them', () => {
  const opposite = { In: 'NotIn', NotIn: 'In', Exists: 'DoesNotExist', DoesNotExist: 'Exists' };
  fc.assert(
    fc.property(expression, fc.dictionary(key, value), (given, labels) => {
      const holds = (operator) =>
        matchesLabels(readLabelSelector({ matchExpressions: [{ ...given, operator }] }), labels);
      expect(holds(given.operator)).toBe(!holds(opposite[given.operator]));
    }),
  );
});

test('any text is read or refused as a selector, and nothing else', () => {
  const unit = fc.constantFrom(...'a1 ,=!()<>/', ' in ', 'notin', 'é');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      try {
        expect(matchesLabels(parseLabelSelector(text), { a: '1' })).toBeTypeOf('boolean');
      } catch (error) {
        expect(error).toBeInstanceOf(InvalidSelectorError);
      }
    }),
    { numRuns: 1000 },
  );
});
