import type { ReactNode } from 'react';
import type { HistoryChartQuery } from '../../operations.generated.js';
import { fullTime } from '../../ui/time.js';
import { countOf, numberOf } from '../../ui/words.js';

const HEIGHT = 110;

/** Events over time. What nobody watched is shaded, so that it is not taken for a quiet time. */
export function HistoryChart({ history, gaps }: HistoryChartQuery): ReactNode {
  const { counts = [], keptSince = '' } = history ?? {};
  const [since = '', until = ''] = [counts[0]?.since, counts.at(-1)?.until];
  const xOf = (time: string): number =>
    Math.max(0, (100 * (Date.parse(time) - Date.parse(since))) / (Date.parse(until) - Date.parse(since)));
  const peak = Math.max(1, ...counts.map(({ count }) => count));
  const total = counts.reduce((sum, { count }) => sum + count, 0);
  const unknown = [{ gapSince: since, at: keptSince }, ...(gaps?.nodes ?? [])].filter(({ at }) => xOf(at) > 0);
  return (
    <div className="events-chart">
      <svg height={HEIGHT} role="img" aria-label={`${countOf(total, 'event')} since ${fullTime(since)}`}>
        {unknown.map(({ gapSince, at }) => (
          <rect
            key={at}
            className="gap"
            x={`${xOf(gapSince ?? at)}%`}
            width={`${Math.max(0.2, xOf(at) - xOf(gapSince ?? at))}%`}
            height={HEIGHT}
          >
            <title>{`Not known, until ${fullTime(at)}`}</title>
          </rect>
        ))}
        {counts.map((span) => {
          const height = span.count && Math.max(2, (HEIGHT * span.count) / peak);
          return (
            <rect
              key={span.since}
              x={`${xOf(span.since)}%`}
              width={`${85 / counts.length}%`}
              y={HEIGHT - height}
              height={height}
              rx={2}
            >
              <title>{`${countOf(span.count, 'event')} from ${fullTime(span.since)}`}</title>
            </rect>
          );
        })}
      </svg>
      <p className="spread muted small">
        <span>{fullTime(since)}</span>
        <span>
          The tallest bar is {numberOf(peak)}.{unknown.length > 0 && ' Shaded: not known.'}
        </span>
        <span>Now</span>
      </p>
    </div>
  );
}
