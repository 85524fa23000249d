import type { Stop } from '../manager/loop-commands.js';
import { isResumeOf, type LoopRecord, MAX_RESUMES } from './state-format.js';

/** What a replica goes by: the stored records, and the stops that it has seen stored and has not seen resumed. */
export interface KnownState {
  readonly records: ReadonlyMap<string, LoopRecord>;
  /** In force, but missing from the ConfigMap. */
  readonly unstored: readonly Stop[];
  /** The resumes already taken into account, which cannot lift a stop that has come back since, as from a backup. */
  readonly resumes: ReadonlySet<string>;
}

/** What is known once this version of the ConfigMap has been seen. */
export function learn(
  known: KnownState | undefined,
  stored: ReadonlyMap<string, LoopRecord>,
  resumes: readonly string[],
): KnownState {
  const fresh = resumes.filter((resume) => !known?.resumes.has(resume));
  const unstored = [...(known?.records.values() ?? [])].flatMap(({ id, stop }) =>
    stop && !stored.get(id)?.stop && !fresh.some(isResumeOf(stop)) ? [stop] : [],
  );
  const records = new Map(stored);
  for (const stop of unstored)
    records.set(stop.loopId, { id: stop.loopId, stop, requeue: stored.get(stop.loopId)?.requeue });
  return { records, unstored, resumes: new Set([...(known?.resumes ?? []), ...fresh].slice(-2 * MAX_RESUMES)) };
}
