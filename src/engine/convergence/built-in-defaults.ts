import type { ResourceType } from '../../kube/resource-type.js';
import { asArray, asRecord, asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { describeImage } from '../values/image-reference.js';
import { textAt } from '../values/record.js';

/*
 * What the API server fills in for built-in types. Their OpenAPI schemas state few of these, and `managedFields` credit
 * them to whoever wrote the object, so only its value tells a default from a field that a policy has dropped. A default
 * that is missing here costs a write that changes nothing.
 */

const BUILT_IN_GROUP =
  /^(|apps|autoscaling|batch|policy|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

export const isBuiltIn = ({ group }: Pick<ResourceType, 'group'>): boolean => BUILT_IN_GROUP.test(group);

/** The defaults of one object's fields, which may depend on the fields that were given. */
type Defaults = JsonRecord | ((given: JsonRecord, root: JsonRecord) => JsonRecord);

/** Stands for a default whose value the server keeps up itself. */
export const ANY_VALUE = Symbol('any value');

const RBAC = 'rbac.authorization.k8s.io';

function pullPolicyOf(image: string): string {
  return describeImage(image)?.tag === 'latest' ? 'Always' : 'IfNotPresent';
}

const rolling =
  (rollingUpdate: JsonRecord): Defaults =>
  ({ type }) => ({ type: 'RollingUpdate', ...((type ?? 'RollingUpdate') === 'RollingUpdate' && { rollingUpdate }) });

function serviceDefaults({ type = 'ClusterIP', sessionAffinity, externalIPs }: JsonRecord): JsonRecord {
  const isExposed = type === 'NodePort' || type === 'LoadBalancer' || asArray(externalIPs).length > 0;
  return {
    type: 'ClusterIP',
    sessionAffinity: 'None',
    ...(sessionAffinity === 'ClientIP' && { sessionAffinityConfig: { clientIP: { timeoutSeconds: 10_800 } } }),
    ...(type !== 'ExternalName' && { internalTrafficPolicy: 'Cluster' }),
    ...(isExposed && { externalTrafficPolicy: 'Cluster' }),
    ...(type === 'LoadBalancer' && { allocateLoadBalancerNodePorts: true }),
  };
}

function limitDefaults(item: JsonRecord): JsonRecord {
  if (item.type !== 'Container') return {};
  const limits = { ...asRecord(item.max), ...asRecord(item.default) };
  return { default: limits, defaultRequest: { ...asRecord(item.min), ...limits } };
}

function jobDefaults({ parallelism, backoffLimitPerIndex, podFailurePolicy }: JsonRecord): JsonRecord {
  return {
    ...(parallelism === undefined && { completions: 1 }),
    parallelism: 1,
    backoffLimit: backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
    completionMode: 'NonIndexed',
    suspend: false,
    manualSelector: false,
    podReplacementPolicy: podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
  };
}

const byPercent = { type: 'Percent', value: 100, periodSeconds: 15 };

/** By path: the kind, then each field's name. A list's items have the list's path. */
const DEFAULTS: readonly (readonly [RegExp, Defaults])[] = [
  [/^\w+$/, { spec: {} }],
  [/\.(template|jobTemplate|volumeClaimTemplates?)$|^ResourceClaimTemplate\.spec$/, { metadata: {}, spec: {} }],

  [
    /^Pod\.spec$|\.template\.spec$/,
    ({ serviceAccount, serviceAccountName }) => ({
      dnsPolicy: 'ClusterFirst',
      restartPolicy: 'Always',
      schedulerName: 'default-scheduler',
      securityContext: {},
      terminationGracePeriodSeconds: 30,
      serviceAccount: serviceAccountName,
      serviceAccountName: serviceAccount,
    }),
  ],
  [/^Pod\.spec$/, { enableServiceLinks: true }],
  [
    /\.(containers|initContainers)$/,
    (container) => ({
      imagePullPolicy: pullPolicyOf(textAt(container, 'image')),
      terminationMessagePath: '/dev/termination-log',
      terminationMessagePolicy: 'File',
      resources: {},
    }),
  ],
  [/^Pod\.spec\.\w+\.resources$/, ({ limits }) => ({ requests: limits })],
  [/^Pod\.spec\.\w+\.ports$/, (port, pod) => (at(pod, 'spec', 'hostNetwork') ? { hostPort: port.containerPort } : {})],
  [/\.ports$/, { protocol: 'TCP' }],
  [/Probe$/, { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 }],
  [/\.httpGet$/, { path: '/', scheme: 'HTTP' }],
  [/\.grpc$/, { service: '' }],
  [/\.fieldRef$/, { apiVersion: 'v1' }],
  [/\.resourceFieldRef$/, { divisor: '0' }],
  [/\.volumes$/, (volume) => (Object.keys(volume).length === 1 ? { emptyDir: {} } : {})],
  [/\.volumes\.(secret|configMap|downwardAPI|projected)$/, { defaultMode: 0o644 }],
  [/\.volumes\.image$/, (image) => ({ pullPolicy: pullPolicyOf(textAt(image, 'reference')) })],
  [/\.serviceAccountToken$/, { expirationSeconds: 3600 }],
  [/\.hostPath$/, { type: '' }],
  [/\.iscsi$/, { iscsiInterface: 'default' }],
  [/\.rbd$/, { pool: 'rbd', user: 'admin', keyring: '/etc/ceph/keyring' }],
  [/\.azureDisk$/, { cachingMode: 'ReadWrite', fsType: 'ext4', readOnly: false, kind: 'Shared' }],

  [/^(Deployment|StatefulSet|ReplicaSet|ReplicationController)\.spec$/, { replicas: 1 }],
  [/^ReplicationController\.spec$/, (spec) => ({ selector: at(spec, 'template', 'metadata', 'labels') })],
  [/^Deployment\.spec$/, { strategy: {}, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 }],
  [/^Deployment\.spec\.strategy$/, rolling({ maxSurge: '25%', maxUnavailable: '25%' })],
  [/^(DaemonSet|StatefulSet)\.spec$/, { updateStrategy: {}, revisionHistoryLimit: 10 }],
  [/^DaemonSet\.metadata$/, { annotations: { 'deprecated.daemonset.template.generation': ANY_VALUE } }],
  [/^DaemonSet\.spec\.updateStrategy$/, rolling({ maxSurge: 0, maxUnavailable: 1 })],
  [/^StatefulSet\.spec\.updateStrategy$/, rolling({ partition: 0, maxUnavailable: 1 })],
  [
    /^StatefulSet\.spec$/,
    {
      serviceName: '',
      podManagementPolicy: 'OrderedReady',
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain' },
    },
  ],
  [/\.volumeClaimTemplates$/, { apiVersion: 'v1', kind: 'PersistentVolumeClaim', status: { phase: 'Pending' } }],
  [/^Job\.spec$/, jobDefaults],
  [/\.onPodConditions$/, { status: 'True' }],
  [
    /^CronJob\.spec$/,
    { concurrencyPolicy: 'Allow', suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1 },
  ],
  [
    /^HorizontalPodAutoscaler\.spec$/,
    {
      minReplicas: 1,
      metrics: [
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
      ],
    },
  ],
  [
    /^HorizontalPodAutoscaler\.spec\.behavior$/,
    {
      scaleUp: {
        stabilizationWindowSeconds: 0,
        selectPolicy: 'Max',
        policies: [{ type: 'Pods', value: 4, periodSeconds: 15 }, byPercent],
      },
      scaleDown: { selectPolicy: 'Max', policies: [byPercent] },
    },
  ],

  [/^Namespace\.metadata$/, ({ name }) => ({ labels: { 'kubernetes.io/metadata.name': name } })],
  [/^Secret$/, { type: 'Opaque' }],
  [/^LimitRange\.spec\.limits$/, limitDefaults],
  [/^Service\.spec$/, serviceDefaults],
  [/^Service\.spec\.ports$/, ({ port }) => ({ targetPort: port })],
  [/^EndpointSlice\.ports$/, { name: '' }],
  [/^EndpointSlice\.endpoints$/, { conditions: {} }],
  [
    /^NetworkPolicy\.spec$/,
    ({ egress }) => ({
      podSelector: {},
      policyTypes: ['Ingress', ...(asRecords(egress).length > 0 ? ['Egress'] : [])],
    }),
  ],
  [/^Ingress\.spec\..*\.service$/, { port: {} }],
  [/^IngressClass\.spec\.parameters$/, { scope: 'Cluster' }],
  [/Binding\.roleRef$/, { apiGroup: RBAC }],
  [/Binding\.subjects$/, ({ kind }) => (kind === 'ServiceAccount' ? {} : { apiGroup: RBAC })],
  [/^PriorityClass$/, { value: 0, preemptionPolicy: 'PreemptLowerPriority' }],

  [/^PersistentVolumeClaim\.spec$|\.volumeClaimTemplates?\.spec$/, { volumeMode: 'Filesystem' }],
  [/^PersistentVolume\.spec$/, { volumeMode: 'Filesystem', persistentVolumeReclaimPolicy: 'Retain' }],
  [/^StorageClass$/, { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }],
  [
    /^CSIDriver\.spec$/,
    {
      attachRequired: true,
      podInfoOnMount: false,
      storageCapacity: false,
      fsGroupPolicy: 'ReadWriteOnceWithFSType',
      volumeLifecycleModes: ['Persistent'],
      requiresRepublish: false,
      seLinuxMount: false,
      preventPodSchedulingIfMissing: false,
    },
  ],
  [/\.devices\.requests\.(exactly|firstAvailable)$/, { allocationMode: 'ExactCount', count: 1 }],

  [/Configuration\.webhooks$/, { failurePolicy: 'Fail', timeoutSeconds: 10, reinvocationPolicy: 'Never' }],
  [/AdmissionPolicy\.spec$/, { failurePolicy: 'Fail' }],
  [
    /\.(webhooks|matchConstraints|matchResources)$/,
    { matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} },
  ],
  [/\.(webhooks\.rules|match\w+\.(resourceRules|excludeResourceRules))$/, { scope: '*' }],
  [/\.clientConfig\.service$|^APIService\.spec\.service$/, { port: 443 }],
  [/^CustomResourceDefinition\.spec$/, { conversion: { strategy: 'None' } }],
  [
    /^CustomResourceDefinition\.spec\.names$/,
    (names) => ({ singular: textAt(names, 'kind').toLowerCase(), listKind: `${textAt(names, 'kind')}List` }),
  ],
  [/^FlowSchema\.spec$/, { matchingPrecedence: 1000 }],
  [/^PriorityLevelConfiguration\.spec\.limited$/, { nominalConcurrencyShares: 30, lendablePercent: 0 }],
  [/^PriorityLevelConfiguration\..*\.queuing$/, { handSize: 8, queues: 64, queueLengthLimit: 50 }],
];

/** The defaults at `path`, where `root` has `given`. A default that is an object holds its own fields' defaults. */
export function builtInDefaults(path: string, given: JsonRecord, root: JsonRecord): JsonRecord {
  return Object.fromEntries(
    DEFAULTS.filter(([pattern]) => pattern.test(path)).flatMap(([, defaults]) =>
      Object.entries(typeof defaults === 'function' ? defaults(given, root) : defaults),
    ),
  );
}
