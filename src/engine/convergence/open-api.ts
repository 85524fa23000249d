import type { ResourceType } from '../../kube/resource-type.js';
import { asArray, asRecord, asRecords, asText, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { EngineReader } from '../reader.js';

const roots = new WeakMap<JsonRecord, Map<string, Schema>>();

/** A place in an OpenAPI schema. Where the document says nothing, so does this. */
export class Schema {
  static readonly UNKNOWN = new Schema({}, {});
  readonly #node: JsonRecord;
  #fieldNames: readonly string[] | undefined;

  constructor(
    private readonly definitions: JsonRecord,
    node: unknown,
  ) {
    const reference = asText(at(node, '$ref') ?? asRecords(at(node, 'allOf'))[0]?.$ref);
    const named = reference && at(definitions, reference.slice(reference.lastIndexOf('/') + 1));
    this.#node = { ...asRecord(named), ...asRecord(node) };
  }

  get isKnown(): boolean {
    return this.#node.type !== undefined;
  }

  /** JSON's, or else `quantity` or `int-or-string`. */
  get type(): string | undefined {
    const { type, format, oneOf } = this.#node;
    if (format === 'int-or-string' || this.extension('int-or-string'))
      return this.#node.pattern ? 'quantity' : 'int-or-string';
    return asText(type) ?? (oneOf ? 'quantity' : undefined);
  }

  /** Whether its keys are free. */
  get isMap(): boolean {
    return isRecord(this.#node.additionalProperties);
  }

  get required(): readonly unknown[] {
    return asArray(this.#node.required);
  }

  /** The only values that it may have, if they are listed. */
  get choices(): readonly unknown[] {
    return asArray(this.#node.enum);
  }

  get default(): unknown {
    return this.#node.default;
  }

  get isNullable(): boolean {
    return this.#node.nullable === true;
  }

  get fieldNames(): readonly string[] {
    return (this.#fieldNames ??= Object.keys(asRecord(this.#node.properties)));
  }

  /** The value of `x-kubernetes-<name>`. */
  extension(name: string): unknown {
    return this.#node[`x-kubernetes-${name}`];
  }

  field(name: string): Schema {
    return new Schema(this.definitions, at(this.#node, 'properties', name) ?? this.#node.additionalProperties);
  }

  /** An object that has this one under each of `keys`, beside `others`. */
  within(keys: readonly string[], others: JsonRecord): Schema {
    const properties = { ...Object.fromEntries(keys.map((key) => [key, this.#node])), ...others };
    return new Schema(this.definitions, { type: 'object', properties });
  }

  items(): Schema {
    return new Schema(this.definitions, this.#node.items);
  }
}

export async function schemaOf(reader: EngineReader, type: ResourceType): Promise<Schema> {
  const definitions = asRecord(at(await reader.openApi(type), 'components', 'schemas'));
  const known = roots.get(definitions) ?? new Map<string, Schema>();
  roots.set(definitions, known);
  const describesType = (node: unknown): boolean =>
    asRecords(at(node, 'x-kubernetes-group-version-kind')).some(
      ({ group, version, kind }) => group === type.group && version === type.version && kind === type.kind,
    );
  const key = `${type.group}/${type.version}/${type.kind}`;
  const schema = known.get(key) ?? new Schema(definitions, Object.values(definitions).find(describesType));
  known.set(key, schema);
  return schema;
}

/** Merging by keys needs a schema only where a patch holds a list. */
export function containsList(value: unknown): boolean {
  return Array.isArray(value) || (isRecord(value) && Object.values(value).some(containsList));
}
