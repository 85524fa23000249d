import { readJson, writeJson } from '../../formats/json-text.js';
import { asArray, asRecord, asRecords, asStrings, asText, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { withValueAt } from '../values/record.js';
import { descriptionsOf, generates, kindsOf } from './classic-rule.js';
import { parseKindSelector } from './kind-selector.js';
import { POD_TEMPLATE_PATHS } from './pod-template.js';

export const AUTOGEN_ANNOTATION = 'pod-policies.kyverno.io/autogen-controllers';

const TEMPLATE_CONTROLLERS = new Map([
  ['DaemonSet', 'apps/v1/DaemonSet'],
  ['Deployment', 'apps/v1/Deployment'],
  ['Job', 'batch/v1/Job'],
  ['ReplicaSet', 'apps/v1/ReplicaSet'],
  ['ReplicationController', 'v1/ReplicationController'],
  ['StatefulSet', 'apps/v1/StatefulSet'],
]);
const CRON_JOB = 'batch/v1/CronJob';
const LONGEST_NAME = 63;

export interface ExpandedRule {
  /** For a generated rule, its name and its match and exclude kinds are rewritten; the body is the author's. */
  readonly rule: JsonRecord;
  /** Where a generated rule finds the Pod template. */
  readonly generatedFor: 'template' | 'jobTemplate' | undefined;
}

const namesPod = (kinds: readonly string[]): boolean => kinds.some((kind) => parseKindSelector(kind)?.kind === 'Pod');
const isGeneratedName = (rule: JsonRecord): boolean => asText(rule.name)?.startsWith('autogen-') ?? false;

/** A policy's rules followed by the copies that carry its Pod rules over to Pod controllers. */
export function expandRules(rules: readonly JsonRecord[], annotation: string | undefined): ExpandedRule[] {
  const generated = annotation !== 'none' && allowsAutogen(rules) ? generateRules(rules, annotation ?? 'all') : [];
  const authored = generated.length > 0 ? rules.filter((rule) => !isGeneratedName(rule)) : rules;
  return [...authored.map((rule) => ({ rule, generatedFor: undefined })), ...generated];
}

/** One rule that cannot be carried over turns autogen off for the whole policy. */
function allowsAutogen(rules: readonly JsonRecord[]): boolean {
  const usesJsonPatch = (rule: JsonRecord): boolean =>
    [rule.mutate, ...asRecords(at(rule, 'mutate', 'foreach'))].some((step) => asText(at(step, 'patchesJson6902')));
  const picksObjects = ({ name, names, selector, annotations, kinds }: JsonRecord): boolean =>
    Boolean(asText(name) ?? selector ?? annotations) ||
    asArray(names).length > 0 ||
    (asStrings(kinds).length > 1 && namesPod(asStrings(kinds)));
  const isBareWorkload = (kind: string): boolean =>
    kind === 'Pod' || kind === 'CronJob' || TEMPLATE_CONTROLLERS.has(kind);

  const descriptions = rules.flatMap((rule) => [...descriptionsOf(rule.match), ...descriptionsOf(rule.exclude)]);
  return (
    !rules.some((rule) => generates(rule) || usesJsonPatch(rule)) &&
    !descriptions.some(picksObjects) &&
    descriptions.some(({ kinds }) => asStrings(kinds).some(isBareWorkload))
  );
}

function generateRules(rules: readonly JsonRecord[], controllers: string): ExpandedRule[] {
  const listed = controllers === 'all' ? [...TEMPLATE_CONTROLLERS.keys(), 'CronJob'] : controllers.split(',');
  const others = [...new Set(listed)].filter((kind) => kind !== 'CronJob' && kind !== '').sort();
  const builtIn = others.flatMap((kind) => TEMPLATE_CONTROLLERS.get(kind) ?? []);
  // A custom controller counts only when no built-in one is listed beside it.
  const kinds = builtIn.length > 0 ? builtIn : others;

  return rules.filter(canBeCopied).flatMap((rule) => {
    const copies: ExpandedRule[] = [];
    if (kinds.length > 0) copies.push({ rule: copy(rule, 'autogen', kinds, namesPod), generatedFor: 'template' });
    if (controllers.includes('CronJob') || controllers === 'all') {
      copies.push({ rule: copy(rule, 'autogen-cronjob', [CRON_JOB], () => true), generatedFor: 'jobTemplate' });
    }
    return copies;
  });
}

function canBeCopied(rule: JsonRecord): boolean {
  const excluded = kindsOf(rule.exclude);
  if (isGeneratedName(rule) || !namesPod(kindsOf(rule.match)) || (excluded.length > 0 && !namesPod(excluded)))
    return false;
  const mutate = asRecord(rule.mutate);
  const validate = asRecord(rule.validate);
  return (
    [
      mutate.patchStrategicMerge,
      validate.pattern,
      validate.anyPattern,
      validate.deny,
      validate.podSecurity,
      rule.verifyImages,
    ].some(Boolean) ||
    [mutate.foreach, validate.foreach].some((steps) => asArray(steps).length > 0) ||
    hasFields(validate.cel)
  );
}

function copy(
  rule: JsonRecord,
  prefix: string,
  kinds: readonly string[],
  replacesFilter: (kinds: readonly string[]) => boolean,
): JsonRecord {
  const withKinds = (filter: JsonRecord): JsonRecord => ({
    ...filter,
    resources: { ...asRecord(filter.resources), kinds },
  });
  const rewrite = (block: JsonRecord): JsonRecord => {
    const key = ['any', 'all'].find((name) => asArray(block[name]).length > 0);
    if (!key) return kindsOf(block).length > 0 ? withKinds(block) : block;
    const filters = asRecords(block[key]);
    return { ...block, [key]: filters.map((filter) => (replacesFilter(kindsOf(filter)) ? withKinds(filter) : filter)) };
  };
  return {
    ...rule,
    name: `${prefix}-${asText(rule.name) ?? ''}`.slice(0, LONGEST_NAME),
    match: rewrite(asRecord(rule.match)),
    ...(rule.exclude ? { exclude: rewrite(asRecord(rule.exclude)) } : {}),
  };
}

/** A rule as it runs. In a generated one, variables, expressions, patterns and strategic merge patches lead to the Pod template. */
export function runnableRule({ rule, generatedFor }: ExpandedRule): JsonRecord {
  if (!generatedFor) return rule;
  const path = POD_TEMPLATE_PATHS[generatedFor];
  const roots = hasFields(at(rule, 'validate', 'cel'))
    ? /(object|oldObject)\.(spec|metadata)/g
    : /(request\.(?:object|oldObject))\.(spec|metadata)/g;
  const shifted = asRecord(readJson(writeJson(rule).replace(roots, `$1.${path.join('.')}.$2`)));
  const nested = (pattern: unknown): JsonRecord => withValueAt({}, path, pattern);
  const shift = (step: JsonRecord): JsonRecord => ({
    ...step,
    ...(step.patchStrategicMerge ? { patchStrategicMerge: nested(step.patchStrategicMerge) } : {}),
    ...(step.foreach ? { foreach: asRecords(step.foreach).map(shift) } : {}),
  });
  const { pattern, anyPattern } = asRecord(shifted.validate);
  if (shifted.mutate) return { ...shifted, mutate: shift(asRecord(shifted.mutate)) };
  if (pattern) return withValueAt(shifted, ['validate', 'pattern'], nested(pattern));
  return anyPattern ? withValueAt(shifted, ['validate', 'anyPattern'], asArray(anyPattern).map(nested)) : shifted;
}
