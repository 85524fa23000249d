import type { KubeClient } from '../kube/client/client.js';
import { identityOf } from '../kube/object.js';
import { SetupError } from '../runtime/errors.js';
import { keepBusy } from './activity.js';
import type { ControlPlane } from './control-plane.js';
import { EXAMPLE_CRDS, EXAMPLE_INCIDENTS, EXAMPLE_OBJECTS } from './examples.js';
import type { ManifestLoader } from './loader.js';
import { isCrd, type Manifest, readManifests } from './manifests.js';
import { fileStuckBacklog } from './stuck-backlog.js';

/** What a demo puts in its sandbox. */
export interface DemoContents {
  load(plane: ControlPlane, loader: ManifestLoader, signal: AbortSignal): Promise<void>;
  /** What to look at, for the welcome. `url` is kygraph's. */
  tour(url: string): string;
  /** Keeps things changing until the signal. It never rejects. */
  keepBusy(admin: KubeClient, signal: AbortSignal): Promise<void>;
  /** Ends any process that `load` started. */
  close(): Promise<void>;
}

/** The examples, with planted requests and reports in place of a Kyverno. */
export class PlainDemo implements DemoContents {
  readonly keepBusy = keepBusy;
  readonly #crds: readonly Manifest[];

  constructor(
    crds: string = EXAMPLE_CRDS,
    private readonly progress: (line: string) => void,
  ) {
    this.#crds = readManifests([crds]).filter(isCrd);
    if (this.#crds.length === 0) throw new SetupError(`${crds} holds no CustomResourceDefinition`);
  }

  async load({ admin }: ControlPlane, loader: ManifestLoader): Promise<void> {
    this.progress('Loading the examples ...');
    const examples = readManifests([EXAMPLE_OBJECTS, EXAMPLE_INCIDENTS]);
    const given = new Set(this.#crds.map(({ object }) => identityOf(object).name));
    await loader.load([
      ...this.#crds,
      ...examples.filter((crd) => isCrd(crd) && !given.has(identityOf(crd.object).name)),
    ]);
    const served = await servedOf(
      examples.filter((example) => !isCrd(example)),
      loader,
    );
    await loader.load(served);
    if (served.some(({ kind }) => kind === 'UpdateRequest')) await fileStuckBacklog(admin);
  }

  tour(url: string): string {
    return `A stuck backlog, a failing entry and a doubtful TTL label are there to find (see docs/runbook.md):
  kygraph status --server ${url}`;
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

/** The user's own CRDs may be only some of Kyverno's. */
async function servedOf(examples: readonly Manifest[], loader: ManifestLoader): Promise<Manifest[]> {
  const served: Manifest[] = [];
  for (const example of examples) if (await loader.typeOf(example.apiVersion, example.kind)) served.push(example);
  return served;
}
