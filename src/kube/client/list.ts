import { childController } from '../../runtime/abort.js';
import { asText, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import { hasStatus, MalformedResponseError } from '../errors.js';
import { type Identity, resourceVersionOf } from '../object.js';
import { apiVersionOf, pathOf, type ResourceType } from '../resource-type.js';
import type { KubeReader, RequestOptions } from './client.js';
import { ListSplitter } from './framing.js';
import { type HttpResponse, parseJson } from './http.js';
import { ItemGuesser, type ItemVisitor } from './item-guesser.js';

/** Which objects to read, and how. */
export interface Collection {
  readonly type: ResourceType;
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** Ask for `PartialObjectMetadata`, so that no object's body is sent. */
  readonly metadataOnly?: boolean;
  /** If the server has dropped the list's snapshot, go on from a later one. The list is then of no one moment. */
  readonly outlastsSnapshot?: boolean;
  /** Replaces `readJson`. */
  readonly parse?: (text: string) => unknown;
}

const PAGE_SIZE = 500;
/** Items are handed over for this long before other work gets a turn. */
const SLICE_MS = 4;

export function metadataOnlyHeaders(kind: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): { accept: string } {
  return { accept: `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json` };
}

export function collectionRequest(
  { labelSelector, fieldSelector, metadataOnly }: Collection,
  metadataKind: Parameters<typeof metadataOnlyHeaders>[0],
): RequestOptions {
  return { query: { labelSelector, fieldSelector }, headers: metadataOnly ? metadataOnlyHeaders(metadataKind) : {} };
}

/**
 * Reads one consistent list in pages, and hands over each item's bytes as they arrive. The next page is asked for as
 * soon as its token is seen, and waits unread, so no page is held in memory. Resolves to the list's resource version.
 */
export async function listItems(
  reader: KubeReader,
  collection: Collection,
  visitor: ItemVisitor,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { query, headers } = collectionRequest(collection, 'PartialObjectMetadataList');
  const listing = childController(signal);
  const open = (token?: string): Promise<HttpResponse> => {
    const response = reader
      .open(pathOf(collection.type, { namespace: collection.namespace }), {
        query: { ...query, limit: String(PAGE_SIZE), continue: token },
        headers,
        signal: listing.signal,
      })
      .catch((error: unknown) => {
        if (!collection.outlastsSnapshot || !hasStatus(error, 410) || !error.continueToken) throw error;
        return open(error.continueToken);
      });
    response.catch(() => undefined); // Awaited below, unless the page before it fails.
    return response;
  };
  const openAfter = (envelope: unknown): Promise<HttpResponse> | undefined => {
    const token = asText(at(envelope, 'metadata', 'continue'));
    return token === undefined ? undefined : open(token);
  };
  try {
    const slice = new TimeSlice(signal, SLICE_MS);
    for (let page = open(); ;) {
      const splitter = new ListSplitter();
      const items = new ItemGuesser(splitter, visitor);
      let next: Promise<HttpResponse> | undefined;
      for await (const chunk of (await page).body) {
        const hadHead = splitter.head !== undefined;
        items.push(chunk);
        if (splitter.head && !hadHead) next = openAfter(parseJson(splitter.head));
        for (let paced; (paced = visitor.pace?.());) await paced;
        if (slice.isOver) await slice.next();
      }
      items.end();
      const envelope = parseJson(splitter.envelope());
      if (at(envelope, 'items') === undefined) throw new MalformedResponseError('the answer is not a list');
      // A list of custom resources has its metadata after its items.
      next ??= openAfter(envelope);
      if (!next) return resourceVersionOf(envelope);
      page = next;
    }
  } finally {
    listing.abort();
  }
}

/** The collection's present resource version, which takes no list of it. */
export async function presentVersion(
  reader: KubeReader,
  collection: Collection,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { query, headers } = collectionRequest({ ...collection, metadataOnly: true }, 'PartialObjectMetadataList');
  const path = pathOf(collection.type, { namespace: collection.namespace });
  return resourceVersionOf(await reader.get(path, { query: { ...query, limit: '1' }, headers, signal }));
}

export function parseItem({ type, parse }: Collection, item: Buffer): JsonRecord {
  const object = parseJson(item, parse);
  if (!isRecord(object)) throw new MalformedResponseError('a list item is not an object');
  // Items of built-in types come without these two, unlike the same objects from a GET or a watch.
  return object.kind === undefined
    ? Object.assign(object, { apiVersion: apiVersionOf(type), kind: type.kind })
    : object;
}

export function listObjects(
  reader: KubeReader,
  collection: Collection,
  visit: (object: JsonRecord) => void,
  signal?: AbortSignal,
): Promise<string | undefined> {
  return listItems(reader, collection, { visit: (item) => visit(parseItem(collection, item)) }, signal);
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
