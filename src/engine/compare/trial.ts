import { apiVersionOf, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, hasFields, isSameData, type JsonRecord, jsonSize } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { diff, type FieldChange } from '../convergence/diff.js';
import type { Environment } from '../environment.js';
import { Budget, LimitError } from '../limits.js';
import type { Operation } from '../match/admission.js';
import type { MatchRequest } from '../match/match-request.js';
import { UnsupportedError } from '../plan/plan.js';
import { mutates } from '../policy/classic-rule.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import { familyOf, type PolicyBundle, policyNameOf } from '../validate/bundle.js';
import { Candidate } from '../validate/candidate.js';
import { ignoresErrors } from '../validate/enforcement.js';
import { mutateAtAdmission } from '../validate/mutation.js';
import { cannotTell, type Decision, isViolation, undecided } from '../validate/outcome.js';
import { confineValidation } from '../validate/reach.js';
import { remembering } from '../validate/read-keys.js';
import { validate } from '../validate/validate.js';
import { effectsOf, hasEffects } from './effects.js';
import type { Pair } from './pair.js';

export const VERDICTS = ['PASSES', 'FAILS', 'UNKNOWN'] as const;

/** What one set of policies makes of a request. */
export interface Decided {
  readonly verdict: (typeof VERDICTS)[number];
  /** Of the result that settles it. */
  readonly message: string;
  readonly object: JsonRecord;
  /** See `effectsOf`. */
  readonly effects: JsonRecord;
  /** Equal for two requests that went the same way through the rules. */
  readonly course: string;
}

export interface Difference {
  readonly operation: Operation;
  readonly object: JsonRecord;
  readonly oldObject?: JsonRecord | undefined;
  readonly namespaceObject?: unknown;
  readonly user?: unknown;
  readonly old: Pick<Decided, 'verdict' | 'message'>;
  readonly new: Pick<Decided, 'verdict' | 'message'>;
  /** Where the mutated objects differ, with `before` for the old policies'. */
  readonly changes: readonly FieldChange[];
}

/** What came of some requests. */
export interface Evidence {
  tried: number;
  /** Both sets fail these. */
  failed: number;
  differing: number;
  unknown: number;
  /** Why the first of those is not known. */
  whyUnknown?: string | undefined;
  /** The rules that have failed or changed an object, by `ruleKey`. */
  reached: string[];
  /** The old ones let in an update of an object that already fails, and the new ones do not. */
  deniesExisting?: boolean | undefined;
  smallest?: Difference | undefined;
}

export const noEvidence = (): Evidence => ({ tried: 0, failed: 0, differing: 0, unknown: 0, reached: [] });

export const ruleKey = (bundle: number, rule: string): string =>
  `${bundle} ${rule.replace(/^autogen-(cronjob-)?/, '').slice(0, 47)}`;

export const isSmaller = (a: Difference, b: Difference | undefined): boolean =>
  !b || jsonSize(a.object, Infinity) < jsonSize(b.object, Infinity);

const NO_EFFECTS: JsonRecord = {};

/** After this many, the rest of a job's requests are not known. */
const MAX_LIMITS = 3;

/** Puts requests to both sets of a pair, and keeps count. */
export class Trials {
  readonly evidence = noEvidence();
  #limits = 0;

  constructor(private readonly pair: Pair) {}

  get isTooCostly(): boolean {
    return this.#limits >= MAX_LIMITS;
  }

  /** The same, with counts of its own. */
  afresh(): Trials {
    return new Trials(this.pair);
  }

  async run(
    request: MatchRequest,
    reader: EngineReader,
  ): Promise<{ old: Decided; now: Decided; difference?: Difference }> {
    const { evidence, pair } = this;
    const pause = reader.pause?.();
    if (pause) await pause;
    const candidate = new Candidate(request, reader);
    const { bundles, oldCount, enforcing } = pair;
    let old = await this.#decide(bundles.slice(0, oldCount), 0, candidate, reader);
    const now = await this.#decide(bundles.slice(oldCount), oldCount, candidate, reader);
    if (request.operation === 'UPDATE' && old.verdict === 'FAILS' && enforcing.length > 0) {
      const spared = await this.#decide(enforcing, 0, candidate, reader);
      if (spared.verdict === 'PASSES' && now.verdict === 'PASSES') old = spared;
      else evidence.deniesExisting ||= spared.verdict === 'PASSES';
    }
    evidence.tried++;
    const unknown = [old, now].find(({ verdict }) => verdict === 'UNKNOWN');
    const bothFail = old.verdict === 'FAILS' && now.verdict === 'FAILS';
    if (unknown)
      [evidence.unknown, evidence.whyUnknown] = [evidence.unknown + 1, evidence.whyUnknown ?? unknown.message];
    if (bothFail) evidence.failed++;
    const parts = old.verdict === now.verdict ? (['object', 'effects'] as const) : [];
    const changes = parts.flatMap((part) => (old[part] === now[part] ? [] : diff(old[part], now[part])));
    if (unknown || bothFail || (old.verdict === now.verdict && changes.length === 0)) return { old, now };
    evidence.differing++;
    const { operation, object, oldObject } = request;
    const difference = {
      operation: operation as Operation,
      object,
      oldObject: operation === 'UPDATE' ? oldObject : undefined,
      old: { verdict: old.verdict, message: old.message },
      new: { verdict: now.verdict, message: now.message },
      changes,
    };
    return { old, now, difference };
  }

