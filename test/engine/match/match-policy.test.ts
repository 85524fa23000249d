import { describe, expect, test } from 'vitest';
import { memoryReader } from '../../../conformance/memory-reader.js';
import { cachePolicy } from '../../../src/controllers/policy-cache/cached-policy.js';
import { KyvernoConfig } from '../../../src/engine/kyverno-config.js';
import { matchRequestOf } from '../../../src/engine/match/admission.js';
import { matchPolicy } from '../../../src/engine/match/match-policy.js';
import { POLICY_KINDS } from '../../../src/engine/policy/policy.js';
import { readPolicy } from '../../../src/engine/policy/read-policy.js';
import { Catalog } from '../../../src/kube/discovery/catalog.js';
import { catalog as core, celPolicy, classicPolicy, object, resourceRules } from '../support.js';

const pods = core.findKind('v1', 'Pod');
const deployments = { ...pods, group: 'apps', kind: 'Deployment', resource: 'deployments' };
const jobSets = { ...pods, group: 'jobset.x-k8s.io', kind: 'JobSet', resource: 'jobsets' };
const twins = ['a.example', 'b.example'].map((group) => ({ ...pods, group, kind: 'Twin', resource: 'twins' }));
const catalog = new Catalog([...core.types, deployments, jobSets, ...twins]);
const pod = object('Pod', 'shop/web', {
  labels: { app: 'web' },
  spec: { containers: [{ name: 'main', image: 'registry.example/main:1' }] },
});
const deployment = {
  ...object('Deployment', 'shop/web'),
  apiVersion: 'apps/v1',
  spec: { template: { metadata: { labels: { app: 'web' } }, spec: pod.spec } },
};
const shop = object('Namespace', 'shop', { labels: { env: 'prod', 'kubernetes.io/metadata.name': 'shop' } });

async function ask(policy, { objects = [shop], overrides = {}, ...admission } = {}) {
  const definition = readPolicy(
    POLICY_KINDS.find(({ kind }) => kind === policy.kind),
    policy,
  );
  const matchRequest = matchRequestOf({
    type: pods,
    object: pod,
    operation: 'CREATE',
    subresource: '',
    user: {},
    ...admission,
  });
  const matches = await matchPolicy(definition, matchRequest, memoryReader(catalog, objects, overrides));
  return matches.map(({ verdict, ...match }) => ({ ...match, ...verdict }));
}
const summary = async (policy, admission?) => {
  const [{ result, cause }] = await ask(policy, admission);
  return cause ? `${result} ${cause}` : result;
};

const forPods = (resources = {}, filter = {}) => ({
  any: [{ resources: { kinds: ['Pod'], ...resources }, ...filter }],
});
const denying = (rule = {}, namespace?) =>
  classicPolicy({ match: forPods(), validate: { deny: {} }, ...rule }, namespace);
const withSpec = (policy, spec) => ({ ...policy, spec: { ...policy.spec, ...spec } });
const equals = (key, value) => ({ key: `{{ ${key} }}`, operator: 'Equals', value });
const [TRUE, FALSE] = [equals('request.operation', 'CREATE'), equals('request.operation', 'DELETE')];
const WHO = equals('request.userInfo.username', 'ada');

