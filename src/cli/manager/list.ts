import { ALL_CONTROLLERS, loopsOf, ownerOf } from '../api/loops.js';
import * as ops from '../api/operations.generated.js';
import type { Listing } from '../commands/listing.js';
import { type Span, state, toned } from '../output/text.js';
import { age, relative } from '../output/time.js';

export function loopState({ cache, stop }: ops.CliLoopFragment): Span {
  if (stop) return toned('warn', stop.acknowledged ? 'stopped' : 'stopping');
  return state(cache.state, { SYNCED: 'good', STALE: 'warn', LOADING: 'warn', FAILED: 'bad', IDLE: 'faint' });
}

export function describeStop({ id, stop }: ops.CliLoopFragment): string | undefined {
  if (!stop) return undefined;
  const by = stop.requestedBy ? ` by ${stop.requestedBy}` : '';
  const what = stop.loop.id === id ? 'Stopped' : `${stop.loop.id} was stopped`;
  return `${what} ${relative(stop.requestedAt)}${by}${stop.reason ? `: ${stop.reason}` : '.'}`;
}

export const loopNote = (loop: ops.CliLoopFragment): string | undefined =>
  [describeStop(loop), loop.cache.problem?.message].filter(Boolean).join(' ') || undefined;

const ownersOf = (ids: readonly string[] = []): readonly ops.ControllerType[] =>
  ALL_CONTROLLERS.filter((type) => ids.length === 0 || ids.some((id) => ownerOf(id) === type));

export const loops: Listing<ops.CliLoopFragment, unknown> = {
  plural: 'loops',
  namespaced: false,
  needs: ownersOf,
  namesOf: ({ id }) => [{ name: id }],
  columns: [
    { title: 'ID', cell: ({ id }) => id },
    { title: 'STATE', cell: loopState },
    { title: 'SINCE', cell: ({ cache }) => age(cache.since) },
    { title: 'CODE', cell: ({ cache }) => cache.problem?.code, wide: true },
    { title: 'NOTE', cell: loopNote },
  ],
  read: (api, { names }) => loopsOf(api, ownersOf(names)),
  follow: (api, { names }, snapshot) => api.follow(ops.LoopEventsDocument, { filter: { ids: names }, snapshot }),
};
