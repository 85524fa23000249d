import { useLayoutEffect } from 'react';
import { PAGE } from '../api/session.js';
import { useStored } from './stored.js';

export interface Theme {
  readonly name: string;
  readonly next: () => void;
}

/** Follows the system until told otherwise. The first step away is to the opposite, so that it always shows. */
export function useTheme(): Theme {
  // One for all the clusters of a fleet.
  const [name = 'system', store] = useStored('localStorage', 'theme', PAGE.replace(/\/clusters\/.*/, ''));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = name;
  }, [name]);
  const next = (): void => {
    const order = matchMedia('(prefers-color-scheme: dark)').matches ? ['light', 'dark'] : ['dark', 'light'];
    store(order[order.indexOf(name) + 1]);
  };
  return { name, next };
}
