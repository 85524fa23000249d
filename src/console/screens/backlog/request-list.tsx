import type { ReactNode } from 'react';
import { BulkDialog } from '../../actions/bulk-dialog.js';
import { ask } from '../../api/request.js';
import { usePaged } from '../../api/use-paged.js';
import {
  type BulkAction,
  RequestChangesDocument,
  type RequestRowFragment,
  RequestsDocument,
  type SummaryFragment,
  type UpdateRequestFilter,
} from '../../operations.generated.js';
import { listOf, type Params, secondsOf, setParams, useRoute } from '../../shell/route.js';
import { Badge } from '../../ui/badge.js';
import { useOverlay } from '../../ui/dialog.js';
import { ChoiceFilter, choicesOf, Filters, TextFilter } from '../../ui/filters.js';
import { Card } from '../../ui/layout.js';
import { Empty } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { When } from '../../ui/time.js';
import { numberOf, wordsOf } from '../../ui/words.js';
import { STATES, toneOfCause } from './causes.js';

const PARAMS = ['policy', 'cause', 'state', 'type', 'older', 'deleted'];
const TYPES = choicesOf(['GENERATE', 'MUTATE', 'CEL_GENERATE', 'CEL_MUTATE']);
const AGES = { '5m': 'over 5m', '1h': 'over 1h', '1d': 'over 1d', '7d': 'over 7d' };

const COLUMNS: Column<RequestRowFragment>[] = [
  { title: 'Name', width: 1, cell: ({ name }) => name },
  { title: 'Policy', width: 1, optional: true, cell: ({ policyKey }) => policyKey },
  {
    title: 'Cause',
    width: '9.5rem',
    cell: ({ cause, deletedAt }) =>
      deletedAt ? <Badge>Deleted</Badge> : <Badge tone={toneOfCause(cause.type)}>{wordsOf(cause.type)}</Badge>,
  },
  { title: 'State', width: '6rem', optional: true, cell: ({ state }) => STATES[state] },
  { title: 'Retries', width: '4rem', optional: true, cell: ({ retryCount }) => retryCount },
  { title: 'Age', width: '4.5rem', optional: true, cell: ({ createdAt }) => <When at={createdAt} bare /> },
];

function filterOf({ policy, cause, state, type, older }: Params): UpdateRequestFilter {
  return {
    policyKeys: listOf(policy),
    causeKeys: listOf(cause),
    states: listOf(state),
    types: listOf(type),
    minAgeSeconds: older === undefined ? undefined : secondsOf(older),
  };
}

export function RequestList({ summary }: { summary: SummaryFragment }): ReactNode {
  const { params } = useRoute();
  const show = useOverlay();
  const includeDeleted = params.deleted === 'included';
  const list = usePaged(
    PARAMS.map((param) => params[param]),
    async (link, page) =>
      (await ask(link, RequestsDocument, { ...page, filter: { ...filterOf(params), includeDeleted } })).list,
    { changes: RequestChangesDocument },
  );
  const filtered = PARAMS.some((param) => params[param]);
  const causes = Object.fromEntries(
    summary.byCause.map(({ cause, count }) => [cause.key, `${wordsOf(cause.type)} (${numberOf(count)})`]),
  );
  const bulk = (action: BulkAction): ReactNode => (
    <button
      disabled={!list.data?.total}
      onClick={() => show(<BulkDialog action={action} filterOf={() => filterOf(params)} />)}
    >
      {wordsOf(action)} {filtered ? 'matching' : 'all'}…
    </button>
  );
  return (
    <Card
      title="Requests"
      tools={
        <div className="row">
          {summary.viewerCanRequeue && bulk('REQUEUE')}
          {summary.viewerCanCancel && bulk('CANCEL')}
        </div>
      }
    >
      <Filters params={PARAMS}>
        <TextFilter param="policy" label="Policy" />
        <ChoiceFilter param="cause" label="Cause" choices={causes} />
        <ChoiceFilter param="state" label="State" choices={STATES} />
        <ChoiceFilter param="type" label="Type" choices={TYPES} />
        <ChoiceFilter param="older" label="Age" choices={AGES} />
        <label className="check">
          <input
            type="checkbox"
            checked={includeDeleted}
            onChange={({ target }) => setParams({ deleted: target.checked ? 'included' : undefined })}
          />
          With deleted
        </label>
      </Filters>
      <PagedTable
        label="Update requests"
        list={list}
        columns={COLUMNS}
        onOpen={({ name }) => setParams({ request: name })}
        empty={
          <Empty title={filtered ? 'No request matches these filters' : 'There are no update requests'} mayBeHidden />
        }
      />
    </Card>
  );
}
