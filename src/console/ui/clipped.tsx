import type { ReactNode } from 'react';

const TAIL = 10;

/** Loses its middle when it does not fit, since generated names differ only at their ends. */
export function Clipped({ text }: { text: string }): ReactNode {
  return (
    <span className="clipped" title={text}>
      <span>{text.slice(0, -TAIL)}</span>
      <span>{text.slice(-TAIL)}</span>
    </span>
  );
}
