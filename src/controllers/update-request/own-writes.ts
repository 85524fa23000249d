import { LRUCache } from 'lru-cache';
import type { Write } from '../../engine/plan/plan.js';
import { REQUEST_TYPES, type RuleRef } from '../../engine/policy/background-rule.js';
import { type Identity, identityOf, qualifiedName, resourceVersionOf } from '../../kube/object.js';
import { type GroupResource, resourceName } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { UpdateRequest } from './update-request.js';

/** The request that a write was made for. */
export interface Origin {
  /** See `ruleKey`. A request for several rules has several. */
  readonly backgroundRules: readonly string[];
  readonly depth: number;
}

export function rulesNamedBy({ type, policyKey, triggers }: UpdateRequest): RuleRef[] {
  const requestType = REQUEST_TYPES.find((name) => name === type.toLowerCase().replace('_', '-'));
  const rules = new Set(triggers.length > 0 ? triggers.map(({ rule }) => rule ?? '') : ['']);
  return requestType ? [...rules].map((rule) => ({ requestType, policyKey, rule })) : [];
}

/** Far more than can be made between a write and its watch event. */
const REMEMBERED = 20_000;

const keyOf = (type: GroupResource, object: Pick<Identity, 'namespace' | 'name'>): string =>
  `${resourceName(type)}/${qualifiedName(object)}`;

/** A watch does not say who made a change. This knows which changes were made here, by their resource versions. */
export class OwnWrites {
  readonly #made = new LRUCache<string, Origin>({ max: REMEMBERED });
  readonly #underWay = new Map<string, { count: number; readonly waiting: (() => void)[] }>();

  async track(write: Write, origin: Origin, send: () => Promise<JsonRecord>): Promise<void> {
    const identity = identityOf(write.action === 'create' ? write.object : write.before);
    const key = keyOf(write.type, identity);
    const state = this.#underWay.get(key) ?? { count: 0, waiting: [] };
    this.#underWay.set(key, state);
    state.count++;
    try {
      const answer = await send();
      if (write.action === 'delete') this.#made.set(identity.uid, origin);
      else this.#made.set(`${identityOf(answer).uid}/${resourceVersionOf(answer) ?? ''}`, origin);
    } finally {
      if (--state.count === 0) {
        this.#underWay.delete(key);
        for (const resume of state.waiting) resume();
      }
    }
  }

  /**
   * Tells who wrote this version of an object, or with no version who deleted it. An event can overtake the answer to
   * its write, so `tell` may be called later, but always in order for one object.
   */
  attribute(
    type: GroupResource,
    object: Identity,
    version: string | undefined,
    tell: (origin: Origin | undefined) => void,
  ): void {
    const answer = (): void => tell(this.#made.get(version === undefined ? object.uid : `${object.uid}/${version}`));
    const state = this.#underWay.get(keyOf(type, object));
    if (state) state.waiting.push(answer);
    else answer();
  }
}
