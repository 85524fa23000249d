// `npm run record:kyverno` runs a real Kyverno, and rewrites test/fixtures/kyverno/ with what it stored.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { until } from '../../conformance/steps.js';
import { ensureKyverno } from '../../src/sandbox/kyverno/programs.js';
import { celPolicy, namespace, pod, policy, validateRule } from '../support/objects.js';
import { fileRequests, NAMESPACE, processRequests } from './requests.js';
import { applyPolicy, startKyvernoCluster } from './support.js';

const FOLDER = new URL('../fixtures/kyverno/', import.meta.url);
const REPORTED = 'reported';

await ensureKyverno({ progress: console.error });
const cluster = await startKyvernoCluster({ controllers: ['admission', 'cleanup'] });

async function list(apiVersion, resource, namespace?) {
  const root = apiVersion === 'v1' ? '/api' : '/apis';
  const { kind, items } = await cluster.admin.get(
    `${root}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`,
  );
  return items.map((item) => ({ apiVersion, kind: kind.replace(/List$/, ''), ...item }));
}

/** Leaves out certificates and whatever belongs to this machine, and refuses to write anything that looks secret. */
function save(name, objects) {
  if (objects.length === 0) throw new Error(`there is nothing to record in ${name}`);
  const trim = (key, value) => {
    if (key === 'managedFields' || key === 'caBundle') return undefined;
    if (key === 'url') return value.replace(/:\d+\//, ':9443/');
    return key === 'reportingInstance' ? value.replace(hostname(), 'host') : value;
  };
  // One object to a line keeps the files small and their diffs readable.
  const text = `[\n${objects.map((object) => JSON.stringify(object, trim)).join(',\n')}\n]\n`;
  const leak = [cluster.plane.token, `${tmpdir()}/`, `${homedir()}/`, '-----BEGIN', 'LS0tLS1CRUdJT', '"eyJ'].find(
    (part) => text.includes(part),
  );
  if (leak) throw new Error(`${name} would hold a path, a token or a key`);
  writeFileSync(new URL(`${name}.json`, FOLDER), text);
  console.log(`${name}.json: ${objects.length} objects`);
}

async function recordRequests() {
  await fileRequests(cluster);
  const requests = async () =>
    (await list('kyverno.io/v2', 'updaterequests'))
      .filter(({ metadata }) => metadata.finalizers)
      .sort((a, b) => a.spec.policy.localeCompare(b.spec.policy));
  save('requests-filed', await requests());
  save('objects-before', await list('v1', 'configmaps', NAMESPACE));
  await processRequests(cluster);
  save('requests-processed', await requests());
  save('objects-after', await list('v1', 'configmaps', NAMESPACE));
  const policies = [
    ...(await list('kyverno.io/v1', 'clusterpolicies')),
    ...(await list('policies.kyverno.io/v1', 'generatingpolicies')),
    ...(await list('policies.kyverno.io/v1', 'mutatingpolicies')),
  ];
  save(
    'policies',
    policies.filter(({ metadata }) => metadata.name.endsWith('-none')),
  );
}

async function recordReports() {
  const { reports } = cluster.kyverno;
  const labelled = { failureAction: 'Audit', pattern: { metadata: { labels: { team: '?*' } } } };
  const check = validateRule('team', [], labelled);
  check.match.any = [{ resources: { kinds: ['Pod'] } }, { resources: { kinds: ['Namespace'], names: [REPORTED] } }];
  await applyPolicy(cluster, policy('require-team', [check]));
  const validations = [{ expression: 'object.metadata.name != "bad"', message: 'Choose a better name.' }];
  await applyPolicy(
    cluster,
    celPolicy('ValidatingPolicy', 'good-name', ['pods'], { validationActions: ['Audit'], validations }),
  );
  const good = pod('good', REPORTED);
  good.metadata.labels = { team: 'web' };
  await cluster.applyAll([namespace(REPORTED), good, pod('bad', REPORTED)]);
  const subjects = [await cluster.get(namespace(REPORTED)), ...(await list('v1', 'pods', REPORTED))];
  save('report-subjects', subjects);

  const about = async (apiVersion, ...resources) =>
    (await Promise.all(resources.map((resource) => list(apiVersion, resource))))
      .flat()
      .filter((report) => subjects.some(({ metadata }) => JSON.stringify(report).includes(metadata.uid)));
  const ephemeral = () => about('reports.kyverno.io/v1', 'ephemeralreports', 'clusterephemeralreports');
  const merged = () => about('wgpolicyk8s.io/v1alpha2', 'policyreports', 'clusterpolicyreports');
  // Ephemeral reports are otherwise merged and deleted at once.
  await reports.setFlags(['--aggregateReports=false']);
  await reports.start();
  const isScan = ({ metadata }) => metadata.labels['audit.kyverno.io/source'] === 'background-scan';
  await until(async () => (await ephemeral()).filter(isScan).length >= subjects.length, 'there was no scan', 180_000);
  save('ephemeral-reports', await ephemeral());
  await reports.setFlags(['--aggregateReports=true']);
  const isMerged = async () => (await ephemeral()).length === 0 && (await merged()).length === subjects.length;
  await until(isMerged, 'the reports were not merged', 180_000);
  save('policy-reports', await merged());
}

/** All that kygraph reads of a Deployment. The rest is the chart's text. */
function factsOf({ apiVersion, kind, metadata, spec, status }) {
  const { serviceAccountName, containers } = spec.template.spec;
  const pod = {
    serviceAccountName,
    containers: containers.map(({ name, image, args, env }) => ({ name, image, args, env })),
  };
  return { apiVersion, kind, metadata, spec: { replicas: spec.replicas, template: { spec: pod } }, status };
}

async function recordInstallation() {
  const webhooks = ['mutating', 'validating'].map((type) =>
    list('admissionregistration.k8s.io/v1', `${type}webhookconfigurations`),
  );
  save('webhook-configurations', (await Promise.all(webhooks)).flat());
  save('leases', await list('coordination.k8s.io/v1', 'leases', 'kyverno'));
  save('deployments', (await list('apps/v1', 'deployments', 'kyverno')).map(factsOf));
  save('config', [await cluster.admin.get('/api/v1/namespaces/kyverno/configmaps/kyverno')]);
}

async function recordEvents() {
  const events = (await list('events.k8s.io/v1', 'events')).filter(({ reportingController }) =>
    reportingController?.startsWith('kyverno'),
  );
  const sort = ({ reportingController, reason, regarding }) =>
    [reportingController, reason, regarding.kind, regarding.name].join();
  save('events', [...new Map(events.map((event) => [sort(event), event])).values()]);
}

try {
  mkdirSync(FOLDER, { recursive: true });
  await recordRequests();
  await recordReports();
  await recordInstallation();
  await recordEvents();
} finally {
  await cluster.stop();
}
