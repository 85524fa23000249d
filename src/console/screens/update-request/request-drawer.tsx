import type { ReactNode } from 'react';
import { CancelRequest, RequeueRequest } from '../../actions/request-actions.js';
import { useAnswer } from '../../api/use-loaded.js';
import { OneRequestDocument, type ReferenceFragment, RequestChangesDocument } from '../../operations.generated.js';
import { hrefOf } from '../../shell/route.js';
import { Drawer, useOverlay } from '../../ui/dialog.js';
import { Facts, Part } from '../../ui/layout.js';
import { Empty, Notice, Show } from '../../ui/states.js';
import { Moment, When } from '../../ui/time.js';
import { nameOf, numberOf, wordsOf } from '../../ui/words.js';
import { STATES, toneOfCause } from './causes.js';
import { Plan } from './plan.js';

export function RequestDrawer({ name }: { name: string }): ReactNode {
  const loaded = useAnswer(OneRequestDocument, { name }, { changes: RequestChangesDocument });
  const show = useOverlay();
  return (
    <Drawer param="request" kind="Update request" title={name}>
      <Show of={loaded}>
        {({ updateRequest: request }) => {
          if (!request)
            return (
              <Empty title="There is no such request" mayBeHidden>
                It may have been processed and removed.
              </Empty>
            );
          const { id, cause, deletedAt, policy, policyKey, triggers, generatedResources } = request;
          return (
            <>
              {deletedAt ? (
                <Notice tone="info">
                  It was {request.ending === 'ABANDONED' ? 'abandoned and deleted' : 'deleted'} <When at={deletedAt} />.
                </Notice>
              ) : (
                <Notice tone={toneOfCause(cause.type) === 'warn' ? 'warn' : 'info'}>
                  <strong>{cause.explanation}</strong> {cause.remedy}
                </Notice>
              )}
              {!deletedAt && request.deletesDownstream && (
                <Notice tone="warn">Processing it deletes what it generated.</Notice>
              )}
              <Facts
                of={{
                  Policy: policy ? <a href={hrefOf('policies', { policy: policy.id })}>{policyKey}</a> : policyKey,
                  Type: wordsOf(request.type),
                  State: STATES[request.state],
                  Retries: request.retryCount,
                  Created: <Moment at={request.createdAt} />,
                  Message: request.message && <code>{request.message}</code>,
                  Problem: request.problem?.message,
                }}
              />
              {!deletedAt && (
                <>
                  <div className="row">
                    {request.viewerCanRequeue && (
                      <button onClick={() => show(<RequeueRequest id={id} name={name} />)}>Requeue…</button>
                    )}
                    {request.viewerCanCancel && (
                      <button onClick={() => show(<CancelRequest id={id} name={name} />)}>Cancel request…</button>
                    )}
                  </div>
                  <Plan name={name} />
                </>
              )}
              <References title="Triggers" total={triggers?.totalCount} items={triggers?.nodes ?? []} />
              <References title="Generated" items={generatedResources.map((resource) => ({ resource }))} />
            </>
          );
        }}
      </Show>
    </Drawer>
  );
}

interface ReferencesProps {
  readonly title: string;
  readonly items: readonly { resource: ReferenceFragment; rule?: string | null }[];
  readonly total?: number;
}

function References({ title, items, total = items.length }: ReferencesProps): ReactNode {
  return (
    total > 0 && (
      <Part title={`${title} (${numberOf(total)})`}>
        <ul className="items">
          {items.map(({ resource, rule }, index) => (
            <li key={index}>
              <span className="muted">{resource.kind}</span> {nameOf(resource)}{' '}
              {rule && <span className="muted">· rule {rule}</span>}
            </li>
          ))}
          {total > items.length && <li className="muted">And {numberOf(total - items.length)} more.</li>}
        </ul>
      </Part>
    )
  );
}
