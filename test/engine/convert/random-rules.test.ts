import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toYaml } from '../../../src/cli/output/yaml.js';
import { pairOf } from '../../../src/engine/compare/pair.js';
import { compareObjects } from '../../../src/engine/compare/trial.js';
import { bundleAll } from '../../../src/engine/validate/drafts.js';
import { OfflineCluster } from '../../../src/engine/validate/offline.js';
import { without } from '../../../src/engine/values/record.js';
import { policy } from '../../support/objects.js';
import { convert } from '../../support/twins.js';

/* Random rules and random Pods, put to the classic engine and to the CEL one. */

const RUNS = Number(process.env.PROPERTY_RUNS ?? 150);
const pick = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const TEXTS = ['a', 'b', 'ab', '1', '1000m', '2Gi', '60s', '1m', 'true', '*'];
const filled = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 2 });

const container = (name) =>
  some({
    args: filled(pick(...TEXTS)),
    env: fc.uniqueArray(fc.record({ name: pick('A', 'B'), value: pick(...TEXTS) }, { requiredKeys: ['name'] }), {
      minLength: 1,
      selector: (each) => each.name,
    }),
    resources: some({ limits: some({ cpu: pick('1', '500m', '2') }) }),
    securityContext: some({ runAsUser: pick(0, 1, 1000), privileged: fc.boolean() }),
  }).chain((rest) => pick('a', 'b:1').map((image) => ({ name, image, ...rest })));

const pods = fc
  .record({
    metadata: some({
      labels: some({ team: pick('a', 'b', '1', '') }),
      annotations: some({ x: pick(...TEXTS), y: pick(...TEXTS) }),
    }),
    spec: some({ hostPID: fc.boolean(), priority: pick(0, 1, 60), initContainers: fc.tuple(container('init')) }),
    containers: fc.oneof(fc.tuple(container('a')), fc.tuple(container('a'), container('b'))),
  })
  .map(({ metadata, spec, containers }) =>
    JSON.parse(
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'a', namespace: 'default', ...metadata },
        spec: { ...spec, containers },
      }),
    ),
  );

const anchoredRecord = (signs) => (fields) =>
  fc
    .tuple(
      ...Object.entries(fields).map(([key, value]) =>
        fc.option(
          fc.tuple(pick(...signs), value).map(([sign, inner]) => [sign === 'plain' ? key : `${sign}(${key})`, inner]),
          { freq: 2 },
        ),
      ),
    )
    .map((entries) => Object.fromEntries(entries.filter(Boolean)));

const leaf = pick(
  'a',
  '!a',
  'a*',
  '?*',
  '*',
  'a | b',
  '>0',
  '<=1',
  '1-60',
  '1',
  '0',
  '>=1m',
  'true',
  1,
  0,
  true,
  false,
  null,
);
const part = anchoredRecord(['plain', 'plain', 'plain', '=', '=', '', '<', 'X']);
const containerPattern = part({
  image: leaf,
  args: fc.oneof(leaf, fc.tuple(leaf)),
  env: fc.tuple(part({ name: pick('A', '*'), value: leaf })),
  resources: part({ limits: part({ cpu: leaf }) }),
  securityContext: part({ runAsUser: leaf, privileged: leaf }),
});
const pattern = part({
  metadata: part({ labels: part({ team: leaf }), annotations: part({ x: leaf }) }),
  spec: fc.oneof(
    part({
      hostPID: leaf,
      priority: leaf,
      containers: fc.tuple(containerPattern),
      initContainers: fc.tuple(containerPattern),
    }),
    containerPattern.map((item) => ({ '^(containers)': [item] })),
  ),
});

const PATHS = [
  'metadata.labels.team',
  'metadata.annotations.x',
  'metadata.annotations.y',
  'metadata.annotations.keys(@)',
  'metadata.annotations.*',
  'spec.priority',
  'spec.hostPID',
  'spec.containers[].args[]',
  'spec.containers[0].args',
  'spec.containers[1].name',
  'spec.containers[-1].resources.limits.cpu',
  'spec.initContainers[].image',
  'spec.[initContainers, containers][].securityContext.runAsUser',
  "spec.containers[].env[?name == 'A'][].value",
  'spec.containers[?securityContext.privileged].name',
  'spec.containers[?securityContext.runAsUser > `0` || !args].name',
  'spec.containers[*].env[0].value',
].map((path) => `request.object.${path}`);
const WRAPS = [
  '%',
  '%',
  "% || ''",
  '% || `[]`',
  '% || `0`',
  'length(%)',
  'length(% || `[]`)',
  "contains(%, 'a')",
  '% | [0]',
  'to_upper(%)',
  "% == 'a'",
  "not_null(%, 'b')",
];
const variable = (paths) =>
  fc.tuple(pick(...paths), pick(...WRAPS)).map(([path, wrap]) => `{{ ${wrap.replace('%', path)} }}`);
