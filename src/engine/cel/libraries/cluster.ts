import { apiVersionOf, type ResourceType } from '../../../kube/resource-type.js';
import { asRecord, asRecords, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { requireType, selectorText } from '../../lookup.js';
import { PolicyError } from '../../plan/plan.js';
import type { EngineReader } from '../../reader.js';
import { textAt } from '../../values/record.js';

/** A look-up found nothing. Unlike a reader's failure, an expression may recover from it with `||`. */
export class AbsentError extends PolicyError {}

type Lookup = (args: readonly unknown[], reader: EngineReader, policyNamespace: string) => Promise<unknown>;

function stringsOf(args: readonly unknown[], least: number, most: number): string[] {
  const strings = args.filter((arg) => typeof arg === 'string');
  if (strings.length !== args.length || args.length < least || args.length > most) {
    throw new PolicyError('a look-up has the wrong arguments');
  }
  return strings;
}

/** The type comes as an apiVersion and a plural, or as the result of `resource.toGVR`. */
function readType(
  args: readonly unknown[],
  reader: EngineReader,
): { type: ResourceType; subresource?: string; rest: unknown[] } {
  const [first, ...others] = args;
  const [apiVersion, plural, ...rest] = isRecord(first) ? [first.apiVersion, first.resource, ...others] : args;
  const [groupVersion = '', path = ''] = stringsOf([apiVersion, plural], 2, 2);
  const [version, group = ''] = groupVersion.split('/').reverse();
  const [resource = '', subresource] = path.split('/');
  const type = reader.catalog.find({ group, resource }, version);
  if (!type) throw new AbsentError(`the cluster does not serve ${`${groupVersion} ${resource}`.slice(0, 200)}`);
  return { type, subresource, rest };
}

/** The functions that read the cluster, over JSON. A namespaced policy may leave the namespace out. */
export const LOOKUPS: Readonly<Record<string, Lookup>> = {
  async 'resource.get'(args, reader, policyNamespace) {
    const { type, subresource, rest } = readType(args, reader);
    const [name = '', namespace = policyNamespace] = stringsOf(rest, 1, 2).reverse();
    const object = await reader.get(type, namespace, name, subresource);
    if (!object) throw new AbsentError(`${type.kind} ${[namespace, name].filter(Boolean).join('/')} was not found`);
    return object;
  },
  async 'resource.list'(args, reader) {
    const { type, rest } = readType(args, reader);
    const matchLabels = isRecord(rest.at(-1)) ? rest.pop() : {};
    const [namespace] = stringsOf(rest, 0, 1);
    const items = await reader.list(type, { namespace, labelSelector: selectorText({ matchLabels }) });
    return { apiVersion: apiVersionOf(type), kind: `${type.kind}List`, metadata: {}, items };
  },
  'resource.toGVR'(args, reader) {
    const [apiVersion = '', kind = ''] = stringsOf(args, 2, 2);
    return Promise.resolve({ apiVersion, resource: requireType(reader.catalog, apiVersion, kind).resource });
  },
  'globalContext.get'(args, reader) {
    const [name = '', projection = ''] = stringsOf(args, 1, 2);
    return reader.globalContext(name, projection || undefined);
  },
};

/** An object, or the items of a list object. */
export function objectsIn(value: unknown): JsonRecord[] {
  if (!isRecord(value)) throw new PolicyError('a value is not a Kubernetes object');
  const isList = Array.isArray(value.items) && !textAt(asRecord(value.metadata), 'name');
  return isList ? asRecords(value.items) : [value];
}
