import type { RuleRef } from '../../engine/policy/background-rule.js';
import { POLICY_KINDS, type PolicyDefinition, type PolicyKind } from '../../engine/policy/policy.js';
import { StatusCell } from '../../kube/cache/cache-status.js';
import { type Identity, qualifiedName } from '../../kube/object.js';
import { untilAborted } from '../../runtime/abort.js';
import type { Clock } from '../../runtime/clock.js';
import type { Loop } from '../manager/loop.js';
import type { LoopName } from '../writing/write-gate.js';

const FAMILIES = { generate: 'classic', mutate: 'classic', 'cel-generate': 'Generating', 'cel-mutate': 'Mutating' };

export function policyOfRule({ requestType, policyKey }: RuleRef): Omit<Identity, 'uid'> & { kind: PolicyKind } {
  const [name = '', namespace = ''] = policyKey.split('/').reverse();
  // Each family lists its cluster-wide kind first.
  const kind = POLICY_KINDS.filter(({ family }) => family === FAMILIES[requestType])[namespace ? 1 : 0];
  if (!kind) throw new Error(`no kind of policy files ${requestType} requests`);
  return { kind, namespace, name };
}

const nameOf = (kind: PolicyKind, policy: Omit<Identity, 'uid'>): string => `${kind.resource}/${qualifiedName(policy)}`;

export const triggerLoopId = (policy: PolicyDefinition): string => `trigger/${nameOf(policy.policyKind, policy)}`;

/** The loop whose stop holds a background rule's writes, even once its policy is gone. */
export function loopNameOf(backgroundRule: RuleRef): LoopName {
  const policy = policyOfRule(backgroundRule);
  return { id: `trigger/${nameOf(policy.kind, policy)}`, controller: 'TRIGGER' };
}

/** One policy's triggers. The work itself is done by the writer alone, so on other replicas this is idle. */
export class TriggerLoop implements Loop {
  readonly controller = 'TRIGGER';
  readonly role = 'child';
  readonly id: string;
  readonly name: string;
  readonly status: StatusCell;
  readonly policyUid: string;
  readonly policyKind: PolicyKind;
  readonly namespace: string;

  constructor(policy: PolicyDefinition, clock: Clock) {
    this.id = triggerLoopId(policy);
    this.name = nameOf(policy.policyKind, policy);
    this.status = new StatusCell(clock);
    this.policyUid = policy.uid;
    this.policyKind = policy.policyKind;
    this.namespace = policy.namespace;
  }

  run(signal: AbortSignal): Promise<void> {
    return untilAborted(signal);
  }
}
