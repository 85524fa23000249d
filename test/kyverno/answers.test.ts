import jsonPatch from 'fast-json-patch';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { readAll } from '../../src/kube/client/http.js';
import { pathOf } from '../../src/kube/resource-type.js';
import { untilInForce } from '../../src/sandbox/kyverno/readiness.js';
import { parseManifests } from '../../src/sandbox/manifests.js';
import { startKygraph } from '../support/kygraph.js';
import { celPolicy, configMap, crd, hashing, namespace, pod, policy, rule } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { CAUSES, fileRequests, NAMESPACE, processRequests, requestsOf, WORK } from './requests.js';
import { aggregate, applyPolicy, startKyvernoCluster } from './support.js';

let cluster, kygraph;

beforeAll(async () => {
  cluster = await startKyvernoCluster({
    controllers: [],
    // A scan's ephemeral reports, which carry the hash, are otherwise merged and deleted at once.
    flags: { reports: ['--aggregateReports=false'] },
  });
  await cluster.apply(crd('Gadget'));
  const labels = ['rbac.kyverno.io/aggregate-to-reports-controller'];
  await aggregate(cluster, 'gadgets', [rule(['get', 'list', 'watch'], ['gadgets'], 'test.example')], labels);
  await Promise.all([cluster.kyverno.admission.start(), cluster.kyverno.reports.start()]);
  kygraph = await startKygraph(cluster.kubeconfig);
});
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

test("each hash is the one in the reports controller's scan", async () => {
  const manifests = parseManifests(
    `
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: empty, namespace: hashed}}
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: text, namespace: hashed, labels: {b: "1", a: ""}, annotations: {note: "<a & b>"}}
      data: {z: "é 😀 \\u2028 \\t \\u0001 \\" \\\\", A: ""}
      binaryData: {bytes: AAEC}
    - apiVersion: test.example/v1
      kind: Gadget
      metadata: {name: numbers, namespace: hashed}
      spec: {long: 1234567890123456789, small: 0.00000012, huge: 1.5e+300, half: -0.5, none: null, list: [[], {}, true]}
      status: {phase: Ready}
    - apiVersion: v1
      kind: Pod
      metadata: {name: placed, namespace: hashed}
      spec: {nodeName: worker-1, containers: [{name: main, image: registry.example/main:1}]}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: hashed}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: registry.example/main:1}]}}`,
    'objects',
  );
  const stored = await cluster.loader.load(manifests);
  const scanning = hashing('scan', 'ConfigMap', 'Gadget', 'Pod', 'Deployment');
  scanning.spec.rules[0].match.any[0].resources.namespaces = ['hashed'];
  await applyPolicy(cluster, scanning);
  const scanned = async () => {
    const { items } = await cluster.admin.get('/apis/reports.kyverno.io/v1/namespaces/hashed/ephemeralreports');
    const label = ({ metadata }, name) => metadata.labels[`audit.kyverno.io/resource.${name}`];
    const hashes = new Map(items.map((item) => [label(item, 'uid'), label(item, 'hash')]));
    return stored.map(({ metadata }) => hashes.get(metadata.uid));
  };
  await expect.poll(scanned).toEqual(stored.map(() => expect.stringMatching(/^[0-9a-f]{32}$/)));
  const ours = ({ metadata: { uid } }) => kygraph.field(`{ resourceHash(uid: "${uid}") { hash } }`);
  await expect.poll(async () => (await Promise.all(stored.map(ours))).map((one) => one?.hash)).toEqual(await scanned());
  await cluster.delete(scanning);
  await cluster.kyverno.reports.scale(0);
});

