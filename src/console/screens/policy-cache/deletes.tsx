import { type ReactNode, useState } from 'react';
import { ask } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { DeletionPreviewDocument, PolicyChangesDocument, type PreviewTtlInput } from '../../operations.generated.js';
import { AsOf } from '../../ui/as-of.js';
import { Facts, Part } from '../../ui/layout.js';
import { Notice, Show } from '../../ui/states.js';
import { Moment } from '../../ui/time.js';
import { countOf, nameOf, numberOf } from '../../ui/words.js';

/** The API's default. */
const PAGE_SIZE = 100;

/** What a deleting or cleanup policy would delete, a page at a time. It follows an edit of any policy. */
export function Deletes({ input }: { input: PreviewTtlInput }): ReactNode {
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const after = cursors.at(-1);
  const loaded = useLoaded([input, after ?? null], (link) => ask(link, DeletionPreviewDocument, { input, after }), {
    everyMs: Infinity,
    changes: PolicyChangesDocument,
  });
  return (
    <Part title="What it would delete" tools={<AsOf loaded={loaded} />}>
      <Show of={loaded}>
        {({ previewTtl }) => {
          if (!previewTtl?.policy) return <p className="muted">The policy is gone.</p>;
          const { schedule, nextRunAt, examinedCount, selectedCount, unknownCount, complete, problems, objects } =
            previewTtl.policy;
          const [total, before] = [selectedCount + unknownCount, cursors.length * PAGE_SIZE];
          const last = objects.length === PAGE_SIZE && before + PAGE_SIZE < total ? objects.at(-1) : undefined;
          return (
            <>
              {problems.map(({ message }, index) => (
                <Notice key={index} tone="warn">
                  {message}
                </Notice>
              ))}
              <Facts
                of={{
                  Schedule: <code>{schedule}</code>,
                  'Next run': nextRunAt ? <Moment at={nextRunAt} /> : 'Never',
                  Selects: `${complete ? '' : 'At least '}${numberOf(selectedCount)} of ${countOf(examinedCount, 'object')}`,
                  'Cannot tell': unknownCount > 0 && countOf(unknownCount, 'object'),
                }}
              />
              {(last ?? after) && (
                <p className="row">
                  <button type="button" disabled={!after} onClick={() => setCursors(cursors.slice(0, -1))}>
                    Previous
                  </button>
                  <button type="button" disabled={!last} onClick={() => setCursors([...cursors, last?.cursor ?? ''])}>
                    Next
                  </button>
                  <span className="muted small">
                    {numberOf(before + 1)}–{numberOf(before + objects.length)} of {numberOf(total)}
                  </span>
                </p>
              )}
              <ul className="items">
                {objects.map(({ cursor, resource, reason }) => (
                  <li key={cursor}>
                    <span className="muted">{resource.type.kind}</span> {nameOf(resource)}{' '}
                    <span className="muted">{reason}</span>
                  </li>
                ))}
              </ul>
            </>
          );
        }}
      </Show>
    </Part>
  );
}
