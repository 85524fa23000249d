import { LRUCache } from 'lru-cache';
import { generateLabel } from '../../engine/plan/ownership.js';
import { textAt } from '../../engine/values/record.js';
import type { KubeReader } from '../../kube/client/client.js';
import { hasStatus, isAdmissionDenial } from '../../kube/errors.js';
import { labelsOf } from '../../kube/object.js';
import { asRecord, at, type JsonRecord } from '../../runtime/json.js';
import type { InstallationReader } from '../installation/reader.js';
import { TTL_LABEL } from '../ttl/label.js';

type Headers = Readonly<Record<string, string>>;

/** The field managers of the writes that kygraph makes for policies. */
export const FIELD_MANAGER = 'kygraph';
/** Kyverno's, so that either program's apply replaces the other's fields. */
export const APPLY_MANAGER = 'kyverno-generate';

const REMEMBERED_MS = 60_000;

const lacksRight = (error: unknown): boolean =>
  hasStatus(error, 403) && !isAdmissionDenial(error) && /User "[^"]*" (cannot|\(groups=)/i.test(error.detail());

/**
 * Acts for policies as Kyverno's background controller where kygraph may impersonate it, and otherwise as itself.
 * Kyverno's webhook tells background work by that account alone, and so do policies that exclude it, and roles that
 * were bound to it.
 */
export class BackgroundAccount {
  /** What that account was lately refused, so that kygraph's own is tried first. */
  readonly #refused = new LRUCache<string, true>({ max: 1000, ttl: REMEMBERED_MS });
  readonly #ownName = new LRUCache<'name', string>({
    max: 1,
    ttl: 10 * REMEMBERED_MS,
    ignoreFetchAbort: true,
    fetchMethod: async () => textAt(await this.cluster.review('SelfSubjectReview', {}), 'userInfo', 'username'),
  });

  /** Reads as kygraph, and as Kyverno what only Kyverno may. */
  readonly reader: KubeReader;

  constructor(
    private readonly cluster: KubeReader,
    private readonly installation: InstallationReader,
  ) {
    const as = <T extends { headers?: Headers }>(options: T | undefined, headers: Headers): T & { headers: Headers } =>
      ({ ...options, headers: { ...options?.headers, ...headers } }) as T & { headers: Headers };
    this.reader = {
      open: (path, options) => this.#inTurn(false, (headers) => cluster.open(path, as(options, headers))),
      get: (path, options) => this.#inTurn(false, (headers) => cluster.get(path, as(options, headers))),
      review: (...matchRequest) => cluster.review(...matchRequest),
    };
  }

  /** `what` names the verb and the resource. */
  write<T>(what: string, send: (headers: Headers) => Promise<T>): Promise<T> {
    return this.#inTurn(!this.#refused.has(what), send, () => this.#refused.set(what, true));
  }

  /** Whether an admission request is for a write that kygraph made for a policy, under its own name. */
  async isOwnWrite(admission: JsonRecord): Promise<boolean> {
    const username = textAt(admission, 'userInfo', 'username');
    const isAccount = username.startsWith('system:serviceaccount:');
    const deleted = asRecord(admission.oldObject);
    // A person can share a kubeconfig with kygraph. An expired object is the cleanup controller's to delete.
    const fits =
      admission.operation === 'DELETE'
        ? generateLabel(deleted, 'policy-name') !== '' &&
          !(TTL_LABEL in labelsOf(deleted)) &&
          (isAccount || at(admission, 'options', 'preconditions', 'resourceVersion') !== undefined)
        : isAccount || [FIELD_MANAGER, APPLY_MANAGER].includes(textAt(admission, 'options', 'fieldManager'));
    return fits && username !== '' && username === (await this.#ownName.forceFetch('name'));
  }

  /** If both accounts lack the right, the refusal is the one that names kygraph's. */
  async #inTurn<T>(isKyvernoFirst: boolean, send: (headers: Headers) => Promise<T>, refused?: () => void): Promise<T> {
    const user = this.installation.lastKnown?.backgroundUser;
    if (!user) return send({});
    const asKyverno = (instead: () => Promise<T>): Promise<T> =>
      send({ 'impersonate-user': user }).catch((error: unknown) => {
        if (!lacksRight(error)) throw error;
        refused?.();
        return instead();
      });
    if (isKyvernoFirst) return asKyverno(() => send({}));
    return send({}).catch((error: unknown) => {
      if (!lacksRight(error)) throw error;
      return asKyverno(() => Promise.reject(error as Error));
    });
  }
}
