import type { Api } from './api.js';
import * as ops from './operations.generated.js';
import { gather, type Gathered } from './pages.js';

export const ALL_CONTROLLERS = [
  'GLOBAL_CONTEXT',
  'POLICY_CACHE',
  'RESOURCE_HASH',
  'TTL',
  'UPDATE_REQUEST',
  'TRIGGER',
  'RESULT',
] as const;

const OWNERS = new Map<string, ops.ControllerType>([
  ['context', 'GLOBAL_CONTEXT'],
  ['hash', 'RESOURCE_HASH'],
  ['result', 'RESULT'],
  ['ttl', 'TTL'],
  ['trigger', 'TRIGGER'],
  ['controller/global-context', 'GLOBAL_CONTEXT'],
  ['controller/policy-cache', 'POLICY_CACHE'],
  ['controller/resource-hash', 'RESOURCE_HASH'],
  ['controller/result', 'RESULT'],
  ['controller/ttl', 'TTL'],
  ['controller/update-request', 'UPDATE_REQUEST'],
  ['controller/trigger', 'TRIGGER'],
]);

/** The controller behind a loop's ID, or undefined if that is no such ID. */
export function ownerOf(id: string): ops.ControllerType | undefined {
  return id.includes('/') ? (OWNERS.get(id) ?? OWNERS.get(id.split('/', 1)[0] ?? '')) : undefined;
}

/** These controllers, and then their loops. */
export async function loopsOf(api: Api, types: readonly ops.ControllerType[]): Promise<Gathered<ops.CliLoopFragment>> {
  const children: Partial<Record<ops.ControllerType, () => Promise<Gathered<ops.CliLoopFragment>>>> = {
    GLOBAL_CONTEXT: () => gather(async (page) => (await api.ask(ops.EntryLoopsDocument, page)).globalContextEntries),
    RESOURCE_HASH: () => gather(async (page) => (await api.ask(ops.HashLoopsDocument, page)).hashWatchers),
    RESULT: () => gather(async (page) => (await api.ask(ops.ResultLoopsDocument, page)).resultWatchers),
    TTL: () => gather(async (page) => (await api.ask(ops.TtlLoopsDocument, page)).ttlControllers),
    TRIGGER: () => gather(async (page) => (await api.ask(ops.TriggerLoopsDocument, page)).triggerLoops),
  };
  const { controllers } = await api.ask(ops.ControllersDocument, {});
  const lists = await Promise.all(types.flatMap((type) => children[type]?.() ?? []));
  const items = [...controllers.filter(({ type }) => types.includes(type)), ...lists.flatMap((list) => list.items)];
  const visibility = lists.every((list) => list.visibility === 'FULL') ? 'FULL' : 'PARTIAL';
  return { items, totalCount: items.length, synced: lists.every(({ synced }) => synced), visibility };
}

export function isAiling({ cache }: ops.CliLoopFragment): boolean {
  return cache.state !== 'SYNCED' && cache.state !== 'IDLE';
}

const MAX_DOUBTS = 5;

/** Why an answer from these controllers' caches may be incomplete. Empty if they are all well. */
export async function doubtsAbout(api: Api, types: readonly ops.ControllerType[]): Promise<string[]> {
  const doubts = (await loopsOf(api, types)).items
    .filter((loop) => isAiling(loop) || (loop.stop && loop.cache.state === 'IDLE'))
    .map(({ id, cache: { state, problem } }) =>
      `${id} is ${state === 'IDLE' ? 'stopped' : state.toLowerCase()}. ${problem?.message ?? ''}`.trim(),
    );
  const more = doubts.length - MAX_DOUBTS;
  return more > 0 ? [...doubts.slice(0, MAX_DOUBTS), `${more} more are unwell: see "get loops".`] : doubts;
}
