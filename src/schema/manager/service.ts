import type { ServiceContext } from '../../resolvers/common/context.js';
import { checkTerms } from '../../resolvers/common/filter.js';
import { builder } from '../builder.js';
import { CacheStatusType } from './control-loops.js';

const Service = builder.objectRef<ServiceContext>('Service').implement({
  description: 'This kygraph process.',
  fields: (t) => ({
    version: t.exposeString('version'),
    clusterName: t.exposeString('clusterName', {
      nullable: true,
      description: "The name of the cluster's context, or what `--cluster-name` says.",
    }),
    replica: t.exposeString('replica', { description: 'Which replica gave this answer.' }),
    viewerName: t.string({
      nullable: true,
      description: 'Who Kubernetes takes the caller for. Null without `--auth`.',
      resolve: (_, __, { viewer }) => viewer.caller.name,
    }),
    leader: t.boolean({
      description: "Whether this replica holds kygraph's Lease, and so is the one that would write.",
      resolve: ({ controllers }) => controllers.writers.isLeader,
    }),
    cluster: t.field({
      type: CacheStatusType,
      description: 'SYNCED while the API server answers. Otherwise every answer may be out of date.',
      resolve: ({ controllers }) => controllers.cluster.discovery.status.current,
    }),
    storesStops: t.boolean({
      description: 'Whether stops are stored in the cluster. If not, each holds on one replica, until that restarts.',
      resolve: ({ controllers }) => controllers.commands.isStored,
    }),
    kindsNamed: t.stringList({
      nullable: { list: false, items: true },
      description: 'For each name, the kind that kubectl would take it for, or null: `ConfigMap` for `cm`.',
      args: { names: t.arg.stringList({ required: true }) },
      resolve: ({ controllers }, { names }) =>
        checkTerms(names)?.map((name) => controllers.cluster.discovery.catalog?.resolve(name)?.kind) ?? [],
    }),
    missingTypes: t.stringList({
      description: 'The Kyverno resources that the cluster does not serve. Their lists are empty.',
      resolve: ({ controllers }) => controllers.missingTypes(),
    }),
  }),
});

builder.queryField('service', (t) => t.field({ type: Service, resolve: (_, __, { service }) => service }));
