import type { ReactNode } from 'react';
import { CancelExpiry, PostponeExpiry } from '../../actions/expiry-actions.js';
import { ask } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { type ExpiryState, ExplanationDocument } from '../../operations.generated.js';
import { setParams } from '../../shell/route.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Dialog, useOverlay } from '../../ui/dialog.js';
import { HistoryLink, paramsAbout } from '../../ui/history-link.js';
import { Facts, Part } from '../../ui/layout.js';
import { objectNamed } from '../../ui/object-name.js';
import { Empty, Notice, Show } from '../../ui/states.js';
import { Moment } from '../../ui/time.js';
import { nameOf, wordsOf } from '../../ui/words.js';

const TONES: Record<ExpiryState, Tone> = {
  SCHEDULED: 'plain',
  OVERDUE: 'bad',
  TERMINATING: 'info',
  AMBIGUOUS: 'warn',
  INVALID: 'warn',
};

export function ExpiryBadge({ state }: { state: ExpiryState }): ReactNode {
  return <Badge tone={TONES[state]}>{wordsOf(state)}</Badge>;
}

export function ExpiryDrawer({ object, namespace }: { object: string; namespace: string | undefined }): ReactNode {
  const loaded = useLoaded(
    [object, namespace],
    async (link) => (await ask(link, ExplanationDocument, { object: objectNamed(object, namespace) })).explainExpiry,
  );
  const show = useOverlay();
  const resource = loaded.data?.resource;
  return (
    <Dialog
      kind={resource?.type.kind ?? 'Object'}
      title={resource ? nameOf(resource) : object}
      onClose={() => setParams({ object: undefined, in: undefined })}
    >
      <Show of={loaded}>
        {(explanation) => {
          if (!explanation)
            return (
              <Empty title="There is no such object" mayBeHidden>
                It may have been deleted.
              </Empty>
            );
          const { ttl, state, expiresAt, reasons, expiringResource: expiry } = explanation;
          const name = nameOf(explanation.resource);
          return (
            <>
              <Facts
                of={{
                  State: state && <ExpiryBadge state={state} />,
                  Label: ttl === null ? 'None' : <code>{ttl}</code>,
                  Expires: expiresAt ? <Moment at={expiresAt} /> : 'Never',
                }}
              />
              {expiry?.viewerCanPostpone && state !== 'TERMINATING' && (
                <div className="row">
                  {expiresAt && (
                    <button onClick={() => show(<PostponeExpiry id={expiry.id} name={name} expiresAt={expiresAt} />)}>
                      Postpone…
                    </button>
                  )}
                  <button onClick={() => show(<CancelExpiry id={expiry.id} name={name} />)}>Keep for good…</button>
                </div>
              )}
              <Part title="Why it is still here">
                {reasons.map(({ code, message, remedy }, index) => (
                  <Notice key={index} tone={code === 'NOT_YET_DUE' || code === 'NO_LABEL' ? 'info' : 'warn'}>
                    <strong>{message}</strong> {remedy}
                  </Notice>
                ))}
              </Part>
            </>
          );
        }}
      </Show>
      <HistoryLink
        about={resource ? paramsAbout({ ...resource, kind: resource.type.kind }) : { name: object.split('/')[1] }}
      />
    </Dialog>
  );
}
