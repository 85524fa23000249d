import { apiVersionOf, type GroupResource, resourceName, type ResourceType } from './resource-type.js';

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
