// client-node's informer, set up as in its own example, plus the hash.
import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';
import { answer, fingerprint, measure, tally } from './meter.js';
import { plainHash } from './plain-hash.js';

const config = new KubeConfig();
config.loadFromFile(process.argv[2]);
const api = config.makeApiClient(CoreV1Api);
const informer = makeInformer(config, '/api/v1/pods', () => api.listPodForAllNamespaces());
const hashes = new Map();
const changes = tally();
for (const verb of ['add', 'update']) {
  informer.on(verb, (pod) => {
    hashes.set(pod.metadata.uid, plainHash(pod));
    changes.count();
  });
}
informer.on('error', (error) => {
  throw error;
});

answer('ready', {
  sync: () => measure(() => informer.start()),
  follow: (count) => measure(() => changes.expect(count)),
  fingerprint: () => fingerprint(Array.from(hashes, ([uid, hash]) => `${uid} ${hash}`)),
});
