import { identityOf } from '../../kube/object.js';
import { isCrd, type Manifest, readManifests } from '../manifests.js';

const nameOf = ({ object }: Manifest): string => identityOf(object).name;

/**
 * The objects of a rendered chart. Kyverno does not start without the policies.kyverno.io CRDs, which a chart that was
 * rendered without its dependencies lacks. The CRDs that it lacks then come from `spareCrds`, a file or a folder.
 */
export function readChart(file: string, spareCrds: string): Manifest[] {
  const chart = readManifests([file]);
  const names = chart.filter(isCrd).map(nameOf);
  if (names.some((name) => name.endsWith('.policies.kyverno.io'))) return chart;
  return [...chart, ...readManifests([spareCrds]).filter((spare) => isCrd(spare) && !names.includes(nameOf(spare)))];
}
