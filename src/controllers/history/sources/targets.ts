import { LRUCache } from 'lru-cache';
import { findType } from '../../../engine/lookup.js';
import { generateLabel } from '../../../engine/plan/ownership.js';
import type { PolicyDefinition } from '../../../engine/policy/policy.js';
import { textAt } from '../../../engine/values/record.js';
import type { Catalog } from '../../../kube/discovery/catalog.js';
import { identityOf, resourceVersionOf } from '../../../kube/object.js';
import { resourceName, type ResourceType } from '../../../kube/resource-type.js';
import { asRecords, asStrings, at, type JsonRecord } from '../../../runtime/json.js';
import type { SourceContext } from '../context.js';
import { objectKey, subjectOf } from '../subjects.js';
import { forTypesOf } from '../watches.js';
import { backgroundWritesOf } from './background-writes.js';

/** A change is put down to a request that was there within this time. */
const REQUEST_MS = 15_000;

function targetTypesOf({ spec }: PolicyDefinition, catalog: Catalog): ResourceType[] {
  const classic = asRecords(spec.rules)
    .flatMap((rule) => asRecords(at(rule, 'mutate', 'targets')))
    .flatMap((target) => findType(catalog, textAt(target, 'apiVersion'), textAt(target, 'kind')) ?? []);
  const constraints =
    at(spec, 'evaluation', 'mutateExisting', 'enabled') === true &&
    (spec.targetMatchConstraints ?? spec.matchConstraints);
  const cel = asRecords(at(constraints, 'resourceRules')).flatMap(({ apiGroups, resources }) =>
    asStrings(apiGroups).flatMap((group) =>
      asStrings(resources).flatMap((resource) => catalog.find({ group, resource }) ?? []),
    ),
  );
  return [...classic, ...cel];
}

/** Existing objects that a policy mutates. Kyverno does not say which, so it goes by field managers and by the requests of that moment. */
export function recordTargets(context: SourceContext): void {
  const { cluster, journal, watches, updateRequest, lifetime } = context;
  const active = new LRUCache<string, PolicyDefinition>({ max: 1000, ttl: REQUEST_MS });
  updateRequest.requests.changes.on(({ value }) => {
    const policy = value.type.endsWith('MUTATE') ? updateRequest.policyOf(value)?.definition : undefined;
    if (policy) active.set(policy.uid, policy);
  }, lifetime);

  /** A write shows in each later version too, such as those that only bring a status. */
  const seen = new LRUCache<string, true>({ max: 20_000, ttl: 2 * REQUEST_MS });
  const see = (object: JsonRecord, type: ResourceType): null => {
    const { actor, time, extent, othersTime } = backgroundWritesOf(object);
    const [identity, now] = [identityOf(object), cluster.clock.now()];
    if (!actor || !othersTime || othersTime > time || now - time > REQUEST_MS || generateLabel(object, 'policy-name'))
      return null;
    const write = `${identity.uid} ${time} ${extent}`;
    if (seen.has(write)) return null;
    seen.set(write, true);
    const key = objectKey('CHANGED', identity.uid, resourceVersionOf(object));
    journal.deduce(() => {
      const { catalog } = cluster.discovery;
      const names = [...active.values()]
        .filter((policy) => [identity.namespace, ''].includes(policy.namespace))
        .filter(
          (policy) =>
            catalog && targetTypesOf(policy, catalog).some((each) => resourceName(each) === resourceName(type)),
        )
        .map(({ name }) => name);
      const [policy, summary] = [names.length === 1 ? names[0] : undefined, `Mutated by ${names.join(' or ')}.`];
      return names.length > 0
        ? { ...subjectOf(type, identity), key, at: now, type: 'CHANGED', policy, actor, inferred: true, summary }
        : undefined;
    });
    return null;
  };
  forTypesOf(context, targetTypesOf, (type, signal) =>
    watches.start(
      `Mutated ${resourceName(type)}`,
      { resource: type, metadataOnly: true, onlyChanges: true, decode: see },
      signal,
    ),
  );
}
