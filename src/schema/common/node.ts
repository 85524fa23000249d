import { findNode, type Node } from '../../resolvers/node.js';
import { builder } from '../builder.js';

export const NodeInterface = builder.interfaceRef<Node>('Node').implement({
  description:
    "Every replica gives the same ID. An object's is opaque, and new when the object is re-created. A loop's can be typed: " +
    '`controller/ttl`, `context/NAME`, `hash/pods.v1`, `hash/deployments.v1.apps`, `ttl/pods`, `ttl/deployments.apps`.',
  fields: (t) => ({ id: t.id() }),
});

builder.queryField('node', (t) =>
  t.field({
    type: NodeInterface,
    nullable: true,
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, context) => findNode(context, id),
  }),
);
