import SchemaBuilder from '@pothos/core';
import type { Context } from '../resolvers/common/context.js';

export interface SchemaTypes {
  Context: Context;
  DefaultFieldNullability: false;
  Scalars: {
    ID: { Input: string; Output: string };
    /** Milliseconds since the epoch, or text that is already RFC 3339. */
    DateTime: { Input: number; Output: number | string };
    JSON: { Input: unknown; Output: unknown };
  };
}

export type Types = PothosSchemaTypes.ExtendDefaultTypes<SchemaTypes>;

export const builder = new SchemaBuilder<SchemaTypes>({ defaultFieldNullability: false });

builder.queryType({
  description:
    "Answers come from kygraph's own caches, not from Kyverno's. Lists and counts hold only what the caller may list. " +
    'A lookup gives null for the missing and the hidden alike, and fails with NOT_SYNCED while it cannot be sure.',
});
builder.mutationType({
  description:
    'A mutation takes 1 to 100 IDs and gives a result for each, in order; one failing does not affect the rest. ' +
    'A dry run makes every check and stores nothing.',
});
builder.subscriptionType({
  description:
    'A subscription keeps a copy of a list current. It is not a log: for a slow reader, changes to one node are merged.',
});
