import type { Component } from '../../engine/kyverno-config.js';
import { textAt } from '../../engine/values/record.js';
import { identityOf } from '../../kube/object.js';
import { apiVersionOf, type ResourceType } from '../../kube/resource-type.js';
import { asNumber, asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { readReference, type ResourceReference } from '../update-request/update-request.js';

export interface Address {
  readonly host: string;
  readonly port: number;
}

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

function addressOf(url: string, service: unknown): Address | undefined {
  if (URL.canParse(url)) {
    const { hostname, port } = new URL(url);
    return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 443) };
  }
  const host = `${textAt(service, 'name')}.${textAt(service, 'namespace')}.svc`;
  return process.env.KUBERNETES_SERVICE_HOST ? { host, port: asNumber(at(service, 'port')) ?? 443 } : undefined;
}

/** The configurations' names are compiled into Kyverno, and do not follow the release's. */
export function readWebhooks(object: JsonRecord, type: ResourceType): Webhook[] {
  const identity = identityOf(object);
  return asRecords(object.webhooks).map(({ clientConfig, rules, failurePolicy }) => {
    const url = textAt(clientConfig, 'url');
    const service = at(clientConfig, 'service');
    return {
      configuration: readReference({ ...identity, apiVersion: apiVersionOf(type), kind: type.kind }),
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

/** Kyverno's validating and mutating webhook configurations. */
export const WEBHOOK_CONFIGURATIONS = ['validating', 'mutating'].map((kind) => ({
  resource: { group: 'admissionregistration.k8s.io', resource: `${kind}webhookconfigurations` },
  labelSelector: 'webhook.kyverno.io/managed-by=kyverno',
  decode: readWebhooks,
}));
