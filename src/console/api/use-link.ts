import { createContext, use, useSyncExternalStore } from 'react';
import type { Link, LinkState } from './link.js';

export const LinkContext = createContext<Link | undefined>(undefined);

export function useLink(): Link {
  const link = use(LinkContext);
  if (!link) throw new Error('There is no link to kygraph.');
  return link;
}

export function useLinkState(): LinkState {
  const { listen, state } = useLink();
  return useSyncExternalStore(listen, state);
}
