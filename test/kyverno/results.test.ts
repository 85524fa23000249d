import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pluralOf } from '../../src/engine/validate/offline.js';
import { pathOf } from '../../src/kube/resource-type.js';
import { untilInForce } from '../../src/sandbox/kyverno/readiness.js';
import { aggregate } from '../support/chart.js';
import { inParallel } from '../support/cluster.js';
import { startKygraph } from '../support/kygraph.js';
import { libraryCases } from '../support/library.js';
import { namespace, rule } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { hasShared } from '../support/shared.js';
import { startKyvernoCluster } from './support.js';
/*
 * Each of the library's validating policies is confined to a namespace with its own test resources, so that Kyverno
 * need not judge every resource by every policy. EVERY=1 takes all the cases, and the default every fourth.
 */
const EVERY = Number(process.env.EVERY ?? 4);
const KINDS = [
  'pods',
  'deployments',
  'cronjobs',
  'jobs',
  'services',
  'ingresses',
  'roles',
  'rolebindings',
  'configmaps',
  'persistentvolumeclaims',
  'poddisruptionbudgets',
  'networkpolicies',
  'statefulsets',
  'daemonsets',
  'serviceaccounts',
];
const NAME_LABEL = 'kubernetes.io/metadata.name';

let cluster, kygraph;
const placed = [];

const isRefused = (work) =>
  work.then(
    () => false,
    (error) =>
      /cannot|refus|denied|invalid|serve/i.test(error.message) || error.status < 500 ? true : Promise.reject(error),
  );

function confined(written, home) {
  const copy = structuredClone(written);
  copy.metadata = {
    name: `${home}-${written.metadata.name}`.slice(0, 63).replace(/-+$/, ''),
    annotations: written.metadata.annotations,
  };
  if (copy.kind === 'ValidatingPolicy') {
    copy.apiVersion = 'policies.kyverno.io/v1';
    copy.spec.matchConstraints.namespaceSelector = {
      ...copy.spec.matchConstraints.namespaceSelector,
      matchLabels: { [NAME_LABEL]: home },
    };
    return copy;
  }
  return { ...copy, kind: 'Policy', metadata: { ...copy.metadata, namespace: home } };
}

const enforcing = (each) =>
  each.kind === 'ValidatingPolicy'
    ? { ...each, spec: { ...each.spec, validationActions: ['Deny'] } }
    : {
        ...each,
        spec: {
          ...each.spec,
          validationFailureAction: 'Enforce',
          rules: each.spec.rules.map((one) => ({ ...one, validate: { ...one.validate, failureAction: 'Enforce' } })),
        },
      };

beforeAll(async () => {
  const unthrottled = ['--clientRateLimitQPS=1000', '--clientRateLimitBurst=1000'];
  cluster = await startKyvernoCluster({
    controllers: [],
    flags: { reports: unthrottled, admission: [...unthrottled, '--admissionReports=false'] },
  });
  await aggregate(
    cluster,
    'all',
    [rule(['get', 'list', 'watch'], KINDS, '*')],
    ['rbac.kyverno.io/aggregate-to-reports-controller'],
  );
  const cases = ['classic', 'classic-cel', 'vpol'].flatMap(libraryCases).filter((_, index) => index % EVERY === 0);
  const isJudged = ({ kind }) => KINDS.includes(pluralOf(kind));
  await inParallel(
    cases.length,
    async (index) => {
      const home = `case-${index}`;
      await cluster.applyAll([
        namespace(home),
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: home } },
      ]);
      const resources = [];
      for (const resource of cases[index].resources.filter(isJudged)) {
        const object = { ...resource, metadata: { ...resource.metadata, namespace: home } };
        const type = await cluster.loader.typeOf(object.apiVersion, object.kind).catch(() => undefined);
        if (type && !(await isRefused(cluster.admin.create(pathOf(type, { namespace: home }), object))))
          resources.push({ type, object });
      }
      if (resources.length > 0)
        placed.push({ home, resources, policies: cases[index].policies.map((each) => confined(each, home)) });
    },
    4,
  );
  await cluster.kyverno.admission.start();
  for (const each of placed) {
    const refused = await Promise.all(each.policies.map((one) => isRefused(cluster.apply(enforcing(one)))));
    each.policies = each.policies.filter((_, index) => !refused[index]).map(enforcing);
  }
  await cluster.kyverno.reports.start();
  kygraph = await startKygraph(cluster.kubeconfig);
}, 1_800_000);
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

