import { LRUCache } from 'lru-cache';
import type { PolicySet } from '../../controllers/results/policy-set.js';
import { compareResults, type Result, SharedResults } from '../../controllers/results/result-store.js';
import { type PolicyBundle, type PolicyName, policyNameOf } from '../../engine/validate/bundle.js';
import { bundleAll, isAttachment, placeInCluster } from '../../engine/validate/drafts.js';
import { bundlesByType, judgedTypes } from '../../engine/validate/judged-types.js';
import { isViolation, type RuleResult } from '../../engine/validate/outcome.js';
import type { ScannedObject } from '../../engine/validate/scan.js';
import type { Workload } from '../../engine/validate/workload.js';
import { textAt } from '../../engine/values/record.js';
import { hexDigest } from '../../engine/values/text.js';
import { writeJson } from '../../formats/json-text.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { type ResourceType, versionedName } from '../../kube/resource-type.js';
import { childController } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { groupBy } from '../../runtime/group-by.js';
import { isSameData, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { type PageArgs, paginate } from '../common/connection.js';
import type { Context, ServiceContext } from '../common/context.js';
import type { Maybe } from '../common/filter.js';
import { sortedUnique } from '../common/indexed-objects.js';
import { catalogOf } from '../common/object-input.js';
import type { Visibility } from '../common/visibility.js';
import { admissionPolicySet, readerWith, scopeOfPolicy } from './caller-policies.js';
import { CallerScan, SCAN_MS, type ScanProgress } from './caller-scan.js';
import { readDrafts } from './drafts.js';
import type { ResultPage } from './results.js';

export interface ImpactQuestion {
  readonly manifests: readonly unknown[];
  readonly namespace?: Maybe<string>;
}

const EFFECTS = ['broken', 'fixed', 'unknown'] as const;
export type Effect = (typeof EFFECTS)[number];

export interface WorkloadImpact extends Workload, Record<Effect, number> {
  readonly namespace: string;
  /** Of the broken results, those that admission would deny. */
  denied: number;
  /** The first that breaks or, failing that, the first of any. */
  example: Result;
}

/** Past this, results are counted and not listed. */
const MAX_LISTED = 200_000;
const PROGRESS_MS = 250;
/** Long enough for a client to turn pages. */
const REMEMBERED_MS = 120_000;

/** What drafts change. It grows while the scan is under way. */
export class Impact {
  readonly counts = { broken: 0, fixed: 0, unknown: 0, denied: 0 };
  readonly problems: Problem[] = [];
  scan: ScanProgress = { examinedCount: 0, gaps: [] };
  isDone = false;
  synced = true;
  visibility: Visibility = 'FULL';
  readonly #results: Record<Effect, Result[]> = { broken: [], fixed: [], unknown: [] };
  readonly #workloads = new Map<string, WorkloadImpact>();
  readonly #shared = new SharedResults();

  get isComplete(): boolean {
    return this.isDone && this.synced && this.scan.gaps.length === 0;
  }

  get allProblems(): Problem[] {
    return [...this.problems, ...this.scan.gaps];
  }

  get workloadCount(): number {
    return this.#workloads.size;
  }

  get size(): number {
    return 1 + EFFECTS.reduce((sum, effect) => sum + this.#results[effect].length, this.#workloads.size);
  }

  /** Those with most broken results first. */
  get workloads(): WorkloadImpact[] {
    return [...this.#workloads]
      .sort(([aKey, a], [bKey, b]) => b.broken - a.broken || b.fixed - a.fixed || compareText(aKey, bKey))
      .map(([, workload]) => workload);
  }

  get namespaces(): (Record<Effect | 'denied', number> & { readonly namespace: string })[] {
    return Array.from(
      groupBy(this.#workloads.values(), ({ namespace }) => namespace),
      ([namespace, own]) => {
        const sum = (field: Effect | 'denied'): number => own.reduce((total, workload) => total + workload[field], 0);
        return {
          namespace,
          broken: sum('broken'),
          fixed: sum('fixed'),
          unknown: sum('unknown'),
          denied: sum('denied'),
        };
      },
    ).sort((a, b) => b.broken - a.broken || b.fixed - a.fixed || compareText(a.namespace, b.namespace));
  }

  page(effect: Effect, args: PageArgs): ResultPage {
    const results = this.#results[effect];
    const places = new Map<Result, number>();
    const page = paginate(args, {
      format: { list: effect, shape: { place: 0 } },
      positionOf: (result: Result) => ({ place: places.get(result) ?? 0 }),
      *after(start) {
        for (let place = Math.max(0, (start?.place ?? -1) + 1), result; (result = results[place]); place++) {
          places.set(result, place);
          yield result;
        }
      },
      count: () => this.counts[effect],
      synced: this.isComplete && results.length === this.counts[effect],
      visibility: () => Promise.resolve(this.visibility),
    });
    return { ...page, problems: this.allProblems };
  }

  /** Puts the results in the order of every list of results. */
  finish(): void {
    const compare = ({ resource: a, decided: x }: Result, { resource: b, decided: y }: Result): number =>
      (a.type === b.type ? 0 : compareText(versionedName(a.type), versionedName(b.type))) ||
      compareText(a.namespace, b.namespace) ||
      compareText(a.name, b.name) ||
      compareResults(x, y);
    for (const effect of EFFECTS) this.#results[effect].sort(compare);
    if (EFFECTS.some((effect) => this.counts[effect] > MAX_LISTED))
      this.problems.push({ code: 'TOO_LARGE', message: `Only ${MAX_LISTED} results are listed. All are counted.` });
    if (this.scan.gaps.some(({ code }) => code === 'SERVICE_FORBIDDEN')) this.visibility = 'PARTIAL';
    this.isDone = true;
  }

  add(
    effect: Effect,
    type: ResourceType,
    { namespace, name, uid, workload }: ScannedObject,
    policy: PolicyName,
    decided: RuleResult,
  ): void {
    const result = { resource: { type, namespace, name, uid }, decided: this.#shared.of(policy, decided) };
    if (this.counts[effect]++ < MAX_LISTED) this.#results[effect].push(result);
    const { kind, name: owner } = workload ?? { kind: type.kind, name };
    const key = `${namespace} ${kind} ${owner}`;
    const own = this.#workloads.get(key) ?? {
      namespace,
      kind,
      name: owner,
      broken: 0,
      fixed: 0,
      unknown: 0,
      denied: 0,
      example: result,
    };
    this.#workloads.set(key, own);
    if (own[effect]++ === 0 && effect === 'broken') own.example = result;
    if (effect !== 'broken' || !decided.enforced) return;
    own.denied++;
    this.counts.denied++;
  }
}

function effectOf(before: RuleResult | undefined, after: RuleResult | undefined): Effect | undefined {
  const [failed, fails] = [before && isViolation(before), after && isViolation(after)];
  if (after?.outcome === 'UNKNOWN' || (before?.outcome === 'UNKNOWN' && !fails)) return 'unknown';
  if (fails) return !failed || (after?.enforced && !before?.enforced) ? 'broken' : undefined;
  return failed ? 'fixed' : undefined;
}

/** The bundles that the drafts would change, as they are and as they would be. */
async function changedBundles(
  context: Context,
  set: PolicySet,
  drafts: readonly JsonRecord[],
  impact: Impact,
): Promise<[PolicyBundle[], PolicyBundle[]]> {
  const { viewer, service } = context;
  const note = (message: string): void => void impact.problems.push({ code: 'UNKNOWN', message });
  const installation = service.controllers.installation.lastKnown;
  const isHeeded = (draft: JsonRecord): boolean => {
    if (draft.kind !== 'PolicyException' || !installation) return true;
    const { namespace } = identityOf(draft);
    const heeded = installation.exceptionNamespace('admission-controller', scopeOfPolicy(draft).type.group);
    if (heeded === '*' || heeded === namespace) return true;
    note(
      `Kyverno ${heeded ? `heeds only the exceptions in namespace ${heeded}` : 'runs with exceptions turned off'}, so ${qualifiedName(identityOf(draft))} would have no effect.`,
    );
    return false;
  };
  const present = await viewer.visible([...set.policies, ...set.attached], scopeOfPolicy);
  const replaced = new Set(drafts.map(placeInCluster));
  const future = [...present.filter((object) => !replaced.has(placeInCluster(object))), ...drafts.filter(isHeeded)];
  const [before = [], after = []] = [present, future].map(bundleAll);
  const known = new Map(before.map((each) => [each.policy, each]));
  const changed = after.filter((each) => !isSameData(each, known.get(each.policy)));
  const keys = new Set(changed.map(({ policy }) => policyNameOf(policy).key));
  for (const draft of drafts) {
    const label = `${textAt(draft, 'kind')} ${qualifiedName(identityOf(draft))}`;
    if (!(await viewer.sees(scopeOfPolicy(draft)))) note(`You may not list its kind, so ${label} is taken to be new.`);
    const isAttached = after.some(({ exceptions, bindings }) => exceptions.includes(draft) || bindings.includes(draft));
    if (
      isAttachment(draft) ? future.includes(draft) && !isAttached : judgedTypes(draft, catalogOf(context)).length === 0
    )
      note(
        `${label} ${isAttachment(draft) ? 'names no policy that you can see' : 'validates no type that the cluster stores'}.`,
      );
  }
  return [before.filter(({ policy }) => keys.has(policyNameOf(policy).key)), changed];
}

async function work(
  context: Context,
  drafts: readonly JsonRecord[],
  impact: Impact,
  signal: AbortSignal,
): Promise<void> {
  const set = await admissionPolicySet(context);
  impact.synced = set.health.state === 'SYNCED';
  if (set.health.problem) impact.problems.push(set.health.problem);
  const [before, after] = await changedBundles(context, set, drafts, impact);
  const isBefore = new Set(before);
  const byType = bundlesByType([...before, ...after], catalogOf(context));
  const scan = (impact.scan = new CallerScan(context, await readerWith(context, set, SCAN_MS), signal));
  const homesOf = (bundles: readonly PolicyBundle[]): string[] | undefined => {
    const homes = sortedUnique(bundles.map(({ policy }) => policyNameOf(policy).namespace));
    return homes.includes('') ? undefined : homes;
  };
  await scan.run(
    Array.from(byType, ([type, bundles]) => [type, homesOf(bundles)] as const),
    async (type, texts) => {
      const bundles = byType.get(type) ?? [];
      for (const { object, results } of await scan.scan(type, texts, bundles)) {
        if (results.every(([, { outcome }]) => outcome === 'PASS' || outcome === 'SKIP')) continue;
        const pairs = new Map<string, { policy: PolicyName; before?: RuleResult; after?: RuleResult }>();
        for (const [index, result] of results) {
          const each = bundles[index] as PolicyBundle;
          const policy = policyNameOf(each.policy);
          const key = `${policy.key} ${result.rule}`;
          pairs.set(
            key,
            Object.assign(pairs.get(key) ?? { policy }, { [isBefore.has(each) ? 'before' : 'after']: result }),
          );
        }
        for (const pair of pairs.values()) {
          // A policy that could not be evaluated at all has one result, for no rule.
          const now = pair.after ?? pairs.get(`${pair.policy.key} `)?.after;
          const effect = effectOf(pair.before, now);
          const shown = effect === 'fixed' ? pair.before : (now ?? pair.before);
          if (effect && shown && (pair.after ?? !now)) impact.add(effect, type, object, pair.policy, shown);
        }
      }
    },
  );
  impact.finish();
}

const remembered = memoized<ServiceContext, LRUCache<string, Impact>>(
  () =>
    new LRUCache<string, Impact>({
      ttl: REMEMBERED_MS,
      ttlAutopurge: true,
      maxSize: 6 * MAX_LISTED,
      sizeCalculation: ({ size }) => size,
    }),
);

/** One question about drafts. It is worked out once, when a field first needs it. */
export class ImpactRequest {
  #answer: Promise<Impact> | undefined;

  private constructor(
    private readonly context: Context,
    private readonly drafts: readonly JsonRecord[],
  ) {}

  static async of(context: Context, { manifests, namespace }: ImpactQuestion): Promise<ImpactRequest> {
    return new ImpactRequest(context, await readDrafts(context, manifests, namespace));
  }

  /** A later page comes from the scan that gave the first, if that is still remembered. */
  answer(isLaterPage = false): Promise<Impact> {
    const earlier = isLaterPage ? remembered(this.context.service).get(this.#key) : undefined;
    return (this.#answer ??= earlier ? Promise.resolve(earlier) : this.#work(new Impact(), this.context.closed()));
  }

  /** The same impact again and again as it grows, and last when it is done. */
  progress(): AsyncIterableIterator<{ answer: () => Promise<Impact> }> {
    const { service, closed } = this.context;
    const working = childController(closed('subscription'));
    const impact = new Impact();
    const done = this.#work(impact, working.signal);
    const ended = done.then(
      () => true,
      () => true,
    );
    let hasToldAll = false;
    const finish = (): Promise<IteratorResult<never>> => {
      working.abort();
      return Promise.resolve({ done: true, value: undefined });
    };
    return {
      [Symbol.asyncIterator]() {
        return this;
      },
      async next() {
        if (hasToldAll) return finish();
        const waiting = childController(working.signal);
        hasToldAll = await Promise.race([
          ended,
          sleep(service.controllers.cluster.clock, PROGRESS_MS, waiting.signal).then(() => false),
        ]);
        waiting.abort();
        if (working.signal.aborted) return finish();
        // A failure is told as an error in the last event, and a scan that ends while an event is sent is told again.
        const last = hasToldAll ? done : Promise.resolve(impact);
        return { done: false, value: { answer: () => last } };
      },
      return: finish,
    };
  }

  get #key(): string {
    const { name, access } = this.context.viewer.caller;
    return hexDigest('sha256', writeJson([name, access, this.drafts]));
  }

  async #work(impact: Impact, signal: AbortSignal): Promise<Impact> {
    await work(this.context, this.drafts, impact, signal);
    remembered(this.context.service).set(this.#key, impact);
    return impact;
  }
}
