import type { Identity } from '../kube/object.js';
import type { ResourceType } from '../kube/resource-type.js';
import { builder } from './builder.js';

export const ResourceTypeType = builder.objectRef<ResourceType>('ResourceType').implement({
  description: 'One served version of a Kubernetes resource.',
  fields: (t) => ({
    group: t.exposeString('group', { description: 'The core group is the empty string.' }),
    version: t.exposeString('version'),
    resource: t.exposeString('resource', { description: 'The plural name: `deployments`.' }),
    kind: t.exposeString('kind'),
    namespaced: t.exposeBoolean('namespaced'),
  }),
});

export const Resource = builder.objectRef<Identity & { type: ResourceType }>('Resource').implement({
  description: 'An object that kygraph has listed or watched.',
  fields: (t) => ({
    type: t.expose('type', { type: ResourceTypeType }),
    namespace: t.string({ nullable: true, resolve: ({ namespace }) => namespace || null }),
    name: t.exposeString('name'),
    uid: t.exposeString('uid'),
  }),
});

export const ResourceTypeInput = builder.inputType('ResourceTypeInput', {
  fields: (t) => ({
    group: t.string({ required: true, defaultValue: '' }),
    version: t.string({ description: 'Leave it out for every version.' }),
    resource: t.string({ required: true, description: 'The plural name: `deployments`.' }),
  }),
});

export const ResourceFilter = builder.inputType('ResourceFilter', {
  description:
    'As in all filters, every field given must match, by any one of its items. So an empty list matches nothing.',
  fields: (t) => ({
    types: t.field({ type: [ResourceTypeInput] }),
    kinds: t.stringList(),
    namespaces: t.stringList({ description: 'The empty string matches cluster-scoped objects.' }),
    names: t.stringList(),
  }),
});
