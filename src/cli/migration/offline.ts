import { metadataFault } from '../../engine/convergence/manifest.js';
import { type ComparisonReport, reportOf } from '../../engine/convert/comparison.js';
import { compareWithin } from '../../engine/convert/offline.js';
import { PolicyError } from '../../engine/plan/plan.js';
import { bundleAll } from '../../engine/validate/drafts.js';
import { OfflineCluster } from '../../engine/validate/offline.js';
import { SetupError } from '../../runtime/errors.js';
import type { Manifest } from '../../sandbox/manifests.js';
import { readPolicyFiles } from '../results/offline.js';
import type { Session } from '../session.js';

/** Compares the policies in two paths, in this process. Their other objects and `manifests` are what rules may read. */
export async function compareOffline(
  session: Session,
  paths: readonly string[],
  manifests: readonly Manifest[],
): Promise<ComparisonReport> {
  const sides = [];
  for (const path of paths) sides.push(await readPolicyFiles(session, [path]));
  const [old = [], now = []] = sides.map(({ drafts }) => bundleAll(drafts));
  const given = manifests.map(({ object, origin }) => {
    const fault = metadataFault(object);
    if (fault) throw new SetupError(`${origin}: ${fault}`);
    return object;
  });
  const cluster = new OfflineCluster(
    [...sides.flatMap(({ context }) => context), ...given],
    [],
    session.flags.namespace ?? 'default',
  );
  try {
    return reportOf(await compareWithin(cluster, old, now, given));
  } catch (error) {
    throw error instanceof PolicyError ? new SetupError(error.message) : error;
  }
}
