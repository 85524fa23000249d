import type { ReactNode } from 'react';
import type { Tone } from '../../ui/badge.js';
import { numberOf } from '../../ui/words.js';

export interface Bar {
  readonly label: string;
  readonly href?: string | undefined;
  /** In the order that they are drawn. */
  readonly parts: readonly { readonly name: string; readonly tone: Tone; readonly count: number }[];
}

const totalOf = ({ parts }: Bar): number => parts.reduce((sum, { count }) => sum + count, 0);

/** Stacked bars on one scale, each with its figures in words too. */
export function Bars({ label, bars }: { label: string; bars: readonly Bar[] }): ReactNode {
  const longest = Math.max(1, ...bars.map(totalOf));
  return (
    <ol className="bars" aria-label={label}>
      {bars.map(({ label: name, href, parts }, index) => {
        const present = parts.filter(({ count }) => count > 0);
        return (
          <li key={`${index} ${name}`}>
            {href ? (
              <a href={href} title={name}>
                {name}
              </a>
            ) : (
              <span title={name}>{name}</span>
            )}
            <span className="muted small">
              {present.map((part) => `${numberOf(part.count)} ${part.name}`).join(', ')}
            </span>
            <span className="bar" aria-hidden>
              {present.map(({ name: part, tone, count }) => (
                <i key={part} className={tone} style={{ width: `${(100 * count) / longest}%` }} />
              ))}
            </span>
          </li>
        );
      })}
    </ol>
  );
}
