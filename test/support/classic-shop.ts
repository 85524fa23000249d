import { configMap, pod, policy } from './objects.js';

/* Twenty-five classic policies of every sort, about the namespace `shop`, with an object that each validating one denies. */

const inShop = (kinds, more = {}) => ({ any: [{ resources: { kinds, namespaces: ['shop'], ...more } }] });
const WRITES = { operations: ['CREATE', 'UPDATE'] };
export const condition = (key, operator, value) => ({ key, operator, value });
export const deny = (...all) => ({ deny: { conditions: { all } } });
const one = (name, match, body, spec = {}) => policy(name, [{ name: 'main', match, ...body }], spec);
const enforcing = (name, kinds, validate, more = {}) =>
  one(name, inShop(kinds, WRITES), {
    validate: { failureAction: 'Enforce', message: `${name} says no`, ...validate },
    ...more,
  });

export const goodMap = (name, { labels = {}, data = { a: 'b' }, ...metadata } = {}) =>
  configMap(name, { namespace: 'shop', labels: { team: 'sales', ...labels }, data, ...metadata });

export function goodPod(name, container = {}, spec = {}) {
  const { metadata, spec: usual, ...rest } = pod(name, 'shop');
  const containers = [{ ...usual.containers[0], resources: { limits: { memory: '64Mi' } }, ...container }];
  return { ...rest, metadata, spec: { containers, ...spec } };
}

const controllerOf = (kind, apiVersion, { metadata, spec }, selector) => ({
  apiVersion,
  kind,
  metadata,
  spec: { selector, template: { metadata: { labels: { app: 'a' } }, spec } },
});

const everyContainer = 'request.object.spec.[ephemeralContainers, initContainers, containers][]';

/** Each with the objects that it alone denies. */
export const VALIDATING = [
  [
    enforcing('team', ['ConfigMap'], { pattern: { metadata: { labels: { team: '?*' } } } }),
    configMap('bad', { namespace: 'shop' }),
  ],
  [
    enforcing('tier', ['ConfigMap'], { pattern: { metadata: { '=(labels)': { '=(tier)': 'gold | silver' } } } }),
    goodMap('bad', { labels: { tier: 'tin' } }),
  ],
  [
    enforcing('no-debug', ['ConfigMap'], { pattern: { '=(data)': { 'X(debug)': 'null' } } }),
    goodMap('bad', { data: { debug: '1' } }),
  ],
  [
    enforcing(
      'few-keys',
      ['ConfigMap'],
      deny(condition('{{ length(keys(request.object.data || `{}`)) }}', 'GreaterThan', 3)),
    ),
    goodMap('bad', { data: { a: '', b: '', c: '', d: '' } }),
  ],
  [
    enforcing(
      'known-region',
      ['ConfigMap'],
      deny(condition("{{ request.object.metadata.labels.region || 'eu' }}", 'AnyNotIn', '{{ settings.data.regions }}')),
      {
        context: [{ name: 'settings', configMap: { name: 'settings', namespace: 'platform' } }],
      },
    ),
    goodMap('bad', { labels: { region: 'moon' } }),
  ],
  [
    enforcing(
      'taken-names',
      ['ConfigMap'],
      deny(condition('{{ request.object.metadata.name }}', 'AnyIn', '{{ accounts }}')),
      {
        context: [
          {
            name: 'accounts',
            apiCall: {
              urlPath: '/api/v1/namespaces/{{ request.namespace }}/serviceaccounts',
              jmesPath: 'items[].metadata.name',
            },
          },
        ],
      },
    ),
    goodMap('default'),
  ],
  [
    enforcing(
      'owner-of-prod',
      ['ConfigMap'],
      { pattern: { metadata: { annotations: { owner: '*@*' } } } },
      {
        preconditions: { all: [condition("{{ request.object.metadata.labels.stage || '' }}", 'Equals', 'prod*')] },
      },
    ),
    goodMap('bad', { labels: { stage: 'production' } }),
  ],
  [
    enforcing('short-names', ['ConfigMap'], {
      cel: { expressions: [{ expression: 'size(object.metadata.name) < 40' }] },
    }),
    goodMap('x'.repeat(41)),
  ],
  [
    one(
      'own',
      { any: [{ resources: { kinds: ['ConfigMap'] } }] },
      { validate: { failureAction: 'Enforce', pattern: { metadata: { name: '!private-*' } } } },
      { namespace: 'shop' },
    ),
    goodMap('private-bad'),
  ],
  [
    enforcing('pinned', ['Pod'], { foreach: [{ list: everyContainer, pattern: { image: '*:* & !*:latest' } }] }),
    goodPod('bad', { image: 'registry.example/main:latest' }),
    controllerOf('Deployment', 'apps/v1', goodPod('bad', { image: 'registry.example/main' }), {
      matchLabels: { app: 'a' },
    }),
    controllerOf('ReplicationController', 'v1', goodPod('bad', { image: 'registry.example/main' }), { app: 'a' }),
  ],
  [
    enforcing(
      'registry',
      ['Pod'],
      deny(condition('{{ images.containers.*.registry }}', 'AnyNotIn', ['registry.example'])),
    ),
    goodPod('bad', { image: 'main:1' }),
  ],
  [
    enforcing('memory', ['Pod'], {
      pattern: { spec: { containers: [{ resources: { limits: { memory: '<=1Gi' } } }] } },
    }),
    goodPod('bad', { resources: { limits: { memory: '1100M' } } }),
  ],
  [
    enforcing(
      'capabilities',
      ['Pod'],
      deny(condition(`{{ ${everyContainer}.securityContext.capabilities.add[] }}`, 'AnyNotIn', ['CHOWN'])),
    ),
    goodPod('bad', { securityContext: { capabilities: { add: ['CHOWN', 'SYS_ADMIN'] } } }),
  ],
  [
    enforcing('host', ['Pod'], {
      anyPattern: [{ spec: { '=(hostNetwork)': false } }, { spec: { priorityClassName: 'system-*' } }],
    }),
    goodPod('bad', {}, { hostNetwork: true }),
  ],
  [
    enforcing('debug-env', ['Pod'], {
      pattern: { spec: { containers: [{ '=(env)': [{ '(name)': 'DEBUG', value: '!true' }] }] } },
    }),
    goodPod('bad', { env: [{ name: 'DEBUG', value: 'true' }] }),
  ],
];

