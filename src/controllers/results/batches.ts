import { JsonText } from '../../engine/evaluation/protocol.js';
import type { KubeReader } from '../../kube/client/client.js';
import { type Collection, listItems } from '../../kube/client/list.js';
import type { JsonRecord } from '../../runtime/json.js';

const BATCH = { objects: 100, characters: 2 ** 19 };
/** One is being judged while the next is sent and a third is read. */
const BATCHES_AT_ONCE = 3;

/** The texts of objects, as a scan's `objects`. */
export const asScanned = (texts: readonly string[]): readonly JsonRecord[] =>
  new JsonText(`[${texts.join()}]`) as unknown as JsonRecord[];

export const isFullBatch = (objects: number, characters: number): boolean =>
  objects >= BATCH.objects || characters >= BATCH.characters;

/**
 * Hands a collection to `judge` as unparsed texts, and reads no faster than that works. A list that takes longer than the
 * API server keeps its snapshot goes on from a later one.
 */
export async function listInBatches(
  reader: KubeReader,
  collection: Collection,
  judge: (texts: readonly string[]) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const underWay: Promise<void>[] = [];
  let batch: string[] = [];
  let characters = 0;
  const flush = (): void => {
    if (batch.length === 0) return;
    const judged = judge(batch);
    judged.catch(() => undefined); // Awaited below.
    underWay.push(judged);
    [batch, characters] = [[], 0];
  };
  const visit = (item: Buffer): void => {
    characters += item.length;
    if (isFullBatch(batch.push(item.toString()), characters)) flush();
  };
  const pace = (): Promise<void> | undefined => (underWay.length >= BATCHES_AT_ONCE ? underWay.shift() : undefined);
  try {
    await listItems(reader, { ...collection, outlastsSnapshot: true }, { visit, pace }, signal);
    flush();
    await Promise.all(underWay);
  } finally {
    await Promise.allSettled(underWay);
  }
}
