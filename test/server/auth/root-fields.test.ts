import { beforeAll, describe, expect, test, vi } from 'vitest';
import { schema } from '../../../src/schema/schema.js';
import { DRIFT, FINDINGS, REGENERATE } from '../../support/findings.js';
import { useKygraph } from '../../support/fixture.js';
import { eventsOf, followHistory, HISTORY, lessGaps, untilRecording, useStoreFiles } from '../../support/history.js';
import { configMap, entry, expiring, hashing, policy, request, rule, validateRule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { report, reportCrds } from '../../support/reports.js';
import { needsLabel } from '../../support/results.js';

const historyFile = useStoreFiles()();
const world = useKygraph({
  flags: () => ['--auth', 'token', '--history', historyFile],
  objects: [
    ...reportCrds('PolicyReport'),
    hashing('maps', 'ConfigMap'),
    ...['mine', 'theirs'].flatMap((namespace) => [
      expiring(namespace, '1h', { namespace }),
      policy(namespace, [validateRule('r', ['ConfigMap'])], { namespace }),
      report(namespace, expiring('gone', '1h', { namespace })),
    ]),
    request('ur-1'),
    entry('maps', { kubernetesResource: { version: 'v1', resource: 'configmaps' } }),
  ],
});
const everyRequest = { input: { action: 'CANCEL', filter: {} } };
const clients = {};
const ids = {};

beforeAll(async () => {
  const { cluster, kygraph } = world;
  const [admin, tenant, nobody] = [
    await cluster.user('admin'),
    await cluster.user('tenant'),
    await cluster.user('nobody'),
  ];
  await cluster.grant(admin, [rule(['*'], ['*'], '*')]);
  await cluster.grant(
    tenant,
    [
      rule(['list'], ['policyreports'], 'wgpolicyk8s.io'),
      rule(['list', 'watch', 'patch'], ['configmaps']),
      rule(['list', 'watch'], ['policies'], 'kyverno.io'),
    ],
    'mine',
  );
  for (const user of [tenant, nobody]) await cluster.grant(user, [rule(['evaluate'], ['drafts'], 'kygraph.dev')]);
  Object.assign(clients, {
    admin: kygraph.as(admin.token),
    tenant: kygraph.as(tenant.token),
    nobody: kygraph.as(nobody.token),
    anonymous: kygraph.as(),
  });
  const root = kygraph.as(cluster.plane.token);
  for (const { id, resource } of await root.all(ops.ExpiryListDocument)) ids[resource.name] = { id, uid: resource.uid };
  await untilRecording(root);
  await vi.waitUntil(async () => (await eventsOf(root, { kinds: ['Policy'] })).length === 2, 30_000);
  const [store] = Buffer.from((await root.field(HISTORY)).headCursor, 'base64url')
    .toString()
    .split('.');
  ids.beginning = Buffer.from(`${store}.0.0`).toString('base64url');
  ids.request = (await root.field(ops.RequestDocument, { name: 'ur-1' })).id;
  ids.run = (await clients.admin.field(ops.BacklogPreviewDocument, everyRequest)).run.id;
  await clients.admin.field(ops.BacklogCancelDocument, { input: { id: ids.run } });
});

const both = ['mine', 'theirs'];
const policiesIn = (events) =>
  lessGaps(events)
    .map(({ policyName }) => policyName)
    .sort();
const nameOf = (node) => node.resource?.name ?? node.name;
const lookup = (document, variables) => async (client) => {
  const found = await Promise.all(both.map((name) => client.field(document, variables(name))));
  return both.filter((_, index) => found[index]);
};
const exists = (document, variables) => async (client) => (await client.field(document, variables)) !== null;
const list = (document, variables?) => async (client) => {
  const { nodes, totalCount } = await client.field(document, variables);
  expect(totalCount).toBe(nodes.length);
  return nodes.map(nameOf).sort();
};
const attempt =
  (document, targets, input = {}) =>
  async (client) => {
    const { results } = await client.field(document, {
      input: { ids: targets(), reason: 'test', dryRun: true, ...input },
    });
    return results.map(({ outcome, error }) => error?.code ?? outcome).join();
  };
const snapshot = (document, variables?) => async (client) => {
  const feed = client.subscribe(document, variables, 'sse');
  await expect.poll(() => feed.synced || feed.ended).toBe(true);
  feed.close();
  if (feed.errors.length > 0) throw new Error(`UNAUTHENTICATED ${feed.errors[0].message}`);
  return feed.names();
};
const countOf = (document, id, field) => async (client) =>
  (await client.all(document)).find((loop) => loop.id === id)[field].totalCount;
const onRun = (document) => async (client) => {
  const { run, error } = await client.field(document, { input: { id: ids.run } });
  return error?.code ?? run.state;
};
const reported = ({ nodes }) =>
  nodes
    .filter(({ code }) => code === 'reports-stale')
    .flatMap(({ subjects }) => subjects.map(({ namespace }) => namespace));
const loops = () => ['hash/configmaps.v1', 'context/maps'];
const expiries = () => both.map((name) => ids[name].id);
const inBoth = { filter: { namespaces: both } };
const ofMaps = { filter: { namespaces: both, policyNames: ['maps'] } };
const draft = { input: { manifests: [needsLabel('draft', ['ConfigMap'], 'team')] } };

/** How to ask, and what an administrator, a tenant of one namespace and a user with no rights get. */
const TABLE = {
  node: [lookup(ops.NodeDocument, (name) => ({ id: ids[name].id })), both, ['mine'], []],
  service: [
    async (client) => (await client.field(ops.ServiceDocument)).viewerName.split(':').pop(),
    'admin',
    'tenant',
    'nobody',
  ],
  controllers: [
    async (client) => (await client.field(ops.ControllersDocument)).filter((loop) => loop.viewerCanRequeue).length,
    6,
    0,
    0,
  ],
  globalContextEntry: [exists(ops.EntryDocument, { name: 'maps' }), true, false, false],
  globalContextEntries: [list(ops.EntryListDocument), ['maps'], [], []],
  policy: [lookup(ops.PolicyDocument, (name) => ({ kind: 'Policy', namespace: name, name })), both, ['mine'], []],
  policies: [list(ops.PolicyListDocument), ['maps', ...both], ['mine'], []],
  resourceHash: [lookup(ops.HashDocument, (name) => ({ uid: ids[name].uid })), both, ['mine'], []],
  resourceHashes: [list(ops.HashListDocument, inBoth), both, ['mine'], []],
  hashWatchers: [
    countOf(ops.WatcherListDocument, 'hash/configmaps.v1', 'resourceHashes'),
    expect.toSatisfy((count) => count > 2),
    1,
    0,
  ],
  ttlControllers: [countOf(ops.TtlLoopListDocument, 'ttl/configmaps', 'expiringResources'), 2, 1, 0],
  // There are none without --reconcile. The tests of triggers have a tenant's view of some.
  triggerLoops: [list(ops.TriggerLoopListDocument), [], [], []],
  expiringResources: [list(ops.ExpiryListDocument), both, ['mine'], []],
  matchPolicies: [
    lookup(ops.DiagnoseMatchDocument, (name) => ({ input: { object: { type: 'cm', namespace: name, name } } })),
    both,
    ['mine'],
    [],
  ],
  previewTtl: [
    lookup(ops.DiagnosePreviewDocument, (name) => ({ input: { object: { type: 'cm', namespace: name, name } } })),
    both,
    ['mine'],
    [],
  ],
  explainExpiry: [
    lookup(ops.DiagnoseExpiryDocument, (name) => ({ object: { type: 'cm', namespace: name, name } })),
    both,
    ['mine'],
    [],
  ],
  updateRequest: [exists(ops.RequestDocument, { name: 'ur-1' }), true, false, false],
  updateRequests: [list(ops.RequestListDocument), ['ur-1'], [], []],
  updateRequestSummary: [async (client) => (await client.field(ops.BacklogSummaryDocument)).total, 1, 0, 0],
  staleReports: [
    async (client) => {
      const { nodes, examinedCount } = await client.field(ops.BacklogReportsDocument);
      expect(examinedCount).toBe(nodes.length);
      return nodes.map(({ report }) => report.name);
    },
    both,
    ['mine'],
    [],
  ],
  bulkRun: [(client) => exists(ops.BacklogRunDocument, { id: ids.run })(client), true, false, false],
  bulkRuns: [
    async (client) => (await client.field(ops.BacklogRunsDocument)).some(({ id }) => id === ids.run),
    true,
    false,
    false,
  ],

  previewBulkRun: [
    async (client) => {
      const { data, errors } = await client.send(ops.BacklogPreviewDocument, everyRequest);
      if (!data) throw new Error(JSON.stringify(errors));
      return errors?.[0].extensions.code ?? data.previewBulkRun.run.total;
    },
    1,
    'FORBIDDEN',
    'FORBIDDEN',
  ],
  startBulkRun: [onRun(ops.BacklogStartDocument), 'INVALID_STATE', 'NOT_FOUND', 'NOT_FOUND'],
  cancelBulkRun: [onRun(ops.BacklogCancelDocument), 'CANCELLED', 'NOT_FOUND', 'NOT_FOUND'],
  requeueControlLoops: [
    attempt(ops.RequeueLoopsDocument, loops),
    'ACCEPTED,ACCEPTED',
    'FORBIDDEN,NOT_FOUND',
    'FORBIDDEN,NOT_FOUND',
  ],
  stopControlLoops: [
    attempt(ops.StopLoopsDocument, loops),
    'ACCEPTED,ACCEPTED',
    'FORBIDDEN,NOT_FOUND',
    'FORBIDDEN,NOT_FOUND',
  ],
  resumeControlLoops: [
    attempt(ops.ResumeLoopsDocument, loops),
    'UNCHANGED,UNCHANGED',
    'FORBIDDEN,NOT_FOUND',
    'FORBIDDEN,NOT_FOUND',
  ],
  requeueUpdateRequests: [
    attempt(ops.RequeueRequestsDocument, () => [ids.request]),
    'ACCEPTED',
    'NOT_FOUND',
    'NOT_FOUND',
  ],
  cancelUpdateRequests: [
    attempt(ops.CancelRequestsDocument, () => [ids.request]),
    'ACCEPTED',
    'NOT_FOUND',
    'NOT_FOUND',
  ],
  postponeExpiries: [
    attempt(ops.PostponeExpiriesDocument, expiries, { until: '2099-01-01T00:00:00Z' }),
    'ACCEPTED,ACCEPTED',
    'ACCEPTED,NOT_FOUND',
    'NOT_FOUND,NOT_FOUND',
  ],
  cancelExpiries: [
    attempt(ops.CancelExpiriesDocument, expiries),
    'ACCEPTED,ACCEPTED',
    'ACCEPTED,NOT_FOUND',
    'NOT_FOUND,NOT_FOUND',
  ],

  results: [list(ops.ResultsDocument, ofMaps), both, ['mine'], []],
  resultSummary: [
    async (client) =>
      (await client.field(ops.ResultSummaryDocument, ofMaps)).namespaces.map(({ namespace }) => namespace),
    both,
    ['mine'],
    [],
  ],
  resultWatchers: [
    async (client) =>
      (await client.field('{ resultWatchers { nodes { viewerCanStop } } }')).nodes.filter((loop) => loop.viewerCanStop)
        .length,
    1,
    0,
    0,
  ],
  resultEvents: [snapshot(ops.ResultEventsDocument, ofMaps), both, ['mine'], []],
  check: [
    async (client) => {
      const decided = await Promise.all(
        both.map(async (namespace) => {
          const { data, errors } = await client.send(ops.CheckDocument, {
            input: { manifest: configMap('new', { namespace }) },
          });
          if (errors?.[0].extensions.code === 'UNAUTHENTICATED') throw new Error(JSON.stringify(errors));
          return data?.check?.results.map(({ policyName }) => policyName).sort() ?? errors[0].extensions.code;
        }),
      );
      return decided.join(' ');
    },
    'maps,mine maps,theirs',
    'mine ',
    ' ',
  ],
  impact: [
    async (client) =>
      (await client.field(ops.ImpactDocument, draft)).broken.nodes.map(nameOf).filter((name) => both.includes(name)),
    both,
    ['mine'],
    [],
  ],
  comparePolicies: [
    async (client) => {
      const query =
        'query ($input: ComparisonInput!) { comparePolicies(input: $input) { tried { source differing } } }';
      const failing = (name) => ({
        manifests: [policy(name, [validateRule('r', ['ConfigMap'], { pattern: { metadata: { name } } })])],
      });
      const { tried } = await client.field(query, { input: { old: failing('mine'), new: failing('theirs') } });
      return tried.find(({ source }) => source === 'CLUSTER').differing;
    },
    2,
    1,
    0,
  ],
  ...Object.fromEntries(
    ['convertPolicies', 'migrations'].map((field) => [
      field,
      [
        async (client) =>
          (await client.field(`{ ${field} { items { name } } }`)).items
            .map(nameOf)
            .filter((name) => both.includes(name)),
        both,
        ['mine'],
        [],
      ],
    ]),
  ),
  impactEvents: [
    async (client) => {
      const query = 'subscription ($input: ImpactInput!) { impactEvents(input: $input) { byNamespace { namespace } } }';
      let last;
      try {
        for await (const { data } of client.transports.sse.iterate({ query, variables: draft }))
          last = data.impactEvents;
      } catch (error) {
        throw new Error(`UNAUTHENTICATED ${error.message}`, { cause: error });
      }
      return last.byNamespace.map(({ namespace }) => namespace).filter((name) => both.includes(name));
    },
    both,
    ['mine'],
    [],
  ],

  explainObject: [
    lookup('query ($object: ObjectInput!) { explainObject(object: $object) { gaps } }', (name) => ({
      object: { type: 'cm', namespace: name, name },
    })),
    both,
    ['mine'],
    [],
  ],
  findings: [async (client) => reported(await client.field(FINDINGS)), both, ['mine'], []],
  clusters: [
    async (client) => reported((await client.field(FINDINGS.replace(/^\{(.*)\}$/s, '{ clusters {$1} }')))[0].findings),
    both,
    ['mine'],
    [],
  ],
  inventory: [
    async (client) => {
      const { policies, gaps } = await client.field('{ inventory { policies { name } gaps { subject } } }');
      return [...policies.map(nameOf), ...new Set(gaps.map(({ subject }) => subject).sort())];
    },
    ['maps', ...both],
    ['mine', 'EXCEPTIONS', 'POLICIES', 'VERSION'],
    ['EXCEPTIONS', 'POLICIES', 'VERSION'],
  ],
  // No rule generates here. The tests of drift have a tenant's view of some.
  drift: [async (client) => (await client.field(DRIFT)).visibility, 'FULL', 'PARTIAL', 'PARTIAL'],
  regenerate: [attempt(REGENERATE, () => ['drift-none']), 'NOT_FOUND', 'NOT_FOUND', 'NOT_FOUND'],

  findingEvents: [
    async (client) => {
      const query = 'subscription { findingEvents { nodes { code subjects { namespace } } } }';
      try {
        for await (const { data } of client.transports.sse.iterate({ query })) return reported(data.findingEvents);
      } catch (error) {
        throw new Error(`UNAUTHENTICATED ${error.message}`, { cause: error });
      }
    },
    both,
    ['mine'],
    [],
  ],
  history: [async (client) => policiesIn(await eventsOf(client, { kinds: ['Policy'] })), both, ['mine'], []],
  historyEvents: [
    async (client) => {
      const feed = followHistory(client, { after: ids.beginning, filter: { kinds: ['Policy'] } }, 'sse');
      await expect.poll(() => feed.isOpen || feed.errors.length > 0).toBe(true);
      if (feed.errors.length > 0) throw new Error(`UNAUTHENTICATED ${feed.errors[0].message}`);
      const { length } = await eventsOf(client, { kinds: ['Policy'] });
      await expect.poll(() => lessGaps(feed.events).length).toBeGreaterThanOrEqual(length);
      feed.close();
      return policiesIn(feed.events);
    },
    both,
    ['mine'],
    [],
  ],
  resourceHashEvents: [snapshot(ops.HashEventsDocument, inBoth), both, ['mine'], []],
  statusEvents: [
    snapshot(ops.StatusEventsDocument, { filter: { controllerTypes: ['GLOBAL_CONTEXT'] } }),
    ['global-context', 'maps'],
    ['global-context'],
    ['global-context'],
  ],
  policyEvents: [snapshot(ops.PolicyEventsDocument), ['maps', ...both], ['mine'], []],
  expiringResourceEvents: [snapshot(ops.ExpiryEventsDocument), both, ['mine'], []],
  bulkRunProgress: [
    async (client) => {
      const operation = { query: String(ops.BacklogProgressDocument), variables: { id: ids.run } };
      const states = [];
      try {
        for await (const { data } of client.transports.sse.iterate(operation)) states.push(data.bulkRunProgress.state);
      } catch (error) {
        throw new Error(`UNAUTHENTICATED ${error.message}`, { cause: error });
      }
      return states;
    },
    ['CANCELLED'],
    [],
    [],
  ],
  updateRequestEvents: [snapshot(ops.RequestEventsDocument), ['ur-1'], [], []],
};

test('every root field has a row', () => {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  expect(Object.keys(TABLE).sort()).toEqual(roots.flatMap((type) => Object.keys(type.getFields())).sort());
});

describe.each(Object.entries(TABLE))('%s', (_, [ask, admin, tenant, nobody]) => {
  test.each(Object.entries({ admin, tenant, nobody }))('for %s', async (who, expected) => {
    expect(await ask(clients[who])).toEqual(expected);
  });

  test('without a token', () =>
    expect(ask(clients.anonymous)).rejects.toThrow(/"UNAUTHENTICATED"|UNAUTHENTICATED .*401/));
});
