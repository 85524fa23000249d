import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseYaml } from '../../src/engine/values/text.js';
import { findingsOf } from '../support/findings.js';
import { useKygraph } from '../support/fixture.js';
import { configMap, namespace, policy, validateRule } from '../support/objects.js';
import { classicException, needsLabel } from '../support/results.js';
import { useShell } from '../support/shell.js';

const inShop = (name, label) => needsLabel(name, ['ConfigMap'], label, { namespace: 'shop' });
const world = useKygraph({
  objects: [
    namespace('shop'),
    configMap('settings', { namespace: 'shop', labels: { team: 'a' }, data: { key: 'PRIVATE' } }),
    inShop('team', 'team'),
  ],
});
const { run, save } = useShell();
const compare = (line) =>
  run(`kygraph migrate compare ${line} -n shop`, { KYGRAPH_SERVER: world.kygraph.url, KUBECONFIG: '/nowhere' });

test("a difference is shown on a derived object, and named in the cluster without the object's content", async () => {
  save('owner.yaml', stringify(inShop('team', 'owner')));
  const { code, stdout } = await compare('pol/team owner.yaml');
  expect(stdout).toMatch(
    /differ on a derived object[^]*kind: ConfigMap[^]*in the cluster, configmap\/settings in shop:\n +old +passes\n +new +fails/,
  );
  expect(code).toBe(3);
  expect((await compare('pol/team owner.yaml -o json')).stdout).not.toContain('PRIVATE');
});

test('agreement is called evidence, with or without a cluster', async () => {
  save('same.yaml', stringify(inShop('twin', 'team')));
  save('sample.yaml', stringify(configMap('sample', { namespace: 'shop' })));
  for (const line of ['pol/team same.yaml', 'same.yaml same.yaml --offline']) {
    expect(await compare(`${line} -f sample.yaml`)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/no proof[^]*given +1 +1 +0 +0/),
    });
  }
});

test.for([
  ['pol/missing pol/team', 'is not found'],
  ['pol/team missing.yaml', 'no such file'],
  ['cm/settings pol/team', 'is not a policy'],
])('%s is refused', async ([line, cause]) => {
  expect(await compare(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});

const kygraph = (line) => run(`kygraph migrate ${line}`, { KYGRAPH_SERVER: world.kygraph.url, KUBECONFIG: '/nowhere' });
const offline = (line) => run(`kygraph migrate ${line}`, { KUBECONFIG: '/nowhere' });
const hard = policy('hard', [
  validateRule('levels', ['Pod'], { pattern: undefined, podSecurity: { level: 'baseline' } }),
]);

test('files convert without a cluster, and what needs a person is named and fails the run', async () => {
  save(
    'classic.yaml',
    [needsLabel('owner', ['ConfigMap'], 'owner'), hard].map((each) => stringify(each)).join('---\n'),
  );
  const { code, stdout, stderr } = await offline('convert -f classic.yaml');
  expect(parse(stdout)).toMatchObject({ kind: 'ValidatingPolicy', metadata: { name: 'owner' } });
  expect(stderr).toMatch(/not converted: clusterpolicy\/hard\n +rule levels: validate.podSecurity/);
  expect(code).toBe(3);
  expect((await offline('status -f classic.yaml')).stdout).toMatch(/owner +convertible[^]*hard +needs-person/);
});

test('a folder is written, and a file that was edited there is kept', async () => {
  save('one.yaml', stringify(inShop('one', 'team')));
  const write = (more = '') => offline(`convert -f one.yaml --output-dir cel ${more}`);
  expect(await write()).toMatchObject({ code: 0, stdout: 'cel/shop/one.policy.yaml\n' });
  expect(await offline('status -f one.yaml -f cel')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/twin-agrees +remove/),
  });
  await run("sed -i 's/?team/?owner/' cel/shop/one.policy.yaml");
  expect(await write()).toMatchObject({ code: 1, stderr: expect.stringContaining('--overwrite') });
  expect(await offline('status -f one.yaml -f cel')).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/twin-differs[^]*kind: ConfigMap/),
  });
  expect((await write('--overwrite')).code).toBe(0);
});

test('status follows a policy in the cluster through its cut-over, and a finding names a twin that differs', async () => {
  const { cluster } = world;
  await cluster.applyAll([
    needsLabel('cost', ['ConfigMap'], 'cost', { action: 'Enforce' }),
    classicException('old', 'cost', { names: ['old'] }),
  ]);
  const left = async () => {
    const [{ state, steps }] = JSON.parse((await kygraph('status cpol/cost -o json')).stdout).items;
    return [state, ...steps.filter(({ done }) => !done).map(({ step }) => step)].join(' ');
  };
  expect(await left()).toBe('CONVERTIBLE ADD_TWIN ADD_EXCEPTIONS COMPARE ENFORCE REMOVE');
  const [twin, exception] = parseYaml((await kygraph('convert cpol/cost --audit')).stdout);
  await cluster.apply(twin);
  expect(await left()).toBe('TWIN_DIFFERS ADD_TWIN ADD_EXCEPTIONS COMPARE ENFORCE REMOVE');
  const ready = {
    type: 'WebhookConfigured',
    status: 'True',
    reason: 'Succeeded',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  await cluster.patch(twin, { status: { conditionStatus: { conditions: [ready] } } }, 'status');
  await cluster.apply(exception);
  await cluster.patch(twin, { spec: { validationActions: ['Deny'] } });
  expect(await left()).toBe('TWIN_AGREES REMOVE');

  await cluster.patch(twin, { spec: { validations: [{ expression: 'true' }] } });
  const findings = findingsOf(() => world.kygraph);
  expect(await findings.named('migration-twin-differs')).toMatchObject({
    next: 'migrate status clusterpolicy.kyverno.io/cost',
  });
  const { summary } = (await findings.all()).find(({ code }) => code === 'migration-pending');
  expect(summary).toMatch(/1 is convertible.*1 has a twin that differs/);
});

test.for([
  ['convert policy.yaml', 2, 'follows -f'],
  ['convert cpol/team -f one.yaml', 2, 'not both'],
  ['convert cpol/missing', 1, 'is not found'],
  ['status cm/settings -n shop', 1, 'is no classic policy'],
])('%s gets a clear error', async ([line, code, cause]) => {
  expect(await kygraph(line)).toMatchObject({ code, stderr: expect.stringContaining(cause) });
});
