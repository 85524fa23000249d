import { LRUCache } from 'lru-cache';
import type { Cluster } from '../../kube/cluster.js';
import { hasStatus } from '../../kube/errors.js';
import { asText, at } from '../../kube/json.js';
import { type GroupResource, pathOf, resourceName } from '../../kube/resource-type.js';
import { isAllowed, serviceAccount, type Subject } from '../../kube/subject-review.js';
import type { KyvernoPresence } from '../kyverno-presence.js';

/** Kyverno runs no TTL controller for a type unless it has all three across the cluster. */
const NEEDED_VERBS = ['list', 'watch', 'delete'];
/** The name that Kyverno's chart gives the account, used when the Pod holding the Lease cannot be read. */
const USUAL_ACCOUNT = 'kyverno-cleanup-controller';
const REMEMBER_MS = 15_000;

export interface DeleteRights {
  readonly account: string;
  readonly missingVerbs: readonly string[];
}

/** Whether Kyverno's cleanup controller could expire a type. It is reviewed only when someone asks. */
export class KyvernoRights {
  readonly #accounts = new LRUCache<string, Subject>({
    max: 1,
    ttl: REMEMBER_MS,
    fetchMethod: (pod) => this.#accountOf(pod),
    ignoreFetchAbort: true,
  });
  readonly #rights = new LRUCache<string, Promise<DeleteRights | undefined>>({ max: 5000, ttl: REMEMBER_MS });

  constructor(
    private readonly cluster: Cluster,
    private readonly kyverno: KyvernoPresence,
  ) {}

  /** Undefined when the review cannot be made. */
  on(resource: GroupResource): Promise<DeleteRights | undefined> {
    const key = resourceName(resource);
    const rights = this.#rights.get(key) ?? this.#review(resource).catch(() => undefined);
    if (!this.#rights.has(key)) this.#rights.set(key, rights);
    return rights;
  }

  async #review({ group, resource }: GroupResource): Promise<DeleteRights> {
    const account = await this.#accounts.forceFetch(this.kyverno.holderOf('TTL') ?? '');
    const allowed = await Promise.all(
      NEEDED_VERBS.map((verb) => isAllowed(this.cluster.reader, account, { verb, group, resource })),
    );
    return { account: account.user, missingVerbs: NEEDED_VERBS.filter((_, index) => !allowed[index]) };
  }

  async #accountOf(pod: string): Promise<Subject> {
    const { namespace } = this.kyverno;
    try {
      const object = await this.cluster.reader.get(
        pathOf({ group: '', version: 'v1', resource: 'pods' }, { namespace, name: pod }),
      );
      return serviceAccount(namespace, asText(at(object, 'spec', 'serviceAccountName')) ?? USUAL_ACCOUNT);
    } catch (error) {
      if (hasStatus(error, 400, 403, 404)) return serviceAccount(namespace, USUAL_ACCOUNT);
      throw error;
    }
  }
}
