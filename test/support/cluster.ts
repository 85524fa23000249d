import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KubeClient } from '../../src/kube/client/client.js';
import { ConfigCredentials } from '../../src/kube/config/credentials.js';
import { tokenConfig } from '../../src/kube/config/kubeconfig.js';
import { hasStatus } from '../../src/kube/errors.js';
import { pathOf } from '../../src/kube/resource-type.js';
import { systemClock } from '../../src/runtime/clock.js';
import { ensureBinaries } from '../../src/sandbox/binaries.js';
import { ControlPlane } from '../../src/sandbox/control-plane.js';
import { EXAMPLE_CRDS } from '../../src/sandbox/examples.js';
import { ManifestLoader } from '../../src/sandbox/loader.js';
import { readManifests } from '../../src/sandbox/manifests.js';

const RBAC = 'rbac.authorization.k8s.io';

/** The demo's sandbox, with what a test needs to change it. */
export async function startCluster({ crds = [EXAMPLE_CRDS], apiServerFlags = [] } = {}) {
  const plane = await ControlPlane.start({ binaries: await ensureBinaries(), apiServerFlags });
  const { admin } = plane;
  const loader = new ManifestLoader(admin);
  await loader.load(readManifests(crds));

  const path = async ({ apiVersion, kind, metadata }, subresource?) =>
    pathOf(await loader.typeOf(apiVersion, kind), { ...metadata, subresource });
  const applyAll = (objects) =>
    loader.load(
      objects.map((object) => ({ origin: 'test', apiVersion: object.apiVersion, kind: object.kind, object })),
    );
  const apply = async (object) => (await applyAll([object]))[0];

  /** Gives a user these rules, in one namespace or everywhere. The binding that comes back can be deleted. */
  async function grant(user, rules, namespace?) {
    const prefix = namespace ? '' : 'Cluster';
    const metadata = { name: `grant-${randomUUID()}`, namespace };
    await apply({ apiVersion: `${RBAC}/v1`, kind: `${prefix}Role`, metadata, rules });
    return apply({
      apiVersion: `${RBAC}/v1`,
      kind: `${prefix}RoleBinding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind: `${prefix}Role`, name: metadata.name },
      subjects: [{ apiGroup: RBAC, kind: 'User', name: user.name }],
    });
  }

  return {
    plane,
    admin,
    loader,
    kubeconfig: plane.kubeconfig,
    apply,
    applyAll,
    grant,
    get: async (object) => admin.get(await path(object)),
    exists: async (object) =>
      admin.get(await path(object)).then(
        () => true,
        (error) => (hasStatus(error, 404) ? false : Promise.reject(error)),
      ),
    patch: async (object, patch, subresource?) => admin.patch(await path(object, subresource), patch),
    delete: async (object) => admin.delete(await path(object), { gracePeriodSeconds: 0 }),
    stop: () => plane.stop(),

    /** A service account with a real token and no rights. */
    async user(name, namespace = 'default') {
      const account = await apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } });
      const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: {} };
      const { status } = await admin.create(await path(account, 'token'), request);
      return { name: `system:serviceaccount:${namespace}:${name}`, token: status.token, account };
    },

    /** The API server itself, with a user's token. */
    clientFor({ token }) {
      const credentials = new ConfigCredentials(
        tokenConfig({ server: plane.server, caFile: plane.caFile }, { token }),
        systemClock,
      );
      return new KubeClient(plane.server, credentials, systemClock);
    },

    kubeconfigFor({ user = { token: plane.token }, server = plane.server, namespace = undefined }) {
      const file = join(plane.folder, `kubeconfig-${randomUUID()}`);
      const config = {
        'current-context': 'test',
        clusters: [{ name: 'test', cluster: { server, 'certificate-authority': plane.caFile } }],
        users: [{ name: 'test', user }],
        contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
      };
      writeFileSync(file, JSON.stringify(config));
      return file;
    },
  };
}

/** Runs `work` for 0 to `count` - 1, a few at a time. */
export async function inParallel(count, work, width = 16) {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}
