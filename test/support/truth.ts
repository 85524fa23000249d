import { parseExactJson } from '../../src/controllers/resource-hash/exact-json.js';
import { hashObject } from '../../src/controllers/resource-hash/hash.js';
import { readAll } from '../../src/kube/client/http.js';
import { TTL } from './objects.js';
import * as ops from './operations.generated.js';

const sorted = (items) => items.toSorted();
const KINDS = { kinds: ['ConfigMap'] };

/** The hash of an object as a GET gives it. */
export async function hashAt(cluster, path) {
  return hashObject(parseExactJson((await readAll((await cluster.admin.open(path)).body, Infinity)).toString()));
}

/** What the caches should hold, from fresh lists. It covers ConfigMaps, ClusterPolicies and update requests. */
export async function clusterState({ admin }) {
  const { items: maps } = await admin.get('/api/v1/configmaps');
  const { items: policies } = await admin.get('/apis/kyverno.io/v1/clusterpolicies');
  const { items: requests } = await admin.get('/apis/kyverno.io/v2/updaterequests');
  return {
    hashes: sorted(
      maps.map((map) => `${map.metadata.uid} ${hashObject({ apiVersion: 'v1', kind: 'ConfigMap', ...map })}`),
    ),
    expiries: sorted(
      maps
        .filter(({ metadata }) => metadata.labels?.[TTL])
        .map(({ metadata }) => `${metadata.uid} ${metadata.labels[TTL]}`),
    ),
    policies: sorted(policies.map(({ metadata, spec }) => `${metadata.name} ${spec.rules[0].name}`)),
    requests: sorted(requests.map(({ metadata, status }) => `${metadata.name} ${status?.retryCount ?? 0}`)),
  };
}

function summarise(hashes, expiries, policies, requests) {
  return {
    hashes: sorted(hashes.map(({ resource, hash }) => `${resource.uid} ${hash}`)),
    expiries: sorted(expiries.map(({ resource, ttl }) => `${resource.uid} ${ttl}`)),
    policies: sorted(policies.map(({ name, rules }) => `${name} ${rules[0].name}`)),
    requests: sorted(requests.map(({ name, retryCount }) => `${name} ${retryCount}`)),
  };
}

export async function queriedState(client) {
  return summarise(
    await client.all(ops.HashListDocument, { filter: KINDS }),
    await client.all(ops.ExpiryListDocument, { filter: { resource: KINDS } }),
    await client.all(ops.PolicyListDocument),
    await client.all(ops.RequestListDocument),
  );
}

/** Subscribes to the same four lists, and replays their events. */
export function subscribeToState(client, transport = 'ws') {
  const feeds = [
    client.subscribe(ops.HashEventsDocument, { filter: KINDS }, transport),
    client.subscribe(ops.ExpiryEventsDocument, { filter: { resource: KINDS } }, transport),
    client.subscribe(ops.PolicyEventsDocument, {}, transport),
    client.subscribe(ops.RequestEventsDocument, {}, transport),
  ];
  return {
    feeds,
    synced: () => feeds.every(({ synced }) => synced),
    faults: () => feeds.flatMap(({ errors, violations }) => [...errors, ...violations]),
    state: () => summarise(...feeds.map(({ nodes }) => [...nodes.values()])),
    close: () => feeds.forEach((feed) => feed.close()),
  };
}
