import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import { compileJmesPath } from '../src/engine/jmespath/compile.js';
import { parseGoDuration } from '../src/engine/values/duration.js';
import { hasStatus } from '../src/kube/errors.js';
import { pathOf } from '../src/kube/resource-type.js';
import { readTextFile } from '../src/runtime/text-file.js';

const PATIENCE_MS = 45_000;
const POLL_MS = 100;

/** Whether `actual` has all of `expected`'s fields. Lists match by length and position, and `(key)` is JMESPath. */
export function contains(actual, expected) {
  if (Array.isArray(expected))
    return actual?.length === expected.length && expected.every((item, index) => contains(actual[index], item));
  if (expected === null || typeof expected !== 'object') return (actual ?? null) === expected;
  const valueAt = (key) => (/^\(.*\)$/s.test(key) ? compileJmesPath(key)(actual) : actual[key]);
  return (
    actual !== null &&
    typeof actual === 'object' &&
    Object.entries(expected).every(([key, value]) => contains(valueAt(key), value))
  );
}

export async function until(holds, failure, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (let waitMs = 10; !(await holds()); waitMs = Math.min(POLL_MS, waitMs * 2)) {
    if (Date.now() > deadline) throw new Error(failure);
    await delay(waitMs);
  }
}

export const unlessMissing = (error) => (hasStatus(error, 404) ? undefined : Promise.reject(error));

/** A step names a file, or an object by its kind and name, or holds a list of whole objects. */
function objectsOf(target, folder, name) {
  if (Array.isArray(target)) return target;
  if (typeof target !== 'string') {
    const { apiVersion, kind, ...metadata } = target;
    return [{ apiVersion, kind, metadata }];
  }
  return parseAllDocuments(readTextFile(join(folder, target), 'step').replaceAll('($test.metadata.name)', name))
    .map((document) => document.toJS())
    .filter(Boolean);
}

export function verbOf(step) {
  return Object.keys(step).find((key) => key !== 'after' && key !== 'replace');
}

/** Every object that a case's steps name. */
export const objectsOfCase = ({ steps, folder, name }) =>
  steps.flatMap((step) => objectsOf(step[verbOf(step)], folder, name));

async function apply(cluster, type, object, replace) {
  const { admin } = cluster;
  const { namespace, name } = object.metadata;
  if (type.kind === 'CustomResourceDefinition') return cluster.apply(object);
  const path = pathOf(type, { namespace, name });
  // kygraph may make, change or delete the object at any point.
  for (let attempt = 1; ; attempt++) {
    try {
      const found = name && (await admin.get(path).catch(unlessMissing));
      if (!found) return await admin.create(pathOf(type, { namespace }), object);
      const metadata = { ...object.metadata, resourceVersion: found.metadata.resourceVersion };
      return await (replace ? admin.update(path, { ...object, metadata }) : admin.patch(path, object));
    } catch (error) {
      if (attempt === 5 || !hasStatus(error, 404, 409)) throw error;
    }
  }
}

/**
 * Carries out one step of a `case.yaml`. An object without a namespace goes in `namespace`.
 * `wait` stands in for a step's `after`, and `changed` is told of each object that is applied or patched, as stored.
 */
export async function runStep(cluster, { after, replace, ...step }, options) {
  const { folder, namespace, name: caseName, wait = delay, changed, patienceMs } = options;
  if (after) await wait(Number(parseGoDuration(after) / 1_000_000n));
  const [[verb, target]] = Object.entries(step);
  for (const written of objectsOf(target, folder, caseName)) {
    const type = await cluster.loader.typeOf(written.apiVersion, written.kind);
    if (!type) throw new Error(`the cluster has no kind ${written.kind}`);
    const metadata = { ...written.metadata, namespace: written.metadata?.namespace ?? namespace };
    if (!type.namespaced) delete metadata.namespace;
    const object = { ...written, metadata };
    const { name } = metadata;
    const matching = async (pattern = object) => {
      const query = { fieldSelector: name && `metadata.name=${name}` };
      const { items } = await cluster.admin.get(pathOf(type, { namespace: metadata.namespace }), { query });
      return items
        .map((item) => ({ apiVersion: object.apiVersion, kind: object.kind, ...item }))
        .filter((item) => contains(item, pattern));
    };
    const subject = `${verb}: ${object.kind} ${name ?? ''}${typeof target === 'string' ? ` of ${target}` : ''}`;
    const report = (stored) => changed?.({ ...stored, apiVersion: object.apiVersion, kind: object.kind });

    if (verb === 'apply') await report(await apply(cluster, type, object, replace));
    else if (verb === 'patch') await report(await cluster.patch(object, object));
    else if (verb === 'status') await report(await cluster.patch(object, { status: object.status }, 'status'));
    else if (verb === 'delete') {
      for (const found of await matching(name ? {} : object)) {
        await cluster.delete(found).catch(unlessMissing);
        const isGone = async () => (await matching({ metadata: { uid: found.metadata.uid } })).length === 0;
        await until(isGone, `${subject} did not go`);
      }
    } else if (verb === 'assert')
      await until(async () => (await matching()).length > 0, `${subject} never matched`, patienceMs);
    else if (verb === 'error')
      await until(async () => (await matching()).length === 0, `${subject} still matches`, patienceMs);
    else throw new Error(`the step "${verb}" is not known`);
  }
}
