import { describe, expect, test } from 'vitest';
import { KyvernoConfig } from '../../../src/engine/kyverno-config.js';
import { UnsupportedError } from '../../../src/engine/plan/plan.js';
import { referenceTo } from '../../../src/engine/trigger.js';
import { celPolicy, classicPolicy, messages, object, request, resourceRules, summary, world } from '../support.js';

const label = (name) => `generate.kyverno.io/${name}`;
const team = object('Namespace', 'team');
const output = { apiVersion: 'v1', kind: 'ConfigMap', name: 'out', namespace: '{{ request.object.metadata.name }}' };
const dataPolicy = (more = {}) => classicPolicy({ generate: { ...output, data: { data: { a: '1' } }, ...more } });
const admission = (admissionRequest) => ({ context: { admissionRequestInfo: { admissionRequest } } });

describe('a generate rule', () => {
  test("creates its output once, with Kyverno's labels", async () => {
    const cluster = world([team]);
    await cluster.process(request('generate', team), dataPolicy());
    expect(cluster.find('out').metadata.labels).toEqual({
      'app.kubernetes.io/managed-by': 'kyverno',
      [label('policy-name')]: 'p',
      [label('policy-namespace')]: '',
      [label('rule-name')]: 'r',
      [label('trigger-group')]: '',
      [label('trigger-version')]: 'v1',
      [label('trigger-kind')]: 'Namespace',
      [label('trigger-namespace')]: '',
      [label('trigger-uid')]: team.metadata.uid,
    });
    const generated = [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'team', name: 'out' }];
    expect(await cluster.plan(request('generate', team), dataPolicy())).toMatchObject({ writes: [], generated });
  });

  test("takes a Namespace's name for the request's namespace, as the API server does", async () => {
    const cluster = world([team]);
    await cluster.process(request('generate', team), dataPolicy({ namespace: '{{ request.namespace }}' }));
    expect(cluster.find('out').metadata.namespace).toBe('team');
  });

  test('writes a label that is a number or a boolean as text', async () => {
    const cluster = world([team]);
    const labels = { index: '{{ `0` }}', on: '{{ `true` }}' };
    await cluster.process(request('generate', team), dataPolicy({ data: { metadata: { labels } } }));
    expect(cluster.find('out').metadata.labels).toMatchObject({ index: '0', on: 'true' });
  });

  test('undoes an edit only if it synchronises', async () => {
    const cluster = world([team]);
    await cluster.process(request('generate', team), dataPolicy());
    cluster.find('out').data = { a: '2', extra: '3' };
    expect(summary(await cluster.process(request('generate', team), dataPolicy()))).toEqual([]);
    await cluster.process(request('generate', team), dataPolicy({ synchronize: true }));
    expect(cluster.find('out').data).toEqual({ a: '1' });
  });

  test("leaves another policy's output alone", async () => {
    const other = object('ConfigMap', 'team/out', { labels: { [label('policy-name')]: 'other' } });
    const plan = await world([team, other]).plan(request('generate', team), dataPolicy({ synchronize: true }));
    expect(plan).toMatchObject({ writes: [], generated: [], notes: [expect.stringContaining('left alone')] });
  });

  test("labels a clone's source, and copies none of its server fields", async () => {
    const source = object('ConfigMap', 'default/source', { data: { a: '1' }, status: {} });
    Object.assign(source.metadata, { managedFields: [], ownerReferences: [{ uid: 'x' }] });
    const plan = await world([team, source]).plan(
      request('generate', team),
      dataPolicy({ clone: { namespace: 'default', name: 'source' } }),
    );
    expect(summary(plan)).toEqual(['update source', 'create out']);
    expect(plan.writes[0].object.metadata.labels).toEqual({ [label('clone-source')]: '' });
    const labels = expect.objectContaining({ [label('source-uid')]: source.metadata.uid });
    expect(plan.writes[1].object).toEqual({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      data: { a: '1' },
      metadata: { name: 'out', namespace: 'team', labels },
    });
  });

  test('names a missing source, and a trigger that was replaced, and still serves the other triggers', async () => {
    const cluster = world([team]);
    const missing = dataPolicy({ clone: { namespace: 'default', name: 'source' } });
    expect(messages(await cluster.plan(request('generate', team), missing))).toBe(
      'the clone source ConfigMap default/source was not found',
    );
    const ruleContext = [object('Namespace', 'team'), team].map((trigger) => ({
      rule: 'r',
      trigger: referenceTo(trigger),
    }));
    const plan = await cluster.plan(request('generate', team, { ruleContext }), dataPolicy());
    expect([messages(plan), summary(plan)]).toEqual(['the trigger Namespace team was not found', ['create out']]);
  });

  test('takes a deleted trigger from the admission request, once it is really gone', async () => {
    const deletion = request('generate', team, admission({ operation: 'DELETE', oldObject: team }));
    expect(summary(await world([]).plan(deletion, dataPolicy()))).toEqual(['create out']);
    expect(messages(await world([team]).plan(deletion, dataPolicy()))).toContain('still exists');
  });

  test('is skipped for a trigger that resourceFilters leave out', async () => {
    const plan = await world([team], { config: () => new KyvernoConfig({ resourceFilters: '[*,*,*]' }) }).plan(
      request('generate', team),
      dataPolicy(),
    );
    expect(plan).toMatchObject({ writes: [], notes: [expect.stringContaining('resourceFilters')] });
  });

  test("heeds the policy's CEL match conditions", async () => {
    const policy = dataPolicy();
    policy.spec.webhookConfiguration = {
      matchConditions: [{ name: 'other', expression: 'object.metadata.name != "team"' }],
    };
    const plan = await world([team]).plan(request('generate', team), policy);
    expect(plan).toMatchObject({ writes: [], notes: [expect.stringContaining('"other" does not hold')] });
  });

  test('is skipped under a PolicyException', async () => {
    const spec = {
      exceptions: [{ policyName: 'p', ruleNames: ['*'] }],
      match: { any: [{ resources: { names: ['team'] } }] },
    };
    const exception = { ...object('PolicyException', 'a/e', { spec }), apiVersion: 'kyverno.io/v2' };
    const plan = await world([team, exception]).plan(request('generate', team), dataPolicy());
    expect(plan).toMatchObject({ writes: [], notes: [expect.stringContaining('PolicyException a/e')] });
  });

  test.each([
    [{ match: { any: [{ clusterRoles: ['admin'] }] }, generate: output }, "requester's identity"],
    [
      { generate: { ...output, data: { data: { a: '{{ request.userInfo.username || `""` }}' } } } },
      "requester's identity",
    ],
    [{ generate: { ...output, name: "{{ x509_decode('') }}" } }, 'x509_decode'],
  ])('is never run on a guess: %j', async (rule, feature) => {
    const error = await world([team])
      .plan(request('generate', team), classicPolicy(rule))
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UnsupportedError);
    expect(error.message).toContain(feature);
  });
});

