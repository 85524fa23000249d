import { randomUUID } from 'node:crypto';
import { memoryReader } from '../../conformance/memory-reader.js';
import { Evaluator } from '../../src/engine/cel/evaluator.js';
import { Scope } from '../../src/engine/classic/scope.js';
import { Budget } from '../../src/engine/limits.js';
import { planRequest } from '../../src/engine/plan/plan-request.js';
import { readRequest } from '../../src/engine/plan/request.js';
import { referenceTo } from '../../src/engine/trigger.js';
import { Catalog } from '../../src/kube/discovery/catalog.js';

const type = (kind, resource, namespaced, group = '') => ({
  ...{ group, version: 'v1', kind, resource, namespaced },
  ...{ verbs: ['create', 'delete', 'get', 'list', 'update'], subresources: [] },
});

export const catalog = new Catalog([
  type('Namespace', 'namespaces', false),
  type('ConfigMap', 'configmaps', true),
  type('Secret', 'secrets', true),
  type('Pod', 'pods', true),
  type('GeneratingPolicy', 'generatingpolicies', false, 'policies.kyverno.io'),
  type('NamespacedGeneratingPolicy', 'namespacedgeneratingpolicies', true, 'policies.kyverno.io'),
]);

/** `name` is `namespace/name` for a namespaced object. */
export function object(kind, name, { labels = undefined, ...rest } = {}) {
  const [last, namespace] = name.split('/').reverse();
  const metadata = {
    name: last,
    uid: randomUUID(),
    resourceVersion: '1',
    ...(namespace && { namespace }),
    ...(labels && { labels }),
  };
  return { apiVersion: 'v1', kind, metadata, ...rest };
}

export function classicPolicy(rule, namespace?) {
  const match = { any: [{ resources: { kinds: ['*'] } }] };
  const kind = namespace ? 'Policy' : 'ClusterPolicy';
  return {
    apiVersion: 'kyverno.io/v1',
    kind,
    metadata: { name: 'p', namespace },
    spec: { rules: [{ name: 'r', match, ...rule }] },
  };
}

export const resourceRules = (resource) => [
  { apiGroups: [''], apiVersions: ['v1'], operations: ['*'], resources: [resource] },
];

export function celPolicy(family, spec, namespace?) {
  return {
    apiVersion: 'policies.kyverno.io/v1',
    kind: `${namespace ? 'Namespaced' : ''}${family}Policy`,
    metadata: { name: 'p', namespace },
    spec: { matchConstraints: { resourceRules: resourceRules('*') }, ...spec },
  };
}

export function request(requestType, trigger, { entry = {}, status = {}, ...spec } = {}) {
  const resource = referenceTo(trigger);
  const ruleContext = [{ rule: 'r', trigger: resource, ...entry }];
  return {
    metadata: { uid: randomUUID() },
    spec: { requestType, policy: 'p', rule: 'r', resource, ruleContext, ...spec },
    status,
  };
}

/** A cluster in memory, which can take a plan's writes. */
export function world(objects, overrides = {}) {
  const reader = memoryReader(catalog, objects, overrides);
  const plan = (updateRequest, policy) => planRequest(readRequest(updateRequest), policy, reader);
  return {
    plan,
    find: (name) => objects.find(({ metadata }) => metadata.name === name),
    async process(updateRequest, policy) {
      const result = await plan(updateRequest, policy);
      for (const write of result.writes) {
        if (write.before) objects.splice(objects.indexOf(write.before), 1);
        if (write.object) objects.push({ ...write.object, metadata: { uid: randomUUID(), ...write.object.metadata } });
      }
      return result;
    },
  };
}

export const summary = ({ writes }) =>
  writes.map((write) => `${write.action} ${(write.before ?? write.object).metadata.name}`);
export const messages = ({ failures }) => failures.map((failure) => failure.message).join('\n');

function environment(objects = [], overrides = {}) {
  return { reader: memoryReader(catalog, objects, overrides), policyNamespace: '', budget: new Budget() };
}

export const scopeOf = (data, objects?, overrides?) => new Scope(environment(objects, overrides), data);
export const evaluatorOf = (bindings = {}, objects?, overrides?) =>
  new Evaluator(environment(objects, overrides), bindings);