describe.skipIf(!hasShared)("the library's validating policies over its test resources", () => {
  test("give the results and the messages that are in Kyverno's reports", { timeout: 1_800_000 }, async () => {
    await expect
      .poll(() => kygraph.field(ops.ResultsDocument, { first: 0, filter: { kinds: ['Pod'] } }))
      .toMatchObject({ synced: true });
    const isCase = (home) => home?.startsWith('case-');
    const keyOf = (uid, name, ruleName) =>
      `${uid} ${name} ${['evaluation', 'exception'].includes(ruleName) ? '' : (ruleName ?? '')}`;
    const ours = new Map(
      (await kygraph.all(ops.ResultsDocument))
        .filter(({ resource }) => isCase(resource.namespace))
        .map((one) => [keyOf(one.resource.uid, one.policyName, one.rule), one]),
    );
    let theirs = new Map();
    for (let unchanged = 0; unchanged < (theirs.size >= ours.size ? 1 : 12); await delay(5000)) {
      const { items } = await cluster.admin.get('/apis/wgpolicyk8s.io/v1alpha2/policyreports');
      const entries = items
        .filter(({ metadata }) => isCase(metadata.namespace))
        .flatMap(({ scope, results = [] }) =>
          results.map((one) => [keyOf(scope.uid, one.policy.split('/').at(-1), one.rule), { ...one, scope }]),
        );
      unchanged = entries.length === theirs.size ? unchanged + 1 : 0;
      theirs = new Map(entries);
    }

    const keys = [...new Set([...ours.keys(), ...theirs.keys()])];
    const differing = keys.filter((key) => ours.get(key)?.outcome.toLowerCase() !== theirs.get(key)?.result);
    const failures = keys.filter((key) => theirs.get(key)?.result === 'fail');
    const reworded = failures.filter((key) => ours.get(key)?.message !== theirs.get(key).message);
    for (const key of [...differing, ...reworded].slice(0, 60))
      console.log(
        key,
        ours.get(key)?.resource.name ?? theirs.get(key).scope.name,
        `\n  kygraph: ${ours.get(key)?.outcome} ${ours.get(key)?.message}\n  Kyverno: ${theirs.get(key)?.result} ${theirs.get(key)?.message}`,
      );
    console.log(
      `${keys.length - differing.length} of ${keys.length} results agree, and ${failures.length - reworded.length} of ${failures.length} messages of failures`,
    );
    expect(failures.length).toBeGreaterThan(500 / EVERY);
    expect(differing.length / keys.length).toBeLessThanOrEqual(0.001);
    expect(reworded.length / failures.length).toBeLessThanOrEqual(0.05);
  });

  test("are checked as Kyverno's webhook judges them, by the results alone", { timeout: 1_800_000 }, async () => {
    const disagreements = [];
    const counts = { true: 0, false: 0, null: 0 };
    for (const { home, resources, policies } of placed) {
      for (const each of policies) await untilInForce(cluster.admin, cluster.loader, each);
      for (const { object } of resources) {
        const manifest = { ...object, metadata: { ...object.metadata, name: `${object.metadata.name}-2` } };
        const answer = await kygraph.field(ops.CheckDocument, { input: { manifest } });
        if (!answer.dryRun || (answer.denial && !answer.denial.includes('denied the request'))) continue;
        const enforced = answer.results.filter((one) => one.enforced);
        const own = enforced.some(({ outcome }) => ['FAIL', 'WARN', 'ERROR'].includes(outcome))
          ? false
          : enforced.some(({ outcome }) => outcome === 'UNKNOWN')
            ? null
            : true;
        counts[String(own)]++;
        if (own !== null && own !== answer.accepted)
          disagreements.push({ home, name: object.metadata.name, ...answer });
      }
    }
    console.log(`check: ${counts.true} accepted, ${counts.false} denied, ${counts.null} unknown without the dry run`);
    expect(disagreements).toEqual([]);
    expect(Math.min(counts.true, counts.false)).toBeGreaterThan(300 / EVERY);
  });
});
