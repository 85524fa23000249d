import { splitPolicyKey } from '../../../engine/plan/request.js';
import type { HistoryType } from '../../../formats/history-types.js';
import { OPERATORS } from '../../../history/event.js';
import type { UpdateRequest } from '../../update-request/update-request.js';
import type { SourceContext } from '../context.js';
import { backgroundActor } from './background-writes.js';

/** Kyverno gives a request up once it has been retried more often than this. */
const LAST_RETRY = 3;

const hasFailed = ({ state, retryCount }: UpdateRequest): boolean =>
  state === 'FAILED' || (state === 'PENDING' && retryCount > 0);

/** Each update request's first failure, and its end if it never completes. */
export function recordRequests(context: SourceContext): void {
  const { cluster, journal, updateRequest, lifetime } = context;
  updateRequest.requests.changes.on((change) => {
    const { value: request } = change;
    if ((change.type !== 'ADDED' && change.type !== 'MODIFIED') || !hasFailed(request)) return;
    const before = change.type === 'MODIFIED' ? change.previous : undefined;
    const { name, uid, policyKey, triggers, ownCause, retryCount, state } = request;
    // Any other failure's title is from its message, which can quote a Secret.
    const why = ownCause.type === 'OTHER_FAILURE' ? '' : ` ${ownCause.explanation}`;
    const record = (type: HistoryType, inferred: boolean, what: string): void =>
      journal.record({
        ...triggers[0]?.resource,
        scope: OPERATORS,
        key: `${type} ${uid}`,
        at: cluster.clock.now(),
        type,
        policy: splitPolicyKey(policyKey).name,
        actor: backgroundActor(context),
        inferred,
        summary: `The update request ${name}${triggers.length > 1 ? `, for ${triggers.length} triggers,` : ''} ${what}.${why}`,
      });
    if (!before || !hasFailed(before)) record('REQUEST_FAILED', false, 'failed');
    const hasGone = request.deletedAt !== undefined && before?.deletedAt === undefined;
    if (hasGone && (state === 'FAILED' || retryCount >= LAST_RETRY))
      record('REQUEST_ABANDONED', true, 'was removed without having completed');
  }, lifetime);
}
