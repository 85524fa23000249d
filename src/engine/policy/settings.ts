import { asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { textAt } from '../values/record.js';

/**
 * What a policy's spec switches on, with Kyverno's defaults. The classic and the CEL kinds spell the same setting in
 * different ways, and this is the one place that knows both.
 */
export interface PolicySettings {
  /** Of a classic policy, as written. They stay JSON, since Kyverno substitutes variables anywhere in them. */
  readonly rules: readonly JsonRecord[];
  /** `applyRules: One`. */
  readonly stopsAtFirstRule: boolean;
  readonly admission: boolean;
  readonly background: boolean;
  readonly emitsWarnings: boolean;
  /** Output is written by server-side apply. */
  readonly appliesOutput: boolean;
  readonly webhookConditions: readonly JsonRecord[];
  /** Of a deleting or cleanup policy. */
  readonly schedule: string;
  /* The rest are for the CEL kinds. A classic policy has them rule by rule. */
  readonly validationActions: readonly string[];
  readonly synchronizes: boolean;
  readonly mutatesExisting: boolean;
  /** It names targets that are not its triggers. */
  readonly hasTargets: boolean;
  /** It judges any JSON, and not Kubernetes objects. */
  readonly isForJson: boolean;
}

const readSettings = memoized((spec: JsonRecord): PolicySettings => {
  const evaluation = asRecord(spec.evaluation);
  const enabled = (name: string): unknown => at(evaluation, name, 'enabled');
  return {
    rules: asRecords(spec.rules),
    stopsAtFirstRule: spec.applyRules === 'One',
    admission: (spec.admission ?? enabled('admission')) !== false,
    background: (spec.background ?? enabled('background')) !== false,
    emitsWarnings: spec.emitWarning === true,
    appliesOutput: spec.useServerSideApply === true,
    webhookConditions: asRecords(at(spec, 'webhookConfiguration', 'matchConditions')),
    schedule: textAt(spec, 'schedule'),
    validationActions: asStrings(spec.validationActions),
    synchronizes: enabled('synchronize') === true,
    mutatesExisting: enabled('mutateExisting') === true,
    hasTargets: hasFields(spec.targetMatchConstraints),
    isForJson: evaluation.mode === 'JSON',
  };
});

/** Each spec is read once, however often it is asked about. */
export const settingsOf = (spec: unknown): PolicySettings => readSettings(asRecord(spec));
