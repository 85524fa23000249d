import { OwnPermissions } from '../../kube/access/permissions.js';
import { StatusCell } from '../../kube/cache/cache-status.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { type Problem, problemOf } from '../../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import type { LoopState } from '../manager/supervisor.js';
import { TtlLoop, ttlLoopId } from './loop.js';
import { ExpiryRegistry } from './registry.js';

/** A type can expire only if it has all three, and only by an account that may use them across the cluster. */
export const EXPIRY_VERBS = ['list', 'watch', 'delete'];
const MAX_NAMES_SHOWN = 5;

/** Runs a loop for each resource that can expire and that kygraph has been given some right to. */
export class TtlController extends Controller {
  readonly status: StatusCell;
  readonly registry: ExpiryRegistry;
  readonly permissions: OwnPermissions;
  #uncovered: readonly ResourceType[] = [];

  constructor(
    private readonly context: ControllerContext,
    deletes: boolean,
  ) {
    super('TTL');
    const { cluster, lifetime } = context;
    this.status = new StatusCell(cluster.clock);
    this.registry = new ExpiryRegistry(cluster, lifetime);
    this.permissions = new OwnPermissions(cluster, () =>
      this.#expirable().flatMap((resource) =>
        (deletes ? ['list', 'delete'] : ['list']).map((verb) => ({ verb, resource })),
      ),
    );
  }

  /** The types that can expire and have no loop, for want of any right to them. */
  get uncovered(): readonly ResourceType[] {
    return this.#uncovered;
  }

  /** In order of name. */
  get loops(): LoopState<TtlLoop>[] {
    return this.context.supervisor.childrenOf(TtlLoop).sort((a, b) => compareText(a.loop.name, b.loop.name));
  }

  async run(signal: AbortSignal): Promise<void> {
    const { discovery } = this.context.cluster;
    // A loop whose rights are taken away stays, to say so. A requeue starts this memory afresh.
    const covered = new Set<string>();
    let reviewProblem: Problem | undefined;
    const converge = (): void => {
      this.#converge(covered, reviewProblem);
    };
    discovery.changed.on(converge, signal);
    discovery.status.changed.on(converge, signal);
    this.permissions.changed.on(() => {
      reviewProblem = undefined;
      converge();
    }, signal);
    converge();
    await this.permissions.run(signal, (error) => {
      reviewProblem = problemOf(error, { verb: 'review', target: 'its own permissions' });
      converge();
    });
  }

  #expirable(): ResourceType[] {
    return this.context.cluster.discovery.catalog?.preferred().filter((type) => supports(type, ...EXPIRY_VERBS)) ?? [];
  }

  #converge(covered: Set<string>, reviewProblem: Problem | undefined): void {
    const { cluster, supervisor } = this.context;
    const { permissions, registry } = this;
    const expirable = this.#expirable();
    for (const type of expirable)
      if (EXPIRY_VERBS.some((verb) => permissions.allows(verb, type))) covered.add(ttlLoopId(type));
    const plans = expirable
      .filter((type) => covered.has(ttlLoopId(type)))
      .map((type) => ({
        id: ttlLoopId(type),
        revision: undefined,
        create: () => new TtlLoop(cluster, type, permissions, registry.apply),
      }));
    supervisor.declare(this.controller, plans, 'DELETED');

    const { catalog, status } = cluster.discovery;
    const left = (this.#uncovered = expirable.filter((type) => !covered.has(ttlLoopId(type))));
    if (status.current.state !== 'SYNCED') this.status.set(status.current);
    else if (reviewProblem) this.status.set({ state: plans.length > 0 ? 'STALE' : 'FAILED', problem: reviewProblem });
    else if (left.some((type) => permissions.allows('list', type) === undefined)) {
      this.status.set({ state: this.status.current.state === 'LOADING' ? 'LOADING' : 'STALE' });
    } else this.status.set({ state: 'SYNCED', problem: coverageProblem(catalog?.unavailable ?? [], left) });
  }
}

function coverageProblem(unavailable: readonly string[], forbidden: readonly ResourceType[]): Problem | undefined {
  if (unavailable.length > 0) {
    return {
      code: 'UNREACHABLE',
      message: `Discovery gets no answer from ${unavailable.join(', ')}, so types there may be missing.`,
    };
  }
  if (forbidden.length === 0) return undefined;
  const names = forbidden.slice(0, MAX_NAMES_SHOWN).map(resourceName).join(', ');
  const more = forbidden.length > MAX_NAMES_SHOWN ? ` and ${forbidden.length - MAX_NAMES_SHOWN} more types` : '';
  return {
    code: 'SERVICE_FORBIDDEN',
    message: `kygraph may not list ${names}${more}, so their expiries are not shown.`,
  };
}
