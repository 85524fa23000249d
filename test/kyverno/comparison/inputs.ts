import { readManifests } from '../../../src/sandbox/manifests.js';
import { namespace, pod } from '../../support/objects.js';
import { hasShared, shared } from '../../support/shared.js';

const object = (apiVersion, kind, name, namespace, fields = {}) => ({
  apiVersion,
  kind,
  ...fields,
  metadata: { name, namespace, ...fields.metadata },
});
const service = (name, app) => object('v1', 'Service', name, 'routes', { spec: { selector: { app } } });
const source = (labels) => object('v1', 'Secret', 'root-ca', 'issuer', { metadata: { labels } });
const clone = (fields) => object('v1', 'Secret', 'root-ca-copy', 'edge', fields);
const fence = (name) => object('networking.k8s.io/v1', 'NetworkPolicy', 'deny-ingress', name);
const account = (fields) => object('v1', 'ServiceAccount', 'deployer', 'tenant-a', fields);
const agent = pod('agent-1', 'agents');
const tainted = object('v1', 'Node', 'worker-1', undefined, {
  spec: { taints: [{ key: 'example.com/agent-not-ready' }] },
});
const LABELS = ['team.k8s.io/owner', 'app.kubernetes.io/part-of', 'example.com/tier'];
const labelled = (value) => Object.fromEntries(LABELS.map((label) => [label, value]));
const PULL = { imagePullSecrets: [{ name: 'registry' }] };

/** Policies from Kyverno's users, each with the steps that brought out its trouble. The checks say what is right. */
const STEPS = {
  'mpol-match-conditions': [
    { assert: [service('opted-in', 'waker')] },
    { assert: [service('bystander', 'bystander')], after: '2s' },
  ],
  'removed-label': [
    { patch: [source(labelled('edge'))] },
    { assert: [clone({ metadata: { labels: labelled('edge') } })] },
    { patch: [source(labelled(null))] },
    { assert: [clone({ metadata: { labels: labelled(null) } })] },
  ],
  'exception-lifted': [
    { assert: [fence('fenced-b'), fence('fenced-c')] },
    { error: [fence('fenced-a')], after: '2s' },
    {
      patch: [
        object('kyverno.io/v2', 'PolicyException', 'not-fenced', 'kyverno', {
          spec: { match: { any: [{ resources: { namespaces: ['elsewhere'] } }] } },
        }),
      ],
    },
    { assert: [fence('fenced-a')] },
  ],
  'status-trigger': [
    { apply: [{ ...agent, spec: { ...agent.spec, nodeName: 'worker-1' } }] },
    { assert: [object('v1', 'Node', 'worker-1')], after: '2s' },
    { status: [{ ...agent, status: { conditions: [{ type: 'Ready', status: 'True' }] } }] },
    {
      assert: [{ ...tainted, spec: { "(length(not_null(taints, `[]`)[?key == 'example.com/agent-not-ready']))": 0 } }],
    },
  ],
  'bare-service-account': [
    { apply: [namespace('tenant-a')] },
    { assert: [account()] },
    { patch: [account(PULL)] },
    { patch: [namespace('tenant-a', { edited: 'true' })], after: '2s' },
    { assert: [account(PULL)], after: '2s' },
  ],
  // Neither the background controller nor kygraph acts on a cleanup policy, so the finished Pod stays.
  'cleanup-policy-preview': [
    { apply: [pod('finished', 'sweep')] },
    { status: [{ ...pod('finished', 'sweep'), status: { phase: 'Succeeded' } }] },
    { assert: [object('v1', 'Pod', 'finished', 'sweep')], after: '2s' },
  ],
};

/** Kyverno refuses this file's policy as it stands, for want of an `apiVersion` in the rule. */
function withApiVersion(file) {
  const objects = readManifests([shared(`inputs/${file}`)]).map(({ object }) => object);
  for (const { generate } of objects.flatMap(({ spec }) => spec?.rules ?? [])) generate.apiVersion = 'v1';
  return objects;
}

export const INPUTS = Object.entries(hasShared ? STEPS : {}).map(([name, steps]) => ({
  area: 'inputs',
  name,
  folder: shared('inputs'),
  steps: [{ apply: name === 'removed-label' ? withApiVersion(`${name}.yaml`) : `${name}.yaml` }, ...steps],
}));
