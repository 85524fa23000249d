import type { ServiceContext } from '../resolvers/context.js';
import { builder } from './builder.js';

const Service = builder.objectRef<ServiceContext>('Service').implement({
  description: 'This kygraph process.',
  fields: (t) => ({
    version: t.exposeString('version'),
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
    missingTypes: t.stringList({
      description: 'The Kyverno resources that the cluster does not serve. Their lists are empty.',
      resolve: ({ controllers }) => controllers.missingTypes(),
    }),
  }),
});

builder.queryField('service', (t) => t.field({ type: Service, resolve: (_, __, { service }) => service }));
