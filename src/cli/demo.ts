import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { escapeLine } from '../formats/escape.js';
import { loadClusterConfig } from '../kube/config/kubeconfig.js';
import { childController, untilAborted } from '../runtime/abort.js';
import { ensureBinaries } from '../sandbox/binaries.js';
import { ControlPlane } from '../sandbox/control-plane.js';
import { PlainDemo } from '../sandbox/demo.js';
import { KyvernoDemo } from '../sandbox/kyverno/demo.js';
import { ManifestLoader } from '../sandbox/loader.js';
import { readManifests } from '../sandbox/manifests.js';
import { explainListenFailure } from '../server/server.js';
import type { DemoFlags } from './flags.js';
import { serviceOptionsOf } from './serve.js';
import { type RunningService, startService } from './service.js';

const HOST = '127.0.0.1';

const progress = (line: string): void => void process.stderr.write(`${escapeLine(line)}\n`);

export async function demo(flags: DemoFlags, signal: AbortSignal): Promise<void> {
  // Whatever can be checked without a cluster is checked before one is installed and started.
  const manifests = readManifests(flags.load ?? []);
  await checkPort(flags.port);
  const contents = flags.kyverno ? await KyvernoDemo.prepare(progress, signal) : new PlainDemo(flags.crds, progress);

  const binaries = await ensureBinaries({ progress, signal });
  progress('Starting etcd and kube-apiserver ...');
  const plane = await ControlPlane.start({ binaries, signal });
  const running = childController(signal);
  let service: RunningService | undefined;
  try {
    const loader = new ManifestLoader(plane.admin, { warn: progress, signal });
    await contents.load(plane, loader, running.signal);
    await loader.load(manifests);

    const config = loadClusterConfig({ kubeconfig: plane.kubeconfig });
    const history = flags.history ?? join(plane.folder, 'history.sqlite');
    service = await startService(
      { ...serviceOptionsOf({ ...flags, history }, config), host: HOST, kyvernoNamespace: 'kyverno', tls: undefined },
      signal,
    );
    const ended = Promise.race([untilAborted(signal), plane.failure()]);
    await Promise.race([service.context.controllers.ready, ended]);
    if (!signal.aborted) process.stdout.write(welcome(service.url, plane.kubeconfig, contents.tour(service.url)));
    void contents.keepBusy(plane.admin, running.signal);
    const failure = await ended;
    if (failure) throw failure;
  } finally {
    running.abort();
    await service?.close();
    await contents.close();
    await plane.stop();
  }
}

async function checkPort(port: number): Promise<void> {
  const probe = createServer().listen(port, HOST);
  await once(probe, 'listening').catch((error: unknown) => {
    throw explainListenFailure(error, HOST, port);
  });
  await once(probe.close(), 'close');
}

function welcome(url: string, kubeconfig: string, tour: string): string {
  return `
kygraph is serving ${url}/graphql
Open ${url}/ for the console; GraphiQL is at /graphql, with examples.

${tour}

To change the cluster behind it:
  export KUBECONFIG=${kubeconfig}

Ctrl-C stops everything and deletes the sandbox.
`;
}
