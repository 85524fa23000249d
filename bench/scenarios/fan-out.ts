import assert from 'node:assert/strict';
import { once } from 'node:events';
import WebSocket from 'ws';
import { alternate, report, startWorker, withCleanup } from '../measure.js';
import { startPodRecorder } from '../replay.js';
import { tally } from '../workers/meter.js';

const QUERY = `subscription {
  resourceHashEvents(snapshot: false) { synced events { type node { hash resource { namespace name } } } }
}`;
const BURST = 50;

/** A bare socket that speaks the protocol, parses every message, and remembers the hashes that it was sent. */
async function subscribe(url, delivered) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  for (const message of [{ type: 'connection_init' }, { type: 'subscribe', id: '1', payload: { query: QUERY } }]) {
    socket.send(JSON.stringify(message));
    await once(socket, 'message');
  }
  const hashes = [];
  socket.on('message', (data) => {
    const { events } = JSON.parse(data).payload.data.resourceHashEvents;
    for (const { node } of events) hashes.push(node.hash);
    delivered.count(events.length);
  });
  return { hashes, stop: () => socket.terminate() };
}

export async function fanOut({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 10 : 1000);
  const recorder = await keep(startPodRecorder());
  const contender = (name) => () =>
    withCleanup(async (keep) => {
      const replay = await keep(recorder.replay(BURST));
      const server = await keep(startWorker(name, replay.kubeconfig));
      await server.ask('sync');
      const delivered = tally();
      const subscribers = [];
      while (subscribers.length < count) subscribers.push(await keep(subscribe(server.greeting, delivered)));

      /** Each step waits until every subscriber has had all of the last, so nothing is merged away. */
      const rateOf = async (steps, events) => {
        const versions = [];
        const start = performance.now();
        while (versions.length < steps)
          versions.push((await Promise.all([delivered.expect(events * count), replay.ask('modify', events)]))[1]);
        const seconds = (performance.now() - start) / 1000;
        const expected = versions.flatMap((first) =>
          Array.from({ length: events }, (_, at) => replay.hashAt(at, first + at)),
        );
        for (const { hashes } of subscribers) assert.deepEqual(hashes.splice(0), expected);
        return (steps * events * count) / seconds;
      };
      await rateOf(tiny ? 1 : 20, 1);
      return { single: await rateOf(tiny ? 2 : 50, 1), burst: await rateOf(tiny ? 1 : 3, BURST) };
    });
  const results = await alternate(rounds, { kygraph: contender('kygraph'), stock: contender('stock-graphql-ws') });

  console.log(`Replayed changes delivered to ${count} subscribers, one at a time and in bursts of ${BURST}\n`);
  report(results, {
    'One at a time, against stock graphql-ws': ({ kygraph, stock }) => kygraph.single / stock.single,
    'In bursts, against stock graphql-ws': ({ kygraph, stock }) => kygraph.burst / stock.burst,
    'kygraph, single events a second': ({ kygraph }) => kygraph.single,
    'kygraph, events a second in bursts': ({ kygraph }) => kygraph.burst,
    'Stock, single events a second': ({ stock }) => stock.single,
    'Stock, events a second in bursts': ({ stock }) => stock.burst,
  });
}
