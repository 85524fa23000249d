import { hasStatus } from '../../kube/errors.js';
import { asRecord, asRecords, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { LimitError } from '../limits.js';
import { requireType } from '../lookup.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { textAt, without } from '../values/record.js';
import { QueryError, type Scope } from './scope.js';
import { substitute, substituteString } from './variables.js';

async function narrowed(scope: Scope, source: JsonRecord, data: unknown): Promise<unknown> {
  const written = textAt(source, 'jmesPath');
  return written ? scope.search(await substituteString(scope, written), data, written) : data;
}

async function loadVariable(scope: Scope, name: string, variable: JsonRecord): Promise<unknown> {
  const written = textAt(variable, 'jmesPath');
  const expression = await substituteString(scope, written);
  const fallback = (await substitute(scope, variable.default)) ?? null;
  let value: unknown = (await substitute(scope, variable.value)) ?? null;
  try {
    if (expression)
      value = value === null ? await scope.query(expression, written) : scope.search(expression, value, written);
  } catch (error) {
    if (fallback === null || !(error instanceof QueryError)) throw error;
    value = null;
  }
  value ??= fallback;
  if (value === null) throw new QueryError(`the context variable ${name} has no value and no default`);
  return value;
}

async function loadConfigMap(scope: Scope, reference: JsonRecord): Promise<unknown> {
  const { reader, policyNamespace } = scope.environment;
  const name = await substituteString(scope, reference.name);
  const namespace = (await substituteString(scope, reference.namespace)) || policyNamespace || 'default';
  const configMap = await reader.get(requireType(reader.catalog, 'v1', 'ConfigMap'), namespace, name);
  if (!configMap) throw new PolicyError(`the context's ConfigMap ${namespace}/${name} was not found`);
  return { data: configMap.data ?? null, metadata: configMap.metadata };
}

async function loadApiCall(scope: Scope, apiCall: JsonRecord): Promise<unknown> {
  const call = asRecord(await substitute(scope, without(apiCall, 'jmesPath', 'default')));
  let answer: unknown;
  try {
    answer = await scope.environment.reader.call(call);
  } catch (error) {
    // The API server's outage is waited out and its refusal reported, so a default hides neither.
    const serviceFailed = isRecord(call.service) && error instanceof PolicyError && !scope.environment.policyNamespace;
    if ((apiCall.default ?? null) === null || !(serviceFailed || hasStatus(error, 404))) throw error;
    answer = await substitute(scope, apiCall.default);
    return narrowed(scope, apiCall, answer).then(
      (value) => value ?? answer,
      (failure: unknown) => {
        if (failure instanceof QueryError) return answer;
        throw failure;
      },
    );
  }
  return narrowed(scope, apiCall, answer);
}

async function load(scope: Scope, entry: JsonRecord): Promise<unknown> {
  const { variable, configMap, apiCall, globalReference } = entry;
  const { reader, budget } = scope.environment;
  if (isRecord(variable)) return loadVariable(scope, textAt(entry, 'name'), variable);
  budget.countRead();
  if (isRecord(configMap)) return loadConfigMap(scope, configMap);
  if (isRecord(apiCall)) return loadApiCall(scope, apiCall);
  if (isRecord(globalReference)) {
    const [name = '', projection] = (await substituteString(scope, globalReference.name)).split('.');
    return narrowed(scope, globalReference, await reader.globalContext(name, projection));
  }
  const source = Object.keys(without(entry, 'name')).join() || 'empty';
  throw new UnsupportedError(`${source} context entries are not supported`);
}

const MAX_ENTRIES = 500;

/** Each entry sees those before it. One whose name the scope was given a value for is not loaded. */
export function withContext(scope: Scope, entries: unknown): Scope {
  if (asRecords(entries).length > MAX_ENTRIES) throw new LimitError(`a context has more than ${MAX_ENTRIES} entries`);
  return asRecords(entries).reduce((outer, entry) => {
    const name = textAt(entry, 'name');
    const isGiven = !entry.variable && at(outer.data, name) !== undefined;
    return isGiven ? outer : outer.withDeferred(name, () => load(outer, entry));
  }, scope);
}
