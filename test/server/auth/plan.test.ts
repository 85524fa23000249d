import { expect, test } from 'vitest';
import { filed, generating, mutating, reference } from '../../support/background.js';
import { useKygraph } from '../../support/fixture.js';
import { configMap, entry, namespace, rule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const secret = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'source', namespace: 'vault' },
  data: { password: btoa('HUNTER') },
};
const shop = namespace('shop');
const admission = { admissionRequestInfo: { admissionRequest: { operation: 'CREATE', object: secret } } };
const labels = (uid) => ({
  'app.kubernetes.io/managed-by': 'kyverno',
  ...Object.fromEntries(
    Object.entries({ 'policy-name': 'gone', 'policy-namespace': '', 'rule-name': 'r', 'trigger-uid': uid }).map(
      ([key, value]) => [`generate.kyverno.io/${key}`, value],
    ),
  ),
});

const world = useKygraph({
  proxied: true,
  flags: () => ['--auth', 'token'],
  objects: [
    secret,
    generating('maps'),
    generating('clones', { generate: { kind: 'Secret', data: undefined, clone: secret.metadata } }),
    generating('global', {
      context: [{ name: 'all', globalReference: { name: 'version' } }],
      generate: { data: { data: { a: '{{ all.major }}' } } },
    }),
    generating('vaulted', {
      context: [{ name: 'all', globalReference: { name: 'vault' } }],
      generate: { data: { data: { a: '{{ all.items[0].data.password }}' } } },
    }),
    entry('vault', { apiCall: { urlPath: '/api/v1/namespaces/vault/secrets' } }),
    generating('images', {
      context: [{ name: 'image', imageRegistry: { reference: 'a' } }],
      generate: { data: { data: { a: '{{ image }}' } } },
    }),
    entry('version', { apiCall: { urlPath: '/version' } }),
    mutating('targets'),
    configMap('target', { namespace: 'targets', finalizers: ['test.example/first'] }),
    ...['maps', 'clones', 'global', 'vaulted', 'images'].map((name) => filed(`ur-${name}`, 'generate', name, [shop])),
    filed('ur-admitted', 'generate', 'maps', [shop], { context: admission }),
    filed('ur-targets', 'mutate', 'targets', [shop]),
  ],
  async prepare({ cluster }) {
    const trigger = await cluster.apply(shop);
    const made = await cluster.apply(configMap('made', { namespace: 'shop', labels: labels(trigger.metadata.uid) }));
    await cluster.apply(
      filed('ur-gone', 'generate', 'gone', [trigger], { status: { generatedResources: [reference(made)] } }),
    );
  },
});
const planAs = async (client, name) => (await client.field(ops.PlanDocument, { name })).plan;
const admin = () => world.kygraph.as(world.cluster.plane.token);

async function userWith(...rules) {
  const user = await world.cluster.user(`user-${crypto.randomUUID()}`);
  await world.cluster.grant(user, [rule(['list'], ['updaterequests'], 'kyverno.io'), ...rules]);
  return { ...user, ...world.kygraph.as(user.token) };
}
const POLICIES = rule(['list'], ['clusterpolicies'], 'kyverno.io');
const OBJECTS = rule(['get'], ['namespaces', 'configmaps']);

test('while only observing, a plan shows what would be created, changed or deleted, and writes nothing', async () => {
  const { writes } = await planAs(admin(), 'ur-maps');
  expect(writes).toMatchObject([
    { action: 'CREATE', resource: { kind: 'ConfigMap', namespace: 'shop', name: 'maps' } },
  ]);
  expect(writes[0].changes).toContainEqual({ path: '/data', before: null, after: { for: 'shop' } });
  const [update] = (await planAs(admin(), 'ur-targets')).writes;
  expect(update).toMatchObject({ action: 'UPDATE', resource: { name: 'target' } });
  expect(update.changes).toContainEqual({ path: '/metadata/finalizers/1', before: null, after: 'test.example/added' });
  expect((await planAs(admin(), 'ur-gone')).writes).toMatchObject([{ action: 'DELETE', resource: { name: 'made' } }]);
  expect(await planAs(admin(), 'ur-images')).toMatchObject({ writes: [], problems: [{ code: 'UNSUPPORTED' }] });
  expect(world.proxy.requests.filter(({ method, path }) => method !== 'GET' && !path.endsWith('reviews'))).toEqual([]);
});

test("a Secret's values are hidden, even from someone who could read them", async () => {
  const plan = await planAs(admin(), 'ur-clones');
  expect(plan.writes.at(-1).changes).toContainEqual({ path: '/data', before: null, after: { password: '(hidden)' } });
  expect(JSON.stringify(plan)).not.toContain(secret.data.password);
});

test("it reads with the caller's rights", async () => {
  const user = await userWith(POLICIES, OBJECTS);
  expect((await planAs(user, 'ur-maps')).writes).toHaveLength(1);
  const message = expect.stringContaining(`${user.name} may not get secrets in namespace vault`);
  expect(await planAs(user, 'ur-clones')).toMatchObject({ writes: [], problems: [{ message }] });
});

test.each([
  ['its policy', 'ur-maps', [OBJECTS]],
  ['a context entry that it reads', 'ur-global', [POLICIES, OBJECTS]],
  ['the path that an entry calls', 'ur-vaulted', [POLICIES, OBJECTS, rule(['get'], ['contextdata'], 'kygraph.dev')]],
  ['the object in its admission request', 'ur-admitted', [POLICIES, OBJECTS]],
])('it is forbidden to someone who may not see %s', async (_, name, rules) => {
  expect(await (await userWith(...rules)).errorCode(ops.PlanDocument, { name })).toBe('FORBIDDEN');
  expect((await planAs(admin(), name)).problems).toEqual([]);
});
