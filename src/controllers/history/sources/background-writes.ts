import { isBackgroundManager } from '../../../engine/policy/authorship.js';
import { asRecords, asTime, at, type JsonRecord } from '../../../runtime/json.js';
import { FIELD_MANAGER } from '../../update-request/background-account.js';
import type { SourceContext } from '../context.js';
import { actorOf, KYGRAPH } from '../subjects.js';

/** What an object's `managedFields` show of kygraph's and Kyverno's background work on it. */
export interface BackgroundWrites {
  /** Whichever wrote last. Undefined if neither has. */
  readonly actor: string | undefined;
  readonly time: number;
  /** Grows with the fields that they own. */
  readonly extent: number;
  /** When anybody else last wrote, or 0. */
  readonly othersTime: number;
}

export function backgroundWritesOf(object: JsonRecord): BackgroundWrites {
  let [actor, time, extent, othersTime] = [undefined as string | undefined, 0, 0, 0];
  for (const entry of asRecords(at(object, 'metadata', 'managedFields'))) {
    const written = asTime(entry.time) ?? 0;
    if (!isBackgroundManager(entry)) othersTime = Math.max(othersTime, written);
    else {
      extent += JSON.stringify(entry.fieldsV1 ?? '').length;
      if (written >= time) [time, actor] = [written, entry.manager === FIELD_MANAGER ? KYGRAPH : actorOf('background')];
    }
  }
  return { actor, time, extent, othersTime };
}

/** Times have whole seconds, so a write may show only in the fields that it took back, or in that nobody else writes. */
export const isBackgroundWrite = (before: BackgroundWrites, after: BackgroundWrites): boolean =>
  after.time > before.time ||
  after.extent > before.extent ||
  (after.othersTime === 0 && after.extent === before.extent);

/** Whoever processes update requests now. */
export const backgroundActor = ({ writers }: SourceContext): string | undefined =>
  ({ THIS_SERVICE: KYGRAPH, KYVERNO: actorOf('background'), NONE: undefined, UNKNOWN: undefined })[
    writers.of('UPDATE_REQUEST')
  ];
