import { LRUCache } from 'lru-cache';
import type { KubeReader } from '../../kube/client.js';
import { asText, at } from '../../kube/json.js';
import { findLive } from '../../kube/list.js';
import type { ResourceType } from '../../kube/resource-type.js';

export interface Threshold {
  readonly limit: number;
  /** Kyverno's ConfigMap could not be read. */
  readonly assumed: boolean;
}

export const DEFAULT_THRESHOLD: Threshold = { limit: 1000, assumed: true };

const REMEMBERED_MS = 30_000;
/** The summary is wanted most when the API server is slow, and should not wait long for this. */
const PATIENCE_MS = 3000;
const LARGEST_INT = 2 ** 31 - 1;
const CONFIG_MAPS: ResourceType = {
  group: '',
  version: 'v1',
  resource: 'configmaps',
  kind: 'ConfigMap',
  namespaced: true,
  verbs: ['list'],
  subresources: [],
};

/** Reads `updateRequestThreshold` from Kyverno's ConfigMap, only when asked. An old value is given while it reads again. */
export function thresholdReader(reader: KubeReader, namespace: string): () => Promise<Threshold> {
  const read = async (name: string): Promise<Threshold> => {
    const found = await findLive(reader, { type: CONFIG_MAPS }, { namespace, name }, AbortSignal.timeout(PATIENCE_MS));
    if (!found) return DEFAULT_THRESHOLD;
    const text = asText(at(found, 'data', 'updateRequestThreshold')) ?? '';
    // Kyverno keeps its default when the value is not an integer.
    const limit = /^[-+]?\d+$/.test(text) ? Number(text) : DEFAULT_THRESHOLD.limit;
    return { limit: Math.max(0, Math.min(LARGEST_INT, limit)), assumed: false };
  };
  const cache = new LRUCache<string, Threshold>({
    max: 1,
    ttl: REMEMBERED_MS,
    allowStale: true,
    fetchMethod: (name, earlier) => read(name).catch(() => earlier ?? DEFAULT_THRESHOLD),
  });
  return () => cache.forceFetch('kyverno');
}
