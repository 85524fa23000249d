import { isDeepStrictEqual } from 'node:util';
import { isKyvernos } from '../../../conformance/kinds.js';
import { isBookkeeping } from '../../../conformance/lane.js';

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
/** What the API server assigns, and so differs from one cluster to the next. */
const ASSIGNED = {
  metadata: ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields'],
  spec: ['clusterIP', 'clusterIPs'],
};

/** kygraph's mark on a target, which keeps it from making a change twice. */
const APPLIED = 'kygraph.dev/applied-requests';

const nameOf = ({ kind, metadata: { namespace, name } }) => `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
const without = (record, fields) => Object.fromEntries(Object.entries(record).filter(([key]) => !fields.includes(key)));

function normalised(object, names) {
  const copy = { ...object };
  for (const [part, fields] of Object.entries(ASSIGNED)) if (copy[part]) copy[part] = without(copy[part], fields);
  if (copy.spec?.ports) copy.spec.ports = copy.spec.ports.map((port) => without(port, ['nodePort']));
  const annotations = without(copy.metadata.annotations ?? {}, [APPLIED]);
  copy.metadata.annotations = Object.keys(annotations).length > 0 ? annotations : undefined;
  // Each cluster has a certificate of its own, and aggregated rules are those of whichever charts it has.
  if (copy.data?.['ca.crt']?.startsWith('-----BEGIN')) copy.data = { ...copy.data, 'ca.crt': 'a certificate' };
  if (copy.aggregationRule) delete copy.rules;
  return JSON.parse(JSON.stringify(copy).replace(UID, (uid) => (names.has(uid) ? `uid of ${names.get(uid)}` : uid)));
}

/**
 * Gives a function that reads what a running case has done to its cluster: by name, each object that is new or changed,
 * and `gone` for each that was deleted. A uid becomes the name of its object. Policies are input, and Events have
 * random names, so both are left out.
 */
export function stateReader(lane, running) {
  const names = new Map();
  return async () => {
    const pairs = [];
    for (const [type, originals] of running.before) {
      const apiVersion = `${type.group}/${type.version}`;
      if (isKyvernos({ apiVersion }) || type.kind === 'Event') continue;
      const typed = (object) => object && { ...object, apiVersion: undefined, kind: type.kind };
      const now = new Map((await lane.list(type)).map((object) => [object.metadata.uid, object]));
      for (const uid of new Set([...originals.keys(), ...now.keys()]))
        pairs.push({ before: typed(originals.get(uid)), after: typed(now.get(uid)) });
    }
    for (const object of [...running.written, ...pairs.map(({ before, after }) => after ?? before)])
      names.set(object.metadata.uid, nameOf(object));
    const state = new Map();
    for (const { before, after } of pairs) {
      const object = after ?? before;
      if (isBookkeeping(object)) continue;
      if (before?.metadata.resourceVersion === after?.metadata.resourceVersion) continue;
      const [was, is] = [before, after].map((one) => one && normalised(one, names));
      if (!isDeepStrictEqual(was, is)) state.set(nameOf(object), is ?? 'gone');
    }
    return state;
  };
}

const isMap = (value) => value !== null && typeof value === 'object' && !Array.isArray(value);
const shown = (value) => (value === undefined ? 'nothing' : JSON.stringify(value));

function fieldDifferences(expected, actual, path) {
  if (isDeepStrictEqual(expected, actual)) return [];
  // A map that one side lacks is compared key by key too, so that each label has a line of its own.
  const maps = [expected ?? {}, actual ?? {}];
  const keys = maps.every(isMap) ? [...new Set(maps.flatMap(Object.keys))].sort() : [];
  if (keys.length === 0) return [`${path.join('.')}: ${shown(actual)}, not ${shown(expected)}`];
  return keys.flatMap((key) => fieldDifferences(maps[0][key], maps[1][key], [...path, key]));
}

/** One line for each way in which `actual` is not `expected`. */
export function differences(expected, actual) {
  const outcome = (value) => (isMap(value) ? 'written' : (value ?? 'absent or untouched'));
  return [...new Set([...expected.keys(), ...actual.keys()])].sort().flatMap((name) => {
    const [want, got] = [expected.get(name), actual.get(name)];
    if (isMap(want) && isMap(got)) return fieldDifferences(want, got, []).map((line) => `${name} ${line}`);
    return want === got ? [] : [`${name}: ${outcome(got)}, not ${outcome(want)}`];
  });
}
