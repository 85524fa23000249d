import pMap from 'p-map';
import { convergeOutput } from '../../engine/convergence/convergence.js';
import { diff, type FieldChange } from '../../engine/convergence/diff.js';
import { labelled, type Output } from '../../engine/plan/output.js';
import { isMadeFor } from '../../engine/plan/ownership.js';
import { UnsupportedError } from '../../engine/plan/plan.js';
import type { Place } from '../../engine/plan/rule-outputs.js';
import { authorshipOf, type Moment } from '../../engine/policy/authorship.js';
import { triggerTypesOf } from '../../engine/policy/background-rule.js';
import { settingsOf } from '../../engine/policy/settings.js';
import type { Trigger } from '../../engine/trigger.js';
import { identityOf, isLaterVersion, resourceVersionOf } from '../../kube/object.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { at, isSameData, type JsonRecord } from '../../runtime/json.js';
import type { TimeSlice } from '../../runtime/time-slice.js';
import type { Drift } from './drift.js';
import type { RuleOutputs } from './rule-outputs.js';
import type { SeenOutputs } from './seen-outputs.js';
import type { DriftSnapshot, Listed } from './snapshot.js';

/** Kyverno has this long to act on a change. It also covers the time between two lists. */
export const SETTLE_MS = 5000;
const TRIGGERS_AT_ONCE = 64;
/** Far enough to change every part of a date and a time. */
const OTHER_TIME_MS = 400 * 86_400_000 + 3_661_000;
const KYVERNO_LABEL = /^\/metadata\/labels\/(generate\.kyverno\.io~1|app\.kubernetes\.io~1managed-by)/;

export interface ScanParts {
  readonly snapshot: DriftSnapshot;
  readonly seenOutputs: SeenOutputs;
  readonly slice: TimeSlice;
  /** Gets the uid of each object that was looked at as a trigger. */
  readonly triggerUids: Set<string>;
  readonly found: Drift[];
}

const isTerminating = (object: JsonRecord | undefined): boolean => Boolean(at(object, 'metadata', 'deletionTimestamp'));

/** Compares what one rule asks for with what is there, for each of its triggers. */
export class RuleScan {
  readonly #triggerTypes: readonly ResourceType[];
  readonly #watchedSince: number;

  /** It starts the lists that it will need. */
  constructor(
    private readonly rule: RuleOutputs,
    private readonly parts: ScanParts,
  ) {
    const { backgroundRule, reader, types } = rule;
    this.#triggerTypes = triggerTypesOf(backgroundRule, reader.catalog).types;
    for (const type of this.#triggerTypes) void parts.snapshot.objects(type, backgroundRule.reads.body);
    for (const type of types) void parts.snapshot.outputs(type, backgroundRule.synchronizes);
    this.#watchedSince = backgroundRule.synchronizes ? Infinity : parts.seenOutputs.watchedSince(types);
  }

  /** What it has found by then stands if it throws. */
  async run(): Promise<void> {
    const { backgroundRule, policy, types } = this.rule;
    const { snapshot, slice, triggerUids } = this.parts;
    // What a deletion sets off leaves no trigger to compare with.
    if (!backgroundRule.actsOnUpdate && !backgroundRule.actsOnCreate) return;
    if (backgroundRule.needsRequester)
      throw new UnsupportedError('it depends on who made the request, which is not on record');
    const outputs = await Promise.all(types.map((type) => snapshot.outputs(type, backgroundRule.synchronizes)));
    for (const type of this.#triggerTypes) {
      const triggers = await snapshot.objects(type, backgroundRule.reads.body);
      const compare = async (object: JsonRecord): Promise<void> => {
        const { uid } = identityOf(object);
        triggerUids.add(uid);
        if (slice.isOver) await slice.next();
        const own = outputs.some((listed) => this.#hasOutput(listed, uid));
        if (isTerminating(object) || (own && !backgroundRule.synchronizes)) return;
        await this.#compare({ type, subresource: '', operation: backgroundRule.restingOperation, object }, own);
      };
      await pMap(triggers.within(policy.namespace), compare, { concurrency: TRIGGERS_AT_ONCE });
    }
  }

  #hasOutput(listed: Listed, uid: string): boolean {
    return listed.madeFor(uid).some((output) => isMadeFor(output, this.rule.generatedBy, uid));
  }

  /** When the rule should have acted on a trigger, if it should, and whether that is certain. */
  #dueAt({ object }: Trigger, hasOutput: boolean): { at: number; isSure: boolean; byWebhook: boolean } | undefined {
    const { backgroundRule, policy } = this.rule;
    const { created, edited } = policy.revision;
    const { createdAt, changedAt } = authorshipOf(object);
    const latest = Math.max(createdAt, changedAt, edited.time);
    if (backgroundRule.coversExisting || hasOutput) return { at: latest, isSure: true, byWebhook: false };
    const isAfter = ({ time, version }: Moment, at: number): boolean =>
      at > time || (at === time && isLaterVersion(resourceVersionOf(object) ?? '', version));
    const admittedAt =
      backgroundRule.actsOnUpdate && !backgroundRule.reads.operation ? Math.max(createdAt, changedAt) : createdAt;
    if (!backgroundRule.followsEvents || !isAfter(created, admittedAt)) return undefined;
    // The policy may have been another then, and nothing keeps what an update changed.
    const isSure =
      isAfter(edited, admittedAt) && backgroundRule.restingOperation === 'CREATE' && !backgroundRule.reads.oldObject;
    return { at: admittedAt, isSure, byWebhook: true };
  }

