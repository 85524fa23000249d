import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useKygraph } from '../support/fixture.js';
import { configMap, namespace } from '../support/objects.js';
import { needsLabel } from '../support/results.js';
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
