import { pageOf, rootPath } from './session.js';
import { readStored, storageKey, writeStored } from './storage.js';

/** A pasted token is kept for one cluster's page, and is sent only to that cluster's API. */
const keyOf = (page: string): string => storageKey(page, 'token');

export const tokenOf = (page: string): string | undefined => readStored('sessionStorage', keyOf(page));

export function keepToken(page: string, token: string | undefined): void {
  writeStored('sessionStorage', keyOf(page), token);
}

/** Those of every cluster of this kygraph. */
export function forgetTokens(): void {
  keepToken(rootPath(), undefined);
  const prefix = storageKey(pageOf(''), '').slice(0, -1);
  try {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith(prefix)) sessionStorage.removeItem(key);
  } catch {
    // The browser allows no storage, so there are none.
  }
}
