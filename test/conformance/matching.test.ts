import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { memoryReader } from '../../conformance/memory-reader.js';
import { loadCase } from '../../conformance/rule-case.js';
import { matchRequestOf } from '../../src/engine/match/admission.js';
import { matchPolicy } from '../../src/engine/match/match-policy.js';
import { POLICY_KINDS } from '../../src/engine/policy/policy.js';
import { readPolicy } from '../../src/engine/policy/read-policy.js';
import { Catalog } from '../../src/kube/discovery/catalog.js';
import { readManifests } from '../../src/sandbox/manifests.js';
import { catalog, object } from '../engine/support.js';
import { hasShared, shared } from '../support/shared.js';

function definitionOf(policy) {
  const isNamespaced = /^(Policy$|Namespaced)/.test(policy.kind);
  const metadata = {
    ...policy.metadata,
    namespace: isNamespaced ? (policy.metadata.namespace ?? 'default') : undefined,
  };
  return readPolicy(
    POLICY_KINDS.find(({ kind }) => kind === policy.kind),
    { ...policy, metadata },
  );
}

/** For each resource of each expected result, the best verdict among the rule and autogen's copies of it. */
async function verdictsOf(name) {
  const testCase = loadCase(shared(`conformance/rules/${name}`), { types: catalog.types, openApi: () => ({}) });
  const { userInfo, roles, clusterRoles } = testCase.requester;
  const user = { username: userInfo.username ?? 'someone', groups: userInfo.groups ?? [], roles, clusterRoles };
  const verdicts = [];
  for (const wanted of testCase.results) {
    const [policyName, home] = wanted.policy.split('/').reverse();
    const policy = testCase.policies.find(({ metadata }) => metadata.name === policyName);
    const given = testCase.values.policies?.find((entry) => entry.name === policyName);
    const isMeant = ({ kind, metadata: { name, namespace } }) =>
      (!wanted.kind || kind === wanted.kind.split('/').at(-1)) &&
      (wanted.resources.includes(`${namespace}/${name}`) ||
        (wanted.resources.includes(name) && (home ?? namespace) === namespace));
    for (const resource of testCase.resources.filter(isMeant)) {
      const values = {
        ...testCase.values.globalValues,
        ...given?.resources?.find((entry) => entry.name === resource.metadata.name)?.values,
      };
      const operation = values['request.operation'] ?? 'CREATE';
      const oldObject = operation === 'UPDATE' ? resource : undefined;
      const matchRequest = matchRequestOf({
        type: testCase.typeOf(resource),
        object: resource,
        oldObject,
        operation,
        subresource: '',
        user,
      });
      const matches = (
        await matchPolicy(definitionOf(policy), matchRequest, testCase.readerOver(testCase.resources))
      ).filter(
        ({ rule }) =>
          !policy.spec.rules ||
          !wanted.rule ||
          ['', 'autogen-', 'autogen-cronjob-'].some((prefix) => rule === (prefix + wanted.rule).slice(0, 63)),
      );
      const best = ['matched', 'unknown', 'unmatched'].flatMap((result) =>
        matches.filter(({ verdict }) => verdict.result === result),
      )[0];
      verdicts.push({
        name,
        resource: resource.metadata.name,
        expected: wanted.result,
        actions: best.actions,
        ...best.verdict,
      });
    }
  }
  return verdicts;
}

describe.runIf(hasShared)('matching, against the corpus', () => {
  test('a rule applies wherever Kyverno runs it', async () => {
    const verdicts = [];
    for (const name of readdirSync(shared('conformance/rules'))) verdicts.push(...(await verdictsOf(name)));
    const run = verdicts.filter(({ expected }) => expected !== 'skip');
    expect(run.length).toBeGreaterThanOrEqual(155);
    const undecided = run.filter(({ result }) => result !== 'matched');
    expect(undecided.map(({ result, reason }) => [result, reason])).toEqual(
      Array(2).fill(['unknown', 'an apiCall needs a cluster']),
    );

    // Kyverno also says `skip` of a mutation that applies and changes nothing.
    const skipped = verdicts.filter(({ expected }) => expected === 'skip');
    expect(skipped.filter(({ result }) => result === 'unmatched').length).toBeGreaterThanOrEqual(21);
    expect(
      skipped.filter(
        ({ result, actions }) => result !== 'unmatched' && !(result === 'matched' && actions.includes('MUTATE')),
      ),
    ).toEqual([]);
  });

  test('every library policy has a verdict on a Pod and on a Deployment, and few are unknown', async () => {
    const pods = catalog.findKind('v1', 'Pod');
    const deployments = { ...pods, group: 'apps', kind: 'Deployment', resource: 'deployments' };
    const template = {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'main', image: 'registry.example/main:1' }] },
    };
    const pod = object('Pod', 'shop/web', { labels: template.metadata.labels, spec: template.spec });
    const deployment = {
      ...object('Deployment', 'shop/web', { spec: { replicas: 1, template } }),
      apiVersion: 'apps/v1',
    };
    const reader = memoryReader(new Catalog([...catalog.types, deployments]), [object('Namespace', 'shop')]);
    const definitions = readManifests([shared('conformance/policies')]).map((manifest) =>
      definitionOf(manifest.object),
    );
    for (const [type, subject, rule] of [
      [pods, pod, 'privileged-containers'],
      [deployments, deployment, 'autogen-privileged-containers'],
    ]) {
      const matchRequest = matchRequestOf({ type, object: subject, operation: 'CREATE', subresource: '', user: {} });
      const matches = (
        await Promise.all(definitions.map((definition) => matchPolicy(definition, matchRequest, reader)))
      ).flat();
      const having = (result) => matches.filter(({ verdict }) => verdict.result === result);
      expect(having('matched').map((match) => match.rule)).toContain(rule);
      expect(having('matched').length).toBeGreaterThan(150);
      expect(having('matched').filter(({ actions }) => actions.length === 0)).toEqual([]);
      expect(having('unknown').length).toBeLessThan(10);
      expect(matches.filter(({ verdict }) => verdict.cause === 'INVALID_POLICY')).toEqual([]);
    }
  });
});
