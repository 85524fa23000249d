import { until } from '../../conformance/steps.js';
import { celPolicy, configMap, namespace, policy, rule, validateRule } from '../support/objects.js';
import { aggregate, applyPolicy } from './support.js';

export const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
export const TYPES = ['generate', 'mutate', 'cel-generate', 'cel-mutate'];
export const NAMESPACE = 'work';

const onConfigMap = (name) => ({ any: [{ resources: { kinds: ['ConfigMap'], names: [name] } }] });
const celOnConfigMap = (name) => [{ name: 'trigger', expression: `object.metadata.name == "${name}"` }];
export const outputOf = (name, kind = 'ConfigMap') => ({ ...configMap(`${name}-out`, { namespace: NAMESPACE }), kind });

/** Each acts on the ConfigMap of its own name, and gives the object NAME-out the label `written`. */
const POLICIES = {
  generate: (name, kind, cloned) =>
    policy(name, [
      {
        name: 'r',
        match: onConfigMap(name),
        generate: {
          apiVersion: 'v1',
          kind,
          name: `${name}-out`,
          namespace: NAMESPACE,
          ...(cloned
            ? { clone: { namespace: NAMESPACE, name: 'absent' } }
            : { data: { metadata: { labels: { written: '{{ request.object.data.word }}' } } } }),
        },
      },
    ]),
  mutate: (name, kind) =>
    policy(name, [
      {
        name: 'r',
        match: onConfigMap(name),
        mutate: {
          targets: [{ apiVersion: 'v1', kind, name: `${name}-out`, namespace: NAMESPACE }],
          patchStrategicMerge: { metadata: { labels: { written: '{{ request.object.data.word }}' } } },
        },
      },
    ]),
  'cel-generate': (name, kind, cloned) =>
    celPolicy('GeneratingPolicy', name, ['configmaps'], {
      matchConditions: celOnConfigMap(name),
      generate: [
        {
          expression: `generator.apply("${NAMESPACE}", [${
            cloned
              ? `resource.get("v1", "configmaps", "${NAMESPACE}", "absent")`
              : `dyn({"apiVersion": dyn("v1"), "kind": dyn("${kind}"), "metadata": dyn({"name": dyn("${name}-out"), "labels": dyn({"written": object.data.word})})})`
          }])`,
        },
      ],
    }),
  'cel-mutate'(name, kind) {
    const rules = (resource, resourceName) => [
      {
        apiGroups: [''],
        apiVersions: ['v1'],
        operations: ['CREATE'],
        resources: [resource],
        resourceNames: [resourceName],
      },
    ];
    return celPolicy('MutatingPolicy', name, [], {
      evaluation: { mutateExisting: { enabled: true } },
      matchConstraints: { resourceRules: rules('configmaps', name) },
      targetMatchConstraints: { resourceRules: rules(`${kind.toLowerCase()}s`, `${name}-out`) },
      mutations: [
        {
          patchType: 'ApplyConfiguration',
          applyConfiguration: { expression: 'Object{metadata: Object.metadata{labels: {"written": "hello"}}}' },
        },
      ],
    });
  },
};

/** For each fault, the types of request that are given it. */
const FAULTS = {
  none: TYPES,
  forbidden: TYPES,
  denied: TYPES,
  'no-source': ['generate', 'cel-generate'],
  'no-trigger': TYPES,
};

export const WORK = Object.entries(FAULTS).flatMap(([fault, types]) =>
  types.map((type) => ({ name: `${type}-${fault}`, type, fault })),
);

function causeOf({ type, fault }) {
  const generates = type.endsWith('generate');
  const account = 'system:serviceaccount:kyverno:kyverno-background-controller';
  return {
    none: { type: 'FINISHED' },
    forbidden: {
      type: 'MISSING_PERMISSION',
      permission: { account, verb: generates ? 'create' : 'update', resource: 'secrets' },
    },
    denied: { type: 'ADMISSION_DENIED' },
    // For a CEL policy Kyverno's message says only "no such overload".
    'no-source': { type: type === 'generate' ? 'MISSING_SOURCE' : 'OTHER_FAILURE' },
    // Kyverno completes a mutation whose trigger is gone.
    'no-trigger': { type: generates ? 'MISSING_TRIGGER' : 'FINISHED' },
  }[fault];
}

/** By name: the cause that each request should show once Kyverno is done with it. */
export const CAUSES = Object.fromEntries(WORK.map((work) => [work.name, causeOf(work)]));

export const requestsOf = async ({ admin }, name) =>
  (await admin.get(REQUESTS)).items.filter(({ spec }) => spec.policy === name);

/**
 * Has Kyverno's webhook file a request for each of `WORK`, on a cluster whose background controller is at zero. Each gets
 * a finalizer, since Kyverno deletes a request within a second of finishing it or giving it up.
 */
export async function fileRequests(cluster) {
  await cluster.apply(namespace(NAMESPACE));
  await aggregate(cluster, 'secrets', [rule(['*'], ['secrets'])]);
  const unwritten = { failureAction: 'Enforce', pattern: { metadata: { '=(labels)': { 'X(written)': 'null' } } } };
  const refusal = { ...validateRule('r', [], unwritten), match: onConfigMap('*-denied-out') };
  await applyPolicy(cluster, policy('refuse-output', [refusal], { background: false }));
  for (const { name, type, fault } of WORK) {
    const kind = fault === 'forbidden' ? 'Secret' : 'ConfigMap';
    if (type.endsWith('mutate')) await cluster.apply(outputOf(name, kind));
    await applyPolicy(cluster, POLICIES[type](name, kind, fault === 'no-source'));
  }
  // Kyverno accepts only a policy whose rights it has, so they are taken away afterwards.
  await aggregate(cluster, 'secrets', [rule(['get', 'list', 'watch'], ['secrets'])]);
  for (const { name, fault } of WORK) {
    const trigger = await cluster.apply(configMap(name, { namespace: NAMESPACE, data: { word: 'hello' } }));
    const isPending = async () => (await requestsOf(cluster, name))[0]?.status?.state === 'Pending';
    await until(isPending, `no request was filed for ${name}`);
    const [{ metadata }] = await requestsOf(cluster, name);
    await cluster.admin.patch(`${REQUESTS}/${metadata.name}`, { metadata: { finalizers: ['test.example/keep'] } });
    if (fault === 'no-trigger') await cluster.delete(trigger);
  }
}

/**
 * Starts the background controller, and resolves once it has finished or given up each request. As it starts, it can complete a
 * MutatingPolicy's request without trying the write, so those have no status until the others are done.
 */
export async function processRequests(cluster) {
  const requests = async () => (await cluster.admin.get(REQUESTS)).items;
  const setStatus = ({ metadata }, status) => cluster.admin.patch(`${REQUESTS}/${metadata.name}/status`, { status });
  const untilDone = (counts) =>
    until(
      async () => (await requests()).filter(counts).every(({ metadata }) => metadata.deletionTimestamp),
      'Kyverno did not finish the requests',
      120_000,
    );
  const late = (await requests()).filter(({ spec }) => spec.requestType === 'cel-mutate');
  for (const request of late) await setStatus(request, null);
  await cluster.kyverno.background.scale(1);
  await untilDone(({ status }) => status);
  for (const request of late) await setStatus(request, request.status);
  await untilDone(() => true);
}
