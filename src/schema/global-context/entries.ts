import {
  type ApiCallSource,
  type CachedObject,
  type EntryData,
  type EntryState,
  findEntry,
  isEntryState,
  listEntries,
  listObjects,
  mayReadData,
  type Projection,
  readData,
  readValue,
  type ResourceSource,
  targetOf,
} from '../../resolvers/global-context/entries.js';
import type { LoopState } from '../../resolvers/manager/control-loops.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { LOOP_INTERFACES } from '../manager/control-loops.js';

const KubernetesResourceSource = builder.objectRef<ResourceSource>('KubernetesResourceSource').implement({
  description: 'Objects that are watched, in one namespace or in all.',
  fields: (t) => ({
    group: t.exposeString('group'),
    version: t.exposeString('version'),
    resource: t.exposeString('resource'),
    namespace: t.exposeString('namespace', { nullable: true }),
  }),
});

const ApiCallSourceType = builder.objectRef<ApiCallSource>('ApiCallSource').implement({
  description: "A call that is polled. Its headers and data may hold secrets, and aren't shown.",
  fields: (t) => ({
    method: t.exposeString('method'),
    target: t.string({ description: 'The path or URL, less any user info and query.', resolve: targetOf }),
    refreshIntervalSeconds: t.float({
      description: 'Zero if the interval is invalid.',
      resolve: ({ refreshMs }) => refreshMs / 1000,
    }),
  }),
});

const Source = builder.unionType('GlobalContextSource', {
  types: [KubernetesResourceSource, ApiCallSourceType],
  resolveType: ({ kind }) => (kind === 'resource' ? KubernetesResourceSource : ApiCallSourceType),
});

const ProjectionType = builder.objectRef<Projection>('Projection').implement({
  fields: (t) => ({ name: t.exposeString('name'), jmesPath: t.exposeString('jmesPath') }),
});

const CachedObjectConnection = connectionType<CachedObject>('CachedObject', 'JSON', ({ object }) => object);

const Data = builder.objectRef<EntryData>('GlobalContextData').implement({
  fields: (t) => ({
    refreshedAt: t.expose('refreshedAt', {
      type: 'DateTime',
      description: 'The last successful call, list or watched change.',
    }),
    value: t.field({
      type: 'JSON',
      nullable: true,
      description:
        'All of the data, or a projection that the entry declares. It is never cut short: TOO_LARGE is raised instead.',
      args: { projection: t.arg.string() },
      resolve: (data, { projection }, context) => readValue(context, data, projection),
    }),
    objects: t.field({
      type: CachedObjectConnection,
      nullable: true,
      description: 'The watched objects, by namespace and name. An API call has none, and gives null.',
      args: {
        namespace: t.arg.string(),
        labelSelector: t.arg.string({ description: 'As for `kubectl -l`.' }),
        ...pageArgs(t.arg),
      },
      resolve: listObjects,
    }),
  }),
});

const Entry = builder.objectRef<EntryState>('GlobalContextEntry').implement({
  interfaces: LOOP_INTERFACES,
  isTypeOf: (value) => isEntryState(value as LoopState),
  fields: (t) => ({
    source: t.field({
      type: Source,
      nullable: true,
      description: 'Null unless the spec has exactly one.',
      resolve: ({ loop }) => loop.definition.source,
    }),
    projections: t.field({ type: [ProjectionType], resolve: ({ loop }) => loop.definition.projections }),
    viewerCanReadData: t.boolean({ resolve: ({ loop }, _, context) => mayReadData(context, loop) }),
    data: t.field({
      type: Data,
      nullable: true,
      description:
        'Null while nothing is loaded, which differs from an empty value. FORBIDDEN without `viewerCanReadData`.',
      resolve: ({ loop }, _, context) => readData(context, loop),
    }),
  }),
});

const EntryConnection = connectionType<EntryState>('GlobalContextEntry', Entry);

builder.queryFields((t) => ({
  globalContextEntry: t.field({
    type: Entry,
    nullable: true,
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, context) => findEntry(context, name),
  }),
  globalContextEntries: t.field({
    type: EntryConnection,
    nullable: true,
    description: 'By name.',
    args: pageArgs(t.arg),
    resolve: (_, args, context) => listEntries(context, args),
  }),
}));
