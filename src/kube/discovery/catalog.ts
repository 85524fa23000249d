import { apiVersionOf, type GroupResource, resourceName, type ResourceType } from '../resource-type.js';

/** What the cluster serves at one moment. Immutable. */
export class Catalog {
  readonly #versions = new Map<string, ResourceType[]>();
  readonly #kinds = new Map<string, ResourceType[]>();

  constructor(
    /** Each group's versions come in order of preference. */
    readonly types: readonly ResourceType[],
    /** API versions whose own discovery failed. Their last known types are still in `types`. */
    readonly unavailable: readonly string[] = [],
  ) {
    for (const type of types) {
      append(this.#versions, resourceName(type), type);
      append(this.#kinds, type.kind, type);
    }
  }

  /** Every served version, the preferred one first. */
  versionsOf(resource: GroupResource): readonly ResourceType[] {
    return this.#versions.get(resourceName(resource)) ?? [];
  }

  /** The given version, or the preferred one. */
  find(resource: GroupResource, version?: string): ResourceType | undefined {
    return this.versionsOf(resource).find((type) => version === undefined || type.version === version);
  }

  ofKind(kind: string): readonly ResourceType[] {
    return this.#kinds.get(kind) ?? [];
  }

  findKind(apiVersion: string, kind: string): ResourceType | undefined {
    return this.ofKind(kind).find((type) => apiVersionOf(type) === apiVersion);
  }

  /**
   * A type as kubectl takes it: a plural, kind, singular or short name, in any case, then `.group` or
   * `.version.group` if wanted. Where several fit, a full name beats a short one, and then discovery's order decides.
   */
  resolve(text: string): ResourceType | undefined {
    const [name = '', ...rest] = text.toLowerCase().split('.');
    const qualifier = rest.join('.');
    const named = [
      ...this.types.filter((type) => type.resource === name || type.kind.toLowerCase() === name),
      ...this.types.filter((type) => type.aliases?.includes(name)),
    ];
    if (rest.length === 0) return named[0];
    return (
      named.find(({ group }) => group === qualifier) ??
      named.find(({ group, version }) => `${version}.${group}` === qualifier || (!group && version === qualifier)) ??
      named.find(({ group }) => group.startsWith(`${qualifier}.`))
    );
  }

  preferred(): ResourceType[] {
    return [...this.#versions.values()].flatMap((versions) => versions.slice(0, 1));
  }

  /** When true, a type of this group that is absent here may still exist. */
  isUnavailable(group: string): boolean {
    return this.unavailable.some((apiVersion) => apiVersion.startsWith(`${group}/`));
  }
}

function append(map: Map<string, ResourceType[]>, key: string, type: ResourceType): void {
  const list = map.get(key);
  if (list) list.push(type);
  else map.set(key, [type]);
}
