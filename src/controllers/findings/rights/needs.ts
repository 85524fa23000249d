import { typesNamedIn } from '../../../engine/cel/named-types.js';
import { splitKind } from '../../../engine/classic/generate.js';
import { typesListedBy } from '../../../engine/deletion/listed-types.js';
import type { Component } from '../../../engine/kyverno-config.js';
import { findType } from '../../../engine/lookup.js';
import { resolveSelector } from '../../../engine/match/selector.js';
import { type BackgroundRule, backgroundRulesOf, triggerTypesOf } from '../../../engine/policy/background-rule.js';
import { deletesOnSchedule, type PolicyDefinition, type Selector } from '../../../engine/policy/policy.js';
import { resourceSelectorsOf } from '../../../engine/policy/resource-rule.js';
import { settingsOf } from '../../../engine/policy/settings.js';
import { textAt } from '../../../engine/values/record.js';
import { actionOfGet } from '../../../kube/access/request-action.js';
import type { Catalog } from '../../../kube/discovery/catalog.js';
import { type GroupResource, resourceName, type ResourceType, supports } from '../../../kube/resource-type.js';
import { asRecord, asRecords, asStrings, at, type JsonRecord } from '../../../runtime/json.js';
import { memoized } from '../../../runtime/memoized.js';
import { apiPathOf, type EntryDefinition } from '../../global-context/definition.js';
import { isAdmitted, isScanned } from '../kyverno/dependants.js';

/** What a controller needs a right for. */
export type Purpose = 'generate' | 'mutate' | 'delete' | 'expire' | 'report' | 'read';

/** Rights on one resource. Without a namespace, across the cluster. */
export interface Need extends GroupResource {
  readonly component: Component;
  readonly purpose: Purpose;
  readonly verbs: readonly string[];
  readonly subresource?: string | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
}

type Read = Omit<Need, 'component' | 'purpose'>;

const BACKGROUND = 'background-controller';
const literal = (text: string): string | undefined => (/^[\w.:-]+$/.test(text) ? text : undefined);

function on(type: ResourceType | undefined, verbs: readonly string[], namespace?: string): Read[] {
  if (!type) return [];
  return [
    { group: type.group, resource: type.resource, verbs, namespace: (type.namespaced && namespace) || undefined },
  ];
}

const by = (component: Component, purpose: Purpose, reads: readonly Read[]): Need[] =>
  reads.map((read) => ({ ...read, component, purpose }));

/** A wildcard sweeps up types that nobody expects Kyverno to read. */
function typesNamedBy(selectors: readonly Selector[], catalog: Catalog): ResourceType[] {
  const targets = selectors
    .map((selector) => resolveSelector(selector, catalog))
    .flatMap(({ targets = [], explicit }) => (explicit ? targets : []));
  return targets.filter(({ type, subresource }) => !subresource && supports(type, 'list')).map(({ type }) => type);
}

/** A variable in the path may stand for any namespace or name. A path with one in its type tells nothing. */
function readOfPath(urlPath: string, catalog: Catalog, policyNamespace?: string): Read[] {
  const { verb, path, ...action } = actionOfGet(apiPathOf(urlPath.replace(/\{\{.*?\}\}+/g, '*')));
  if (path !== undefined || !catalog.find(action)) return [];
  const [namespace, name] = [literal(action.namespace ?? '') ?? policyNamespace, literal(action.name ?? '')];
  return [{ ...action, verbs: [verb], namespace: action.namespace && namespace, name }];
}

function contextOf(rule: JsonRecord): JsonRecord[] {
  const loops = ['validate', 'mutate', 'generate'].flatMap((block) => asRecords(at(rule, block, 'foreach')));
  return [rule, ...loops].flatMap(({ context }) => asRecords(context));
}

function contextReads(rule: JsonRecord, catalog: Catalog, policyNamespace: string | undefined): Read[] {
  return contextOf(rule).flatMap(({ apiCall, configMap }) => {
    const namespace = literal(textAt(configMap, 'namespace') || 'default') ?? policyNamespace;
    if (configMap) return on(catalog.findKind('v1', 'ConfigMap'), ['get'], namespace);
    const isGet = textAt(apiCall, 'urlPath') !== '' && (textAt(apiCall, 'method') || 'GET') === 'GET';
    return isGet ? readOfPath(textAt(apiCall, 'urlPath'), catalog, policyNamespace) : [];
  });
}

const writeVerbs = ({ synchronizes }: BackgroundRule): string[] => [
  'get',
  'create',
  ...(synchronizes ? ['update', 'delete'] : []),
];

function classicWrites(
  rule: JsonRecord,
  backgroundRule: BackgroundRule,
  catalog: Catalog,
  policyNamespace: string | undefined,
): Need[] {
  const placeOf = (holder: unknown): string | undefined => literal(textAt(holder, 'namespace')) ?? policyNamespace;
  const typeOf = (holder: JsonRecord): ResourceType | undefined =>
    findType(catalog, textAt(holder, 'apiVersion'), textAt(holder, 'kind').split('/')[0] ?? '');
  if (!backgroundRule.generates)
    return asRecords(at(rule, 'mutate', 'targets')).flatMap((target) => {
      const [name, subresource] = [literal(textAt(target, 'name')), textAt(target, 'kind').split('/')[1]];
      const reads = on(typeOf(target), ['get', 'update'], placeOf(target));
      return by(BACKGROUND, 'mutate', reads).map((need) => ({ ...need, name, subresource }));
    });
  const generate = asRecord(rule.generate);
  return [generate, ...asRecords(generate.foreach)].flatMap((pattern) => {
    const listed = asStrings(at(pattern, 'cloneList', 'kinds')).map((text) => findType(catalog, ...splitKind(text)));
    return by(BACKGROUND, 'generate', [
      ...[typeOf(pattern), ...listed].flatMap((type) => on(type, writeVerbs(backgroundRule), placeOf(pattern))),
      ...listed.flatMap((type) => on(type, ['list'], placeOf(pattern.cloneList))),
      ...(textAt(pattern, 'clone', 'name') ? on(typeOf(pattern), ['get'], placeOf(pattern.clone)) : []),
    ]);
  });
}