describe('a classic rule', () => {
  const admins = { subjects: [{ kind: 'Group', name: 'admins' }] };
  const inProd = forPods({ namespaceSelector: { matchLabels: { env: 'prod' } } });
  const named = (name) => forPods({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } });
  const robot = { username: 'system:serviceaccount:ci:robot' };

  test.each([
    ['an excluded group, and no user', { exclude: admins }, {}, 'unknown USER'],
    ['an excluded group, and only a name', { exclude: admins }, { user: { username: 'ada' } }, 'unknown USER'],
    ['an excluded group, and no groups', { exclude: admins }, { user: { groups: [] } }, 'matched'],
    ['an excluded group, and its member', { exclude: admins }, { user: { groups: ['admins'] } }, 'unmatched EXCLUDED'],
    ['an excluded group, and a service account', { exclude: admins }, { user: robot }, 'matched'],
    ['roles that are not given', { match: forPods({}, { clusterRoles: ['view'] }) }, { user: robot }, 'unknown USER'],
    [
      'roles that are',
      { match: forPods({}, { clusterRoles: ['view'] }) },
      { user: { clusterRoles: [] } },
      'unmatched USER',
    ],
    [
      'an unknown user and a false precondition',
      { exclude: admins, preconditions: [FALSE] },
      {},
      'unmatched CONDITION',
    ],
    ['unknown and true', { preconditions: { all: [WHO, TRUE] } }, {}, 'unknown CONDITION'],
    ['unknown and false', { preconditions: { all: [WHO, FALSE] } }, {}, 'unmatched CONDITION'],
    ['unknown or true', { preconditions: { any: [WHO, TRUE] } }, {}, 'matched'],
    ['unknown or false', { preconditions: { any: [WHO, FALSE] } }, {}, 'unknown CONDITION'],
    ['a failure and false', { preconditions: [equals('request.object.no.such', 1), FALSE] }, {}, 'unknown CONDITION'],
    [
      'a user that is reached through the context',
      {
        context: [{ name: 'who', variable: { jmesPath: 'request.userInfo.groups' } }],
        preconditions: [equals('who', [])],
      },
      { user: { username: 'ada' } },
      'unknown CONDITION',
    ],
    ['a known Namespace', { match: inProd }, {}, 'matched'],
    ['a missing Namespace', { match: inProd }, { objects: [] }, 'unknown NAMESPACE_SELECTOR'],
    ['a missing Namespace, selected by name', { match: named('shop') }, { objects: [] }, 'matched'],
    ['a missing Namespace of another name', { match: named('x') }, { objects: [] }, 'unmatched NAMESPACE_SELECTOR'],
    [
      'an update from what is not known',
      { preconditions: [equals('request.oldObject.kind', 'Pod')] },
      { operation: 'UPDATE' },
      'unknown CONDITION',
    ],
    [
      'an update from what is',
      { preconditions: [equals('request.oldObject.kind', 'Pod')] },
      { operation: 'UPDATE', oldObject: pod },
      'matched',
    ],
    [
      "an exec's command",
      { match: forPods({ kinds: ['Pod/exec'] }), preconditions: [equals('request.object.command', [])] },
      { operation: 'CONNECT', subresource: 'exec' },
      'unknown CONDITION',
    ],
    [
      "an exec's Pod",
      { match: forPods({ kinds: ['Pod/exec'] }), preconditions: [equals('request.name', 'web')] },
      { operation: 'CONNECT', subresource: 'exec' },
      'matched',
    ],
    ['a debugging container', {}, { operation: 'UPDATE', subresource: 'ephemeralcontainers' }, 'matched'],
    ['a denial of a deletion', {}, { operation: 'DELETE' }, 'matched'],
    ['a pattern on a deletion', { validate: { pattern: { a: 1 } } }, { operation: 'DELETE' }, 'unmatched OPERATION'],
    [
      'generation on a deletion',
      { validate: undefined, generate: { kind: 'Secret' } },
      { operation: 'DELETE' },
      'unmatched OPERATION',
    ],
    ['its image', { validate: undefined, verifyImages: [{ imageReferences: ['registry.example/*'] }] }, {}, 'matched'],
    ['another image', { validate: undefined, verifyImages: [{ imageReferences: ['other/*'] }] }, {}, 'unmatched IMAGE'],
    ['a bad selector', { match: forPods({ selector: { matchLabels: { 'a b': 'c' } } }) }, {}, 'unknown INVALID_POLICY'],
    [
      'a filtered object',
      {},
      { overrides: { config: () => new KyvernoConfig({ resourceFilters: '[*,*,*]' }) } },
      'unmatched RESOURCE_FILTER',
    ],
  ])('with %s', async (_, rule, admission, expected) => expect(await summary(denying(rule), admission)).toBe(expected));

  test('names the nearest miss, the exclusion and the condition', async () => {
    const reasonOf = async (rule) => (await ask(denying(rule)))[0].reason;
    const any = [{ resources: { kinds: ['Secret'] } }, ...forPods({ namespaces: ['a', 'b'] }).any];
    expect(await reasonOf({ match: { any } })).toBe('it is for the namespaces a, b');
    expect(await reasonOf({ exclude: forPods({ namespaces: ['sh*'] }) })).toBe('it excludes namespaces sh*');
    expect(await reasonOf({ preconditions: [TRUE, FALSE] })).toBe(
      'the condition "{{ request.operation }} Equals DELETE" does not hold',
    );
  });

  test("never evaluates a variable that the caller's manifest brings", async () => {
    const policy = denying({
      preconditions: [{ key: 'x{{ request.object.note }}', operator: 'Equals', value: 'xPod' }],
    });
    expect(await summary(policy, { object: { ...pod, note: 'Pod' } })).toBe('matched');
    expect(await summary(policy, { object: { ...pod, note: '{{ request.object.kind }}' } })).toBe('unknown CONDITION');
  });

  test("reaches a controller through autogen, with its preconditions on the Pod's template", async () => {
    const policy = denying({ preconditions: [equals('request.object.metadata.labels.app', 'web')] });
    expect(await ask(policy, { type: deployments, object: deployment })).toMatchObject([
      { rule: 'r', cause: 'KIND' },
      { rule: 'autogen-r', autogenerated: true, result: 'matched' },
      { rule: 'autogen-cronjob-r', cause: 'KIND' },
    ]);
  });

  test('has the action of the override that fits, and none if that cannot be told', async () => {
    const failureActionOverrides = [{ action: 'Enforce', namespaceSelector: { matchLabels: { env: 'prod' } } }];
    const policy = withSpec(denying({ validate: { deny: {}, failureActionOverrides } }), { emitWarning: true });
    const actionsWith = async (...objects) => (await ask(policy, { objects }))[0].actions;
    expect(await actionsWith(shop)).toEqual(['ENFORCE']);
    expect(await actionsWith(object('Namespace', 'shop'))).toEqual(['AUDIT', 'WARN']);
    expect(await actionsWith()).toEqual([]);
  });

  test('is lifted by an exception, unless that names single Pod security controls', async () => {
    const exception = (spec) => ({
      ...object('PolicyException', 'shop/e'),
      apiVersion: 'kyverno.io/v2',
      spec: { exceptions: [{ policyName: 'p', ruleNames: ['r'] }], match: forPods(), ...spec },
    });
    const under = (spec, policy = denying()) => summary(policy, { objects: [exception(spec)] });
    expect(await under({})).toBe('unmatched EXCEPTION');
    expect(await under({ match: forPods({}, admins) })).toBe('unknown EXCEPTION');
    expect(await under({ conditions: [FALSE] })).toBe('matched');
    const baseline = denying({ validate: { podSecurity: { level: 'baseline' } } });
    expect(await under({ podSecurity: [{ controlName: 'HostPath Volumes' }] }, baseline)).toBe('matched');
  });

  test('sees what an earlier rule of its policy has mutated, or else is unknown', async () => {
    const labelling = (tier, rule = {}) => ({
      ...{ name: 'first', match: forPods(), ...rule },
      mutate: { patchStrategicMerge: { metadata: { labels: { tier } } } },
    });
    const [checking] = denying({ preconditions: [equals("request.object.metadata.labels.tier || ''", 'web')] }).spec
      .rules;
    const after = async (first) => (await ask(withSpec(denying(), { rules: [first, checking] })))[1].result;
    expect(await after(labelling('web'))).toBe('matched');
    expect(await after(labelling('db'))).toBe('unmatched');
    expect(await after(labelling('{{ request.userInfo.username }}'))).toBe('unknown');
    expect(await after(labelling('web', { exclude: admins }))).toBe('unknown');
  });

  test('that is nested too deeply is unknown, and does not fail the matchRequest', async () => {
    const pattern = Array.from({ length: 20_000 }).reduce((inner) => ({ a: inner }), {});
    expect(await summary(denying({ validate: { pattern } }))).toBe('unknown INVALID_POLICY');
  });

  test('depends on its policy', async () => {
    const [rule] = denying().spec.rules;
    expect(await summary(denying({}, 'elsewhere'))).toBe('unmatched NAMESPACE');
    expect(await summary(withSpec(denying(), { admission: false }))).toBe('unmatched POLICY_INACTIVE');
    const one = await ask(withSpec(denying(), { applyRules: 'One', rules: [rule, { ...rule, name: 'next' }] }));
    expect(one.slice(0, 2)).toMatchObject([{ result: 'matched' }, { result: 'unknown', cause: 'EARLIER_RULE' }]);
  });
});

