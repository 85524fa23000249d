import { LRUCache } from 'lru-cache';
import { generateLabel, labelValue } from '../../../engine/plan/ownership.js';
import { splitPolicyKey } from '../../../engine/plan/request.js';
import { typesMadeBy } from '../../../engine/plan/rule-outputs.js';
import { backgroundRulesOf } from '../../../engine/policy/background-rule.js';
import type { PolicyDefinition } from '../../../engine/policy/policy.js';
import type { NewEvent } from '../../../history/event.js';
import { type Change, Store } from '../../../kube/cache/store.js';
import type { Catalog } from '../../../kube/discovery/catalog.js';
import { type Identity, identityOf, resourceVersionOf } from '../../../kube/object.js';
import { resourceName, type ResourceType } from '../../../kube/resource-type.js';
import { asTime, at, type JsonRecord } from '../../../runtime/json.js';
import { OUTPUT_SELECTOR } from '../../drift/snapshot.js';
import { RemovalClassifier } from '../../object-cache/removal-classifier.js';
import { accountedKey, type SourceContext } from '../context.js';
import { objectKey, subjectOf } from '../subjects.js';
import { forTypesOf } from '../watches.js';
import { backgroundActor, type BackgroundWrites, backgroundWritesOf, isBackgroundWrite } from './background-writes.js';

interface Output extends Identity {
  readonly key: string;
  readonly type: ResourceType;
  readonly version: string;
  readonly createdAt: number;
  readonly policy: string;
  readonly rule: string;
  readonly triggerUid: string;
  readonly background: BackgroundWrites;
}

/** How long a request or a policy's change is taken for the cause of a deletion. */
const CAUSE_MS = 60_000;

function readOutput(object: JsonRecord, type: ResourceType): Output {
  const { namespace, name, uid } = identityOf(object);
  return {
    namespace,
    name,
    uid,
    key: uid,
    type,
    version: resourceVersionOf(object) ?? '',
    createdAt: asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0,
    policy: generateLabel(object, 'policy-name'),
    rule: generateLabel(object, 'rule-name'),
    triggerUid: generateLabel(object, 'trigger-uid'),
    background: backgroundWritesOf(object),
  };
}

const typesGeneratedBy = (policy: PolicyDefinition, catalog: Catalog): ResourceType[] =>
  backgroundRulesOf(policy).flatMap((rule) => (rule.generates ? typesMadeBy(policy.spec, rule, catalog) : []));

/** Generated objects that come, change and go, as their labels and field managers tell. */
export function recordOutputs(context: SourceContext): void {
  const { cluster, journal, watches, policyCache, updateRequest, accounted, lifetime } = context;
  const { clock } = cluster;
  const startedAt = clock.now() - 1000;
  const causes = new LRUCache<string, string>({ max: 50_000, ttl: CAUSE_MS });
  const eventOf = (
    output: Output,
    type: 'GENERATED' | 'CHANGED' | 'DELETED',
    time: number,
    summary: string,
    actor?: string,
  ): NewEvent => {
    const { uid, version, policy } = output;
    return {
      ...subjectOf(output.type, output),
      key: objectKey(type, uid, version),
      at: time,
      type,
      policy,
      actor,
      inferred: true,
      summary,
    };
  };
  const ruleOf = ({ policy, rule }: Output): string => (rule ? `${policy}, rule ${rule}` : policy);

  updateRequest.requests.changes.on(({ value: { asksToDelete, policyKey, triggers } }) => {
    for (const { resource } of asksToDelete ? triggers : [])
      causes.set(
        `${labelValue(splitPolicyKey(policyKey).name)} ${resource.uid ?? ''}`,
        'its trigger, source or rule is gone or no longer applies',
      );
  }, lifetime);
  policyCache.policies.changes.on(({ type, value: { definition } }) => {
    if (type === 'DELETED' && backgroundRulesOf(definition).some(({ synchronizes }) => synchronizes))
      causes.set(labelValue(definition.name), 'the policy was deleted');
  }, lifetime);

  const removals = new RemovalClassifier<Output>(cluster, (output, verdict) => {
    const time = clock.now();
    if (verdict !== 'DELETED') return;
    journal.deduce(() => {
      const { type, namespace, name, policy, triggerUid } = output;
      if (accounted.has(accountedKey(type.kind, namespace, name))) return undefined;
      const cause = causes.get(policy) ?? causes.get(`${policy} ${triggerUid}`);
      return cause
        ? eventOf(
            output,
            'DELETED',
            time,
            `Deleted in sync with ${ruleOf(output)}: ${cause}.`,
            backgroundActor(context),
          )
        : eventOf(
            output,
            'DELETED',
            time,
            `Output of ${ruleOf(output)} was deleted. Nothing shows that the policy did it.`,
          );
    });
  });
  void removals.run(lifetime);

  const onChange = (change: Change<Output>): void => {
    const [{ value: output }, time] = [change, clock.now()];
    const deduce = (type: 'GENERATED' | 'CHANGED', verb: string): void =>
      journal.deduce(() => eventOf(output, type, time, `${verb} by ${ruleOf(output)}.`, output.background.actor));
    if (change.type === 'DELETED') removals.add(output);
    if (change.type === 'ADDED') removals.cancel(output);
    if (!output.background.actor) return;
    if (change.type === 'ADDED' && output.createdAt >= startedAt) deduce('GENERATED', 'Generated');
    if (change.type === 'MODIFIED' && isBackgroundWrite(change.previous.background, output.background))
      deduce('CHANGED', 'Synchronised');
  };
  forTypesOf(context, typesGeneratedBy, (type, signal) => {
    const store = new Store<Output>(clock, (a, b) => a.version === b.version);
    store.changes.on(onChange, signal);
    const selection = { resource: type, labelSelector: OUTPUT_SELECTOR, metadataOnly: true, decode: readOutput };
    watches.start(`Generated ${resourceName(type)}`, selection, signal, store);
  });
}
