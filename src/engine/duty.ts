import type { Catalog } from '../kube/catalog.js';
import { asRecord, asRecords, asStrings, at, hasFields, isRecord, type JsonRecord } from '../kube/json.js';
import { qualifiedName } from '../kube/object.js';
import { resourceName, type ResourceType, supports } from '../kube/resource-type.js';
import { descriptionsOf, generates, kindsOf } from './classic-rule.js';
import type { PolicyDefinition, Selector } from './policy.js';
import { resourceRulesOf, resourceSelectorsOf } from './resource-rule.js';
import { resolveSelector } from './selector.js';
import { textAt } from './values/record.js';

export const REQUEST_TYPES = ['generate', 'mutate', 'cel-generate', 'cel-mutate'] as const;
export type RequestType = (typeof REQUEST_TYPES)[number];

/** Which synchronised output goes with its rule or policy. `data` is all but clones. */
export const REMOVALS = ['nothing', 'data', 'all'] as const;
export type Removal = (typeof REMOVALS)[number];

/** What an update request names. */
export interface DutyName {
  readonly requestType: RequestType;
  /** `name` or `namespace/name`. */
  readonly policyKey: string;
  /** Empty for a CEL policy. */
  readonly rule: string;
}

/** Background work that a policy asks for: a classic rule that generates or mutates targets, or a whole CEL policy. */
export interface Duty extends DutyName {
  readonly generates: boolean;
  readonly selectors: readonly Selector[];
  readonly synchronizes: boolean;
  readonly removal: Removal;
  /** It also runs for triggers that were there before, when the policy comes or changes. */
  readonly coversExisting: boolean;
  /** One request, with no trigger, reaches all its targets. */
  readonly listsTargets: boolean;
  /** False if the policy opts out of admission. */
  readonly followsEvents: boolean;
  readonly actsOnDelete: boolean;
  /** The operation that an existing object stands for. */
  readonly restingOperation: 'CREATE' | 'UPDATE';
  readonly skipsOwnWrites: boolean;
  readonly reads: {
    readonly request: boolean;
    readonly operation: boolean;
    readonly oldObject: boolean;
    /** More of the trigger than its metadata. */
    readonly body: boolean;
  };
  readonly needsRequester: boolean;
}

export function dutyKey({ requestType, policyKey, rule }: DutyName): string {
  return `${requestType} ${policyKey} ${requestType.startsWith('cel-') ? '' : rule}`;
}

/** Every string in a value, with the key that it stands under. */
function textsOf(value: unknown, key = ''): { key: string; text: string }[] {
  if (typeof value === 'string') return [{ key, text: value }];
  if (Array.isArray(value)) return value.flatMap((item) => textsOf(item, key));
  return isRecord(value) ? Object.entries(value).flatMap(([name, item]) => textsOf(item, name)) : [];
}

