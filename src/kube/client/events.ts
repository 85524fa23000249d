import { hash } from 'node:crypto';
import { escapeLine } from '../../formats/escape.js';
import { hasStatus } from '../errors.js';
import { microTime } from '../leader/lease.js';
import type { Identity } from '../object.js';
import { apiVersionOf, pathOf, type ResourceType } from '../resource-type.js';
import type { KubeWriter } from './client.js';

export interface EventDetails {
  readonly regarding: Identity & { readonly type: ResourceType };
  /** What makes this occurrence distinct. The same object and occurrence give the same name, and so one Event. */
  readonly occurrence: string;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly action: string;
  readonly note: string;
  readonly controller: string;
  readonly instance: string;
  readonly time: number;
}

const EVENTS = { group: 'events.k8s.io', version: 'v1', resource: 'events' };
const LONGEST_NOTE_BYTES = 1024;

function clip(note: string): string {
  const bytes = Buffer.from(note);
  if (bytes.length <= LONGEST_NOTE_BYTES) return note;
  return `${bytes
    .subarray(0, LONGEST_NOTE_BYTES - 3)
    .toString()
    .replace(/\ufffd$/, '')}...`;
}

/** Records an Event beside the object, or in `default` for a cluster-scoped one. Recording it again does nothing. */
export async function recordEvent(writer: KubeWriter, details: EventDetails): Promise<void> {
  const { regarding, occurrence, type, reason, action, note, controller, instance, time } = details;
  const { namespace, name, uid } = regarding;
  // RBAC objects, for one, have names that an Event may not.
  const stem =
    name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 200)
      .replace(/^-|-$/g, '') || 'object';
  try {
    await writer.create(
      pathOf(EVENTS, { namespace: namespace || 'default' }),
      {
        metadata: { name: `${stem}.${hash('sha256', `${uid} ${occurrence}`).slice(0, 16)}` },
        regarding: { apiVersion: apiVersionOf(regarding.type), kind: regarding.type.kind, namespace, name, uid },
        eventTime: microTime(time),
        reportingController: controller,
        reportingInstance: `${controller}-${instance}`.slice(0, 128),
        note: clip(escapeLine(note)),
        type,
        reason,
        action,
      },
      { answerTimeoutMs: 5000 },
    );
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
  }
}