describe('deleting output', () => {
  async function generated(policy = dataPolicy()) {
    const cluster = world([team]);
    const { generated: generatedResources } = await cluster.process(request('generate', team), policy);
    return { cluster, status: { generatedResources } };
  }

  test('finds it by its labels, or by the record if the policy is gone', async () => {
    const { cluster, status } = await generated();
    expect(
      summary(await cluster.plan(request('generate', team, { entry: { deleteDownstream: true } }), dataPolicy())),
    ).toEqual(['delete out']);
    expect(summary(await cluster.process(request('generate', team, { status }), undefined))).toEqual(['delete out']);
    expect(summary(await cluster.plan(request('generate', team, { status }), undefined))).toEqual([]);
  });

  test.each([
    'app.kubernetes.io/managed-by',
    ...['policy-name', 'policy-namespace', 'rule-name', 'trigger-uid'].map(label),
  ])('spares an object whose %s differs', async (key) => {
    const { cluster, status } = await generated();
    cluster.find('out').metadata.labels[key] = 'other';
    const plan = await cluster.plan(request('generate', team, { status }), undefined);
    expect(plan).toMatchObject({ writes: [], failures: [], notes: [expect.stringContaining('is not deleted')] });
  });

  test('tells apart policies whose names are too long for a label', async () => {
    const named = (last) => ({ ...dataPolicy(), metadata: { name: 'p'.repeat(70) + last } });
    const { cluster } = await generated(named('a'));
    const deletion = request('generate', team, { entry: { deleteDownstream: true } });
    expect(cluster.find('out').metadata.labels[label('policy-name')]).toHaveLength(63);
    expect(summary(await cluster.plan(deletion, named('b')))).toEqual([]);
    expect(summary(await cluster.plan(deletion, named('a')))).toEqual(['delete out']);
  });

  test('takes only the clones of a deleted source', async () => {
    const cluster = world([team, object('Secret', 'default/a'), object('Secret', 'default/b')]);
    const policy = classicPolicy({
      generate: { namespace: 'team', cloneList: { namespace: 'default', kinds: ['v1/Secret'] } },
    });
    await cluster.process(request('generate', team), policy);
    const deletion = {
      entry: { deleteDownstream: true },
      ...admission({ operation: 'DELETE', oldObject: cluster.find('a') }),
    };
    expect(summary(await cluster.plan(request('generate', team, deletion), policy))).toEqual(['delete a']);
  });
});

