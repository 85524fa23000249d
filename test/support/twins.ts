import { compareDerived } from '../../src/engine/compare/derive.js';
import { compareWithin } from '../../src/engine/compare/offline.js';
import { incomparable, pairOf } from '../../src/engine/compare/pair.js';
import { convertAll } from '../../src/engine/convert/convert.js';
import { bundle } from '../../src/engine/validate/bundle.js';
import { bundleAll, placedDraft } from '../../src/engine/validate/drafts.js';
import { OfflineCluster } from '../../src/engine/validate/offline.js';
import { groupBy } from '../../src/runtime/group-by.js';
import { libraryCases } from './library.js';

export const comparableCases = (area) =>
  libraryCases(area)
    .filter(({ policies }) => !policies.some(incomparable))
    .map((each) => ({ ...each, policies: each.policies.map((one) => placedDraft(one, 'default')) }));

/** The library's classic policies that have a ValidatingPolicy of the same name. */
export function libraryTwins() {
  const classic = new Map(comparableCases('classic').map(({ policies }) => [policies[0].metadata.name, policies]));
  return comparableCases('vpol')
    .map(({ policies: cel }) => ({ name: cel[0].metadata.name, classic: classic.get(cel[0].metadata.name), cel }))
    .filter((twin) => twin.classic);
}

/** Compares by derived objects alone. */
export const derive = (old, now) =>
  compareWithin(new OfflineCluster([], [], 'default'), bundle(old, []), bundle(now, []), []);

/** Converts without a cluster. `context` may hold CRDs. */
export const convert = (objects, context = [], isInAudit = false) =>
  convertAll(
    { objects: objects.map((each) => placedDraft(each, 'default')), isInAudit },
    new OfflineCluster(context, [], 'default').reader,
  );

function schemaOfSamples(samples) {
  const [first] = samples;
  if (Array.isArray(first)) return { type: 'array', items: schemaOfSamples(samples.flat()) };
  if (typeof first !== 'object') return { type: { number: 'integer', boolean: 'boolean' }[typeof first] ?? 'string' };
  const keys = [...new Set(samples.flatMap((sample) => Object.keys(sample)))];
  const under = (key) =>
    schemaOfSamples(samples.map((sample) => sample[key]).filter((value) => (value ?? null) !== null));
  return { type: 'object', properties: Object.fromEntries(keys.map((key) => [key, under(key)])) };
}

/** CRDs that fit the custom resources among these, so that more like them can be derived. */
export function crdsFor(resources) {
  const offline = new OfflineCluster([], [], 'default');
  const custom = resources.filter((each) => offline.isGuessed(offline.typeOf(each)));
  return Array.from(groupBy(custom, ({ kind }) => kind).values(), (same) => {
    const { group, version, kind, resource: plural } = offline.typeOf(same[0]);
    const versions = [{ name: version, schema: { openAPIV3Schema: schemaOfSamples(same) } }];
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      spec: { group, names: { kind, plural }, versions },
    };
  });
}

/** The first difference among derived objects, and one object for each way through the rules. */
export async function deriveObjects(old, now, context = []) {
  const cluster = new OfflineCluster(context, [], 'default');
  const objects = [];
  const { smallest } = await compareDerived(pairOf(bundleAll(old), bundleAll(now)), cluster.reader, (found) =>
    objects.push(...found.map(({ object }) => cluster.admitted(object))),
  );
  return { difference: smallest, objects };
}
