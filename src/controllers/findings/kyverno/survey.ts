import { type Component, COMPONENTS } from '../../../engine/kyverno-config.js';
import { COMPONENT_LABEL, type KyvernoDeployment } from '../../installation/deployment.js';
import { leaseName, RENEWAL_MS } from '../../installation/presence.js';
import type { Webhook } from '../../installation/webhooks.js';
import type { ControllerType } from '../../manager/loop.js';
import type { Inspection } from '../inspection.js';
import type { LeaseHistory, LeaseRecord } from './lease-history.js';
import { type ControllerPod, readPod } from './pods.js';
import { watchWebhooks } from './webhooks.js';

export type ControllerState =
  /** It is renewing its Lease. */
  | 'running'
  /** It is not, and has not been silent for longer than a restart takes. */
  | 'restarting'
  /** It is not, though its Deployment wants a replica. */
  | 'down'
  /** It was left out, or scaled to zero. */
  | 'off'
  | 'unknown';

export interface KyvernoController {
  readonly component: Component;
  readonly state: ControllerState;
  readonly deployment: KyvernoDeployment | undefined;
  readonly lease: LeaseRecord | undefined;
  readonly pods: readonly ControllerPod[];
  /** Those that it serves. Undefined if they cannot be read. */
  readonly webhooks: readonly Webhook[] | undefined;
}

/** Kyverno's controllers at one moment. */
export type Kyverno = Readonly<Record<Component, KyvernoController>>;

/** kygraph's controller for the same work. */
export const COUNTERPART: Readonly<Record<Component, ControllerType>> = {
  'admission-controller': 'POLICY_CACHE',
  'background-controller': 'UPDATE_REQUEST',
  'cleanup-controller': 'TTL',
  'reports-controller': 'RESOURCE_HASH',
};

/** A new Pod has to start, and then wait for the old one's Lease to lapse. */
export const RESTART_MS = 40_000;
const CHECK = "Whether Kyverno's controllers are running";

export const controllerFaultId = (component: Component): string => `kyverno/${component}`;

function stateOf(
  inspection: Inspection,
  component: Component,
  deployment: KyvernoDeployment | undefined,
  lease: LeaseRecord | undefined,
): ControllerState {
  const { now, controllers } = inspection;
  const { kyverno, installation } = controllers;
  const presence = kyverno.of(COUNTERPART[component]);
  if (presence === 'alive') return 'running';
  if (presence === 'unknown' || !installation.isLoaded) return 'unknown';
  // If the two clocks differ, a Lease that is being renewed looks lapsed until a renewal has been seen.
  if (lease?.lease.holder && deployment?.replicas !== 0 && now - kyverno.status.current.since < RENEWAL_MS) {
    inspection.waitFor(CHECK);
    return 'unknown';
  }
  const isWanted = Boolean(deployment?.replicas);
  const lastActive = lease?.heardAt ?? (isWanted ? deployment?.createdAt : undefined) ?? 0;
  if (now - lastActive < RESTART_MS) return 'restarting';
  return isWanted ? 'down' : 'off';
}

export function surveyKyverno(inspection: Inspection, leases: LeaseHistory): Kyverno {
  const { installation, kyverno } = inspection.controllers;
  inspection.relyOn(CHECK, kyverno.status.current);
  if (!installation.isLoaded) inspection.waitFor('How Kyverno is installed');
  else if (installation.configProblem) inspection.skip('How Kyverno is installed', installation.configProblem);
  const webhooks = watchWebhooks(inspection);
  const pods = installation.lastKnown?.deployments.length
    ? inspection.watch("Whether Kyverno's Pods keep restarting", {
        resource: { group: '', resource: 'pods' },
        namespace: installation.namespace,
        labelSelector: `${COMPONENT_LABEL} in (${COMPONENTS.join()})`,
        decode: readPod,
      })
    : [];
  const survey = (component: Component): KyvernoController => {
    const deployment = installation.lastKnown?.deploymentOf(component);
    const lease = leases.of(leaseName(component));
    return {
      component,
      state: stateOf(inspection, component, deployment, lease),
      deployment,
      lease,
      pods: (pods ?? []).flatMap((pod) => (pod?.component === component ? pod : [])),
      webhooks: webhooks?.filter(({ servedBy }) => servedBy === component),
    };
  };
  return Object.fromEntries(COMPONENTS.map((component) => [component, survey(component)])) as Kyverno;
}

/** Whether it runs or is meant to. */
export const isInUse = ({ state, deployment }: KyvernoController): boolean =>
  state === 'running' || Boolean(deployment?.replicas);

/** Whether it has been running for long enough to have caught up with its work. */
export const isSettled = ({ state, lease }: KyvernoController, now: number): boolean =>
  state === 'running' && now - Math.max(lease?.resumedAt.at(-1) ?? 0, lease?.lease.acquiredAt ?? 0) >= RESTART_MS;
