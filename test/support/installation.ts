import { configMap } from './objects.js';

/** The Deployment of one of Kyverno's controllers, with as much as kygraph reads of it. It starts no Pod. */
export function kyvernoDeployment(
  controller,
  { namespace = 'kyverno', release = 'kyverno', args = [], env = {}, replicas = 1 } = {},
) {
  const name = `kyverno-${controller}-controller`;
  const labels = { 'app.kubernetes.io/component': `${controller}-controller`, 'app.kubernetes.io/part-of': release };
  const variables = Object.entries({ INIT_CONFIG: release, ...env }).map(([name, value]) => ({ name, value }));
  const container = { name: 'controller', image: 'registry.example/kyverno:v1.19.1', args, env: variables };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { serviceAccountName: name, containers: [container] } },
    },
  };
}

export const kyvernoConfig = (data, { namespace = 'kyverno', release = 'kyverno' } = {}) =>
  configMap(release, { namespace, data });

export const exceptionsIn = (namespace) => ['--enablePolicyException=true', `--exceptionNamespace=${namespace}`];
