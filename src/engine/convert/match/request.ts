import { at } from '../../../runtime/json.js';
import { Schema } from '../../convergence/open-api.js';
import { type Operation, usualOperation } from '../../match/admission.js';
import { POD_TEMPLATE_PATHS } from '../../policy/pod-template.js';
import { choose, not } from '../cel/logic.js';
import { type Cel, FALSE, identifier, isTrue, literal, named, TRUE } from '../cel/node.js';
import { among, equal, has, invokeOn, pathFrom, select } from '../cel/terms.js';
import { imagesValue } from '../expressions/images.js';
import { type Entry, Names, recordValue } from '../expressions/names.js';
import { podRootOf } from '../expressions/variables.js';
import { cannot } from '../refusal.js';
import type { Origin } from '../source.js';
import { eitherType, type FieldType, listType, NAME, TEXT, UNKNOWN_TYPE, WORD } from '../values/field-type.js';
import { firstOf } from '../values/measures.js';
import { objectType, podType } from '../values/object-type.js';
import { computed, constant, fieldAt, type Value, valueOr } from '../values/value.js';
import type { RuleTarget } from './targets.js';

/* What a classic rule is given, in terms of what a CEL policy is given. */

/** The requests that a rule is converted for. */
export interface Requests {
  readonly targets: readonly RuleTarget[];
  readonly operations: readonly Operation[];
  /** The rule is about Pods, and autogen carries it over to the other targets. */
  readonly isShifted: boolean;
  /** A mutation may see an object that has no name yet. */
  readonly isMutating?: boolean;
  /** Where the object is found, if not in `object`. */
  readonly root?: 'oldObject' | 'request.object';
  /** As the list of a `foreach` sees it: a deletion has no object. */
  readonly hidesDeleted?: boolean;
}

const REQUEST = identifier('request');
const OPERATION = select(REQUEST, 'operation');
export const REQUEST_KIND = pathFrom(REQUEST, 'kind', 'kind');

export function isOperation({ operations }: Pick<Requests, 'operations'>, ...wanted: Operation[]): Cel {
  const fitting = operations.filter((operation) => wanted.includes(operation));
  return fitting.length === operations.length ? TRUE : among(OPERATION, literal(fitting));
}

function typeOfTargets({ targets, isMutating }: Requests): FieldType {
  return eitherType(
    targets.map((target) => {
      const { group, kind, subresource, schema, namespaced } = target;
      if (usualOperation(subresource) === 'CONNECT') return UNKNOWN_TYPE;
      const isItself = ['', 'status', 'ephemeralcontainers'].includes(subresource);
      const certainly = [...(isMutating ? [] : ['name']), ...(namespaced ? ['namespace'] : [])];
      return objectType(group, kind, isItself ? schema : Schema.UNKNOWN, certainly);
    }),
  );
}

/** The object that is judged: on a deletion, the one that goes. */
export function subjectOf(requests: Requests): Value {
  const { root, hidesDeleted } = requests;
  const isDeletion = isOperation(requests, 'DELETE');
  const object = root === 'request.object' ? select(REQUEST, 'object') : identifier(root ?? 'object');
  const type = typeOfTargets(requests);
  if (hidesDeleted) return { ...computed(object, type), present: not(isDeletion) };
  const old = root === 'request.object' ? select(REQUEST, 'oldObject') : identifier('oldObject');
  return computed(named('subject', choose(isDeletion, old, object)), type);
}

function oldObjectOf(requests: Requests): Value {
  const cel = requests.root === 'request.object' ? select(REQUEST, 'oldObject') : identifier('oldObject');
  const present = requests.root === 'oldObject' ? FALSE : isOperation(requests, 'UPDATE', 'DELETE');
  return { ...computed(cel, typeOfTargets({ ...requests, isMutating: false })), present };
}

/** One value for Pods, one for CronJobs, and one for all other controllers. */
export function byTemplatePath(
  targets: readonly RuleTarget[],
  kind: Cel,
  valueAt: (path: readonly string[]) => Cel,
): Cel {
  const paths = [
    { path: [], kinds: targets.filter((target) => target.kind === 'Pod') },
    { path: POD_TEMPLATE_PATHS.jobTemplate, kinds: targets.filter((target) => target.kind === 'CronJob') },
    { path: POD_TEMPLATE_PATHS.template, kinds: targets.filter((target) => !/^(Pod|CronJob)$/.test(target.kind)) },
  ].flatMap(({ path, kinds: [first] }) => (first ? [{ cel: valueAt(path), when: equal(kind, first.kind) }] : []));
  return firstOf(paths.slice(0, -1), paths.at(-1)?.cel ?? FALSE);
}

