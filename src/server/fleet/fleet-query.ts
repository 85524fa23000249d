import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import {
  type DocumentNode,
  execute,
  getOperationAST,
  Kind,
  OperationTypeNode,
  specifiedRules,
  validate,
} from 'graphql';
import { writeJson } from '../../formats/json-text.js';
import type { Context } from '../../resolvers/common/context.js';
import type { ClusterView } from '../../resolvers/fleet/clusters.js';
import { asRecord, asText, type JsonRecord } from '../../runtime/json.js';
import { schema } from '../../schema/schema.js';
import type { Serving } from '../call.js';
import { parseWithin } from '../limits/documents.js';
import { documentRules, refusalForCost, withinSize } from '../limits/query-limits.js';
import { maskError } from '../transport/error-masking.js';
import { keepBody } from '../transport/kept-body.js';

/** It is read before its caller is known. */
const MAX_BYTES = 8192;

export interface FleetQuery {
  readonly document: DocumentNode;
  readonly operationName: string | undefined;
  readonly variableValues: JsonRecord;
}

async function paramsOf(request: IncomingMessage): Promise<JsonRecord> {
  const { method, headers, url = '' } = request;
  if (method === 'GET') {
    const params = Object.fromEntries(new URL(url, 'http://host').searchParams);
    return { ...params, variables: params.variables && (JSON.parse(params.variables) as unknown) };
  }
  const length = Number(headers['content-length']);
  const isSmall = length > 0 && length <= MAX_BYTES;
  if (method !== 'POST' || !isSmall || !headers['content-type']?.startsWith('application/json')) return {};
  const body = await buffer(request);
  keepBody(request, body);
  return asRecord(JSON.parse(body.toString()));
}

/**
 * The request's operation, if it is about the fleet alone. No one cluster runs that, so it is answered while the cluster
 * at its path is away. Without a cluster at that path, introspection is about the fleet too.
 */
export async function fleetQueryIn(
  request: IncomingMessage,
  hasCluster: boolean,
  { limits }: Serving,
): Promise<FleetQuery | undefined> {
  try {
    const params = await paramsOf(request);
    const query = asText(params.query) ?? '';
    if (query.length > MAX_BYTES || (hasCluster && !query.includes('clusters'))) return undefined;
    const document = parseWithin(query, limits.maxTokens);
    const operationName = asText(params.operationName);
    const operation = getOperationAST(document, operationName);
    const fields = hasCluster ? /^(clusters|__typename)$/ : /^(clusters|__\w+)$/;
    const isAboutFleet =
      operation?.operation === OperationTypeNode.QUERY &&
      operation.selectionSet.selections.every((node) => node.kind === Kind.FIELD && fields.test(node.name.value));
    return isAboutFleet ? { document, operationName, variableValues: asRecord(params.variables) } : undefined;
  } catch {
    // The cluster's own API says what is wrong with it.
    return undefined;
  }
}

export async function answerFleetQuery(
  response: ServerResponse,
  query: FleetQuery,
  clusters: readonly ClusterView[],
  { limits, log }: Serving,
): Promise<void> {
  const contextValue: Pick<Context, 'clusters'> = { clusters: () => clusters };
  const args = { ...query, schema, contextValue };
  const invalid = validate(schema, query.document, [...specifiedRules, ...documentRules(limits)]);
  const whole = invalid.length > 0 ? { errors: invalid } : (refusalForCost(args, limits) ?? (await execute(args)));
  const { errors, data } = withinSize(whole, limits).result;
  const body = writeJson({ errors: errors?.map((error) => maskError(error, log)), data });
  response.writeHead(200, { 'content-type': 'application/json; charset=utf-8' }).end(body);
}
