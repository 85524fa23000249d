import { celPolicy, policy } from './objects.js';

const NAME = '{{ request.object.metadata.name }}';

/** ConfigMaps in one namespace with the label `trigger: yes`. */
export const triggersIn = (namespace, more = {}) => ({
  any: [
    {
      resources: {
        kinds: ['ConfigMap'],
        namespaces: [namespace],
        selector: { matchLabels: { trigger: 'yes' } },
        ...more,
      },
    },
  ],
});

/** Makes the ConfigMap `POLICY-TRIGGER`, with the trigger's `value` and the policy's `edition`. */
export const copying = (name, namespace, { edition = '1', rule = {}, ...generate } = {}) =>
  policy(name, [
    {
      name: 'r',
      match: triggersIn(namespace),
      generate: {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        name: `${name}-${NAME}`,
        namespace,
        ...(!generate.clone && { data: { data: { value: '{{ request.object.data.value }}', edition } } }),
        ...generate,
      },
      ...rule,
    },
  ]);

/** The same in CEL, synchronised and for existing triggers too. */
export function celCopying(name, namespace, { edition = '1' } = {}) {
  const output = `{"apiVersion": dyn("v1"), "kind": dyn("ConfigMap"), "metadata": dyn({"name": "${name}-" + object.metadata.name}), "data": dyn({"value": object.data.value, "edition": "${edition}"})}`;
  const object = celPolicy('GeneratingPolicy', name, ['configmaps'], {
    evaluation: { synchronize: { enabled: true }, generateExisting: { enabled: true } },
    matchConditions: [{ name: 'here', expression: `object.metadata.namespace == "${namespace}"` }],
    generate: [{ expression: `generator.apply("${namespace}", [dyn(${output})])` }],
  });
  object.spec.matchConstraints.resourceRules[0].operations.push('UPDATE');
  object.spec.matchConstraints.objectSelector = { matchLabels: { trigger: 'yes' } };
  return object;
}

/** Appends each trigger's name to the ConfigMap `log`, so that a second application shows. */
export const logging = (name, namespace, operations) =>
  policy(name, [
    {
      name: 'r',
      match: triggersIn(namespace, { operations }),
      mutate: {
        targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: 'log' }],
        patchStrategicMerge: { data: { [name]: `{{ @ }} ${NAME}` } },
      },
    },
  ]);

/** Sets the trigger's own `value`, whoever changed it. */
export const insisting = (name, namespace, value) =>
  policy(name, [
    {
      name: 'r',
      match: triggersIn(namespace),
      skipBackgroundRequests: false,
      preconditions: { all: [{ key: '{{ request.object.data.value }}', operator: 'NotEquals', value }] },
      mutate: {
        targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: NAME }],
        patchStrategicMerge: { data: { value } },
      },
    },
  ]);
