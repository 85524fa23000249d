import { type Api, ApiFailure } from '../api/api.js';
import type { ObjectName } from '../api/objects.js';
import { moment } from '../output/time.js';
import type { Session } from '../session.js';
import { aboutObjectNamed, type Past, printEvents, readHistory, tellLimits } from './history.js';

const EVENTS_SHOWN = 20;

/** What history has on an object that is not there. Undefined if it has nothing, or there is none. */
export async function pastOf(api: Api, object: ObjectName): Promise<Past | undefined> {
  const past = await readHistory(api, aboutObjectNamed(object, api), EVENTS_SHOWN).catch((error: unknown) => {
    if (!(error instanceof ApiFailure)) throw error;
  });
  return past?.nodes.some(({ type }) => type !== 'GAP') ? past : undefined;
}

export function describePast(session: Session, past: Past): void {
  const last = past.nodes.findLast(({ type }) => /GENERATED|CREATED|DELETED/.test(type));
  const how = last?.type.endsWith('DELETED')
    ? `${moment(last.at)}${last.actor ? `, ${last.actor}` : ''}: ${last.summary}${last.inferred ? ' This is inferred.' : ''}`
    : 'No deletion of it is recorded.';
  session.out.paragraph(`It is not there now. ${how}`);
  session.out.line();
  printEvents(session, past.nodes);
  tellLimits(session, past);
}
