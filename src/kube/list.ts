import { setImmediate as nextTurn } from 'node:timers/promises';
import type { KubeReader, RequestOptions } from './client.js';
import { MalformedResponseError } from './errors.js';
import { ListSplitter } from './framing.js';
import { parseJson } from './http.js';
import { asText, at, isRecord, type JsonRecord } from './json.js';
import { type Identity, resourceVersionOf } from './object.js';
import { apiVersionOf, pathOf, type ResourceType } from './resource-type.js';

/** Which objects to read, and how. */
export interface Collection {
  readonly type: ResourceType;
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** Ask for `PartialObjectMetadata`, so that no object's body is sent. */
  readonly metadataOnly?: boolean;
  /** Replaces `JSON.parse`, for a consumer that cannot have numbers rounded. */
  readonly parse?: (text: string) => unknown;
}

interface Page {
  readonly items: readonly Buffer[];
  readonly resourceVersion: string | undefined;
  readonly next: string | undefined;
}

const PAGE_SIZE = 500;
/** Items are handed over for this long before other work gets a turn. */
const SLICE_MS = 4;

export function collectionRequest(collection: Collection, metadataKind: string): RequestOptions {
  const { labelSelector, fieldSelector, metadataOnly } = collection;
  return {
    query: { labelSelector, fieldSelector },
    headers: metadataOnly ? { accept: `application/json;as=${metadataKind};g=meta.k8s.io;v=v1,application/json` } : {},
  };
}

async function fetchPage(
  reader: KubeReader,
  collection: Collection,
  token?: string,
  signal?: AbortSignal,
): Promise<Page> {
  const { query, headers } = collectionRequest(collection, 'PartialObjectMetadataList');
  const response = await reader.open(pathOf(collection.type, { namespace: collection.namespace }), {
    query: { ...query, limit: String(PAGE_SIZE), continue: token },
    headers,
    signal,
  });
  const splitter = new ListSplitter();
  for await (const chunk of response.body) splitter.push(chunk);
  const envelope = parseJson(splitter.envelope());
  if (at(envelope, 'items') === undefined) throw new MalformedResponseError('the answer is not a list');
  return {
    items: splitter.items,
    resourceVersion: resourceVersionOf(envelope),
    next: asText(at(envelope, 'metadata', 'continue')),
  };
}

/**
 * Reads one consistent list in pages, fetching the next page while this one is visited.
 * Resolves to the list's resource version.
 */
export async function listObjects(
  reader: KubeReader,
  collection: Collection,
  visit: (object: JsonRecord) => void,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const apiVersion = apiVersionOf(collection.type);
  let page = await fetchPage(reader, collection, undefined, signal);
  for (;;) {
    const next = page.next === undefined ? undefined : fetchPage(reader, collection, page.next, signal);
    next?.catch(() => undefined); // Awaited below, unless a visit throws first.
    let sliceEnd = 0;
    for (const item of page.items) {
      if (performance.now() > sliceEnd) {
        await nextTurn();
        signal?.throwIfAborted();
        sliceEnd = performance.now() + SLICE_MS;
      }
      const object = parseJson(item, collection.parse);
      if (!isRecord(object)) throw new MalformedResponseError('a list item is not an object');
      // Items of built-in types come without these two, unlike the same objects from a GET or a watch.
      visit(object.kind === undefined ? Object.assign(object, { apiVersion, kind: collection.type.kind }) : object);
    }
    if (!next) return page.resourceVersion;
    page = await next;
  }
}

/** The object as it is now. A list by name is used so that `list` is the only verb that a reader needs. */
export async function findLive(
  reader: KubeReader,
  collection: Pick<Collection, 'type' | 'metadataOnly'>,
  { namespace, name }: Pick<Identity, 'namespace' | 'name'>,
  signal?: AbortSignal,
): Promise<JsonRecord | undefined> {
  let found: JsonRecord | undefined;
  const fieldSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  await listObjects(reader, { ...collection, namespace, fieldSelector }, (object) => (found = object), signal);
  return found;
}
