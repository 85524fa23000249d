import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { rule } from '../../test/support/objects.js';
import { checkingField, graphqlRequest, load } from '../load.js';
import { alternate, report, startWorker } from '../measure.js';
import { createPods, hashOfPod, NAMESPACES } from '../pods.js';

const FIELDS = 'hash resource { namespace name uid }';
const LOOKUP = `query ($uid: String!) { resourceHash(uid: $uid) { ${FIELDS} } }`;
const PAGE = `query ($first: Int!) {
  resourceHashes(first: $first) { totalCount pageInfo { hasNextPage endCursor } nodes { ${FIELDS} } }
}`;

export async function requests({ tiny, rounds }, keep) {
  const perPage = tiny ? 2 : 100;
  const cluster = await keep(startCluster());
  await createPods(cluster, perPage * NAMESPACES);
  // The tenant may list one namespace of the hundred, and does not say which.
  const tenant = await cluster.user('tenant');
  await cluster.grant(tenant, [rule(['list'], ['pods'])], 'team-0');
  const path = '/api/v1/namespaces/team-0/pods';
  const nodes = (await cluster.admin.get(path)).items.map((pod) => {
    const { namespace, name, uid } = pod.metadata;
    return { hash: hashOfPod(pod), resource: { namespace, name, uid } };
  });
  const open = await keep(startKygraph(cluster.kubeconfig, ['--rate-limit', '0', '--no-results']));
  const guarded = await keep(
    startKygraph(cluster.kubeconfig, ['--rate-limit', '0', '--auth', 'token', '--no-results']),
  );
  const fixed = await keep(startWorker('fixed-bytes', JSON.stringify({ data: { resourceHash: nodes[0] } })));

  const rateOf = (request, check) => async () =>
    (await load(request, { ms: tiny ? 100 : 2000, connections: 16, check })).rate;
  const lookup = (url, token?) =>
    rateOf(
      graphqlRequest(url, LOOKUP, { uid: nodes[0].resource.uid }, token),
      checkingField((node) => assert.deepEqual(node, nodes[0])),
    );
  const page = (url, total, token?) =>
    rateOf(
      graphqlRequest(url, PAGE, { first: perPage }, token),
      checkingField((found) => assert.deepEqual([found.totalCount, found.nodes], [total, nodes])),
    );
  const { server, token, caFile } = cluster.plane;
  // The answer may come in chunks, whose lengths can split a name, so it is checked by its size.
  const leastBytes = JSON.stringify((await cluster.admin.get(path)).items).length;
  const contenders = {
    fixed: lookup(fixed.greeting),
    lookup: lookup(open.url),
    tenantLookup: lookup(guarded.url, tenant.token),
    apiServer: rateOf({ url: `${server}${path}?resourceVersion=0`, token, ca: readFileSync(caFile) }, (body) =>
      assert(body.length > leastBytes),
    ),
    page: page(open.url, perPage * NAMESPACES),
    tenantPage: page(guarded.url, perPage, tenant.token),
  };
  const [, ...results] = await alternate(rounds + 1, contenders);

  console.log(`Over 16 connections, among ${perPage * NAMESPACES} Pods, with pages of ${perPage}\n`);
  report(results, {
    'Look-ups, against fixed bytes': ({ lookup, fixed }) => lookup / fixed,
    "Pages, against the API server's cached list": ({ page, apiServer }) => page / apiServer,
    'Look-ups as a tenant, against no authentication': ({ tenantLookup, lookup }) => tenantLookup / lookup,
    'Pages as a tenant, against no authentication': ({ tenantPage, page }) => tenantPage / page,
    'Fixed bytes, a second': ({ fixed }) => fixed,
    'Look-ups a second': ({ lookup }) => lookup,
    "The API server's lists, a second": ({ apiServer }) => apiServer,
    'Pages a second': ({ page }) => page,
  });
}
