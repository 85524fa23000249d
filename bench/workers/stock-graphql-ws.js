// graphql-ws as its own example sets it up, with the same document and an event for each change of the same watch.
import { EventEmitter, on, once } from 'node:events';
import { KubeConfig, Watch } from '@kubernetes/client-node';
import { buildSchema } from 'graphql';
import { useServer } from 'graphql-ws/use/ws';
import { WebSocketServer } from 'ws';
import { answer } from './meter.js';
import { plainHash } from './plain-hash.js';

const schema = buildSchema(`
  type Resource { namespace: String, name: String! }
  type ResourceHash { hash: String!, resource: Resource! }
  type Event { type: String!, node: ResourceHash! }
  type Batch { synced: Boolean!, events: [Event!]! }
  type Query { unused: Int }
  type Subscription { resourceHashEvents(snapshot: Boolean): Batch! }
`);
const changes = new EventEmitter().setMaxListeners(0);
async function* resourceHashEvents() {
  const batches = on(changes, 'batch');
  yield { resourceHashEvents: { synced: true, events: [] } };
  for await (const [batch] of batches) yield { resourceHashEvents: batch };
}
const server = new WebSocketServer({ host: '127.0.0.1', port: 0, path: '/graphql' });
useServer({ schema, roots: { subscription: { resourceHashEvents } } }, server);
await once(server, 'listening');

const config = new KubeConfig();
config.loadFromFile(process.argv[2]);
const publish = (type, pod) =>
  type === 'BOOKMARK' ||
  changes.emit('batch', { synced: true, events: [{ type, node: { hash: plainHash(pod), resource: pod.metadata } }] });
answer(`http://127.0.0.1:${server.address().port}`, {
  sync: async () => void (await new Watch(config).watch('/api/v1/pods', {}, publish, () => undefined)),
});
