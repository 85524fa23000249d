import { KyvernoConfig } from '../../engine/kyverno-config.js';
import { LimitError } from '../../engine/limits.js';
import { UnsupportedError } from '../../engine/plan/plan.js';
import type { EngineReader, PolicyRole } from '../../engine/reader.js';
import { type PolicyBundle, policyNameOf } from '../../engine/validate/bundle.js';
import { CLOCK_READ } from '../../engine/validate/read-keys.js';
import type { ScanInput, ScanOutput } from '../../engine/validate/scan.js';
import { textAt } from '../../engine/values/record.js';
import { readJson } from '../../formats/json-text.js';
import { actionOfPath } from '../../kube/access/api-path.js';
import { findLive } from '../../kube/client/list.js';
import { Catalog } from '../../kube/discovery/catalog.js';
import { ApiError, errorMessage, hasStatus } from '../../kube/errors.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { supports } from '../../kube/resource-type.js';
import { asRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { SlowedError } from '../evaluation/conduct.js';
import type { ControllerContext } from '../manager/context.js';
import { NotCurrentError } from '../manager/not-current.js';
import type { Planner } from '../update-request/planner.js';
import { asScanned } from './batches.js';
import { type PolicyResult, SharedResults } from './result-store.js';
import { type Dependant, TrackedReads } from './tracked-reads.js';

export interface Judged {
  readonly object: Identity;
  readonly results: readonly PolicyResult[];
  readonly deferred: readonly PolicyBundle[];
}

/** How Kyverno's background scan is set up. */
export interface ScanSettings {
  readonly config: KyvernoConfig;
  readonly heedsFilters: boolean;
}

/** Runs scans in the evaluation threads, with kygraph's own rights, and has their reads followed. */
export class Scanner {
  readonly shared = new SharedResults();
  readonly reads: TrackedReads;
  /** The same list each time, so that a thread compiles the policy once. */
  readonly alone = memoized((bundle: PolicyBundle): readonly PolicyBundle[] => [bundle]);
  settings: ScanSettings = { config: new KyvernoConfig(), heedsFilters: false };

  constructor(
    private readonly context: ControllerContext,
    private readonly planner: Planner,
  ) {
    this.reads = new TrackedReads(context);
  }

  /** A hurried job that fails as a whole defers everything, since it is not known whose fault that is. */
  async scan(job: Omit<ScanInput, 'objects'>, texts: readonly string[], dependant: Dependant): Promise<Judged[]> {
    const { bundles, isHurried = false } = job;
    const record = this.reads.record(this.#reader(), isHurried);
    let output: ScanOutput;
    try {
      const input = { objects: asScanned(texts), heedsFilters: this.settings.heedsFilters, ...job };
      output = await this.context.evaluator.run('scan', input, record.reader);
    } catch (error) {
      if (!isHurried || dependant.signal.aborted) throw error;
      return texts.map((text) => {
        const object = identityOf(asRecord(readJson(text)));
        return {
          object,
          results: [],
          deferred: bundles.filter(({ policy }) => ['', object.namespace].includes(policyNameOf(policy).namespace)),
        };
      });
    }
    record.commit(output.reads, dependant);
    const results = output.results.map(([index, result]) =>
      this.shared.of(policyNameOf(bundles[index]?.policy ?? {}), result),
    );
    return output.objects.map((object) => ({
      object,
      results: object.results.map((place) => results[place] as PolicyResult),
      deferred: object.deferred?.map((index) => bundles[index] as PolicyBundle) ?? [],
    }));
  }

  retryLater(namespaces: Iterable<string>, dependant: Dependant): void {
    this.reads.record(this.#reader(), false).commit(
      Array.from(namespaces, (namespace) => [namespace, [CLOCK_READ]]),
      dependant,
    );
  }

  /** Why a policy's own job failed, as a result may say it. */
  explain(error: unknown): string {
    if (error instanceof SlowedError)
      return 'the policy keeps reaching its evaluation limit, so it is not tried for now';
    if (error instanceof LimitError) return error.message;
    if (!(error instanceof NotCurrentError))
      this.context.cluster.log.error({ error }, 'a policy could not be evaluated');
    return 'its evaluation was interrupted';
  }

  #reader(): EngineReader {
    const { cluster } = this.context;
    const source = this.planner.loadedReader(cluster.discovery.catalog ?? new Catalog([]), {
      reader: cluster.reader,
      mayCallServices: false,
    });
    const policyRole = (): Promise<PolicyRole> =>
      this.planner.policyRole.current().catch((error: unknown) => {
        throw new UnsupportedError(errorMessage(error).replace(/\.$/, ''));
      });
    // While it only observes, kygraph may list and not get.
    const get: EngineReader['get'] = (type, namespace, name, subresource) =>
      subresource || !supports(type, 'list')
        ? source.get(type, namespace, name, subresource)
        : findLive(cluster.reader, { type }, { namespace, name });
    const call: EngineReader['call'] = (apiCall) =>
      source.call(apiCall).catch(async (error: unknown) => {
        const action = hasStatus(error, 403) ? actionOfPath(textAt(apiCall, 'urlPath')) : undefined;
        const type = action && source.catalog.find(action, /\/(v\d\w*)\//.exec(textAt(apiCall, 'urlPath'))?.[1]);
        if (!type || action.verb !== 'get' || !action.name || action.subresource) throw error;
        return (
          (await get(type, type.namespaced ? (action.namespace ?? '') : '', action.name)) ??
          Promise.reject(new ApiError(404))
        );
      });
    return { ...source, get, call, policyRole, config: () => this.settings.config };
  }
}
