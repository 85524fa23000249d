import type { ReactNode } from 'react';
import type { HashRowFragment } from '../../operations.generated.js';
import { hrefOf } from '../../shell/route.js';
import { Dialog, useOverlay } from '../../ui/dialog.js';
import { HistoryLink, paramsAbout } from '../../ui/history-link.js';
import { Facts } from '../../ui/layout.js';
import { objectOf } from '../../ui/object-name.js';
import { nameOf } from '../../ui/words.js';

/** `facts` are those of an event. It is of a moment, so it is not in the address. */
export function HashDrawer({ row, facts }: { row: HashRowFragment; facts?: Record<string, ReactNode> }): ReactNode {
  const show = useOverlay();
  const { resource, hash } = row;
  const question = { object: `${objectOf(resource).type}/${resource.name}`, in: resource.namespace ?? undefined };
  return (
    <Dialog kind={resource.type.kind} title={nameOf(resource)} onClose={() => show(undefined)}>
      <Facts
        of={{
          ...facts,
          Hash: <code>{hash}</code>,
          'API version': [resource.type.group, resource.type.version].filter(Boolean).join('/'),
          Policies: <a href={hrefOf('policies', question)}>What applies to it</a>,
        }}
      />
      <HistoryLink about={paramsAbout({ ...resource, kind: resource.type.kind })} />
    </Dialog>
  );
}
