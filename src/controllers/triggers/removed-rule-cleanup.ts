import { type GeneratedBy, generateLabel, isMadeFor, madeBySelector } from '../../engine/plan/ownership.js';
import { NO_REQUEST_ANNOTATIONS } from '../../engine/plan/request-annotations.js';
import {
  type BackgroundRule,
  readBackgroundRules,
  type Removal,
  ruleKey,
} from '../../engine/policy/background-rule.js';
import { type PolicyDefinition, specDigestOf } from '../../engine/policy/policy.js';
import { readPolicy } from '../../engine/policy/read-policy.js';
import { shareOfPolicy } from '../../engine/policy/share.js';
import type { Reference } from '../../engine/trigger.js';
import type { KubeReader, KubeWriter } from '../../kube/client/client.js';
import { replay } from '../../kube/client/history.js';
import { findLive, listObjects } from '../../kube/client/list.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { hasStatus } from '../../kube/errors.js';
import { FencedError } from '../../kube/leader/fenced-writer.js';
import { identityOf } from '../../kube/object.js';
import { attemptOn, type Problem } from '../../kube/problem.js';
import { apiVersionOf, type ResourceType } from '../../kube/resource-type.js';
import { isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { asRecord, asRecords, asStrings, at, type JsonRecord } from '../../runtime/json.js';
import { retry } from '../../runtime/retry.js';
import { until } from '../../runtime/wake-up.js';
import { describeFailure, trying } from '../update-request/failure.js';
import { intoBatches, type Work } from './filing/request.js';
import { loopNameOf, policyOfRule } from './loop.js';
import type { TermParts } from './parts.js';
import type { Progress } from './progress/progress.js';
import { splitTypeName, typeName, typeNamed } from './progress/type-name.js';

const BACKOFF = { firstMs: 200, longestMs: 25_000 };
const POLL_MS = 100;
const SLOW_POLL_MS = 2000;
/** How long requests that were filed earlier get to end. One that is stuck must not keep the output for ever. */
const REQUEST_TIMEOUT_MS = 30_000;

/** Deleting a CRD first deletes each of its objects. Meanwhile discovery lists the type without the verb `create`. */
async function isBeingUninstalled(reader: KubeReader, type: ResourceType, signal: AbortSignal): Promise<boolean> {
  const served = await reader.get(`/apis/${apiVersionOf(type)}`, { signal }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  return !asRecords(at(served, 'resources')).some(
    ({ name, verbs }) => name === type.resource && asStrings(verbs).includes('create'),
  );
}

function triggerInLabels(output: JsonRecord): Reference {
  const label = (name: string): string => generateLabel(output, `trigger-${name}`);
  const apiVersion = apiVersionOf({ group: label('group'), version: label('version') });
  return { apiVersion, kind: label('kind'), namespace: label('namespace'), name: label('name'), uid: label('uid') };
}

/** How a rule went. */
export interface RuleRemoval {
  /** Nobody was watching, so its policy may have been edited first. */
  readonly wasMissed: boolean;
  /** Kyverno was doing the work, and has dealt with its output. */
  readonly wasKyvernos: boolean;
  /** How long to wait for its policy to be made again. */
  readonly graceMs: number;
  /** The progress of a rule that takes this one's work on. */
  progressOfSuccessor(policy: PolicyDefinition, backgroundRule: BackgroundRule): Progress;
}

/** Takes away what goes with a rule that is gone, and then the rule's progress. */
export class RemovedRuleCleanup {
  problem: Problem | undefined;
  /** Triggers whose output has been asked to go. */
  readonly #filed = new Set<string>();

  constructor(
    private readonly parts: TermParts,
    private readonly progress: Progress,
    private readonly ruleRemoval: RuleRemoval,
    private readonly changed: () => void,
    private readonly signal: AbortSignal,
  ) {}

  /** True once the progress is erased. False if the rule turns out to be wanted after all, or the term ends. */
  async run(isWanted: () => boolean): Promise<boolean> {
    const { signal, progress } = this;
    const { cluster, policyCache, writeGate, writes } = this.parts;
    const { clock } = cluster;
    const loop = loopNameOf(progress.header);
    const deadline = clock.monotonic() + REQUEST_TIMEOUT_MS;
    const { kind, namespace, name } = policyOfRule(progress.header);
    const isBack = (): boolean => policyCache.named(kind.kind, namespace, name) !== undefined;
    const { graceMs } = this.ruleRemoval;
    if (graceMs > 0) await until(isBack, policyCache.policies.changes, signal, { clock, ms: graceMs });
    const attempt = async (): Promise<boolean> =>
      !isWanted() &&
      writeGate.mayWrite(loop) &&
      writes.pass(shareOfPolicy(progress.header.policyKey), () =>
        writeGate.write(loop, (_, { finisher }) => this.#try(finisher, clock.monotonic() < deadline)),
      );
    const onFailure = (error: unknown): void => {
      if (!(error instanceof FencedError)) this.#report(describeFailure(error));
      this.changed();
    };
    while (!isAborted(signal) && !isWanted()) {
      if (await retry(attempt, { clock, backoff: BACKOFF, signal, onFailure })) return true;
      const isSoon = writeGate.mayWrite(loop) && clock.monotonic() < deadline;
      await sleep(clock, isSoon ? POLL_MS : SLOW_POLL_MS, signal);
    }
    return false;
  }

  /** It shows on the controller, which every caller sees. */
  #report({ code, message }: Problem): void {
    const { policyKey, rule } = this.progress.header;
    const lead = 'The output of a rule that is gone cannot be cleaned up.';
    if (!this.problem) this.parts.cluster.log.warn({ policy: policyKey, rule, code }, `${lead} ${message}`);
    this.problem = { code, message: `${lead} It was of the policy ${policyKey}. ${message}`, withoutNames: lead };
  }

  async #try(writer: KubeWriter, waitsForRequests: boolean): Promise<boolean> {
    const { filedRequests, cluster } = this.parts;
    const { header } = this.progress;
    const key = ruleKey(header);
    const { catalog } = cluster.discovery;
    if (filedRequests.hasHeld(key)) await this.progress.save(writer);
    await filedRequests.release(writer, this.progress);
    const isAwaitingRequests = waitsForRequests && header.removal !== 'nothing' && !filedRequests.isIdle(key);
    const isBacklogged = (): boolean => filedRequests.isBacklogged(header);
    if (!catalog || isAwaitingRequests || isBacklogged()) return false;
    const removal = await this.#confirm(catalog, writer);
    if (!removal) return false;
    for (const batch of removal === 'nothing' ? [] : intoBatches(header, await this.#works(catalog, removal))) {
      if (isBacklogged()) return false;
      await filedRequests.file(writer, header, batch);
      await filedRequests.release(writer, this.progress);
      for (const { trigger } of batch) this.#filed.add(trigger?.uid ?? '');
    }
    await this.progress.erase(writer);
    return true;
  }

  /** What goes, by a live read of the policy. Undefined if the rule is still there, or that cannot be told. */
  async #confirm(catalog: Catalog, writer: KubeWriter): Promise<Removal | undefined> {
    const { reader } = this.parts.cluster;
    const { header } = this.progress;
    const { kind, ...identity } = policyOfRule(header);
    const type = catalog.find(kind, 'v1') ?? catalog.find(kind);
    // Kyverno has been uninstalled, which is no order to delete what it made.
    if (!type) return catalog.isUnavailable(kind.group) ? undefined : 'nothing';
    if (await trying(attemptOn('get', type, undefined), isBeingUninstalled(reader, type, this.signal)))
      return 'nothing';
    const ruleIn = (policy: JsonRecord): BackgroundRule | undefined =>
      readBackgroundRules(readPolicy(kind, policy)).find(
        (backgroundRule) => ruleKey(backgroundRule) === ruleKey(header),
      );
    const live = await trying(
      attemptOn('list', type, identity.namespace),
      findLive(reader, { type }, identity, this.signal),
    );
    const successor = live && ruleIn(live);
    if (successor && identityOf(live).uid === header.policyUid) return undefined;
    if (this.ruleRemoval.wasKyvernos) return 'nothing';
    // A policy that was deleted and made again takes its work and its output on.
    if (live && successor) {
      const nextProgress = this.ruleRemoval.progressOfSuccessor(readPolicy(kind, live), successor);
      if (successor.synchronizes) nextProgress.inherit(this.progress);
      if (header.spec === specDigestOf(asRecord(live.spec))) nextProgress.continueFrom(this.progress);
      await nextProgress.save(writer);
      if (successor.synchronizes) return 'nothing';
    }
    let { removal } = header;
    const visit = (policy: JsonRecord): void => {
      if (identityOf(policy).uid === header.policyUid) removal = ruleIn(policy)?.removal ?? removal;
    };
    if (this.ruleRemoval.wasMissed) await replay(reader, { type }, header.policyVersion, visit, this.signal);
    return removal;
  }

  async #works(catalog: Catalog, removal: Removal): Promise<Work[]> {
    const { header } = this.progress;
    const { namespace, name } = policyOfRule(header);
    const generatedBy: GeneratedBy = {
      namespace,
      name,
      rule: header.requestType === 'generate' ? header.rule : undefined,
    };
    const works = new Map<string, Work>();
    // Output that Kyverno's requests made may not be on record. Then, as in Kyverno, its labels are all there is to go by.
    const { kyverno } = this.parts.writeGate.options;
    const trustsLabels = kyverno.lastActive('POLICY_CACHE') + kyverno.lastActive('TRIGGER') > 0;
    const hasOutput = [...this.progress.entries()].some(([, { outputs }]) => outputs);
    for (const type of header.outputTypes.flatMap((written) => typeNamed(catalog, written) ?? [])) {
      if (namespace && !type.namespaced) continue;
      const visit = (object: JsonRecord): void => {
        const uid = generateLabel(object, 'trigger-uid');
        const entry = this.progress.get(uid);
        if (!(entry ?? trustsLabels) || this.#filed.has(uid) || !isMadeFor(object, generatedBy, uid)) return;
        if (removal === 'data' && generateLabel(object, 'source-uid') !== '') return;
        const output = { ...splitTypeName(typeName(type)), ...identityOf(object), uid: undefined };
        const trigger = entry
          ? { ...splitTypeName(entry.type), namespace: entry.namespace, name: entry.name, uid }
          : triggerInLabels(object);
        works.set(uid, {
          trigger,
          requestAnnotations: NO_REQUEST_ANNOTATIONS,
          deletes: [...(works.get(uid)?.deletes ?? []), output],
        });
      };
      const collection = {
        type,
        namespace: namespace || undefined,
        labelSelector: madeBySelector(generatedBy),
        metadataOnly: true,
      };
      await trying(
        attemptOn('list', type, namespace),
        listObjects(this.parts.account.reader, collection, visit, this.signal),
      ).catch((error: unknown) => {
        // What kygraph may not even list, it has not made.
        if (hasOutput || !hasStatus(error, 403)) throw error;
      });
    }
    return [...works.values()];
  }
}
