import { asNumber, asRecord, asText, asTime, type JsonRecord } from '../../runtime/json.js';
import { identityOf, resourceVersionOf } from '../object.js';
import type { ResourceType } from '../resource-type.js';

export const LEASES: ResourceType = {
  group: 'coordination.k8s.io',
  version: 'v1',
  resource: 'leases',
  kind: 'Lease',
  namespaced: true,
  verbs: ['list', 'watch'],
  subresources: [],
};

export interface Lease {
  readonly name: string;
  readonly holder: string | undefined;
  /** By the holder's clock, which may differ from ours. */
  readonly renewedAt: number | undefined;
  readonly acquiredAt: number | undefined;
  readonly durationMs: number;
  readonly version: string | undefined;
}

const DEFAULT_DURATION_SECONDS = 15;

export function decodeLease(object: JsonRecord): Lease {
  const spec = asRecord(object.spec);
  return {
    name: identityOf(object).name,
    holder: asText(spec.holderIdentity),
    renewedAt: asTime(spec.renewTime) ?? asTime(spec.acquireTime),
    acquiredAt: asTime(spec.acquireTime),
    version: resourceVersionOf(object),
    durationMs: (asNumber(spec.leaseDurationSeconds) ?? DEFAULT_DURATION_SECONDS) * 1000,
  };
}

/** Kubernetes' `MicroTime`, which must have exactly six decimals. */
export function microTime(time: number): string {
  return new Date(time).toISOString().replace('Z', '000Z');
}
