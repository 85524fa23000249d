import { LRUCache } from 'lru-cache';
import { type Matcher, RE2JS } from 're2js';
import { checkLength, LimitError, spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

const LONGEST_PATTERN = 4096;
const compiled = new LRUCache<string, RE2JS>({ max: 64 });

/** RE2, as in Go: the time is at most the program's size times the text's length, and that is charged first. */
function matcherFor(pattern: string, text: string): Matcher {
  if (pattern.length > LONGEST_PATTERN) throw new LimitError('a regular expression is too long');
  let regex = compiled.get(pattern);
  try {
    regex ??= RE2JS.compile(pattern);
  } catch {
    throw new PolicyError('a regular expression is not valid');
  }
  spend((regex.programSize() * (text.length + 100)) / 10);
  compiled.set(pattern, regex);
  return regex.matcher(text);
}

export function matchesRegex(pattern: string, text: string): boolean {
  return matcherFor(pattern, text).find();
}

/** As in Go, an empty match that touches the match before it does not count. */
export function* findMatches(pattern: string, text: string, limit = -1): Iterable<Matcher> {
  const matcher = matcherFor(pattern, text);
  let end = -1;
  for (let count = 0; count !== limit && matcher.find();) {
    spend();
    if (matcher.end() === end) continue;
    end = matcher.end();
    count++;
    yield matcher;
  }
}

export function replaceMatches(pattern: string, text: string, replace: (match: Matcher) => string, limit = -1): string {
  let result = '';
  let position = 0;
  for (const match of findMatches(pattern, text, limit)) {
    result += text.slice(position, match.start()) + replace(match);
    position = match.end();
    checkLength(result.length);
  }
  return result + text.slice(position);
}

/** Fills in `$1`, `${1}`, `$name` and `$$`, or what `reference` finds. An unknown group is empty. */
export function expandGroups(template: string, match: Matcher, reference = /\$(?:\{(\w+)\}|(\w+)|\$)/g): string {
  let length = 0;
  return template.replace(reference, (whole, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (name === undefined) return whole.slice(1);
    const index = /^\d+$/.test(name) ? Number(name) : new Map(Object.entries(match.pattern().namedGroups())).get(name);
    const group = index !== undefined && index <= match.groupCount() ? (match.group(index) ?? '') : '';
    checkLength((length += group.length));
    return group;
  });
}
