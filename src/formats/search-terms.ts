/*
 * How typed text is matched against names, the same in the server's lists and in the console's feed. A term matches any
 * part of a name, in any case. One in double quotes matches only the whole. A blank one matches nothing.
 */

type Terms = readonly string[] | null | undefined;

export function termMatcher(terms: Terms): (text: string) => boolean {
  if (!terms) return () => true;
  const typed = terms.map((term) => term.trim().toLowerCase());
  const wholes = new Set(typed.flatMap((term) => /^"(.*)"$/s.exec(term)?.[1] ?? []));
  const parts = typed.filter((term) => term !== '' && !/^".*"$/s.test(term));
  return (text) => {
    const lower = text.toLowerCase();
    return wholes.has(lower) || parts.some((part) => lower.includes(part));
  };
}

/** A term with a slash is matched against `namespace/name`, and any other against the name alone. */
export function nameMatcher(terms: Terms): (object: { namespace: string | null; name: string }) => boolean {
  if (!terms) return () => true;
  const bare = termMatcher(terms.filter((term) => !term.includes('/')));
  const qualified = termMatcher(terms.filter((term) => term.includes('/')));
  return ({ namespace, name }) => bare(name) || qualified(`${namespace ?? ''}/${name}`);
}

/** `kindNamed` knows kubectl's names for types. A term that is one of those means that kind alone: `ns` is no DaemonSet. */
export function kindMatcher(terms: Terms, kindNamed: (term: string) => string | undefined): (kind: string) => boolean {
  return termMatcher(
    terms?.map((term) => {
      const kind = kindNamed(term.trim());
      return kind ? `"${kind}"` : term;
    }),
  );
}
