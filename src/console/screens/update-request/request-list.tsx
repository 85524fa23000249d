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
import { choicesIn, currentParams, listOf, type Params, secondsOf, setParams, useRoute } from '../../shell/route.js';
import { Badge } from '../../ui/badge.js';
import { useOverlay } from '../../ui/dialog.js';
import { ChoiceFilter, choicesOf, Filters, TextFilter } from '../../ui/filters.js';
import { Card } from '../../ui/layout.js';
import { Empty } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { When } from '../../ui/time.js';
import { numberOf, wordsOf } from '../../ui/words.js';
import { STATES, toneOfCause } from './causes.js';

const NARROWING = ['policy', 'cause', 'state', 'type', 'older'];
const PARAMS = [...NARROWING, 'deleted'];
const TYPES = choicesOf(['GENERATE', 'MUTATE', 'CEL_GENERATE', 'CEL_MUTATE', 'UNKNOWN']);
const AGES = { '5m': 'over 5m', '1h': 'over 1h', '1d': 'over 1d', '7d': 'over 7d' };

const COLUMNS: Column<RequestRowFragment>[] = [
  { title: 'Name', width: 1, cell: ({ name }) => name, detail: ({ policyKey }) => policyKey },
  { title: 'Policy', width: 1, optional: true, cell: ({ policyKey }) => policyKey },
  {
    title: 'Cause',
    width: 1.4,
    cell: ({ cause, deletedAt }) =>
      deletedAt ? (
        <Badge>Deleted</Badge>
      ) : (
        <span title={cause.title}>
          <Badge tone={toneOfCause(cause.type)}>{cause.title}</Badge>
        </span>
      ),
  },
  { title: 'State', width: '6rem', optional: true, cell: ({ state }) => STATES[state] },
  { title: 'Retries', width: '4rem', optional: true, cell: ({ retryCount }) => retryCount },
  { title: 'Age', width: '4.5rem', optional: true, cell: ({ createdAt }) => <When at={createdAt} bare /> },
];

function filterOf({ policy, cause, state, type, older }: Params): UpdateRequestFilter {
  return {
    policySearch: listOf(policy),
    causeKeys: listOf(cause),
    states: choicesIn(state, STATES),
    types: choicesIn(type, TYPES),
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
  const filtered = NARROWING.some((param) => params[param]);
  const causes = Object.fromEntries(
    summary.byCause.map(({ cause, count }) => [cause.key, `${cause.title} (${numberOf(count)})`]),
  );
  const preview = (action: BulkAction): void => {
    const chosen = currentParams();
    show(<BulkDialog action={action} filterOf={() => filterOf(chosen)} />);
  };
  // It stays enabled while the list loads, or the click that ends the typing of a filter would be lost.
  const isPointless = list.data ? list.data.total === 0 : list.error !== undefined;
  const bulk = (action: BulkAction): ReactNode => (
    <button disabled={isPointless} onClick={() => preview(action)}>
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
        empty={<Empty title={filtered ? 'No request matches these filters' : 'There are no update requests'} />}
      />
    </Card>
  );
}
