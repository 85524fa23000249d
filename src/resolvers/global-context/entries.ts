import {
  type ApiCallSource,
  apiPathOf,
  type Projection,
  type ResourceSource,
  targetOf,
} from '../../controllers/global-context/definition.js';
import { ContextEntry, contextEntryId } from '../../controllers/global-context/entry.js';
import type { Loader } from '../../controllers/global-context/loader.js';
import { type CachedObject, ResourceLoader } from '../../controllers/global-context/resource-loader.js';
import type { LoopState } from '../../controllers/manager/supervisor.js';
import { actionOfGet } from '../../kube/access/request-action.js';
import {
  InvalidSelectorError,
  type LabelSelector,
  matchesLabels,
  parseLabelSelector,
} from '../../kube/label-selector.js';
import { labelsOf } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import { jsonSize } from '../../runtime/json.js';
import { type Page, type PageArgs, paginate } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import { countOf, type Maybe, where } from '../common/filter.js';
import { countObjects, objectsAfter } from '../common/indexed-objects.js';
import { KYGRAPH_GROUP } from '../common/viewer.js';
import { fullyVisible } from '../common/visibility.js';
import { findLoop, pageOfLoops } from '../manager/control-loops.js';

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

/** The right that the caller lacks, if any. A projection can reach any part of the source, so it must cover all of it. */
async function missingRight({ viewer }: Context, { definition }: ContextEntry): Promise<string | undefined> {
  const { name, source } = definition;
  if (source?.kind === 'resource') {
    const sees = await viewer.sees({ type: source, namespace: source.namespace ?? '' });
    return sees ? undefined : `list on ${resourceName(source)} over its whole source`;
  }
  if (!(await viewer.can({ verb: 'get', group: KYGRAPH_GROUP, resource: 'contextdata', name })))
    return `get on contextdata.${KYGRAPH_GROUP}`;
  // Only a GET of the API server is made with kygraph's rights, which may be wider than the caller's.
  if (source?.urlPath === undefined || source.method !== 'GET') return undefined;
  const mayRead = await viewer.can(actionOfGet(apiPathOf(source.urlPath)));
  return mayRead ? undefined : `the right to read ${targetOf(source)} from the API server yourself`;
}

export async function mayReadData(context: Context, entry: ContextEntry): Promise<boolean> {
  return (await missingRight(context, entry)) === undefined;
}

export async function readData(context: Context, entry: ContextEntry): Promise<EntryData | null> {
  const right = await missingRight(context, entry);
  if (right) throw codedError('FORBIDDEN', `To read this entry's data you need ${right}.`);
  const { loader } = entry;
  return loader?.refreshedAt === undefined ? null : { entry, loader, refreshedAt: loader.refreshedAt };
}

export async function readValue(
  { service }: Context,
  { entry, loader }: EntryData,
  projection: Maybe<string>,
): Promise<unknown> {
  let value = loader.value();
  if (typeof projection === 'string') {
    const result = await entry.projections.evaluate(service.controllers.evaluator, projection, value);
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
    visibility: fullyVisible,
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
