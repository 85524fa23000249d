import { type GeneratedBy, isMadeFor } from '../../../engine/plan/ownership.js';
import type { GeneratedReference } from '../../../engine/plan/plan.js';
import { splitPolicyKey } from '../../../engine/plan/request.js';
import type { Moment } from '../../../engine/policy/authorship.js';
import { triggerTypesOf } from '../../../engine/policy/background-rule.js';
import { type Health, worstOf } from '../../../kube/cache/cache-status.js';
import type { Catalog } from '../../../kube/discovery/catalog.js';
import { identityOf } from '../../../kube/object.js';
import { resourceName, type ResourceType, supports } from '../../../kube/resource-type.js';
import { childController } from '../../../runtime/abort.js';
import { labelled, type ObjectCache, type Snapshot } from '../../object-cache/object-cache.js';
import type { Observation, SharedCaches, Watched } from '../../object-cache/shared-caches.js';
import type { RuleRevision } from '../parts.js';
import type { Progress } from '../progress/progress.js';
import { typeName, typeNamed } from '../progress/type-name.js';
import { namedOutputTypes } from '../removed-rules.js';
import { Dependencies } from './dependencies.js';

export type Role = 'trigger' | 'output';

export interface Located {
  readonly type: ResourceType;
  readonly object: Snapshot;
  readonly cache: ObjectCache;
}

export interface WatchListener {
  /** The watch is current for the first time. Events before this were not passed on. */
  loaded(role: Role, watched: Watched, since: Moment): void;
  observed(role: Role, watched: Watched, observation: Observation): void;
  /** Something that this trigger was waiting for has come. */
  review(uid: string): void;
  statusChanged(): void;
}

interface Use extends Watched {
  readonly lifetime: AbortController;
  isLoaded: boolean;
}

const NAMESPACES = { group: '', resource: 'namespaces' };

/** The watches of one rule: its triggers and, if it synchronises, its output. A clone's source has the output's type. */
export class RuleWatches {
  readonly dependencies = new Dependencies();
  readonly #uses: Record<Role, Map<ResourceType, Use>> = { trigger: new Map(), output: new Map() };
  /** The policy's, or empty. */
  readonly namespace: string;
  #byStatus: ReadonlySet<string> = new Set();
  #ruleRevision: RuleRevision | undefined;
  #catalog: Catalog | undefined;
  #generatedBy: GeneratedBy = { namespace: '', name: '', rule: undefined };

  constructor(
    private readonly watches: SharedCaches,
    private readonly progress: Progress,
    private readonly listener: WatchListener,
    private readonly signal: AbortSignal,
  ) {
    this.namespace = splitPolicyKey(progress.header.policyKey).namespace;
    // A namespace's own policy waits for no namespace to be made.
    if (this.namespace) return;
    watches.namespaces.changes.on(({ type, value }) => {
      if (type === 'ADDED') for (const uid of this.dependencies.readersOf(NAMESPACES, value)) listener.review(uid);
    }, signal);
  }

