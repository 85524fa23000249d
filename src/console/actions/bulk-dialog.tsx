import { type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { messageOf, mutate, present } from '../api/request.js';
import { useLink } from '../api/use-link.js';
import { useLoaded } from '../api/use-loaded.js';
import {
  type BulkAction,
  CancelRunDocument,
  PreviewRunDocument,
  type PreviewFragment as Previewed,
  StartRunDocument,
  type UpdateRequestFilter,
} from '../operations.generated.js';
import { useLateOutcome } from '../shell/late-outcomes.js';
import { Dialog, useOverlay } from '../ui/dialog.js';
import { Facts } from '../ui/layout.js';
import { valuesOf } from '../ui/object-name.js';
import { Notice, Show } from '../ui/states.js';
import { andMore, countOf, numberOf, wordsOf } from '../ui/words.js';
import { FollowRun, SAME_REPLICA, selectionOf } from './bulk-progress.js';
import { Confirmation, SENDING } from './confirmation.js';

const EFFECTS: Record<BulkAction, string> = {
  REQUEUE: 'Sets each to Pending with no retries counted, using your rights.',
  CANCEL: 'Deletes each, using your rights. Their work is not done, and Kyverno may file more.',
};

export function BulkDialog({
  action,
  filterOf,
}: {
  action: BulkAction;
  filterOf: () => UpdateRequestFilter;
}): ReactNode {
  const show = useOverlay();
  const [runId, setRunId] = useState<string>();
  const close = (): void => show(undefined);
  return (
    <Dialog title={`${wordsOf(action)} requests in bulk`} onClose={close}>
      {runId === undefined ? (
        <Preview action={action} filterOf={filterOf} onStarted={setRunId} onClose={close} />
      ) : (
        <>
          <FollowRun id={runId} />
          <footer>
            <button autoFocus onClick={close}>
              Done
            </button>
          </footer>
        </>
      )}
    </Dialog>
  );
}

interface PreviewProps {
  readonly action: BulkAction;
  readonly filterOf: () => UpdateRequestFilter;
  readonly onStarted: (id: string) => void;
  readonly onClose: () => void;
}

function Preview({ action, filterOf, onStarted, onClose }: PreviewProps): ReactNode {
  const link = useLink();
  const tellLate = useLateOutcome();
  const [allowDownstreamDeletion, setAllowed] = useState(false);
  const [round, setRound] = useState(0);
  const [refusal, setRefusal] = useState<string>();
  const [sending, setSending] = useState(false);
  const startedId = useRef<string>(undefined);
  const preview = useLoaded<Previewed>(
    [allowDownstreamDeletion, round],
    // What has been shown is never swapped for another selection behind the user's back.
    async (_, shown) =>
      shown ??
      present(
        (
          await mutate(
            link,
            PreviewRunDocument,
            { input: { action, filter: filterOf(), allowDownstreamDeletion } },
            SAME_REPLICA,
          )
        ).payload?.run,
      ),
    { everyMs: Infinity },
  );
  const { id, total = 0, withheld = 0, conditions = [] } = preview.data ?? {};
  useEffect(
    () => () => {
      // An unused preview would expire anyway, so a failure to discard it does not matter.
      if (id && id !== startedId.current) mutate(link, CancelRunDocument, { id }, SAME_REPLICA).catch(() => undefined);
    },
    [id],
  );

  const start = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (!id || sending) return;
    const { rate, reason } = valuesOf(event.currentTarget);
    startedId.current = id;
    setSending(true);
    const refuse = (why: string): void => {
      setRefusal(why);
      tellLate(
        <Notice tone="bad">
          <strong>{wordsOf(action)} requests in bulk:</strong> {why}
        </Notice>,
      );
    };
    mutate(
      link,
      StartRunDocument,
      { input: { id, ratePerSecond: Number(rate), reason: reason === '' ? null : reason } },
      SAME_REPLICA,
    )
      .then(({ payload }) => (payload?.error ? refuse(payload.error.message) : onStarted(id)))
      .catch((error: unknown) => refuse(`${messageOf(error)} The run may have started, so look before you try again.`))
      .finally(() => {
        setSending(false);
        link.refreshAll();
      });
  };
  const previewAgain = (): void => {
    setRefusal(undefined);
    setRound(round + 1);
  };

  return (
    <form className="stack" onSubmit={start}>
      <p>{EFFECTS[action]} Only the requests in this preview are touched.</p>
      <Show of={preview}>{(run) => <Selection run={run} isSent={run.id === startedId.current} />}</Show>
      {sending && <Notice tone="info">{SENDING}</Notice>}
      {(withheld > 0 || allowDownstreamDeletion) && (
        <Notice tone="warn">
          {withheld > 0
            ? `Left out: ${countOf(withheld, 'request')} whose processing could delete generated resources.`
            : 'Requests that could delete generated resources are included.'}
          <label className="check">
            <input
              type="checkbox"
              checked={allowDownstreamDeletion}
              disabled={sending}
              onChange={(event) => setAllowed(event.target.checked)}
            />
            Allow generated resources to be deleted
          </label>
        </Notice>
      )}
      <div className="fields">
        <label className="field wide">
          Reason, for the audit log (optional) <input name="reason" maxLength={500} />
        </label>
        <label className="field">
          Per second <input name="rate" type="number" required min={1} max={1000} defaultValue={50} />
        </label>
      </div>
      {refusal && (
        <Notice tone="bad">
          {refusal}{' '}
          <button type="button" className="text" onClick={previewAgain}>
            Preview again
          </button>
        </Notice>
      )}
      <Confirmation
        verb={`${wordsOf(action)} ${countOf(total, 'request')}`}
        subject={total > 0 && refusal === undefined ? id : undefined}
        consent={`${action === 'CANCEL' ? 'Delete' : 'Requeue'} ${countOf(total, 'request')}${id && conditions.length === 0 ? ', with no filter' : ''}`}
        dangerous={action === 'CANCEL'}
        sending={sending}
        onClose={onClose}
      />
    </form>
  );
}

function Selection({ run, isSent }: { run: Previewed; isSent: boolean }): ReactNode {
  const { conditions, matched, total, byPolicy, sample } = run;
  const others = total - byPolicy.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      <Notice tone={conditions.length > 0 ? 'info' : 'warn'}>
        <p>
          <strong>{selectionOf(conditions)}</strong>
        </p>
        {!isSent && (
          <p>
            Dry run: {countOf(matched, 'request matches', 'requests match')}, and {numberOf(total)} would be changed.
            Nothing has changed yet.
          </p>
        )}
      </Notice>
      <Facts
        of={{
          Policies: total > 0 && (
            <>
              {byPolicy.map(({ policyKey, count }) => (
                <p key={policyKey}>
                  {policyKey} <span className="muted">× {numberOf(count)}</span>
                </p>
              ))}
              {others > 0 && <p className="muted">Others × {numberOf(others)}</p>}
            </>
          ),
          Oldest: sample
            .slice(0, 5)
            .map(({ name }) => name)
            .join(', ')
            .concat(andMore(total - 5)),
        }}
      />
    </>
  );
}
