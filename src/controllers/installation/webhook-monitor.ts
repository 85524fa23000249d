import type { RuleRef } from '../../engine/policy/background-rule.js';
import { follow } from '../../kube/cache/follow.js';
import { Store } from '../../kube/cache/store.js';
import type { Lease } from '../../kube/leader/lease.js';
import type { Problem } from '../../kube/problem.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { Emitter } from '../../runtime/emitter.js';
import { asStrings } from '../../runtime/json.js';
import type { ControllerContext } from '../manager/context.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { KyvernoPresence } from './presence.js';
import { type Webhook, WEBHOOK_CONFIGURATIONS } from './webhooks.js';

/** A stretch in which the webhook may have let a write by and filed nothing for it. */
interface Gap {
  readonly from: number;
  to: number;
  /** From here on, a webhook that fails closed let nothing by. */
  readonly closedAt: number;
}

/** The webhook answers first and files afterwards, so it can end with this much of its work undone. */
const FILING_MS = 2000;
/** Kyverno renews its Lease six times within the Lease's duration. */
const RENEWALS_A_DURATION = 6;
/** A container that restarts takes its Lease up again as the same holder, so a late renewal is the only sign. */
const LATE_RENEWAL = 1.4;
/** An event waits no longer than this for the next renewal. */
const LONGEST_WAIT_MS = 15_000;
const MAX_GAPS = 100;
const PATHS = { generate: 'validate', mutate: 'validate', 'cel-generate': 'gpol', 'cel-mutate': 'mpol' };

function isCalledFor({ rules }: Webhook, type: ResourceType): boolean {
  const lists = (listed: unknown, name: string): boolean =>
    asStrings(listed).some((item) => ['*', name].includes(item.split('/')[0] ?? ''));
  return rules.some((rule) => lists(rule.apiGroups, type.group) && lists(rule.resources, type.resource));
}

/** The webhooks that file a rule's requests. Undefined unless there is one for each type of its triggers. */
export function webhooksFor(
  all: readonly Webhook[],
  backgroundRule: RuleRef,
  types: readonly ResourceType[],
): Webhook[] | undefined {
  const [name = '', namespace] = backgroundRule.policyKey.split('/').reverse();
  const isCel = backgroundRule.requestType.startsWith('cel-');
  const route = (isCel && namespace ? 'n' : '') + PATHS[backgroundRule.requestType];
  const routed = all.filter(({ path: [first, ...names] }) => first === route && (!isCel || names.includes(name)));
  const called = routed.filter((webhook) => types.some((type) => isCalledFor(webhook, type)));
  return types.every((type) => called.some((webhook) => isCalledFor(webhook, type))) ? called : undefined;
}

/** Follows Kyverno's webhook, on every replica: what it is called for, and when it may not have been filing. */
export class WebhookMonitor {
  /** `webhooks` may have changed. */
  readonly changed = new Emitter();
  readonly #configurations: readonly Store<readonly Webhook[]>[];
  readonly #gaps: Gap[] = [];
  #lease: Lease | undefined;
  /** When the admission controller last renewed its Lease, by our clock if that was seen. */
  #heardAt = 0;
  /** When it took the Lease that it held as this replica started. Nothing is known of the time before. */
  #knownSince = 0;
  #isFollowing = false;

  constructor(
    private readonly context: ControllerContext,
    private readonly kyverno: KyvernoPresence,
    private readonly requests: UpdateRequestController,
  ) {
    const { cluster, lifetime } = context;
    this.#configurations = WEBHOOK_CONFIGURATIONS.map(() => new Store(cluster.clock));
    for (const source of this.#configurations.flatMap(({ changes, status }) => [changes, status.changed]))
      source.on(() => this.changed.emit(), lifetime);
    for (const source of [kyverno.changed, kyverno.leaseChanged]) source.on(this.#onLease, lifetime);
    requests.requests.changes.on(() => {
      if (!this.#isFull()) return;
      const now = cluster.clock.now();
      this.#addGap({ from: now - FILING_MS, to: now + FILING_MS, closedAt: Infinity });
    }, lifetime);
  }

  get webhooks(): Webhook[] {
    return this.#configurations
      .flatMap((store) => [...store.values()].flat())
      .filter(({ isForPolicies }) => isForPolicies);
  }

  /** Until then, nobody can tell which events are left to kygraph. */
  get isLoaded(): boolean {
    return !this.#isFollowing || this.#configurations.every(({ status }) => status.current.state !== 'LOADING');
  }

  get problem(): Problem | undefined {
    const [problem] = this.#configurations.flatMap(({ status }) => status.current.problem ?? []);
    return problem && this.kyverno.hasWebhook
      ? { ...problem, message: `It cannot tell which events Kyverno's webhook passes over. ${problem.message}` }
      : undefined;
  }

  /** Whether the admission controller was running at that time, or at any since. */
  wasRunningSince(time: number): boolean {
    return this.#lease !== undefined && (this.kyverno.hasWebhook || this.#heardAt + FILING_MS >= time);
  }

  /**
   * Whether the webhook surely filed whatever it meant to for a write at that time. Undefined until it is known to have
   * outlived the write.
   */
  wasFiling(time: number, failsClosed: boolean): boolean | undefined {
    const inGap = ({ from, to, closedAt }: Gap): boolean =>
      from <= time && time <= (failsClosed ? Math.min(to, closedAt) : to);
    if (!this.#lease || time < this.#knownSince || this.#isFull() || this.#gaps.some(inGap)) return false;
    if (this.#heardAt >= time + FILING_MS) return true;
    if (this.kyverno.of('POLICY_CACHE') === 'absent') return false;
    return this.kyverno.hasWebhook && this.context.cluster.clock.now() - time > LONGEST_WAIT_MS ? true : undefined;
  }

  /** At its threshold Kyverno discards new requests. */
  #isFull(): boolean {
    return this.requests.liveCount >= (this.context.installation.storedConfig?.updateRequestThreshold ?? Infinity);
  }

  readonly #onLease = (): void => {
    const [before, lease] = [this.#lease, this.kyverno.admissionLease];
    const renewedAt = lease?.renewedAt ?? 0;
    this.#lease = lease;
    if (this.kyverno.hasWebhook) this.#follow();
    if (!lease || renewedAt === before?.renewedAt) return;
    const now = this.context.cluster.clock.now();
    const period = lease.durationMs / RENEWALS_A_DURATION;
    if (!before) this.#knownSince = lease.acquiredAt ?? 0;
    else if (lease.holder !== before.holder || renewedAt - (before.renewedAt ?? 0) > LATE_RENEWAL * period)
      this.#addGap({ from: this.#heardAt - FILING_MS, to: now, closedAt: this.#heardAt + 1.5 * period });
    this.#heardAt = before ? now : Math.min(now, renewedAt);
  };

  #addGap(gap: Gap): void {
    const last = this.#gaps.at(-1);
    if (last?.closedAt === gap.closedAt && last.to >= gap.from) last.to = gap.to;
    else if (this.#gaps.push(gap) > MAX_GAPS) this.#gaps.shift();
  }

  /** With no admission controller there is nothing to watch, and no right to watch it is needed. */
  #follow(): void {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const { cluster, lifetime } = this.context;
    for (const [index, selection] of WEBHOOK_CONFIGURATIONS.entries()) {
      const writer = this.#configurations[index];
      if (writer) void follow(cluster, { ...selection, writer, whenMissing: 'empty' }, lifetime);
    }
  }
}
