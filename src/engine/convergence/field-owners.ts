import { readJson } from '../../formats/json-text.js';
import { asRecord, asRecords, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';
import { textOf } from '../values/text.js';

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

type ItemLookup = (item: unknown) => unknown;

const lookups = new WeakMap<JsonRecord, ItemLookup>();

/** `fieldsV1` names a list's item by its value, or by the values of its merge keys. A list can be long, so it is indexed. */
function indexItems(fields: JsonRecord): ItemLookup {
  const mergeKeys = new Set<string>();
  const entries = Object.entries(fields)
    .filter(([key]) => /^[kv]:/.test(key))
    .map(([key, below]): [unknown, unknown] => [readJson(key.slice(2)), below]);
  for (const [named] of entries) for (const key of Object.keys(asRecord(named))) mergeKeys.add(key);
  const nameOf = (item: unknown): string =>
    textOf(mergeKeys.size > 0 ? [...mergeKeys].map((key) => at(item, key) ?? null) : item);
  const byName = new Map(entries.map(([named, below]) => [nameOf(named), below]));
  return (item) => byName.get(nameOf(item));
}

function findItem(fields: JsonRecord, item: unknown): unknown {
  const lookup = lookups.get(fields) ?? indexItems(fields);
  lookups.set(fields, lookup);
  return lookup(item);
}

/**
 * Who wrote one place of an object, by its `managedFields`. A create or an update also claims the defaults that it was
 * given. Nobody claims what the API server allocates, or what admission adds.
 */
export class FieldOwners {
  /** Everything counts as written by a chosen manager. */
  static readonly ALL = new FieldOwners([], '');

  /** It is atomic, so a write replaces all of it, whoever wrote it last. */
  readonly #isReplacedWhole: boolean;

  private constructor(
    private readonly claims: readonly Claim[],
    key: string,
  ) {
    const isAtomic = !GRANULAR.test(key) && !claims.some(({ fields }) => hasFields(fields));
    this.#isReplacedWhole = isAtomic && claims.some(({ isControlPlane }) => !isControlPlane);
  }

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
    return this.#below('', (fields) => findItem(fields, value));
  }

  #below(key: string, find: (fields: JsonRecord) => unknown): FieldOwners {
    if (this === FieldOwners.ALL || this.#isReplacedWhole) return FieldOwners.ALL;
    const found = this.claims.flatMap((claim) => {
      const fields = find(claim.fields);
      return fields === undefined ? [] : [{ ...claim, fields: asRecord(fields) }];
    });
    return new FieldOwners(found, key);
  }
}
