import type { Catalog } from '../../kube/discovery/catalog.js';
import { qualifiedName } from '../../kube/object.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { readsOfSpec } from '../cel/reads.js';
import { readsOfRule } from '../classic/reads.js';
import { resolveSelector } from '../match/selector.js';
import { isStoredInParent } from '../plan/stored-subresource.js';
import { mayRead, mergeReads, type Reads, REQUESTER_PATHS } from '../reads.js';
import { textAt } from '../values/record.js';
import { descriptionsOf, generates, kindsOf } from './classic-rule.js';
import type { PolicyDefinition, Selector } from './policy.js';
import { resourceRulesOf, resourceSelectorsOf } from './resource-rule.js';
import { settingsOf } from './settings.js';

export const REQUEST_TYPES = ['generate', 'mutate', 'cel-generate', 'cel-mutate'] as const;
export type RequestType = (typeof REQUEST_TYPES)[number];

/** Which synchronised output goes with its rule or policy. `data` is all but clones. */
export const REMOVALS = ['nothing', 'data', 'all'] as const;
export type Removal = (typeof REMOVALS)[number];

/** What an update request names. */
export interface RuleRef {
  readonly requestType: RequestType;
  /** `name` or `namespace/name`. */
  readonly policyKey: string;
  /** Empty for a CEL policy. */
  readonly rule: string;
}

/** Background work that a policy asks for: a classic rule that generates or mutates targets, or a whole CEL policy. */
export interface BackgroundRule extends RuleRef {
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
  readonly actsOnCreate: boolean;
  readonly actsOnUpdate: boolean;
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
  /** One request does for many events: it is the same for each, and making it twice does no more than once. */
  readonly isShareable: boolean;
}

export function ruleKey({ requestType, policyKey, rule }: RuleRef): string {
  return `${requestType} ${policyKey} ${requestType.startsWith('cel-') ? '' : rule}`;
}

/** Whether more of the trigger is read than what names it and its metadata. */
export function readsBody({ paths }: Reads): boolean {
  return paths.some((path) => {
    const [root, field = ''] = path[0] === 'request' ? path.slice(1) : path;
    if (root === undefined || root === 'images') return true;
    return ['object', 'oldObject'].includes(root) && !['metadata', 'kind', 'apiVersion'].includes(field);
  });
}

function readsOf(reads: Reads, aboutTrigger = reads): BackgroundRule['reads'] {
  return {
    request: mayRead(reads, ['request']),
    operation: mayRead(reads, ['request', 'operation']),
    oldObject: mayRead(reads, ['oldObject'], ['request', 'oldObject']),
    body: readsBody(aboutTrigger),
  };
}

/** An expression of which nothing can be told in advance is left to its evaluation, which refuses to guess. */
function readsRequester({ paths }: Reads): boolean {
  return mayRead({ paths: paths.filter((path) => path.length > 0) }, ['authorizer'], ...REQUESTER_PATHS);
}

function namesRequester(block: unknown): boolean {
  return [asRecord(block), ...asRecords(at(block, 'any')), ...asRecords(at(block, 'all'))].some(
    ({ roles, clusterRoles, subjects }) => [roles ?? [], clusterRoles ?? [], subjects ?? []].flat().length > 0,
  );
}

/** A classic rule that lists no operation acts on both. */
function writesHeard(listed: readonly string[]): Pick<BackgroundRule, 'actsOnCreate' | 'actsOnUpdate'> {
  const hears = (operation: string): boolean =>
    listed.length === 0 || listed.includes(operation) || listed.includes('*');
  return { actsOnCreate: hears('CREATE'), actsOnUpdate: hears('UPDATE') };
}

function restingOperationOf(listed: readonly string[]): BackgroundRule['restingOperation'] {
  return listed.includes('UPDATE') && !listed.includes('CREATE') ? 'UPDATE' : 'CREATE';
}

/** A single clone outlives its rule, and the clones of a list do not. */
function removalOf(generate: JsonRecord): Removal {
  if (generate.synchronize !== true || generate.orphanDownstreamOnPolicyDelete === true) return 'nothing';
  const clones = [generate, ...asRecords(generate.foreach)].some((pattern) => textAt(pattern, 'clone', 'name'));
  return clones ? 'data' : 'all';
}

function fromClassicRule(policyKey: string, spec: JsonRecord, rule: JsonRecord): BackgroundRule {
  const generate = asRecord(rule.generate);
  const operations = descriptionsOf(rule.match).flatMap((description) => asStrings(description.operations));
  const reads = mergeReads([readsOfRule(rule), readsOfSpec(rule.celPreconditions, spec.webhookConfiguration)]);
  const existing = generates(rule)
    ? (generate.generateExisting ?? spec.generateExisting)
    : (at(rule, 'mutate', 'mutateExistingOnPolicyUpdate') ?? spec.mutateExistingOnPolicyUpdate);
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
    followsEvents: settingsOf(spec).admission,
    actsOnDelete: operations.includes('DELETE'),
    ...writesHeard(operations),
    restingOperation: restingOperationOf(operations),
    skipsOwnWrites: rule.skipBackgroundRequests !== false,
    reads: readsOf(reads),
    needsRequester: [rule.match, rule.exclude].some(namesRequester) || readsRequester(reads),
    isShareable: false,
  };
}

