import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { writeJson } from '../../formats/json-text.js';
import type { Link } from '../api/link.js';
import { messageOf, present } from '../api/request.js';
import { useLink, useLinkState } from '../api/use-link.js';
import { useLoaded } from '../api/use-loaded.js';
import type { OutcomeFragment, UserErrorCode } from '../operations.generated.js';
import { useLateOutcome } from '../shell/late-outcomes.js';
import { Dialog, useOverlay } from '../ui/dialog.js';
import { Notice, Show, TryAgain } from '../ui/states.js';
import { Confirmation, SENDING } from './confirmation.js';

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
  /** For what is destructive: a sentence that says what it reaches, beside a box that must be ticked. */
  readonly consent?: string | undefined;
  readonly needsReason?: boolean;
  /** A refusal that the user may overrule, once they have read it. */
  readonly guard?: { readonly code: UserErrorCode; readonly warning: string; readonly consent: string };
  /** Whatever else `send` depends on. A change calls for a new dry run. */
  readonly inputs?: unknown;
  readonly send: (link: Link, attempt: Attempt) => Promise<{ results: readonly OutcomeFragment[] } | null>;
  readonly children?: ReactNode;
}

type Stage = { name: 'asking' | 'sending' } | { name: 'answered'; result: OutcomeFragment };

/** Makes a dry run, shows it, and offers the real thing only for exactly what passed. */
export function ActionDialog(props: ActionProps): ReactNode {
  const { verb, target, effect, done, dangerous, consent, needsReason, guard, inputs, send, children } = props;
  const link = useLink();
  const { status } = useLinkState();
  const show = useOverlay();
  const tellLate = useLateOutcome();
  const [round, setRound] = useState(0);
  const [reason, setReason] = useState('');
  const [accepted, setAccepted] = useState(false);
  const [stage, setStage] = useState<Stage>({ name: 'asking' });
  const attempt = async (dryRun: boolean): Promise<OutcomeFragment> =>
    present((await send(link, { dryRun, accepted, reason: reason.trim() || undefined }))?.results[0]);
  const trial = useLoaded(
    [inputs, accepted, round],
    async () => (stage.name === 'asking' ? attempt(true) : undefined),
    {
      everyMs: Infinity,
    },
  );
  const guarded = guard !== undefined && trial.data?.error?.code === guard.code;
  const passed = trial.data?.outcome === 'ACCEPTED' && trial.error === undefined && status !== 'lost';
  const title = `${verb} ${target}`;
  const close = (): void => show(undefined);
  const tryAgain = (): void => {
    setStage({ name: 'asking' });
    setRound(round + 1);
  };

  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!passed || stage.name !== 'asking') return;
    setStage({ name: 'sending' });
    void attempt(false)
      .catch((error: unknown): OutcomeFragment => ({
        outcome: 'UNKNOWN',
        error: { code: 'UNAVAILABLE', message: `${messageOf(error)} Look before you try again.` },
      }))
      .then((result) => {
        setStage({ name: 'answered', result });
        tellLate(<Outcome result={result} prefix={`${title}: `} accepted={done} />);
        link.refreshAll();
      });
  };

  return (
    <Dialog title={title} onClose={close}>
      {stage.name === 'answered' ? (
        <>
          <Outcome result={stage.result} accepted={done} onRetry={tryAgain} />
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
              {guard.warning} {guarded && <TryAgain onClick={tryAgain} />}
              <label className="check">
                <input type="checkbox" checked={accepted} onChange={(event) => setAccepted(event.target.checked)} />
                {guard.consent}
              </label>
            </Notice>
          )}
          {stage.name === 'sending' && <Notice tone="info">{SENDING}</Notice>}
          {!guarded && stage.name === 'asking' && (
            <div className="trial">
              <Show of={trial}>
                {(result) =>
                  result && (
                    <Outcome
                      result={result}
                      prefix="Dry run: "
                      accepted="this would be accepted. Nothing has changed yet."
                      onRetry={tryAgain}
                    />
                  )
                }
              </Show>
            </div>
          )}
          <Confirmation
            {...{ verb, consent, dangerous }}
            subject={passed ? writeJson([inputs ?? null, accepted, round]) : undefined}
            sending={stage.name === 'sending'}
            onClose={close}
          />
        </form>
      )}
    </Dialog>
  );
}

function Outcome({
  result: { outcome, error },
  prefix,
  accepted,
  onRetry,
}: {
  result: OutcomeFragment;
  prefix?: string;
  accepted: string;
  onRetry?: () => void;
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
      {outcome === 'REJECTED' ? 'Refused.' : 'The outcome is not known.'} {error?.message}{' '}
      {onRetry && <TryAgain onClick={onRetry} />}
    </Notice>
  );
}
