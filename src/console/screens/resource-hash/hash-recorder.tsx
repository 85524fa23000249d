import { createContext, type ReactNode, useEffect, useState } from 'react';
import { useFeed } from '../../api/use-feed.js';
import { HashEventsDocument } from '../../operations.generated.js';
import { useRoute } from '../../shell/route.js';
import { HashLog } from './hash-log.js';

export const HashLogContext = createContext(new HashLog());

/** Listens from the first visit to the hashes on, unfiltered, so that no change of filter, tab or screen loses an event. */
export function HashRecorder({ children }: { children: ReactNode }): ReactNode {
  const [log] = useState(() => new HashLog());
  const [isWanted, setWanted] = useState(false);
  if (useRoute().screen === 'hashes' && !isWanted) setWanted(true);
  const error = useFeed(isWanted ? HashEventsDocument : undefined, {}, (data) => log.take(data.resourceHashEvents));
  useEffect(() => void (log.error = error), [error]);
  return <HashLogContext value={log}>{children}</HashLogContext>;
}
