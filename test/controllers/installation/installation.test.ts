import { describe, expect, test } from 'vitest';
import { readDeployment } from '../../../src/controllers/installation/deployment.js';
import { Installation } from '../../../src/controllers/installation/installation.js';
import { KyvernoConfig } from '../../../src/engine/kyverno-config.js';
import { kyvernoDeployment } from '../../support/installation.js';

const type = (kind, group = '', version = 'v1') => ({ group, version, kind });
const user = (username, groups = [], more = {}) => ({
  userInfo: { username, groups },
  roles: [],
  clusterRoles: [],
  ...more,
});

describe("Kyverno's ConfigMap", () => {
  test.for([
    ['[serving.knative.dev/v1/Service,*,*]', [type('Service', 'serving.knative.dev'), 'web', 'a'], true],
    ['[serving.knative.dev/v1/Service,*,*]', [type('Service'), 'web', 'a'], false],
    ['[v1beta1/Service,*,*]', [type('Service'), 'web', 'a'], false],
    ['[Service,*,*]', [type('Service', 'serving.knative.dev'), 'web', 'a'], true],
    ['[Pod/binding,*,*]', [type('Pod'), 'web', 'a'], false],
    ['[Pod,*,*]', [type('Pod'), 'web', 'a', 'status'], false],
    ['[*/*,web,*]', [type('Pod'), 'web', 'a', 'status'], true],
    ['[*,web,other]', [type('Namespace'), '', 'web'], true],
    ['[Namespace,*,web]', [type('Namespace'), '', 'web'], true],
    ['[*,web,*]', [type('Namespace', 'other.example'), '', 'web'], false],
    ['[Pod,web]', [type('Pod'), 'web', 'a'], false],
  ])('the filter %s on %j gives %s', ([resourceFilters, object, isFiltered]) => {
    expect(new KyvernoConfig({ resourceFilters }).isFiltered(...object)).toBe(isFiltered);
  });

  test.for([
    [user('ci-bot'), 'excludeUsernames'],
    [user('ci-admin'), undefined],
    [user('node', ['system:nodes']), 'excludeGroups'],
    [user('ci-admin', ['system:nodes']), undefined],
    [user('jo', [], { roles: ['web:deployer'] }), 'excludeRoles'],
    [user('jo'), undefined],
  ])('%j is excluded by %s', ([requester, key]) => {
    const data = { excludeUsernames: 'ci-*, ! ci-admin', excludeGroups: 'system:nodes', excludeRoles: '*:deployer' };
    expect(new KyvernoConfig(data).exclusionOf(requester)).toBe(key);
  });

  test('a value that cannot be parsed counts as absent', () => {
    const config = new KyvernoConfig({ webhooks: '[', matchConditions: '{}', updateRequestThreshold: '1e3' });
    expect(config).toMatchObject({ namespaceSelector: {}, matchConditions: [], updateRequestThreshold: 1000 });
  });
});

describe("Kyverno's Deployments", () => {
  const installed = (controllers, override?) =>
    new Installation(
      'kyverno',
      Object.entries(controllers).map(([name, args]) => readDeployment(kyvernoDeployment(name, { args }))),
      override,
    );

  test.for([
    [[], undefined, undefined],
    [['--enablePolicyException=false', '--exceptionNamespace=*'], undefined, undefined],
    [['--enablePolicyException=true', '--exceptionNamespace=*'], '*', '*'],
    [['-enablePolicyException', '-exceptionNamespace', 'ops'], 'ops', 'ops'],
    [['--enablePolicyException=false', '--enablePolicyException=1', '--exceptionNamespace=ops'], 'ops', 'ops'],
    [['--enablePolicyException=true'], undefined, '*'],
  ])('with %j, classic exceptions count in %s and CEL ones in %s', ([args, classic, cel]) => {
    const installation = installed({ admission: args });
    const scopes = ['kyverno.io', 'policies.kyverno.io'].map((group) =>
      installation.exceptionNamespace('admission-controller', group),
    );
    expect(scopes).toEqual([classic, cel]);
  });

  test("each controller has its own setting, and kygraph's flag overrides them all", () => {
    const controllers = { admission: ['--enablePolicyException', '--exceptionNamespace=*'], cleanup: [] };
    const scopes = (installation) =>
      ['background-controller', 'cleanup-controller'].map((name) =>
        installation.exceptionNamespace(name, 'kyverno.io'),
      );
    expect(scopes(installed(controllers))).toEqual(['*', undefined]);
    expect(scopes(installed(controllers, 'ops'))).toEqual(['ops', 'ops']);
  });

  test('the scan intervals are read, and are an hour by default', () => {
    const reports = kyvernoDeployment('reports', { args: ['--backgroundScanInterval=6h'] });
    const installation = new Installation('kyverno', [readDeployment(reports)], undefined);
    expect(installation.scanIntervalMs('reports-controller')).toBe(6 * 3_600_000);
    expect(installation.scanIntervalMs('background-controller')).toBe(3_600_000);
  });

  test("another program's admission controller is not Kyverno's", () => {
    const labels = { 'app.kubernetes.io/component': 'admission-controller' };
    const spec = { template: { spec: { containers: [{ image: 'registry.example/vpa:1' }] } } };
    expect(readDeployment({ metadata: { name: 'vpa', labels }, spec })).toBeUndefined();
  });
});
