export const TTL = 'cleanup.kyverno.io/ttl';

export const rule = (verbs, resources, group = '') => ({ verbs, resources, apiGroups: [group] });

export const namespace = (name, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

export const configMap = (name, { namespace = 'default', labels = undefined, data = undefined, ...metadata } = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace, labels, ...metadata },
  data,
});

export const expiring = (name, ttl, options = {}) => configMap(name, { labels: { [TTL]: ttl }, ...options });

export const pod = (name, namespace = 'default') => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace },
  spec: { containers: [{ name: 'main', image: 'registry.example/main:1' }] },
});

export const validateRule = (name, kinds, validate = {}) => ({
  name,
  match: { any: [{ resources: { kinds } }] },
  validate: { pattern: { metadata: { name: '?*' } }, ...validate },
});

export const policy = (
  name,
  rules,
  { namespace = undefined, labels = undefined, annotations = undefined, status = undefined, ...spec } = {},
) => ({
  apiVersion: 'kyverno.io/v1',
  kind: namespace ? 'Policy' : 'ClusterPolicy',
  metadata: { name, namespace, labels, annotations },
  spec: { rules, ...spec },
  status,
});

/** A policy that makes kygraph hash these kinds, and no others. */
export const hashing = (name, ...kinds) =>
  policy(name, [validateRule('check', kinds)], {
    annotations: { 'pod-policies.kyverno.io/autogen-controllers': 'none' },
  });

export const celPolicy = (kind, name, resources, { group = '', ...spec } = {}) => ({
  apiVersion: 'policies.kyverno.io/v1',
  kind,
  metadata: { name, namespace: kind.startsWith('Namespaced') ? 'default' : undefined },
  spec: {
    matchConstraints: {
      resourceRules: [{ apiGroups: [group], apiVersions: ['v1'], operations: ['CREATE'], resources }],
    },
    ...spec,
  },
});

export const entry = (name, spec) => ({
  apiVersion: 'kyverno.io/v2',
  kind: 'GlobalContextEntry',
  metadata: { name },
  spec,
});

export const request = (name, spec = {}, status = undefined) => ({
  apiVersion: 'kyverno.io/v2',
  kind: 'UpdateRequest',
  metadata: { name, namespace: 'kyverno' },
  spec: {
    requestType: 'mutate',
    policy: 'some-policy',
    rule: '',
    resource: {},
    deleteDownstream: false,
    context: {},
    ...spec,
  },
  status,
});

export const lease = (name, { seconds = 3600, renewed = Date.now(), holder = 'kyverno-pod' } = {}) => ({
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  metadata: { name, namespace: 'kyverno' },
  spec: {
    holderIdentity: holder,
    leaseDurationSeconds: seconds,
    renewTime: new Date(renewed).toISOString().replace('Z', '000Z'),
  },
});

export const crd = (kind, versions = ['v1'], group = 'test.example') => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: versions.map((name, index) => ({
      name,
      served: true,
      storage: index === 0,
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    })),
  },
});

export const custom = (kind, name, spec = {}, labels = undefined) => ({
  apiVersion: 'test.example/v1',
  kind,
  metadata: { name, namespace: 'default', labels },
  spec,
});
