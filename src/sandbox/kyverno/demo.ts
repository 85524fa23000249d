import { setTimeout as delay } from 'node:timers/promises';
import type { KubeClient } from '../../kube/client/client.js';
import { ApiError, errorMessage } from '../../kube/errors.js';
import { isAborted } from '../../runtime/abort.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { SetupError } from '../../runtime/errors.js';
import { at } from '../../runtime/json.js';
import type { ControlPlane } from '../control-plane.js';
import type { DemoContents } from '../demo.js';
import { EXAMPLE_CRDS, EXAMPLE_INCIDENTS, EXAMPLE_KYVERNO_RIGHTS, EXAMPLE_OBJECTS } from '../examples.js';
import type { ManifestLoader } from '../loader.js';
import { isCrd, type Manifest, readManifests } from '../manifests.js';
import { readChart } from './chart.js';
import type { KyvernoController } from './controller.js';
import { ensureKyverno, type KyvernoPrograms } from './programs.js';
import { untilAggregated, untilInForce } from './readiness.js';
import { installRelease } from './release.js';

/** Besides aggregation, what removes a preview namespace and the reports of objects that are gone. */
const KUBE_CONTROLLERS = ['clusterrole-aggregation', 'namespace', 'garbagecollector'];

const ROUND_MS = 10_000;
const KEPT_PREVIEWS = 3;
const DENIAL_TIMEOUT_MS = 60_000;
const NAMESPACES = '/api/v1/namespaces';

const isPolicy = ({ kind }: Manifest): boolean => kind.endsWith('Policy');
/** The plain demo plants these in Kyverno's stead. Here they are Kyverno's own. */
const isPlanted = (manifest: Manifest): boolean =>
  isCrd(manifest) || manifest.kind.endsWith('Report') || at(manifest.object, 'metadata', 'namespace') === 'kyverno';

const podWithoutTeam = (name: string, labels = {}): object => ({
  metadata: { name, labels },
  spec: { containers: [{ name: 'main', image: 'registry.example/experiment:1' }] },
});

/** The examples beside a real Kyverno, which makes every request, report and denial. */
export class KyvernoDemo implements DemoContents {
  #controllers: readonly KyvernoController[] = [];
  #denial = '';

  private constructor(
    private readonly programs: KyvernoPrograms,
    private readonly chart: readonly Manifest[],
    private readonly progress: (line: string) => void,
  ) {}

  /** Installs Kyverno if need be. */
  static async prepare(progress: (line: string) => void, signal: AbortSignal): Promise<KyvernoDemo> {
    const programs = await ensureKyverno({ progress, signal });
    return new KyvernoDemo(programs, readChart(programs.chart, EXAMPLE_CRDS), progress);
  }

  async load(plane: ControlPlane, loader: ManifestLoader, signal: AbortSignal): Promise<void> {
    this.progress("Starting Kyverno's four controllers ...");
    plane.startControllers(KUBE_CONTROLLERS);
    const { programs, chart } = this;
    this.#controllers = Object.values(await installRelease({ plane, loader, programs, chart, signal }));
    await Promise.all(this.#controllers.map((controller) => controller.start()));
    this.progress('Loading the examples through its webhook ...');
    await loadExamples(plane.admin, loader, signal);
    this.#denial = await provokeDenial(plane.admin, signal);
  }

  tour(url: string): string {
    return `Kyverno is running beside it, and has just refused a Pod with no team in the namespace shop:
  ${this.#denial}

Each new preview namespace makes it file requests, and those of copy-ca-bundle fail (see docs/demo.md):
  kygraph watch requests --server ${url}
  kygraph match pod/checkout -n shop --server ${url}`;
  }

  async keepBusy(admin: KubeClient, signal: AbortSignal): Promise<void> {
    await Promise.all([
      keepKyvernoBusy(admin, signal),
      ...this.#controllers.map((controller) => followDeployment(controller, this.progress, signal)),
    ]);
  }

  async close(): Promise<void> {
    await Promise.all(this.#controllers.map((controller) => controller.close()));
  }
}

/** Loads the examples through Kyverno's webhook, policies first, so that Kyverno acts on the rest. */
async function loadExamples(admin: KubeClient, loader: ManifestLoader, signal: AbortSignal): Promise<void> {
  await loader.load(readManifests([EXAMPLE_KYVERNO_RIGHTS]));
  await untilAggregated(admin, signal);
  const examples = readManifests([EXAMPLE_OBJECTS, EXAMPLE_INCIDENTS]).filter((example) => !isPlanted(example));
  const isClusterWide = ({ object }: Manifest): boolean => !at(object, 'metadata', 'namespace');
  const policies = examples.filter(isPolicy).filter(isClusterWide);
  await loader.load(policies);
  for (const policy of policies) await untilInForce(admin, loader, policy.object, signal);
  await loader.load(examples.filter((example) => !policies.includes(example)));
}

/** Asks for a Pod that `require-team-label` forbids in production, and gives Kyverno's answer. */
async function provokeDenial(admin: KubeClient, signal: AbortSignal): Promise<string> {
  // Kyverno's cache of Namespaces may not have the label that makes `shop` production yet.
  for (
    const deadline = Date.now() + DENIAL_TIMEOUT_MS;
    Date.now() < deadline;
    await delay(250, undefined, { signal })
  ) {
    try {
      await admin.create(`${NAMESPACES}/shop/pods`, podWithoutTeam('experiment'), { dryRun: true });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return error.detail().replace(/\s+/g, ' ').trim();
    }
  }
  throw new SetupError('Kyverno admitted a Pod that require-team-label forbids');
}

/** Gives Kyverno work for ever: a Namespace to generate into, a Pod to report and then expire, and one to deny. */
async function keepKyvernoBusy(admin: KubeClient, signal: AbortSignal): Promise<void> {
  for (let round = 0; !isAborted(signal); round++) {
    const name = `preview-${round}`;
    const writes = [
      () => admin.create(NAMESPACES, { metadata: { name, labels: { stage: 'preview' } } }),
      () => admin.create(`${NAMESPACES}/previews/pods`, podWithoutTeam(name, { 'cleanup.kyverno.io/ttl': '2m' })),
      () => admin.create(`${NAMESPACES}/shop/pods`, podWithoutTeam(name)),
      () => admin.patch(`${NAMESPACES}/shop/configmaps/heartbeat`, { data: { beat: String(round) } }),
      () => admin.delete(`${NAMESPACES}/preview-${round - KEPT_PREVIEWS}`),
    ];
    // One is meant to be refused, and the user is free to break the others.
    for (const write of writes) await write().catch(() => undefined);
    await sleep(systemClock, ROUND_MS, signal);
  }
}

/** Stops and starts a controller as its Deployment is scaled, and restarts one that has ended. */
async function followDeployment(
  controller: KyvernoController,
  warn: (line: string) => void,
  signal: AbortSignal,
): Promise<void> {
  while (!isAborted(signal)) {
    try {
      const isWanted = (await controller.replicas()) > 0;
      if (isWanted !== controller.running && !isAborted(signal)) await controller.scale(isWanted ? 1 : 0);
      await sleep(systemClock, 1000, signal);
    } catch (error) {
      if (!isAborted(signal)) warn(errorMessage(error));
      await sleep(systemClock, ROUND_MS, signal);
    }
  }
}
