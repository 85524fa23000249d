import { SetupError } from '../../runtime/errors.js';
import { at } from '../../runtime/json.js';
import type { ControlPlane } from '../control-plane.js';
import type { ManifestLoader } from '../loader.js';
import type { Manifest } from '../manifests.js';
import { type ControllerName, KyvernoController } from './controller.js';
import type { KyvernoPrograms } from './programs.js';
import { untilAggregated } from './readiness.js';

export const CONTROLLER_NAMES: readonly ControllerName[] = ['admission', 'background', 'reports', 'cleanup'];

export type KyvernoRelease = Readonly<Record<ControllerName, KyvernoController>>;

export interface ReleaseOptions {
  readonly plane: ControlPlane;
  readonly loader: ManifestLoader;
  readonly programs: KyvernoPrograms;
  readonly chart: readonly Manifest[];
  readonly signal?: AbortSignal;
}

/**
 * Applies Kyverno's chart with every controller scaled to zero, and gives the controllers to start. The control plane
 * must be running `clusterrole-aggregation`, through which they get their rights.
 */
export async function installRelease(options: ReleaseOptions): Promise<KyvernoRelease> {
  const { plane, loader, programs, chart, signal } = options;
  const controller = (name: ControllerName): KyvernoController => {
    const deployment = chart.find(
      ({ kind, object }) =>
        kind === 'Deployment' &&
        at(object, 'metadata', 'labels', 'app.kubernetes.io/component') === `${name}-controller`,
    );
    if (!deployment) throw new SetupError(`${programs.chart} has no Deployment of Kyverno's ${name} controller`);
    return new KyvernoController(name, programs[name], deployment.object, plane, signal);
  };
  const release = {
    admission: controller('admission'),
    background: controller('background'),
    reports: controller('reports'),
    cleanup: controller('cleanup'),
  };
  await loader.load(chart);
  for (const name of CONTROLLER_NAMES) await release[name].scale(0);
  await untilAggregated(plane.admin, signal);
  return release;
}
