import { useState } from 'react';
import { PAGE } from '../api/session.js';
import { readStored, storageKey, writeStored } from '../api/storage.js';

/** State that outlasts a reload where the browser allows storage, and still works where it does not. */
export function useStored(
  area: 'localStorage' | 'sessionStorage',
  name: string,
  page = PAGE,
): [string | undefined, (value: string | undefined) => void] {
  const key = storageKey(page, name);
  const [value, setValue] = useState(() => readStored(area, key));
  const store = (next: string | undefined): void => {
    setValue(next);
    writeStored(area, key, next);
  };
  return [value, store];
}
