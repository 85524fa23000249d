import { setTimeout as delay } from 'node:timers/promises';
import { createTenant, EDIT_ROLE, smallPolicy, trigger } from './careless-tenant.js';
import { inParallel } from './cluster.js';
import { hashing, namespace } from './objects.js';

export const WRITER_FLAGS = ['--auth', 'token', '--reconcile', 'update-requests,triggers', '--log-level', 'error'];

/** Two tenants, of which the second has a policy, and `count` more namespaces with one trigger each. */
export async function populate(cluster, count) {
  await cluster.applyAll([namespace('kyverno'), EDIT_ROLE, hashing('maps', 'ConfigMap')]);
  const [tenant, bystander] = [await createTenant(cluster, 'careless'), await createTenant(cluster, 'bystander')];
  await cluster.apply(smallPolicy('bystander'));
  const others = Array.from({ length: count }, (_, index) => `team-${index}`);
  await inParallel(count, async (index) => {
    await cluster.admin.create('/api/v1/namespaces', namespace(others[index]));
    await cluster.admin.create(`/api/v1/namespaces/${others[index]}/configmaps`, trigger(others[index], 'one'));
  });
  return { tenant, bystander, others };
}

/** Resolves once kygraph leads, and has nothing queued. */
export async function untilQuiet(kygraph, token) {
  while (!(await kygraph.as(token).field('{ service { leader } }')).leader) await delay(100);
  for (let quiet = 0; quiet < 3; await delay(300)) {
    const depths = ['triggers', 'update-requests', 'evaluations'].map((queue) =>
      kygraph.metric(`kygraph_queue_depth{queue="${queue}"}`),
    );
    quiet = (await Promise.all(depths)).every((depth) => depth === 0) ? quiet + 1 : 0;
  }
}
