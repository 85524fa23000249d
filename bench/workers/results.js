// The whole service, measured from within. It hashes nothing, and the result watcher of Pods waits for `judge`.
import { setTimeout as delay } from 'node:timers/promises';
import { createLogs } from '../../dist/cli/logging.js';
import { startService } from '../../dist/cli/service.js';
import { loadClusterConfig } from '../../dist/cli/kubeconfig.js';
import { DEFAULT_LIMITS } from '../../dist/cli/limits.js';
import { answer, measure } from './meter.js';

const { context, url } = await startService({
  config: loadClusterConfig({ kubeconfig: process.argv[2] }),
  host: '127.0.0.1',
  port: 0,
  kyvernoNamespace: 'kyverno',
  reconcile: [],
  exceptionNamespace: '*',
  allowService: [],
  allowOrigin: [],
  limits: { ...DEFAULT_LIMITS, rateLimit: 0 },
  logs: createLogs('error'),
});
const { commands, ready, results } = context.controllers;
for (const loopId of ['controller/resource-hash', 'result/pods.v1'])
  await commands.stop({ loopId, reason: 'wait for the start' });
await ready;
while (results.status.current.state !== 'SYNCED') await delay(10);
const { loop } = results.watchers.find((watcher) => watcher.loop.id === 'result/pods.v1');

answer(url, {
  async judge() {
    const figures = await measure(async () => {
      await commands.resume(loop.id);
      while (!loop.isCurrent()) await delay(5);
    });
    let passes = 0;
    for (const resource of loop.store.values())
      passes += resource.results.filter(({ outcome }) => outcome === 'PASS').length;
    return { ...figures, judged: loop.store.size, passes };
  },
});
