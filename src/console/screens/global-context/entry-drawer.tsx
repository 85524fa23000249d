import { type ReactNode, useState } from 'react';
import { ask, everyNode } from '../../api/request.js';
import { useLink } from '../../api/use-link.js';
import { useAnswer } from '../../api/use-loaded.js';
import {
  type EntryFragment,
  EntryObjectsDocument,
  type EntryRowFragment,
  EntryValueDocument,
  LoopChangesDocument,
  OneEntryDocument,
} from '../../operations.generated.js';
import { setParams, useRoute } from '../../shell/route.js';
import { Dialog } from '../../ui/dialog.js';
import { Tabs } from '../../ui/filters.js';
import { JsonView } from '../../ui/json-view.js';
import { Part } from '../../ui/layout.js';
import { Empty, Notice, Show } from '../../ui/states.js';
import { Moment } from '../../ui/time.js';
import { countOf, spanOf } from '../../ui/words.js';
import { LoopStatus } from '../overview/loop-drawer.js';

const PAGE_SIZE = 20;
const DOWNLOAD_PAGE_SIZE = 100;

export function sourceOf({ source }: EntryRowFragment): string {
  if (!source) return 'None';
  if (source.__typename === 'ApiCallSource')
    return `${source.method} ${source.target}, every ${spanOf(source.refreshIntervalSeconds * 1000)}`;
  return `${[source.resource, source.version, source.group].filter(Boolean).join('.')} in ${source.namespace ?? 'all namespaces'}`;
}

export function EntryDrawer({ name }: { name: string }): ReactNode {
  const loaded = useAnswer(OneEntryDocument, { name }, { everyMs: 5000, changes: LoopChangesDocument });
  return (
    <Dialog kind="Context entry" title={name} onClose={() => setParams({ entry: undefined, projection: undefined })}>
      <Show of={loaded}>
        {({ globalContextEntry: entry }) =>
          entry ? (
            <>
              <LoopStatus
                loop={entry}
                facts={{ Source: sourceOf(entry), Refreshed: entry.data && <Moment at={entry.data.refreshedAt} /> }}
              />
              <Data entry={entry} />
            </>
          ) : (
            <Empty title="There is no such entry" mayBeHidden />
          )
        }
      </Show>
    </Dialog>
  );
}

function Data({ entry: { name, data, projections, source, viewerCanReadData } }: { entry: EntryFragment }): ReactNode {
  const linked = useRoute().params.projection;
  const projection = projections.find((item) => item.name === linked)?.name;
  if (!data) {
    return (
      <Part title="Data">
        {viewerCanReadData ? (
          <Empty title="Nothing is loaded">That differs from an empty value.</Empty>
        ) : (
          <Empty title="You may not read this entry’s data" />
        )}
      </Part>
    );
  }
  const choices = { '': 'All', ...Object.fromEntries(projections.map((item) => [item.name, item.name])) };
  return (
    <Part
      title="Data"
      tools={projections.length > 0 && <Tabs param="projection" label="Projection" choices={choices} />}
    >
      {linked !== projection && (
        <Notice tone="info">The entry has no projection “{linked}”, so this is all of its data.</Notice>
      )}
      {projection && <code>{projections.find((item) => item.name === projection)?.jmesPath}</code>}
      {!projection && source?.__typename === 'KubernetesResourceSource' ? (
        <Objects name={name} revision={data.refreshedAt} />
      ) : (
        <Value name={name} projection={projection} revision={data.refreshedAt} />
      )}
    </Part>
  );
}

/** The data can be large, so it is read again only when the entry says that it has been refreshed. */
function Value({
  name,
  projection,
  revision,
}: {
  name: string;
  projection: string | undefined;
  revision: string;
}): ReactNode {
  const loaded = useAnswer(EntryValueDocument, { name, projection }, { everyMs: Infinity, revision });
  return (
    <Show of={loaded}>
      {({ globalContextEntry }) => <JsonView name={name} value={globalContextEntry?.data?.value} />}
    </Show>
  );
}

function Objects({ name, revision }: { name: string; revision: string }): ReactNode {
  const [cursors, setCursors] = useState<(string | null)[]>([]);
  const link = useLink();
  const variables = { name, first: PAGE_SIZE, after: cursors.at(-1) };
  const loaded = useAnswer(EntryObjectsDocument, variables, { everyMs: Infinity, revision });
  const readAll = (): Promise<unknown> =>
    everyNode(async (after) => {
      const { globalContextEntry } = await ask(link, EntryObjectsDocument, { name, first: DOWNLOAD_PAGE_SIZE, after });
      return globalContextEntry?.data?.objects ?? null;
    });
  return (
    <Show of={loaded}>
      {({ globalContextEntry }) => {
        const page = globalContextEntry?.data?.objects;
        const paged = cursors.length > 0 || page?.pageInfo.hasNextPage;
        return (
          page && (
            <>
              <div className="spread">
                <span className="muted">
                  {countOf(page.totalCount, 'object')}
                  {paged && `, page ${cursors.length + 1}`}
                </span>
                {paged && (
                  <div className="row">
                    <button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
                      Previous
                    </button>
                    <button
                      disabled={!page.pageInfo.hasNextPage}
                      onClick={() => setCursors([...cursors, page.pageInfo.endCursor])}
                    >
                      Next
                    </button>
                  </div>
                )}
              </div>
              <JsonView name={name} value={page.nodes} readAll={readAll} />
            </>
          )
        );
      }}
    </Show>
  );
}