describe('a GeneratingPolicy', () => {
  const trigger = object('Pod', 'team/web');
  const making = (name, more = {}, namespace?) => {
    const expression = `generator.apply("team", [{"apiVersion": dyn("v1"), "kind": dyn("ConfigMap"), "metadata": {"name": "${name}"}}])`;
    return celPolicy(
      'Generating',
      { evaluation: { synchronize: { enabled: true } }, generate: [{ expression }], ...more },
      namespace,
    );
  };
  const asking = (entry = {}) => request('cel-generate', trigger, { entry });

  test('prunes what an updated trigger no longer asks for', async () => {
    const cluster = world([trigger]);
    await cluster.process(asking(), making('a'));
    expect(summary(await cluster.process(asking({ synchronize: true }), making('b')))).toEqual([
      'create b',
      'delete a',
    ]);
    expect(summary(await cluster.plan(asking({ synchronize: true }), making('b')))).toEqual([]);
    const unmatched = making('b', { matchConditions: [{ name: 'never', expression: 'false' }] });
    expect(summary(await cluster.plan(asking({ synchronize: true }), unmatched))).toEqual(['delete b']);
  });

  test('is edited in place by the request that an edit of the policy sets off', async () => {
    const cluster = world([trigger]);
    await cluster.process(asking(), making('a'));
    const { uid } = cluster.find('a').metadata;
    const expression = making('a').spec.generate[0].expression.replace('"metadata"', '"data": {"k": "v"}, "metadata"');
    const edited = making('a', { generate: [{ expression }] });
    expect(summary(await cluster.process(asking({ synchronize: true }), edited))).toEqual(['update a']);
    expect(cluster.find('a')).toMatchObject({ metadata: { uid }, data: { k: 'v' } });
    expect(summary(await cluster.plan(asking({ synchronize: true, cacheRestore: true }), making('b')))).toEqual([]);
  });

  test('keeps the output of a trigger that only an update sets off, when the policy is edited', async () => {
    const cluster = world([trigger]);
    await cluster.process(asking(), making('a'));
    const matchConstraints = { resourceRules: [{ ...resourceRules('pods')[0], operations: ['UPDATE'] }] };
    expect(summary(await cluster.plan(asking({ synchronize: true }), making('a', { matchConstraints })))).toEqual([]);
  });

  test('deletes nothing when its evaluation fails', async () => {
    const cluster = world([trigger]);
    await cluster.process(asking(), making('a'));
    const plan = await cluster.plan(
      asking({ synchronize: true }),
      making('a', { generate: [{ expression: 'object.none' }] }),
    );
    expect([messages(plan), plan.writes]).toEqual(['generate[0] fails: no such key: none', []]);
  });

  test('writes nothing to restore a cache, or over an object of another', async () => {
    expect(summary(await world([trigger]).plan(asking({ cacheRestore: true }), making('a')))).toEqual([]);
    expect(summary(await world([trigger, object('ConfigMap', 'team/a')]).plan(asking(), making('a')))).toEqual([]);
  });

  test('spares what a namespaced policy of the same name may have made', async () => {
    const objects = [trigger];
    const cluster = world(objects);
    await cluster.process(asking(), making('a'));
    expect(summary(await cluster.plan(asking({ deleteDownstream: true }), making('a')))).toEqual(['delete a']);
    objects.push(making('a', {}, 'team'));
    expect(summary(await cluster.plan(asking({ deleteDownstream: true }), making('a')))).toEqual([]);
  });
});

