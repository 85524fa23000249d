import { once } from 'node:events';
import WebSocket from 'ws';
import { inParallel } from './cluster.js';
import { costlyCondition } from './costly.js';
import { configMap, namespace, pod, policy, rule } from './objects.js';

const NAME = '{{ request.object.metadata.name }}';
const onTriggers = { any: [{ resources: { kinds: ['ConfigMap'], selector: { matchLabels: { trigger: 'yes' } } } }] };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const noAutogen = { 'pod-policies.kyverno.io/autogen-controllers': 'none' };

export const trigger = (namespace, name) => configMap(name, { namespace, labels: { trigger: 'yes' } });

const generatingRule = (namespace, name, more = {}) => ({
  name,
  match: onTriggers,
  generate: {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    namespace,
    name: `${name}-${NAME}`,
    generateExisting: true,
    synchronize: true,
    data: { data: { a: 'b' } },
  },
  ...more,
});

/** Makes the ConfigMap `made-TRIGGER`. */
export const smallPolicy = (namespace) => policy('small', [generatingRule(namespace, 'made')], { namespace });

export const costlyPolicy = (namespace) => {
  const celPreconditions = [{ name: 'costly', expression: costlyCondition(8) }];
  return policy(
    'costly',
    times(5, (index) => generatingRule(namespace, `r${index}`, { celPreconditions })),
    { namespace },
  );
};

/** Its rules ask an image registry, which kygraph does not do. */
export const unsupportedPolicy = (namespace) => {
  const ruleOf = (index) => ({
    name: `r${index}`,
    match: onTriggers,
    context: [{ name: 'image', imageRegistry: { reference: 'registry.example/main:1' } }],
    mutate: {
      targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: NAME }],
      patchStrategicMerge: { data: { image: '{{ image.resolvedImage }}' } },
    },
  });
  return policy('unsupported', times(10, ruleOf), { namespace });
};

const validating = (namespace, name, kinds, more = {}) =>
  policy(
    name,
    [
      {
        name: 'r',
        match: { any: [{ resources: { kinds } }] },
        validate: { pattern: { metadata: { name: '?*' } } },
        ...more,
      },
    ],
    { namespace, annotations: noAutogen },
  );

export const wildcardPolicy = (namespace) => validating(namespace, 'everything', ['*']);

/** Stands in for the rules that kube-controller-manager gathers into `edit`. */
export const EDIT_ROLE = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'tenant-edit', labels: { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true' } },
  rules: [rule(['*'], ['configmaps'])],
};

/** A namespace, and a service account that may read its policies and ConfigMaps. */
export async function createTenant(cluster, name) {
  await cluster.apply(namespace(name));
  const user = await cluster.user('member', name);
  const reads = ['get', 'list', 'watch'];
  await cluster.grant(user, [rule(reads, ['configmaps', 'pods']), rule(reads, ['policies'], 'kyverno.io')], name);
  return { ...user, namespace: name };
}

const MATCH = 'matchPolicies(input: { manifest: $manifest }) { rules { result reason } }';
export const NINE_MATCHES = `query($manifest: JSON) { ${times(9, (index) => `a${index}: ${MATCH}`).join(' ')} }`;
export const FILTERED = 'resourceHashes(filter: $filter, first: 1) { synced }';
export const FILTERED_FEED =
  'subscription($filter: ResourceFilter) { resourceHashEvents(filter: $filter, snapshot: false) { synced } }';
export const namesFilter = (count, prefix = 'n') => ({
  filter: { names: times(count, (index) => `${prefix}${index}`) },
});

/** A WebSocket that has sent `connection_init` with this token, or nothing if there is none. */
export async function openSocket(url, token?) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  socket.closed = new Promise((done) => socket.once('close', done));
  socket.on('error', () => undefined);
  await once(socket, 'open');
  if (token) {
    socket.send(JSON.stringify({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } }));
    await Promise.race([once(socket, 'message'), socket.closed]);
  }
  return socket;
}

/**
 * What one careless tenant can do to the kygraph at `url`. `objects` are applied in order at the start and deleted at the
 * end, and `step` is repeated in between. `others` are more namespaces, each with one trigger.
 */
