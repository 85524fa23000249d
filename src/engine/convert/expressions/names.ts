import { textOf } from '../../values/text.js';
import { type Cel, FALSE, node, UNWRITABLE } from '../cel/node.js';
import { cannot } from '../refusal.js';
import type { Origin } from '../source.js';
import { computed, constantOf, isConstant, type Value } from '../values/value.js';

/** What a name at the root of an expression stands for. */
export interface Entry {
  readonly value: Value;
  /** Loading it fails, and with that any expression that names it. */
  readonly error: Cel;
}

/** What a rule's expressions can see. An entry is worked out when it is first named. */
export class Names {
  constructor(
    readonly origin: Origin,
    /** The rule is also for Pod controllers, whose `spec` and `metadata` it takes from their template. */
    readonly isShifted: boolean,
    private readonly entries: ReadonlyMap<string, () => Entry> = new Map(),
  ) {}

  get(name: string): Entry | undefined {
    return this.entries.get(name)?.();
  }

  with(values: Readonly<Record<string, Value | (() => Entry)>>): Names {
    const entries = Object.entries(values).map(([name, given]): [string, () => Entry] => {
      let entry: Entry | undefined;
      return [name, () => (entry ??= typeof given === 'function' ? given() : { value: given, error: FALSE })];
    });
    return new Names(this.origin, this.isShifted, new Map([...this.entries, ...entries]));
  }
}

/** An object that exists only as its fields. */
export function recordValue(construct: string, fields: (key: string) => Value | undefined): Value {
  return {
    ...computed(node('source', construct, [], UNWRITABLE), { kind: 'object', isFilled: true }),
    fields: (key) =>
      (isConstant(key) ? fields(textOf(constantOf(key))) : undefined) ??
      cannot(`${construct}.${isConstant(key) ? textOf(constantOf(key)) : '…'}`, 'CEL policies are not given this.'),
  };
}
