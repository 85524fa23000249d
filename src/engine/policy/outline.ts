import { canonicalJson, compareText } from '../../formats/canonical-json.js';
import { groupBy } from '../../runtime/group-by.js';
import { asArray, asRecord, asRecords, asStrings, asText, hasFields, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { textAt } from '../values/record.js';
import { hexDigest } from '../values/text.js';
import type { PolicyDefinition } from './policy.js';

/** A policy or an exception in a form in which two clusters' can be compared. */
export interface Outline {
  /** What happens to a request that fails it. Empty for one that validates nothing. */
  readonly enforcement: string;
  /** Everything else that decides what it does: each field of its spec, and each rule. */
  readonly parts: readonly { readonly name: string; readonly digest: string }[];
}

export function partsOf(fields: JsonRecord): Outline['parts'] {
  return Object.entries(fields).map(([name, value]) => ({
    name,
    digest: hexDigest('sha256', canonicalJson(value)).slice(0, 16),
  }));
}

function classicOutline({ validationFailureAction, rules, ...fields }: JsonRecord): Outline {
  const actions: { rule: string; action: string }[] = [];
  const named = asRecords(rules).map((rule): [string, JsonRecord] => {
    const name = textAt(rule, 'name');
    const { failureAction, ...validate } = asRecord(rule.validate);
    const action = (asText(failureAction) ?? asText(validationFailureAction) ?? 'Audit').toLowerCase();
    if (hasFields(validate) || asArray(rule.verifyImages).length > 0) actions.push({ rule: name, action });
    return [`rule ${name}`, { ...rule, validate }];
  });
  const byAction = [...groupBy(actions, ({ action }) => action)].sort(([a], [b]) => compareText(a, b));
  const enforcement = byAction
    .map(([action, own]) => (byAction.length > 1 ? `${action} (${own.map(({ rule }) => rule).join(', ')})` : action))
    .join(', ');
  const list = named.map(([name]) => name);
  return { enforcement, parts: partsOf({ ...fields, 'the order of rules': list, ...Object.fromEntries(named) }) };
}

function celOutline({ validationActions, ...fields }: JsonRecord, validates: boolean): Outline {
  const given = asStrings(validationActions).map((action) => action.toLowerCase());
  const actions = given.length > 0 || !validates ? given : ['deny'];
  return { enforcement: actions.sort().join(', '), parts: partsOf(fields) };
}

export const outlineOf = memoized(({ policyKind, spec, annotations, exclusion }: PolicyDefinition): Outline => {
  const { family } = policyKind;
  const { enforcement, parts } =
    family === 'classic' ? classicOutline(spec) : celOutline(spec, family.endsWith('Validating'));
  return {
    enforcement: [enforcement, exclusion === 'NOT_READY' ? 'not ready' : ''].filter(Boolean).join(', '),
    parts: [...parts, ...partsOf(annotations)],
  };
});
