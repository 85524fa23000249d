import type { ReactNode } from 'react';
import { ask, present } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { ExpiryChangesDocument, ExpiryCountsDocument } from '../../operations.generated.js';
import { choicesIn, hrefWith, secondsOf, useRoute } from '../../shell/route.js';
import { choicesOf } from '../../ui/filters.js';
import { Card } from '../../ui/layout.js';
import { resourceFilterOf } from '../../ui/resource-filters.js';
import { Show } from '../../ui/states.js';
import { countOf } from '../../ui/words.js';

/** Where each stretch of the timeline ends. They widen, because the near future matters most. */
const ENDS = {
  now: '0s',
  minutes: '15m',
  hour: '1h',
  hours: '6h',
  day: '1d',
  week: '7d',
  month: '30d',
  ever: undefined,
};
const STRETCHES = Object.keys(ENDS) as (keyof typeof ENDS)[];
const END_OF_TIME = '9999-12-31T23:59:59Z';

export const STATES = choicesOf(['SCHEDULED', 'OVERDUE', 'TERMINATING', 'AMBIGUOUS', 'INVALID']);

export const instantIn = (span: string): string => new Date(Date.now() + secondsOf(span) * 1000).toISOString();

export function Timeline(): ReactNode {
  const { params } = useRoute();
  const resource = resourceFilterOf(params);
  const loaded = useLoaded(
    [resource, params.state ?? null],
    async (link) => {
      const filter = { resource, states: choicesIn(params.state, STATES) };
      const instantOf = (end: string | undefined): string => (end ? instantIn(end) : END_OF_TIME);
      const instants = Object.fromEntries(STRETCHES.map((name) => [name, instantOf(ENDS[name])])) as Record<
        keyof typeof ENDS,
        string
      >;
      const answer = await ask(link, ExpiryCountsDocument, { ...filter, ...instants });
      const sums = STRETCHES.map((name) => present(answer[name]).totalCount);
      return STRETCHES.map((name, index) => ({
        start: Object.values(ENDS)[index - 1],
        end: ENDS[name],
        count: Math.max(0, (sums[index] ?? 0) - (sums[index - 1] ?? 0)),
      }));
    },
    { changes: ExpiryChangesDocument },
  );
  return (
    <Card title="Timeline">
      <div className="timeline">
        <Show of={loaded}>
          {(stretches) => {
            const most = Math.max(4, ...stretches.map(({ count }) => count));
            const chosen = stretches.findIndex(({ start, end }) => start === params.after && end === params.within);
            return (
              <ol>
                {stretches.map(({ start, end, count }, index) => {
                  const from = index === 1 ? 'now' : (start ?? '');
                  const when = index === 0 ? 'past due' : end ? `due between ${from} and ${end}` : `due after ${from}`;
                  return (
                    <li key={index} className={chosen >= 0 && index !== chosen ? 'outside' : undefined}>
                      <a
                        href={hrefWith(
                          index === chosen ? { after: undefined, within: undefined } : { after: start, within: end },
                        )}
                        aria-current={index === chosen}
                        aria-label={`${countOf(count, 'object')} ${when}`}
                        title={`${countOf(count, 'object')} ${when}`}
                      >
                        <span>
                          {count > 0 && count.toLocaleString('en', { notation: count < 1000 ? 'standard' : 'compact' })}
                        </span>
                        <i style={{ height: count > 0 ? `${4 + (72 * count) / most}px` : 0 }} />
                      </a>
                      {end && <small aria-hidden>{index === 0 ? 'Now' : `+${end}`}</small>}
                    </li>
                  );
                })}
              </ol>
            );
          }}
        </Show>
      </div>
    </Card>
  );
}