  #reach(bundle: number, rule: string): void {
    const key = ruleKey(bundle, rule);
    if (!this.evidence.reached.includes(key)) this.evidence.reached.push(key);
  }

  /** As at admission: first the mutations, and then the validations. */
  async #decide(
    bundles: readonly PolicyBundle[],
    from: number,
    asked: Candidate,
    source: EngineReader,
  ): Promise<Decided> {
    const environmentOf = ({ policy, exceptions }: PolicyBundle): Environment => {
      const policyNamespace = policyNameOf(policy).namespace;
      const reader =
        exceptions.length > 0 || mutatesAtAll(policy) || hasEffects(policy)
          ? { ...source, exceptions: () => Promise.resolve(exceptions) }
          : source;
      return { reader: confineValidation(reader, policyNamespace), policyNamespace, budget: new Budget() };
    };
    const decisions: (Decision & { readonly rule?: string })[] = [];
    let [candidate, effects] = [asked, NO_EFFECTS];
    try {
      if (this.isTooCostly) throw new UnsupportedError('the policies keep reaching their evaluation limit');
      for (const [index, each] of bundles.entries()) {
        const home = policyNameOf(each.policy).namespace;
        if (!mutatesAtAll(each.policy) || (home && home !== asked.namespace)) continue;
        const object = await mutateAtAdmission(environmentOf(each), each.policy, candidate.request);
        if (isSameData(object, candidate.request.object)) continue;
        this.#reach(from + index, '');
        candidate = new Candidate({ ...candidate.request, object }, source);
      }
      for (const [index, each] of bundles.entries()) {
        for (const result of await validate(environmentOf(each), each, candidate)) {
          if (result.outcome === 'FAIL' || result.outcome === 'WARN') this.#reach(from + index, result.rule);
          if (result.outcome !== 'ERROR' || !ignoresErrors(asRecord(each.policy.spec))) decisions.push(result);
        }
        if (!hasEffects(each.policy)) continue;
        const generates = asked.request.operation !== 'UPDATE' || this.pair.generatesOnUpdate;
        const own = await effectsOf(environmentOf(each).reader, each.policy, candidate.request, generates);
        if (!hasFields(own)) continue;
        this.#reach(from + index, '');
        effects = { ...effects, ...own };
      }
    } catch (error) {
      const isLimit = error instanceof LimitError || error instanceof RangeError;
      if (isLimit) this.#limits++;
      decisions.push(isLimit ? cannotTell(error.message) : undecided(error));
    }
    const settling = decisions.find(isViolation) ?? decisions.find(({ outcome }) => outcome === 'UNKNOWN');
    const { object } = candidate.request;
    const steps = decisions.map(({ rule, outcome, path, message }) =>
      outcome === 'PASS' ? rule : `${rule ?? ''} ${outcome} ${path?.replace(/\d+/g, '') ?? message.slice(0, 40)}`,
    );
    return {
      verdict: !settling ? 'PASSES' : settling.outcome === 'UNKNOWN' ? 'UNKNOWN' : 'FAILS',
      message: settling?.message ?? '',
      object,
      effects,
      course: `${steps.join()} ${Object.keys(effects).length} ${
        candidate === asked
          ? ''
          : diff(asked.request.object, object)
              .map(({ path }) => path.replace(/\d+/g, ''))
              .join()
      }`,
    };
  }
}

export const mutatesAtAll = memoized(
  (policy: JsonRecord): boolean => familyOf(policy) === 'Mutating' || settingsOf(policy.spec).rules.some(mutates),
);

/** Both sets are to see one cluster, at one time. */
export function steady(source: EngineReader): EngineReader {
  const now = source.now();
  return { ...remembering(source), now: () => now };
}

export interface ObjectsToCompare extends Pair {
  readonly type: ResourceType;
  /** As a list has them, so perhaps without `apiVersion` and `kind`. */
  readonly objects: readonly JsonRecord[];
}

/** Each object is tried as if it were being created, by nobody in particular. */
export async function compareObjects(
  { type, objects, ...pair }: ObjectsToCompare,
  source: EngineReader,
): Promise<Evidence> {
  const [trials, reader] = [new Trials(pair), steady(source)];
  const { evidence } = trials;
  for (const listed of objects) {
    const object = listed.kind ? listed : Object.assign(listed, { apiVersion: apiVersionOf(type), kind: type.kind });
    const { difference } = await trials.run({ type, subresource: '', operation: 'CREATE', object }, reader);
    if (difference && isSmaller(difference, evidence.smallest)) evidence.smallest = difference;
  }
  return evidence;
}
