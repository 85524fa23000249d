import { type Component, COMPONENTS } from '../../engine/kyverno-config.js';
import { authorshipOf } from '../../engine/policy/authorship.js';
import { parseGoDuration } from '../../engine/values/duration.js';
import { identityOf, labelsOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asNumber, asRecords, asStrings, asText, asTime, at, type JsonRecord } from '../../runtime/json.js';

export const DEPLOYMENTS: ResourceType = {
  group: 'apps',
  version: 'v1',
  resource: 'deployments',
  kind: 'Deployment',
  namespaced: true,
  verbs: ['list', 'watch'],
  subresources: [],
};

export const COMPONENT_LABEL = 'app.kubernetes.io/component';

/** What a controller's flags say of policy reports. */
export interface Reporting {
  /** Existing resources are scanned in the background. */
  readonly scans: boolean;
  /** A scan passes over what `resourceFilters` leave out. */
  readonly heedsFilters: boolean;
  /** Ephemeral reports are merged into policy reports. */
  readonly aggregates: boolean;
  /** As in `--enableReporting`: `validate`, `generate` and so on. */
  readonly ruleTypes: readonly string[];
  /** As in `--allowedResults`. */
  readonly results: readonly string[];
}

/** The Deployment of one of Kyverno's controllers. */
export interface KyvernoDeployment {
  readonly component: Component;
  readonly namespace: string;
  readonly name: string;
  readonly createdAt: number;
  /** When it was last edited, as by a rollout. */
  readonly changedAt: number;
  readonly replicas: number;
  /** The name of its ServiceAccount. */
  readonly account: string;
  /** Its image's tag. */
  readonly version: string | undefined;
  readonly configMap: string | undefined;
  /** As `--exceptionNamespace` has it, and undefined while exceptions are off. */
  readonly exceptionNamespace: string | undefined;
  /** Between two passes over existing objects. */
  readonly scanIntervalMs: number | undefined;
  /** The user whose writes the admission controller takes for the background controller's. */
  readonly backgroundUser: string | undefined;
  readonly reporting: Reporting;
  /** The Secrets that hold its webhook's certificate authority and serving certificate. */
  readonly caSecret: string | undefined;
  readonly tlsSecret: string | undefined;
}

/** Go takes `-name=value`, `--name=value` and, unless the flag is a switch, `--name value`. The last one counts. */
function flagValue(args: readonly string[], name: string, isSwitch = false): string | undefined {
  const index = args.findLastIndex((arg) => new RegExp(`^--?${name}(=|$)`).test(arg));
  const [, ...value] = args[index]?.split('=') ?? [];
  if (index === -1 || value.length > 0) return index === -1 ? undefined : value.join('=');
  return isSwitch ? 'true' : args[index + 1];
}

function milliseconds(duration: string | undefined): number | undefined {
  const nanoseconds = parseGoDuration(duration ?? '') ?? 0n;
  return nanoseconds > 0n ? Number(nanoseconds / 1_000_000n) : undefined;
}

function readReporting(args: readonly string[]): Reporting {
  const isOn = (name: string): boolean => !/^(0|f|false)$/i.test(flagValue(args, name, true) ?? '');
  return {
    scans: isOn('backgroundScan') && isOn('policyReports'),
    heedsFilters: !isOn('skipResourceFilters'),
    aggregates: isOn('aggregateReports'),
    ruleTypes: (flagValue(args, 'enableReporting') ?? 'validate,mutate,mutateExisting,generate,imageVerify').split(','),
    results: (flagValue(args, 'allowedResults') ?? 'pass,fail,error,warn,skip').split(','),
  };
}

/** Undefined for another program's Deployment: the component's label alone is common. */
export function readDeployment(object: JsonRecord): KyvernoDeployment | undefined {
  const { namespace, name } = identityOf(object);
  const pod = at(object, 'spec', 'template', 'spec');
  const containers = asRecords(at(pod, 'containers'));
  const variableOf = (container: unknown, variable: string): string | undefined =>
    asText(asRecords(at(container, 'env')).findLast((entry) => entry.name === variable)?.value);
  const container = containers.find((candidate) => variableOf(candidate, 'INIT_CONFIG')) ?? containers[0];
  const component = COMPONENTS.find((known) => known === labelsOf(object)[COMPONENT_LABEL]);
  if (!component || !/kyverno/i.test(JSON.stringify([name, labelsOf(object), container]))) return undefined;

  const args = [container?.command, container?.args].flatMap(asStrings);
  const { changedAt, processedAt } = authorshipOf(object);
  const hasExceptions = /^(1|t|true)$/i.test(flagValue(args, 'enablePolicyException', true) ?? '');
  return {
    component,
    namespace,
    name,
    createdAt: asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0,
    changedAt: Math.max(changedAt, processedAt),
    replicas: asNumber(at(object, 'spec', 'replicas')) ?? 1,
    account: asText(at(pod, 'serviceAccountName')) ?? 'default',
    version: /:([^:/@]+)(@|$)/.exec(asText(container?.image) ?? '')?.[1],
    configMap: variableOf(container, 'INIT_CONFIG'),
    exceptionNamespace: hasExceptions ? (flagValue(args, 'exceptionNamespace') ?? '') : undefined,
    scanIntervalMs: milliseconds(
      component === 'reports-controller'
        ? flagValue(args, 'backgroundScanInterval')
        : variableOf(container, 'BACKGROUND_SCAN_INTERVAL'),
    ),
    backgroundUser: flagValue(args, 'backgroundServiceAccountName'),
    reporting: readReporting(args),
    caSecret: flagValue(args, 'caSecretName'),
    tlsSecret: flagValue(args, 'tlsSecretName'),
  };
}
