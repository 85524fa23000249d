import { type ReactNode, useSyncExternalStore } from 'react';
import { spanOf } from './words.js';

const listeners = new Set<() => void>();
setInterval(() => {
  for (const listener of listeners) listener();
}, 1000);

function everySecond(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export function fullTime(at: string | number): string {
  const date = new Date(at);
  return Number.isNaN(date.getTime()) ? String(at) : FULL.format(date);
}

/** "5m ago" or "in 5m", kept current; with `bare`, "5m". */
export function When({ at, bare = false }: { at: string | number; bare?: boolean }): ReactNode {
  const text = useSyncExternalStore(everySecond, () => {
    const ahead = new Date(at).getTime() - Date.now();
    if (bare) return spanOf(ahead);
    return Math.abs(ahead) < 1000 ? 'just now' : ahead > 0 ? `in ${spanOf(ahead)}` : `${spanOf(ahead)} ago`;
  });
  return <time title={fullTime(at)}>{text}</time>;
}

export function Moment({ at }: { at: string }): ReactNode {
  return (
    <>
      <When at={at} /> <span className="muted">· {fullTime(at)}</span>
    </>
  );
}