describe('match names the policies that the webhook applies', () => {
  // Each fails whatever it applies to, and only warns, so that one answer from the API server names them all.
  const classic = (name, resources, { namespace = undefined, ...more } = {}) =>
    policy(
      `warn-${name}`,
      [
        {
          name: 'r',
          match: { any: [{ resources }] },
          validate: { failureAction: 'Audit', message: 'applied', pattern: { metadata: { name: 'never' } } },
          ...more,
        },
      ],
      { namespace, emitWarning: true, background: false },
    );
  const cel = (name, resources, { constraints = {}, kind = 'ValidatingPolicy', ...more } = {}) => {
    const validations = [{ expression: 'false', message: 'applied' }];
    const made = celPolicy(kind, `warn-${name}`, resources, { validationActions: ['Warn'], validations, ...more });
    Object.assign(made.spec.matchConstraints, constraints);
    return made;
  };
  const kinds = ['ConfigMap'];
  const production = { matchLabels: { stage: 'production' } };
  const web = { matchLabels: { app: 'web' } };
  const POLICIES = [
    classic('kind', { kinds }),
    classic('name', { kinds, names: ['web-*'] }),
    classic('namespace', { kinds, namespaces: ['sho?'] }),
    classic('namespace-selector', { kinds, namespaceSelector: production }),
    classic('selector', { kinds, selector: web }),
    classic('annotation', { kinds, annotations: { owner: '*' } }),
    classic('update', { kinds, operations: ['UPDATE'] }),
    classic('exclude', { kinds }, { exclude: { any: [{ resources: { selector: web } }] } }),
    classic('group', { kinds }, { exclude: { any: [{ subjects: [{ kind: 'Group', name: 'system:masters' }] }] } }),
    classic(
      'precondition',
      { kinds },
      {
        preconditions: { all: [{ key: "{{ request.object.data.size || '' }}", operator: 'Equals', value: 'large' }] },
      },
    ),
    classic('namespaced', { kinds }, { namespace: 'shop' }),
    classic('autogen', { kinds: ['Pod'] }),
    classic('cluster-scoped', { kinds: ['Namespace'], selector: production }),
    classic('excepted', { kinds }),
    cel('cel-kind', ['configmaps']),
    cel('cel-namespace-selector', ['configmaps'], { constraints: { namespaceSelector: production } }),
    cel('cel-selector', ['configmaps'], { constraints: { objectSelector: web } }),
    cel('cel-condition', ['configmaps'], {
      matchConditions: [{ name: 'web', expression: 'object.metadata.name.startsWith("web-")' }],
    }),
    cel('cel-namespaced', ['configmaps'], { kind: 'NamespacedValidatingPolicy' }),
    cel('cel-autogen', ['pods']),
  ];
  /** Exceptions are off by default, so this one counts for nothing. */
  const EXCEPTION = {
    apiVersion: 'kyverno.io/v2',
    kind: 'PolicyException',
    metadata: { name: 'all', namespace: 'shop' },
    spec: {
      exceptions: [{ policyName: 'warn-excepted', ruleNames: ['r'] }],
      match: { any: [{ resources: { kinds } }] },
    },
  };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'shop' },
    spec: { selector: web, template: { metadata: { labels: web.matchLabels }, spec: pod('web').spec } },
  };
  const rich = { labels: { app: 'web' }, annotations: { owner: 'me' }, data: { size: 'large' } };

  beforeAll(async () => {
    await cluster.applyAll([namespace('shop', production.matchLabels), configMap('old', { namespace: 'shop' })]);
    await cluster.applyAll([...POLICIES, EXCEPTION]);
    for (const each of POLICIES) await untilInForce(cluster.admin, cluster.loader, each);
  });
  afterAll(() => Promise.all(POLICIES.map(cluster.delete)));

  async function warnedOf(object, operation) {
    const type = await cluster.loader.typeOf(object.apiVersion, object.kind);
    const { namespace, name } = object.metadata;
    const [method, path] =
      operation === 'CREATE' ? ['POST', pathOf(type, { namespace })] : ['PUT', pathOf(type, { namespace, name })];
    const { headers, body } = await cluster.admin.send(method, path, JSON.stringify(object), { dryRun: true });
    await readAll(body, Infinity);
    return [...new Set(headers.warning?.match(/warn-[a-z-]+/g))].sort();
  }

  async function matched(manifest, operation) {
    const user = { username: 'admin', groups: ['system:masters'] };
    const { rules } = await kygraph.field(ops.DiagnoseMatchDocument, {
      input: { manifest, operation, user },
      results: ['APPLIES', 'UNKNOWN'],
    });
    return rules.map(({ policy, result }) => (result === 'APPLIES' ? policy.name : `${policy.name}?`)).sort();
  }

  test.each([
    ['a plain ConfigMap', configMap('plain'), 'CREATE', true],
    ['one that every selector picks', configMap('web-1', { namespace: 'shop', ...rich }), 'CREATE', true],
    ['an update', configMap('old', { namespace: 'shop', data: { size: 'small' } }), 'UPDATE', true],
    ['a Pod', pod('web', 'shop'), 'CREATE', true],
    ['a Deployment, by autogen', deployment, 'CREATE', true],
    ['a Namespace', namespace('new', production.matchLabels), 'CREATE', true],
    [
      "a namespace that the webhook's selector leaves out",
      configMap('a', { namespace: 'kube-system' }),
      'CREATE',
      false,
    ],
    ["Kyverno's own namespace", configMap('a', { namespace: 'kyverno' }), 'CREATE', false],
    ['a namespace that resourceFilters leave out', configMap('a', { namespace: 'kube-public' }), 'CREATE', false],
  ])('for %s', async (_, object, operation, someApply) => {
    await vi.waitFor(
      async () => {
        const warned = await warnedOf(object, operation);
        expect(await matched(object, operation)).toEqual(warned);
        expect(warned.length > 0).toBe(someApply);
      },
      { timeout: 20_000, interval: 250 },
    );
  });
});

