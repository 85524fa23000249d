import { KyvernoConfig } from '../src/engine/kyverno-config.js';
import { PolicyError, UnsupportedError } from '../src/engine/plan/plan.js';
import type { EngineReader } from '../src/engine/reader.js';
import { matchesLabels, parseLabelSelector } from '../src/kube/label-selector.js';
import { labelsOf } from '../src/kube/object.js';
import { apiVersionOf } from '../src/kube/resource-type.js';

/** A reader over a list of objects, which it looks at afresh on each call. */
export function memoryReader(catalog, objects, overrides: Partial<EngineReader> = {}): EngineReader {
  const ofType = (type, namespace) =>
    objects.filter(
      ({ apiVersion, kind, metadata }) =>
        kind === type.kind && apiVersion === apiVersionOf(type) && (!namespace || metadata.namespace === namespace),
    );
  const config = new KyvernoConfig();
  return {
    catalog,
    get: async (type, namespace, name) => ofType(type, namespace).find(({ metadata }) => metadata.name === name),
    list: async (type, { namespace, labelSelector = '' } = {}) =>
      ofType(type, namespace).filter((object) => matchesLabels(parseLabelSelector(labelSelector), labelsOf(object))),
    call: () => Promise.reject(new UnsupportedError('an apiCall needs a cluster')),
    globalContext: (name) => Promise.reject(new PolicyError(`the global context entry ${name} is not loaded`)),
    openApi: async () => ({}),
    exceptions: async () => objects.filter(({ kind }) => kind === 'PolicyException'),
    config: () => config,
    now: Date.now,
    ...overrides,
  };
}
