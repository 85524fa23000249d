import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import { parseGoDuration } from '../src/engine/duration.js';
import { hasStatus } from '../src/kube/errors.js';
import { pathOf } from '../src/kube/resource-type.js';
import { readTextFile } from '../src/kube/text-file.js';

const PATIENCE_MS = 45_000;

/** Whether `actual` has all of `expected`'s fields. Lists match by length and position. */
export function contains(actual, expected) {
  if (Array.isArray(expected))
    return actual?.length === expected.length && expected.every((item, index) => contains(actual[index], item));
  if (expected === null || typeof expected !== 'object') return (actual ?? null) === expected;
  return (
    actual !== null &&
    typeof actual === 'object' &&
    Object.entries(expected).every(([key, value]) => contains(actual[key], value))
  );
}

function objectsOf(target, folder) {
  if (typeof target !== 'string') {
    const { apiVersion, kind, ...metadata } = target;
    return [{ apiVersion, kind, metadata }];
  }
  return parseAllDocuments(readTextFile(join(folder, target), 'step'))
    .map((document) => document.toJS())
    .filter(Boolean);
}

/** Carries out one step of a `case.yaml`. An object without a namespace goes in `namespace`. */
export async function runStep(cluster, { after, replace, ...step }, folder, namespace) {
  if (after) await delay(Number(parseGoDuration(after) / 1_000_000n));
  const [[verb, target]] = Object.entries(step);
  for (const written of objectsOf(target, folder)) {
    const type = await cluster.loader.typeOf(written.apiVersion, written.kind);
    if (!type) throw new Error(`the cluster has no kind ${written.kind}`);
    const object = {
      ...written,
      metadata: {
        ...written.metadata,
        ...(type.namespaced && { namespace: written.metadata?.namespace ?? namespace }),
      },
    };
    const { name } = object.metadata;
    const matching = async () => {
      const query = { fieldSelector: name && `metadata.name=${name}` };
      const { items } = await cluster.admin.get(pathOf(type, { namespace: object.metadata.namespace }), { query });
      return items.filter((item) => contains({ apiVersion: object.apiVersion, kind: object.kind, ...item }, object));
    };

    if (verb === 'apply')
      await (!replace && (await cluster.exists(object)) ? cluster.patch(object, object) : cluster.apply(object));
    else if (verb === 'patch') await cluster.patch(object, object);
    else if (verb === 'delete')
      await cluster.delete(object).catch((error) => hasStatus(error, 404) || Promise.reject(error));
    else if (verb === 'assert' || verb === 'error') {
      const deadline = Date.now() + PATIENCE_MS;
      while ((await matching()).length > 0 !== (verb === 'assert')) {
        if (Date.now() > deadline)
          throw new Error(
            `${verb}: ${object.kind} ${name ?? ''} ${verb === 'assert' ? 'never matched' : 'still matches'}`,
          );
        await delay(200);
      }
    } else throw new Error(`the step "${verb}" is not known`);
  }
}