function celWrites(
  spec: JsonRecord,
  backgroundRule: BackgroundRule,
  catalog: Catalog,
  policyNamespace: string | undefined,
): Need[] {
  if (!backgroundRule.generates) {
    const targets = asRecords(at(spec, 'targetMatchConstraints', 'resourceRules')).flatMap(resourceSelectorsOf);
    const types = backgroundRule.listsTargets
      ? typesNamedBy(targets.length > 0 ? targets : backgroundRule.selectors, catalog)
      : [];
    return types.flatMap((type) => by(BACKGROUND, 'mutate', on(type, ['list', 'update'], policyNamespace)));
  }
  // A policy that spells out no kind can only copy what it looks up.
  const { asKind, asObject, lookedUp } = typesNamedIn(catalog, spec);
  const made = asKind.length === 0 && lookedUp.length === 1 ? lookedUp : asObject;
  return made.flatMap((type) => by(BACKGROUND, 'generate', on(type, writeVerbs(backgroundRule), policyNamespace)));
}

/** The controllers that evaluate a policy's rule, or all of it. */
export function evaluatorsOf(policy: PolicyDefinition, rule?: string): Component[] {
  const isIt = (name: string): boolean => rule === undefined || name === rule;
  if (deletesOnSchedule(policy.policyKind)) return ['cleanup-controller'];
  const components = {
    'admission-controller': isAdmitted(policy),
    [BACKGROUND]: backgroundRulesOf(policy).some((backgroundRule) => isIt(backgroundRule.rule)),
    'reports-controller': isScanned(policy) && policy.rules.some(({ name, reported }) => reported && isIt(name)),
  };
  return Object.entries(components).flatMap(([component, does]) => (does ? [component as Component] : []));
}

function needsOf(policy: PolicyDefinition, catalog: Catalog): Need[] {
  const { spec, policyKind, rules } = policy;
  const policyNamespace = policy.namespace || undefined;
  const written =
    policyKind.family === 'classic' ? settingsOf(spec).rules : policyKind.family === 'Cleanup' ? [spec] : [];
  const listed = deletesOnSchedule(policyKind) ? typesListedBy(policy, catalog).types : [];
  const scanned = isScanned(policy) ? rules.flatMap(({ reported, selectors }) => (reported ? selectors : [])) : [];
  return [
    ...listed.flatMap((type) => by('cleanup-controller', 'delete', on(type, ['list', 'delete'], policyNamespace))),
    ...typesNamedBy(scanned, catalog)
      .filter((type) => supports(type, 'watch') && type.resource !== 'events')
      .flatMap((type) => by('reports-controller', 'report', on(type, ['get', 'list', 'watch']))),
    ...written.flatMap((rule) =>
      evaluatorsOf(policy, textAt(rule, 'name')).flatMap((component) =>
        by(component, 'read', contextReads(rule, catalog, policyNamespace)),
      ),
    ),
    ...backgroundRulesOf(policy).flatMap((backgroundRule) => {
      const rule = written.find(({ name }) => name === backgroundRule.rule);
      const named = new Set(typesNamedBy(backgroundRule.selectors, catalog).map(resourceName));
      // Kyverno finds a generate rule's trigger by its uid, in a list.
      const triggers = backgroundRule.generates ? triggerTypesOf(backgroundRule, catalog).types : [];
      return [
        ...(rule
          ? classicWrites(rule, backgroundRule, catalog, policyNamespace)
          : celWrites(spec, backgroundRule, catalog, policyNamespace)),
        ...triggers
          .filter((type) => named.has(resourceName(type)))
          .flatMap((type) => by(BACKGROUND, 'generate', on(type, ['list'], policyNamespace))),
      ];
    }),
  ];
}

/** What a policy needs, as far as its text spells the types out. */
export const policyNeeds = memoized((catalog: Catalog) =>
  memoized((policy: PolicyDefinition) => needsOf(policy, catalog)),
);

/** The names of the global context entries that a policy reads. */
export const entriesReadBy = memoized(({ spec }: PolicyDefinition): ReadonlySet<string> => {
  const referred = [spec, ...settingsOf(spec).rules]
    .flatMap(contextOf)
    .map((entry) => textAt(entry, 'globalReference', 'name'));
  const called = JSON.stringify(spec).matchAll(/globalContext\.get\(\s*\\?["']([\w.-]+)/gi);
  // A reference may end in the name of a projection.
  const names = referred.flatMap((name) => [name, name.replace(/\.[^.]*$/, '')]);
  return new Set([...names, ...Array.from(called, ([, name = '']) => name)]);
});

export function entryNeeds({ source }: EntryDefinition, component: Component, catalog: Catalog): Need[] {
  if (source?.kind === 'resource')
    return by(component, 'read', on(catalog.find(source), ['list', 'watch'], source.namespace));
  return source?.urlPath && source.method === 'GET' ? by(component, 'read', readOfPath(source.urlPath, catalog)) : [];
}
