import { groupBy } from '../../runtime/group-by.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { PolicyBundle } from '../validate/bundle.js';
import type { OfflineCluster } from '../validate/offline.js';
import { Comparison } from './comparison.js';
import { compareDerived } from './derive.js';
import { compareObjects } from './trial.js';

/** Compares two sets on derived objects and on `given`, with no cluster. It throws `PolicyError` if they cannot be compared. */
export async function compareWithin(
  cluster: OfflineCluster,
  old: readonly PolicyBundle[],
  now: readonly PolicyBundle[],
  given: readonly JsonRecord[],
): Promise<Comparison> {
  const { reader } = cluster;
  const comparison = new Comparison(old, now, reader.catalog, {
    objects: (input) => compareObjects(input, reader),
    derived: (pair) => compareDerived(pair, reader),
  });
  await comparison.derive();
  for (const [type, objects] of groupBy(given, (object) => cluster.typeOf(object)))
    await comparison.try(
      'GIVEN',
      type,
      objects.map((object) => cluster.admitted(object)),
    );
  return comparison;
}
