import { actionOfPath } from '../../kube/access/api-path.js';
import { Catalog } from '../../kube/discovery/catalog.js';
import { matchesLabels, parseLabelSelector } from '../../kube/label-selector.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import { apiVersionOf, type GroupResource, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';
import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { isBuiltIn } from '../convergence/built-in-defaults.js';
import { BUILT_IN_SCHEMAS, BUILT_IN_TYPES } from '../convergence/built-in-types.generated.js';
import { withDefaults } from '../convergence/manifest-defaults.js';
import { placedManifest } from '../convergence/manifest.js';
import { Schema } from '../convergence/open-api.js';
import { KyvernoConfig } from '../kyverno-config.js';
import { UnsupportedError } from '../plan/plan.js';
import type { EngineReader } from '../reader.js';
import { textAt, withValueAt } from '../values/record.js';
import { textOf } from '../values/text.js';

/* A cluster as far as files tell of one. Whatever they do not hold is not known, and never taken to be absent. */

export function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  return name === 'endpoints' ? name : `${name.replace(/([^aeiou])y$/, '$1ie').replace(/(s|x|z|ch|sh)$/, '$1e')}s`;
}

function assumedType(
  apiVersion: string,
  kind: string,
  resource = pluralOf(kind),
  namespaced = !/^Cluster|Class$|^GlobalContextEntry$/.test(kind),
): ResourceType {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  return { group, version, kind, resource, namespaced, verbs: ['get', 'list'], subresources: [] };
}

/** It serves any type that is asked for. */
class OfflineCatalog extends Catalog {
  override findKind(apiVersion: string, kind: string): ResourceType {
    return super.findKind(apiVersion, kind) ?? assumedType(apiVersion, kind);
  }

  override find(wanted: GroupResource, version = 'v1'): ResourceType {
    return (
      super.find(wanted, version) ?? assumedType(apiVersionOf({ ...wanted, version }), wanted.resource, wanted.resource)
    );
  }
}

function typesDefinedBy({ spec }: JsonRecord): ResourceType[] {
  const [kind, plural] = [textAt(spec, 'names', 'kind'), textAt(spec, 'names', 'plural')];
  return asRecords(at(spec, 'versions')).map((version) =>
    assumedType(`${textAt(spec, 'group')}/${textAt(version, 'name')}`, kind, plural, at(spec, 'scope') !== 'Cluster'),
  );
}

function schemasDefinedBy({ spec }: JsonRecord): [string, JsonRecord][] {
  const [group, kind] = [textAt(spec, 'group'), textAt(spec, 'names', 'kind')];
  return asRecords(at(spec, 'versions')).map(({ name: version, schema }) => [
    `${group} ${textOf(version)} ${kind}`,
    {
      ...withValueAt(at(schema, 'openAPIV3Schema'), ['properties', 'metadata'], { $ref: 'meta.v1.ObjectMeta' }),
      'x-kubernetes-group-version-kind': [{ group, version, kind }],
    },
  ]);
}

export class OfflineCluster {
  readonly reader: EngineReader;
  readonly #catalog: OfflineCatalog;
  readonly #defined: readonly ResourceType[];

  /** `context` is what rules may list. They may get any of `others` by name too. */
  constructor(
    context: readonly JsonRecord[],
    others: readonly JsonRecord[],
    private readonly defaultNamespace: string,
  ) {
    const all = [...context, ...others];
    const crds = all.filter(({ kind }) => kind === 'CustomResourceDefinition');
    this.#defined = crds.flatMap(typesDefinedBy);
    const defining = new OfflineCatalog([...BUILT_IN_TYPES, ...this.#defined]);
    const openApi = {
      components: { schemas: { ...BUILT_IN_SCHEMAS, ...Object.fromEntries(crds.flatMap(schemasDefinedBy)) } },
    };
    const kinds = groupBy(all, (object) => `${textAt(object, 'apiVersion')} ${textAt(object, 'kind')}`);
    const present = Array.from(kinds.values(), ([object]) =>
      defining.findKind(textAt(object, 'apiVersion'), textAt(object, 'kind')),
    );
    this.#catalog = new OfflineCatalog([...new Set([...defining.types, ...present])]);
    const ofType = (objects: readonly JsonRecord[], type: ResourceType, namespace: string | undefined): JsonRecord[] =>
      objects
        .filter(({ apiVersion, kind }) => kind === type.kind && apiVersion === apiVersionOf(type))
        .map((object) => this.#placed(object))
        .filter((object) => !namespace || identityOf(object).namespace === namespace);
    const needsCluster = (what: string): Promise<never> =>
      Promise.reject(new UnsupportedError(`it needs ${what}, which takes a cluster`));
    const config = new KyvernoConfig();
    this.reader = {
      catalog: this.#catalog,
      get(type, namespace, name) {
        const found = ofType(all, type, namespace).find((object) => identityOf(object).name === name);
        const missing = new UnsupportedError(
          `it reads ${type.kind} ${qualifiedName({ namespace, name })}, which the files do not hold`,
        );
        return found ? Promise.resolve(found) : Promise.reject(missing);
      },
      list(type, { namespace, labelSelector = '' } = {}) {
        if (ofType(context, type, undefined).length === 0) return needsCluster(`a list of ${resourceName(type)}`);
        const selector = parseLabelSelector(labelSelector);
        return Promise.resolve(
          ofType(context, type, namespace).filter((object) => matchesLabels(selector, labelsOf(object))),
        );
      },
      call: async ({ urlPath, method = 'GET' }) => {
        const [action, query] = [actionOfPath(textOf(urlPath)), new URLSearchParams(textOf(urlPath).split('?')[1])];
        const isPlain = method === 'GET' && [...query.keys()].every((key) => key === 'labelSelector');
        if (!action || action.subresource || !isPlain) return needsCluster('an apiCall');
        const { name, namespace = '' } = action;
        const type = this.#catalog.find(action, action.version);
        const labelSelector = query.get('labelSelector') ?? '';
        return name
          ? this.reader.get(type, namespace, name)
          : { items: await this.reader.list(type, { namespace, labelSelector }) };
      },
      globalContext: (name) => needsCluster(`the global context entry ${name}`),
      openApi: (type) =>
        defining.types.includes(type) ? Promise.resolve(openApi) : needsCluster(`the schema of ${type.kind}`),
      exceptions: () => Promise.resolve([]),
      config: () => config,
      now: Date.now,
    };
  }

  typeOf(object: JsonRecord): ResourceType {
    return this.#catalog.findKind(textAt(object, 'apiVersion'), textAt(object, 'kind'));
  }

  /** As admission would be given it: in its namespace, and with the defaults of a built-in type. */
  admitted(manifest: JsonRecord): JsonRecord {
    return withDefaults(this.typeOf(manifest), this.#placed(manifest), Schema.UNKNOWN).object;
  }

  /** Whether the type's plural and scope are guessed, for want of its CRD. */
  isGuessed(type: ResourceType): boolean {
    return !isBuiltIn(type) && !this.#defined.includes(type);
  }

  #placed(object: JsonRecord): JsonRecord {
    return placedManifest(this.typeOf(object), object, identityOf(object).namespace || this.defaultNamespace);
  }
}
