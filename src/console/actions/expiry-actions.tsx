import { type ReactNode, useState } from 'react';
import { mutate } from '../api/request.js';
import { CancelExpiryDocument, PostponeExpiryDocument } from '../operations.generated.js';
import { secondsOf } from '../shell/route.js';
import { fullTime } from '../ui/time.js';
import { ActionDialog } from './action-dialog.js';

interface Target {
  readonly id: string;
  readonly name: string;
}

const DELAYS = { '1h': '1 hour', '1d': '1 day', '7d': '1 week', '30d': '30 days' };

/** As a `datetime-local` field takes it: the next whole minute, in the browser's time zone. */
function fieldValueOf(instant: number): string {
  const minute = Math.ceil(instant / 60_000);
  return new Date((minute - new Date(instant).getTimezoneOffset()) * 60_000).toISOString().slice(0, 16);
}

export function PostponeExpiry({ id, name, expiresAt }: Target & { expiresAt: string }): ReactNode {
  const [from] = useState(() => Math.max(Date.now(), Date.parse(expiresAt)));
  const after = (delay: string): string => fieldValueOf(from + secondsOf(delay) * 1000);
  const [until, setUntil] = useState(after('1d'));
  const instant = Date.parse(until);
  return (
    <ActionDialog
      verb="Postpone"
      target={name}
      effect={`Its expiry is ${fullTime(expiresAt)}. This writes a later time into its TTL label, using your rights, and Kyverno follows it.`}
      done={`Postponed until ${fullTime(instant)}.`}
      inputs={until}
      send={async (link, { dryRun, reason }) => {
        if (Number.isNaN(instant)) throw new Error('Give a date and a time.');
        const input = { ids: [id], dryRun, reason, until: new Date(instant).toISOString() };
        return (await mutate(link, PostponeExpiryDocument, { input })).payload;
      }}
    >
      <label className="field">
        Until, in your time zone
        <input
          type="datetime-local"
          required
          max="9999-12-31T00:00"
          value={until}
          onChange={(event) => setUntil(event.target.value)}
        />
      </label>
      <div className="row">
        {Object.entries(DELAYS).map(([delay, text]) => (
          <button
            key={delay}
            type="button"
            aria-pressed={until === after(delay)}
            onClick={() => setUntil(after(delay))}
          >
            + {text}
          </button>
        ))}
      </div>
    </ActionDialog>
  );
}

export function CancelExpiry({ id, name }: Target): ReactNode {
  return (
    <ActionDialog
      verb="Keep"
      target={name}
      effect="Takes the TTL label off, using your rights, so that the object no longer expires."
      done="The label is removed."
      send={async (link, { dryRun, reason }) =>
        (await mutate(link, CancelExpiryDocument, { input: { ids: [id], dryRun, reason } })).payload
      }
    />
  );
}
