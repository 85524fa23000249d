import type { ReactNode } from 'react';
import type { CacheState, LoopFragment, Writer } from '../operations.generated.js';
import { wordsOf } from './words.js';

export type Tone = 'good' | 'info' | 'warn' | 'bad' | 'plain';

export function Badge({
  tone = 'plain',
  dot = false,
  children,
}: {
  tone?: Tone;
  dot?: boolean;
  children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone}${dot ? ' dot' : ''}`}>{children}</span>;
}

const CACHE_TONES: Record<CacheState, Tone> = {
  SYNCED: 'good',
  LOADING: 'info',
  STALE: 'warn',
  FAILED: 'bad',
  IDLE: 'plain',
};

export function LoopBadge({ loop: { cache, stop } }: { loop: LoopFragment }): ReactNode {
  return stop ? (
    <Badge tone="warn" dot>
      Stopped
    </Badge>
  ) : (
    <Badge tone={CACHE_TONES[cache.state]} dot>
      {wordsOf(cache.state)}
    </Badge>
  );
}

export const WRITERS: Record<Writer, string> = {
  KYVERNO: 'Kyverno',
  THIS_SERVICE: 'kygraph',
  NONE: 'Nobody',
  UNKNOWN: 'Unknown',
};
