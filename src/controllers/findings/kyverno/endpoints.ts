import { authorshipOf } from '../../../engine/policy/authorship.js';
import { shellWord } from '../../../formats/shell.js';
import { qualifiedName } from '../../../kube/object.js';
import { asRecords, at, type JsonRecord } from '../../../runtime/json.js';
import { faultId, referenceTo } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerName, inNamespace, TELL_OPERATORS } from '../wording.js';
import { kubectlFor } from './controllers.js';
import { isInUse, type Kyverno, type KyvernoController } from './survey.js';
import { describeOutage } from './webhooks.js';

const SERVICE = { group: '', version: 'v1', kind: 'Service' };
/** A rolling update always leaves a ready endpoint, but one Pod that restarts does not. */
const GRACE_MS = 30_000;

const readSlice = (slice: JsonRecord): { isReady: boolean; changedAt: number } => ({
  // An endpoint that does not say counts as ready.
  isReady: asRecords(slice.endpoints).some((endpoint) => at(endpoint, 'conditions', 'ready') !== false),
  changedAt: authorshipOf(slice).changedAt,
});

function checkService(
  inspection: Inspection,
  { component, deployment, webhooks = [], state }: KyvernoController,
  service: { readonly namespace: string; readonly name: string },
): void {
  const { namespace, name } = service;
  const slices = inspection.watch("The endpoints of Kyverno's webhooks", {
    resource: { group: 'discovery.k8s.io', resource: 'endpointslices' },
    namespace,
    labelSelector: `kubernetes.io/service-name=${name}`,
    decode: readSlice,
  });
  // A controller that is not running has its own finding.
  if (!slices || slices.some(({ isReady }) => isReady) || state !== 'running') return;
  const called = webhooks.filter((webhook) => webhook.service?.name === name);
  const since = slices.length > 0 ? Math.max(...slices.map(({ changedAt }) => changedAt)) : undefined;
  inspection.report({
    id: faultId('endpoints', component, name),
    evidence: [{ audiences: [component === 'admission-controller' ? 'everyone' : 'operators'], since }],
    graceMs: GRACE_MS,
    describe(_, isOperator) {
      const named = isOperator ? `The Service ${qualifiedName(service)}` : 'The Service';
      return {
        code: 'webhook-no-endpoints',
        severity: component === 'admission-controller' ? 'CRITICAL' : 'WARNING',
        summary: `${named} of ${controllerName(component)} has no ready endpoint. ${describeOutage(called, isOperator)}`,
        remedy: isOperator
          ? 'The controller is running, so check that the Service exists and selects its Pods, and why they fail their readiness probe. A certificate that is not valid fails it.'
          : TELL_OPERATORS,
        commands: isOperator
          ? [
              `kubectl describe ${shellWord(`service/${name}`)}${inNamespace(namespace)}`,
              ...(deployment ? [kubectlFor(deployment, 'logs', '--tail=50')] : []),
            ]
          : [],
        subjects: isOperator ? [referenceTo(SERVICE, service)] : [],
      };
    },
  });
}

/** A webhook that is called by URL has no endpoints to check. */
export function checkEndpoints(inspection: Inspection, kyverno: Kyverno): void {
  for (const controller of Object.values(kyverno).filter(isInUse)) {
    const services = (controller.webhooks ?? []).flatMap(({ service }) => service ?? []);
    for (const service of new Map(services.map((one) => [qualifiedName(one), one])).values())
      checkService(inspection, controller, service);
  }
}
