import {
  type ApiCallSource,
  type Projection,
  type ResourceSource,
  targetOf,
} from '../controllers/global-context/definition.js';
import { ContextEntry, contextEntryId } from '../controllers/global-context/entry.js';
import type { Loader } from '../controllers/global-context/loader.js';
import { type CachedObject, ResourceLoader } from '../controllers/global-context/resource-loader.js';
import type { LoopState } from '../controllers/supervisor.js';
import { jsonSize } from '../kube/json.js';
import { InvalidSelectorError, type LabelSelector, matchesLabels, parseLabelSelector } from '../kube/label-selector.js';
import { labelsOf } from '../kube/object.js';
import { resourceName } from '../kube/resource-type.js';
import { type Page, type PageArgs, paginate } from './connection.js';
import type { Context } from './context.js';
import { findLoop, KYGRAPH_GROUP, pageOfLoops } from './control-loops.js';
import { codedError } from './errors.js';
import { countOf, type Maybe, where } from './filter.js';
import { countObjects, objectsAfter } from './indexed-objects.js';

export { targetOf };
export type { ApiCallSource, CachedObject, Projection, ResourceSource };
export type EntryState = LoopState<ContextEntry>;

export const MAX_VALUE_BYTES = 8 * 2 ** 20;

export interface EntryData {
  readonly entry: ContextEntry;
  readonly loader: Loader;
  readonly refreshedAt: number;
}

export const isEntryState = (state: LoopState): state is EntryState => state.loop instanceof ContextEntry;

export async function findEntry(context: Context, name: string): Promise<EntryState | null> {
  const state = await findLoop(context, contextEntryId(name));
  return state && isEntryState(state) ? state : null;
}

export function listEntries(context: Context, args: PageArgs): Promise<Page<EntryState>> {
  return pageOfLoops(context, 'GLOBAL_CONTEXT', context.service.controllers.globalContext.entries, args);
}

/** A projection can reach any part of the source, so the right must cover all of it. */
export function mayReadData({ viewer }: Context, { definition: { name, source } }: ContextEntry): Promise<boolean> {
  return source?.kind === 'resource'
    ? viewer.sees({ type: source, namespace: source.namespace ?? '' })
    : viewer.can({ verb: 'get', group: KYGRAPH_GROUP, resource: 'contextdata', name });
}

export async function readData(context: Context, entry: ContextEntry): Promise<EntryData | null> {
  if (!(await mayReadData(context, entry))) {
    const { source } = entry.definition;
    const right =
      source?.kind === 'resource'
        ? `list on ${resourceName(source)} over its whole source`
        : `get on contextdata.${KYGRAPH_GROUP}`;
    throw codedError('FORBIDDEN', `To read this entry's data you need ${right}.`);
  }
  const { loader } = entry;
  return loader?.refreshedAt === undefined ? null : { entry, loader, refreshedAt: loader.refreshedAt };
}

export function readValue({ entry, loader }: EntryData, projection: Maybe<string>): unknown {
  let value = loader.value();
  if (typeof projection === 'string') {
    const result = entry.projections.evaluate(projection, value);
    if (!result) {
      const declared = entry.definition.projections.map(({ name }) => name).join(', ') || 'none';
      throw codedError('BAD_USER_INPUT', `The entry declares no projection "${projection}" (it has: ${declared}).`);
    }
    if ('problem' in result) throw codedError('UNAVAILABLE', result.problem.message);
    value = result.value;
  }
  if (isTooLarge(value)) {
    throw codedError(
      'TOO_LARGE',
      `The value is over ${MAX_VALUE_BYTES / 2 ** 20} MiB, or is nested too deeply. Read a projection, or page through \`objects\`.`,
    );
  }
  return value;
}

/** Values do not change, so each is measured once however often it is asked for. */
const verdicts = new WeakMap<object, boolean>();

function isTooLarge(value: unknown): boolean {
  const key = typeof value === 'object' && value !== null ? value : {};
  const verdict = verdicts.get(key) ?? jsonSize(value, MAX_VALUE_BYTES) > MAX_VALUE_BYTES;
  verdicts.set(key, verdict);
  return verdict;
}

export interface ObjectArgs extends PageArgs {
  readonly namespace?: Maybe<string>;
  readonly labelSelector?: Maybe<string>;
}

export function listObjects({ entry, loader }: EntryData, args: ObjectArgs): Page<CachedObject> | null {
  if (!(loader instanceof ResourceLoader)) return null;
  const selector = readSelector(args.labelSelector ?? '');
  const slice = {
    index: loader.index,
    namespaces: typeof args.namespace === 'string' ? [args.namespace] : loader.index.namespaces(),
  };
  const matches = ({ object }: CachedObject): boolean => matchesLabels(selector, labelsOf(object));
  return paginate(args, {
    format: { list: entry.id, shape: { namespace: '', name: '', uid: '' } },
    positionOf: ({ namespace, name, uid }) => ({ namespace, name, uid }),
    after: (position) => where(objectsAfter(slice, position), matches),
    count: () => (selector.length === 0 ? countObjects(slice) : countOf(where(objectsAfter(slice), matches))),
    synced: loader.status.current.state === 'SYNCED',
  });
}

function readSelector(text: string): LabelSelector {
  try {
    return parseLabelSelector(text);
  } catch (error) {
    throw error instanceof InvalidSelectorError
      ? codedError('BAD_USER_INPUT', `In \`labelSelector\`, ${error.message}.`)
      : error;
  }
}
