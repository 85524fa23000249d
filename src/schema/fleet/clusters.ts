import { clusterPath } from '../../formats/cluster-path.js';
import type { ClusterView } from '../../resolvers/fleet/clusters.js';
import { builder } from '../builder.js';
import { ProblemType } from '../common/problem.js';
import { FindingsType } from '../findings/findings.js';

const ClusterType = builder.objectRef<ClusterView>('Cluster').implement({
  description: 'A cluster that this service follows. Its whole API is at `/clusters/NAME/graphql`.',
  fields: (t) => ({
    name: t.exposeString('name'),
    path: t.string({
      description: 'That of its API, with the name encoded.',
      resolve: ({ name }) => `${clusterPath(name)}/graphql`,
    }),
    current: t.exposeBoolean('isCurrent', { description: 'Whether it is the one whose API was asked.' }),
    reachable: t.boolean({
      description: 'Whether its API server answers now, within a few seconds.',
      resolve: async ({ unreachable }) => (await unreachable()) === undefined,
    }),
    problem: t.field({
      type: ProblemType,
      nullable: true,
      description: 'Why it is not reachable.',
      resolve: ({ unreachable }) => unreachable(),
    }),
    findings: t.field({
      type: FindingsType,
      nullable: true,
      description:
        'Null while it is not reachable. A bearer token goes only to the `current` cluster, so another that needs one gives `UNAUTHENTICATED`.',
      resolve: ({ findings }) => findings(),
    }),
  }),
});

builder.queryField('clusters', (t) =>
  t.field({
    type: [ClusterType],
    description: 'Every cluster of the fleet. Asked alone, it is answered even while the current one is away.',
    resolve: (_, __, { clusters }) => clusters(),
  }),
);
