import type { ReactNode } from 'react';
import type { SummaryFragment, UpdateRequestCauseType, UpdateRequestState } from '../../operations.generated.js';
import { hrefOf, type Params, useRoute } from '../../shell/route.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Card } from '../../ui/layout.js';
import { Empty } from '../../ui/states.js';
import { When } from '../../ui/time.js';
import { andMore, countOf, numberOf, wordsOf } from '../../ui/words.js';

export const STATES: Record<UpdateRequestState, string> = {
  PENDING: 'Pending',
  UNSET: 'No status',
  FAILED: 'Failed',
  COMPLETED: 'Completed',
  SKIPPED: 'Skipped',
  UNKNOWN: 'Unknown',
};

export function toneOfCause(type: UpdateRequestCauseType): Tone {
  return type === 'WAITING' || type === 'FINISHED' ? 'plain' : 'warn';
}

/** Shows just these requests, and brings the list into view. */
function Narrow({ to, className, children }: { to: Params; className?: string; children: ReactNode }): ReactNode {
  const { range } = useRoute().params;
  const reveal = (): void => document.querySelector('[role=search]')?.scrollIntoView({ block: 'center' });
  return (
    <a className={className} href={hrefOf('backlog', { range, ...to })} onClick={reveal}>
      {children}
    </a>
  );
}

export function Causes({ summary: { byCause, causeCount } }: { summary: SummaryFragment }): ReactNode {
  const chosen = useRoute().params.cause;
  // A link to one cause is a link to its remedy and its requests, which the other causes would push out of sight.
  const alone = byCause.filter(({ cause }) => cause.key === chosen);
  const shown =
    alone.length > 0
      ? alone
      : byCause.toSorted(
          (a, b) => Number(toneOfCause(a.cause.type) === 'plain') - Number(toneOfCause(b.cause.type) === 'plain'),
        );
  if (shown.length === 0) return null;
  return (
    <Card
      title="Causes"
      tools={shown.length < byCause.length && <a href={hrefOf('backlog')}>Show all {numberOf(causeCount)}</a>}
    >
      <ul className="items causes">
        {shown.map(({ cause, count, oldestCreatedAt, policyKeys, policyCount }) => (
          <li key={cause.key}>
            <div>
              <Narrow className="size" to={{ cause: cause.key, deleted: count > 0 ? undefined : 'included' }}>
                <strong>{numberOf(count)}</strong> {count === 1 ? 'request' : 'requests'}
              </Narrow>
              <Badge tone={toneOfCause(cause.type)}>{wordsOf(cause.type)}</Badge>
            </div>
            <div>
              <p>
                <strong>{cause.explanation}</strong>
              </p>
              <p>{cause.remedy}</p>
              <p className="muted small">
                {policyKeys.join(', ')}
                {andMore(policyCount - policyKeys.length)}
                {oldestCreatedAt && (
                  <>
                    {' '}
                    · oldest <When at={oldestCreatedAt} />
                  </>
                )}
              </p>
            </div>
          </li>
        ))}
      </ul>
      {causeCount > byCause.length && (
        <p className="muted small">And {countOf(causeCount - byCause.length, 'smaller cause')}.</p>
      )}
    </Card>
  );
}

export function Breakdown({
  summary: { total, byPolicy, policyCount, byState, byType },
}: {
  summary: SummaryFragment;
}): ReactNode {
  return (
    <Card
      title="By policy"
      tools={
        policyCount > byPolicy.length && (
          <span className="muted small">
            Top {byPolicy.length} of {numberOf(policyCount)}
          </span>
        )
      }
    >
      {total === 0 ? (
        <Empty title="No requests" />
      ) : (
        <>
          <div className="shares">
            {byPolicy.map(({ policyKey, count }) => (
              <Narrow key={policyKey} to={{ policy: policyKey || '""' }}>
                <i style={{ width: `${(100 * count) / total}%` }} />
                <span className="clip" title={policyKey}>
                  {policyKey || '(none)'}
                </span>
                <span>{numberOf(count)}</span>
              </Narrow>
            ))}
          </div>
          <p className="row small">
            {byState.map(({ state, count }) => (
              <Narrow key={state} className="badge plain" to={{ state }}>
                {STATES[state]} {numberOf(count)}
              </Narrow>
            ))}
          </p>
          <p className="row small">
            {byType.map(({ type, count }) => (
              <Narrow key={type} className="badge plain" to={{ type }}>
                {wordsOf(type)} {numberOf(count)}
              </Narrow>
            ))}
          </p>
        </>
      )}
    </Card>
  );
}
