import type { LoopState } from '../../resolvers/manager/control-loops.js';
import {
  findHash,
  hashId,
  hashKey,
  isWatcherState,
  listHashes,
  listWatchers,
  type ResourceHash,
  subscribeToHashes,
  type WatcherState,
} from '../../resolvers/resource-hash/hashes.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { eventTypes, snapshotArg } from '../common/events.js';
import { NodeInterface } from '../common/node.js';
import { Resource, ResourceFilter, ResourceTypeType } from '../common/resources.js';
import { LOOP_INTERFACES } from '../manager/control-loops.js';

const Hash = builder.objectRef<ResourceHash>('ResourceHash').implement({
  interfaces: [NodeInterface],
  isTypeOf: (value) => 'hash' in (value as object),
  fields: (t) => ({
    id: t.id({ resolve: hashId }),
    resource: t.field({ type: Resource, resolve: (hash) => hash }),
    key: t.string({ description: "Kyverno's key: the uid, after `namespace/` if there is one.", resolve: hashKey }),
    hash: t.exposeString('hash', {
      description:
        "The MD5 that Kyverno takes of labels, annotations and body. It shows change; it doesn't prove integrity.",
    }),
  }),
});

const HashConnection = connectionType<ResourceHash>('ResourceHash', Hash);

const HashWatcher = builder.objectRef<WatcherState>('HashWatcher').implement({
  description: 'Hashes one version of a resource that some policy reports on.',
  interfaces: LOOP_INTERFACES,
  isTypeOf: (value) => isWatcherState(value as LoopState),
  fields: (t) => ({
    resourceType: t.field({ type: ResourceTypeType, resolve: ({ loop }) => loop.type }),
    resourceHashes: t.field({
      type: HashConnection,
      nullable: true,
      args: pageArgs(t.arg),
      resolve: ({ loop }, args, context) => listHashes(context, { types: [loop.type] }, args),
    }),
  }),
});

const WatcherConnection = connectionType<WatcherState>('HashWatcher', HashWatcher);
const { Event, Batch } = eventTypes<ResourceHash>('ResourceHash', Hash);

builder.objectField(Event, 'previousHash', (t) =>
  t.string({
    nullable: true,
    description: 'For MODIFIED, the hash that this one replaces.',
    resolve: ({ previous }) => previous?.hash,
  }),
);

builder.queryFields((t) => ({
  resourceHash: t.field({
    type: Hash,
    nullable: true,
    description:
      'Each API version hashes differently. Of those that are watched, this gives the one that the cluster prefers.',
    args: { uid: t.arg.string({ required: true }) },
    resolve: (_, { uid }, context) => findHash(context, uid),
  }),
  resourceHashes: t.field({
    type: HashConnection,
    nullable: true,
    description: 'By type, namespace and name.',
    args: { filter: t.arg({ type: ResourceFilter }), ...pageArgs(t.arg) },
    resolve: (_, args, context) => listHashes(context, args.filter, args),
  }),
  hashWatchers: t.field({
    type: WatcherConnection,
    nullable: true,
    description: 'By name.',
    args: pageArgs(t.arg),
    resolve: (_, args, context) => listWatchers(context, args),
  }),
}));

builder.subscriptionField('resourceHashEvents', (t) =>
  t.field({
    type: Batch,
    description: 'MODIFIED is sent only when the hash changes, so not for a change of status.',
    args: { filter: t.arg({ type: ResourceFilter }), snapshot: snapshotArg(t.arg) },
    subscribe: (_, { filter, snapshot }, context) => subscribeToHashes(context, filter, snapshot),
    resolve: (batch) => batch,
  }),
);
