import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { instant, seconds, serverUrl } from '../../src/cli/grammar/values.js';
import { serialise } from '../../src/cli/output/data.js';
import { Printer } from '../../src/cli/output/printer.js';
import { duration } from '../../src/cli/output/time.js';

function printed(print, terminal = {}) {
  let text = '';
  print(new Printer({ write: (chunk) => (text += chunk), hasColors: () => false, ...terminal }));
  return text;
}

const columns = [0, 1].map((index) => ({ title: 'AB'[index], cell: (row) => row[index] }));
const OBEYED = /(?!\n)[\p{Cc}\u202e\u2028]/u;
const awkward = fc.string({ unit: fc.constantFrom(...'\x1b\x07\x9b\x7f\x85\r\n\t\0\u202e\u2028\\"\': #[a0é界') });

test('columns line up whatever the width of their characters', () => {
  const rows = ['web', '世界', 'e\u0301', '🙂', '\x1b[2J', undefined].map((name) => [name, 'x']);
  const lines = printed((out) => out.table(columns, rows))
    .trimEnd()
    .split('\n');
  expect(lines.map((line) => stringWidth(line))).toEqual(Array(7).fill('\\u001b[2J   x'.length));
});

test('on a terminal the last column wraps under itself', () => {
  const text = printed((out) => out.table(columns, [['web', 'one two three four five six seven eight']]), {
    isTTY: true,
    columns: 32,
  });
  expect(text).toBe('A     B\nweb   one two three four five\n      six seven eight\n');
});

test('no text can control the terminal, or forge a row', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const output = printed((out) => {
        out.table(columns, [[text, text]]);
        out.line(text);
        out.facts({ Label: `x${text}` });
      });
      expect(output).not.toMatch(OBEYED);
      expect(output.split('\n')).toHaveLength(5);
    }),
  );
});

test.each([
  ['json', JSON.parse],
  ['yaml', (text) => parse(text, { version: '1.1' })],
])('%s is harmless to print, and reads back unchanged', (format, read) =>
  fc.assert(
    fc.asyncProperty(awkward, async (text) => {
      const value = { [`k${text}`]: text, words: ['no', '0644', text.repeat(9)] };
      const document = await serialise(value, format);
      const output = printed((out) => out.document(document));
      expect(output).not.toMatch(OBEYED);
      expect(read(output)).toEqual(value);
    }),
  ),
);

test('an age has a second unit only while the first is small', () => {
  const ages = [-3, 0, 5.9, 59, 60, 200, 725, 3660, 40_000, 190_800, 40e6].map(duration);
  expect(ages).toEqual(['0s', '0s', '5s', '59s', '1m', '3m20s', '12m', '1h1m', '11h', '2d5h', '1y97d']);
});

test('lengths of time and instants are read only where there is one meaning', () => {
  expect(['90s', '1h30m', '2w'].map(seconds)).toEqual([90, 5400, 1_209_600]);
  for (const text of ['', '5', '0s', '1.5d', '-1h', '1M', '5ms', '99999w'])
    expect(() => seconds(text)).toThrow(/whole units/);
  expect(['2030-01-31', '2030-01-31T02:00+02:00'].map(instant)).toEqual(Array(2).fill(Date.UTC(2030, 0, 31)));
  for (const text of ['2030-02-30', '2030-01-31T10:00:00', '01/02/2030', 'tomorrow'])
    expect(() => instant(text)).toThrow(/zone/);
});

test('a server is given with or without its path', () => {
  const paths = ['', '/', '/graphql', '/graphql/', '/kygraph'].map(
    (path) => serverUrl(`http://127.0.0.1${path}`).pathname,
  );
  expect(paths).toEqual([...Array(4).fill('/graphql'), '/kygraph/graphql']);
});