const OPERATORS = ['Equals', 'NotEquals', 'AnyIn', 'AllIn', 'AnyNotIn', 'AllNotIn', 'GreaterThan', 'LessThanOrEquals'];
const written = pick('a', 'a*', '', '1', '1m', '0-5', 0, 1, true, false, ['a', 'b*'], [0, 1000], [true], []);
const conditions = (paths) => {
  const one = fc.oneof(
    fc.record({
      key: variable(paths),
      operator: pick(...OPERATORS),
      value: fc.oneof(written, written, variable(paths)),
    }),
    fc.record({ key: written, operator: pick(...OPERATORS), value: variable(paths) }),
  );
  return fc.oneof(fc.record({ all: filled(one) }), fc.record({ any: filled(one) }));
};
const OF_ELEMENT = ['element.image', 'element.args', 'element.securityContext.runAsUser', 'element.env[].name'];
const list = pick('containers', 'initContainers', '[initContainers, containers][]').map(
  (path) => `request.object.spec.${path}`,
);

const change = anchoredRecord(['plain', 'plain', '+']);
const patch = fc.record({
  metadata: change({ labels: anchoredRecord(['plain', '+', ''])({ team: pick('a', 'b'), other: pick('c') }) }),
  spec: change({
    priority: pick(5, null),
    containers: fc
      .tuple(
        pick({ '(name)': '*' }, { '(image)': 'b*' }, { name: 'b' }, { name: 'new' }),
        change({ tty: pick(true), resources: change({ limits: change({ cpu: pick('3') }) }) }),
        some({ env: pick([{ name: 'B', value: 'x' }]) }),
      )
      .map((parts) => [Object.assign({}, ...parts)]),
  }),
});

const BODIES = {
  patterns: fc
    .oneof(fc.record({ pattern }), fc.record({ anyPattern: filled(pattern) }))
    .map((validate) => ({ validate })),
  conditions: fc.record(
    { preconditions: conditions(PATHS), validate: fc.record({ deny: fc.record({ conditions: conditions(PATHS) }) }) },
    { requiredKeys: ['validate'] },
  ),
  foreach: filled(
    fc.oneof(
      fc.record(
        { list, preconditions: conditions(OF_ELEMENT), pattern: containerPattern },
        { requiredKeys: ['list', 'pattern'] },
      ),
      fc.record({ list, deny: fc.record({ conditions: conditions(OF_ELEMENT) }) }),
    ),
  ).map((foreach) => ({ validate: { foreach } })),
  patches: patch.map((patchStrategicMerge) => ({ mutate: { patchStrategicMerge } })),
};

test.for(Object.keys(BODIES))('random %s decide the same once converted', async (sort) => {
  const cluster = new OfflineCluster([], [], 'default');
  const objects = fc.sample(pods, 40);
  const counts = { converted: 0, telling: 0 };
  const match = { any: [{ resources: { kinds: ['Pod'], operations: ['CREATE'] } }] };
  await fc.assert(
    fc.asyncProperty(BODIES[sort], async (body) => {
      const classic = policy('p', [{ name: 'r', match, ...JSON.parse(JSON.stringify(body)) }], {
        annotations: { 'pod-policies.kyverno.io/autogen-controllers': 'none' },
      });
      const [{ manifests, refusals }] = await convert([classic]);
      // A rule that is said to have no effect is compared with no policy at all.
      if (refusals.some(({ reason }) => !reason.includes('no effect'))) return;
      const pair = pairOf(bundleAll([classic]), bundleAll(manifests));
      const { smallest, unknown, reached } = await compareObjects(
        { ...pair, type: cluster.typeOf(objects[0]), objects },
        cluster.reader,
      );
      const twins = manifests.map(({ spec }) => toYaml(without(spec, 'matchConstraints', 'autogen'), false)).join();
      expect(unknown + Number(smallest !== undefined), `${twins}${JSON.stringify(smallest)}`).toBe(0);
      counts.converted++;
      counts.telling += Number(reached.length > 0);
    }),
    { numRuns: RUNS },
  );
  expect(counts.converted).toBeGreaterThan(0.7 * RUNS);
  expect(counts.telling).toBeGreaterThan(0.4 * RUNS);
});
