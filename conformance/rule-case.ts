import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { compileJmesPath } from '../src/engine/jmespath/compile.js';
import { PolicyError } from '../src/engine/plan/plan.js';
import { pluralOf } from '../src/engine/validate/offline.js';
import { KUBERNETES_YAML } from '../src/formats/go-yaml.js';
import { Catalog } from '../src/kube/discovery/catalog.js';
import { apiVersionOf } from '../src/kube/resource-type.js';
import { readManifests } from '../src/sandbox/manifests.js';
import { memoryReader } from './memory-reader.js';

const VERBS = ['create', 'delete', 'get', 'list', 'update'];

function customTypes({ spec }) {
  return spec.versions.map(({ name: version, schema }) => ({
    ...{ group: spec.group, version, kind: spec.names.kind, resource: spec.names.plural },
    ...{ namespaced: spec.scope === 'Namespaced', verbs: VERBS, subresources: [], schema: schema?.openAPIV3Schema },
  }));
}

/** A case may use a kind without its CRD. Then the plural is guessed, as upstream's command line does. */
function assumedType({ apiVersion, kind }) {
  const [version, group = ''] = apiVersion.split('/').reverse();
  const resource = pluralOf(kind);
  return { group, version, kind, resource, namespaced: true, verbs: VERBS, subresources: [] };
}

/** The older form of an expectation has one `resource`, with its `namespace` apart, and says `status` for `result`. */
function withResources({ resource, namespace, status, ...wanted }) {
  const resources = [...(wanted.resources ?? []), ...(resource ? [resource] : [])];
  return {
    ...wanted,
    result: wanted.result ?? status,
    resources: resources.map((name) => (namespace && !name.includes('/') ? `${namespace}/${name}` : name)),
  };
}

/** Reads a folder in the format of `kyverno test`. `server` gives the built-in types and their schemas. */
export function loadCase(folder, server) {
  const read = (file) => parse(readFileSync(join(folder, file), 'utf8'), KUBERNETES_YAML);
  const manifests = (files) =>
    readManifests([files ?? []].flat().map((file) => join(folder, file))).map(({ object }) => object);
  const test = read('kyverno-test.yaml');
  const supplied = [test.context ?? [], test.clusterResources ?? []].flat().map((file) => read(file).spec);
  const values = test.values ?? (test.variables ? read(test.variables) : {});
  const resources = manifests(test.resources);
  const others = [
    ...supplied.flatMap((spec) => spec.resources ?? []),
    ...manifests(test.targetResources),
    ...manifests(test.exceptions),
    ...manifests(test.paramResources),
    ...manifests(test.results.flatMap((result) => result.cloneSourceResource ?? [])),
    ...(values.namespaces ?? []).map((namespace) => ({ ...namespace, apiVersion: 'v1', kind: 'Namespace' })),
    ...(values.namespaceSelector ?? []).map((metadata) => ({ apiVersion: 'v1', kind: 'Namespace', metadata })),
  ];
  const outputs = manifests(test.results.flatMap((result) => result.generatedResource ?? []));
  const crds = manifests([test.crds ?? [], supplied.flatMap((spec) => spec.crds ?? [])].flat());
  const types = [...server.types, ...crds.flatMap(customTypes)];
  const typeOf = (object) =>
    types.find((type) => type.kind === object.kind && apiVersionOf(type) === object.apiVersion);
  for (const object of [...resources, ...others, ...outputs]) if (!typeOf(object)) types.push(assumedType(object));
  const placed = (object) =>
    typeOf(object)?.namespaced && !object.metadata.namespace
      ? { ...object, metadata: { ...object.metadata, namespace: 'default' } }
      : object;

  const openApi = async (type) => {
    if (server.types.includes(type)) return server.openApi(type);
    const schema = { ...type.schema, 'x-kubernetes-group-version-kind': [type] };
    return { components: { schemas: { custom: schema } } };
  };
  const globalContext = async (name, projection) => {
    const entry = test.globalContextEntries?.find((each) => each.name === name);
    if (!entry) throw new PolicyError(`the global context entry ${name} is not loaded`);
    const path = entry.projections?.find((each) => each.name === projection)?.path;
    const data = entry.data ?? entry.resources;
    if (path) return compileJmesPath(path)(data);
    return entry.projections
      ? Object.fromEntries(entry.projections.map((each) => [each.name, compileJmesPath(each.path)(data)]))
      : data;
  };
  const catalog = new Catalog(types);
  const readerOver = (objects) =>
    memoryReader(catalog, [...others, ...objects].map(placed), { openApi, globalContext });
  const { userInfo = {}, roles = [], clusterRoles = [] } = test.userinfo ? read(test.userinfo) : {};
  return {
    results: test.results.map(withResources),
    policies: manifests(test.policies),
    resources: resources.map(placed),
    targets: manifests(test.targetResources).map(placed),
    requester: { userInfo, roles, clusterRoles },
    expected: (file) => manifests(file).map(placed),
    values,
    typeOf,
    placed: (policy) =>
      /^(Policy$|Namespaced)/.test(policy.kind)
        ? { ...policy, metadata: { namespace: 'default', ...policy.metadata } }
        : policy,
    readerOver,
  };
}
