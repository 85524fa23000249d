import { findType } from '../../../engine/lookup.js';
import { policyKindNamed } from '../../../engine/policy/policy.js';
import { textAt } from '../../../engine/values/record.js';
import { OPERATORS } from '../../../history/event.js';
import { identityOf } from '../../../kube/object.js';
import { asTime, type JsonRecord } from '../../../runtime/json.js';
import { readReference } from '../../update-request/update-request.js';
import { accountedKey, type SourceContext } from '../context.js';
import { actorOf, subjectOf } from '../subjects.js';

const EVENTS = { group: 'events.k8s.io', resource: 'events' };

/** The denials and the scheduled deletions that Kyverno's Events tell of. Those from before a start are taken in too. */
export function recordKyvernoEvents({ cluster, journal, watches, accounted, lifetime }: SourceContext): void {
  const see = (event: JsonRecord): null => {
    const isDenial = event.action === 'Resource Blocked';
    if (!isDenial && event.action !== 'Resource Cleaned Up') return null;
    const [policy, object, own] = [readReference(event.regarding), readReference(event.related), identityOf(event)];
    const { catalog } = cluster.discovery;
    const type = catalog && findType(catalog, object.apiVersion ?? '', object.kind ?? '');
    // A tenant can write any Event in a namespace of its own, and must not write the history of another.
    const isInPlace = policy.namespace
      ? [own, object].every(({ namespace }) => namespace === policy.namespace)
      : own.namespace === 'default';
    if (!isInPlace || !policyKindNamed(policy.kind) || !object.kind) return null;
    if (!isDenial) accounted.set(accountedKey(object.kind, object.namespace, object.name), true);
    // The rest of the note is the rule's message, which can quote the object.
    const [, rule] = /^\S+ \S*: \[([^\]]{1,100})\] /.exec(textAt(event, 'note')) ?? [];
    const by = `${policy.kind ?? ''} ${policy.name ?? ''}`;
    journal.record({
      ...(type ? subjectOf(type, object) : { ...object, scope: OPERATORS }),
      key: `event ${own.uid}`,
      at: asTime(event.eventTime) ?? cluster.clock.now(),
      type: isDenial ? 'DENIED' : 'DELETED',
      policy: policy.name,
      actor: actorOf(isDenial ? 'admission' : 'cleanup'),
      inferred: false,
      summary: isDenial ? `Denied by ${by}${rule ? `, rule ${rule}` : ''}.` : `Deleted on the schedule of ${by}.`,
    });
    return null;
  };
  for (const [what, fieldSelector] of [
    ['Denials', 'reason=PolicyViolation,reportingController=kyverno-admission'],
    ['Deletions on a schedule', 'reason=PolicyApplied,reportingController=kyverno-cleanup'],
  ] as const)
    watches.start(what, { resource: EVENTS, fieldSelector, decode: see }, lifetime);
}
