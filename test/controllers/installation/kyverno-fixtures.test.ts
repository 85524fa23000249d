import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { memoryReader } from '../../../conformance/memory-reader.js';
import { readReport } from '../../../src/controllers/reports/report.js';
import { hashObject } from '../../../src/controllers/resource-hash/hash.js';
import { causeOfFailure } from '../../../src/controllers/update-request/cause.js';
import { policyNamedBy, readUpdateRequest } from '../../../src/controllers/update-request/update-request.js';
import { planRequest } from '../../../src/engine/plan/plan-request.js';
import { readRequest } from '../../../src/engine/plan/request.js';
import { Catalog } from '../../../src/kube/discovery/catalog.js';
import { decodeLease } from '../../../src/kube/leader/lease.js';
import { CAUSES, NAMESPACE, TYPES, WORK } from '../../kyverno/requests.js';
import { namespace } from '../../support/objects.js';

/** What a real Kyverno stored: see `npm run record:kyverno`. */
const recorded = (name) =>
  JSON.parse(readFileSync(new URL(`../../fixtures/kyverno/${name}.json`, import.meta.url), 'utf8'));
const requestOf = (file, name) => recorded(file).find(({ spec }) => spec.policy === name);
const named = (file, name) => recorded(file).find(({ metadata }) => metadata.name === name);
const typeOf = ({ apiVersion, kind }) => {
  const [version, group = ''] = apiVersion.split('/').reverse();
  const verbs = ['create', 'get', 'list', 'update'];
  return {
    group,
    version,
    kind,
    resource: `${kind.toLowerCase()}s`,
    namespaced: kind !== 'Namespace',
    verbs,
    subresources: [],
  };
};

const POLICY_KINDS = {
  generate: 'ClusterPolicy',
  mutate: 'ClusterPolicy',
  'cel-generate': 'GeneratingPolicy',
  'cel-mutate': 'MutatingPolicy',
};

test.each(TYPES)('a %s request from the webhook is read with its policy and trigger', (type) => {
  const name = `${type}-none`;
  const request = readUpdateRequest(requestOf('requests-filed', name));
  expect(request).toMatchObject({
    type: type.toUpperCase().replace('-', '_'),
    state: 'PENDING',
    ownCause: { type: 'WAITING' },
    triggers: [{ resource: { kind: 'ConfigMap', namespace: NAMESPACE, name } }],
  });
  expect(policyNamedBy(request)).toEqual({ kind: POLICY_KINDS[type], namespace: '', name });
});

test.each(TYPES)('the plan of a %s request has the labels that Kyverno then wrote', async (type) => {
  const name = `${type}-none`;
  const objects = [namespace(NAMESPACE), ...recorded('objects-before')];
  const reader = memoryReader(new Catalog(objects.slice(0, 2).map(typeOf)), objects);
  const { failures, writes } = await planRequest(
    readRequest(requestOf('requests-filed', name)),
    named('policies', name),
    reader,
  );
  const { labels } = named('objects-after', `${name}-out`).metadata;
  expect(failures).toEqual([]);
  expect(writes.map(({ object: { metadata } }) => [metadata.name, metadata.labels])).toEqual([[`${name}-out`, labels]]);
});

test.each(WORK)("Kyverno's last status of $name gives its cause", ({ name }) => {
  expect(readUpdateRequest(requestOf('requests-processed', name)).ownCause).toMatchObject(CAUSES[name]);
});

test('the note of a PolicyError Event gives the same cause as its request', () => {
  const errors = recorded('events').filter(
    ({ reason, regarding }) => reason === 'PolicyError' && CAUSES[regarding.name],
  );
  expect(errors.length).toBeGreaterThan(5);
  for (const { note, regarding } of errors) expect(causeOfFailure(note)).toMatchObject(CAUSES[regarding.name]);
});

test.each(['policy-reports', 'ephemeral-reports'])('each of the %s is about one resource, at a known time', (file) => {
  const subjects = recorded('report-subjects');
  const claims = recorded(file).flatMap(
    (report) => readReport(typeOf(report), report, () => ({ renewal: 'scan' })).claims,
  );
  expect(claims).toHaveLength(recorded(file).length);
  expect(new Set(claims.map(({ subject }) => subject.uid)).size).toBe(subjects.length);
  for (const { subject, reportedAt } of claims) {
    const { kind, metadata } = subjects.find(({ metadata }) => metadata.uid === subject.uid);
    expect([subject.kind, subject.namespace, subject.name]).toEqual([kind, metadata.namespace, metadata.name]);
    expect(Math.abs(reportedAt - Date.parse(metadata.creationTimestamp))).toBeLessThan(600_000);
  }
});

test("a scan's report has the hash that kygraph takes of its resource", () => {
  const claims = recorded('ephemeral-reports').flatMap(
    (report) => readReport(typeOf(report), report, () => ({ renewal: 'scan' })).claims,
  );
  for (const subject of recorded('report-subjects'))
    expect(claims.find((claim) => claim.hash && claim.subject.uid === subject.metadata.uid).hash).toBe(
      hashObject(subject),
    );
});

test("each controller's Lease names its Pod, and lasts 12 s", () => {
  const leases = recorded('leases')
    .map(decodeLease)
    .filter(({ holder }) => holder);
  expect(leases.map(({ name, holder, durationMs }) => [name, holder.replace(/-\w+$/, ''), durationMs])).toEqual([
    ['kyverno', 'kyverno-admission-controller', 12_000],
    ...['background', 'cleanup', 'reports'].map((name) => [
      `kyverno-${name}-controller`,
      `kyverno-${name}-controller`,
      12_000,
    ]),
  ]);
  for (const { renewedAt } of leases) expect(renewedAt).toBeGreaterThan(0);
});
