import { setTimeout as delay } from 'node:timers/promises';
import { Command } from 'commander';
import { addServiceFlags } from '../../src/cli/flags.js';
import { serviceOptionsOf } from '../../src/cli/serve.js';
import { startService } from '../../src/cli/service.js';
import { loadClusterConfig } from '../../src/kube/config/kubeconfig.js';
import { clientFor } from './client.js';
import { manualClock, silentLog } from './clock.js';
import { startProxy } from './proxy.js';

const TICK_MS = 20;

/** `kygraph serve` in this process, behind a proxy, on a clock that ticks along but can be held and made to skip. */
export async function startInProcess(cluster, flags = []) {
  const clock = manualClock(Date.now());
  const proxy = await startProxy(cluster);
  let turn = Promise.resolve();
  const advance = (ms) => (turn = turn.then(() => clock.advance(ms)));
  let isHeld = false;
  const ticking = setInterval(() => isHeld || advance(TICK_MS), TICK_MS);

  const command = addServiceFlags(new Command(), 'error').parse(['--port', '0', ...flags], { from: 'user' });
  const service = await startService({
    ...serviceOptionsOf({ ...command.opts(), history: 'off' }, loadClusterConfig({ kubeconfig: proxy.kubeconfig })),
    logs: { log: silentLog, audit: silentLog },
    host: '127.0.0.1',
    clock,
  });
  await service.context.controllers.ready;
  const clients = [];
  const as = (token?) => clients[clients.push(clientFor(service.url, token)) - 1];
  return {
    ...as(),
    as,
    proxy,
    /** From now on, time passes only by `skip`. */
    hold: () => (isHeld = true),
    /** Lets whole seconds pass, each once the API server has answered what was asked, so that no call times out. */
    async skip(seconds) {
      for (let second = 0; second < seconds; second++) {
        do await delay(TICK_MS);
        while (proxy.isWaiting());
        await advance(1000);
      }
    },
    async stop() {
      isHeld = false;
      for (const client of clients) client.close();
      await service.close();
      clearInterval(ticking);
      proxy.close();
    },
  };
}
