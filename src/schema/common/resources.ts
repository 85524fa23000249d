import type { Identity } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { MAX_SEARCH_TERMS } from '../../resolvers/common/filter.js';
import { builder } from '../builder.js';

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

export const ResourceSearch = builder.inputType('ResourceSearch', {
  description:
    'For text that a person types. A term matches any part of a name, in any case; one in double quotes matches only ' +
    `the whole, and a blank one matches nothing. Each field takes up to ${MAX_SEARCH_TERMS} terms.`,
  fields: (t) => ({
    kinds: t.stringList({ description: 'A name that kubectl takes, such as `cm`, means that kind alone.' }),
    namespaces: t.stringList(),
    names: t.stringList({ description: 'A term with a slash is matched against `namespace/name`.' }),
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
    search: t.field({ type: ResourceSearch }),
  }),
});
