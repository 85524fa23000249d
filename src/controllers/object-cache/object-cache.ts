import { hash } from 'node:crypto';
import { generateLabel } from '../../engine/plan/ownership.js';
import { type Authorship, authorshipOf } from '../../engine/policy/authorship.js';
import { without } from '../../engine/values/record.js';
import { readJson, writeJson } from '../../formats/json-text.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { type Change, Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { type Identity, identityOf, labelsOf, resourceVersionOf } from '../../kube/object.js';
import type { GroupResource, ResourceType } from '../../kube/resource-type.js';
import { childController, isAborted } from '../../runtime/abort.js';
import { Emitter } from '../../runtime/emitter.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';

/** Which objects are kept whole: none, those that a policy generated, or all. */
const DETAILS = ['metadata', 'outputs', 'whole'] as const;
export type Detail = (typeof DETAILS)[number];

/** One version of an object. */
export interface Snapshot extends Identity, Authorship {
  readonly version: string;
  /** Of all but the status. An object without a status subresource has none, since each of its versions is a change. */
  readonly digest: string | undefined;
  readonly labels: JsonRecord;
  readonly isTerminating: boolean;
  /** As JSON, which takes a fraction of the memory of the parsed object. */
  readonly text: string | undefined;
}

export function snapshotOf(type: ResourceType, object: JsonRecord, detail: Detail): Snapshot {
  const metadata = asRecord(object.metadata);
  const isOutput = generateLabel(object, 'policy-name') !== '';
  const isKept = detail === 'whole' || (detail === 'outputs' && isOutput);
  const content = (): JsonRecord => ({
    ...object,
    status: undefined,
    metadata: without(metadata, 'resourceVersion', 'managedFields'),
  });
  const { namespace, name, uid } = identityOf(object);
  return {
    namespace,
    name,
    uid,
    ...authorshipOf(object),
    version: resourceVersionOf(object) ?? '',
    digest: isKept && object.status && type.subresources.includes('status') ? digestOf(content()) : undefined,
    labels: labelsOf(object),
    isTerminating: Boolean(metadata.deletionTimestamp),
    // Synchronising goes by who set each field.
    text: isKept
      ? writeJson(isOutput ? object : { ...object, metadata: without(metadata, 'managedFields') })
      : undefined,
  };
}

/** Keys are sorted, because a list and a watch put them in different orders. */
function digestOf({ apiVersion, kind, ...rest }: JsonRecord): string {
  const fields = Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1));
  return hash('sha256', writeJson([apiVersion, kind, fields]), 'base64url').slice(0, 16);
}

export function objectOf({ text }: Snapshot): JsonRecord | undefined {
  return text === undefined ? undefined : asRecord(readJson(text));
}

type Versioned = Pick<Snapshot, 'version'> & { readonly digest?: string | undefined };

/** Whether an admission webhook would have seen a write between the two. */
export function differs(a: Versioned, b: Versioned): boolean {
  return a.digest && b.digest ? a.digest !== b.digest : a.version !== b.version;
}

/** Every object of one type, from one watch that any number of users share. */
export class ObjectCache {
  /** Objects that came, changed or went. A type that stops being served is not reported as their deletion. */
  readonly changes = new Emitter<Change<Snapshot>>();
  readonly #store: Store<Snapshot>;
  /** By namespace, then by name. */
  readonly #byName = new Map<string, Map<string, Snapshot>>();
  readonly #byTrigger = new Map<string, Set<Snapshot>>();
  #watching: AbortController | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly resource: GroupResource & { readonly version: string },
    private detail: Detail,
  ) {
    this.#store = new Store(cluster.clock, (a, b) => a.version === b.version && a.text === b.text);
    this.#store.changes.on(this.#index, new AbortController().signal);
  }

  get status(): StatusReader {
    return this.#store.status;
  }

  get isSynced(): boolean {
    return this.status.current.state === 'SYNCED';
  }

  get(uid: string): Snapshot | undefined {
    return this.#store.get(uid);
  }

  named(namespace: string, name: string): Snapshot | undefined {
    return this.#byName.get(namespace)?.get(name);
  }

  /** In one namespace, unless that is empty. */
  values(namespace = ''): Iterable<Snapshot> {
    return (namespace ? this.#byName.get(namespace) : this.#store)?.values() ?? [];
  }

  /** The objects whose labels name this trigger. */
  madeFor(triggerUid: string): Iterable<Snapshot> {
    return this.#byTrigger.get(triggerUid) ?? [];
  }

  /** Keeps at least this much from now on. If that is more than before, it lists again, and is not synced meanwhile. */
  require(detail: Detail): void {
    if (DETAILS.indexOf(detail) <= DETAILS.indexOf(this.detail)) return;
    this.detail = detail;
    this.relist();
  }

  relist(): void {
    if (!this.#watching || this.#watching.signal.aborted) return;
    this.#store.interrupt();
    this.#watching.abort();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!isAborted(signal)) {
      const { resource, detail } = this;
      this.#watching = childController(signal);
      const selection = { resource, version: resource.version, metadataOnly: detail === 'metadata' };
      const decode = (object: JsonRecord, type: ResourceType): Snapshot => snapshotOf(type, object, detail);
      const options = { ...selection, decode, writer: this.#store, whenMissing: 'failed' } as const;
      await follow(this.cluster, options, this.#watching.signal);
    }
  }

  readonly #index = (change: Change<Snapshot>): void => {
    const { type, value } = change;
    const old = change.type === 'MODIFIED' ? change.previous : type === 'ADDED' ? undefined : value;
    if (old) {
      const trigger = triggerUidOf(old);
      const names = this.#byName.get(old.namespace);
      if (names?.get(old.name)?.uid === old.uid) names.delete(old.name);
      if (names?.size === 0) this.#byName.delete(old.namespace);
      this.#byTrigger.get(trigger)?.delete(old);
      if (this.#byTrigger.get(trigger)?.size === 0) this.#byTrigger.delete(trigger);
    }
    if (type === 'ADDED' || type === 'MODIFIED') {
      const trigger = triggerUidOf(value);
      const names = this.#byName.get(value.namespace) ?? new Map<string, Snapshot>();
      this.#byName.set(value.namespace, names.set(value.name, value));
      if (trigger) this.#byTrigger.set(trigger, (this.#byTrigger.get(trigger) ?? new Set()).add(value));
    }
    const isNews = change.type === 'MODIFIED' ? change.previous.version !== value.version : this.#store.loaded;
    if (isNews) this.changes.emit(change);
  };
}

/** As much of the object as its labels can be read from. */
export const labelled = ({ labels }: Snapshot): JsonRecord => ({ metadata: { labels } });

export const triggerUidOf = (snapshot: Snapshot): string => generateLabel(labelled(snapshot), 'trigger-uid');