  async #compare(trigger: Trigger, hasOutput: boolean): Promise<void> {
    const { rule } = this;
    const { backgroundRule, generatedBy, policy } = rule;
    const { snapshot, seenOutputs } = this.parts;
    const { uid } = identityOf(trigger.object);
    if (!backgroundRule.synchronizes && seenOutputs.hasSeen(uid, policy.name, backgroundRule.rule)) return;
    const due = this.#dueAt(trigger, hasOutput);
    if (!due || snapshot.takenAt - due.at < SETTLE_MS) return;
    const outcome = await rule.of(trigger);

    const missing = async (place: Place, failure?: Error): Promise<void> => {
      if (due.byWebhook && !(await rule.isAdmitted(trigger))) return;
      if (await this.#isThere(place)) return;
      const wasNeverMade =
        backgroundRule.synchronizes ||
        failure !== undefined ||
        authorshipOf(trigger.object).createdAt >= this.#watchedSince - 1000;
      const cause = failure && `The rule fails: ${failure.message}.`;
      this.#report(trigger, place, {
        state: 'MISSING',
        since: due.at,
        cause,
        isFailing: Boolean(failure),
        isUncertain: !(due.isSure && wasNeverMade),
      });
    };
    if ('failures' in outcome) {
      const [failure] = outcome.failures;
      if (hasOutput) throw new UnsupportedError(`it fails for some triggers that have output: ${failure.message}`);
      return missing(outcome.place, failure);
    }
    for (const [index, output] of outcome.outputs.entries()) {
      const { namespace, name } = identityOf(output.object);
      const place = { type: output.type, namespace, name };
      const stored = (await snapshot.outputs(output.type, backgroundRule.synchronizes)).named(namespace, name);
      if (!stored) await missing(place);
      else if (
        backgroundRule.synchronizes &&
        !output.isBare &&
        isMadeFor(stored, generatedBy, uid) &&
        !isTerminating(stored)
      ) {
        const changes = await this.#changes(trigger, output, stored);
        if (changes.length === 0) continue;
        const { changedAt, processedAt } = authorshipOf(stored);
        const since = Math.max(due.at, changedAt, processedAt, authorshipOf(output.source ?? {}).changedAt);
        const lasting =
          snapshot.takenAt - since < SETTLE_MS ? [] : await this.#lasting(changes, trigger, index, stored);
        if (lasting.length > 0)
          this.#report(trigger, place, { state: 'DIFFERENT', since, changes: lasting }, identityOf(stored).uid);
      }
    }
  }

  /** Whether something of that name exists without Kyverno's labels, or its namespace is on its way out. */
  async #isThere({ type, namespace = '', name }: Place): Promise<boolean> {
    const { reader } = this.rule;
    const namespaces = reader.catalog.findKind('v1', 'Namespace');
    if (namespace && namespaces && isTerminating(await reader.get(namespaces, '', namespace).catch(() => undefined)))
      return true;
    return Boolean(type && name && (await this.parts.snapshot.objects(type, false)).named(namespace, name));
  }

  async #changes(trigger: Trigger, output: Output, stored: JsonRecord): Promise<FieldChange[]> {
    const { reader, generatedBy, policy } = this.rule;
    const wanted = labelled(output, { generatedBy, trigger });
    const converged = await convergeOutput(reader, output.type, wanted, stored, settingsOf(policy.spec).appliesOutput);
    return converged ? diff(stored, converged).filter(({ path }) => !KYVERNO_LABEL.test(path)) : [];
  }

  /** A value that comes from the clock or from chance is different each time, and that is no drift. */
  async #lasting(
    changes: readonly FieldChange[],
    trigger: Trigger,
    index: number,
    stored: JsonRecord,
  ): Promise<FieldChange[]> {
    const outcome = await this.rule.of(trigger, this.parts.snapshot.takenAt + OTHER_TIME_MS);
    const output = 'outputs' in outcome ? outcome.outputs[index] : undefined;
    const again = output ? await this.#changes(trigger, output, stored) : changes;
    return changes.filter((change) => again.some((other) => isSameData(change, other)));
  }

  #report(trigger: Trigger, place: Place, facts: Pick<Drift, 'state' | 'since'> & Partial<Drift>, uid?: string): void {
    const { policy, backgroundRule, generatedBy } = this.rule;
    const identity = identityOf(trigger.object);
    const { type = trigger.type, name } = place;
    // Output that has no place yet usually goes where its trigger is.
    const around = resourceName(trigger.type) === 'namespaces' ? identity.name : identity.namespace;
    const namespace = type.namespaced ? (place.namespace ?? around) : '';
    this.parts.found.push({
      resource: {
        apiVersion: place.type && apiVersionOf(type),
        kind: place.type?.kind,
        namespace: namespace || undefined,
        name,
        uid,
      },
      scope: { type, namespace },
      policyName: policy.name,
      rule: generatedBy.rule,
      policy,
      backgroundRule,
      trigger: {
        ...identity,
        apiVersion: apiVersionOf(trigger.type),
        kind: trigger.type.kind,
        scope: { type: trigger.type, namespace: identity.namespace },
      },
      changes: [],
      ...facts,
    });
  }
}
