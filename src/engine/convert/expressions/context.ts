import { asRecords, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { hasVariables } from '../../classic/variables.js';
import { textAt, without } from '../../values/record.js';
import { and, not, or } from '../cel/logic.js';
import { FALSE, named, TRUE } from '../cel/node.js';
import { invoke } from '../cel/terms.js';
import { cannot } from '../refusal.js';
import { UNKNOWN_TYPE } from '../values/field-type.js';
import { namedValue } from '../values/items.js';
import { certain, computed, constant, either, failingIf, fieldOf, textCel, type Value } from '../values/value.js';
import { type Names, recordValue } from './names.js';
import { apiCallValue, getValue } from './reads.js';
import { queried, substituted } from './variables.js';

/* A rule's `context`, as `classic/context.ts` loads it. */

function narrowed(names: Names, source: JsonRecord, data: Value): Value {
  const written = textAt(source, 'jmesPath');
  return written ? failingIf(data.error, queried(names, written, { ...data, error: FALSE })) : data;
}

function variableValue(names: Names, variable: JsonRecord): Value {
  const given = (variable.value ?? null) === null ? undefined : substituted(names, variable.value);
  const value = given ? narrowed(names, variable, given) : queried(names, textAt(variable, 'jmesPath'));
  const isThere = and(not(value.error), value.present);
  if ((variable.default ?? null) === null) return failingIf(not(isThere), certain(value));
  const fallback = substituted(names, variable.default);
  const found = { ...value, present: TRUE, missing: FALSE, error: FALSE };
  return failingIf(or(fallback.error, given?.error ?? FALSE), either(isThere, found, { ...fallback, error: FALSE }));
}

function configMapValue(names: Names, reference: JsonRecord): Value {
  const name = substituted(names, reference.name);
  const namespace = substituted(names, textAt(reference, 'namespace') || names.origin.namespace || 'default');
  const wanted = { apiVersion: 'v1', resource: constant('configmaps'), namespace: textCel(namespace) };
  const configMap = getValue(names.origin, wanted, textCel(name));
  const value = recordValue('a ConfigMap', (key) =>
    key === 'data' || key === 'metadata' ? { ...fieldOf(configMap, key), missing: FALSE } : undefined,
  );
  return failingIf(or(name.error, namespace.error), value);
}

function entryValue(names: Names, entry: JsonRecord): Value {
  const { variable, configMap, apiCall, globalReference } = entry;
  if (isRecord(variable)) return variableValue(names, variable);
  if (isRecord(configMap)) return configMapValue(names, configMap);
  if (isRecord(apiCall)) return narrowed(names, apiCall, apiCallValue(names, apiCall));
  if (isRecord(globalReference) && !hasVariables(globalReference.name)) {
    const [name = '', projection = ''] = textAt(globalReference, 'name').split('.');
    return narrowed(
      names,
      globalReference,
      computed(named(name, invoke('globalContext.get', name, projection)), UNKNOWN_TYPE),
    );
  }
  const reason = entry.imageRegistry
    ? "CEL's image.getMetadata() gives other fields, and they cannot be compared without the registry."
    : 'It is not converted.';
  return cannot(`context ${Object.keys(without(entry, 'name')).join()}`, reason);
}

/** Each entry sees those before it. */
export const withEntries = (names: Names, entries: unknown): Names =>
  asRecords(entries).reduce((outer, entry) => {
    const name = textAt(entry, 'name');
    if (name.includes('.')) cannot(`context ${name}`, 'A name with dots is not converted.');
    return outer.with({
      [name]: () => {
        const value = entryValue(outer, entry);
        return { value: namedValue(name, { ...value, error: FALSE }), error: value.error };
      },
    });
  }, names);

/** What one element of a `foreach` sees. */
export function elementNames(names: Names, entry: JsonRecord, depth: number, element: Value, index?: Value): Names {
  const position = index ?? (() => cannot('elementIndex', 'It is converted only in mutations.'));
  const values = { element, [`element${depth}`]: element, elementIndex: position, [`elementIndex${depth}`]: position };
  return withEntries(names.with(values), entry.context);
}
