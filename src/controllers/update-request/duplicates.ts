import { LRUCache } from 'lru-cache';
import { eventId, eventOfAdmission } from '../../engine/match/admission-event.js';
import { generateLabel } from '../../engine/plan/ownership.js';
import type { Write } from '../../engine/plan/plan.js';
import { ruleKey } from '../../engine/policy/background-rule.js';
import type { Change } from '../../kube/cache/store.js';
import type { Clock } from '../../runtime/clock.js';
import { hasFields } from '../../runtime/json.js';
import { rulesNamedBy } from './own-writes.js';
import type { UpdateRequest } from './update-request.js';

type Filer = 'webhook' | 'kygraph';

/** Far longer than lies between an event and either side's request for it, in any outage that a replica lives through. */
const EVENT_MS = 900_000;
/** The webhook gives up on filing a request after 3 s, and waits its turn under a rate limit before that. */
const ECHO_MS = 10_000;

/**
 * Tells which requests ask for what is done already. An event can have one request from Kyverno's webhook and one from
 * kygraph's watch. And a write to an output under kygraph's own name comes back as a request to synchronise it.
 */
export class Duplicates {
  /** By `eventId`: who was first to have a request pending for the event. */
  readonly #filers = new LRUCache<string, Filer>({ max: 50_000, ttl: EVENT_MS });
  /** By rule and trigger: when each write was made whose request has yet to come. */
  readonly #echoes = new LRUCache<string, number[]>({ max: 10_000, ttl: ECHO_MS });
  /** By uid, for each request that has been pending: whether it is a duplicate. */
  readonly #judged = new Map<string, boolean>();

  constructor(private readonly clock: Clock) {}

  has({ uid }: UpdateRequest): boolean {
    return this.#judged.get(uid) ?? false;
  }

  isFiledByWebhook(event: string): boolean {
    return this.#filers.get(event) === 'webhook';
  }

  /** Call before a write that is made under kygraph's own name. Gives a function to call if it fails. */
  expectEcho(write: Write): () => void {
    const label = (name: string): string => (write.action === 'create' ? '' : generateLabel(write.before, name));
    const policyKey = [label('policy-namespace'), label('policy-name')].filter(Boolean).join('/');
    const key = `${ruleKey({ requestType: 'generate', policyKey, rule: label('rule-name') })} ${label('trigger-uid')}`;
    const times = this.#echoes.get(key) ?? [];
    if (label('rule-name')) this.#echoes.set(key, [...times, this.clock.monotonic()]);
    return () => void this.#echoes.get(key)?.pop();
  }

  readonly see = ({ type, value: request }: Change<UpdateRequest>): void => {
    const { uid, state, deletedAt } = request;
    if (deletedAt !== undefined || (type !== 'ADDED' && type !== 'MODIFIED')) this.#judged.delete(uid);
    // One that never gets a status is never processed, so it must not stand in for another.
    else if (state !== 'UNSET' && !this.#judged.has(uid)) this.#judged.set(uid, this.#judge(request));
  };

  #judge(request: UpdateRequest): boolean {
    const { details, type, triggers, asksToDelete } = request;
    const { annotations, admission = {} } = details ?? {};
    const backgroundRules = rulesNamedBy(request);
    if (!annotations && !hasFields(admission)) {
      const [backgroundRule] = backgroundRules;
      const [trigger] = triggers;
      // Such a request names its trigger from the output's labels, which hold no name.
      const isSync = backgroundRule && trigger && triggers.length === 1 && !trigger.resource.name && !asksToDelete;
      return (
        Boolean(isSync) &&
        this.#takeEcho(`${backgroundRule ? ruleKey(backgroundRule) : ''} ${trigger?.resource.uid ?? ''}`)
      );
    }
    const filer = annotations ? 'kygraph' : 'webhook';
    const event = eventOfAdmission(admission);
    const ids = annotations
      ? [annotations.event].filter(Boolean)
      : backgroundRules.flatMap((backgroundRule) => (event ? [eventId(backgroundRule, event)] : []));
    for (const id of ids) if (!this.#filers.has(id)) this.#filers.set(id, filer);
    // Generating twice gives the same output, and the webhook's request may cover more rules than the other.
    return type.endsWith('MUTATE') && ids.some((id) => this.#filers.get(id) !== filer);
  }

  #takeEcho(key: string): boolean {
    const times = this.#echoes.get(key) ?? [];
    const index = times.findIndex((time) => this.clock.monotonic() - time < ECHO_MS);
    times.splice(0, index + 1);
    return index !== -1;
  }
}
