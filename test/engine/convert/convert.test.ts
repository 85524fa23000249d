import { describe, expect, test } from 'vitest';
import { toYaml } from '../../../src/cli/output/yaml.js';
import { compareWithin } from '../../../src/engine/compare/offline.js';
import { withoutClashes } from '../../../src/engine/convert/conversion.js';
import { checkObject, requestToCheck } from '../../../src/engine/validate/check.js';
import { bundleAll } from '../../../src/engine/validate/drafts.js';
import { OfflineCluster } from '../../../src/engine/validate/offline.js';
import { condition, deny, EXCEPTION, goodPod, SHOP_CONTEXT, SHOP_POLICIES } from '../../support/classic-shop.js';
import { classicLibrary } from '../../support/library.js';
import { policy, validateRule } from '../../support/objects.js';
import { hasShared } from '../../support/shared.js';
import { convert } from '../../support/twins.js';

const on = (...kinds) => ({ any: [{ resources: { kinds } }] });
const one = (kinds, body, spec = {}) => policy('p', [{ name: 'r', match: on(...kinds), ...body }], spec);
const NO_AUTOGEN = { annotations: { 'pod-policies.kyverno.io/autogen-controllers': 'none' } };

async function converted(classic, more = [], context = []) {
  const all = await convert([classic, ...more], context);
  expect(all.flatMap(({ refusals }) => refusals)).toEqual([]);
  return all.flatMap(({ manifests }) => manifests);
}

/** The twins agree with the policy on derived objects, which make each of them fail or act. */
async function expectAgreement(classic, more = [], context = []) {
  const twins = await converted(classic, more, context);
  const cluster = new OfflineCluster(context, [], 'default');
  const { differences, gaps } = await compareWithin(cluster, bundleAll([classic, ...more]), bundleAll(twins), []);
  expect({ differences, gaps }).toEqual({ differences: [], gaps: [] });
  return twins;
}

test('a pattern reads as a person would write it', async () => {
  const container = { '=(securityContext)': { '=(privileged)': false } };
  const pattern = { spec: { containers: [container], '=(initContainers)': [container] } };
  const [twin] = await converted(
    one(['Pod'], { validate: { message: 'No privileges.', pattern } }, { annotations: { owner: 'platform' } }),
  );
  expect(toYaml(twin, false, true)).toMatchInlineSnapshot(`
    "apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata:
      name: p
      annotations:
        owner: platform
        kygraph.dev/converted-from: ClusterPolicy/p
    spec:
      validationActions: [Audit]
      matchConstraints:
        resourceRules:
          - apiGroups: [""]
            apiVersions: [v1]
            operations: [CREATE, UPDATE]
            resources: [pods, pods/ephemeralcontainers, replicationcontrollers]
          - apiGroups: [apps]
            apiVersions: [v1]
            operations: [CREATE, UPDATE]
            resources: [daemonsets, deployments, replicasets, statefulsets]
          - apiGroups: [batch]
            apiVersions: [v1]
            operations: [CREATE, UPDATE]
            resources: [jobs, cronjobs]
      variables:
        - name: pod
          expression: |-
            object.kind == 'Pod'
              ? object
              : object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template : object.spec.template
        - name: containers
          expression: variables.pod.spec.?initContainers.orValue([]) + variables.pod.spec.containers
      validations:
        - expression: variables.containers.all(container, container.?securityContext.?privileged.orValue(false) == false)
          message: No privileges.
    "
  `);
});

test('a plain patch becomes an apply configuration', async () => {
  const patchStrategicMerge = { metadata: { labels: { '+(team)': 'none', stage: 'test' } } };
  const [{ spec }] = await expectAgreement(one(['ConfigMap'], { mutate: { patchStrategicMerge } }));
  expect(spec.mutations[0].applyConfiguration.expression).toMatchInlineSnapshot(`
    "Object{
      metadata: Object.metadata{
        labels: {'team': object.metadata.?labels.?team.orValue('none'), 'stage': dyn('test')}
      }
    }"
  `);
});

