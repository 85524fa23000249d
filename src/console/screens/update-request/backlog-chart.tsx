import { type KeyboardEvent, type PointerEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { ask, present } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { BacklogHistoryDocument, type SampleFragment } from '../../operations.generated.js';
import { secondsOf, useRoute } from '../../shell/route.js';
import { Tabs } from '../../ui/filters.js';
import { Card } from '../../ui/layout.js';
import { Show } from '../../ui/states.js';
import { countOf, numberOf, spanOf } from '../../ui/words.js';

const HEIGHT = 210;
const SHORTEST_SPAN_MS = 180_000;
const TICK_MINUTES = [1, 2, 5, 10, 15, 30, 60];
const EDGE = { top: 14, right: 8, bottom: 22, left: 42 };
const MINUTE = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const SECOND = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

interface Point extends Omit<SampleFragment, 'at'> {
  readonly at: number;
}

export function BacklogChart({ total }: { total: number }): ReactNode {
  const { range = '1h' } = useRoute().params;
  const loaded = useLoaded(
    range,
    async (link) => {
      const minutes = Math.ceil(secondsOf(range) / 60);
      const { history, threshold } = present(
        (await ask(link, BacklogHistoryDocument, { minutes })).updateRequestSummary,
      );
      return {
        limit: threshold.limit,
        points: known(history.map((sample) => ({ ...sample, at: Date.parse(sample.at) }))),
      };
    },
    { revision: total },
  );
  return (
    <Card
      title="Over time"
      tools={<Tabs param="range" label="Range" choices={{ '15m': '15m', '': '1h', '6h': '6h' }} />}
    >
      <div className="chart">
        <Show of={loaded}>{(history) => <Chart {...history} />}</Show>
      </div>
    </Card>
  );
}

/** An estimate of zero says nothing, and an hour of them would squeeze what is known into a corner. */
function known(points: readonly Point[]): readonly Point[] {
  const first = points.find(({ estimated, total }) => !estimated || total > 0)?.at ?? 0;
  const from = Math.min(first - 60_000, (points.at(-1)?.at ?? 0) - SHORTEST_SPAN_MS);
  return points.filter(({ at }) => at >= from);
}

/** A round step, of which at most four reach `most`. */
function stepFor(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 4)));
  return power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
}

/** Lines to draw. One ends where samples are missing, and where estimates give way to measurements. */
function runsOf(points: readonly Point[]): Point[][] {
  const gaps = points
    .slice(1)
    .map(({ at }, index) => at - (points[index]?.at ?? at))
    .sort((a, b) => a - b);
  const usualGap = gaps[gaps.length >> 1] ?? 0;
  const runs: Point[][] = [];
  points.forEach((point, index) => {
    const before = points[index - 1];
    if (!before || point.at - before.at > usualGap * 2.5) runs.push([point]);
    else if (before.estimated !== point.estimated) runs.push([before, point]);
    else runs.at(-1)?.push(point);
  });
  return runs;
}

function Chart({ points, limit }: { points: readonly Point[]; limit: number }): ReactNode {
  const svg = useRef<SVGSVGElement>(null);
  const [width, setWidth] = useState(600);
  const [picked, setPicked] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (svg.current) observer.observe(svg.current);
    return () => observer.disconnect();
  }, []);

  const end = points.at(-1)?.at ?? Date.now();
  const span = Math.max(SHORTEST_SPAN_MS, end - (points[0]?.at ?? end));
  const peak = Math.max(1, ...points.map(({ total }) => total));
  // A far-off threshold would flatten the line.
  const showsLimit = peak * 3 >= limit;
  const most = showsLimit ? Math.max(peak, limit) : peak;
  const step = stepFor(most);
  const steps = Math.ceil(most / step);
  const right = width - EDGE.right;
  const xOf = (at: number): number => Math.max(EDGE.left, right - ((end - at) / span) * (right - EDGE.left));
  const yOf = (total: number): number => EDGE.top + (1 - total / (step * steps)) * (HEIGHT - EDGE.top - EDGE.bottom);
  const tickMs = 60_000 * (TICK_MINUTES.find((minutes) => span / (minutes * 60_000) <= width / 90) ?? 120);
  const ticks = Array.from(
    { length: Math.ceil(span / tickMs) },
    (_, index) => (Math.floor(end / tickMs) - index) * tickMs,
  ).filter((at) => xOf(at) > EDGE.left + 12 && xOf(at) < right - 20);
  const shown = picked === undefined ? undefined : points[picked];

  const onPointerMove = ({ clientX, currentTarget }: PointerEvent): void => {
    const x = clientX - currentTarget.getBoundingClientRect().left;
    const distances = points.map(({ at }) => Math.abs(xOf(at) - x));
    setPicked(distances.indexOf(Math.min(...distances)));
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const move = key === 'ArrowLeft' ? -1 : key === 'ArrowRight' ? 1 : 0;
    if (move) setPicked(Math.max(0, Math.min(points.length - 1, (picked ?? points.length) + move)));
  };

  return (
    <>
      <svg
        ref={svg}
        height={HEIGHT}
        role="img"
        tabIndex={0}
        aria-label={`The backlog over ${spanOf(span)}: from ${numberOf(points[0]?.total ?? 0)} to ${countOf(points.at(-1)?.total ?? 0, 'request')}`}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setPicked(undefined)}
        onBlur={() => setPicked(undefined)}
        onKeyDown={onKeyDown}
      >
        {Array.from({ length: steps + 1 }, (_, index) => index * step).map((total) => (
          <g key={total}>
            <line className="rule" x1={EDGE.left} x2={right} y1={yOf(total)} y2={yOf(total)} />
            <text x={EDGE.left - 8} y={yOf(total) + 4} textAnchor="end">
              {total.toLocaleString('en', { notation: 'compact' })}
            </text>
          </g>
        ))}
        {ticks.map((at) => (
          <text key={at} x={xOf(at)} y={HEIGHT - 4} textAnchor="middle">
            {MINUTE.format(at)}
          </text>
        ))}
        {runsOf(points).map((run, index) => {
          const line = run.map(({ at, total }) => `${xOf(at)},${yOf(total)}`).join(' ');
          return (
            <g key={index} className={run.at(-1)?.estimated ? 'estimated' : undefined}>
              <polygon points={`${xOf(run[0]?.at ?? end)},${yOf(0)} ${line} ${xOf(run.at(-1)?.at ?? end)},${yOf(0)}`} />
              <polyline points={line} />
            </g>
          );
        })}
        {showsLimit && (
          <g className="limit">
            <line x1={EDGE.left} x2={right} y1={yOf(limit)} y2={yOf(limit)} />
            <text x={EDGE.left + 4} y={yOf(limit) - 4}>
              Threshold
            </text>
          </g>
        )}
        {[shown ?? points.at(-1)].map(
          (point) => point && <circle key="mark" r={4} cx={xOf(point.at)} cy={yOf(point.total)} />,
        )}
      </svg>
      <p className="muted small" aria-live="polite">
        {shown
          ? `${SECOND.format(shown.at)}: ${shown.estimated ? 'at least ' : ''}${countOf(shown.total, 'request')}`
          : points.some(({ estimated }) => estimated) && 'Dashed: estimated, from before kygraph started.'}
      </p>
    </>
  );
}
