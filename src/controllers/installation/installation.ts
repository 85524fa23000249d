import type { Component } from '../../engine/kyverno-config.js';
import { serviceAccount, type Subject } from '../../kube/access/subject-review.js';
import type { KyvernoDeployment } from './deployment.js';

const DEFAULT_SCAN_INTERVAL_MS = 3_600_000;

/** How Kyverno is deployed. What no Deployment says is as its chart has it by default. */
export class Installation {
  constructor(
    readonly namespace: string,
    readonly deployments: readonly KyvernoDeployment[],
    /** From kygraph's own flag, which holds for every controller. */
    private readonly exceptionOverride: string | undefined,
  ) {}

  get version(): string | undefined {
    return this.deployments.find(({ version }) => version)?.version;
  }

  deploymentOf(component: Component): KyvernoDeployment | undefined {
    return this.deployments.find((deployment) => deployment.component === component);
  }

  accountOf(component: Component): Subject {
    return serviceAccount(this.namespace, this.deploymentOf(component)?.account ?? `kyverno-${component}`);
  }

  /** The user whose writes Kyverno's webhook passes over. Undefined if there is no admission controller. */
  get backgroundUser(): string | undefined {
    const admission = this.deploymentOf('admission-controller');
    return admission && (admission.backgroundUser ?? this.accountOf('background-controller').user);
  }

  scanIntervalMs(component: 'background-controller' | 'reports-controller'): number {
    return this.deploymentOf(component)?.scanIntervalMs ?? DEFAULT_SCAN_INTERVAL_MS;
  }

  /**
   * Whose PolicyExceptions of an API group a controller heeds: one namespace's, everyone's (`*`), or nobody's. With no
   * background or reports controller, the admission controller's setting stands in for it.
   */
  exceptionNamespace(component: Component, group: string): string | undefined {
    const standIn = component === 'cleanup-controller' ? undefined : this.deploymentOf('admission-controller');
    const namespace = this.exceptionOverride ?? (this.deploymentOf(component) ?? standIn)?.exceptionNamespace;
    if (namespace !== '') return namespace;
    // Turned on with no namespace, Kyverno heeds every exception of a CEL policy, and none of a classic one.
    return group === 'kyverno.io' ? undefined : '*';
  }
}
