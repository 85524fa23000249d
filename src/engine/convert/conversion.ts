import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { familyOf, policyNameOf } from '../validate/bundle.js';
import { isPolicyObject } from '../validate/drafts.js';
import { textAt } from '../values/record.js';

export interface ConvertInput {
  /** Classic policies, cleanup policies and exceptions, each in its namespace. */
  readonly objects: readonly JsonRecord[];
  /** Validating twins only audit, whatever their rules do. */
  readonly isInAudit: boolean;
}

/** Why a policy or an exception needs a person. */
export interface RefusedPart {
  /** Empty if it is not in a rule. */
  readonly rule: string;
  readonly construct: string;
  readonly reason: string;
}

/** What becomes of a classic policy, cleanup policy or exception. */
export interface Conversion {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** None if anything is refused. */
  readonly manifests: readonly JsonRecord[];
  readonly refusals: readonly RefusedPart[];
  readonly notes: readonly string[];
}

export const isClassicException = (object: JsonRecord): boolean =>
  object.kind === 'PolicyException' && textAt(object, 'apiVersion').startsWith('kyverno.io/');

/** Whether it is of a kind that Kyverno is to stop running. */
export const isClassicObject = (object: JsonRecord): boolean =>
  isClassicException(object) || (isPolicyObject(object) && ['classic', 'Cleanup'].includes(familyOf(object) ?? ''));

/** The policies that a classic exception names, as `name` or `namespace/name`. */
export const policiesExceptedBy = (exception: JsonRecord): string[] => [
  ...new Set(asRecords(at(exception, 'spec', 'exceptions')).map((entry) => textAt(entry, 'policyName'))),
];

/** Refuses a conversion with a twin that has the name of an earlier one, which it would replace. */
export function withoutClashes(conversions: ReadonlyMap<JsonRecord, Conversion>): Map<JsonRecord, Conversion> {
  const owners = new Map<string, string>();
  const checked = Array.from(conversions, ([object, conversion]): [JsonRecord, Conversion] => {
    const refusals = conversion.manifests.map(policyNameOf).flatMap(({ key, name }) => {
      const owner = owners.get(key);
      owners.set(key, conversion.name);
      return owner === undefined
        ? []
        : { rule: '', construct: `the name ${name}`, reason: `A twin of ${owner} has it too. Rename a rule.` };
    });
    return [object, refusals.length > 0 ? { ...conversion, manifests: [], notes: [], refusals } : conversion];
  });
  return new Map(checked);
}
