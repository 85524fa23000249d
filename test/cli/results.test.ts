import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useKygraph } from '../support/fixture.js';
import { configMap, namespace, pod, policy } from '../support/objects.js';
import { classicException, labelled, needsLabel, validating } from '../support/results.js';
import { useShell } from '../support/shell.js';

const enforcing = needsLabel('team', ['Pod'], 'app.example/team', { action: 'Enforce' });
const world = useKygraph({ objects: [namespace('shop'), pod('web', 'shop'), enforcing] });
const shell = useShell();
const { run } = shell;
function save(name, content) {
  shell.save(name, content);
  return name;
}

const direct = (line) => run(`kygraph ${line}`, { KUBECONFIG: world.cluster.kubeconfig });
const viaServer = (line) => run(`kygraph ${line}`, { KYGRAPH_SERVER: world.kygraph.url });
const offline = (line) => run(`kygraph ${line}`, { KUBECONFIG: '/nowhere' });
const yaml = (...objects) =>
  objects.map((object) => (typeof object === 'string' ? object : stringify(object))).join('---\n');
const good = labelled(pod('good'), { 'app.example/team': 'a' });
const bad = labelled(pod('bad'), { other: 'x', 'app.example/team': '' });

describe.each([
  ['directly', direct],
  ['through a server', viaServer],
])('%s', (_, ask) => {
  test('get results lists them', async () => {
    await expect
      .poll(() => ask('get results -A --outcome fail'))
      .toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/shop +pod\/web +fail +enforce +team +label +validation error/),
      });
  });

  test("explain shows an object's results", async () => {
    expect((await ask('explain pod/web -n shop')).stdout).toMatch(/Results\n +fail: team, rule label, enforced/);
  });

  test('check exits with 3 for a manifest that is denied, and with 0 for one that is not', async () => {
    expect(await ask(`check -f ${save('both.yaml', yaml(good, bad))}`)).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(
        /pod\/good in default: accepted\n.*pod\/bad in default: denied\n +fail +enforce +team/,
      ),
    });
    expect((await ask(`check -f ${save('good.yaml', yaml(good))}`)).code).toBe(0);
  });

  test('impact lists what would break by workload', async () => {
    const file = save('draft.yaml', yaml(needsLabel('owner', ['Pod'], 'owner')));
    expect(await ask(`impact -f ${file}`)).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/1 result would break[^]*shop +pod\/web +1 +0 +0 +0 +owner/),
    });
    expect(JSON.parse((await ask(`impact -f ${file} -o json`)).stdout)).toMatchObject({
      broken: [{ resource: { name: 'web' } }],
      fixed: [],
    });
    expect((await ask(`impact -f ${save('same.yaml', yaml(enforcing))}`)).code).toBe(0);
  });
});

describe('check --policy', () => {
  const check = (policies, manifests, flags = '') =>
    offline(
      `check --policy ${save('policies.yaml', yaml(...policies))} -f ${save('app.yaml', yaml(...manifests))} ${flags}`,
    );

  test('names a bad document and judges the rest', async () => {
    const { code, stdout, stderr } = await check(
      [enforcing],
      ['# Source: chart/empty.yaml\n', 'kind: [\n', good, 'just: data\n'],
    );
    expect(stderr).toMatch(/app.yaml:4: .*\n.*app.yaml:\d+: the object needs an apiVersion/);
    expect(stdout).toContain('1 object accepted, 0 denied, 2 documents not judged.');
    expect(code).toBe(1);
  });

  test('lets an audited failure through unless it is strict', async () => {
    const auditing = [needsLabel('owner', ['Pod'], 'owner')];
    expect([(await check(auditing, [good])).code, (await check(auditing, [good], '--strict')).code]).toEqual([0, 3]);
  });

  test('makes the mutations first, and heeds exceptions', async () => {
    const mutate = { patchStrategicMerge: { metadata: { labels: { 'app.example/team': 'added' } } } };
    expect(
      (await check([enforcing, policy('add', [{ name: 'add', match: enforcing.spec.rules[0].match, mutate }])], [bad]))
        .code,
    ).toBe(0);
    expect((await check([enforcing, classicException('spare', 'team', { names: ['bad'] })], [bad])).code).toBe(0);
  });

  test('cannot tell without what a rule reads, and can with it', async () => {
    const reading = validating(
      'reads',
      ['pods'],
      "resource.get('v1', 'configmaps', 'default', 'allowed').data.name == object.metadata.name",
      { validationActions: ['Deny'] },
    );
    expect(await check([reading], [good])).toMatchObject({
      code: 4,
      stdout: expect.stringContaining('which the files do not hold'),
    });
    expect((await check([reading, configMap('allowed', { data: { name: 'good' } })], [good])).code).toBe(0);
  });

  test('says which kinds no policy is about', async () => {
    const { stderr } = await check([enforcing], [good, { ...bad, kind: 'Pdo' }]);
    expect(stderr.match(/No policy is about \w+/g)).toEqual(['No policy is about Pdo']);
  });

  test('refuses files that would check nothing', async () => {
    expect(await check([good], [good])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no policy that validates'),
    });
  });

  test('gives the line of the field in SARIF and JUnit, and keeps text as text', async () => {
    const wordy = structuredClone(enforcing);
    wordy.spec.rules[0].validate.message = '<b>"\u0001 [a](b) {0}';
    const line =
      yaml(good, bad)
        .split('\n')
        .findIndex((text) => text.includes('app.example/team: ""')) + 1;
    const [{ results }] = JSON.parse((await check([wordy], [good, bad], '-o sarif')).stdout).runs;
    expect(results).toMatchObject([
      { ruleId: 'team/label', level: 'error', locations: [{ physicalLocation: { region: { startLine: line } } }] },
    ]);
    expect(results[0].message.text).toContain('\\[a\\](b) {{0}}');
    const { stdout } = await check([wordy], [good, bad], '-o junit');
    expect(stdout).toContain('tests="2" failures="1"');
    expect(stdout).toContain(`line="${line}"><failure message="validation error: &#60;b&#62;&#34;\ufffd`);
  });
});
