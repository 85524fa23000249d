import { useState } from 'react';

/** State that outlasts a reload where the browser allows storage, and still works where it does not. */
export function useStored(
  area: 'localStorage' | 'sessionStorage',
  name: string,
): [string | undefined, (value: string | undefined) => void] {
  // Several installations may share an origin, under different prefixes.
  const key = `kygraph:${location.pathname.replace(/\/$/, '')}:${name}`;
  const [value, setValue] = useState(() => {
    try {
      return window[area].getItem(key) ?? undefined;
    } catch {
      return undefined;
    }
  });
  const store = (next: string | undefined): void => {
    setValue(next);
    try {
      if (next === undefined) window[area].removeItem(key);
      else window[area].setItem(key, next);
    } catch {
      // It is kept in memory only.
    }
  };
  return [value, store];
}
