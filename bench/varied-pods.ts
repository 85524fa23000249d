import { inParallel } from '../test/support/cluster.js';
import { NAMESPACES, podNumbered } from './pods.js';

const pick = (choices, index, salt) =>
  choices[(Math.imul(index + 1, 0x9e3779b1 + 2 * salt * 7919) >>> 16) % choices.length];

function securityContext(index, salt) {
  const one = (choices, more) => pick(choices, index, salt * 10 + more);
  return {
    runAsUser: one([0, 1000 + index, 1000 + index, 1000 + index], 1),
    runAsNonRoot: one([true, true, undefined], 2),
    allowPrivilegeEscalation: one([false, false, undefined], 3),
    seccompProfile: one([{ type: 'RuntimeDefault' }, { type: 'RuntimeDefault' }, { type: 'Unconfined' }, undefined], 4),
    capabilities: one(
      [{ drop: ['ALL'] }, { drop: ['ALL'], add: ['NET_BIND_SERVICE'] }, { add: ['NET_RAW'] }, undefined],
      5,
    ),
  };
}

/** A Pod that differs from every other in what the Pod Security policies read: its containers, their users and their ports. */
export function variedPod(index) {
  const pod = podNumbered(index);
  const [main] = pod.spec.containers;
  const sidecar = {
    name: `sidecar-${index}`,
    image: `registry.example/proxy:${index}`,
    securityContext: securityContext(index, 2),
  };
  const ports = [
    ...main.ports,
    {
      containerPort: 10_000 + (index % 50_000),
      hostPort: pick([undefined, undefined, undefined, 5000 + (index % 2000)], index, 1),
    },
  ];
  const containers = [
    { ...main, name: `app-${index}`, ports, securityContext: securityContext(index, 1) },
    ...pick([[], [sidecar]], index, 2),
  ];
  const volumes = [
    ...pod.spec.volumes,
    ...pick([[], [], [], [{ name: 'host', hostPath: { path: `/var/${index}` } }]], index, 3),
  ];
  return {
    ...pod,
    spec: { ...pod.spec, containers, volumes, hostPID: pick([false, false, false, false, true], index, 4) },
  };
}

/** The same Pod under another name. */
export const replicaPod = (index) => ({ ...variedPod(0), metadata: podNumbered(index).metadata });

export async function createVariedPods({ admin }, count, podAt = variedPod) {
  await inParallel(NAMESPACES, (index) => admin.create('/api/v1/namespaces', { metadata: { name: `team-${index}` } }));
  await inParallel(count, (index) =>
    admin.create(`/api/v1/namespaces/${podAt(index).metadata.namespace}/pods`, podAt(index)),
  );
}
