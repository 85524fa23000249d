import { setTimeout as delay } from 'node:timers/promises';
import { clientFor } from './client.js';
import { launch } from './process.js';

/** A real `kygraph serve` process, once it is ready. */
export async function startKygraph(kubeconfig, flags = [], { waitUntilReady = true, ...options } = {}) {
  const running = launch(
    ['serve', ...(kubeconfig ? ['--kubeconfig', kubeconfig] : []), '--port', '0', ...flags],
    options,
  );
  const url = await running.printed(/serving (\S+)\/graphql/);
  while (waitUntilReady && !(await fetch(`${url}/readyz`)).ok) await delay(100);
  // Without this, a crash shows only as refused connections.
  running.exited.then(({ code, stderr }) => code && !running.child.killed && console.error(stderr.slice(-2000)));
  const clients = [];
  const as = (token?) => clients[clients.push(clientFor(url, token)) - 1];
  return {
    ...running,
    ...as(),
    url,
    as,
    logs: () =>
      running.output.stderr
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    /** The value of one series, written as `/metrics` writes it. */
    async metric(series) {
      const line = (await (await fetch(`${url}/metrics`)).text())
        .split('\n')
        .find((text) => text.startsWith(`${series} `));
      return line === undefined ? undefined : Number(line.slice(series.length));
    },
    stop(signal?) {
      for (const client of clients) client.close();
      return running.stop(signal);
    },
  };
}
