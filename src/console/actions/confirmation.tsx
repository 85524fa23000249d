import { type ReactNode, use, useEffect, useState } from 'react';
import { ClusterNameContext } from '../shell/place.js';

/** Longer than the gap in a doubled click or key press. */
const READING_MS = 600;

export const SENDING = 'The change is on its way. Closing this does not stop it.';

interface ConfirmationProps {
  readonly verb: string;
  /** Names exactly what the button would do, or is undefined while there is no such preview. A new value asks afresh. */
  readonly subject: string | undefined;
  /** For what is destructive: a sentence that says what it reaches. The button waits for its box to be ticked. */
  readonly consent?: string | undefined;
  readonly dangerous?: boolean | undefined;
  readonly sending: boolean;
  readonly onClose: () => void;
}

/** The end of a form that changes something. Its button cannot be set off by the gesture that opened the dialog. */
export function Confirmation({ verb, subject, consent, dangerous, sending, onClose }: ConfirmationProps): ReactNode {
  const [read, setRead] = useState<string>();
  const [ticked, setTicked] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setRead(subject), READING_MS);
    return () => clearTimeout(timer);
  }, [subject]);
  const cluster = use(ClusterNameContext);
  const isOffered = subject !== undefined && read === subject && !sending;
  const isTicked = subject !== undefined && ticked === subject;
  return (
    <>
      {cluster !== null && (
        <p className="wraps">
          On the cluster <strong>{cluster}</strong>.
        </p>
      )}
      {consent && (
        <label className="check consent">
          <input
            type="checkbox"
            disabled={!isOffered}
            checked={isTicked}
            onChange={({ target }) => setTicked(target.checked ? subject : undefined)}
          />
          {consent}
        </label>
      )}
      <footer>
        <button type="button" onClick={onClose}>
          {sending ? 'Close' : 'Back'}
        </button>
        <button className={dangerous ? 'danger' : 'primary'} disabled={!isOffered || (Boolean(consent) && !isTicked)}>
          {verb}
        </button>
      </footer>
    </>
  );
}