/** Only an apply configuration that is not made from its target can be told in advance to be idempotent. */
function isIdempotent(spec: JsonRecord): boolean {
  const applies = asRecords(spec.mutations).every(({ patchType }) => patchType !== 'JSONPatch');
  return applies && !mayRead(readsOfSpec(spec.mutations, spec.variables), ['object']);
}

function fromCelPolicy(policyKey: string, spec: JsonRecord, isGenerating: boolean): BackgroundRule {
  const isOn = (name: string): boolean => at(spec, 'evaluation', name, 'enabled') === true;
  const operations = resourceRulesOf(spec).flatMap((rule) => asStrings(rule.operations));
  const reads = readsOfSpec(spec);
  const listsTargets = !isGenerating && textAt(spec, 'targetMatchConstraints', 'expression') === '';
  const synchronizes = isGenerating && isOn('synchronize');
  // In a mutation, a bare `object` is the target.
  const aboutTrigger = isGenerating
    ? reads
    : mergeReads([
        readsOfSpec(spec.matchConditions, spec.variables, spec.targetMatchConstraints),
        { paths: reads.paths.filter(([root]) => root === 'request') },
      ]);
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
    followsEvents: settingsOf(spec).admission,
    // Under `*`, a generating policy takes its output away with the trigger.
    actsOnDelete: operations.includes('DELETE') || (!isGenerating && operations.includes('*')),
    ...writesHeard(operations),
    restingOperation: restingOperationOf(operations),
    skipsOwnWrites: at(spec, 'evaluation', 'skipBackgroundRequests') !== false,
    reads: readsOf(reads, aboutTrigger),
    needsRequester: readsRequester(reads),
    isShareable: listsTargets && !mayRead(reads, ['request'], ['oldObject']) && isIdempotent(spec),
  };
}

export function readBackgroundRules(
  policy: Pick<PolicyDefinition, 'namespace' | 'name' | 'policyKind' | 'spec'>,
): BackgroundRule[] {
  const { spec } = policy;
  const key = qualifiedName(policy);
  switch (policy.policyKind.family) {
    case 'classic':
      return settingsOf(spec)
        .rules.filter((rule, index, rules) => rules.findIndex(({ name }) => name === rule.name) === index)
        .filter((rule) => generates(rule) || asRecords(at(rule, 'mutate', 'targets')).some(hasFields))
        .map((rule) => fromClassicRule(key, spec, rule));
    case 'Generating':
      return [fromCelPolicy(key, spec, true)];
    case 'Mutating':
      return settingsOf(spec).mutatesExisting ? [fromCelPolicy(key, spec, false)] : [];
    default:
      return [];
  }
}

/** As `readBackgroundRules`, worked out once for a cached policy. */
export const backgroundRulesOf = memoized((policy: PolicyDefinition): readonly BackgroundRule[] =>
  readBackgroundRules(policy),
);

/** These change all the time, so only a rule that names them is set off by them. */
const NOISY_RESOURCES = ['events', 'leases', 'updaterequests'];

export interface TriggerTypes {
  /** One version of each. */
  readonly types: readonly ResourceType[];
  /** Those of them, by `resourceName`, for which a change of the status alone counts. */
  readonly byStatus: ReadonlySet<string>;
  /** What the background rule names that no watch can see. */
  readonly unseen: readonly string[];
}

/** The types whose objects set a background rule off. */
export function triggerTypesOf(backgroundRule: BackgroundRule, catalog: Catalog): TriggerTypes {
  const types = new Map<string, ResourceType>();
  const byStatus = new Set<string>();
  const unseen = new Set<string>();
  for (const { text, targets = [], explicit } of backgroundRule.selectors.map((selector) =>
    resolveSelector(selector, catalog),
  )) {
    const watchable = targets.filter(
      ({ type, subresource }) =>
        (subresource === '' || isStoredInParent(type, subresource)) &&
        supports(type, 'list', 'watch') &&
        (explicit || !NOISY_RESOURCES.includes(type.resource)),
    );
    if (targets.length > 0 && watchable.length === 0) unseen.add(text);
    for (const { type, subresource } of watchable) {
      if (!types.has(resourceName(type))) types.set(resourceName(type), type);
      if (subresource === 'status' || subresource === 'approval') byStatus.add(resourceName(type));
    }
  }
  return { types: [...types.values()], byStatus, unseen: [...unseen] };
}
