import type { AnyVariables, CombinedError, OperationResult } from 'urql';
import { unwrapIntegers, wrapBigInt } from '../../formats/json-text.js';
import type { TypedDocumentString } from '../operations.generated.js';
import type { Link } from './link.js';

export interface RequestOptions {
  /** For what lives in one replica's memory: go by the WebSocket, which a load balancer cannot spread about. */
  readonly sameReplica?: boolean;
}

/** kygraph is well, and the question was at fault. */
export class BadInput extends Error {}

export function describeFailure({ graphQLErrors }: CombinedError): string {
  return graphQLErrors[0]?.message ?? 'kygraph cannot be reached.';
}

function dataOf<D>({ data, error }: OperationResult<D>): D {
  // A field that the viewer may not read is null, and the screen says so in its place.
  const onlyHidden =
    !error?.networkError &&
    error?.graphQLErrors.every(({ extensions, path = [] }) => extensions.code === 'FORBIDDEN' && path.length > 1);
  if (error?.graphQLErrors[0]?.extensions.code === 'BAD_USER_INPUT') throw new BadInput(describeFailure(error));
  if (error && !(onlyHidden && data)) throw new Error(describeFailure(error));
  return unwrapIntegers(present(data));
}

/** urql cannot write a bigint. The link unwraps it on the way out. */
export function wrapped<V>(variables: V): V {
  return variables && (JSON.parse(JSON.stringify(variables, wrapBigInt)) as V);
}

export async function ask<D, V extends AnyVariables>(
  { client }: Link,
  document: TypedDocumentString<D, V>,
  variables: NoInfer<V>,
  options: RequestOptions = {},
): Promise<D> {
  return dataOf(await client.query<D, V>(String(document), wrapped(variables), { ...options }).toPromise());
}

export async function mutate<D, V extends AnyVariables>(
  { client }: Link,
  document: TypedDocumentString<D, V>,
  variables: NoInfer<V>,
  options: RequestOptions = {},
): Promise<D> {
  return dataOf(await client.mutation<D, V>(String(document), variables, { ...options }).toPromise());
}

/** For a field that is null only beside an error, which has been thrown by now. */
export function present<T>(value: T | null | undefined): T {
  if (value === null || value === undefined) throw new Error('kygraph gave no answer.');
  return value;
}

interface NodePage<T> {
  readonly nodes: readonly T[];
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
}

/** For a download, or for a list that grows with configuration and not with workload. */
export async function everyNode<T>(pageAfter: (after: string | null) => Promise<NodePage<T> | null>): Promise<T[]> {
  const nodes: T[] = [];
  for (let after: string | null = null, more = true; more;) {
    const page: NodePage<T> = present(await pageAfter(after));
    nodes.push(...page.nodes);
    ({ endCursor: after, hasNextPage: more } = page.pageInfo);
  }
  return nodes;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
