import { onTestFinished } from 'vitest';
import { startKygraph } from '../support/kygraph.js';
import { request } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';

const PATH = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';

export const crowdName = (index) => `ur-${String(index).padStart(6, '0')}`;

/** A real kygraph whose list of update requests is made up by a proxy, since storing so many takes minutes. */
export async function startCrowded(cluster, count) {
  const { metadata } = await cluster.admin.get(PATH);
  const items = Array.from({ length: count }, (_, index) => {
    const item = request(crowdName(index), { policy: `policy-${index % 7}` }, { state: 'Pending' });
    const creationTimestamp = new Date(Date.UTC(2025, 0, 1, 0, 0, index)).toISOString();
    return { ...item, metadata: { ...item.metadata, uid: `uid-${index}`, resourceVersion: '1', creationTimestamp } };
  });
  const proxy = await startProxy(cluster);
  onTestFinished(() => proxy.close());
  proxy.inject(
    ({ path, watch }) => path === PATH && !watch,
    (response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ metadata, items })),
  );
  const kygraph = await startKygraph(proxy.kubeconfig);
  onTestFinished(() => kygraph.stop());
  return kygraph.url;
}
