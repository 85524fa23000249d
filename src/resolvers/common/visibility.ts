import type { Maybe } from './filter.js';
import type { SeenType, Viewer } from './viewer.js';

/**
 * How much of an answer the caller's rights let them see. It follows from their rights and their question, and never
 * from what is hidden, so it does not tell whether anything is.
 */
export type Visibility = 'FULL' | 'PARTIAL' | 'NONE';

/** One type of object that an answer is drawn from. */
export interface Extent {
  readonly type: SeenType;
  readonly namespaced: boolean;
  /** Those that the question names, with the empty string for cluster scope. By default, everywhere. */
  readonly namespaces?: Maybe<readonly string[]>;
  /** Where there are objects now. With this, a caller who may see none of them is told NONE, and not PARTIAL. */
  readonly occupied?: () => readonly string[];
}

/** A longer list counts as everywhere, so that a question cannot ask for any number of access reviews. */
const MAX_NAMESPACES_REVIEWED = 20;
const EVERY_TYPE = { group: '*', resource: '*' };

export const fullyVisible = (): Promise<Visibility> => Promise.resolve('FULL');

export async function visibilityOf(viewer: Viewer, extents: readonly Extent[]): Promise<Visibility> {
  if (extents.length > 1 && (await viewer.sees({ type: EVERY_TYPE, namespace: '' }))) return 'FULL';
  let whole: Visibility | undefined;
  for (const extent of extents) {
    const part = await visibilityOfOne(viewer, extent);
    if (part === 'PARTIAL' || (part && whole && part !== whole)) return 'PARTIAL';
    whole ??= part;
  }
  return whole ?? 'FULL';
}

/** Undefined if the question leaves out all objects of the type. */
async function visibilityOfOne(viewer: Viewer, extent: Extent): Promise<Visibility | undefined> {
  const { type, namespaced, namespaces, occupied } = extent;
  const named = namespaces?.filter((namespace) => namespaced === (namespace !== ''));
  if (named?.length === 0) return undefined;
  if (await viewer.sees({ type, namespace: '' })) return 'FULL';
  if (!namespaced) return 'NONE';
  if (named && named.length <= MAX_NAMESPACES_REVIEWED) {
    const { length } = await viewer.namespacesSeen(type, named);
    return length === named.length ? 'FULL' : length > 0 ? 'PARTIAL' : 'NONE';
  }
  return !occupied || (await viewer.namespacesSeen(type, occupied())).length > 0 ? 'PARTIAL' : 'NONE';
}