describe('mutating existing objects', () => {
  const targets = () => [team, object('Secret', 'team/a', { list: [] }), object('Secret', 'team/b', { list: [] })];

  test("follows each target's preconditions, and settles", async () => {
    const preconditions = { all: [{ key: '{{ target.metadata.name }}', operator: 'Equals', value: 'a' }] };
    const patchStrategicMerge = { metadata: { labels: { by: '{{ request.object.metadata.name }}' } } };
    const policy = classicPolicy({
      mutate: { targets: [{ apiVersion: 'v1', kind: 'Secret', preconditions }], patchStrategicMerge },
    });
    const cluster = world(targets());
    expect(summary(await cluster.process(request('mutate', team), policy))).toEqual(['update a']);
    expect(cluster.find('a').metadata.labels).toEqual({ by: 'team' });
    expect(cluster.find('a').metadata.annotations).toBeUndefined();
    expect(summary(await cluster.plan(request('mutate', team), policy))).toEqual([]);
  });

  test.each([
    [
      'mutate',
      classicPolicy({
        mutate: { targets: [{ kind: 'Secret' }], patchesJson6902: '- {op: add, path: /list/-, value: 1}' },
      }),
    ],
    [
      'cel-mutate',
      celPolicy('Mutating', {
        targetMatchConstraints: { resourceRules: resourceRules('secrets') },
        mutations: [
          { patchType: 'JSONPatch', jsonPatch: { expression: '[JSONPatch{op: "add", path: "/list/-", value: 1}]' } },
        ],
      }),
    ],
  ])('a %s request appends once, however often it is processed', async (type, policy) => {
    const cluster = world(targets());
    const first = request(type, team);
    for (const next of [first, first, request(type, team), first]) await cluster.process(next, policy);
    expect(cluster.find('a').list).toEqual([1, 1]);
  });

  test('cannot rename a target', async () => {
    const policy = classicPolicy({
      mutate: { targets: [{ kind: 'Secret' }], patchStrategicMerge: { metadata: { namespace: 'x' } } },
    });
    const plan = await world(targets()).plan(request('mutate', team), policy);
    expect([plan.writes, messages(plan)]).toEqual([[], expect.stringContaining('changes the identity')]);
  });
});

