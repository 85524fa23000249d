import { type ReactNode, useState } from 'react';
import { ask, messageOf, mutate } from '../api/request.js';
import { useLink } from '../api/use-link.js';
import { useLoaded } from '../api/use-loaded.js';
import { CancelRunDocument, type RunFragment, RunProgressDocument, RunsDocument } from '../operations.generated.js';
import { useStored } from '../shell/stored.js';
import { Badge } from '../ui/badge.js';
import { Notice, Show } from '../ui/states.js';
import { numberOf, wordsOf } from '../ui/words.js';

export const SAME_REPLICA = { sameReplica: true };

const LOST = 'This replica does not know the run. If kygraph restarted, the run ended with it.';
const MAX_DISMISSED = 50;

export function selectionOf(conditions: readonly string[]): string {
  return conditions.length > 0 ? `Filter: ${conditions.join(', and ')}.` : 'No filter: this is the whole backlog.';
}

export function FollowRun({ id }: { id: string }): ReactNode {
  const loaded = useLoaded<RunFragment | null>(
    id,
    async (link, last) =>
      last && last.state !== 'RUNNING' ? last : (await ask(link, RunProgressDocument, { id }, SAME_REPLICA)).bulkRun,
    { everyMs: 500 },
  );
  return (
    <Show of={loaded}>
      {(run) =>
        run ? (
          <>
            <Progress run={run} />
            {run.state === 'RUNNING' && <p className="muted small">It carries on if you close this.</p>}
          </>
        ) : (
          <Notice tone="warn">{LOST}</Notice>
        )
      }
    </Show>
  );
}

/** As it was last seen. */
type SeenRun = RunFragment & { readonly isLost?: true };

/** The viewer's runs, wherever they were started. One that did not end well stays until it is dismissed. */
export function BulkRuns(): ReactNode {
  const [stored = '', store] = useStored('sessionStorage', 'dismissed-runs');
  const dismissed = stored.split(' ');
  const [isBusy, setBusy] = useState(false);
  const { data = [] } = useLoaded<SeenRun[]>(
    'runs',
    async (link, before = []) => {
      const runs = (await ask(link, RunsDocument, {}, SAME_REPLICA)).bulkRuns ?? [];
      setBusy(runs.some(({ state }) => state === 'RUNNING'));
      const lost = before.filter(({ id, state }) => state === 'RUNNING' && !runs.some((run) => run.id === id));
      return [...lost.map((run) => ({ ...run, isLost: true as const })), ...runs];
    },
    { everyMs: isBusy ? 1000 : 5000, revision: isBusy },
  );
  return data
    .filter(({ id, state, failed }) => (state === 'RUNNING' || failed > 0) && !dismissed.includes(id))
    .map((run) => (
      <section className="card stack" aria-label="Bulk run" key={run.id}>
        <Progress run={run} onDismiss={() => store([...dismissed.slice(-MAX_DISMISSED), run.id].join(' '))} />
      </section>
    ));
}

function Progress({ run, onDismiss }: { run: SeenRun; onDismiss?: () => void }): ReactNode {
  const { id, action, conditions, total, done, changed, skipped, failed, failures, error } = run;
  const state = run.isLost ? 'LOST' : run.state;
  const link = useLink();
  const [refusal, setRefusal] = useState<string>();
  const halt = (): void => {
    mutate(link, CancelRunDocument, { id }, SAME_REPLICA)
      .then(({ payload }) => setRefusal(payload?.error?.message))
      .catch((failure: unknown) => setRefusal(messageOf(failure)))
      .finally(link.refreshAll);
  };
  const tone =
    state === 'RUNNING' ? 'info' : state === 'FAILED' ? 'bad' : state === 'COMPLETED' && failed === 0 ? 'good' : 'warn';
  return (
    <>
      <div className="spread">
        <p>
          <Badge tone={tone} dot>
            {wordsOf(state)}
          </Badge>{' '}
          <strong>
            {wordsOf(action)}: {numberOf(done)} of {numberOf(total)}
          </strong>
        </p>
        {state === 'RUNNING' ? (
          <button onClick={halt}>Stop the run</button>
        ) : (
          onDismiss && <button onClick={onDismiss}>Dismiss</button>
        )}
      </div>
      <progress aria-label="Progress" max={total} value={done} />
      <p className="muted">
        {numberOf(changed)} changed · {numberOf(skipped)} skipped · {numberOf(failed)} failed
      </p>
      <p className="muted">{selectionOf(conditions)}</p>
      {run.isLost && <Notice tone="warn">{LOST}</Notice>}
      {(refusal ?? error) && <Notice tone="bad">{refusal ?? error?.message}</Notice>}
      {failures.length > 0 && (
        <details open={!error}>
          <summary>What failed</summary>
          <ul className="items small">
            {failures.map((failure) => (
              <li key={failure.name}>
                <strong>{failure.name}</strong> {failure.error.message}
              </li>
            ))}
            {failed > failures.length && <li className="muted">And {numberOf(failed - failures.length)} more.</li>}
          </ul>
        </details>
      )}
    </>
  );
}
