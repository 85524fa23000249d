import {
  InvalidSelectorError,
  type LabelSelector,
  matchesLabels,
  readLabelSelector,
} from '../../kube/label-selector.js';
import { asRecord, asRecords, asStrings, isRecord, type JsonRecord } from '../../runtime/json.js';
import { matchesGlob } from '../values/glob.js';
import { settingsOf } from './settings.js';

export interface NamespaceFacts {
  readonly name: string;
  readonly labels: JsonRecord;
}

interface Override {
  readonly enforces: boolean;
  readonly everywhere: boolean;
  readonly namespaces: readonly string[];
  readonly selector: LabelSelector | undefined;
}

/** Whether one validate rule enforces or audits, which can depend on the namespace. */
export interface FailureAction {
  readonly enforces: boolean;
  readonly overrides: readonly Override[];
}

const isEnforce = (action: unknown): boolean => action === 'Enforce' || action === 'enforce';

export function readFailureAction(spec: JsonRecord, rule: JsonRecord, onInvalid: (why: string) => void): FailureAction {
  const validate = asRecord(rule.validate);
  const own = asRecords(validate.failureActionOverrides);
  const overrides = (own.length > 0 ? own : asRecords(spec.validationFailureActionOverrides)).map((override) => {
    const namespaces = asStrings(override.namespaces);
    let selector: LabelSelector | undefined;
    try {
      if (isRecord(override.namespaceSelector)) selector = readLabelSelector(override.namespaceSelector);
    } catch (error) {
      if (!(error instanceof InvalidSelectorError)) throw error;
      onInvalid(`an override's namespace selector is invalid, so it matches nothing: ${error.message}`);
    }
    const everywhere = namespaces.length === 0 && !isRecord(override.namespaceSelector);
    return { enforces: isEnforce(override.action), everywhere, namespaces, selector };
  });
  return { enforces: isEnforce(validate.failureAction ?? spec.validationFailureAction), overrides };
}

/** True if `Enforce` appears anywhere in the policy, even where an override would always undo it. */
export function mentionsEnforce(spec: JsonRecord): boolean {
  const validations = settingsOf(spec).rules.map((rule) => asRecord(rule.validate));
  const overrides = [spec.validationFailureActionOverrides, ...validations.map((v) => v.failureActionOverrides)];
  return [
    spec.validationFailureAction,
    ...validations.map((validate) => validate.failureAction),
    ...overrides.flatMap(asRecords).map((override) => override.action),
  ].some(isEnforce);
}

/** The first override that fits decides. `namespace` is undefined for a cluster-scoped object. */
export function enforcesIn(action: FailureAction, namespace: NamespaceFacts | undefined): boolean {
  const fits = ({ everywhere, namespaces, selector }: Override): boolean =>
    everywhere ||
    (namespace !== undefined &&
      (namespaces.some((pattern) => matchesGlob(pattern, namespace.name)) ||
        (selector !== undefined && matchesLabels(selector, namespace.labels))));
  return (action.overrides.find(fits) ?? action).enforces;
}

export function dependsOnLabels(action: FailureAction): boolean {
  return action.overrides.some((override) => override.selector !== undefined);
}
