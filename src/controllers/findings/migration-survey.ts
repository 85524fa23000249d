import { incomparable, pairOf } from '../../engine/compare/pair.js';
import { type Conversion, isClassicException, isClassicObject } from '../../engine/convert/conversion.js';
import { type MigrationState, stateWithoutTwin } from '../../engine/convert/migration.js';
import { exceptionsNaming, policiesNamedBy, sidesOf, twinsAmong } from '../../engine/convert/twins.js';
import { LimitError } from '../../engine/limits.js';
import { specDigestOf } from '../../engine/policy/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import { bundle } from '../../engine/validate/bundle.js';
import { identityOf } from '../../kube/object.js';
import { isAborted } from '../../runtime/abort.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { Allowance } from '../evaluation/pool.js';
import type { FindingSources } from './sources.js';

/** All of one scan's evaluations together. What is left waits for the next. */
const SCAN_MS = 20_000;

export interface Surveyed {
  readonly object: JsonRecord;
  /** Undefined until a scan has come to it. It is never `TWIN_AGREES`, which takes the cluster's objects too. */
  readonly state: MigrationState | undefined;
}

/**
 * The state of each classic policy and exception, worked out once for each edit. Twins are compared on derived objects alone,
 * and rules read nothing, since the policies may be a tenant's and the rights are kygraph's.
 */
export class MigrationSurvey {
  #states = new Map<string, MigrationState>();

  constructor(
    private readonly controllers: FindingSources,
    private readonly lifetime: AbortSignal,
  ) {}

  get current(): Surveyed[] {
    return this.#subjects().map(({ object, key }) => ({ object, state: this.#states.get(key) }));
  }

  async scan(): Promise<void> {
    const { policySets, planner, cluster } = this.controllers;
    await policySets.load();
    const subjects = this.#subjects();
    const states = new Map(
      subjects.flatMap(({ key }) =>
        this.#states.has(key) ? [[key, this.#states.get(key) as MigrationState] as const] : [],
      ),
    );
    this.#states = states;
    const { catalog } = cluster.discovery;
    if (!catalog || subjects.every(({ key }) => states.has(key))) return;
    const { config } = policySets.current('admission-controller');
    const reader = { ...planner.blindReader(catalog), config: () => config };
    const allowance = new Allowance(SCAN_MS);
    for (const { object, related, key } of subjects) {
      if (states.has(key) || isAborted(this.lifetime)) continue;
      const state = await this.#stateOf(object, related, reader, allowance).catch((error: unknown) => {
        if (error instanceof LimitError) return allowance.isSpent ? undefined : 'TWIN_UNPROVEN';
        cluster.log.debug({ error }, 'a policy was not surveyed for migration');
        return undefined;
      });
      if (state) states.set(key, state);
      if (allowance.isSpent) return;
    }
  }

  /** Each with what its state depends on, and a key that changes when any of that does. */
  #subjects(): { object: JsonRecord; related: JsonRecord[]; key: string }[] {
    const { policies, attached } = this.controllers.policySets.current('admission-controller');
    const classic = [...policies, ...attached].filter(isClassicObject);
    const others = [...policies, ...attached].filter((object) => !isClassicObject(object));
    const exceptions = classic.filter(isClassicException);
    return classic.map((object) => {
      const twins = twinsAmong(object, others);
      const beside = isClassicException(object)
        ? policiesNamedBy(object, classic)
        : twins.length > 0
          ? [...exceptionsNaming(object, exceptions), ...bundle(twins, attached).flatMap((each) => each.exceptions)]
          : [];
      const related = [...new Set([object, ...twins, ...beside])];
      return {
        object,
        related,
        key: related.map((each) => identityOf(each).uid + specDigestOf(asRecord(each.spec))).join(),
      };
    });
  }

  async #stateOf(
    object: JsonRecord,
    related: readonly JsonRecord[],
    reader: EngineReader,
    allowance: Allowance,
  ): Promise<MigrationState> {
    const { evaluator } = this.controllers;
    const options = { caller: 'the migration survey', allowance };
    if (twinsAmong(object, related).length === 0) {
      const [conversion] = await evaluator.run('convert', { objects: related, isInAudit: false }, reader, options);
      return stateWithoutTwin(conversion as Conversion);
    }
    const [old, now] = sidesOf(object, related);
    if (isClassicException(object) || [...old, ...now].some(({ policy }) => incomparable(policy)))
      return 'TWIN_UNPROVEN';
    const { smallest } = await evaluator.run('compareDerived', pairOf(old, now), reader, options);
    return smallest ? 'TWIN_DIFFERS' : 'TWIN_UNPROVEN';
  }
}
