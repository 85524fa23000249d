import { createContext, useEffect, useSyncExternalStore } from 'react';
import type { ConsoleSession } from '../../formats/console-session.js';
import { sessionKeeper } from '../api/session.js';

/** The name of the cluster that the page shows and changes, if it has one. */
export const ClusterNameContext = createContext<string | null>(null);

/** Undefined until it has loaded. */
export function useSession(): ConsoleSession | undefined {
  useEffect(() => void sessionKeeper.fresh(), []);
  return useSyncExternalStore(sessionKeeper.listen, sessionKeeper.current);
}
