import { createContext, type ReactNode, use } from 'react';
import { useLinkState } from '../api/use-link.js';
import type { Loaded } from '../api/use-loaded.js';
import type { ServiceQuery } from '../operations.generated.js';
import { Badge } from '../ui/badge.js';
import { Notice } from '../ui/states.js';
import { When } from '../ui/time.js';

/** kygraph can be reached, and cannot reach the cluster. */
interface Outage {
  readonly since: number | string;
  readonly why: string | undefined;
}

export const OutageContext = createContext<Outage | undefined>(undefined);

export function outageOf({ data, error, loadedAt = 0 }: Loaded<ServiceQuery>): Outage | undefined {
  // With `--auth`, kygraph can answer nothing at all once it cannot have a token reviewed.
  if (error !== undefined) return { since: loadedAt, why: error };
  const cluster = data?.service.cluster;
  return cluster && cluster.state !== 'SYNCED' ? { since: cluster.since, why: cluster.problem?.message } : undefined;
}

const LOOKS = {
  stale: ['bad', 'Out of date'],
  connecting: ['plain', 'Connecting'],
  live: ['good', 'Live'],
  polling: ['warn', 'Polling'],
  lost: ['bad', 'Offline'],
} as const;

export function LinkBadge(): ReactNode {
  const { status } = useLinkState();
  const [tone, text] = LOOKS[use(OutageContext) && status !== 'lost' ? 'stale' : status];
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
  const outage = use(OutageContext);
  if (outage && status !== 'lost')
    return (
      <div className="banner outage">
        <Notice tone="bad">
          <strong>Out of touch with the cluster</strong> for{' '}
          <span aria-live="off">
            <When at={outage.since} bare />
          </span>
          . What you see may be old. {outage.why}
        </Notice>
      </div>
    );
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
