import { LRUCache } from 'lru-cache';
import { isAllowed } from '../../kube/access/subject-review.js';
import type { Cluster } from '../../kube/cluster.js';
import { type GroupResource, resourceName } from '../../kube/resource-type.js';
import type { InstallationReader } from '../installation/reader.js';

/** Kyverno runs no TTL controller for a type unless it has all three across the cluster. */
const NEEDED_VERBS = ['list', 'watch', 'delete'];
const REMEMBER_MS = 15_000;

export interface DeleteRights {
  readonly account: string;
  readonly missingVerbs: readonly string[];
}

/** Whether Kyverno's cleanup controller could expire a type. It is reviewed only when someone asks. */
export class KyvernoRights {
  readonly #rights = new LRUCache<string, Promise<DeleteRights | undefined>>({ max: 5000, ttl: REMEMBER_MS });

  constructor(
    private readonly cluster: Cluster,
    private readonly installation: InstallationReader,
  ) {}

  /** Undefined when the review cannot be made. */
  on(resource: GroupResource): Promise<DeleteRights | undefined> {
    const key = resourceName(resource);
    const rights = this.#rights.get(key) ?? this.#review(resource).catch(() => undefined);
    if (!this.#rights.has(key)) this.#rights.set(key, rights);
    return rights;
  }

  async #review({ group, resource }: GroupResource): Promise<DeleteRights> {
    const account = this.installation.current().accountOf('cleanup-controller');
    const allowed = await Promise.all(
      NEEDED_VERBS.map((verb) => isAllowed(this.cluster.reader, account, { verb, group, resource })),
    );
    return { account: account.user, missingVerbs: NEEDED_VERBS.filter((_, index) => !allowed[index]) };
  }
}
