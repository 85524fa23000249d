export function isGlob(pattern: string): boolean {
  return pattern.includes('*') || pattern.includes('?');
}

/** Case-sensitive `*` and `?`. It takes at most pattern × text steps, whatever the pattern. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (pattern === '*') return true;
  if (pattern === '?*') return text !== '';
  if (!isGlob(pattern)) return pattern === text;
  const wanted = Array.from(pattern);
  const given = Array.from(text);
  let p = 0;
  let t = 0;
  let star = -1;
  let starText = 0;
  while (t < given.length) {
    if (wanted[p] === '*') {
      star = p++;
      starText = t;
    } else if (wanted[p] === '?' || wanted[p] === given[t]) {
      p++;
      t++;
    } else if (star === -1) return false;
    else {
      p = star + 1;
      t = ++starText;
    }
  }
  return wanted.slice(p).every((character) => character === '*');
}
