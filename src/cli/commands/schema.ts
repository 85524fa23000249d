import {
  buildClientSchema,
  getIntrospectionQuery,
  type GraphQLSchema,
  type IntrospectionQuery,
  lexicographicSortSchema,
  printSchema,
} from 'graphql';
import type { Operation } from '../api/api.js';
import { EXIT, type Exit } from '../exit.js';
import type { Session } from '../session.js';

async function introspect(session: Session): Promise<GraphQLSchema> {
  const api = await session.connect([]);
  const operation = getIntrospectionQuery() as Operation<IntrospectionQuery, Record<string, never>>;
  return buildClientSchema(await api.ask(operation, {}));
}

export async function schema(session: Session): Promise<Exit> {
  if (session.isLocal) session.readsNoCluster();
  const built = session.isLocal ? (await import('../../schema/schema.js')).schema : await introspect(session);
  session.out.document(`${printSchema(lexicographicSortSchema(built))}\n`);
  return EXIT.ok;
}
