import { EPHEMERAL_GROUP, REPORT_TYPES, timeOf } from '../../controllers/reports/report.js';
import type { Result } from '../../controllers/results/result-store.js';
import {
  readReference,
  type ResourceReference,
  type UpdateRequest,
} from '../../controllers/update-request/update-request.js';
import { GENERATE_PREFIX, generateLabel, labelValue } from '../../engine/plan/ownership.js';
import { typesMadeBy } from '../../engine/plan/rule-outputs.js';
import { backgroundRulesOf } from '../../engine/policy/background-rule.js';
import { textAt } from '../../engine/values/record.js';
import { type Collection, listObjects } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { attemptOn } from '../../kube/problem.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asRecords, asText, type JsonRecord } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { catalogOf, type ObjectInput, readObject, type TypedObject, unavailable } from '../common/object-input.js';
import { identified, type IdentifiedDrift, redacted } from '../drift/drift.js';
import { scopeOf } from '../policy-cache/policies.js';
import { matchPolicies, type PolicyMatches } from '../policy-cache/policy-matches.js';
import { resultsOfObject } from '../results/object-results.js';
import { type Deletion, deletionsOf } from '../ttl/deletions.js';
import { type ExpiryExplanation, explainRead } from '../ttl/expiry-explanation.js';
import { seesRequests } from '../update-request/requests.js';
import { type Origin, originOf } from './origin.js';

export interface Output {
  readonly resource: ResourceReference;
  readonly policyName: string;
  readonly rule: string | undefined;
}

export interface ReportedResult {
  readonly policy: string;
  readonly rule: string | undefined;
  readonly result: string;
  readonly message: string | undefined;
  readonly at: number | undefined;
}

export interface ObjectReport {
  readonly results: readonly ReportedResult[];
  /** Why it is out of date, if it is. */
  readonly staleness: string | undefined;
}

export interface ObjectStory extends Identity {
  readonly type: ResourceType;
  readonly origin: Origin | undefined;
  readonly outputs: readonly Output[];
  readonly requests: readonly UpdateRequest[];
  readonly drift: readonly IdentifiedDrift[];
  readonly matches: PolicyMatches | null;
  readonly results: readonly Result[];
  readonly report: ObjectReport | undefined;
  readonly deletions: readonly Deletion[];
  readonly expiry: ExpiryExplanation;
  /** What is hidden, or could not be read. */
  readonly gaps: readonly string[];
}

const MAX_ITEMS = 100;

/** One object's past and future, read with the caller's own rights. */
class StoryReader {
  readonly gaps: string[] = [];
  readonly #identity: Identity;

  constructor(
    private readonly context: Context,
    private readonly subject: TypedObject,
  ) {
    this.#identity = identityOf(subject.object);
  }

  async outputs(): Promise<Output[]> {
    const { viewer, service } = this.context;
    const { namespace, name, uid } = this.#identity;
    const catalog = catalogOf(this.context);
    const policies = await viewer.visible([...service.controllers.policyCache.policies.values()], scopeOf);
    const types = policies.flatMap(({ definition }) =>
      backgroundRulesOf(definition).flatMap((backgroundRule) =>
        backgroundRule.generates ? typesMadeBy(definition.spec, backgroundRule, catalog) : [],
      ),
    );
    const labelSelector = `${GENERATE_PREFIX}trigger-uid=${labelValue(uid)}`;
    const policyNamespace = resourceName(this.subject.type) === 'namespaces' ? name : namespace;
    const outputs: Output[] = [];
    for (const type of new Set(types)) {
      const everywhere = await this.#list({ type, labelSelector, metadataOnly: true });
      const found =
        everywhere ??
        (policyNamespace && type.namespaced
          ? await this.#list({ type, namespace: policyNamespace, labelSelector, metadataOnly: true })
          : undefined);
      if (!everywhere)
        this.gaps.push(`You may not list ${resourceName(type)} across the cluster, so it may have set off more.`);
      for (const object of found ?? []) {
        const resource = readReference({ ...identityOf(object), apiVersion: apiVersionOf(type), kind: type.kind });
        outputs.push({
          resource,
          policyName: generateLabel(object, 'policy-name'),
          rule: asText(generateLabel(object, 'rule-name')),
        });
      }
    }
    return this.#atMost(outputs, 'generated objects');
  }

