import type { ReactNode } from 'react';
import { ask, present } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { BacklogSummaryDocument, RequestChangesDocument, type SummaryFragment } from '../../operations.generated.js';
import { useRoute } from '../../shell/route.js';
import { WRITERS } from '../../ui/badge.js';
import { Heading, Stat } from '../../ui/layout.js';
import { Show, Unsynced } from '../../ui/states.js';
import { When } from '../../ui/time.js';
import { Hidden } from '../../ui/visibility.js';
import { numberOf } from '../../ui/words.js';
import { BacklogChart } from './backlog-chart.js';
import { Breakdown, Causes } from './causes.js';
import { RequestDrawer } from './request-drawer.js';
import { RequestList } from './request-list.js';

export function Backlog(): ReactNode {
  const { request } = useRoute().params;
  const loaded = useLoaded(
    'summary',
    async (link) => present((await ask(link, BacklogSummaryDocument, {})).updateRequestSummary),
    {
      changes: RequestChangesDocument,
    },
  );
  return (
    <>
      <Heading title="Backlog" about="Update requests, and why they are piling up." />
      <Show of={loaded}>
        {(summary) =>
          summary.visibility === 'NONE' ? (
            <div className="card">
              <Hidden what="update requests" />
            </div>
          ) : (
            <>
              <Unsynced synced={summary.synced} />
              <Figures summary={summary} />
              <div className="columns">
                <BacklogChart total={summary.total} />
                <Breakdown summary={summary} />
              </div>
              <Causes summary={summary} />
              <RequestList summary={summary} />
            </>
          )
        }
      </Show>
      {request && <RequestDrawer key={request} name={request} />}
    </>
  );
}

function Figures({ summary }: { summary: SummaryFragment }): ReactNode {
  const { total, oldestCreatedAt, growthPerMinute, growthEstimated, threshold, writer } = summary;
  const growth = growthPerMinute.toLocaleString('en', {
    signDisplay: 'exceptZero',
    maximumFractionDigits: Math.abs(growthPerMinute) < 10 ? 1 : 0,
  });
  const idle = writer === 'NONE';
  return (
    <div className="stats">
      <Stat label="Requests" value={numberOf(total)}>
        {oldestCreatedAt && (
          <>
            The oldest came <When at={oldestCreatedAt} />
          </>
        )}
      </Stat>
      <Stat label="Growth" value={growth}>
        a minute{growthEstimated && ', estimated'}
      </Stat>
      <Stat
        label={threshold.assumed ? 'Threshold (assumed)' : 'Threshold'}
        tone={threshold.level === 'REACHED' ? 'bad' : threshold.level === 'NEAR' ? 'warn' : 'plain'}
        value={threshold.level === 'REACHED' ? 'Reached' : `${numberOf(threshold.remaining)} left`}
      >
        {threshold.level === 'REACHED' ? 'Kyverno files no more at' : 'of'} {numberOf(threshold.limit)}
        {threshold.reachedAt && (
          <>
            , full <When at={threshold.reachedAt} />
          </>
        )}
      </Stat>
      <Stat label="Writer" value={WRITERS[writer]} tone={idle && total > 0 ? 'bad' : 'plain'}>
        {idle ? 'is processing requests' : writer === 'UNKNOWN' ? 'The Leases cannot be read' : 'holds the Lease'}
      </Stat>
    </div>
  );
}
