import { textAt } from '../../engine/values/record.js';
import type { JsonRecord } from '../../kube/json.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';

/** When Kyverno replaces a result: at each scan and admission, only at admission, or never as a matter of course. */
export type Renewal = 'scan' | 'admission' | 'never';
export type RenewalOf = (result: JsonRecord) => Renewal;

/** A result does not say whether its classic rule validates, so that is looked up. One that is not found is taken to. */
export function renewalsBy(policies: Pick<PolicyCacheController, 'named'>): RenewalOf {
  return (result) => {
    const source = textAt(result, 'source');
    const [name = '', namespace = ''] = textAt(result, 'policy').split('/').reverse();
    const classic =
      source === 'kyverno' ? policies.named(namespace ? 'Policy' : 'ClusterPolicy', namespace, name) : undefined;
    const rule = classic?.definition.rules.find((candidate) => candidate.name === result.rule);
    if (source === 'KyvernoGeneratingPolicy' || rule?.reported === false) return 'never';
    const isAdmissionOnly =
      textAt(result, 'properties', 'process') === 'admission review' || classic?.definition.spec.background === false;
    return isAdmissionOnly ? 'admission' : 'scan';
  };
}
