import { resourceVersionOf } from '../../kube/object.js';
import { asNumber, asRecords, asText, asTime, at, type JsonRecord } from '../../runtime/json.js';
import { generateLabel } from '../plan/ownership.js';
import { textAt } from '../values/record.js';

/** A point in the cluster's history. Times have whole seconds, so a resource version orders what shares a second. */
export interface Moment {
  readonly time: number;
  readonly version: string;
}

/** When an object was written, as far as its `managedFields` tell. 0 means never. */
export interface Authorship {
  readonly createdAt: number;
  /** By anyone but a background controller, and not through a subresource. */
  readonly changedAt: number;
  /** By kygraph's or Kyverno's background work. */
  readonly processedAt: number;
  /** By anyone, through the status subresource. */
  readonly statusChangedAt: number;
  /** Its replicas were last set through the scale subresource. */
  readonly isScaled: boolean;
}

const BACKGROUND_MANAGERS = ['kygraph', 'kyverno-generate', 'background-controller'];

/** Whether an entry of `managedFields` is that of kygraph or of Kyverno's background controller. */
export const isBackgroundManager = (entry: JsonRecord): boolean =>
  BACKGROUND_MANAGERS.includes(textAt(entry, 'manager'));

export function authorshipOf(object: JsonRecord): Authorship {
  const createdAt = asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0;
  let changedAt = generateLabel(object, 'policy-name') === '' ? createdAt : 0;
  let [processedAt, statusChangedAt, isScaled] = [0, 0, false];
  for (const entry of asRecords(at(object, 'metadata', 'managedFields'))) {
    const time = asTime(entry.time) ?? 0;
    if (entry.subresource === 'status') statusChangedAt = Math.max(statusChangedAt, time);
    isScaled ||= entry.subresource === 'scale';
    if (entry.subresource) continue;
    if (isBackgroundManager(entry)) processedAt = Math.max(processedAt, time);
    else changedAt = Math.max(changedAt, time);
  }
  return { createdAt, changedAt, processedAt, statusChangedAt, isScaled };
}

/**
 * One generation of a policy's spec. Only the generation takes part in a comparison, so a cache keeps the revision
 * that it saw first, and a write to the policy's status or labels does not move the moment of its last edit.
 */
export class Revision {
  readonly generation: number;
  readonly #created: Moment;
  readonly #edited: Moment;
  readonly #editor: string | undefined;

  constructor(policy: JsonRecord) {
    this.generation = asNumber(at(policy, 'metadata', 'generation')) ?? 1;
    const version = resourceVersionOf(policy) ?? '';
    const time = asTime(at(policy, 'metadata', 'creationTimestamp')) ?? 0;
    const editors = asRecords(at(policy, 'metadata', 'managedFields')).filter((entry) =>
      at(entry, 'fieldsV1', 'f:spec'),
    );
    const times = editors.map((entry) => asTime(entry.time) ?? 0);
    const edits = this.generation > 1 ? times : [];
    const latest = editors.filter((_, index) => times[index] === Math.max(...times));
    this.#editor = latest.length === 1 ? asText(latest[0]?.manager) : undefined;
    this.#created = { time, version };
    this.#edited = { time: Math.max(time, ...edits), version };
  }

  /** The version is that of the policy as it was read, and so may be later than the time. */
  get created(): Moment {
    return this.#created;
  }

  /** The field manager that last wrote the spec, unless two did in one second. */
  get editor(): string | undefined {
    return this.#editor;
  }

  get edited(): Moment {
    return this.#edited;
  }
}
