import type { ReactNode } from 'react';
import { useLinkState } from '../api/use-link.js';
import { Badge } from '../ui/badge.js';
import { Notice } from '../ui/states.js';
import { When } from '../ui/time.js';

const LOOKS = {
  connecting: ['plain', 'Connecting'],
  live: ['good', 'Live'],
  polling: ['warn', 'Polling'],
  lost: ['bad', 'Offline'],
} as const;

export function LinkBadge(): ReactNode {
  const [tone, text] = LOOKS[useLinkState().status];
  return (
    <div className="link" role="status" aria-label="Connection">
      <Badge tone={tone} dot>
        {text}
      </Badge>
    </div>
  );
}

export function LinkBanner(): ReactNode {
  const { status, since } = useLinkState();
  if (status === 'live' || status === 'connecting') return null;
  return (
    <div className="banner">
      {status === 'lost' ? (
        <Notice tone="bad">
          <strong>Connection lost</strong>{' '}
          <span aria-live="off">
            <When at={since} />
          </span>
          . What you see is out of date. Reconnecting…
        </Notice>
      ) : (
        <Notice tone="warn">
          <strong>No live updates.</strong> WebSockets are not getting through, so this page asks every few seconds
          instead.
        </Notice>
      )}
    </div>
  );
}
