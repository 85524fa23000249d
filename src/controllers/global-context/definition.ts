import { NANOS, parseGoDuration } from '../../engine/values/duration.js';
import { writeJson } from '../../formats/json-text.js';
import { identityOf, isNamespaceName } from '../../kube/object.js';
import type { GroupVersionResource } from '../../kube/resource-type.js';
import { asNumber, asRecord, asRecords, asText, isRecord, type JsonRecord } from '../../runtime/json.js';

export const GLOBAL_CONTEXT_ENTRIES = { group: 'kyverno.io', resource: 'globalcontextentries' };

export interface ResourceSource extends GroupVersionResource {
  readonly kind: 'resource';
  readonly namespace: string | undefined;
}

export interface ServiceTarget {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly caBundle: string | undefined;
}

export interface ApiCallSource {
  readonly kind: 'apiCall';
  readonly method: string;
  readonly urlPath: string | undefined;
  readonly service: ServiceTarget | undefined;
  /** JSON text. */
  readonly body: string | undefined;
  /** Zero when the interval cannot be read. */
  readonly refreshMs: number;
  readonly attempts: number;
}

export interface Projection {
  readonly name: string;
  readonly jmesPath: string;
}

/** A `GlobalContextEntry` without its status, so that only a change of spec rebuilds its loop. */
export interface EntryDefinition {
  readonly name: string;
  readonly uid: string;
  readonly source: ResourceSource | ApiCallSource | undefined;
  readonly projections: readonly Projection[];
  /** Why the source cannot be loaded as it is written. */
  readonly fault: string | undefined;
}

const DEFAULT_REFRESH = '10m';
const DEFAULT_ATTEMPTS = 3;

export function readEntry(object: JsonRecord): EntryDefinition {
  const { name, uid } = identityOf(object);
  const { kubernetesResource, apiCall, projections } = asRecord(object.spec);
  const entry = {
    name,
    uid,
    projections: asRecords(projections).map((item) => ({
      name: asText(item.name) ?? '',
      jmesPath: asText(item.jmesPath) ?? '',
    })),
  };
  if (isRecord(kubernetesResource) && !isRecord(apiCall)) {
    const source = readResourceSource(kubernetesResource);
    return { ...entry, source, fault: resourceFault(source) };
  }
  if (isRecord(apiCall) && !isRecord(kubernetesResource)) {
    const source = readApiCall(apiCall);
    return { ...entry, source, fault: apiCallFault(source, apiCall) };
  }
  return { ...entry, source: undefined, fault: 'The spec needs exactly one of kubernetesResource and apiCall.' };
}

function readResourceSource({ group, version, resource, namespace }: JsonRecord): ResourceSource {
  return {
    kind: 'resource',
    group: asText(group) ?? '',
    version: asText(version) ?? '',
    resource: asText(resource) ?? '',
    namespace: asText(namespace),
  };
}

function resourceFault({ group, version, resource, namespace }: ResourceSource): string | undefined {
  if (!version || !resource) return 'kubernetesResource needs a version and a resource.';
  if (!group && version !== 'v1') return 'kubernetesResource needs a group, unless its version is v1.';
  if (namespace && !isNamespaceName(namespace)) return `"${namespace}" cannot be the name of a namespace.`;
  return undefined;
}

export function readApiCall(call: JsonRecord): ApiCallSource {
  const pairs = (list: unknown): [string, unknown][] =>
    asRecords(list).map(({ key, value }) => [asText(key) ?? '', value]);
  const method = asText(call.method) ?? 'GET';
  const { service } = call;
  const interval = parseGoDuration(asText(call.refreshInterval ?? DEFAULT_REFRESH) ?? '') ?? 0n;
  return {
    kind: 'apiCall',
    method,
    urlPath: asText(call.urlPath),
    service: isRecord(service)
      ? {
          url: asText(service.url) ?? '',
          headers: Object.fromEntries(pairs(service.headers).map(([key, value]) => [key, asText(value) ?? ''])),
          caBundle: asText(service.caBundle),
        }
      : undefined,
    body: method === 'POST' ? writeJson(Object.fromEntries(pairs(call.data))) : undefined,
    refreshMs: Math.max(0, Number(interval) / Number(NANOS.millisecond)),
    attempts: asNumber(call.retryLimit) ?? DEFAULT_ATTEMPTS,
  };
}

export function apiCallFault(
  { method, urlPath, service, refreshMs, attempts }: ApiCallSource,
  call: JsonRecord,
): string | undefined {
  if ((urlPath === undefined) === (service === undefined)) return 'apiCall needs exactly one of urlPath and service.';
  if (method !== 'GET' && method !== 'POST') return 'apiCall.method must be GET or POST.';
  if (method !== 'POST' && asRecords(call.data).length > 0) return 'apiCall.data needs method POST.';
  if (refreshMs === 0)
    return 'apiCall.refreshInterval must be a positive duration such as 30s or 1h; h is the largest unit.';
  if (attempts < 1) return 'apiCall.retryLimit must be at least 1.';
  if (service && !(/^https?:\/\//i.test(service.url) && URL.canParse(service.url)))
    return 'apiCall.service.url is not an HTTP URL.';
  return undefined;
}

/** Resolves dot segments and escapes what a request line cannot hold. The host is never used. */
export function apiPathOf(urlPath: string): URL {
  return new URL(`http://api-server/${urlPath.replace(/^[/\\]+/, '')}`);
}

/** Where a call goes, without the user info and query, which often hold secrets. */
export function targetOf({ urlPath, service }: ApiCallSource): string {
  if (urlPath !== undefined) return apiPathOf(urlPath).pathname;
  const url = URL.canParse(service?.url ?? '') ? new URL(service?.url ?? '') : undefined;
  return url?.protocol.startsWith('http') ? url.origin + url.pathname : '';
}
