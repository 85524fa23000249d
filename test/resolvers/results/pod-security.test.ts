import { expect, test } from 'vitest';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { policy } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { NO_AUTOGEN } from '../../support/results.js';

/* The API server's own Pod Security admission is the reference. */

const STANDARDS = Object.entries({
  baseline: ['v1.0', 'v1.29', 'latest'],
  // Kyverno applies a control even at a version that is older than it, and the last of these came in 1.23.
  restricted: ['v1.23', 'v1.25', 'latest'],
}).flatMap(([level, versions]) =>
  versions.map((version) => ({ level, version, home: `${level}-${version.replace('.', '-')}` })),
);
const RESTRICTED = {
  allowPrivilegeEscalation: false,
  runAsNonRoot: true,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};
const container = (context, more = {}) => ({
  name: 'app',
  image: 'app',
  securityContext: { ...RESTRICTED, ...context },
  ...more,
});
const having = (context, more?) => ({ containers: [container(context, more)] });
const SPECS = {
  tidy: {},
  bare: { containers: [{ name: 'app', image: 'app' }] },
  'host-network': { hostNetwork: true },
  'host-pid': { hostPID: true },
  'host-path': { volumes: [{ name: 'v', hostPath: { path: '/' } }] },
  nfs: { volumes: [{ name: 'v', nfs: { server: 'nfs', path: '/' } }] },
  'empty-dir': { volumes: [{ name: 'v', emptyDir: {} }] },
  'host-port': having({}, { ports: [{ containerPort: 80, hostPort: 80 }] }),
  privileged: having({ privileged: true, allowPrivilegeEscalation: true }),
  escalates: having({ allowPrivilegeEscalation: true }),
  chown: having({ capabilities: { drop: ['ALL'], add: ['CHOWN'] } }),
  binds: having({ capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] } }),
  admin: having({ capabilities: { drop: ['ALL'], add: ['SYS_ADMIN'] } }),
  'drops-nothing': having({ capabilities: undefined }),
  root: having({ runAsUser: 0 }),
  'may-be-root': having({ runAsNonRoot: undefined }),
  'pod-is-non-root': { ...having({ runAsNonRoot: undefined }), securityContext: { runAsNonRoot: true } },
  unconfined: having({ seccompProfile: { type: 'Unconfined' } }),
  'no-seccomp': having({ seccompProfile: undefined }),
  'pod-has-seccomp': {
    ...having({ seccompProfile: undefined }),
    securityContext: { seccompProfile: { type: 'RuntimeDefault' } },
  },
  apparmor: having({ appArmorProfile: { type: 'Unconfined' } }),
  'selinux-user': having({ seLinuxOptions: { user: 'root' } }),
  'selinux-engine': having({ seLinuxOptions: { type: 'container_engine_t' } }),
  'safe-sysctl': { securityContext: { sysctls: [{ name: 'kernel.shm_rmid_forced', value: '1' }] } },
  'later-sysctl': { securityContext: { sysctls: [{ name: 'net.ipv4.tcp_keepalive_time', value: '1' }] } },
  'unsafe-sysctl': { securityContext: { sysctls: [{ name: 'kernel.msgmax', value: '1' }] } },
  'init-escalates': { initContainers: [container({ allowPrivilegeEscalation: true }, { name: 'init' })] },
  windows: {
    os: { name: 'windows' },
    containers: [{ name: 'app', image: 'app', securityContext: { runAsNonRoot: true } }],
  },
};

const guarding = (home, podSecurity) =>
  policy('guard', [{ name: 'guard', match: { any: [{ resources: { kinds: ['Pod'] } }] }, validate: { podSecurity } }], {
    namespace: home,
    annotations: NO_AUTOGEN,
  });
const world = useKygraph({
  objects: [
    ...STANDARDS.flatMap(({ level, version, home }) => {
      const labels = {
        'pod-security.kubernetes.io/enforce': level,
        'pod-security.kubernetes.io/enforce-version': version,
      };
      return [
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: home, labels } },
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: home } },
        guarding(home, { level, version }),
      ];
    }),
    guarding('default', {
      level: 'restricted',
      version: 'latest',
      exclude: [
        { controlName: 'Host Namespaces' },
        {
          controlName: 'Capabilities',
          images: ['app'],
          restrictedField: 'spec.containers[*].securityContext.capabilities.add',
          values: ['CHOWN'],
        },
      ],
    }),
  ],
});
const check = (name, namespace) =>
  world.kygraph.field(ops.CheckDocument, {
    input: {
      manifest: {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name, namespace },
        spec: { ...having({}), ...SPECS[name] },
      },
    },
  });

test.for(STANDARDS)('$level at $version fails the Pods that the API server refuses', async ({ home }) => {
  const names = Object.keys(SPECS);
  const [failed, refused] = [[], []];
  await inParallel(
    names.length,
    async (index) => {
      const { denial, results } = await check(names[index], home);
      if (denial) expect(denial).toContain('violates PodSecurity');
      if (denial) refused.push(names[index]);
      if (results[0].outcome !== 'PASS') failed.push(names[index]);
    },
    4,
  );
  expect(refused.length).toBeGreaterThan(5);
  expect(failed.sort()).toEqual(refused.sort());
});

test.for([
  ['host-pid', 'PASS'],
  ['chown', 'PASS'],
  ['admin', 'FAIL'],
  ['root', 'FAIL'],
])('an exclusion spares only its control and its values: %s is a %s', async ([name, outcome]) => {
  expect((await check(name, 'default')).results).toMatchObject([{ outcome }]);
});