/** It names no operations, so it also denies a deletion. */
export const LOCKED = one('locked', inShop(['ConfigMap']), {
  validate: {
    failureAction: 'Enforce',
    ...deny(condition("{{ request.object.metadata.labels.locked || '' }}", 'Equals', 'yes')),
  },
});

export const EXCEPTION = {
  apiVersion: 'kyverno.io/v2',
  kind: 'PolicyException',
  metadata: { name: 'legacy', namespace: 'platform' },
  spec: {
    exceptions: [{ policyName: 'team', ruleNames: ['main'] }],
    match: inShop(['ConfigMap'], { names: ['legacy-*'] }),
  },
};

const onTenant = { any: [{ resources: { kinds: ['Namespace'], names: ['tenant-*'] } }] };
const inTenant = { apiVersion: 'v1', kind: 'ConfigMap', namespace: '{{ request.object.metadata.name }}' };

export const OTHERS = [
  one('advice', inShop(['ConfigMap']), { validate: { pattern: { metadata: { annotations: { purpose: '?*' } } } } }),
  one('stamp', inShop(['ConfigMap']), {
    mutate: { patchStrategicMerge: { metadata: { annotations: { '+(stamped)': 'yes' } } } },
  }),
  one('proxy', inShop(['Pod']), {
    mutate: {
      patchStrategicMerge: { spec: { containers: [{ '(name)': '*', env: [{ name: 'PROXY', value: 'gate:3128' }] }] } },
    },
  }),
  one('pull', inShop(['Pod'], { operations: ['CREATE'] }), {
    mutate: {
      foreach: [
        {
          list: 'request.object.spec.containers',
          patchesJson6902: '- { op: add, path: "/spec/containers/{{ elementIndex }}/imagePullPolicy", value: Always }',
        },
      ],
    },
  }),
  one(
    'ledger',
    { any: [{ resources: { kinds: ['ConfigMap'], namespaces: ['platform'], names: ['release'] } }] },
    {
      mutate: {
        targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'platform', name: 'ledger' }],
        patchStrategicMerge: { data: { last: '{{ request.object.data.version }}' } },
      },
    },
  ),
  one('welcome', onTenant, {
    generate: {
      ...inTenant,
      name: 'welcome',
      synchronize: true,
      data: { data: { to: '{{ request.object.metadata.name }}' } },
    },
  }),
  one('copy', onTenant, {
    generate: { ...inTenant, name: 'settings', synchronize: true, clone: { namespace: 'platform', name: 'settings' } },
  }),
  one('notes', onTenant, { generate: { ...inTenant, name: 'notes', data: { data: { text: 'yours to edit' } } } }),
  {
    apiVersion: 'kyverno.io/v2',
    kind: 'ClusterCleanupPolicy',
    metadata: { name: 'sweep' },
    spec: {
      schedule: '* * * * *',
      match: inShop(['ConfigMap']),
      conditions: { all: [condition("{{ target.metadata.labels.scrap || '' }}", 'Equals', 'yes')] },
    },
  },
];

export const SHOP_POLICIES = [...VALIDATING.map(([each]) => each), LOCKED, ...OTHERS];

/** What the policies read and change. */
export const SHOP_CONTEXT = [
  configMap('settings', { namespace: 'platform', data: { regions: '["eu", "us"]' } }),
  configMap('ledger', { namespace: 'platform', data: { last: '0' } }),
  ...['default', 'other'].map((name) => ({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name, namespace: 'shop' },
  })),
];
