import { resourceName } from '../../../kube/resource-type.js';
import { groupBy } from '../../../runtime/group-by.js';
import { asStrings } from '../../../runtime/json.js';
import { type Webhook, WEBHOOK_CONFIGURATIONS } from '../../installation/webhooks.js';
import {} from '../finding.js';
import type { Inspection } from '../inspection.js';
import { listOf } from '../wording.js';

const MAX_TYPES = 25;

/** Undefined while they cannot be read. */
export function watchWebhooks(inspection: Inspection): Webhook[] | undefined {
  const [validating, mutating] = WEBHOOK_CONFIGURATIONS.map((selection) =>
    inspection.watch("Kyverno's webhooks", selection),
  );
  return validating && mutating && [...validating, ...mutating].flat();
}

export const blocksWrites = (webhooks: readonly Webhook[]): boolean =>
  webhooks.some(({ isForPolicies, failsClosed, rules }) => isForPolicies && failsClosed && rules.length > 0);

interface Write {
  readonly operation: string;
  readonly resource: string;
}

function writesOf(webhooks: readonly Webhook[]): Write[] {
  return webhooks
    .flatMap(({ rules }) => rules)
    .flatMap(({ operations, apiGroups, resources }) => {
      const names = asStrings(apiGroups).flatMap((group) =>
        asStrings(resources).map((path) => {
          const [resource = '', ...subresource] = path.split('/');
          if (resource === '*') return group === '*' ? 'every type' : `every type in ${group || 'the core group'}`;
          return [resourceName({ group: group === '*' ? '' : group, resource }), ...subresource].join('/');
        }),
      );
      // Kyverno registers CONNECT for types that have nothing to connect to.
      return names.flatMap((resource) =>
        asStrings(operations)
          .flatMap((operation) => (operation === '*' ? ['CREATE', 'UPDATE', 'DELETE'] : operation))
          .filter((operation) => operation !== 'CONNECT' || resource.includes('/'))
          .map((operation) => ({ operation: operation.toLowerCase(), resource })),
      );
    });
}

/** `create or update of pods and services; create of namespaces`. */
function listWrites(writes: readonly Write[]): string {
  const types = [...groupBy(writes, ({ resource }) => resource)].map(([resource, own]) => ({
    resource,
    operations: listOf(own.map(({ operation }) => operation).sort(), Infinity, 'or'),
  }));
  return [...groupBy(types, ({ operations }) => operations)]
    .map(([operations, own]) => `${operations} of ${listOf(own.map(({ resource }) => resource).sort(), MAX_TYPES)}`)
    .sort()
    .join('; ');
}

/** What it does to writes that these webhooks cannot be called. The types can come from any tenant's policies. */
export function describeOutage(webhooks: readonly Webhook[] | undefined, isOperator: boolean): string {
  if (!webhooks || !isOperator) return 'Writes that its webhooks cover fail, or go unchecked.';
  const forPolicies = webhooks.filter(({ isForPolicies }) => isForPolicies);
  const failing = writesOf(forPolicies.filter(({ failsClosed }) => failsClosed));
  const isFailing = new Set(failing.map((write) => JSON.stringify(write)));
  const passing = writesOf(forPolicies).filter((write) => !isFailing.has(JSON.stringify(write)));
  const own = webhooks.find(({ isForPolicies, failsClosed }) => !isForPolicies && failsClosed);
  const ownKinds = own?.servedBy === 'cleanup-controller' ? 'Cleanup policies' : 'Policies';
  return [
    failing.length > 0 && `These writes fail, wherever the webhooks' selectors take them in: ${listWrites(failing)}.`,
    passing.length > 0 && `These writes go unchecked: ${listWrites(passing)}.`,
    failing.length + passing.length === 0 &&
      !webhooks.some(({ servedBy }) => servedBy === 'cleanup-controller') &&
      'No webhook is registered for any policy, so every write goes unchecked.',
    own && `${ownKinds} cannot be created or changed.`,
  ]
    .filter(Boolean)
    .join(' ');
}
