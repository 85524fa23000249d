import { expect, test } from 'vitest';
import { compileJmesPath } from '../../../src/engine/jmespath/compile.js';

test.each([
  [String.raw`'\\'`, String.raw`\\`],
  [String.raw`'a\\.\'b"'`, String.raw`a\\.'b"`],
  ["'`\\\\`'", '`\\\\`'],
  [String.raw`"it's\\"`, 1],
])('%s keeps its backslashes', (expression, expected) => {
  expect(compileJmesPath(expression)({ "it's\\": 1 })).toBe(expected);
});
