import { celPolicy, policy, validateRule } from './objects.js';
import * as ops from './operations.generated.js';

export const NO_AUTOGEN = { 'pod-policies.kyverno.io/autogen-controllers': 'none' };

export const labelled = (object, labels) => ({ ...object, metadata: { ...object.metadata, labels } });

/** A classic policy that wants a label. */
export const needsLabel = (name, kinds, label, { action = 'Audit', ...options } = {}) =>
  policy(
    name,
    [
      validateRule('label', kinds, {
        failureAction: action,
        message: `It needs ${label}`,
        pattern: { metadata: { labels: { [label]: '?*' } } },
      }),
    ],
    options,
  );

export const validating = (name, resources, expression, { kind = 'ValidatingPolicy', ...spec } = {}) =>
  celPolicy(kind, name, resources, {
    validationActions: ['Audit'],
    validations: [{ expression, message: `${name} fails` }],
    ...spec,
  });

export const classicException = (name, policyName, resources, namespace = 'default') => ({
  apiVersion: 'kyverno.io/v2',
  kind: 'PolicyException',
  metadata: { name, namespace },
  spec: { exceptions: [{ policyName, ruleNames: ['*'] }], match: { any: [{ resources }] } },
});

export const celException = (name, policyName, expression, more = {}) => ({
  apiVersion: 'policies.kyverno.io/v1',
  kind: 'PolicyException',
  metadata: { name, namespace: 'default' },
  spec: {
    policyRefs: [{ name: policyName, kind: 'ValidatingPolicy' }],
    matchConditions: [{ name: 'it', expression }],
    ...more,
  },
});

/** `name outcome`, once they are synced. */
export async function outcomesIn(client, filter) {
  const { synced, nodes } = await client.field(ops.ResultsDocument, { filter });
  return synced && nodes.map(({ resource, outcome }) => `${resource.name} ${outcome}`);
}
