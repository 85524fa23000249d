import { type EventDetails, recordEvent } from '../../kube/client/events.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasStatus, isNamespaceTerminating } from '../../kube/errors.js';
import { problemOf } from '../../kube/problem.js';
import { resourceName } from '../../kube/resource-type.js';
import { retry } from '../../runtime/retry.js';
import type { LoopName, WriteGate } from './write-gate.js';

const ATTEMPTS = 5;
const BACKOFF = { firstMs: 500, longestMs: 750 };
const MAX_UNDER_WAY = 200;

/** Records Events about writes that have been made. It holds up no caller, and logs each Event that it gives up on. */
export class EventRecorder {
  #underWay = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly writeGate: WriteGate,
    private readonly source: Pick<EventDetails, 'controller' | 'instance'>,
  ) {}

  record(loop: LoopName, event: Omit<EventDetails, 'controller' | 'instance' | 'time'>): void {
    const { clock, log } = this.cluster;
    const { type, namespace, name, uid } = event.regarding;
    const fields = { resource: resourceName(type), namespace, name, uid };
    if (this.#underWay >= MAX_UNDER_WAY) return log.warn(fields, 'No Event is recorded: too many are unanswered.');
    const details = { ...event, ...this.source, time: clock.now() };
    const onFailure = (error: unknown, failures: number): void => {
      if (failures >= ATTEMPTS || hasStatus(error, 403, 404)) throw error;
    };
    this.#underWay++;
    void this.writeGate
      .write(loop, (_, { recorder }) =>
        retry(() => recordEvent(recorder, details), { clock, backoff: BACKOFF, onFailure }),
      )
      .catch((error: unknown) => {
        if (isNamespaceTerminating(error)) log.info(fields, 'No Event is recorded: the namespace is being deleted.');
        else log.warn(fields, problemOf(error, { verb: 'create', target: 'events.events.k8s.io' }).message);
      })
      .finally(() => this.#underWay--);
  }
}