  /** A type that a CEL policy's text only seems to name is watched in case, and its faults are not the rule's. */
  get health(): Health {
    const certain = this.#all('output').filter(({ type }) => this.progress.header.outputTypes.includes(typeName(type)));
    return worstOf([...this.#all('trigger'), ...certain].map(({ cache }) => cache.status.current));
  }

  /** No first load is under way, though some may have failed. */
  get isSettled(): boolean {
    return [...this.#all('trigger'), ...this.#all('output')].every(
      ({ isLoaded, cache }) => isLoaded || cache.status.current.problem,
    );
  }

  get isComplete(): boolean {
    return this.#all('trigger').every(({ isLoaded }) => isLoaded);
  }

  loaded(role: Role): Watched[] {
    return this.#all(role).filter(({ isLoaded }) => isLoaded);
  }

  /** `since` is from when the objects of a type that is new to the rule count. */
  follow(ruleRevision: RuleRevision, catalog: Catalog, since = this.progress.header.since): void {
    const { backgroundRule, policy } = (this.#ruleRevision = ruleRevision);
    const isClassic = backgroundRule.requestType === 'generate';
    this.#catalog = catalog;
    this.#generatedBy = { ...identityOf(policy), rule: isClassic ? backgroundRule.rule : undefined };
    const named = backgroundRule.generates ? namedOutputTypes(catalog, policy, backgroundRule) : [];
    // A rule that is never planned here still has output to clean up, which the webhook's requests have made.
    if (isClassic || backgroundRule.needsRequester) this.#remember(named.map(typeName));
    const known = this.progress.header.outputTypes.flatMap((name) => typeNamed(catalog, name) ?? []);
    const outputs = new Map([...named, ...known].map((type) => [resourceName(type), type]));
    const runs = !backgroundRule.needsRequester;
    const { types, byStatus } = triggerTypesOf(backgroundRule, catalog);
    this.#byStatus = byStatus;
    this.#use('trigger', runs ? types : [], since);
    this.#use(
      'output',
      runs && backgroundRule.synchronizes
        ? [...outputs.values()].filter((type) => supports(type, 'list', 'watch'))
        : [],
      since,
    );
  }

  /** A type can be computed, so some are known only from a plan. */
  learnOutputTypes(generated: readonly GeneratedReference[]): void {
    const isNews = this.#remember(generated.map(({ apiVersion, kind }) => `${apiVersion}/${kind}`));
    if (isNews && this.#ruleRevision && this.#catalog) this.follow(this.#ruleRevision, this.#catalog);
  }

  relist(): void {
    for (const { cache } of [...this.#all('trigger'), ...this.#all('output')]) cache.relist();
  }

  /** Whether a change to no more than an object's status sets the rule off. */
  countsStatus(type: ResourceType): boolean {
    return this.#byStatus.has(resourceName(type));
  }

  isTriggerType(type: ResourceType): boolean {
    return this.#all('trigger').some((use) => resourceName(use.type) === resourceName(type));
  }

  readonly isOutputType = (type: ResourceType): boolean =>
    this.#all('output').some((use) => resourceName(use.type) === resourceName(type));

  trigger(uid: string): Located | undefined {
    for (const { type, cache } of this.loaded('trigger')) {
      const object = cache.get(uid);
      if (object) return { type, object, cache };
    }
    return undefined;
  }

  isMadeFor(object: Snapshot, triggerUid: string): boolean {
    return isMadeFor(labelled(object), this.#generatedBy, triggerUid);
  }

  /** What the labels show that this rule made for a trigger, less what is being deleted. */
  outputsOf(uid: string): Located[] {
    const { namespace: policyNamespace } = this;
    return this.loaded('output').flatMap(({ type, cache }) =>
      [...cache.madeFor(uid)]
        .filter(
          (object) =>
            !object.isTerminating &&
            this.isMadeFor(object, uid) &&
            (!policyNamespace || object.namespace === policyNamespace),
        )
        .map((object) => ({ type, object, cache })),
    );
  }

  /** Whether to try creating something in a namespace. If not, the trigger is looked at again when it is made. */
  admitsInto(uid: string, namespace: string, evenIfMissing: boolean): boolean {
    const { namespaces } = this.watches;
    const found = namespaces.named('', namespace);
    if (namespace === '' || !namespaces.isSynced || (found && !found.isTerminating)) return true;
    if (this.#ruleRevision?.backgroundRule.synchronizes) this.dependencies.add(uid, NAMESPACES, '', namespace);
    return !found && evenIfMissing;
  }

  #all(role: Role): Use[] {
    return [...this.#uses[role].values()];
  }

  #remember(names: readonly string[]): boolean {
    const { outputTypes: known } = this.progress.header;
    if (names.every((name) => known.includes(name))) return false;
    this.progress.amend({ outputTypes: [...new Set([...known, ...names])] });
    return true;
  }

  #use(role: Role, named: readonly ResourceType[], since: Moment): void {
    const types = named.filter(({ namespaced }) => namespaced || !this.namespace);
    const { listener } = this;
    const uses = this.#uses[role];
    const old = [...uses].filter(([type]) => !types.includes(type));
    for (const type of types.filter((type) => !uses.has(type))) {
      const lifetime = childController(this.signal);
      const { cache, observed } = this.watches.acquire(type, role === 'trigger' ? 'whole' : 'outputs', lifetime.signal);
      const use: Use = { type, cache, observed, lifetime, isLoaded: false };
      uses.set(type, use);
      const assess = (): void => {
        if (!use.isLoaded && cache.isSynced && !lifetime.signal.aborted) {
          use.isLoaded = true;
          listener.loaded(role, use, since);
        }
        listener.statusChanged();
      };
      cache.status.changed.on(assess, lifetime.signal);
      observed.on(
        this.namespace,
        (observation) => {
          if (use.isLoaded) listener.observed(role, use, observation);
        },
        lifetime.signal,
      );
      queueMicrotask(assess);
    }
    for (const [type, { lifetime }] of old) {
      lifetime.abort();
      uses.delete(type);
    }
  }
}
