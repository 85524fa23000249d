import { type Expiry, hasTtlLabel, readExpiry } from '../../controllers/ttl/expiry.js';
import { labelForInstant, TTL_LABEL } from '../../controllers/ttl/label.js';
import { metadataOnlyHeaders } from '../../kube/client/list.js';
import { qualifiedName, resourceVersionOf } from '../../kube/object.js';
import { pathOf, resourceName } from '../../kube/resource-type.js';
import type { Context } from '../common/context.js';
import {
  mutateEach,
  type MutationInput,
  type Mutator,
  notFound,
  type Payload,
  Rejection,
  retryOnConflict,
  write,
} from '../common/mutation.js';
import { findExpiryById } from './expiries.js';

export interface PostponeInput extends MutationInput {
  readonly until: number;
}

/** So that the answer to a patch of a Secret does not carry its data. */
const METADATA_ONLY = metadataOnlyHeaders('PartialObjectMetadata');

export function mayRelabel(
  { viewer }: Context,
  { type: { group, resource }, namespace, name }: Expiry,
): Promise<boolean> {
  return viewer.can({ verb: 'patch', group, resource, namespace, name });
}

function relabel(
  context: Context,
  input: MutationInput,
  mutator: Pick<Mutator<Expiry>, 'name' | 'details'>,
  /** Given the live state, or undefined if the label is gone: the new label, null to remove it, or undefined to leave it. */
  decide: (live: Expiry | undefined) => string | null | undefined,
): Promise<Payload<Expiry>> {
  const { liveReads, controllers } = context.service;
  const { clock } = controllers.cluster;
  const { dryRun } = input;
  return mutateEach(context, input, {
    ...mutator,
    find: (id) => findExpiryById(context, id),
    describe: (expiry) => `${resourceName(expiry.type)} ${qualifiedName(expiry)}`,
    apply: (target) =>
      retryOnConflict(async () => {
        const { type } = target;
        const object = await liveReads.read(type, target, { metadataOnly: true });
        if (!object) throw notFound();
        const live = hasTtlLabel(object) ? readExpiry(object, type, clock.now()) : undefined;
        if (live?.state === 'TERMINATING') throw new Rejection('INVALID_STATE', 'The object is already being deleted.');
        const label = decide(live);
        if (label === undefined) return { outcome: 'UNCHANGED', node: live };
        const patch = { metadata: { resourceVersion: resourceVersionOf(object), labels: { [TTL_LABEL]: label } } };
        const written = await write(`patch this ${type.kind}`, dryRun, () =>
          context.viewer.caller.client.patch(pathOf(type, target), patch, { dryRun, headers: METADATA_ONLY }),
        );
        const after = hasTtlLabel(written) ? readExpiry(written, type, clock.now()) : null;
        return { outcome: 'ACCEPTED', node: dryRun ? live : after };
      }),
  });
}

export function postponeExpiries(context: Context, input: PostponeInput): Promise<Payload<Expiry>> {
  const { until } = input;
  const mutator = { name: 'postponeExpiries', details: { until: new Date(until).toISOString() } };
  return relabel(context, input, mutator, (live) => {
    // Either way nothing would have deleted the object, and a new label would make something do so.
    if (!live) throw new Rejection('INVALID_STATE', 'The object no longer has a TTL label.');
    if (live.state === 'INVALID')
      throw new Rejection('INVALID_STATE', 'The label is invalid, so the object has no expiry to postpone.');
    if (until === live.dueAt && live.state !== 'AMBIGUOUS') return undefined;
    if (until < live.dueAt)
      throw new Rejection('INVALID_STATE', `That is earlier than the present expiry, ${live.expiresAt ?? ''}.`);
    if (until <= context.service.controllers.cluster.clock.now())
      throw new Rejection('INVALID_STATE', 'That time has already passed.');
    return labelForInstant(until);
  });
}

export function cancelExpiries(context: Context, input: MutationInput): Promise<Payload<Expiry>> {
  return relabel(context, input, { name: 'cancelExpiries' }, (live) => live && null);
}
