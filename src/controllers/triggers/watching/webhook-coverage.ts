import { type AdmissionEvent, eventId } from '../../../engine/match/admission-event.js';
import { triggerTypesOf } from '../../../engine/policy/background-rule.js';
import { webhooksFor } from '../../installation/webhook-monitor.js';
import type { RuleRevision, TermParts } from '../parts.js';

/** What Kyverno's webhook has made of an event. */
export type Handling =
  /** It has filed the request. */
  | 'filed'
  /** It was at work, and its request is long done or, as for an excluded user, it meant to file none. */
  | 'covered'
  /** It may have missed the event, which is left to kygraph. A request that it files after all is found to be a duplicate. */
  | 'missed'
  /** It is too soon to tell. */
  | 'pending';

/** Which of one rule's events Kyverno's webhook files requests for. */
export class WebhookCoverage {
  /** From when its webhooks have been set up. Undefined while they are not. */
  #since: number | undefined;
  #failsClosed = false;

  constructor(
    private readonly parts: TermParts,
    private readonly ruleRevision: () => RuleRevision,
    /** The rule came while this process was leading, so its webhooks are no older than that. */
    isLive: boolean,
    signal: AbortSignal,
  ) {
    parts.webhook.changed.on(this.assess, signal);
    this.assess();
    if (this.#since !== undefined && !isLive) this.#since = 0;
  }

  /** Call when the policy or the catalog has changed. */
  readonly assess = (): void => {
    const { webhook, cluster } = this.parts;
    const { backgroundRule, isReady } = this.ruleRevision();
    const { catalog } = cluster.discovery;
    const isCalled = catalog && (isReady || backgroundRule.requestType.startsWith('cel-'));
    const all = webhook.webhooks;
    const webhooks =
      isCalled && all.length > 0
        ? webhooksFor(all, backgroundRule, triggerTypesOf(backgroundRule, catalog).types)
        : undefined;
    this.#since = webhooks && (this.#since ?? cluster.clock.now());
    this.#failsClosed = webhooks?.every(({ failsClosed }) => failsClosed) ?? false;
  };

  handlingOf(event: TimedWrite): Handling {
    const { time } = event;
    const { webhook, requests, writeGate } = this.parts;
    const { backgroundRule, revision } = this.ruleRevision();
    if (!webhook.wasRunningSince(time)) return 'missed';
    if (requests.duplicates.isFiledByWebhook(eventId(backgroundRule, event))) return 'filed';
    // Whatever Kyverno made of the events before the takeover stands.
    const takenOverAt = writeGate.options.kyverno.lastActive('TRIGGER');
    if (time <= takenOverAt && revision.created.time <= takenOverAt) return 'covered';
    if (!webhook.isLoaded) return 'pending';
    if (this.#since === undefined || time < this.#since) return 'missed';
    const wasFiling = webhook.wasFiling(time, this.#failsClosed);
    return wasFiling === undefined ? 'pending' : wasFiling ? 'covered' : 'missed';
  }
}

export interface TimedWrite extends AdmissionEvent {
  /** When it was made, at the latest. */
  readonly time: number;
}
