import { asRecord, asRecords, asStrings, asText, at, type JsonRecord } from '../../runtime/json.js';
import type { KubeReader } from '../client/client.js';
import { parseJson, readAll } from '../client/http.js';
import { MalformedResponseError } from '../errors.js';
import type { ResourceType } from '../resource-type.js';

export interface GroupVersion {
  readonly group: string;
  readonly version: string;
  /** Undefined when this version's own discovery failed, as for an aggregated API that is down. */
  readonly types: readonly ResourceType[] | undefined;
}

export interface DiscoveryDocument {
  readonly etag: string | undefined;
  readonly groupVersions: readonly GroupVersion[];
}

const aggregated = (version: string): string =>
  `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;
const ACCEPT = `${aggregated('v2')},${aggregated('v2beta1')},application/json`;
const MAX_BYTES = 64 * 2 ** 20;
const ANSWER_TIMEOUT_MS = 10_000;

/** Reads `/api` or `/apis`, and gives `previous` back if nothing changed. */
export async function readDiscovery(
  reader: KubeReader,
  root: '/api' | '/apis',
  previous: DiscoveryDocument | undefined,
  signal: AbortSignal,
): Promise<DiscoveryDocument> {
  const headers = { accept: ACCEPT, ...(previous?.etag ? { 'if-none-match': previous.etag } : {}) };
  const response = await reader.open(root, { headers, signal, answerTimeoutMs: ANSWER_TIMEOUT_MS });
  const bytes = await readAll(response.body, MAX_BYTES);
  if (response.status === 304 && previous) return previous;
  const document = asRecord(parseJson(bytes));
  if (document.kind === 'APIVersions' || document.kind === 'APIGroupList')
    throw new MalformedResponseError('it has no aggregated discovery, which Kubernetes serves from 1.27 on');
  if (document.kind !== 'APIGroupDiscoveryList')
    throw new MalformedResponseError('the answer is not from a Kubernetes API server');
  return { etag: response.headers.etag, groupVersions: asRecords(document.items).flatMap(fromAggregated) };
}

function aliasesOf(singular: unknown, shortNames: unknown): string[] {
  return [asText(singular) ?? [], asStrings(shortNames)].flat().map((name) => name.toLowerCase());
}

function fromAggregated(item: JsonRecord): GroupVersion[] {
  const group = asText(at(item, 'metadata', 'name')) ?? '';
  return asRecords(item.versions).map((entry) => {
    const version = asText(entry.version) ?? '';
    const types = asRecords(entry.resources).map((resource): ResourceType => ({
      group,
      version,
      resource: asText(resource.resource) ?? '',
      kind: asText(at(resource, 'responseKind', 'kind')) ?? '',
      namespaced: resource.scope === 'Namespaced',
      verbs: asStrings(resource.verbs).sort(),
      subresources: asRecords(resource.subresources).flatMap((sub) => asText(sub.subresource) ?? []),
      aliases: aliasesOf(resource.singularResource, resource.shortNames),
    }));
    return { group, version, types: entry.freshness === 'Stale' ? undefined : types };
  });
}
