import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { Link } from '../api/link.js';
import { messageOf, present } from '../api/request.js';
import { useLink, useLinkState } from '../api/use-link.js';
import { useLoaded } from '../api/use-loaded.js';
import type { OutcomeFragment, UserErrorCode } from '../operations.generated.js';
import { Dialog, useOverlay } from '../ui/dialog.js';
import { Notice, Show } from '../ui/states.js';

export interface Attempt {
  readonly dryRun: boolean;
  readonly reason: string | undefined;
  /** Whether the guard's box is ticked. */
  readonly accepted: boolean;
}

interface ActionProps {
  readonly verb: string;
  readonly target: string;
  /** What it does, in a sentence or two. */
  readonly effect: string;
  readonly done: string;
  readonly dangerous?: boolean;
  readonly needsReason?: boolean;
  /** A refusal that the user may overrule, once they have read it. */
  readonly guard?: { readonly code: UserErrorCode; readonly warning: string; readonly consent: string };
  /** Whatever else `send` depends on. A change calls for a new dry run. */
  readonly inputs?: unknown;
  readonly send: (link: Link, attempt: Attempt) => Promise<{ results: readonly OutcomeFragment[] } | null>;
  readonly children?: ReactNode;
}

type Stage =
  { name: 'asking' | 'sending' } | { name: 'answered'; result: OutcomeFragment } | { name: 'failed'; why: string };

/** Makes a dry run, shows it, and offers the real thing only for exactly what passed. */
export function ActionDialog(props: ActionProps): ReactNode {
  const { verb, target, effect, done, dangerous, needsReason, guard, inputs, send, children } = props;
  const link = useLink();
  const { status } = useLinkState();
  const show = useOverlay();
  const [reason, setReason] = useState('');
  const [accepted, setAccepted] = useState(false);
  const [stage, setStage] = useState<Stage>({ name: 'asking' });
  const attempt = async (dryRun: boolean): Promise<OutcomeFragment> =>
    present((await send(link, { dryRun, accepted, reason: reason.trim() || undefined }))?.results[0]);
  const trial = useLoaded([inputs, accepted], async () => (stage.name === 'asking' ? attempt(true) : undefined), {
    everyMs: Infinity,
  });
  const guarded = guard !== undefined && trial.data?.error?.code === guard.code;
  const ready =
    stage.name === 'asking' && trial.data?.outcome === 'ACCEPTED' && trial.error === undefined && status !== 'lost';
  const close = (): void => show(undefined);

  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!ready) return;
    setStage({ name: 'sending' });
    attempt(false)
      .then((result) => setStage({ name: 'answered', result }))
      .catch((error: unknown) => setStage({ name: 'failed', why: messageOf(error) }))
      .finally(link.refreshAll);
  };

  return (
    <Dialog title={`${verb} ${target}`} onClose={close}>
      {stage.name === 'answered' || stage.name === 'failed' ? (
        <>
          {stage.name === 'answered' ? (
            <Outcome result={stage.result} accepted={done} />
          ) : (
            <Notice tone="bad">
              {stage.why} The change may or may not have been made, so look before you try again.
            </Notice>
          )}
          <footer>
            <button className="primary" autoFocus onClick={close}>
              Done
            </button>
          </footer>
        </>
      ) : (
        <form className="stack" onSubmit={submit}>
          <p>{effect}</p>
          {children}
          <label className="field">
            {needsReason ? 'Reason, shown with the stop' : 'Reason, for the audit log (optional)'}
            <input
              required={needsReason}
              pattern={needsReason ? '.*\\S.*' : undefined}
              maxLength={500}
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
          </label>
          {guard && (guarded || accepted) && (
            <Notice tone="warn">
              {guard.warning}
              <label className="check">
                <input type="checkbox" checked={accepted} onChange={(event) => setAccepted(event.target.checked)} />
                {guard.consent}
              </label>
            </Notice>
          )}
          {!guarded && (
            <div className="trial">
              <Show of={trial}>
                {(result) =>
                  result && (
                    <Outcome
                      result={result}
                      prefix="Dry run: "
                      accepted="this would be accepted. Nothing has changed yet."
                    />
                  )
                }
              </Show>
            </div>
          )}
          <footer>
            <button type="button" onClick={close}>
              Back
            </button>
            <button className={dangerous ? 'danger' : 'primary'} disabled={!ready}>
              {verb}
            </button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}

function Outcome({
  result: { outcome, error },
  prefix,
  accepted,
}: {
  result: OutcomeFragment;
  prefix?: string;
  accepted: string;
}): ReactNode {
  const lead = <strong>{prefix}</strong>;
  if (outcome === 'ACCEPTED')
    return (
      <Notice tone="good">
        {lead}
        {accepted}
      </Notice>
    );
  if (outcome === 'UNCHANGED') return <Notice tone="info">{lead}It is already so. There is nothing to change.</Notice>;
  return (
    <Notice tone="bad">
      {lead}
      {outcome === 'REJECTED' ? 'Refused.' : 'The outcome is not known.'} {error?.message}
    </Notice>
  );
}
