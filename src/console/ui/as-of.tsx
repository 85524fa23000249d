import type { ReactNode } from 'react';
import type { Loaded } from '../api/use-loaded.js';
import { When } from './time.js';

/** For an answer that no subscription keeps current. */
export function AsOf({ loaded: { loadedAt, refresh } }: { loaded: Loaded<unknown> }): ReactNode {
  return (
    loadedAt !== undefined && (
      <span className="muted small">
        As of <When at={loadedAt} /> ·{' '}
        <button type="button" className="text" onClick={refresh}>
          Look again
        </button>
      </span>
    )
  );
}
