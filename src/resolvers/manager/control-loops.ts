import { GLOBAL_CONTEXT_ENTRIES } from '../../controllers/global-context/definition.js';
import type { Controllers } from '../../controllers/manager/controllers.js';
import type { Stop } from '../../controllers/manager/loop-commands.js';
import { CONTROLLER_TYPES, controllerId, type ControllerType, type Loop } from '../../controllers/manager/loop.js';
import type { LoopState } from '../../controllers/manager/supervisor.js';
import { TriggerLoop } from '../../controllers/triggers/loop.js';
import { POLICY_KINDS } from '../../engine/policy/policy.js';
import { type Page, type PageArgs, paginateArray } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { missing } from '../common/errors.js';
import { type Maybe, oneOf } from '../common/filter.js';
import { KYGRAPH_GROUP, type Scope } from '../common/viewer.js';
import { type Extent, visibilityOf } from '../common/visibility.js';
import { type Feed, openFeed } from '../feed/feed.js';

export { CONTROLLER_TYPES };
export type { ControllerType, Loop, LoopState, Stop };

export interface ControlLoopFilter {
  readonly ids?: Maybe<readonly string[]>;
  readonly controllerTypes?: Maybe<readonly ControllerType[]>;
}

const OWNERS = new Map<string, ControllerType>([
  ['context', 'GLOBAL_CONTEXT'],
  ['hash', 'RESOURCE_HASH'],
  ['result', 'RESULT'],
  ['ttl', 'TTL'],
  ['trigger', 'TRIGGER'],
]);

/** An entry or a policy is an object in the cluster. Other loops tell no more than discovery tells any user. */
function scopeOf({ loop }: LoopState): Scope | undefined {
  if (loop instanceof TriggerLoop) return { type: loop.policyKind, namespace: loop.namespace };
  return loop.role === 'child' && loop.controller === 'GLOBAL_CONTEXT'
    ? { type: { ...GLOBAL_CONTEXT_ENTRIES, redacted: true }, namespace: '' }
    : undefined;
}

/** What `scopeOf` can give for the loops of a controller. */
function extentsOf({ cluster, triggers }: Controllers, controller: ControllerType): Extent[] {
  if (controller === 'GLOBAL_CONTEXT')
    return [{ type: { ...GLOBAL_CONTEXT_ENTRIES, redacted: true }, namespaced: false }];
  if (controller !== 'TRIGGER' || !triggers) return [];
  return POLICY_KINDS.filter(({ family }) => ['classic', 'Generating', 'Mutating'].includes(family))
    .flatMap((kind) => cluster.discovery.catalog?.find(kind) ?? [])
    .map((type) => ({ type, namespaced: type.namespaced }));
}

/** Whether a controller's own cache, which decides what children it has, is current. A stop does not change this. */
export function isControllerSynced(controllers: Controllers, type: ControllerType): boolean {
  if ((type === 'TRIGGER' && !controllers.triggers) || (type === 'RESULT' && !controllers.results)) return true;
  return controllers.supervisor.states.get(controllerId(type))?.loop.status.current.state === 'SYNCED';
}

export function listControllers({ service }: Context): LoopState[] {
  return CONTROLLER_TYPES.flatMap((type) => service.controllers.supervisor.states.get(controllerId(type)) ?? []);
}

export async function findLoop({ service: { controllers }, viewer }: Context, id: string): Promise<LoopState | null> {
  const state = controllers.supervisor.states.get(id);
  if (state && (await viewer.visible([state], scopeOf)).length > 0) return state;
  const owner = OWNERS.get(id.split('/', 1)[0] ?? '');
  return missing(!owner || isControllerSynced(controllers, owner), 'control loops');
}

/** `states` must be in order of name. */
export async function pageOfLoops<L extends Loop>(
  { service, viewer }: Context,
  type: ControllerType,
  states: readonly LoopState<L>[],
  args: PageArgs,
): Promise<Page<LoopState<L>>> {
  return paginateArray(args, await viewer.visible(states, scopeOf), {
    format: { list: type, shape: { name: '' } },
    positionOf: ({ loop }) => ({ name: loop.name }),
    synced: isControllerSynced(service.controllers, type),
    visibility: () => visibilityOf(viewer, extentsOf(service.controllers, type)),
  });
}

/** A role can name single loops, by ID, in `resourceNames`. */
export function mayControl({ viewer }: Context, verb: 'stop' | 'requeue', loopId: string): Promise<boolean> {
  return viewer.can({ verb, group: KYGRAPH_GROUP, resource: 'controlloops', name: loopId });
}

/** A stop as one loop shows it. */
export interface StopView {
  readonly stop: Stop;
  readonly shownOn: LoopState;
}

export function stoppedLoop({ service }: Context, { stop, shownOn }: StopView): LoopState {
  return stop.loopId === shownOn.loop.id
    ? shownOn
    : (service.controllers.supervisor.states.get(stop.loopId) ?? shownOn);
}

export async function stopDetail(
  context: Context,
  { stop }: StopView,
  field: 'requestedBy' | 'reason',
): Promise<Maybe<string>> {
  return (await mayControl(context, 'stop', stop.loopId)) ? stop[field] : null;
}

export function subscribeToLoops(
  context: Context,
  filter: Maybe<ControlLoopFilter>,
  snapshot: boolean,
): Feed<LoopState> {
  const { controllers } = context.service;
  const { states } = controllers.supervisor;
  const id = oneOf(filter?.ids);
  const type = oneOf(filter?.controllerTypes);
  const ownerOf = (loopId: string): ControllerType | undefined =>
    CONTROLLER_TYPES.find((owner) => controllerId(owner) === loopId) ?? OWNERS.get(loopId.split('/', 1)[0] ?? '');
  const owners = CONTROLLER_TYPES.filter(type).filter(oneOf(filter?.ids?.map(ownerOf)));
  return openFeed(context, snapshot, {
    values: () => states.values(),
    matches: ({ loop }) => id(loop.id) && type(loop.controller),
    keyOf: ({ loop }) => loop.id,
    scopeOf,
    // The set of loops is what is being followed. Each loop's own state is in its node.
    synced: () => owners.every((owner) => isControllerSynced(controllers, owner)),
    visibility: async () => {
      const extents = owners.flatMap((owner) => extentsOf(controllers, owner));
      // The controllers themselves are for everyone to see.
      return (await visibilityOf(context.viewer, extents)) === 'FULL' ? 'FULL' : 'PARTIAL';
    },
    listen: (sink, signal) => {
      states.changes.on(sink.change, signal);
      pokeOnStatus(controllers, sink.poke, signal);
    },
  });
}

/** Calls `poke` whenever any cache may have changed state. */
export function pokeOnStatus({ supervisor }: Controllers, poke: () => void, signal: AbortSignal): void {
  supervisor.states.changes.on(poke, signal);
  // A stopped controller shows IDLE whatever its own cache does.
  for (const type of CONTROLLER_TYPES) supervisor.states.get(controllerId(type))?.loop.status.changed.on(poke, signal);
}
