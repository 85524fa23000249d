import type { NewEvent } from '../../../history/event.js';
import type { TtlController } from '../../ttl/controller.js';
import type { Deleter } from '../../ttl/deleter.js';
import type { Expiry } from '../../ttl/expiry.js';
import { accountedKey, type SourceContext } from '../context.js';
import { actorOf, KYGRAPH, objectKey, subjectOf } from '../subjects.js';

/** Objects that go once their TTL label has run out. Kyverno leaves no trace of that, so only kygraph's own deletions are witnessed. */
export function recordExpiries(
  { cluster, journal, writers, accounted, lifetime }: SourceContext,
  ttl: TtlController,
  deleter: Deleter | undefined,
): void {
  const eventOf = (expiry: Expiry, inferred: boolean, actor: string | undefined): NewEvent => {
    accounted.set(accountedKey(expiry.type.kind, expiry.namespace, expiry.name), true);
    const summary = `Deleted ${inferred ? 'after' : 'because'} its TTL label, ${expiry.ttl}, ran out at ${expiry.expiresAt ?? ''}.`;
    const key = objectKey('DELETED', expiry.uid);
    return {
      ...subjectOf(expiry.type, expiry),
      key,
      at: cluster.clock.now(),
      type: 'DELETED',
      actor,
      inferred,
      summary,
    };
  };
  deleter?.attempted.on(({ expiry, succeeded }) => {
    if (succeeded) journal.record(eventOf(expiry, false, KYGRAPH));
  }, lifetime);
  ttl.registry.changes.on(({ type, value }) => {
    if (type !== 'DELETED' || value.dueAt > cluster.clock.now()) return;
    const event = eventOf(value, true, writers.of('TTL') === 'KYVERNO' ? actorOf('cleanup') : undefined);
    journal.deduce(() => event);
  }, lifetime);
}
