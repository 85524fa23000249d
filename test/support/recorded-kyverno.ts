import { readFileSync } from 'node:fs';
import { lease, namespace, rule } from './objects.js';

const RBAC = 'rbac.authorization.k8s.io';
const CONTROLLERS = ['admission', 'background', 'cleanup', 'reports'];

/** Objects that a real Kyverno stored, fit to be created again. */
export const recorded = (name) =>
  JSON.parse(readFileSync(new URL(`../fixtures/kyverno/${name}.json`, import.meta.url), 'utf8')).map((object) => {
    const { name, namespace, labels, annotations } = object.metadata;
    return { ...object, metadata: { name, namespace, labels, annotations }, status: undefined };
  });

export const leaseOf = (controller, options = {}) =>
  lease(controller === 'admission' ? 'kyverno' : `kyverno-${controller}-controller`, options);

export const deploymentOf = (controller) =>
  recorded('deployments')
    .filter(({ metadata }) => metadata.name === `kyverno-${controller}-controller`)
    .map(({ spec, ...object }) => {
      const { labels } = object.metadata;
      const selector = { matchLabels: labels };
      return { ...object, spec: { replicas: 1, selector, template: { ...spec.template, metadata: { labels } } } };
    })[0];

/** No Kyverno answers them, so a condition keeps the API server from calling. */
export const webhookConfigurations = (clientConfig = (recordedConfig) => recordedConfig) =>
  recorded('webhook-configurations').map((object) => ({
    ...object,
    webhooks: object.webhooks?.map((webhook) => ({
      ...webhook,
      clientConfig: clientConfig(webhook.clientConfig, object.metadata.name),
      matchConditions: [{ name: 'never', expression: 'false' }],
    })),
  }));

function rightsOf(controller) {
  const name = `kyverno-${controller}-controller`;
  const labels = { [`rbac.kyverno.io/aggregate-to-${controller}-controller`]: 'true' };
  const writes = controller === 'background' ? ['create', 'update', 'delete'] : [];
  const object = (kind, suffix, rest) => ({
    apiVersion: `${RBAC}/v1`,
    kind,
    ...rest,
    metadata: { name: name + suffix, ...rest.metadata },
  });
  return [
    object('ClusterRole', '', { aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] } }),
    object('ClusterRole', ':core', {
      metadata: { labels },
      rules: [
        rule(['get', 'list', 'watch'], ['namespaces']),
        rule(['get', 'list', 'watch', ...writes], ['configmaps']),
      ],
    }),
    object('ClusterRoleBinding', '', {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: 'kyverno' }],
    }),
  ];
}

/** What a healthy Kyverno leaves in a cluster, with no Kyverno running. Its accounts may read Namespaces and ConfigMaps. */
export const recordedInstallation = () => [
  namespace('kyverno'),
  ...recorded('config'),
  ...webhookConfigurations(),
  ...CONTROLLERS.flatMap((controller) => [deploymentOf(controller), leaseOf(controller), ...rightsOf(controller)]),
];

/** A recorded `PolicyError` Event, as if it had just happened to this policy. */
export function policyError(recordedFor, { kind, metadata }, changes = {}) {
  const event = recorded('events').find(
    ({ reason, regarding }) => reason === 'PolicyError' && regarding.name === recordedFor,
  );
  return {
    ...event,
    metadata: { name: `${metadata.name}.${Date.now()}`, namespace: metadata.namespace ?? 'default' },
    eventTime: new Date().toISOString().replace('Z', '000Z'),
    regarding: { ...event.regarding, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid },
    ...changes,
  };
}
