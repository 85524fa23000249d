import { celPolicy, policy, request } from './objects.js';

export const reference = ({ apiVersion, kind, metadata: { name, namespace, uid } }) => ({
  apiVersion,
  kind,
  name,
  namespace,
  uid,
});

const onNamespaces = { any: [{ resources: { kinds: ['Namespace'] } }] };
const inTrigger = '{{ request.object.metadata.name }}';

/** Makes a ConfigMap of its own name in each trigger namespace. */
export const generating = (name, { generate = {}, ...rule } = {}) =>
  policy(name, [
    {
      name: 'r',
      match: onNamespaces,
      generate: {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        name,
        namespace: inTrigger,
        data: { data: { for: inTrigger } },
        ...generate,
      },
      ...rule,
    },
  ]);

export const celGenerating = (name) =>
  celPolicy('GeneratingPolicy', name, ['namespaces'], {
    generate: [
      {
        expression: `generator.apply(object.metadata.name, [dyn({"apiVersion": dyn("v1"), "kind": dyn("ConfigMap"), "metadata": dyn({"name": "${name}"}), "data": dyn({"for": object.metadata.name})})])`,
      },
    ],
  });

/** These two append a finalizer to the ConfigMaps in the namespace of their own name, so applying one twice shows. */
export const mutating = (name) =>
  policy(name, [
    {
      name: 'r',
      match: onNamespaces,
      mutate: {
        targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: name }],
        patchesJson6902: JSON.stringify([{ op: 'add', path: '/metadata/finalizers/-', value: 'test.example/added' }]),
      },
    },
  ]);

export function celMutating(name) {
  const object = celPolicy('MutatingPolicy', name, ['configmaps'], {
    evaluation: { mutateExisting: { enabled: true } },
    mutations: [
      {
        patchType: 'JSONPatch',
        jsonPatch: {
          expression: '[JSONPatch{op: "add", path: "/metadata/finalizers/-", value: "test.example/added"}]',
        },
      },
    ],
  });
  object.spec.matchConstraints.namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': name } };
  return object;
}

/** A Pending request as Kyverno files it. */
export function filed(name, requestType, policyKey, triggers, { entry = {}, status = {}, ...spec } = {}) {
  const rule = requestType.startsWith('cel') ? '' : 'r';
  const work = requestType.endsWith('generate')
    ? {
        ruleContext: triggers.map((trigger) => ({
          rule,
          trigger: reference(trigger),
          deleteDownstream: false,
          ...entry,
        })),
      }
    : { rule, resource: triggers[0] ? reference(triggers[0]) : {} };
  return request(name, { requestType, policy: policyKey, ...work, ...spec }, { state: 'Pending', ...status });
}
