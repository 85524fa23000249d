import { hashObject } from '../src/controllers/resource-hash/hash.js';
import { inParallel } from '../test/support/cluster.js';
import { hashing } from '../test/support/objects.js';

export const NAMESPACES = 100;

/** A Pod as a Deployment would make it: about 4 KB once the server has added defaults and managed fields. */
export function podNumbered(index) {
  const app = `service-${index % 500}`;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${app}-7d9c6b5f4-${index.toString(36).padStart(5, '0')}`,
      namespace: `team-${index % NAMESPACES}`,
      labels: { app, 'pod-template-hash': '7d9c6b5f4', tier: 'backend', version: `1.${index % 20}.0` },
      annotations: {
        'prometheus.io/scrape': 'true',
        'prometheus.io/port': '9090',
        'checksum/config': `${index}`.padStart(64, 'c'),
      },
    },
    spec: {
      nodeName: `node-${index % 300}`,
      containers: [
        {
          name: 'app',
          image: `registry.example/${app}:1.${index % 20}.0`,
          ports: [
            { name: 'http', containerPort: 8080 },
            { name: 'metrics', containerPort: 9090 },
          ],
          env: ['LOG_LEVEL', 'DATABASE_URL', 'CACHE_URL', 'QUEUE_URL', 'REGION', 'FEATURES'].map((name) => ({
            name,
            value: `${name.toLowerCase()}-${index}`,
          })),
          resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '500m', memory: '512Mi' } },
          readinessProbe: { httpGet: { path: '/ready', port: 8080 } },
          livenessProbe: { httpGet: { path: '/live', port: 8080 } },
          volumeMounts: [{ name: 'config', mountPath: '/etc/app', readOnly: true }],
        },
      ],
      volumes: [{ name: 'config', configMap: { name: app } }],
    },
  };
}

/** Kyverno's hash of a listed Pod, by the plain path, which the vectors check. */
export const hashOfPod = (pod) => hashObject({ apiVersion: 'v1', kind: 'Pod', ...pod });

export async function createPods({ admin, apply }, count) {
  await apply(hashing('pods', 'Pod'));
  await inParallel(NAMESPACES, (index) => admin.create('/api/v1/namespaces', { metadata: { name: `team-${index}` } }));
  await inParallel(count, (index) => {
    const pod = podNumbered(index);
    return admin.create(`/api/v1/namespaces/${pod.metadata.namespace}/pods`, pod);
  });
}
