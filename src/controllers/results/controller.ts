import { settingsOf } from '../../engine/policy/settings.js';
import { bundle, isScanned, type PolicyBundle, policyNameOf } from '../../engine/validate/bundle.js';
import { bundlesByType, judgedTypes } from '../../engine/validate/judged-types.js';
import { StatusCell } from '../../kube/cache/cache-status.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import type { Change } from '../../kube/cache/store.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { coalesce, Emitter } from '../../runtime/emitter.js';
import { isSameData } from '../../runtime/json.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import type { LoopState } from '../manager/supervisor.js';
import type { Planner } from '../update-request/planner.js';
import type { PolicySets } from './policy-set.js';
import type { Result } from './result-store.js';
import { Scanner } from './scanner.js';
import { ResultWatcher, resultWatcherId } from './watcher.js';

function whySkipped(type: ResourceType, readsSecrets: boolean): Problem | undefined {
  const name = resourceName(type);
  if (!supports(type, 'watch'))
    return { code: 'UNSUPPORTED', message: `The cluster cannot watch ${name}, so they have no results.` };
  if (name !== 'secrets' || readsSecrets) return undefined;
  return { code: 'DISABLED', message: 'Secrets are read, and so have results, only with --hash-secrets.' };
}

/** Keeps a watcher, with the present policies, for each type that a background policy validates. */
export class ResultController extends Controller {
  readonly status: StatusCell;
  /** The changes of every watcher. */
  readonly changes = new Emitter<Change<Result>>();
  /** A watcher may have become current, or ceased to be. */
  readonly progressed = new Emitter();
  readonly #scanner: Scanner;
  /** By policy key. */
  #bundles = new Map<string, PolicyBundle>();

  constructor(
    private readonly context: ControllerContext,
    private readonly policySets: PolicySets,
    planner: Planner,
    private readonly readsSecrets: boolean,
  ) {
    super('RESULT');
    this.status = new StatusCell(context.cluster.clock);
    this.#scanner = new Scanner(context, planner);
  }

  /** In order of name. */
  get watchers(): LoopState<ResultWatcher>[] {
    return this.context.supervisor.childrenOf(ResultWatcher).sort((a, b) => compareText(a.loop.name, b.loop.name));
  }

  async run(signal: AbortSignal): Promise<void> {
    await this.policySets.load();
    const converge = coalesce(() => {
      if (!signal.aborted) this.#converge();
    });
    for (const source of [this.policySets.changed, this.context.cluster.discovery.changed]) source.on(converge, signal);
    converge();
    await this.#scanner.reads.run(signal);
  }

  #converge(): void {
    const { cluster, supervisor, installation } = this.context;
    const { catalog } = cluster.discovery;
    const { policies, attached, config, health } = this.policySets.current('reports-controller');
    if (!catalog || health.state === 'LOADING') return this.status.set({ state: 'LOADING' });

    const scanned = policies.filter(
      (policy) => settingsOf(policy.spec).background && judgedTypes(policy, catalog).length > 0,
    );
    const bundles = bundle(scanned, attached.filter(isScanned)).map((fresh) => {
      const known = this.#bundles.get(policyNameOf(fresh.policy).key);
      return known && isSameData(known, fresh) ? known : fresh;
    });
    this.#bundles = new Map(bundles.map((each) => [policyNameOf(each.policy).key, each]));
    const byType = bundlesByType(bundles, catalog);
    const bundlesOf = new Map(Array.from(byType, ([type, own]) => [resultWatcherId(type), own]));

    const heedsFilters = installation.lastKnown?.deploymentOf('reports-controller')?.reporting.heedsFilters ?? false;
    const { settings } = this.#scanner;
    const areSettingsNew = heedsFilters !== settings.heedsFilters || !isSameData(config.data, settings.config.data);
    if (areSettingsNew) this.#scanner.settings = { config, heedsFilters };
    for (const { loop } of areSettingsNew ? this.watchers : []) loop.rescan();

    const plans = Array.from(byType.keys(), (type) => ({
      id: resultWatcherId(type),
      revision: [type.kind, type.namespaced, type.verbs],
      create: () => new ResultWatcher(cluster, type, whySkipped(type, this.readsSecrets), this.#scanner, this),
    }));
    if (plans.length > 0 && this.watchers.length === 0) this.context.evaluator.warmUp();
    supervisor.declare(this.controller, plans, 'STOPPED');
    for (const { loop } of this.watchers) loop.setBundles(bundlesOf.get(loop.id) ?? []);
    this.status.set(health);
  }
}
