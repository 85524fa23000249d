import { writeJson } from '../../formats/json-text.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { apiVersionOf, type ResourceType } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';
import type { JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { Budget, LimitError, LIMITS } from '../limits.js';
import { UnsupportedError } from '../plan/plan.js';
import type { EngineReader } from '../reader.js';
import { type PolicyBundle, policyNameOf } from './bundle.js';
import { Candidate } from './candidate.js';
import type { RuleResult } from './outcome.js';
import { confineValidation } from './reach.js';
import { CLOCK_READ, remembering } from './read-keys.js';
import { unevaluated, validate } from './validate.js';
import { type Workload, workloadOf } from './workload.js';

export interface ScanInput {
  readonly type: ResourceType;
  /** As a list has them, so perhaps without `apiVersion` and `kind`. */
  readonly objects: readonly JsonRecord[];
  readonly bundles: readonly PolicyBundle[];
  /** Set if the objects are all in one. */
  readonly namespace?: string | undefined;
  /** Many owners' policies share the job, so one that is not quick is deferred. */
  readonly isHurried?: boolean;
  /** Objects that Kyverno's `resourceFilters` leave out get no results. */
  readonly heedsFilters?: boolean;
  readonly wantsWorkloads?: boolean;
}

export interface ScannedObject extends Identity {
  /** Places in the output's `results`. */
  readonly results: readonly number[];
  /** Places in `bundles` of the policies that were not evaluated. */
  readonly deferred?: readonly number[] | undefined;
  readonly workload?: Workload | undefined;
}

export interface ScanOutput {
  /** Each distinct result once, with its policy's place in `bundles`. */
  readonly results: readonly (readonly [policy: number, result: RuleResult])[];
  /** In the order of the input. */
  readonly objects: readonly ScannedObject[];
  /** The keys of what was read, by the namespace of the objects that it was read for. */
  readonly reads: readonly (readonly [namespace: string, keys: readonly string[]])[];
}

/** What a hurried job gives to one evaluation, and to all those of one namespace's policies or of one cluster policy. */
const HURRIED = { steps: LIMITS.steps, milliseconds: 15 };
const HURRIED_OWNER_MS = 250;
/** After this many limits, a policy's other evaluations are deferred untried. */
const MAX_LIMITS = { hurried: 3, unhurried: 1 };

const asksTheTime = memoized((bundle: PolicyBundle): boolean =>
  /time_now|time_since|time\.now/i.test(writeJson(bundle)),
);

const byNamespace = memoized((bundles: readonly PolicyBundle[]) =>
  groupBy(bundles.entries(), ([, { policy }]) => policyNameOf(policy).namespace),
);

/** Judges objects as Kyverno's background scan does: each as if it were being created, by nobody in particular. */
class Scan {
  readonly #results: (readonly [number, RuleResult])[] = [];
  /** By message, which is quicker to find than a key that has to be put together. */
  readonly #places = new Map<string, number[]>();
  readonly #reads = new Map<string, Set<string>>();
  readonly #readers = new Map<string, EngineReader>();
  readonly #limits = new Map<number, number>();
  readonly #spentMs = new Map<string, number>();
  readonly #reader: EngineReader;
  #namespace = '';

  constructor(
    private readonly input: ScanInput,
    source: EngineReader,
  ) {
    this.#reader = remembering(source, (key) => this.#noteRead(key));
  }

  async run(): Promise<ScanOutput> {
    const objects: ScannedObject[] = [];
    for (const object of this.input.objects) objects.push(await this.#judge(object));
    return {
      results: this.#results,
      objects,
      reads: Array.from(this.#reads, ([namespace, keys]) => [namespace, [...keys]]),
    };
  }

  async #judge(listed: JsonRecord): Promise<ScannedObject> {
    const { type, bundles, heedsFilters, wantsWorkloads } = this.input;
    const object = listed.kind ? listed : Object.assign(listed, { apiVersion: apiVersionOf(type), kind: type.kind });
    const { namespace, name, uid } = identityOf(object);
    const results: number[] = [];
    let deferred: number[] | undefined;
    this.#namespace = namespace;
    const candidate = new Candidate({ type, subresource: '', operation: 'CREATE', object }, this.#reader);
    const isLeftOut = heedsFilters === true && this.#reader.config().isFiltered(type, namespace, name);
    for (const home of isLeftOut ? [] : namespace ? ['', namespace] : ['']) {
      for (const [index, bundle] of byNamespace(bundles).get(home) ?? []) {
        const pause = this.#reader.pause?.();
        if (pause) await pause;
        const found = await this.#validate(index, bundle, candidate);
        if (!found) (deferred ??= []).push(index);
        else for (const result of found) results.push(this.#placeOf(index, result));
      }
    }
    return { namespace, name, uid, results, deferred, workload: wantsWorkloads ? workloadOf(object) : undefined };
  }

  /** Undefined if it is deferred. */
  async #validate(index: number, bundle: PolicyBundle, candidate: Candidate): Promise<RuleResult[] | undefined> {
    const { isHurried = false } = this.input;
    const { namespace: policyNamespace, key } = policyNameOf(bundle.policy);
    const owner = policyNamespace || key;
    const [limits, spentMs] = [this.#limits.get(index) ?? 0, this.#spentMs.get(owner) ?? 0];
    if (isHurried ? limits >= MAX_LIMITS.hurried || spentMs > HURRIED_OWNER_MS : limits >= MAX_LIMITS.unhurried)
      return undefined;
    if (asksTheTime(bundle)) this.#noteRead(CLOCK_READ);
    const startedAt = performance.now();
    try {
      const reader = this.#readers.get(policyNamespace) ?? confineValidation(this.#reader, policyNamespace);
      this.#readers.set(policyNamespace, reader);
      return await validate(
        { reader, policyNamespace, budget: new Budget(undefined, isHurried ? HURRIED : LIMITS) },
        bundle,
        candidate,
      );
    } catch (error) {
      if (error instanceof UnsupportedError) return [unevaluated(error.message)];
      if (!(error instanceof LimitError || error instanceof RangeError)) throw error;
      this.#limits.set(index, limits + 1);
      return isHurried
        ? undefined
        : [unevaluated(error instanceof LimitError ? error.message : 'a value is too large or nested too deeply')];
    } finally {
      this.#spentMs.set(owner, spentMs + performance.now() - startedAt);
    }
  }

  #noteRead(key: string): void {
    this.#reads.set(this.#namespace, (this.#reads.get(this.#namespace) ?? new Set<string>()).add(key));
  }

  #placeOf(policy: number, result: RuleResult): number {
    const { rule, outcome, enforced, path, message } = result;
    let places = this.#places.get(message);
    if (!places) this.#places.set(message, (places = []));
    for (const place of places) {
      const [index, known] = this.#results[place] as [number, RuleResult];
      if (
        index === policy &&
        known.rule === rule &&
        known.outcome === outcome &&
        known.enforced === enforced &&
        known.path === path
      )
        return place;
    }
    places.push(this.#results.length);
    return this.#results.push([policy, result]) - 1;
  }
}

export const scanObjects = (input: ScanInput, reader: EngineReader): Promise<ScanOutput> =>
  new Scan(input, reader).run();