describe('a policy whose targets are its triggers', () => {
  const namespace = object('Namespace', 'team', { labels: { env: 'dev' } });
  const [a, b] = [object('Secret', 'team/a', { labels: { in: 'yes' } }), object('Secret', 'team/b')];
  const touch = '[JSONPatch{op: "add", path: "/type", value: "touched"}]';
  const mutating = (spec, constraints = {}, home?) =>
    celPolicy(
      'Mutating',
      {
        matchConstraints: { resourceRules: resourceRules('secrets'), ...constraints },
        mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: touch } }],
        ...spec,
      },
      home,
    );
  const when = (expression) => ({ matchConditions: [{ name: 'c', expression }] });
  const notB = { excludeResourceRules: [{ ...resourceRules('secrets')[0], resourceNames: ['b'] }] };
  const update = { operation: 'UPDATE', name: 'a', namespace: 'team', userInfo: { username: 'ada' } };
  const fromWebhook = admission({ ...update, object: a, oldObject: { ...a, type: 'old' } });
  const written = async (spec, policy, ...more) => {
    const plan = await world([namespace, a, b, ...more]).plan(request('cel-mutate', a, spec), policy);
    expect(plan.failures).toEqual([]);
    return summary(plan);
  };

  describe.each([
    ["the webhook's request", fromWebhook],
    ["the policy's own request", {}],
  ])('on %s', (_, spec) => {
    test.each([
      ['a condition on the object', mutating(when("object.metadata.name == 'a'"))],
      ['a condition on the request', mutating(when("request.name == 'a' && request.object.metadata.name == 'a'"))],
      ['a condition that fails for the other', mutating(when("object.metadata.labels['in'] == 'yes'"))],
      [
        'a condition on a variable and the Namespace',
        mutating({
          variables: [{ name: 'v', expression: 'object.metadata.name' }],
          ...when("variables.v == 'a' && namespaceObject.metadata.labels.env == 'dev'"),
        }),
      ],
      ['an exclusion', mutating({}, notB)],
      [
        "its targets' exclusion",
        mutating({ targetMatchConstraints: { resourceRules: resourceRules('secrets'), ...notB } }),
      ],
      ['an object selector', mutating({}, { objectSelector: { matchLabels: { in: 'yes' } } })],
    ])('mutates only what passes %s', async (_, policy) => {
      expect(await written(spec, policy)).toEqual(['update a']);
    });

    test('leaves what an exception covers', async () => {
      const exception = {
        ...object('PolicyException', 'team/e'),
        spec: { policyRefs: [{ name: 'p', kind: 'MutatingPolicy' }], ...when("request.name == 'b'") },
      };
      expect(await written(spec, mutating({}), exception)).toEqual(['update a']);
    });

    test("heeds a namespaced policy's namespace selector", async () => {
      const inEnv = (env) => mutating({}, { namespaceSelector: { matchLabels: { env } } }, 'team');
      expect([await written(spec, inEnv('prod')), await written(spec, inEnv('dev'))]).toEqual([
        [],
        ['update a', 'update b'],
      ]);
    });

    test('judges only the trigger by its conditions once it has targets of its own', async () => {
      const targetMatchConstraints = { resourceRules: resourceRules('secrets') };
      const policy = mutating({ targetMatchConstraints, ...when("object.metadata.name == 'a'") });
      expect(await written(spec, policy)).toEqual(['update a', 'update b']);
    });
  });

  test('shows the change and its author to a condition, but the change only of the admitted object', async () => {
    const changed = "request.userInfo.username == 'ada' && has(oldObject.type) != has(object.type)";
    expect(await written(fromWebhook, mutating(when(changed)))).toEqual(['update a']);
  });

  test.each([
    [
      'preconditions',
      { preconditions: [{ key: '{{ request.object.metadata.name }}', operator: 'Equals', value: 'a' }] },
    ],
    ['exclude', { exclude: { any: [{ resources: { names: ['b'] } }] } }],
  ])("a classic rule's %s hold for an object that targets itself", async (_, selection) => {
    const targets = [{ kind: 'Secret', namespace: 'team', name: '{{ request.object.metadata.name }}' }];
    const policy = classicPolicy({ ...selection, mutate: { targets, patchStrategicMerge: { type: 'touched' } } });
    const cluster = world([a, b]);
    const plans = [a, b].flatMap((trigger) => [
      request('mutate', trigger),
      request('mutate', trigger, admission({ operation: 'CREATE', object: trigger })),
    ]);
    expect(await Promise.all(plans.map(async (next) => summary(await cluster.plan(next, policy))))).toEqual([
      ['update a'],
      ['update a'],
      [],
      [],
    ]);
  });
});

test('a policy that is gone ends a mutate request and fails a CEL one', async () => {
  const cluster = world([team]);
  expect(await cluster.plan(request('mutate', team), undefined)).toMatchObject({
    failures: [],
    notes: [expect.stringContaining('gone')],
  });
  for (const type of ['cel-generate', 'cel-mutate']) {
    expect(messages(await cluster.plan(request(type, team), undefined))).toBe('the policy p was not found');
  }
});
