import { useMemo, useSyncExternalStore } from 'react';

export type Params = Readonly<Record<string, string | undefined>>;

export interface Route {
  readonly screen: string;
  readonly params: Params;
}

// The route is in the fragment, so that the server has one page to serve, under any prefix.
function parse(hash: string): Route {
  const [, screen = '', query] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { screen, params: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)) };
}

export function hrefOf(screen: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return `#/${screen}${query.size > 0 ? '?' : ''}${query.toString().replaceAll('%2F', '/').replaceAll('%2C', ',')}`;
}

/** The present screen, with some of its parameters changed. */
export function hrefWith(changes: Params): string {
  const { screen, params } = parse(location.hash);
  return hrefOf(screen, { ...params, ...changes });
}

/** With `replace`, Back skips over the change, as it should for typing. */
export function setParams(changes: Params, { replace = false } = {}): void {
  if (replace) location.replace(hrefWith(changes));
  else location.assign(hrefWith(changes));
}

function listen(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(listen, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

const typing = new Set<() => void>();

/** For a field that writes to the address a moment after it is typed in. */
export function onCommitTyping(commit: () => void): () => void {
  typing.add(commit);
  return () => typing.delete(commit);
}

/** Puts whatever is being typed into the address now. */
export function commitTyping(): void {
  for (const commit of typing) commit();
}

/** For an action, which must go by the filters as they are on screen, and not as they were last drawn. */
export function currentParams(): Params {
  commitTyping();
  return parse(location.hash).params;
}

/** `a, b` as a filter's list. One of only spaces or commas is an empty list, which matches nothing. */
export function listOf(param: string | undefined): string[] | undefined {
  return param
    ?.split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');

/** The key of `choices` that a link means, by its key or its label, however it is spelt. */
export function choiceOf<T extends string>(text: string, choices: Readonly<Partial<Record<T, string>>>): T | undefined {
  const keys = Object.keys(choices) as T[];
  return keys.find((key) => [key, choices[key] ?? key].some((name) => lettersOf(name) === lettersOf(text)));
}

/** As `listOf`, for an enum. It throws for an item that is none of the choices, so that a mistake never matches more. */
export function choicesIn<T extends string>(
  param: string | undefined,
  choices: Readonly<Partial<Record<T, string>>>,
): T[] | undefined {
  return listOf(param)?.map((item) => {
    const choice = choiceOf(item, choices);
    if (choice === undefined) throw new Error(`“${item}” is not one of: ${Object.values(choices).join(', ')}.`);
    return choice;
  });
}

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

export function secondsOf(param: string): number {
  const [, amount, unit = ''] = /^(\d{1,4})([smhd])$/.exec(param.trim().toLowerCase()) ?? [];
  const seconds = SECONDS[unit];
  if (!seconds) throw new Error(`“${param}” is not a length of time such as 30m, 6h or 7d.`);
  return Number(amount) * seconds;
}
