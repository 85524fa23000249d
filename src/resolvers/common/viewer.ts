import type { Action } from '../../kube/access/subject-review.js';
import type { KubeClient } from '../../kube/client/client.js';
import { type GroupResource, resourceName } from '../../kube/resource-type.js';

/** Whoever sent a request. Failures are coded errors: UNAUTHENTICATED, or UNAVAILABLE when a review fails. */
export interface Caller {
  /** Undefined when authentication is off; every action is then allowed. */
  readonly name: string | undefined;
  /** The same only for callers whom Kubernetes cannot tell apart. Undefined when authentication is off. */
  readonly access?: string;
  /** Reads and writes the cluster as this caller. */
  readonly client: KubeClient;
  /** A decision that is remembered comes back without a promise. */
  decide(action: Action): boolean | Promise<boolean>;
  /** Throws unless the caller's token is still good. */
  confirm(): Promise<void>;
}

/** Whose share a caller's work comes out of. A tenant can make any number of service accounts, so a namespace's have one. */
export const ownerOf = ({ name = '' }: Pick<Caller, 'name'>): string =>
  /^system:serviceaccount:[^:]+/.exec(name)?.[0] ?? name;

/** The group of the rights that only kygraph checks. No CRD stands behind it. */
export const KYGRAPH_GROUP = 'kygraph.dev';

export interface SeenType extends GroupResource {
  /**
   * What is shown leaves out the secrets that such objects can hold. So the same right on the same resource in
   * `KYGRAPH_GROUP`, which opens nothing at the API server, will do as well.
   */
  readonly redacted?: true;
}

/** Where an object lives. `namespace` is empty for a cluster-scoped one. */
export interface Scope {
  readonly type: SeenType;
  readonly namespace: string;
}

export function actionKey(action: Action): string {
  const { verb, group, resource, namespace = '', name = '', subresource = '', path } = action;
  return path ? `${verb}:${path}` : `${verb} ${group}/${resource}/${subresource} ${namespace}/${name}`;
}

/** A long subscription stops tracking, and starts afresh, once it has relied on this many decisions. */
const MAX_TRACKED = 100_000;

/** One operation's view of what its caller may see. */
export class Viewer {
  #verbs = ['list'];
  #decisionsMade = 0;
  #relied: Map<string, { readonly action: Action; readonly allowed: boolean }> | undefined;

  /** See `ownerOf`. */
  readonly owner: string;

  constructor(readonly caller: Caller) {
    this.owner = ownerOf(caller);
  }

  get unrestricted(): boolean {
    return this.caller.name === undefined;
  }

  /** Unchanged across any work that did not depend on the caller's rights. */
  get decisionsMade(): number {
    return this.#decisionsMade;
  }

  /** From now on seeing needs `watch` too, and each decision is remembered for `accessChanged`. */
  subscribe(): void {
    this.#verbs = ['list', 'watch'];
    this.#relied = new Map();
  }

  /** A right across the cluster holds in every namespace, so one review often answers for all of them. */
  async can(action: Action): Promise<boolean> {
    if (this.unrestricted) return true;
    if (await this.#decide({ ...action, namespace: undefined })) return true;
    return Boolean(action.namespace) && this.#decide(action);
  }

  async sees({ type, namespace }: Scope): Promise<boolean> {
    return (await this.namespacesSeen(type, [namespace])).length > 0;
  }

  /** Those of `namespaces` in which the caller may list `type`, in the same order. */
  async namespacesSeen(type: SeenType, namespaces: readonly string[]): Promise<readonly string[]> {
    const listed = await this.#namespacesListed(type, namespaces);
    if (!type.redacted || listed.length === namespaces.length) return listed;
    const viewed = await this.#namespacesListed({ group: KYGRAPH_GROUP, resource: type.resource }, namespaces);
    const seen = new Set([...listed, ...viewed]);
    return namespaces.filter((namespace) => seen.has(namespace));
  }

  async #namespacesListed(
    { group, resource }: GroupResource,
    namespaces: readonly string[],
  ): Promise<readonly string[]> {
    let seen = namespaces;
    for (const verb of this.unrestricted ? [] : this.#verbs) {
      if (seen.length === 0 || (await this.#decide({ verb, group, resource }))) continue;
      const asked = seen.map((namespace) => namespace !== '' && this.#decide({ verb, group, resource, namespace }));
      const allowed = asked.some((answer) => answer instanceof Promise)
        ? await Promise.all(asked.map(async (answer) => answer))
        : asked;
      seen = seen.filter((_, index) => allowed[index] === true);
    }
    return seen;
  }

  /** Those of `items` that the caller may list. One without a scope is for everyone to see. */
  async visible<T>(items: readonly T[], scopeOf: (item: T) => Scope | undefined): Promise<readonly T[]> {
    if (this.unrestricted) return items;
    const scopes = items.map(scopeOf);
    const types = new Map<string, { readonly type: SeenType; namespaces: Set<string> }>();
    for (const scope of scopes) {
      if (!scope) continue;
      const key = resourceName(scope.type);
      if (!types.get(key)?.namespaces.add(scope.namespace))
        types.set(key, { type: scope.type, namespaces: new Set([scope.namespace]) });
    }
    await Promise.all(
      [...types.values()].map(async (entry) => {
        entry.namespaces = new Set(await this.namespacesSeen(entry.type, [...entry.namespaces]));
      }),
    );
    return items.filter((_, index) => {
      const scope = scopes[index];
      return !scope || types.get(resourceName(scope.type))?.namespaces.has(scope.namespace);
    });
  }

  /** Whether a decision that a subscription has relied on has since gone the other way. If so, all are forgotten. */
  async accessChanged(): Promise<boolean> {
    await this.caller.confirm();
    const relied = [...(this.#relied?.values() ?? [])];
    const flipped = await Promise.all(
      relied.map(async ({ action, allowed }) => allowed !== (await this.caller.decide(action))),
    );
    const changed = flipped.includes(true) || relied.length >= MAX_TRACKED;
    if (changed) this.#relied?.clear();
    return changed;
  }

  #decide(action: Action): boolean | Promise<boolean> {
    this.#decisionsMade++;
    const decision = this.caller.decide(action);
    const relied = this.#relied;
    if (!relied) return decision;
    const note = (allowed: boolean): boolean => {
      const key = actionKey(action);
      const earlier = relied.get(key);
      if (!earlier) relied.set(key, { action, allowed });
      // Until the next reset the subscriber keeps the narrower of the two views, so that its state stays whole.
      return allowed && (earlier?.allowed ?? true);
    };
    return typeof decision === 'boolean' ? note(decision) : decision.then(note);
  }
}