/** The strings that are evaluated, as one text. */
function expressionsOf(value: unknown): string {
  return textsOf(value)
    .filter(({ key, text }) => ['expression', 'jmesPath', 'list'].includes(key) || /\{\{|\(\(/.test(text))
    .map(({ text }) => text)
    .join('\n');
}

const BODY = /\b(object|oldObject)\b(?!\.\??(metadata|kind|apiVersion)\b)|(?<![.\w])images\b/;
const REQUESTER = /\brequest\.\??(userInfo|roles|clusterRoles)\b|\bauthorizer\./;
const REQUESTING_ACCOUNT = /(?<![\w."'/])serviceAccountName(space)?\b(?!\s*[:"])/;

function readsOf(expressions: string, aboutTrigger = expressions): Duty['reads'] {
  return {
    request: /\brequest\b/.test(expressions),
    operation: /\brequest\.\??operation\b/.test(expressions),
    oldObject: /\boldObject\b/.test(expressions),
    body: BODY.test(aboutTrigger),
  };
}

function namesRequester(block: unknown): boolean {
  return [asRecord(block), ...asRecords(at(block, 'any')), ...asRecords(at(block, 'all'))].some(
    ({ roles, clusterRoles, subjects }) => [roles ?? [], clusterRoles ?? [], subjects ?? []].flat().length > 0,
  );
}

function restingOperationOf(listed: readonly string[]): Duty['restingOperation'] {
  return listed.includes('UPDATE') && !listed.includes('CREATE') ? 'UPDATE' : 'CREATE';
}

/** A single clone outlives its rule, and the clones of a list do not. */
function removalOf(generate: JsonRecord): Removal {
  if (generate.synchronize !== true || generate.orphanDownstreamOnPolicyDelete === true) return 'nothing';
  const clones = [generate, ...asRecords(generate.foreach)].some((pattern) => textAt(pattern, 'clone', 'name'));
  return clones ? 'data' : 'all';
}

function classicDuty(policyKey: string, spec: JsonRecord, rule: JsonRecord): Duty {
  const generate = asRecord(rule.generate);
  const operations = descriptionsOf(rule.match).flatMap((description) => asStrings(description.operations));
  const expressions = expressionsOf([rule, spec.webhookConfiguration]);
  const existing = generates(rule)
    ? (generate.generateExisting ?? spec.generateExisting)
    : (at(rule, 'mutate', 'mutateExistingOnPolicyUpdate') ?? spec.mutateExistingOnPolicyUpdate);
  const namesAccount = textsOf(rule).some(({ key, text }) => key === 'name' && text.startsWith('serviceAccountName'));
  return {
    requestType: generates(rule) ? 'generate' : 'mutate',
    policyKey,
    rule: textAt(rule, 'name'),
    generates: generates(rule),
    selectors: kindsOf(rule.match),
    synchronizes: generate.synchronize === true,
    removal: removalOf(generate),
    coversExisting: existing === true,
    listsTargets: false,
    followsEvents: spec.admission !== false,
    actsOnDelete: operations.includes('DELETE'),
    restingOperation: restingOperationOf(operations),
    skipsOwnWrites: rule.skipBackgroundRequests !== false,
    reads: readsOf(expressions),
    needsRequester:
      [rule.match, rule.exclude].some(namesRequester) ||
      REQUESTER.test(expressions) ||
      (!namesAccount && REQUESTING_ACCOUNT.test(expressions)),
  };
}

function celDuty(policyKey: string, spec: JsonRecord, isGenerating: boolean): Duty {
  const isOn = (name: string): boolean => at(spec, 'evaluation', name, 'enabled') === true;
  const operations = resourceRulesOf(spec).flatMap((rule) => asStrings(rule.operations));
  const expressions = expressionsOf(spec);
  const listsTargets = !isGenerating && textAt(spec, 'targetMatchConstraints', 'expression') === '';
  const synchronizes = isGenerating && isOn('synchronize');
  // In a mutation, a bare `object` is the target.
  const aboutTrigger = isGenerating
    ? expressions
    : [
        expressionsOf([spec.matchConditions, spec.variables, spec.targetMatchConstraints]),
        ...(expressions.match(/\brequest\.\S+/g) ?? []),
      ].join('\n');
  return {
    requestType: isGenerating ? 'cel-generate' : 'cel-mutate',
    policyKey,
    rule: '',
    generates: isGenerating,
    selectors: resourceRulesOf(spec).flatMap(resourceSelectorsOf),
    synchronizes,
    removal: synchronizes && !isOn('orphanDownstreamOnPolicyDelete') ? 'data' : 'nothing',
    coversExisting: isGenerating ? isOn('generateExisting') : !listsTargets,
    listsTargets,
    followsEvents: at(spec, 'evaluation', 'admission', 'enabled') !== false,
    // Under `*`, a generating policy takes its output away with the trigger.
    actsOnDelete: operations.includes('DELETE') || (!isGenerating && operations.includes('*')),
    restingOperation: restingOperationOf(operations),
    skipsOwnWrites: at(spec, 'evaluation', 'skipBackgroundRequests') !== false,
    reads: readsOf(expressions, aboutTrigger),
    needsRequester: REQUESTER.test(expressions),
  };
}

export function dutiesOf(policy: Pick<PolicyDefinition, 'namespace' | 'name' | 'policyKind' | 'spec'>): Duty[] {
  const { spec } = policy;
  const key = qualifiedName(policy);
  switch (policy.policyKind.family) {
    case 'classic':
      return asRecords(spec.rules)
        .filter((rule, index, rules) => rules.findIndex(({ name }) => name === rule.name) === index)
        .filter((rule) => generates(rule) || asRecords(at(rule, 'mutate', 'targets')).some(hasFields))
        .map((rule) => classicDuty(key, spec, rule));
    case 'Generating':
      return [celDuty(key, spec, true)];
    case 'Mutating':
      return at(spec, 'evaluation', 'mutateExisting', 'enabled') === true ? [celDuty(key, spec, false)] : [];
    default:
      return [];
  }
}

/** These change all the time, so only a rule that names them is set off by them. */
const RESTLESS = ['events', 'leases', 'updaterequests'];

/** The types whose objects set a duty off, one version of each, and what it names that no watch can see. */
export function triggerTypesOf(duty: Duty, catalog: Catalog): { types: ResourceType[]; unseen: string[] } {
  const types = new Map<string, ResourceType>();
  const unseen = new Set<string>();
  for (const { text, targets = [], explicit } of duty.selectors.map((selector) => resolveSelector(selector, catalog))) {
    const watchable = targets.filter(
      ({ type, subresource }) =>
        subresource === '' && supports(type, 'list', 'watch') && (explicit || !RESTLESS.includes(type.resource)),
    );
    if (targets.length > 0 && watchable.length === 0) unseen.add(text);
    for (const { type } of watchable) if (!types.has(resourceName(type))) types.set(resourceName(type), type);
  }
  return { types: [...types.values()], unseen: [...unseen] };
}
