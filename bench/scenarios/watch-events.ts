import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { alternate, report, startWorker, withCleanup } from '../measure.js';
import { startPodRecorder } from '../replay.js';

export async function watchEvents({ tiny, rounds, size }, keep) {
  const pods = tiny ? 100 : 1000;
  const events = Math.ceil((size ?? (tiny ? 500 : 50_000)) / pods) * pods;
  const replay = await keep((await keep(startPodRecorder())).replay(pods));
  const contender =
    (name, ...more) =>
    () =>
      withCleanup(async (keep) => {
        const worker = await keep(startWorker(name, replay.kubeconfig, ...more));
        await worker.ask('sync');
        const following = worker.ask('follow', events);
        await delay(200);
        const firstVersion = await replay.ask('modify', events);
        const { cpuSeconds } = await following;
        assert.equal(
          await worker.ask('fingerprint'),
          replay.expected((index) => firstVersion + events - pods + index),
        );
        return events / cpuSeconds;
      });
  const results = await alternate(rounds, {
    kygraph: contender('kygraph', `${replay.kubeconfig}.sqlite`),
    forgetful: contender('kygraph'),
    node: contender('client-node'),
  });

  console.log(`${events} replayed changes to ${pods} Pods, each of which changes a hash\n`);
  report(results, {
    'Events for a CPU second, against client-node': ({ kygraph, node }) => kygraph / node,
    'CPU time, against --history off': ({ kygraph, forgetful }) => forgetful / kygraph,
    'kygraph, events for a CPU second': ({ kygraph }) => kygraph,
    'client-node, events for a CPU second': ({ node }) => node,
  });
}
