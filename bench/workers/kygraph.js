// The whole service, as `kygraph serve` runs it, measured from within. The hash watcher of Pods waits for `sync`.
import { setTimeout as delay } from 'node:timers/promises';
import { createLogs } from '../../dist/cli/logging.js';
import { startService } from '../../dist/cli/service.js';
import { loadClusterConfig } from '../../dist/cli/kubeconfig.js';
import { DEFAULT_LIMITS } from '../../dist/cli/limits.js';
import { answer, fingerprint, heldBytes, measure, tally } from './meter.js';

const { context, url } = await startService({
  config: loadClusterConfig({ kubeconfig: process.argv[2] }),
  host: '127.0.0.1',
  port: 0,
  kyvernoNamespace: 'kyverno',
  reconcile: [],
  results: false,
  history: process.argv[3] && {
    location: { file: process.argv[3] },
    retention: { maxAgeMs: 2 ** 31, maxBytes: 2 ** 29 },
  },
  exceptionNamespace: '*',
  allowService: [],
  allowOrigin: [],
  limits: { ...DEFAULT_LIMITS, rateLimit: 0 },
  logs: createLogs('error'),
});
const { commands, history, ready, resourceHash } = context.controllers;
await commands.stop({ loopId: 'hash/pods.v1', reason: 'wait for the start', requestedAt: Date.now() });
await ready;
if (history) await new Promise((resolve) => history.journal.written.on(resolve, new AbortController().signal));
const changes = tally();
const hashes = () => resourceHash.watchers[0].loop.hashes;

answer(url, {
  sync: () =>
    measure(async () => {
      await commands.resume('hash/pods.v1');
      while (resourceHash.watchers[0].cache.state !== 'SYNCED') await delay(2);
    }),
  follow(count) {
    resourceHash.changes.on(() => changes.count(), new AbortController().signal);
    return measure(() => changes.expect(count));
  },
  fingerprint: () => fingerprint(Array.from(hashes().values(), ({ uid, hash }) => `${uid} ${hash}`)),
  heldBytes,
});
