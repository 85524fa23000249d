import { annotationsOf } from '../../kube/object.js';
import type { JsonRecord } from '../../runtime/json.js';
import { eventId, eventOfAdmission } from '../match/admission-event.js';
import type { EngineReader } from '../reader.js';
import { textAt, withValueAt } from '../values/record.js';
import { OWN_REQUEST_PREFIX } from './request-annotations.js';
import type { RequestDetails } from './request.js';

/* The record that a target keeps of the requests whose mutation must not be made twice: `REQUEST[:EVENT],…`. */

export const APPLIED_ANNOTATION = 'kygraph.dev/applied-requests';
/** Finished requests are kept too, since kygraph can file one again after a crash. */
const REMEMBERED_REQUESTS = 32;

/** One request's entry. */
export interface Application {
  /** The uid of a request of Kyverno's. kygraph names its own after their event, so those go by name. */
  readonly request: string;
  /** See `eventId`. Empty if no event set the request off. */
  readonly event: string;
}

export function applicationOf({
  name,
  uid,
  type,
  policyKey,
  top,
  admission,
  annotations,
}: RequestDetails): Application {
  if (annotations) return { request: name, event: annotations.event };
  const requestType = type === 'cel-mutate' ? type : 'mutate';
  const event = eventOfAdmission(admission);
  return { request: uid || name, event: event ? eventId({ requestType, policyKey, rule: top.rule }, event) : '' };
}

function applicationsOn(target: JsonRecord): Application[] {
  return textAt(annotationsOf(target), APPLIED_ANNOTATION)
    .split(',')
    .filter(Boolean)
    .map((entry) => {
      const [request = '', event = ''] = entry.split(':');
      return { request, event };
    });
}

const isOwn = ({ request }: Application): boolean => request.startsWith(OWN_REQUEST_PREFIX);

/** Two of the webhook's requests for one event are two writes: the first may have been refused, or changed nothing. */
export function isApplied(target: JsonRecord, wanted: Application): boolean {
  return applicationsOn(target).some(
    (made) =>
      made.request === wanted.request ||
      (made.event !== '' && made.event === wanted.event && isOwn(made) !== isOwn(wanted)),
  );
}

export async function withApplication(
  target: JsonRecord,
  application: Application,
  isUnfinished: EngineReader['isUnfinished'],
): Promise<JsonRecord> {
  const all = [...applicationsOn(target), application];
  const kept = await Promise.all(
    all.map(async ({ request }, index) => index >= all.length - REMEMBERED_REQUESTS || isUnfinished?.(request)),
  );
  const entries = all
    .filter((_, index) => kept[index])
    .map(({ request, event }) => (event ? `${request}:${event}` : request));
  return withValueAt(target, ['metadata', 'annotations', APPLIED_ANNOTATION], entries.join());
}