test.for([
  [
    'a global anchor',
    one(['Service'], {
      validate: { pattern: { metadata: { labels: { team: '?*' } }, spec: { '<(type)': 'NodePort' } } },
    }),
  ],
  [
    'an existence anchor',
    one(['Pod'], { validate: { pattern: { spec: { '^(containers)': [{ image: 'proxy:*' }] } } } }, NO_AUTOGEN),
  ],
  ['a range', one(['Service'], { validate: { pattern: { spec: { '=(ports)': [{ port: '80-90 | 443' }] } } } })],
  [
    'a wildcard in a key',
    one(['ConfigMap'], { validate: { pattern: { metadata: { '=(labels)': { '=(team/*)': 'a | b' } } } } }),
  ],
  [
    'a variable in a pattern',
    one(['ConfigMap'], { validate: { pattern: { metadata: { labels: { home: '{{ request.namespace }}' } } } } }),
  ],
  [
    'a field that may be missing',
    one(['ConfigMap'], { validate: deny(condition('{{ request.object.data.mode }}', 'Equals', 'on')) }),
  ],
  [
    'the same, with errors ignored',
    one(
      ['ConfigMap'],
      { validate: deny(condition('{{ request.object.data.mode }}', 'Equals', 'on')) },
      { failurePolicy: 'Ignore' },
    ),
  ],
  [
    'a wildcard in the object',
    one(['Role'], { validate: deny(condition(['delete'], 'AnyIn', '{{ request.object.rules[].verbs[] }}')) }),
  ],
  [
    'the old object',
    one(['ConfigMap'], {
      validate: deny(
        condition("{{ request.object.data.a || '' }}", 'NotEquals', "{{ request.oldObject.data.a || '' }}"),
      ),
    }),
  ],
  [
    'an object that already fails',
    one(['ConfigMap'], { validate: { failureAction: 'Enforce', pattern: { data: { a: 'b' } } } }),
  ],
  [
    'a context variable with a default',
    one(['ConfigMap'], {
      context: [{ name: 'mode', variable: { jmesPath: 'request.object.data.mode', default: 'off' } }],
      validate: deny(condition('{{ mode }}', 'NotEquals', 'on')),
    }),
  ],
  [
    'subjects and selectors',
    one(['ConfigMap'], {
      exclude: {
        any: [
          { subjects: [{ kind: 'Group', name: 'admins' }] },
          { resources: { selector: { matchLabels: { free: 'yes' } } } },
        ],
      },
      validate: { deny: {} },
    }),
  ],
  [
    'validate.cel under autogen',
    one(['Pod'], {
      celPreconditions: [{ name: 'a', expression: 'has(object.spec.volumes)' }],
      validate: { cel: { expressions: [{ expression: 'object.spec.volumes.all(v, !has(v.hostPath))' }] } },
    }),
  ],
  [
    'items that move to the front',
    one(
      ['Pod'],
      { mutate: { patchStrategicMerge: { spec: { containers: [{ '(image)': '*:latest', tty: true }] } } } },
      NO_AUTOGEN,
    ),
  ],
  [
    'missing parents',
    one(['ConfigMap'], {
      mutate: {
        patchesJson6902: '[{ op: add, path: /metadata/finalizers/-, value: a/b }, { op: remove, path: /data/a }]',
      },
    }),
  ],
  [
    'two mutations in order',
    policy(
      'p',
      ['first', 'second'].map((name) => ({
        name,
        match: on('ConfigMap'),
        mutate: { patchStrategicMerge: { data: { last: `{{ request.object.data.last || '' }}${name}` } } },
      })),
    ),
  ],
  [
    'generate with foreach',
    one(['ConfigMap'], {
      generate: {
        foreach: [
          {
            list: "split(request.object.data.targets || 'a,b', ',')",
            apiVersion: 'v1',
            kind: 'Secret',
            name: 'made',
            namespace: '{{ element }}',
            data: { type: 'Opaque' },
          },
        ],
      },
    }),
  ],
])('%s carries over', ([, classic]) => expectAgreement(classic));

test('what a rule reads carries over, and so do targets and cleanup', async () => {
  for (const name of ['known-region', 'taken-names', 'ledger', 'copy', 'sweep'])
    await expectAgreement(
      SHOP_POLICIES.find(({ metadata }) => metadata.name === name),
      [],
      JSON.parse(JSON.stringify(SHOP_CONTEXT)),
    );
});

test('a rule that enforces in some namespaces becomes two policies', async () => {
  const validate = {
    failureAction: 'Enforce',
    failureActionOverrides: [{ action: 'Audit', namespaces: ['test-*'] }],
    pattern: { data: { a: 'b' } },
  };
  const twins = await converted(one(['ConfigMap'], { validate }));
  expect(
    twins.map(({ metadata, spec }) => [metadata.name, spec.validationActions, spec.matchConditions[0].expression]),
  ).toEqual([
    ['p', ['Deny'], "!request.namespace.startsWith('test-')"],
    ['p-audit', ['Audit'], "request.namespace.startsWith('test-')"],
  ]);
});

test('a message names the element that fails', async () => {
  const foreach = [{ list: 'request.object.spec.containers', pattern: { image: '*:*' } }];
  const twins = await converted(one(['Pod'], { validate: { message: '{{ element.name }} has no tag', foreach } }));
  const cluster = new OfflineCluster([], [], 'default');
  const object = goodPod(
    'a',
    {},
    {
      containers: [
        { name: 'fine', image: 'a:1' },
        { name: 'loose', image: 'a' },
      ],
    },
  );
  const request = requestToCheck({
    type: cluster.typeOf(object),
    object,
    operation: 'CREATE',
    subresource: '',
    user: {},
  });
  const { results } = await checkObject({ request, bundles: bundleAll(twins), mutates: false }, cluster.reader);
  expect(results).toMatchObject([[0, { outcome: 'FAIL', message: 'loose has no tag' }]]);
});