describe("Kyverno's requests", () => {
  const plans = new Map();
  const requestNames = new Map();
  let before, after;

  const configMaps = async () =>
    new Map(
      (await cluster.admin.get(`/api/v1/namespaces/${NAMESPACE}/configmaps`)).items.map(({ metadata, ...rest }) => {
        const { name, namespace, labels, annotations } = metadata;
        const object = {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name, namespace, labels, annotations },
          ...rest,
        };
        return [name, JSON.parse(JSON.stringify(object))];
      }),
    );
  const heldRequest = async (name) => (await requestsOf(cluster, name)).find(({ metadata }) => metadata.finalizers);
  const ask = async (name, fields) => {
    const { metadata } = await heldRequest(name);
    return kygraph.field(`{ updateRequest(name: "${metadata.name}") { ${fields} } }`);
  };

  beforeAll(async () => {
    await fileRequests(cluster);
    for (const { name } of WORK) {
      await vi.waitFor(
        async () => expect(await ask(name, 'cause { type }')).toEqual({ cause: { type: 'WAITING' } }),
        30_000,
      );
      plans.set(
        name,
        (
          await ask(
            name,
            'plan { problems { message } writes { action resource { name } changes { path before after } } }',
          )
        ).plan,
      );
    }
    before = await configMaps();
    await processRequests(cluster);
    after = await configMaps();
    // While the finalizer holds a request, that is its cause. Once it is gone, the history has the one that Kyverno left.
    for (const { name } of WORK) {
      const held = await heldRequest(name);
      requestNames.set(name, held.metadata.name);
      await cluster.patch(held, { metadata: { finalizers: null } });
    }
  });

  test.each(WORK.filter(({ fault }) => fault === 'none'))(
    'the plan of a $type request is what Kyverno then wrote',
    ({ name }) => {
      const output = `${name}-out`;
      const { problems, writes } = plans.get(name);
      expect(problems).toEqual([]);
      expect(writes).toMatchObject([{ action: before.has(output) ? 'UPDATE' : 'CREATE', resource: { name: output } }]);
      const patch = writes[0].changes.map(({ path, after: value }) => ({
        op: value === null ? 'remove' : 'add',
        path,
        value,
      }));
      expect(jsonPatch.applyPatch(before.get(output) ?? {}, patch, true, false).newDocument).toEqual(after.get(output));
    },
  );

  test.each(WORK.filter(({ fault, type }) => fault.startsWith('no-') && type !== 'cel-mutate'))(
    'the plan of $name has no write, and Kyverno made none',
    ({ name }) => {
      expect(plans.get(name).writes).toEqual([]);
      expect(after.get(`${name}-out`)).toEqual(before.get(`${name}-out`));
    },
  );

  test.each(WORK)('the cause of $name is the fault that it was given', async ({ name }) => {
    const query = `{ updateRequests(filter: { policyKeys: ["${name}"], includeDeleted: true }) {
      nodes { name cause { type permission { account verb resource } } } } }`;
    const cause = async () =>
      (await kygraph.field(query)).nodes.find((node) => node.name === requestNames.get(name)).cause;
    await expect.poll(cause, { timeout: 15_000 }).toMatchObject(CAUSES[name]);
  });
});
