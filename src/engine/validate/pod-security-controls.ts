import { asRecord, asRecords, asStrings, at, type JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';

/* The controls of the Pod Security Standards, with the fields and the wording that Kyverno reports them by. */

export interface FieldFault {
  readonly field: string;
  /** The container that has the field. */
  readonly container?: JsonRecord | undefined;
  /** What is forbidden there. Without one, the field is missing if `isRequired`, and otherwise must not be there at all. */
  readonly value?: string | number | boolean | readonly string[];
  readonly isRequired?: boolean;
  /** Kyverno's message names the control and leaves the field out. */
  readonly isUnlisted?: boolean;
}

/** The Pod's spec, or one of its containers. */
interface Holder {
  readonly path: string;
  readonly fields: JsonRecord;
  readonly container?: JsonRecord;
}

export interface PodUnderTest {
  readonly annotations: JsonRecord;
  readonly spec: Holder;
  readonly containers: readonly Holder[];
  /** Of Kubernetes 1.x. */
  readonly minor: number;
}

export interface Control {
  /** As an exclusion's `controlName` has it. */
  readonly name: string;
  readonly level: 'baseline' | 'restricted';
  readonly reason: string | ((faults: readonly FieldFault[]) => string);
  readonly faults: (pod: PodUnderTest) => FieldFault[];
}

export function podUnderTest(metadata: unknown, spec: JsonRecord, minor: number): PodUnderTest {
  const containers = ['initContainers', 'containers', 'ephemeralContainers'].flatMap((list) =>
    asRecords(spec[list]).map((fields, index) => ({ path: `spec.${list}[${index}]`, fields, container: fields })),
  );
  return {
    annotations: asRecord(at(metadata, 'annotations')),
    spec: { path: 'spec', fields: spec },
    containers,
    minor,
  };
}

const words = (text: string): string[] => text.trim().split(/\s+/);
const setting = ({ fields }: Holder, ...path: string[]): unknown => at(fields, 'securityContext', ...path) ?? undefined;
const everywhere = ({ spec, containers }: PodUnderTest): Holder[] => [spec, ...containers];
const isExemptOnWindows = ({ spec, minor }: PodUnderTest): boolean =>
  minor >= 25 && at(spec.fields, 'os', 'name') === 'windows';

function fault({ path: holder, container }: Holder, path: readonly string[], value?: FieldFault['value']): FieldFault {
  return { field: `${holder}.securityContext.${path.join('.')}`, container, value, isRequired: value === undefined };
}

/** Each holder whose `securityContext` has a value at `path` that is not allowed. */
function forbidding(
  holders: readonly Holder[],
  path: readonly string[],
  isAllowed: (value: unknown) => boolean,
): FieldFault[] {
  return holders.flatMap((holder) => {
    const value = setting(holder, ...path);
    return value === undefined || isAllowed(value) ? [] : [fault(holder, path, value as string)];
  });
}

const among =
  (allowed: readonly unknown[]) =>
  (value: unknown): boolean =>
    allowed.includes(value);
const isConfined = among(['RuntimeDefault', 'Localhost']);
const SECCOMP = ['seccompProfile', 'type'];

function addedBeyond({ containers }: PodUnderTest, allowed: readonly string[]): FieldFault[] {
  return containers.flatMap((holder) => {
    const added = new Set(asStrings(setting(holder, 'capabilities', 'add')).filter((name) => !allowed.includes(name)));
    return added.size > 0 ? [fault(holder, ['capabilities', 'add'], [...added].sort())] : [];
  });
}

function annotated({ annotations }: PodUnderTest, keys: readonly string[], allowed: RegExp): FieldFault[] {
  return keys.flatMap((key) => {
    const value = annotations[key];
    return typeof value === 'string' && !allowed.test(value) ? [{ field: `metadata.annotations[${key}]`, value }] : [];
  });
}

const DEFAULT_CAPABILITIES =
  words(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID
  SETPCAP SETUID SYS_CHROOT`);
const SAFE_VOLUMES = words('configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret');
/** By the minor version from which each is allowed. */
const SAFE_SYSCTLS: readonly [number, string[]][] = [
  [
    0,
    words(
      'kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies net.ipv4.ping_group_range net.ipv4.ip_unprivileged_port_start',
    ),
  ],
  [27, ['net.ipv4.ip_local_reserved_ports']],
  [
    29,
    words(
      'net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes',
    ),
  ],
  [32, ['net.ipv4.tcp_rmem', 'net.ipv4.tcp_wmem']],
];
const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
].flatMap((handler) => ['httpGet', 'tcpSocket'].map((action) => [...handler, action, 'host']));

function seLinuxFaults(pod: PodUnderTest): FieldFault[] {
  const types = [
    '',
    'container_t',
    'container_init_t',
    'container_kvm_t',
    ...(pod.minor >= 31 ? ['container_engine_t'] : []),
  ];
  return everywhere(pod).flatMap((holder) =>
    ['type', 'user', 'role'].flatMap((part) =>
      forbidding([holder], ['seLinuxOptions', part], among(part === 'type' ? types : [''])),
    ),
  );
}

function seccompAnnotations(pod: PodUnderTest): FieldFault[] {
  const keys = pod.containers.map(
    ({ fields }) => `container.seccomp.security.alpha.kubernetes.io/${textAt(fields, 'name')}`,
  );
  return annotated(
    pod,
    ['seccomp.security.alpha.kubernetes.io/pod', ...keys],
    /^((runtime|docker)\/default$|localhost\/)/,
  );
}

/** The containers that leave a setting to a Pod that does not have it right either. */
function unset(
  { spec, containers }: PodUnderTest,
  path: readonly string[],
  isRight: (value: unknown) => boolean,
): FieldFault[] {
  if (isRight(setting(spec, ...path))) return [];
  return containers.filter((holder) => setting(holder, ...path) === undefined).map((holder) => fault(holder, path));
}

/** In the order of Kyverno's messages. It applies each control from version 1.0 on, and so does this. */
export const CONTROLS: readonly Control[] = [
  {
    name: 'Privilege Escalation',
    level: 'restricted',
    reason: 'allowPrivilegeEscalation != false',
    faults: (pod) =>
      (isExemptOnWindows(pod) ? [] : pod.containers).flatMap((holder) => {
        const value = setting(holder, 'allowPrivilegeEscalation');
        const found = value === true || (setting(holder) ? 'nil' : undefined);
        return value === false ? [] : [fault(holder, ['allowPrivilegeEscalation'], found)];
      }),
  },
  {
    name: 'AppArmor',
    level: 'baseline',
    reason: (faults) => {
      const distinct = new Set(faults.map(({ field, value }) => (field.startsWith('metadata') ? field : value)));
      return `forbidden AppArmor profile${distinct.size > 1 ? 's' : ''}`;
    },
    faults: (pod) => [
      ...forbidding(everywhere(pod), ['appArmorProfile', 'type'], isConfined),
      ...annotated(
        pod,
        Object.keys(pod.annotations).filter((key) => key.startsWith('container.apparmor.security.beta.kubernetes.io/')),
        /^($|runtime\/default$|localhost\/)/,
      ),
    ],
  },
  {
    name: 'Capabilities',
    level: 'baseline',
    reason: 'non-default capabilities',
    faults: (pod) => addedBeyond(pod, DEFAULT_CAPABILITIES),
  },
  {
    name: 'Capabilities',
    level: 'restricted',
    reason: 'unrestricted capabilities',
    faults(pod) {
      if (isExemptOnWindows(pod)) return [];
      const keeping = pod.containers.flatMap((holder) => {
        const dropped = [...new Set(asStrings(setting(holder, 'capabilities', 'drop')))].sort();
        return dropped.includes('ALL')
          ? []
          : [fault(holder, ['capabilities', 'drop'], dropped.length > 0 ? dropped : undefined)];
      });
      return [...keeping, ...addedBeyond(pod, ['NET_BIND_SERVICE'])];
    },
  },
  {
    name: 'Host Namespaces',
    level: 'baseline',
    reason: 'host namespaces',
    faults: ({ spec }) =>
      ['hostNetwork', 'hostPID', 'hostIPC']
        .filter((key) => spec.fields[key] === true)
        .map((key) => ({ field: `spec.${key}`, value: true })),
  },
  {
    name: 'HostPath Volumes',
    level: 'baseline',
    reason: 'hostPath volumes',
    faults: ({ spec }) =>
      asRecords(spec.fields.volumes).flatMap(({ hostPath }, index) =>
        hostPath ? [{ field: `spec.volumes[${index}].hostPath`, value: textAt(hostPath, 'path') }] : [],
      ),
  },
  {
    name: 'Host Ports',
    level: 'baseline',
    reason: 'hostPort',
    faults: ({ containers }) =>
      containers.flatMap(({ path, fields, container }) =>
        asRecords(fields.ports).flatMap(({ hostPort }, index) =>
          hostPort ? [{ field: `${path}.ports[${index}].hostPort`, container, value: Number(hostPort) }] : [],
        ),
      ),
  },
  {
    // No exclusion can name it.
    name: '',
    level: 'baseline',
    reason: 'probe or lifecycle host',
    faults: ({ containers }) =>
      containers.flatMap(({ path, fields, container }) =>
        HANDLERS.filter((host) => textAt(fields, ...host)).map((host) => ({
          field: `${path}.${host.join('.')}`,
          container,
          isUnlisted: true,
        })),
      ),
  },
  {
    name: 'Privileged Containers',
    level: 'baseline',
    reason: 'privileged',
    faults: ({ containers }) => forbidding(containers, ['privileged'], among([false])),
  },
  {
    name: '/proc Mount Type',
    level: 'baseline',
    reason: 'procMount',
    faults: ({ containers }) => forbidding(containers, ['procMount'], among(['Default'])),
  },
  {
    name: 'Volume Types',
    level: 'restricted',
    reason: 'restricted volume types',
    faults: ({ spec }) =>
      asRecords(spec.fields.volumes).flatMap((volume, index) => {
        const sources = Object.keys(volume).filter((key) => key !== 'name' && volume[key]);
        return sources.some(among(SAFE_VOLUMES))
          ? []
          : [{ field: `spec.volumes[${index}].${sources[0] ?? 'unknown'}` }];
      }),
  },
  {
    name: 'Running as Non-root',
    level: 'restricted',
    reason: 'runAsNonRoot != true',
    faults: (pod) => [
      ...forbidding(everywhere(pod), ['runAsNonRoot'], among([true])),
      ...unset(pod, ['runAsNonRoot'], among([true])),
    ],
  },
  {
    name: 'Running as Non-root user',
    level: 'restricted',
    reason: 'runAsUser=0',
    faults: (pod) => forbidding(everywhere(pod), ['runAsUser'], (user) => user !== 0),
  },
  { name: 'SELinux', level: 'baseline', reason: 'seLinuxOptions', faults: seLinuxFaults },
  {
    name: 'Seccomp',
    level: 'baseline',
    reason: 'seccompProfile',
    faults: (pod) => (pod.minor < 19 ? seccompAnnotations(pod) : forbidding(everywhere(pod), SECCOMP, isConfined)),
  },
  {
    name: 'Seccomp',
    level: 'restricted',
    reason: 'seccompProfile',
    faults(pod) {
      if (isExemptOnWindows(pod)) return [];
      const wrong = forbidding(everywhere(pod), SECCOMP, isConfined);
      return wrong.length > 0 ? wrong : unset(pod, SECCOMP, isConfined);
    },
  },
  {
    name: 'Sysctls',
    level: 'baseline',
    reason: 'forbidden sysctls',
    faults: ({ spec, minor }) =>
      asRecords(setting(spec, 'sysctls')).flatMap((sysctl, index) => {
        const name = textAt(sysctl, 'name');
        const isSafe = SAFE_SYSCTLS.some(([since, names]) => minor >= since && names.includes(name));
        return isSafe ? [] : [fault(spec, [`sysctls[${index}]`, 'name'], name)];
      }),
  },
  {
    name: 'HostProcess',
    level: 'baseline',
    reason: 'hostProcess',
    faults: (pod) => forbidding(everywhere(pod), ['windowsOptions', 'hostProcess'], among([false])),
  },
];
