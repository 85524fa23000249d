import type { ReactNode } from 'react';
import { mutate } from '../api/request.js';
import { CancelRequestDocument, RequeueRequestDocument } from '../operations.generated.js';
import { ActionDialog } from './action-dialog.js';

interface Target {
  readonly id: string;
  readonly name: string;
}

export function RequeueRequest({ id, name }: Target): ReactNode {
  return (
    <ActionDialog
      verb="Requeue"
      target={name}
      effect="Sets the request to Pending with no retries counted, using your rights. Whoever processes requests takes it up again."
      done="Requeued."
      guard={{
        code: 'WOULD_DELETE_DOWNSTREAM',
        warning: 'The dry run was refused: processing this request could delete what it generated.',
        consent: 'Allow generated resources to be deleted',
      }}
      send={async (link, { dryRun, reason, accepted }) =>
        (
          await mutate(link, RequeueRequestDocument, {
            input: { ids: [id], dryRun, reason, allowDownstreamDeletion: accepted },
          })
        ).payload
      }
    />
  );
}

export function CancelRequest({ id, name }: Target): ReactNode {
  return (
    <ActionDialog
      verb="Cancel request"
      target={name}
      effect="Deletes the request, using your rights. Its work is not done, and Kyverno may file another."
      done="The request is deleted. If it has a finalizer, it stays in the list until that is removed."
      dangerous
      consent={`Delete the request ${name}`}
      send={async (link, { dryRun, reason }) =>
        (await mutate(link, CancelRequestDocument, { input: { ids: [id], dryRun, reason } })).payload
      }
    />
  );
}
