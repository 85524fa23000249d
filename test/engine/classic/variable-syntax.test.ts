import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findVariables, substitute } from '../../../src/engine/classic/variables.js';
import { PolicyError, UnsupportedError } from '../../../src/engine/plan/plan.js';
import { scopeOf } from '../support.js';

const plain = fc.string({ unit: fc.constantFrom(...'ab -:"é\n'), minLength: 1 });
const braces = fc.string({
  unit: fc.constantFrom('{', '}', '{{', '}}', '\\', 'a', ' ', '-', '@', '$(', ')', '../'),
  maxLength: 14,
});

test('each variable in a text is replaced by its value, and an escaped one is kept', async () => {
  const piece = fc.oneof(
    plain.map((text) => [text, text]),
    fc.constantFrom(['{{a}}', 'first'], ['{{  b.c }}', 'second'], ['{{- a }}', 'first'], ['\\{{ a }}', '{{ a }}']),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const [text, expected] = [0, 1].map((side) => pieces.map((pair) => pair[side]).join(''));
      expect(await substitute(scopeOf({ a: 'first', b: { c: 'second' } }), text)).toBe(expected);
    }),
  );
});

test('the variables that are found are in order, apart, unescaped and within double braces', () => {
  fc.assert(
    fc.property(braces, (text) => {
      let position = 0;
      for (const { start, end } of findVariables(text)) {
        expect([start >= position, text[start - 1] === '\\']).toEqual([true, false]);
        expect(text.slice(start, end)).toMatch(/^\{\{([^{}]|\{[^{}]*\})*\}\}$/);
        position = end;
      }
    }),
    { numRuns: 2000 },
  );
});

test("any text is substituted, or fails as the policy's fault", async () => {
  await fc.assert(
    fc.asyncProperty(braces, async (text) => {
      const error = await substitute(scopeOf({ a: '{{ a }}' }), { text }).then(
        () => undefined,
        (thrown) => thrown,
      );
      expect(
        error === undefined || error instanceof PolicyError || error instanceof UnsupportedError,
        String(error),
      ).toBe(true);
    }),
    { numRuns: 1000 },
  );
});