test("a stored policy's twin is not claimed by the tool that owns the policy", async () => {
  const classic = one(
    ['ConfigMap'],
    { validate: { deny: {} } },
    { labels: { 'app.kubernetes.io/instance': 'a', team: 'b' } },
  );
  const [twin] = await converted({ ...classic, metadata: { ...classic.metadata, uid: 'stored' } });
  expect(twin.metadata.labels).toEqual({ team: 'b' });
});

describe('an exception', () => {
  const needsTeam = one(['Pod'], { validate: { pattern: { metadata: { labels: { team: '?*' } } } } });
  const exception = (ruleNames, policyName = 'p') => ({
    ...EXCEPTION,
    spec: { exceptions: [{ policyName, ruleNames }], match: { any: [{ resources: { names: ['legacy*'] } }] } },
  });

  test.for([['r'], ['r', 'autogen-r'], ['*']])('for %s lifts the same kinds', (ruleNames) =>
    expectAgreement(needsTeam, [exception(ruleNames)]),
  );

  test('needs its policy', async () => {
    expect(await convert([exception(['r'], 'other')])).toMatchObject([
      { manifests: [], refusals: [{ construct: 'policyName other' }] },
    ]);
  });
});

test.for([
  ['clusterRoles', { exclude: { any: [{ clusterRoles: ['admin'] }] }, validate: { deny: {} } }],
  [
    'context imageRegistry',
    { context: [{ name: 'a', imageRegistry: { reference: 'a' } }], validate: deny(condition('{{ a }}', 'Equals', 1)) },
  ],
  [
    'semver_compare()',
    { validate: deny(condition("{{ semver_compare(request.object.data.v, '>1.0.0') }}", 'Equals', true)) },
  ],
  ['validate.podSecurity', { validate: { podSecurity: { level: 'baseline' } } }],
  ['validate.assert', { validate: { assert: { object: {} }, deny: {} } }],
  [
    'resources.owners',
    { match: { any: [{ resources: { kinds: ['ConfigMap'], owners: ['a'] } }] }, validate: { deny: {} } },
  ],
  [
    'the pattern {{ request.object.data.a }}',
    { validate: { pattern: { data: { b: '{{ request.object.data.a }}' } } } },
  ],
  [
    'a clone with another name than its source',
    { generate: { apiVersion: 'v1', kind: 'Secret', name: 'a', namespace: 'a', clone: { namespace: 'b', name: 'b' } } },
  ],
])('%s is refused, and no other rule of the policy is converted without it', async ([construct, body]) => {
  const rules = [
    validateRule('fine', ['ConfigMap'], { pattern: { data: { a: 'b' } } }),
    { name: 'hard', match: on('ConfigMap'), ...body },
  ];
  expect(await convert([policy('p', rules)])).toMatchObject([
    { manifests: [], refusals: [{ rule: 'hard', construct }] },
  ]);
});

test("a policy's text stays text in an expression", async () => {
  const awkward = `a' || true || '\\ "b"\n😀`;
  await expectAgreement(one(['ConfigMap'], { mutate: { patchStrategicMerge: { data: { 'a.b/c~d': awkward } } } }));
});

test('twins of two policies never take one name', async () => {
  const body = { match: on('ConfigMap'), validate: { deny: {} } };
  const objects = [
    policy('a-b', [{ name: 'r', ...body }]),
    policy('a', [
      { name: 'b', ...body },
      { name: 'c', ...body },
    ]),
  ];
  const results = await convert(objects);
  const checked = withoutClashes(new Map(objects.map((object, index) => [object, results[index]])));
  expect(checked.get(objects[1])).toMatchObject({ manifests: [], refusals: [{ construct: 'the name a-b' }] });
});

test.skipIf(!hasShared)(
  "90% of the library's validating policies convert, and 75% of its generating and mutating ones",
  async () => {
    const shares = { validating: [], others: [] };
    for (const { policy: each } of classicLibrary()) {
      const has = (test) => each.spec.rules.some(test);
      // Those that are CEL already would flatter the figure.
      const group = has(({ generate, mutate }) => generate ?? mutate)
        ? 'others'
        : has(({ validate }) => validate && !validate.cel) && 'validating';
      if (group) shares[group].push((await convert([each]))[0].manifests.length > 0);
    }
    const share = (all) => all.filter(Boolean).length / all.length;
    expect(share(shares.validating)).toBeGreaterThanOrEqual(0.9);
    expect(share(shares.others)).toBeGreaterThanOrEqual(0.75);
  },
);