/** The object if it is a Pod, and otherwise its Pod template. */
export function podOf(targets: readonly RuleTarget[], object: Value): Value {
  const cel = byTemplatePath(targets, select(object.cel, 'kind'), (path) => pathFrom(object.cel, ...path));
  const name = object.cel.name === 'oldObject' ? 'oldPod' : 'pod';
  return { ...computed(named(name, cel), podType()), present: object.present, isPath: isTrue(object.present) };
}

const requestField = (type: FieldType, isRequired: boolean, ...path: string[]): Value => {
  const cel = select(pathFrom(REQUEST, ...path.slice(0, -1)), path.at(-1) ?? '', !isRequired);
  return { ...computed(cel, type, path.at(-1)), present: has(cel), missing: not(has(cel)) };
};

export const USERNAME = requestField(TEXT, false, 'userInfo', 'username');
export const USER_GROUPS = requestField(listType(TEXT), false, 'userInfo', 'groups');

export const requestNamespaceOf = (targets: readonly RuleTarget[]): Value =>
  requestField(
    NAME,
    targets.every(({ namespaced }) => namespaced),
    'namespace',
  );

function requestValue(requests: Requests): Value {
  const { operations, targets } = requests;
  const [only] = operations;
  const group = (name: string, keys: readonly string[]): Value =>
    recordValue(`request.${name}`, (key) => (keys.includes(key) ? requestField(NAME, true, name, key) : undefined));
  const userFields = { username: USERNAME, groups: USER_GROUPS, uid: requestField(TEXT, false, 'userInfo', 'uid') };
  const isNamed = targets.every(({ subresource }) => subresource) || !operations.includes('CREATE');
  const fields: Readonly<Record<string, () => Value>> = {
    operation: () =>
      only && operations.length === 1 ? constant(only) : computed(OPERATION, { ...WORD, choices: operations }),
    object: () => subjectOf(requests),
    oldObject: () => oldObjectOf(requests),
    namespace: () => requestNamespaceOf(targets),
    name: () =>
      requestField(
        fieldAt(subjectOf(requests), 'metadata', 'name').type.kind === 'string'
          ? fieldAt(subjectOf(requests), 'metadata', 'name').type
          : NAME,
        isNamed,
        'name',
      ),
    subResource: () => requestField(WORD, false, 'subResource'),
    dryRun: () => requestField({ kind: 'boolean' }, false, 'dryRun'),
    kind: () => group('kind', ['group', 'version', 'kind']),
    resource: () => group('resource', ['group', 'version', 'resource']),
    userInfo: () => ({
      ...recordValue('request.userInfo', (key) => at(userFields, key) as Value | undefined),
      cel: select(REQUEST, 'userInfo'),
    }),
  };
  return recordValue('request', (key) => (Object.hasOwn(fields, key) ? fields[key]?.() : undefined));
}

function serviceAccountPart(index: number): Value {
  const username = valueOr(USERNAME, '');
  const part = select(invokeOn(username, 'split', ':'), index);
  return computed(
    named(
      index === 2 ? 'serviceAccountNamespace' : 'serviceAccountName',
      choose(invokeOn(username, 'matches', '^system:serviceaccount:.*:'), part, literal('')),
    ),
    NAME,
  );
}

const HAS_PODS = /^(Pod|CronJob|DaemonSet|Deployment|Job|ReplicaSet|ReplicationController|StatefulSet)$/;

export function imagesOfTargets(origin: Origin, targets: readonly RuleTarget[], object: Value): Value {
  const holdsPods = targets.every(({ kind, subresource }) => HAS_PODS.test(kind) && !subresource);
  return imagesValue(origin, () =>
    holdsPods ? podOf(targets, object) : cannot('images', 'It is converted only for Pods and their controllers.'),
  );
}

/** Kyverno's built-in variables. They replace those of `outer`, whose other names stay. */
export function requestNames(origin: Origin, requests: Requests, outer = new Names(origin, requests.isShifted)): Names {
  const lazily = (value: () => Value) => (): Entry => ({ value: value(), error: FALSE });
  const { targets } = requests;
  return outer.with({
    request: requestValue(requests),
    [podRootOf('object')]: lazily(() => podOf(targets, subjectOf(requests))),
    [podRootOf('oldObject')]: lazily(() => podOf(targets, oldObjectOf(requests))),
    serviceAccountName: lazily(() => serviceAccountPart(3)),
    serviceAccountNamespace: lazily(() => serviceAccountPart(2)),
    images: lazily(() => imagesOfTargets(origin, targets, subjectOf(requests))),
  });
}

/** What a pattern or a patch is about. */
export const patternSubjectOf = (requests: Requests): Value =>
  requests.isShifted ? podOf(requests.targets, subjectOf(requests)) : subjectOf(requests);
