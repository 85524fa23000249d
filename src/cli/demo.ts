import { once } from 'node:events';
import { createServer } from 'node:net';
import { untilAborted } from '../kube/abort.js';
import { SetupError } from '../kube/errors.js';
import { loadClusterConfig } from '../kube/kubeconfig.js';
import { identityOf } from '../kube/object.js';
import { keepBusy } from '../sandbox/activity.js';
import { ensureBinaries } from '../sandbox/binaries.js';
import { ControlPlane } from '../sandbox/control-plane.js';
import { EXAMPLE_CRDS, EXAMPLE_INCIDENTS, EXAMPLE_OBJECTS } from '../sandbox/examples.js';
import { ManifestLoader } from '../sandbox/loader.js';
import { type Manifest, readManifests } from '../sandbox/manifests.js';
import { fileStuckBacklog } from '../sandbox/stuck-backlog.js';
import { explainListenFailure } from '../server/server.js';
import type { DemoFlags } from './flags.js';
import { serviceOptionsOf } from './serve.js';
import { type RunningService, startService } from './service.js';

const HOST = '127.0.0.1';

const progress = (line: string): void => void process.stderr.write(`${line}\n`);

const isCrd = ({ kind }: Manifest): boolean => kind === 'CustomResourceDefinition';

export async function demo(flags: DemoFlags, signal: AbortSignal): Promise<void> {
  // Whatever can be checked without a cluster is checked before one is installed and started.
  const crds = readManifests([flags.crds ?? EXAMPLE_CRDS]).filter(isCrd);
  if (crds.length === 0) throw new SetupError(`${flags.crds ?? EXAMPLE_CRDS} holds no CustomResourceDefinition`);
  const manifests = readManifests(flags.load ?? []);
  await checkPort(flags.port);

  const binaries = await ensureBinaries({ progress, signal });
  progress('Starting etcd and kube-apiserver ...');
  const plane = await ControlPlane.start({ binaries, signal });
  let service: RunningService | undefined;
  try {
    progress('Loading the examples ...');
    const loader = new ManifestLoader(plane.admin, { warn: progress, signal });
    const examples = readManifests([EXAMPLE_OBJECTS, EXAMPLE_INCIDENTS]);
    const given = new Set(crds.map(({ object }) => identityOf(object).name));
    await loader.load([...crds, ...examples.filter((crd) => isCrd(crd) && !given.has(identityOf(crd.object).name))]);
    const served = await servedOf(
      examples.filter((example) => !isCrd(example)),
      loader,
    );
    await loader.load(served);
    if (served.some(({ kind }) => kind === 'UpdateRequest')) await fileStuckBacklog(plane.admin);
    await loader.load(manifests);

    const config = loadClusterConfig({ kubeconfig: plane.kubeconfig });
    service = await startService(
      { ...serviceOptionsOf(flags), config, host: HOST, kyvernoNamespace: 'kyverno', tls: undefined },
      signal,
    );
    const ended = Promise.race([untilAborted(signal), plane.failure()]);
    await Promise.race([service.context.controllers.ready, ended]);
    if (!signal.aborted) process.stdout.write(welcome(service.url, plane.kubeconfig));
    void keepBusy(plane.admin, signal);
    const failure = await ended;
    if (failure) throw failure;
  } finally {
    await service?.close();
    await plane.stop();
  }
}

/** The user's own CRDs may be only some of Kyverno's. */
async function servedOf(examples: readonly Manifest[], loader: ManifestLoader): Promise<Manifest[]> {
  const served: Manifest[] = [];
  for (const example of examples) if (await loader.typeOf(example.apiVersion, example.kind)) served.push(example);
  return served;
}

async function checkPort(port: number): Promise<void> {
  const probe = createServer().listen(port, HOST);
  await once(probe, 'listening').catch((error: unknown) => {
    throw explainListenFailure(error, HOST, port);
  });
  await once(probe.close(), 'close');
}

function welcome(url: string, kubeconfig: string): string {
  return `
kygraph is serving ${url}/graphql
Open ${url}/ for the console; GraphiQL is at /graphql, with examples.

A stuck backlog, a failing entry and a doubtful TTL label are there to find (see docs/runbook.md):
  kygraph status --server ${url}

To change the cluster behind it:
  export KUBECONFIG=${kubeconfig}

Ctrl-C stops everything and deletes the sandbox.
`;
}
