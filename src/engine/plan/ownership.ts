import { identityOf, labelsOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { at, type JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';
import { hexDigest } from '../values/text.js';

export const MANAGED_BY = 'app.kubernetes.io/managed-by';
export const GENERATE_PREFIX = 'generate.kyverno.io/';
export const CLONE_SOURCE = `${GENERATE_PREFIX}clone-source`;
/** The labels that tie an object to a classic rule. */
export const RULE_LABELS = ['policy-name', 'policy-namespace', 'rule-name'].map((name) => GENERATE_PREFIX + name);

/** What makes an object. `rule` is undefined for a CEL policy, whose labels name neither a rule nor its namespace. */
export interface GeneratedBy {
  readonly namespace: string;
  readonly name: string;
  readonly rule: string | undefined;
}

type Labels = Readonly<Record<string, string>>;

/** A name that cannot be a label value is cut and given a digest, so that it still tells two names apart. */
export function labelValue(name: string): string {
  if (/^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/.test(name)) return name;
  const readable = name
    .slice(0, 46)
    .replace(/[^-\w.]/g, '-')
    .replace(/^[-_.]+/, '');
  return [readable, hexDigest('sha256', name).slice(0, 16)].filter(Boolean).join('-');
}

function prefixed(values: Labels): Labels {
  const labels: Record<string, string> = {};
  for (const [key, value] of Object.entries(values)) labels[GENERATE_PREFIX + key] = labelValue(value);
  return labels;
}

export function generateLabel(object: JsonRecord, name: string): string {
  return textAt(labelsOf(object), GENERATE_PREFIX + name);
}

function identityLabels(role: 'trigger' | 'source', type: ResourceType, object: JsonRecord): Labels {
  return prefixed({
    [`${role}-group`]: type.group,
    [`${role}-version`]: type.version,
    [`${role}-kind`]: type.kind,
    [`${role}-namespace`]: identityOf(object).namespace,
    [`${role}-uid`]: textAt(object, 'metadata', 'uid'),
  });
}

export function outputLabels({ name, namespace, rule }: GeneratedBy, type: ResourceType, trigger: JsonRecord): Labels {
  return {
    [MANAGED_BY]: 'kyverno',
    ...prefixed({ 'policy-name': name }),
    ...prefixed(
      rule === undefined
        ? { 'trigger-name': identityOf(trigger).name }
        : { 'policy-namespace': namespace, 'rule-name': rule },
    ),
    ...identityLabels('trigger', type, trigger),
  };
}

/** Whether a label says what made an object, or from what. */
export function isOriginLabel(key: string): boolean {
  return key.startsWith(GENERATE_PREFIX) && /^(policy|rule|trigger|source)-/.test(key.slice(GENERATE_PREFIX.length));
}

/** A classic rule labels the source first, so its clones carry that label too. */
export function sourceLabels({ rule }: GeneratedBy, type: ResourceType, source: JsonRecord): Labels {
  return rule === undefined
    ? prefixed({ 'source-uid': textAt(source, 'metadata', 'uid') })
    : { ...identityLabels('source', type, source), [CLONE_SOURCE]: '' };
}

export function isMadeByPolicy(object: JsonRecord, { name, namespace, rule }: GeneratedBy): boolean {
  const isClassic = generateLabel(object, 'rule-name') !== '';
  return (
    at(labelsOf(object), MANAGED_BY) === 'kyverno' &&
    generateLabel(object, 'policy-name') === labelValue(name) &&
    (rule === undefined ? !isClassic : isClassic && generateLabel(object, 'policy-namespace') === namespace)
  );
}

/** Whether the labels prove that this policy and rule made the object for the trigger with this uid. */
export function isMadeFor(object: JsonRecord, generatedBy: GeneratedBy, triggerUid: string): boolean {
  return (
    isMadeByPolicy(object, generatedBy) &&
    generateLabel(object, 'rule-name') === labelValue(generatedBy.rule ?? '') &&
    triggerUid !== '' &&
    generateLabel(object, 'trigger-uid') === labelValue(triggerUid)
  );
}

/** Whether a rule made the object for the trigger with this uid, and has let go of it since. */
export function isReleasedFrom(object: JsonRecord, triggerUid: string): boolean {
  return (
    at(labelsOf(object), MANAGED_BY) === 'kyverno' &&
    generateLabel(object, 'policy-name') === '' &&
    generateLabel(object, 'trigger-uid') === triggerUid
  );
}

export function madeBySelector({ name }: GeneratedBy): string {
  return `${MANAGED_BY}=kyverno,${GENERATE_PREFIX}policy-name=${labelValue(name)}`;
}

export function madeForSelector(generatedBy: GeneratedBy, triggerUid: string): string {
  return `${madeBySelector(generatedBy)},${GENERATE_PREFIX}trigger-uid=${labelValue(triggerUid)}`;
}