describe('a CEL policy', () => {
  const conditions = (...expressions) => expressions.map((expression, index) => ({ name: `c${index}`, expression }));
  const aboutPods = (constraints = {}) => ({
    matchConstraints: { resourceRules: resourceRules('pods'), ...constraints },
  });

  test.each([
    ['Validating', {}, ['ENFORCE']],
    ['Validating', { validationActions: ['Audit', 'Warn'] }, ['AUDIT', 'WARN']],
    ['ImageValidating', { validationActions: ['Audit'] }, ['VERIFY_IMAGES', 'AUDIT']],
    ['Mutating', { evaluation: { mutateExisting: { enabled: true } } }, ['MUTATE', 'MUTATE_EXISTING']],
    ['Generating', {}, ['GENERATE']],
    ['Deleting', {}, ['DELETE']],
  ])('of the family %s with %j does %j, and its twin only at home', async (family, spec, actions) => {
    for (const home of [undefined, 'shop'])
      expect(await ask(celPolicy(family, { ...aboutPods(), ...spec }, home))).toMatchObject([
        { result: 'matched', actions },
      ]);
    expect(await summary(celPolicy(family, aboutPods(), 'elsewhere'))).toBe('unmatched NAMESPACE');
  });

  test.each([
    [aboutPods(), { subresource: 'resize', operation: 'UPDATE' }, 'unmatched SUBRESOURCE'],
    [aboutPods({ excludeResourceRules: resourceRules('*') }), {}, 'unmatched EXCLUDED'],
    [aboutPods({ objectSelector: { matchLabels: { app: 'db' } } }), {}, 'unmatched OBJECT_SELECTOR'],
    [aboutPods({ namespaceSelector: { matchLabels: { env: 'prod' } } }), {}, 'matched'],
    [aboutPods({ namespaceSelector: { matchLabels: { env: 'dev' } } }), {}, 'unmatched NAMESPACE_SELECTOR'],
    [aboutPods({ namespaceSelector: { matchLabels: { env: 'dev' } } }), { objects: [] }, 'unknown NAMESPACE_SELECTOR'],
    [{ matchConditions: conditions('has(namespaceObject.metadata.labels.env)') }, { objects: [] }, 'unknown CONDITION'],
    [
      { matchConditions: conditions("'a' in request.userInfo.groups") },
      { user: { username: 'ada' } },
      'unknown CONDITION',
    ],
    [{ matchConditions: conditions("request.userInfo.username == 'ada'") }, { user: { username: 'ada' } }, 'matched'],
    [{ matchConditions: conditions("request.userInfo.username == 'ada'", 'false') }, {}, 'unmatched CONDITION'],
    [{ matchConditions: conditions("http.Get('https://example.invalid') == {}") }, {}, 'unknown CONDITION'],
    [{ matchConditions: conditions('object.no.such') }, {}, 'unknown CONDITION'],
    [
      { variables: [{ name: 'old', expression: 'oldObject' }], matchConditions: conditions('variables.old == null') },
      { operation: 'UPDATE' },
      'unknown CONDITION',
    ],
  ])('%j asked %j is %s', async (spec, admission, expected) => {
    expect(await summary(celPolicy('Validating', spec), admission)).toBe(expected);
  });

  test("reaches a controller through autogen, and then sees the Pod's template", async () => {
    const spec = { ...aboutPods(), matchConditions: conditions("object.metadata.labels.app == 'web'") };
    const admission = { type: deployments, object: deployment };
    expect(await ask(celPolicy('Validating', spec), admission)).toMatchObject([
      { rule: 'autogen-apps', result: 'matched' },
    ]);
    expect(await summary(celPolicy('Generating', spec), admission)).toBe('unmatched KIND');
  });

  describe.each(['jobsets', 'jobsets.v1.jobset.x-k8s.io'])('with autogen for the custom workload %s', (name) => {
    const template = (app) => ({ template: { metadata: { labels: { app } }, spec: pod.spec } });
    const holding = (...apps) => ({
      type: jobSets,
      object: { ...object('JobSet', 'shop/set'), apiVersion: 'jobset.x-k8s.io/v1', spec: { jobs: apps.map(template) } },
    });
    const spec = {
      ...aboutPods(),
      autogen: { podControllers: { controllers: [name, 'twins'] } },
      matchConditions: conditions("request.kind.kind == 'Pod' && object.metadata.labels.app == 'web'"),
    };

    test.each([
      ['Validating', ['db', 'web'], 'matched'],
      ['ImageValidating', ['db'], 'unmatched CONDITION'],
      ['Validating', [], 'unknown CONDITION'],
      ['Mutating', ['web'], 'unmatched KIND'],
    ])('of the family %s, for templates %j, is %s', async (family, apps, expected) => {
      const policy = celPolicy(family, { ...spec, matchImageReferences: [{ glob: '*' }] });
      expect(await summary(policy, holding(...apps))).toBe(expected);
    });

    test('reaches and reports on that type, and on none whose plural is ambiguous', () => {
      const kind = POLICY_KINDS.find(({ kind }) => kind === 'ImageValidatingPolicy');
      const definition = readPolicy(kind, celPolicy('ImageValidating', spec));
      expect(definition.rules.every(({ reported }) => reported)).toBe(true);
      const { reach, rules } = cachePolicy(definition, catalog);
      expect([...reach.keys()]).toEqual(['pods/', 'jobsets.jobset.x-k8s.io/']);
      expect(rules[1].kindSelectors).toEqual(['jobset.x-k8s.io/v1/JobSet']);
    });
  });

  test.each([
    [{}, 'unmatched EXCEPTION'],
    [{ expiresAt: '2020-01-01T00:00:00Z' }, 'matched'],
    [{ images: ['a'] }, 'matched'],
    [{ matchConditions: conditions("request.userInfo.username == 'ada'") }, 'unknown EXCEPTION'],
  ])('under an exception with %j is %s', async (spec, expected) => {
    const policyRefs = [{ name: 'p', kind: 'ValidatingPolicy' }];
    const objects = [{ ...object('PolicyException', 'shop/e'), spec: { policyRefs, ...spec } }];
    expect(await summary(celPolicy('Validating', {}), { objects })).toBe(expected);
  });

  test('that deletes finds nothing through a wildcard', async () => {
    expect(await summary(celPolicy('Deleting', {}))).toBe('unmatched KIND');
  });
});
