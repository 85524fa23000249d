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
    missingTypes: t.stringList({
      description: 'The Kyverno resources that the cluster does not serve. Their lists are empty.',
      resolve: ({ controllers }) => controllers.missingTypes(),
    }),
  }),
});

builder.queryField('service', (t) => t.field({ type: Service, resolve: (_, __, { service }) => service }));
