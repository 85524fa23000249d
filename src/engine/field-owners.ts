import { isDeepStrictEqual } from 'node:util';
import { asRecord, asRecords, at, hasFields, type JsonRecord } from '../kube/json.js';
import { textAt } from './values/record.js';

/** Kubernetes' own controllers, which put back whatever is taken from them. k3s and MicroK8s run them as one program. */
const CONTROL_PLANE =
  /^(kube-(apiserver|controller-manager|scheduler)|kubelet|clusterrole-aggregation-controller|.*cloud-controller-manager|k3s|kubelite)$/;

/** `fieldsV1` spells an atomic field and one that was written empty alike. These are never atomic. */
const GRANULAR = /^(metadata|labels|annotations|finalizers|ownerReferences|spec|resources|securityContext)$/;

/** What one field manager holds at and under a place, in the form of `fieldsV1`. */
interface Claim {
  readonly fields: JsonRecord;
  readonly isControlPlane: boolean;
  readonly isChosen: boolean;
}

/** Whether a key of `fieldsV1` names this list item: by its value, or by the values of its merge keys. */
function namesItem(key: string, item: unknown): boolean {
  if (!/^[kv]:/.test(key)) return false;
  const named: unknown = JSON.parse(key.slice(2));
  return key.startsWith('v:')
    ? isDeepStrictEqual(named, item)
    : Object.entries(asRecord(named)).every(([name, value]) => at(item, name) === value);
}

/**
 * Who wrote one place of an object, by its `managedFields`. A create or an update also claims the defaults that it was
 * given. Nobody claims what the API server allocates, or what admission adds.
 */
export class FieldOwners {
  /** Everything counts as written by a chosen manager. */
  static readonly ALL = new FieldOwners([], '');

  private constructor(
    private readonly claims: readonly Claim[],
    private readonly key: string,
  ) {}

  /** `choose` picks the managers to ask about. The control plane, and writes to a subresource, are never among them. */
  static of(object: JsonRecord, choose: (entry: JsonRecord) => boolean): FieldOwners {
    const claims = asRecords(at(object, 'metadata', 'managedFields')).map((entry) => {
      const isControlPlane = Boolean(entry.subresource) || CONTROL_PLANE.test(textAt(entry, 'manager'));
      return { fields: asRecord(entry.fieldsV1), isControlPlane, isChosen: !isControlPlane && choose(entry) };
    });
    return new FieldOwners(claims, '');
  }

  /** Whether a chosen manager wrote this field or any part of it. */
  get isWritten(): boolean {
    return this === FieldOwners.ALL || this.claims.some(({ isChosen }) => isChosen);
  }

  field(key: string): FieldOwners {
    return this.#below(key, (fields) => at(fields, `f:${key}`));
  }

  item(value: unknown): FieldOwners {
    return this.#below('', (fields) => Object.entries(fields).find(([key]) => namesItem(key, value))?.[1]);
  }

  #below(key: string, find: (fields: JsonRecord) => unknown): FieldOwners {
    const { claims } = this;
    // An atomic field is replaced whole, whoever wrote it last.
    const isAtomic = !GRANULAR.test(this.key) && !claims.some(({ fields }) => hasFields(fields));
    if (this === FieldOwners.ALL || (isAtomic && claims.some(({ isControlPlane }) => !isControlPlane)))
      return FieldOwners.ALL;
    const found = claims.flatMap((claim) => {
      const fields = find(claim.fields);
      return fields === undefined ? [] : [{ ...claim, fields: asRecord(fields) }];
    });
    return new FieldOwners(found, key);
  }
}
