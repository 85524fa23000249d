type Area = 'localStorage' | 'sessionStorage';

/** Several installations may share an origin, under different prefixes. */
export const storageKey = (page: string, name: string): string => `kygraph:${page}:${name}`;

/** Undefined too where the browser allows no storage. */
export function readStored(area: Area, key: string): string | undefined {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function writeStored(area: Area, key: string, value: string | undefined): void {
  try {
    if (value === undefined) window[area].removeItem(key);
    else window[area].setItem(key, value);
  } catch {
    // It is kept in memory only.
  }
}