  async requests(): Promise<UpdateRequest[]> {
    if (!(await seesRequests(this.context))) {
      this.gaps.push('Update requests are hidden from you.');
      return [];
    }
    const { namespace, name, uid } = this.#identity;
    const isIt = (resource: ResourceReference): boolean =>
      resource.uid
        ? resource.uid === uid
        : resource.kind === this.subject.type.kind &&
          resource.name === name &&
          (resource.namespace ?? '') === namespace;
    const all = [...this.context.service.controllers.updateRequest.ordered.after()];
    return this.#atMost(
      all.filter(({ triggers }) => triggers.some(({ resource }) => isIt(resource))).reverse(),
      'requests',
    );
  }

  /** Of the object itself, and of what it should have set off. */
  async drift(): Promise<IdentifiedDrift[]> {
    const { viewer, service } = this.context;
    const { uid } = this.#identity;
    const reading = await service.controllers.drift.read({ withOrphans: false });
    if (reading.gaps.length > 0) this.gaps.push('Not every rule could be checked for drift.');
    const own = identified(reading).filter(({ trigger, resource }) => trigger?.uid === uid || resource.uid === uid);
    const visible = this.#atMost(await viewer.visible(own, ({ scope }) => scope), 'objects with drift');
    return Promise.all(visible.map((drift) => redacted(this.context, drift)));
  }

  async results(): Promise<Result[]> {
    const { results, gaps } = await resultsOfObject(this.context, this.subject);
    this.gaps.push(...gaps);
    return this.#atMost(results, 'results');
  }

  /** Kyverno names a report after its resource's uid. */
  async report(): Promise<ObjectReport | undefined> {
    const { viewer, service } = this.context;
    const { namespace, uid } = this.#identity;
    const types = REPORT_TYPES.flatMap((resource) => catalogOf(this.context).find(resource) ?? []).filter(
      ({ group, namespaced }) => group !== EPHEMERAL_GROUP && namespaced === (namespace !== ''),
    );
    for (const type of types) {
      const found = await this.#list({ type, namespace, fieldSelector: `metadata.name=${uid}` });
      if (!found) this.gaps.push(`You may not list ${resourceName(type)}, so its report is hidden.`);
      const [report] = found ?? [];
      if (!report) continue;
      const results = asRecords(report.results).map((result) => ({
        policy: textAt(result, 'policy'),
        rule: asText(result.rule),
        result: textAt(result, 'result'),
        message: asText(result.message),
        at: timeOf(result),
      }));
      const { stale } = await service.controllers.reports.assess({
        namespace: asText(namespace),
        visible: (items, scope) => viewer.visible(items, scope),
      });
      const staleness = stale.find((one) => one.report.uid === identityOf(report).uid)?.explanation;
      return { results: this.#atMost(results, 'results'), staleness };
    }
    return undefined;
  }

  #atMost<T>(items: readonly T[], plural: string): T[] {
    if (items.length > MAX_ITEMS) this.gaps.push(`Only ${MAX_ITEMS} of ${items.length} ${plural} are shown.`);
    return items.slice(0, MAX_ITEMS);
  }

  /** Undefined if the caller may not. */
  async #list(collection: Collection): Promise<JsonRecord[] | undefined> {
    const { viewer, closed } = this.context;
    const objects: JsonRecord[] = [];
    try {
      await listObjects(viewer.caller.client, collection, (object) => objects.push(object), closed());
      return objects;
    } catch (error) {
      if (hasStatus(error, 403)) return undefined;
      throw unavailable(error, attemptOn('list', collection.type, collection.namespace));
    }
  }
}

/** Null if the object is missing or hidden. */
export async function explainObject(context: Context, input: ObjectInput): Promise<ObjectStory | null> {
  const subject = await readObject(context, input);
  if (!subject) return null;
  const reader = new StoryReader(context, subject);
  const [origin, outputs, requests, drift, matches, results, report, deletions] = await Promise.all([
    originOf(context, subject),
    reader.outputs(),
    reader.requests(),
    reader.drift(),
    matchPolicies(context, { object: input }),
    reader.results(),
    reader.report(),
    deletionsOf(context, subject),
  ]);
  const hidden =
    matches?.visibility === 'FULL'
      ? []
      : ['Policies that you may not list are hidden, and so is what they generated for it.'];
  return {
    ...identityOf(subject.object),
    ...{ type: subject.type, origin, outputs, requests, drift, matches, results, report },
    deletions: deletions.deletions,
    expiry: await explainRead(context, subject, deletions),
    gaps: [...hidden, ...reader.gaps.sort(), ...deletions.gaps],
  };
}
