import { expect, test } from 'vitest';
import { KyvernoConfig } from '../../../src/engine/kyverno-config.js';
import { classicPolicy, object, request, world } from '../support.js';

test.for([
  [{}, 'docker.io/nginx:latest'],
  [{ defaultRegistry: 'mirror.example' }, 'mirror.example/nginx:latest'],
  [{ defaultRegistry: 'mirror.example', enableDefaultRegistryMutation: 'false' }, 'nginx:latest'],
])("an image with no registry follows Kyverno's ConfigMap %j", async ([settings, expected]) => {
  const pod = object('Pod', 'team/web', { spec: { containers: [{ name: 'app', image: 'nginx' }] } });
  const data = { variable: '{{ images.containers.app.reference }}', function: "{{ image_normalize('nginx') }}" };
  const generate = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'team', name: 'images', data: { data } };
  const cluster = world([pod], { config: () => new KyvernoConfig(settings) });
  await cluster.process(request('generate', pod), classicPolicy({ generate }));
  expect(cluster.find('images').data).toEqual({ variable: expected, function: expected });
});
