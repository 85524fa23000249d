import type { PolicyRole } from '../../engine/reader.js';
import { rulesOf } from '../../kube/access/rbac.js';
import { follow } from '../../kube/cache/follow.js';
import { Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { identityOf, labelsOf } from '../../kube/object.js';
import { Emitter } from '../../runtime/emitter.js';
import { isSameData, type JsonRecord } from '../../runtime/json.js';
import { until } from '../../runtime/wake-up.js';
import { NotCurrentError } from '../manager/not-current.js';

const CLUSTER_ROLES = { group: 'rbac.authorization.k8s.io', resource: 'clusterroles' };

/** Follows the ClusterRole of `--namespaced-policy-role`, from the first time that a namespaced policy is run. */
export class PolicyRoleReader {
  /** The role's rules are not what they were. */
  readonly changed = new Emitter();
  readonly #clusterRoles: Store<JsonRecord>;
  readonly #rules = new Map<string, readonly JsonRecord[] | undefined>();
  #role: PolicyRole | undefined;
  #loading: Promise<void> | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly name: string,
    private readonly lifetime: AbortSignal,
  ) {
    this.#clusterRoles = new Store(cluster.clock);
    this.#clusterRoles.changes.on(() => {
      const [wasRead, before] = [this.#rules.has(name), this.#rules.get(name)];
      this.#rules.clear();
      this.#role = undefined;
      if (wasRead && !isSameData(before, this.rulesOf(name))) this.changed.emit();
    }, lifetime);
  }

  /** Throws `NotCurrentError`. */
  async current(): Promise<PolicyRole> {
    await (this.#loading ??= this.#load());
    const { state, problem } = this.#clusterRoles.status.current;
    if (state === 'SYNCED') return (this.#role ??= { name: this.name, rules: this.rulesOf(this.name) });
    const message = `The ClusterRole ${this.name}, which bounds namespaced policies, cannot be read. ${problem?.message ?? ''}`;
    throw new NotCurrentError({ code: problem?.code ?? 'UNREACHABLE', message });
  }

  rulesOf(name: string): readonly JsonRecord[] | undefined {
    if (!this.#rules.has(name)) {
      const all = [...this.#clusterRoles.values()];
      const role = all.find((candidate) => identityOf(candidate).name === name);
      this.#rules.set(name, role && rulesOf(role, all));
    }
    return this.#rules.get(name);
  }

  async #load(): Promise<void> {
    const writer = this.#clusterRoles;
    const decode = (object: JsonRecord): JsonRecord => ({
      metadata: { name: identityOf(object).name, labels: labelsOf(object) },
      aggregationRule: object.aggregationRule,
      rules: object.rules,
    });
    void follow(this.cluster, { resource: CLUSTER_ROLES, decode, writer, whenMissing: 'failed' }, this.lifetime);
    await until(() => writer.status.current.state !== 'LOADING', writer.status.changed, this.lifetime);
  }
}
