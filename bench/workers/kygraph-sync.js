// The whole service, as `kygraph serve` runs it. What is measured is one hash watcher's first sync.
import { setTimeout as delay } from 'node:timers/promises';
import { createLogs } from '../../dist/cli/logging.js';
import { startService } from '../../dist/cli/service.js';
import { loadClusterConfig } from '../../dist/kube/kubeconfig.js';
import { DEFAULT_LIMITS } from '../../dist/server/limits.js';
import { finish, fingerprint, measure } from './meter.js';

const { context } = await startService({
  config: loadClusterConfig({ kubeconfig: process.argv[2] }),
  host: '127.0.0.1',
  port: 0,
  kyvernoNamespace: 'kyverno',
  reconcile: [],
  exceptionNamespace: '*',
  allowService: [],
  allowOrigin: [],
  limits: DEFAULT_LIMITS,
  logs: createLogs('error'),
});
const { orders, ready, resourceHash } = context.controllers;
await orders.stop({ loopId: 'hash/pods.v1', reason: 'wait for the start' });
await ready;

const figures = await measure(async () => {
  await orders.resume('hash/pods.v1');
  while (resourceHash.watchers[0].cache.state !== 'SYNCED') await delay(2);
});
const lines = Array.from(resourceHash.watchers[0].loop.hashes.values(), ({ uid, hash }) => `${uid} ${hash}`);
finish({ ...figures, count: lines.length, fingerprint: fingerprint(lines) });
