import { COMPONENTS } from '../../../engine/kyverno-config.js';
import { ruleKey } from '../../../engine/policy/background-rule.js';
import { identityOf } from '../../../kube/object.js';
import type { Problem } from '../../../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../../../kube/resource-type.js';
import { asRecords, at, type JsonRecord } from '../../../runtime/json.js';
import { until } from '../../../runtime/wake-up.js';
import { GLOBAL_CONTEXT_ENTRIES } from '../../global-context/definition.js';
import type { ObjectCache } from '../../object-cache/object-cache.js';
import type { RuleRevision, TermParts } from '../parts.js';
import { Dependencies } from './dependencies.js';

export interface InputListener {
  /** Something that this trigger read has changed. `depth` is as in `RequestAnnotations`. */
  changedFor(uid: string, depth: number): void;
  /** Something has changed that bears on every trigger. */
  changedForAll(): void;
}

/** Changes are gathered for this long, and for longer the more triggers read what has changed. */
const GATHER_MS = 250;
const GATHER_MS_A_TRIGGER = 10;

function namesPolicy(exception: JsonRecord, { backgroundRule, policy }: RuleRevision): boolean {
  return (
    asRecords(at(exception, 'spec', 'exceptions')).some(({ policyName }) => policyName === backgroundRule.policyKey) ||
    asRecords(at(exception, 'spec', 'policyRefs')).some(({ name }) => name === identityOf(policy).name)
  );
}

/** What a rule that covers existing objects has read, so that it runs again when any of that changes. */
export class RuleInputs {
  readonly #dependencies = new Dependencies();
  /** By `resourceName`. Each resolves once its watch has loaded or failed. */
  readonly #watches = new Map<string, { readonly cache: ObjectCache; readonly loading: Promise<void> }>();
  /** By trigger: the depth of the change that it waits to be told of. */
  readonly #gathered = new Map<string, number>();

  constructor(
    private readonly parts: TermParts,
    private readonly ruleRevision: () => RuleRevision,
    private readonly listener: InputListener,
    private readonly signal: AbortSignal,
  ) {
    const { planner, installation, supervisor } = parts;
    planner.exceptions.changed.on((exception) => {
      if (namesPolicy(exception, ruleRevision())) listener.changedForAll();
    }, signal);
    planner.policyRole.changed.on(() => {
      if (identityOf(ruleRevision().policy).namespace) listener.changedForAll();
    }, signal);
    let settings = this.#settings();
    installation.changed.on(() => {
      if (installation.configProblem || settings === this.#settings()) return;
      settings = this.#settings();
      listener.changedForAll();
    }, signal);
    // A namespace's policy cannot read the global context.
    if (identityOf(ruleRevision().policy).namespace) return;
    supervisor.states.changes.on(({ value: { loop } }) => {
      if (loop.controller !== 'GLOBAL_CONTEXT') return;
      const entry = { namespace: '', name: loop.name, labels: {} };
      this.#gather([...this.#dependencies.readersOf(GLOBAL_CONTEXT_ENTRIES, entry)], 0);
    }, signal);
  }

  /** What keeps changes to something that the rule reads from being seen. */
  get problem(): Problem | undefined {
    const [problem] = [...this.#watches.values()].flatMap(({ cache }) => cache.status.current.problem ?? []);
    const message = 'So a change to what the rule reads there counts only at the next pass over existing objects.';
    return problem && { ...problem, message: `${problem.message} ${message}` };
  }

  forget(uid: string): void {
    this.#dependencies.forget(uid);
  }

  /** Await it before the read, so that no change can fall between that and the start of the watch. */
  async note(uid: string, type: ResourceType, namespace: string, name?: string, selector?: string): Promise<void> {
    if (!supports(type, 'list', 'watch')) return;
    this.#dependencies.add(uid, type, namespace, name, selector);
    const key = resourceName(type);
    const watch = this.#watches.get(key) ?? this.#watch(type);
    this.#watches.set(key, watch);
    await watch.loading;
  }

  noteEntry(uid: string, name: string): void {
    this.#dependencies.add(uid, GLOBAL_CONTEXT_ENTRIES, '', name);
  }

  #settings(): string {
    const { storedConfig, lastKnown } = this.parts.installation;
    const exceptions = COMPONENTS.map((component) => lastKnown?.exceptionNamespace(component, 'policies.kyverno.io'));
    const classic = lastKnown?.exceptionNamespace('background-controller', 'kyverno.io');
    return JSON.stringify([storedConfig?.data, exceptions, classic]);
  }

  #watch(type: ResourceType): { readonly cache: ObjectCache; readonly loading: Promise<void> } {
    const { cache, observed } = this.parts.watches.acquire(type, 'metadata', this.signal);
    const namespace = type.namespaced ? identityOf(this.ruleRevision().policy).namespace : '';
    observed.on(
      namespace,
      ({ object, old, origin }) => {
        if (origin?.backgroundRules.includes(ruleKey(this.ruleRevision().backgroundRule))) return;
        const readers = [object, old ?? object].flatMap((version) => [...this.#dependencies.readersOf(type, version)]);
        // A change to a trigger itself is an event.
        this.#gather(
          readers.filter((uid) => uid !== object.uid),
          origin ? origin.depth + 1 : 0,
        );
      },
      this.signal,
    );
    const isSettled = (): boolean => cache.isSynced || cache.status.current.problem !== undefined;
    return { cache, loading: until(isSettled, cache.status.changed, this.signal) };
  }

  #gather(uids: readonly string[], depth: number): void {
    const isFirst = this.#gathered.size === 0;
    for (const uid of uids) this.#gathered.set(uid, Math.min(depth, this.#gathered.get(uid) ?? depth));
    if (!isFirst || uids.length === 0) return;
    this.parts.cluster.clock.after(GATHER_MS + GATHER_MS_A_TRIGGER * this.#gathered.size, () => {
      const gathered = [...this.#gathered];
      this.#gathered.clear();
      if (!this.signal.aborted) for (const [uid, least] of gathered) this.listener.changedFor(uid, least);
    });
  }
}
