import { LimitError, LIMITS } from '../limits.js';

/** Prefixes a field that was written `.?name` or `?name:`. */
export const OPTIONAL_FIELD = '__optional_';
/** The condition of a stand-in conditional, whose last branch was written `?expression`. */
export const OPTIONAL_ITEM = '__optional__';
const QUOTED_FIELD = '__quoted_';
const DEEPEST_NESTING = 64;

const ESCAPES = new Map([
  ['underscores', '__'],
  ['dot', '.'],
  ['dash', '-'],
  ['slash', '/'],
]);

function endOfString(source: string, start: number, raw: boolean): number {
  const mark = source.charAt(start);
  const quote = source.startsWith(mark.repeat(3), start) ? mark.repeat(3) : mark;
  let index = start + quote.length;
  while (index < source.length && !source.startsWith(quote, index)) index += !raw && source[index] === '\\' ? 2 : 1;
  return index + quote.length;
}

/** The tokens from `start` on, without spaces and comments, each with the offset of its end. */
export function* tokensOf(source: string, start = 0): Iterable<[token: string, end: number]> {
  const pattern = /\s+|\/\/[^\n]*|`[^`]*`|\w+|[^]/y;
  let previous = '';
  for (let index = start; index < source.length;) {
    pattern.lastIndex = index;
    let token = pattern.exec(source)?.[0] ?? '';
    if (token === '"' || token === "'")
      token = source.slice(index, endOfString(source, index, /^(b?r|rb)$/i.test(previous)));
    index += token.length;
    previous = token;
    if (!/^(\s|\/\/)/.test(token)) yield [token, index];
  }
}

/** Respells the syntax that the parser lacks, optionals and quoted fields, as syntax that it has. */
export function toParsableSource(source: string): string {
  if (source.length > LIMITS.expressionLength) throw new LimitError('a CEL expression is too long');
  const open: string[] = [];
  let result = '';
  let previous = '';
  let previousEnd = 0;
  for (const [token, end] of tokensOf(source)) {
    if (end - token.length > previousEnd && !result.endsWith(OPTIONAL_FIELD)) result += ' ';
    if (token === '?' && ['.', '[', '{', ','].includes(previous)) {
      result += previous === '.' || open.at(-1) === 'struct' ? OPTIONAL_FIELD : `${OPTIONAL_ITEM} ? 0 : `;
    } else result += token.startsWith('`') ? QUOTED_FIELD + Buffer.from(token.slice(1, -1)).toString('hex') : token;
    if ('([{'.includes(token)) open.push(token === '{' && /^\w/.test(previous) && previous !== 'in' ? 'struct' : token);
    else if (')]}'.includes(token)) open.pop();
    if (open.length > DEEPEST_NESTING) throw new LimitError('a CEL expression is nested too deeply');
    previous = token;
    previousEnd = end;
  }
  return result;
}

/** A field's real name, with Kubernetes' escapes such as `__dash__` and `__namespace__` undone. */
export function readField(written: string): { name: string; optional: boolean } {
  const optional = written.startsWith(OPTIONAL_FIELD);
  const name = written.slice(optional ? OPTIONAL_FIELD.length : 0);
  if (name.startsWith(QUOTED_FIELD))
    return { name: Buffer.from(name.slice(QUOTED_FIELD.length), 'hex').toString(), optional };
  const unescaped = name.replace(
    /__(underscores|dot|dash|slash|namespace)__/g,
    (_, word: string) => ESCAPES.get(word) ?? word,
  );
  return { name: unescaped, optional };
}
