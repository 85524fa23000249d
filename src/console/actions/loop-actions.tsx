import type { ReactNode } from 'react';
import { mutate } from '../api/request.js';
import { useAnswer } from '../api/use-loaded.js';
import {
  type LoopFragment,
  type LoopRightsFragment,
  RequeueLoopDocument,
  ResumeLoopDocument,
  StopLoopDocument,
  StopStorageDocument,
} from '../operations.generated.js';
import { useOverlay } from '../ui/dialog.js';
import { Notice, Show } from '../ui/states.js';
import { ActionDialog } from './action-dialog.js';

/** A stop halts these loops' writes. It drops the data of any other. */
const writes = (id: string): boolean => /^((ttl|trigger)\/|controller\/(ttl|update-request|trigger)$)/.test(id);

/** The buttons that the viewer may use, and that make sense for the loop as it is. */
export function LoopActions({ loop }: { loop: LoopFragment & LoopRightsFragment }): ReactNode {
  const show = useOverlay();
  const { id, stop, viewerCanRequeue, viewerCanStop } = loop;
  const canRequeue = viewerCanRequeue && (!stop || writes(id));
  const canStop = viewerCanStop && !stop && id !== 'controller/policy-cache';
  const canResume = viewerCanStop && stop?.loop.id === id;
  return (
    (canRequeue || canStop || canResume) && (
      <div className="row">
        {canRequeue && <button onClick={() => show(<Requeue id={id} />)}>Requeue…</button>}
        {canStop && <button onClick={() => show(<Stop id={id} />)}>Stop…</button>}
        {canResume && <button onClick={() => show(<Resume id={id} />)}>Resume…</button>}
      </div>
    )
  );
}

function Requeue({ id }: { id: string }): ReactNode {
  return (
    <ActionDialog
      verb="Requeue"
      target={id}
      effect="kygraph loads this cache afresh. Nothing happens to Kyverno’s caches."
      done="Requeued."
      send={async (link, { dryRun, reason }) =>
        (await mutate(link, RequeueLoopDocument, { input: { ids: [id], dryRun, reason } })).payload
      }
    />
  );
}

function Stop({ id }: { id: string }): ReactNode {
  const storage = useAnswer(StopStorageDocument, {}, { everyMs: Infinity });
  return (
    <ActionDialog
      verb="Stop"
      target={id}
      effect={`kygraph ${writes(id) ? 'goes on watching, but writes nothing here' : 'drops this data, and loads none'} until it is resumed. Kyverno is not stopped.`}
      done="Stopped."
      dangerous
      needsReason
      guard={{
        code: 'KYVERNO_CONTINUES',
        warning: 'The dry run was refused: Kyverno is doing this work, or may be, and a stop does not reach it.',
        consent: 'Stop kygraph’s loop even though Kyverno carries on',
      }}
      // The dry run comes before the reason has been typed, and a stop must have one.
      send={async (link, { dryRun, reason = 'Dry run', accepted }) =>
        (
          await mutate(link, StopLoopDocument, {
            input: { ids: [id], dryRun, reason, acceptKyvernoContinues: accepted },
          })
        ).payload
      }
    >
      <Show of={storage}>
        {({ service }) =>
          service.storesStops ? (
            <p>The stop is stored in the cluster, so it holds on every replica and outlasts a restart.</p>
          ) : (
            <Notice tone="warn">
              <strong>A restart of kygraph lifts this stop,</strong> and it holds on this replica only. Run kygraph with{' '}
              <code>--state-namespace</code> to store stops.
            </Notice>
          )
        }
      </Show>
    </ActionDialog>
  );
}

function Resume({ id }: { id: string }): ReactNode {
  return (
    <ActionDialog
      verb="Resume"
      target={id}
      effect={
        writes(id)
          ? 'If kygraph is the writer, it then does whatever fell due meanwhile, deletions included.'
          : 'kygraph loads this data again.'
      }
      done="Resumed."
      consent={writes(id) ? `Let ${id} write and delete again` : undefined}
      send={async (link, { dryRun, reason }) =>
        (await mutate(link, ResumeLoopDocument, { input: { ids: [id], dryRun, reason } })).payload
      }
    />
  );
}
