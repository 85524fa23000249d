import type { ArgBuilder, ArgumentRef, ObjectRef, OutputType } from '@pothos/core';
import type { EventBatch } from '../../resolvers/feed/feed.js';
import type { FeedEvent } from '../../resolvers/feed/pending-changes.js';
import { builder, type Types } from '../builder.js';
import { VISIBILITY } from './visibility.js';

const EventType = builder.enumType('EventType', {
  description:
    'On ADDED or MODIFIED, store the node. On any other, remove it: the node is the last state that was visible.',
  values: {
    ADDED: {},
    MODIFIED: {},
    DELETED: { description: 'The cluster no longer has it.' },
    STOPPED: { description: 'kygraph no longer watches it. It may well exist.' },
    EXCLUDED: { description: 'It fell outside the filter, or its TTL label was removed.' },
  },
});

const EventBatchInterface = builder.interfaceRef<EventBatch<unknown>>('EventBatch').implement({
  description: 'First empty your copy if `reset` is set, then apply `events`, and only then read `synced`.',
  fields: (t) => ({
    reset: t.exposeBoolean('reset', {
      description:
        'Set on the first batch, and when the feed starts over: the reader fell too far behind, or its access changed.',
    }),
    synced: t.exposeBoolean('synced', {
      description: 'Your copy is complete, and each running cache that feeds it is SYNCED.',
    }),
    visibility: t.field({ ...VISIBILITY, resolve: (batch) => batch.visibility() }),
  }),
});

/** Defines `NAMEEvent` and `NAMEEventBatch`. */
export function eventTypes<T>(
  name: string,
  node: OutputType<Types>,
): { Event: ObjectRef<Types, FeedEvent<T>>; Batch: ObjectRef<Types, EventBatch<T>> } {
  const Event = builder.objectRef<FeedEvent<T>>(`${name}Event`).implement({
    fields: (t) => ({
      type: t.field({ type: EventType, resolve: (event) => event.type }),
      node: t.field({ type: node, resolve: (event) => event.node as never }),
    }),
  });
  const Batch = builder.objectRef<EventBatch<T>>(`${name}EventBatch`).implement({
    interfaces: [EventBatchInterface],
    fields: (t) => ({ events: t.field({ type: [Event], resolve: (batch) => batch.events }) }),
  });
  return { Event, Batch };
}

export function snapshotArg(arg: ArgBuilder<Types>): ArgumentRef<Types, boolean> {
  return arg.boolean({
    required: true,
    defaultValue: true,
    description:
      'With false, only changes are sent, and a later `reset` means that some were missed. ' +
      'What a cache finds when it first loads is no change, so that brings a `reset` too.',
  });
}