export function carelessActs({ cluster, url, tenant, others }) {
  const home = tenant.namespace;
  const sockets = [];
  let serial = 0;
  const post = async (query, variables?) => {
    const headers = { authorization: `Bearer ${tenant.token}`, 'content-type': 'application/json' };
    await (
      await fetch(`${url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query, variables }) })
    ).arrayBuffer();
  };
  const triggers = (count) => times(count, (index) => trigger(home, `t${index}`));
  const closeSockets = () => sockets.splice(0).forEach((socket) => socket.terminate());
  const containers = times(5000, (index) => ({ name: `c${index}`, image: 'registry.example/main:1' }));
  const eachPair = [
    { name: 'c', expression: 'object.spec.containers.all(a, object.spec.containers.exists(b, a.name == b.name))' },
  ];
  const unknownKeys = { filter: Object.fromEntries(times(80_000, (index) => [`k${index}`, 1])) };
  const aliases = `query($filter: ResourceFilter) { ${times(100, (index) => `a${index}: ${FILTERED}`).join(' ')} }`;
  const subscription = (count) =>
    JSON.stringify({
      id: `${serial++}`,
      type: 'subscribe',
      payload: { query: FILTERED_FEED, variables: namesFilter(count) },
    });

  const acts = {
    'rules that cannot run': { objects: [unsupportedPolicy(home), ...triggers(100)] },
    'rules that reach the time limit': {
      objects: [...triggers(20), costlyPolicy(home)],
      step: () => post(NINE_MATCHES, { manifest: trigger(home, 'asked') }),
    },
    'a small policy in each of many namespaces': { objects: others.slice(0, 500).map(smallPolicy) },
    'distinct large documents': {
      async step() {
        await post(`{ a${serial++}: __typename }${'\n#'.repeat(330_000)}`);
        await post(`{ a${serial++}: __typename }${`\n#${'-'.repeat(100)}`.repeat(9000)}`);
      },
    },
    'large subscriptions and unfinished messages': {
      async step() {
        if (sockets.length >= 800) closeSockets();
        const [known, ...strangers] = await Promise.all(
          [tenant.token, ...Array(19)].map((token) => openSocket(url, token).catch(() => undefined)),
        );
        for (const count of [100_000, 15_000, 15_000]) known?.send(subscription(count));
        for (const socket of strangers) socket?.send(Buffer.alloc(serial % 2 ? 700_000 : 30_000), { fin: false });
        sockets.push(...[known, ...strangers].filter(Boolean));
      },
      end: closeSockets,
    },
    'documents and variables that are all errors': {
      async step() {
        await post(`${'\n'.repeat(500_000)}{ ${times(100, (index) => `bad${index}`).join(' ')} }`);
        await post(`query($filter: ResourceFilter) { ${FILTERED} }`, unknownKeys);
        await post(aliases, namesFilter(15_000));
      },
    },
    'a huge manifest, and a policy on every kind': {
      objects: [
        wildcardPolicy(home),
        ...times(10, (index) => validating(home, `pairs-${index}`, ['Pod'], { celPreconditions: eachPair })),
      ],
      step: () =>
        post(`query($manifest: JSON) { ${MATCH} }`, { manifest: { ...pod('huge', home), spec: { containers } } }),
    },
    'queries while a ClusterRole changes': {
      async step() {
        const metadata = { name: 'changing', annotations: { serial: `${serial++}` } };
        await cluster.apply({ ...EDIT_ROLE, metadata });
        await post('{ resourceHashes(first: 10) { totalCount } }');
      },
    },
  };

  /** Carries an act on until `until` resolves. */
  async function perform({ objects = [], step = undefined, end = undefined }, until) {
    let isOver = false;
    const over = until.finally(() => (isOver = true));
    for (const object of objects) await cluster.apply(object);
    while (step && !isOver) await Promise.all([step(), new Promise((resume) => setTimeout(resume, 50))]);
    await over;
    end?.();
    await inParallel(objects.length, (index) => cluster.delete(objects[index]), 4);
  }
  return Object.fromEntries(Object.entries(acts).map(([name, act]) => [name, (until) => perform(act, until)]));
}
