import type { Component } from '../../../engine/kyverno-config.js';
import { textAt } from '../../../engine/values/record.js';
import { identityOf } from '../../../kube/object.js';
import { resourceName, type ResourceType } from '../../../kube/resource-type.js';
import { asNumber, asRecords, asStrings, at, type JsonRecord } from '../../../runtime/json.js';
import type { ResourceReference } from '../../update-request/update-request.js';
import { groupBy, referenceTo } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { listOf } from '../wording.js';
import type { Address } from './serving-certificates.js';

/** One webhook that Kyverno has registered. */
export interface Webhook {
  readonly configuration: ResourceReference;
  readonly servedBy: Component;
  /** It is there for policies. The others check Kyverno's own objects, TTL labels, or that Kyverno is alive. */
  readonly isForPolicies: boolean;
  /** The segments of its path: `validate/fail`, or `vpol` and then the names of its policies. */
  readonly path: readonly string[];
  /** Undefined if it is called by URL. */
  readonly service: { readonly namespace: string; readonly name: string } | undefined;
  /** Undefined if it is a Service and kygraph is outside the cluster. */
  readonly address: Address | undefined;
  readonly caBundle: string;
  readonly rules: readonly JsonRecord[];
  /** A write is refused while it does not answer. */
  readonly failsClosed: boolean;
}

const MAX_TYPES = 25;

function addressOf(url: string, service: unknown): Address | undefined {
  if (URL.canParse(url)) {
    const { hostname, port } = new URL(url);
    return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 443) };
  }
  const host = `${textAt(service, 'name')}.${textAt(service, 'namespace')}.svc`;
  return process.env.KUBERNETES_SERVICE_HOST ? { host, port: asNumber(at(service, 'port')) ?? 443 } : undefined;
}

/** The configurations' names are compiled into Kyverno, and do not follow the release's. */
function readConfiguration(object: JsonRecord, type: ResourceType): Webhook[] {
  const identity = identityOf(object);
  return asRecords(object.webhooks).map(({ clientConfig, rules, failurePolicy }) => {
    const url = textAt(clientConfig, 'url');
    const service = at(clientConfig, 'service');
    return {
      configuration: referenceTo(type, identity),
      servedBy: /^kyverno-(cleanup|ttl)-/.test(identity.name) ? 'cleanup-controller' : 'admission-controller',
      isForPolicies: identity.name.startsWith('kyverno-resource-'),
      path: (URL.canParse(url) ? new URL(url).pathname : textAt(service, 'path')).split('/').filter(Boolean),
      service: service ? { namespace: textAt(service, 'namespace'), name: textAt(service, 'name') } : undefined,
      address: addressOf(url, service),
      caBundle: textAt(clientConfig, 'caBundle'),
      rules: asRecords(rules),
      failsClosed: failurePolicy !== 'Ignore',
    };
  });
}

/** Undefined while they cannot be read. */
export function watchWebhooks(inspection: Inspection): Webhook[] | undefined {
  const [validating, mutating] = ['validating', 'mutating'].map((kind) =>
    inspection.watch("Kyverno's webhooks", {
      resource: { group: 'admissionregistration.k8s.io', resource: `${kind}webhookconfigurations` },
      labelSelector: 'webhook.kyverno.io/managed-by=kyverno',
      decode: readConfiguration,
    }),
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
