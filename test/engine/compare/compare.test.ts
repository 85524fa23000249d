import { describe, expect, test } from 'vitest';
import { reportOf } from '../../../src/engine/compare/comparison.js';
import { compareWithin } from '../../../src/engine/compare/offline.js';
import { bundle } from '../../../src/engine/validate/bundle.js';
import { OfflineCluster } from '../../../src/engine/validate/offline.js';
import { podSecurityPolicies } from '../../support/library.js';
import { celPolicy, configMap, policy } from '../../support/objects.js';
import { needsLabel, NO_AUTOGEN } from '../../support/results.js';
import { hasShared } from '../../support/shared.js';

async function compare(old, now, files = []) {
  const cluster = new OfflineCluster(files, [], 'default');
  return reportOf(await compareWithin(cluster, bundle([old], []), bundle([now], []), files));
}
const on = (kind, more = {}) => ({ any: [{ resources: { kinds: [kind], ...more } }] });
const classic = (kind, pattern, match = {}) =>
  policy('old', [{ name: 'rule', match: on(kind, match), validate: { pattern } }], { annotations: NO_AUTOGEN });
const rules = (resource, group = '', operations = ['CREATE', 'UPDATE']) => ({
  resourceRules: [{ apiGroups: [group], apiVersions: ['v1'], resources: [resource], operations }],
});
const cel = (resource, expression, more = {}) =>
  celPolicy('ValidatingPolicy', 'new', [resource], {
    matchConstraints: rules(resource),
    autogen: { podControllers: { controllers: [] } },
    validations: [{ expression }],
    ...more,
  });
const HAS_TEAM = "object.metadata.?labels.team.orValue('') != ''";
const team = needsLabel('team', ['ConfigMap'], 'team');
const smallest = async (old, now, files?) => (await compare(old, now, files)).differences[0];

test('a faithful rewrite agrees, on objects that pass and that fail', async () => {
  const { agreement, tried, fields } = await compare(team, cel('configmaps', HAS_TEAM));
  expect(agreement).toBe('AGREE');
  expect(tried[0].bothFail).toSatisfy((count) => count > 0 && count < tried[0].total);
  expect(fields).toContain('object.metadata.labels.team');
});

describe('the smallest object shows', () => {
  test('an empty value', async () => {
    const difference = await smallest(team, cel('configmaps', 'object.metadata.?labels.team.hasValue()'));
    expect(difference).toMatchObject({ old: { verdict: 'FAILS' }, new: { verdict: 'PASSES' } });
    expect(difference.object).toEqual({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'app', namespace: 'default', labels: { team: '' } },
    });
  });

  test('a boundary', async () => {
    const old = classic('Deployment', { spec: { replicas: '>=3' } });
    const now = cel('deployments', 'object.spec.replicas > 3', { matchConstraints: rules('deployments', 'apps') });
    expect((await smallest(old, now)).object.spec.replicas).toBe(3);
  });

  test('a kind of container that is forgotten', async () => {
    const tagged = [{ image: '!*:latest' }];
    const old = classic('Pod', { spec: { containers: tagged, '=(initContainers)': tagged } });
    const { object } = await smallest(old, cel('pods', "object.spec.containers.all(c, !c.image.endsWith(':latest'))"));
    expect(object.spec).toMatchObject({
      containers: [{}],
      initContainers: [{ image: expect.stringMatching(/:latest$/) }],
    });
  });

  test('an operation that is forgotten', async () => {
    const now = cel('configmaps', HAS_TEAM, { matchConstraints: rules('configmaps', '', ['CREATE']) });
    expect(await smallest(team, now)).toMatchObject({ operation: 'UPDATE' });
  });

  test("a namespace's label", async () => {
    const pattern = { metadata: { labels: { team: '?*' } } };
    const old = classic('ConfigMap', pattern, { namespaceSelector: { matchLabels: { stage: 'live' } } });
    const namespaceSelector = { matchExpressions: [{ key: 'stage', operator: 'In', values: ['live', 'test'] }] };
    const now = cel('configmaps', HAS_TEAM, { matchConstraints: { ...rules('configmaps'), namespaceSelector } });
    expect((await smallest(old, now)).namespaceObject).toEqual({ metadata: { labels: { stage: 'test' } } });
  });

  test('a mutation that overwrites', async () => {
    const patchStrategicMerge = { metadata: { labels: { '+(team)': 'none' } } };
    const old = policy('old', [{ name: 'add', match: on('ConfigMap'), mutate: { patchStrategicMerge } }]);
    const expression = "Object{metadata: Object.metadata{labels: {'team': 'none'}}}";
    const now = celPolicy('MutatingPolicy', 'new', ['configmaps'], {
      matchConstraints: rules('configmaps'),
      mutations: [{ patchType: 'ApplyConfiguration', applyConfiguration: { expression } }],
    });
    expect((await smallest(old, now)).changes).toMatchObject([{ path: '/metadata/labels/team', new: 'none' }]);
  });

  test('a field of a custom kind, given its CRD', async () => {
    const openAPIV3Schema = {
      type: 'object',
      properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
    };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'widgets.test.example' },
      spec: {
        group: 'test.example',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [{ name: 'v1', schema: { openAPIV3Schema } }],
      },
    };
    const [old, now] = ['<5', '<6'].map((size) => classic('Widget', { spec: { size } }));
    expect((await smallest(old, now, [crd])).object.spec).toEqual({ size: 5 });
    expect(await compare(old, now)).toMatchObject({
      agreement: 'UNKNOWN',
      gaps: expect.arrayContaining([expect.stringContaining('Widget')]),
    });
  });

  test.skipIf(!hasShared)("that the library's two restrict-seccomp-strict disagree", async () => {
    const [old, now] = ['ClusterPolicy', 'ValidatingPolicy'].map((kind) =>
      podSecurityPolicies(kind).find(({ metadata }) => metadata.name === 'restrict-seccomp-strict'),
    );
    expect(await smallest(old, now)).toMatchObject({ kind: 'Pod', operation: 'CREATE' });
  });
});

