import { actionOfPath } from '../../../kube/access/api-path.js';
import { apiVersionOf } from '../../../kube/resource-type.js';
import { asRecords, asText, type JsonRecord } from '../../../runtime/json.js';
import { Schema } from '../../convergence/open-api.js';
import { textAt } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { and, or } from '../cel/logic.js';
import { type Cel, EMPTY_LIST, named, prefixed } from '../cel/node.js';
import { equal, invoke, mapOf, orValue, select } from '../cel/terms.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { type FieldType, listType } from '../values/field-type.js';
import { flatMapItems, itemsOf, listValue, oneItem } from '../values/items.js';
import { builtInSchemaOf, objectType } from '../values/object-type.js';
import { computed, failingIf, fieldAt, singularOf, testOf, textCel, type Value } from '../values/value.js';
import { filled, HOLE } from './jmespath.js';
import { type Names, recordValue } from './names.js';
import { Holes, substituted } from './variables.js';

/* Reads of the cluster, by Kyverno's `resource` library. */

interface Wanted {
  readonly apiVersion: string;
  readonly resource: Value;
  /** Empty for all namespaces, and for a type that has none. */
  readonly namespace: Cel;
}

function typeOfResource({ catalog, schemas }: Origin, { apiVersion, resource }: Wanted): FieldType {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  const type = catalog.types.find(
    (each) => each.group === group && each.version === version && each.resource === resource.cel.detail,
  );
  const schema = type && (builtInSchemaOf(type, version) ?? schemas.get(type));
  return objectType(group, type?.kind ?? '', schema ?? Schema.UNKNOWN, ['name', 'uid']);
}

/** A namespaced policy reads only its own namespace, and does not name it. */
function placeOf({ namespace: own }: Origin, { apiVersion, resource, namespace }: Wanted): (Cel | string)[] {
  if (!own) return [apiVersion, textCel(resource), namespace];
  const isOwn = namespace.detail === own || /"namespace"\.$/.test(namespace.key);
  return isOwn
    ? [apiVersion, textCel(resource)]
    : cannot('a read outside its namespace', 'A namespaced policy cannot make one.');
}

const nameOf = ({ resource }: Wanted, otherwise: string): string => asText(resource.cel.detail) ?? otherwise;

export function getValue(origin: Origin, wanted: Wanted, name: Cel): Value {
  const hint = singularOf(nameOf(wanted, 'objects'));
  const cel = named(hint, invoke('resource.get', ...placeOf(origin, wanted), name));
  return computed(cel, typeOfResource(origin, wanted), hint);
}

/** The `items` of a list. */
export function listedValue(origin: Origin, wanted: Wanted, labels: readonly (readonly [Cel, Cel])[] = []): Value {
  const list = invoke('resource.list', ...placeOf(origin, wanted), ...(labels.length > 0 ? [mapOf(labels)] : []));
  const hint = nameOf(wanted, 'objects');
  return computed(
    named(prefixed('all', hint), orValue(select(list, 'items', true), EMPTY_LIST)),
    listType(typeOfResource(origin, wanted)),
    hint,
  );
}

/** The pairs of a selector that has only `key=value`. */
function selectorPairs(selector: string | null, holes: Holes): [Cel, Cel][] {
  return (selector?.split(',') ?? []).map((term) => {
    const [, key, value = ''] = /^([^=!\s]+)==?([^=\s]*)$/.exec(term) ?? [];
    if (!key) return cannot(`the selector ${term}`, 'CEL lists only by labels that are equal to a value.');
    return [textCel(filled(key, holes)), textCel(filled(value, holes))];
  });
}

function listCall(origin: Origin, wanted: Wanted, query: URLSearchParams, holes: Holes): Value {
  const all = listedValue(origin, wanted, selectorPairs(query.get('labelSelector'), holes));
  const fields = selectorPairs(query.get('fieldSelector'), holes);
  const fits = (item: Value): Cel =>
    and(
      ...fields.map(([path, value]) =>
        testOf(fieldAt(item, ...textOf(path.detail).split('.')), (field) => equal(textCel(field), value), false),
      ),
    );
  const items = fields.length > 0 ? listValue(flatMapItems(itemsOf(all), (item) => oneItem(item, fits(item)))) : all;
  return recordValue('a list', (key) => (key === 'items' ? items : undefined));
}

export function apiCallValue(names: Names, call: JsonRecord): Value {
  if (call.service) cannot('apiCall.service', "CEL's http library sends other headers, and treats errors differently.");
  requireOnly(call, ['urlPath', 'jmesPath', 'method', 'data'], 'apiCall.');
  const holes = new Holes(names);
  const path = holes.punch(textAt(call, 'urlPath'));
  const query = new URLSearchParams(path.split('?').slice(1).join('?'));
  const action = actionOfPath(path);
  if (!action || action.subresource || HOLE.test(action.group + action.version))
    return cannot(
      `apiCall ${textAt(call, 'urlPath')}`,
      'CEL reads only objects and lists, of a group and version that are known.',
    );
  requireOnly(Object.fromEntries(query), ['labelSelector', 'fieldSelector'], 'apiCall ?');
  const wanted = {
    apiVersion: apiVersionOf(action),
    resource: filled(action.resource, holes),
    namespace: textCel(filled(action.namespace ?? '', holes)),
  };
  if (call.method === 'POST') {
    const body = substituted(
      names,
      Object.fromEntries(asRecords(call.data).map((pair) => [textAt(pair, 'key'), pair.value])),
    );
    const place = placeOf(names.origin, wanted).slice(0, action.namespace ? 3 : 2);
    const answer = named('answer', invoke('resource.post', ...place, invoke('dyn', body.cel)));
    return failingIf(or(holes.error, body.error), computed(answer, typeOfResource(names.origin, wanted)));
  }
  const value = action.name
    ? getValue(names.origin, wanted, textCel(filled(action.name, holes)))
    : listCall(names.origin, wanted, query, holes);
  return failingIf(holes.error, value);
}
