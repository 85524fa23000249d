import type { ReactNode } from 'react';
import { writeJson } from '../../../formats/json-text.js';
import { useAnswer } from '../../api/use-loaded.js';
import { RequestPlanDocument, type WriteFragment } from '../../operations.generated.js';
import { Badge } from '../../ui/badge.js';
import { Part } from '../../ui/layout.js';
import { Notice, Show } from '../../ui/states.js';
import { When } from '../../ui/time.js';
import { nameOf, wordsOf } from '../../ui/words.js';

/** Beyond this many writes, each starts folded. */
const MAX_OPEN = 3;

/** A plan reads the cluster, so it is made again only when asked for. */
export function Plan({ name }: { name: string }): ReactNode {
  const loaded = useAnswer(RequestPlanDocument, { name }, { everyMs: Infinity });
  const tools = loaded.loadedAt !== undefined && (
    <span className="muted small">
      Made <When at={loaded.loadedAt} /> ·{' '}
      <button className="text" onClick={loaded.refresh}>
        Plan again
      </button>
    </span>
  );
  return (
    <Part title="Plan" tools={tools}>
      <Show of={loaded}>
        {({ updateRequest }) => {
          if (!updateRequest?.plan) return <p className="muted">There is no plan that you may see.</p>;
          const { writes, problems, notes } = updateRequest.plan;
          return (
            <>
              {[...new Set(problems.map(({ message }) => message))].map((message) => (
                <Notice key={message} tone="warn">
                  {message}
                </Notice>
              ))}
              {writes.length === 0 && problems.length === 0 && (
                <p className="muted">Processing it now would write nothing.</p>
              )}
              {writes.map((write, index) => (
                <Write key={index} write={write} open={writes.length <= MAX_OPEN} />
              ))}
              {notes.map((note, index) => (
                <p key={index} className="muted">
                  {note}
                </p>
              ))}
            </>
          );
        }}
      </Show>
    </Part>
  );
}

function Write({
  write: { action, resource, subresource, changes },
  open,
}: {
  write: WriteFragment;
  open: boolean;
}): ReactNode {
  const lines = (sign: string, value: unknown): string => writeJson(value, 2).replace(/^/gm, `${sign} `);
  return (
    <details className="write" open={open}>
      <summary>
        <Badge tone={action === 'DELETE' ? 'bad' : action === 'CREATE' ? 'good' : 'info'}>{wordsOf(action)}</Badge>{' '}
        <span className="muted">{resource.kind}</span> {nameOf(resource)} {subresource && `(${subresource})`}
      </summary>
      {changes.length > 0 && (
        <pre tabIndex={0}>
          {changes.map(({ path, before, after }) => (
            <span key={path}>
              <span className="muted">{path}</span>
              {before !== null && <del>{lines('-', before)}</del>}
              {after !== null && <ins>{lines('+', after)}</ins>}
            </span>
          ))}
        </pre>
      )}
    </details>
  );
}
