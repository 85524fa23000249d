import { findType } from '../../../engine/lookup.js';
import { policyKindNamed } from '../../../engine/policy/policy.js';
import { textAt } from '../../../engine/values/record.js';
import { OPERATORS } from '../../../history/event.js';
import { identityOf } from '../../../kube/object.js';
import { asTime, type JsonRecord } from '../../../runtime/json.js';
import { readReference } from '../../update-request/update-request.js';
import type { SourceContext } from '../context.js';
import { actorOf, subjectOf } from '../subjects.js';

const DENIALS = {
  resource: { group: 'events.k8s.io', resource: 'events' },
  fieldSelector: 'reason=PolicyViolation,reportingController=kyverno-admission',
};

/** The denials that Kyverno's Events tell of. Those from before a start are taken in too. */
export function recordDenials({ cluster, journal, watches, lifetime }: SourceContext): void {
  const decode = (event: JsonRecord): null => {
    const [policy, object, own] = [readReference(event.regarding), readReference(event.related), identityOf(event)];
    // A tenant can write any Event in a namespace of its own, and must not write the history of another.
    const isInPlace = policy.namespace
      ? [own, object].every(({ namespace }) => namespace === policy.namespace)
      : own.namespace === 'default';
    if (event.action !== 'Resource Blocked' || !isInPlace || !policyKindNamed(policy.kind) || !object.kind) return null;
    const { catalog } = cluster.discovery;
    const type = catalog && findType(catalog, object.apiVersion ?? '', object.kind);
    // The rest of the note is the rule's message, which can quote the object.
    const [, rule] = /^\S+ \S*: \[([^\]]{1,100})\] /.exec(textAt(event, 'note')) ?? [];
    journal.record({
      ...(type ? subjectOf(type, object) : { ...object, scope: OPERATORS }),
      key: `event ${own.uid}`,
      at: Math.min(asTime(event.eventTime) ?? Infinity, cluster.clock.now()),
      type: 'DENIED',
      policy: policy.name,
      actor: actorOf('admission'),
      inferred: false,
      summary: `Denied by ${policy.kind ?? ''} ${policy.name ?? ''}${rule ? `, rule ${rule}` : ''}.`,
    });
    return null;
  };
  watches.start('Denials', { ...DENIALS, decode }, lifetime);
}