describe('it is no agreement', () => {
  test('if no object makes a rule fail', async () => {
    const rare = cel('configmaps', "hash.md5(object.metadata.name) != '0'");
    expect(await compare(rare, rare)).toMatchObject({
      agreement: 'UNKNOWN',
      gaps: expect.arrayContaining([expect.stringMatching(/^No object/)]),
    });
  });

  test('if what a rule reads is missing', async () => {
    const reading = cel(
      'configmaps',
      `${HAS_TEAM} && resource.get('v1', 'configmaps', 'default', 'gate').data.open == 'yes'`,
    );
    expect((await compare(team, reading)).agreement).toBe('UNKNOWN');
    expect((await compare(team, reading, [configMap('gate', { data: { open: 'yes' } })])).agreement).toBe('AGREE');
  });
});

describe('what is done besides deciding', () => {
  const making = (more) =>
    policy('p', [
      {
        name: 'make',
        match: on('Namespace'),
        generate: {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          name: 'a',
          namespace: 'a',
          data: { data: { a: 'b' } },
          ...more,
        },
      },
    ]);
  const sweeping = (value) => ({
    apiVersion: 'kyverno.io/v2',
    kind: 'ClusterCleanupPolicy',
    metadata: { name: 'p' },
    spec: {
      schedule: '* * * * *',
      match: on('ConfigMap'),
      conditions: { all: [{ key: "{{ target.data.stage || '' }}", operator: 'Equals', value }] },
    },
  });

  test.for([
    ['content', making({}), making({ data: { data: { a: 'c' } } }), 'generated ConfigMap'],
    ['synchronisation', making({}), making({ synchronize: true }), 'ConfigMap'],
    ['deletion', sweeping('old'), sweeping('older'), 'deleted'],
  ])('a difference in %s is found', async ([, old, now, path]) => {
    expect(await compare(old, old)).toMatchObject({ gaps: [], agreement: 'AGREE' });
    expect((await compare(old, now)).differences[0].changes[0].path).toContain(path);
  });

  test('random values cannot be compared', async () => {
    await expect(compare(making({ name: "{{ random('[a-z]{4}') }}" }), making({}))).rejects.toThrow(
      'makes random values',
    );
  });
});
