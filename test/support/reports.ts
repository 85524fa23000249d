import { EXAMPLE_INCIDENTS } from '../../src/sandbox/examples.js';
import { readManifests } from '../../src/sandbox/manifests.js';
import { reference } from './background.js';

/** The CRDs of these kinds of report, by default of all. */
export const reportCrds = (...kinds) =>
  readManifests([`${EXAMPLE_INCIDENTS}/report-crds.yaml`])
    .map(({ object }) => object)
    .filter(({ spec }) => kinds.length === 0 || kinds.includes(spec.names.kind));

export const result = (secondsAgo = 0) => ({
  policy: 'check',
  result: 'fail',
  timestamp: { seconds: Math.floor(Date.now() / 1000) - secondsAgo, nanos: 0 },
});

export const report = (
  name,
  subject,
  { results = [result()], namespace = subject.metadata.namespace, open = false } = {},
) => ({
  apiVersion: open ? 'openreports.io/v1alpha1' : 'wgpolicyk8s.io/v1alpha2',
  kind: `${namespace ? '' : 'Cluster'}${open ? '' : 'Policy'}Report`,
  metadata: { name, namespace },
  scope: reference(subject),
  results,
});

/** As a background scan makes it, for a resource of the core group. */
export const ephemeralReport = (name, { kind, metadata }, hash) => ({
  apiVersion: 'reports.kyverno.io/v1',
  kind: 'EphemeralReport',
  metadata: {
    name,
    namespace: metadata.namespace,
    labels: {
      'audit.kyverno.io/resource.group': '',
      'audit.kyverno.io/resource.version': 'v1',
      'audit.kyverno.io/resource.kind': kind,
      'audit.kyverno.io/resource.uid': metadata.uid,
      'audit.kyverno.io/resource.hash': hash,
    },
    annotations: { 'audit.kyverno.io/resource.name': metadata.name },
  },
  spec: { results: [result()] },
});
