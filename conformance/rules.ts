import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { UnsupportedError } from '../src/engine/plan/plan.js';
import { writeJson } from '../src/formats/json-text.js';
import { readDiscovery } from '../src/kube/discovery/documents.js';
import { pathOf } from '../src/kube/resource-type.js';
import { startCluster } from '../test/support/cluster.js';
import { admit } from './admission.js';
import { type CaseResult, DEFAULT_CORPUS } from './result.js';
import { loadCase } from './rule-case.js';
import { runValidate } from './validate.js';

/** Leaves out nulls, empty maps and lists, and the labels that say who made an object. */
function tidy(value) {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  const entries = Object.entries(value)
    .filter(([key]) => !key.startsWith('generate.kyverno.io/') && key !== 'app.kubernetes.io/managed-by')
    .map(([key, item]) => [key, tidy(item)])
    .filter(([, item]) => item !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function difference(actual, expected, path = '') {
  if (typeof actual !== 'object' || typeof expected !== 'object') {
    return actual === expected ? undefined : `${path} is ${writeJson(actual)}, not ${writeJson(expected)}`;
  }
  return Object.keys({ ...actual, ...expected })
    .map((key) => difference(actual[key], expected[key], `${path}/${key}`))
    .find(Boolean);
}

const isCalled = ({ metadata }, name) => [metadata.name, `${metadata.namespace}/${metadata.name}`].includes(name);
const namesOf = (objects, kind) =>
  objects.filter((object) => !kind || object.kind === kind.split('/').at(-1)).map(({ metadata }) => metadata.name);
const isSame = (a, b) =>
  a.kind === b.kind && a.metadata.name === b.metadata.name && a.metadata.namespace === b.metadata.namespace;

function compare(actual, expected) {
  const twin = expected.find((object) => isSame(object, actual)) ?? expected[0];
  return difference(tidy(actual), tidy(twin), actual.metadata.name);
}

/** What is wrong with one resource's outcome, if anything. */
function check(testCase, wanted, { outcomes }, target?) {
  const ofPolicy = outcomes.filter(({ policy }) => policy === wanted.policy.split('/').at(-1));
  const own = ofPolicy.filter(
    ({ rule }) =>
      !rule ||
      !wanted.rule ||
      ['', 'autogen-', 'autogen-cronjob-'].some((prefix) => rule === (prefix + wanted.rule).slice(0, 63)),
  );
  if (own.length === 0) return 'the policy or rule does not exist';
  const outcome = own.find(({ status }) => status !== 'skip') ?? own[0];
  if (outcome.status === 'unsupported') throw new UnsupportedError(outcome.message);
  const patchedFile = wanted.patchedResources ?? wanted.patchedResource;
  let mismatch;
  if (patchedFile && outcome.status !== 'error')
    mismatch = compare(target ?? ofPolicy.at(-1).object, testCase.expected(patchedFile));
  if (wanted.generatedResource && outcome.generated) {
    const expected = testCase.expected(wanted.generatedResource);
    mismatch = outcome.generated.map((output) => compare(output, expected)).find(Boolean);
    if (outcome.generated.length === 0) mismatch = 'nothing was generated';
  }
  // `fail` beside an expected object marks that object as deliberately wrong.
  if (wanted.result === 'fail' && (patchedFile || wanted.generatedResource)) {
    return mismatch ? undefined : 'the result equals an object that is marked as wrong';
  }
  const status = outcome.unchanged && wanted.result === 'skip' ? 'skip' : outcome.status;
  return status === wanted.result
    ? mismatch
    : `the result is ${status}, not ${wanted.result} ${outcome.message ?? ''}`.trim();
}

async function findFault(testCase) {
  const admissions = [];
  for (const resource of testCase.resources) admissions.push(await admit(testCase, resource));
  for (const wanted of testCase.results) {
    // An expectation that names no resource is about all of them.
    const names = wanted.resources.length > 0 ? wanted.resources : namesOf(testCase.resources, wanted.kind);
    if (names.length === 0) return `${wanted.policy}: an expectation is about no resource`;
    for (const name of names) {
      const isMeant = (object) =>
        isCalled(object, name) && (!wanted.kind || object.kind === wanted.kind.split('/').at(-1));
      const asTarget = admissions.flatMap((admission) =>
        admission.outcomes.flatMap(({ targets = [] }) => targets.filter(isMeant).map((target) => [admission, target])),
      );
      const namesakes = admissions.filter(({ resource }) => isMeant(resource));
      // A bare name beside `namespace/policy` means the resource in that namespace.
      const local = namesakes.filter(({ resource }) => wanted.policy.startsWith(`${resource.metadata.namespace}/`));
      const asTrigger = (local.length > 0 ? local : namesakes).map((admission) => [admission]);
      const subjects = asTarget.length > 0 ? asTarget : asTrigger;
      if (subjects.length === 0) return `${name}: no such resource was admitted or mutated`;
      const fault = subjects.map(([admission, target]) => check(testCase, wanted, admission, target)).find(Boolean);
      if (fault) return `${name}: ${fault}`;
    }
  }
  return undefined;
}

async function describeServer(admin) {
  const signal = AbortSignal.timeout(60_000);
  const documents = await Promise.all(
    (['/api', '/apis'] as const).map((root) => readDiscovery(admin, root, undefined, signal)),
  );
  const schemas = new Map();
  return {
    types: documents.flatMap(({ groupVersions }) => groupVersions.flatMap(({ types }) => types ?? [])),
    openApi(type) {
      const path = `/openapi/v3${pathOf({ ...type, resource: '' }).slice(0, -1)}`;
      if (!schemas.has(path)) schemas.set(path, admin.get(path));
      return schemas.get(path);
    },
  };
}

async function runRules(dir, server): Promise<CaseResult[]> {
  const folder = join(dir, 'rules');
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter((name) =>
    existsSync(join(folder, name, 'kyverno-test.yaml')),
  );
  const results: CaseResult[] = [];
  for (const name of names.sort()) {
    try {
      const detail = await findFault(loadCase(join(folder, name), server));
      results.push({ area: 'rules', name, ...(detail ? { outcome: 'failed', detail } : { outcome: 'passed' }) });
    } catch (error) {
      const outcome = error instanceof UnsupportedError ? 'unsupported' : 'failed';
      results.push({ area: 'rules', name, outcome, detail: error.message });
    }
  }
  return results;
}

/** The offline cases. A sandbox API server supplies the built-in types and their schemas, and nothing else. */
export async function runOffline(dir = DEFAULT_CORPUS, folders = ['rules', 'validate']): Promise<CaseResult[]> {
  const present = folders.filter((folder) => existsSync(join(dir, folder)));
  if (present.length === 0) return [];
  const cluster = await startCluster({ crds: [] });
  try {
    const server = await describeServer(cluster.admin);
    const results: CaseResult[] = [];
    for (const folder of present)
      results.push(...(await { rules: runRules, validate: runValidate }[folder](dir, server)));
    return results;
  } finally {
    await cluster.stop();
  }
}
