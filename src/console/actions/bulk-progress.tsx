import { type ReactNode, useState } from 'react';
import { ask, messageOf, mutate } from '../api/request.js';
import { useLink } from '../api/use-link.js';
import { useAnswer, useLoaded } from '../api/use-loaded.js';
import { CancelRunDocument, type RunFragment, RunProgressDocument, RunsDocument } from '../operations.generated.js';
import { Badge } from '../ui/badge.js';
import { Notice, Show } from '../ui/states.js';
import { numberOf, wordsOf } from '../ui/words.js';

export const SAME_REPLICA = { sameReplica: true };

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
          <Notice tone="warn">This replica does not know the run. If kygraph restarted, the run ended with it.</Notice>
        )
      }
    </Show>
  );
}

/** The viewer's runs that are under way, wherever they were started. */
export function RunsUnderWay(): ReactNode {
  const { data } = useAnswer(RunsDocument, {}, { ...SAME_REPLICA, everyMs: 2000 });
  return data?.bulkRuns
    ?.filter(({ state }) => state === 'RUNNING')
    .map((run) => (
      <div className="card stack" key={run.id}>
        <Progress run={run} />
      </div>
    ));
}

function Progress({ run }: { run: RunFragment }): ReactNode {
  const { id, action, state, total, done, changed, skipped, failed, failures, error } = run;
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
        {state === 'RUNNING' && <button onClick={halt}>Stop the run</button>}
      </div>
      <progress aria-label="Progress" max={total} value={done} />
      <p className="muted">
        {numberOf(changed)} changed · {numberOf(skipped)} skipped · {numberOf(failed)} failed
      </p>
      {(refusal ?? error) && <Notice tone="bad">{refusal ?? error?.message}</Notice>}
      {failures.length > 0 && (
        <ul className="items small">
          {failures.map((failure) => (
            <li key={failure.name}>
              <strong>{failure.name}</strong> {failure.error.message}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
