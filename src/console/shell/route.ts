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

/** `a, b` as a filter's list. The server checks the items, so that a mistyped link fails and never matches more. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the server does the narrowing
export function listOf<T extends string = string>(param: string | undefined): T[] | undefined {
  const items = param?.split(/[\s,]+/).filter(Boolean);
  return items?.length ? (items as T[]) : undefined;
}

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

export function secondsOf(param: string): number {
  const [, amount, unit = ''] = /^(\d{1,4})([smhd])$/.exec(param) ?? [];
  const seconds = SECONDS[unit];
  if (!seconds) throw new Error(`“${param}” is not a length of time such as 30m, 6h or 7d.`);
  return Number(amount) * seconds;
}
