import { compareWithin } from '../../src/engine/convert/offline.js';
import { incomparable } from '../../src/engine/convert/pair.js';
import { bundle } from '../../src/engine/validate/bundle.js';
import { placedDraft } from '../../src/engine/validate/drafts.js';
import { OfflineCluster } from '../../src/engine/validate/offline.js';
import { libraryCases } from './library.js';

export const comparableCases = (area) =>
  libraryCases(area)
    .filter(({ policies }) => !policies.some(incomparable))
    .map((each) => ({ ...each, policies: each.policies.map((one) => placedDraft(one, 'default')) }));

/** The library's classic policies that have a ValidatingPolicy of the same name. */
export function libraryTwins() {
  const classic = new Map(comparableCases('classic').map(({ policies }) => [policies[0].metadata.name, policies]));
  return comparableCases('vpol')
    .map(({ policies: cel }) => ({ name: cel[0].metadata.name, classic: classic.get(cel[0].metadata.name), cel }))
    .filter((twin) => twin.classic);
}

/** Compares by derived objects alone. */
export const derive = (old, now) =>
  compareWithin(new OfflineCluster([], [], 'default'), bundle(old, []), bundle(now, []), []);
