import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAll } from '../src/kube/client/http.js';
import { startCluster } from '../test/support/cluster.js';
import { hashing, namespace } from '../test/support/objects.js';
import { startWorker } from './measure.js';
import { hashOfPod, podNumbered } from './pods.js';
import { fingerprint } from './workers/meter.js';
import { objectsFrom } from './workers/recording.js';

/** The items of a list exactly as the API server wrote them, with marks for `objectsFrom`. */
export async function record({ admin }, path) {
  const { items } = JSON.parse(await readAll((await admin.open(path)).body, Infinity));
  return items.map((item) => {
    Object.assign(item.metadata, { name: '@NAME@', uid: '@UID@', resourceVersion: '@VERSION@' });
    return JSON.stringify(item);
  });
}

/** Serves `count` objects at `path` in a process of its own, and passes every other request on to the sandbox. */
export async function startReplay(cluster, recording) {
  const { folder, server, caFile } = cluster.plane;
  const file = join(folder, `recording-${randomUUID()}.json`);
  const keyFile = join(folder, 'apiserver.key');
  writeFileSync(file, JSON.stringify({ typeFields: '', ...recording, upstream: server, certFile: caFile, keyFile }));
  const worker = await startWorker('replay', file);
  return { ...worker, ...objectsFrom(recording), kubeconfig: cluster.kubeconfigFor({ server: worker.greeting }) };
}

/** A sandbox that has Pods hashed. Its `replay(count)` serves that many, 300 to a namespace. */
export async function startPodRecorder() {
  const cluster = await startCluster();
  await cluster.applyAll([namespace('team-0'), hashing('pods', 'Pod')]);
  await cluster.admin.create('/api/v1/namespaces/team-0/pods', podNumbered(0));
  const templates = (await record(cluster, '/api/v1/pods')).map((text) =>
    text.replace('"team-0"', '"@NAMESPACE@"').replace(/c{63}0/, '@SUM@'),
  );
  const typeFields = '"kind":"Pod","apiVersion":"v1",';
  return {
    stop: cluster.stop,
    async replay(count) {
      const replay = await startReplay(cluster, {
        path: '/api/v1/pods',
        count,
        templates,
        perNamespace: 300,
        typeFields,
      });
      const hashAt = (index, version = 1) => hashOfPod(JSON.parse(replay.text(index, version)));
      const lineAt = (index, version) => `${replay.identity(index).uid} ${hashAt(index, version)}`;
      const expected = (versionOf = () => 1) =>
        fingerprint(Array.from({ length: count }, (_, index) => lineAt(index, versionOf(index))));
      return { ...replay, count, hashAt, expected };
    },
  };
}
