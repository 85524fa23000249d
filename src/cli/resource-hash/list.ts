import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing, Selection } from '../commands/listing.js';
import type { KindFlags } from '../grammar/filters.js';
import { objectName } from '../output/names.js';

const filterOf = ({ flags, names, namespaces }: Selection<KindFlags>): ops.ResourceFilter => ({
  kinds: flags.kind,
  names,
  namespaces,
});

export const hashes: Listing<ops.CliHashFragment, KindFlags> = {
  plural: 'hashed objects',
  namespaced: true,
  needs: () => ['RESOURCE_HASH'],
  namesOf: ({ resource }) => [{ name: resource.name, kind: resource.type.kind }],
  columns: [
    { title: 'NAMESPACE', cell: ({ resource }) => resource.namespace },
    { title: 'OBJECT', cell: ({ resource }) => objectName(resource) },
    { title: 'HASH', cell: ({ hash }) => hash },
    { title: 'VERSION', cell: ({ resource }) => resource.type.version, wide: true },
    { title: 'UID', cell: ({ resource }) => resource.uid, wide: true },
  ],
  read(api, selection, limit) {
    const filter = filterOf(selection);
    return gather(async (page) => (await api.ask(ops.HashesDocument, { filter, ...page })).resourceHashes, limit);
  },
  follow: (api, selection, snapshot) => api.follow(ops.HashEventsDocument, { filter: filterOf(selection), snapshot }),
};
