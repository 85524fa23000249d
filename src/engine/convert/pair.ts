import type { Catalog } from '../../kube/discovery/catalog.js';
import { qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, at, type JsonRecord } from '../../runtime/json.js';
import { resolveSelector } from '../match/selector.js';
import { generates, validates, verifiesImages } from '../policy/classic-rule.js';
import { settingsOf } from '../policy/settings.js';
import { familyOf, type PolicyBundle, policyNameOf } from '../validate/bundle.js';
import { selectorsAtAdmission } from '../validate/check.js';
import { textAt, without } from '../values/record.js';

/** Two sets of policies that are meant to decide alike. */
export interface Pair {
  /** The old ones first. */
  readonly bundles: readonly PolicyBundle[];
  readonly oldCount: number;
}

const MAX_DERIVED_TYPES = 12;
const USUAL_KINDS = ['Pod', 'Deployment', 'CronJob', 'ConfigMap', 'Service', 'Namespace'];

export const labelOf = (policy: JsonRecord): string =>
  `${textAt(policy, 'kind')} ${qualifiedName(policyNameOf(policy))}`;

/** What a policy does besides validating and mutating at admission, if anything. */
export function incomparable(policy: JsonRecord): string | undefined {
  const { rules, hasTargets, isForJson } = settingsOf(policy.spec);
  const family = familyOf(policy);
  if (family === 'Generating' || rules.some(generates)) return 'generates objects';
  if (family === 'Deleting' || family === 'Cleanup') return 'deletes objects';
  if (family === 'ImageValidating' || rules.some(verifiesImages)) return 'verifies images';
  if (hasTargets || rules.some((rule) => at(rule, 'mutate', 'targets'))) return 'mutates existing objects';
  return isForJson ? 'judges JSON documents' : undefined;
}

/** A twin starts in Audit, so failure actions are left out. */
function inAudit(each: PolicyBundle): PolicyBundle {
  const spec = without(asRecord(each.policy.spec), 'validationFailureAction', 'validationFailureActionOverrides');
  const rules = settingsOf(spec).rules.map((rule) =>
    validates(rule)
      ? { ...rule, validate: without(asRecord(rule.validate), 'failureAction', 'failureActionOverrides') }
      : rule,
  );
  const audit = familyOf(each.policy) === 'classic' ? { rules } : { validationActions: ['Audit'] };
  return { ...each, policy: { ...each.policy, spec: { ...spec, ...audit } } };
}

export const pairOf = (old: readonly PolicyBundle[], now: readonly PolicyBundle[]): Pair => ({
  bundles: [...old, ...now].map(inAudit),
  oldCount: old.length,
});

/** Differences in how two sets enforce, which no object shows. */
export function enforcementNotes(old: readonly PolicyBundle[], now: readonly PolicyBundle[]): string[] {
  const spares = ({ policy: { spec } }: PolicyBundle): boolean =>
    settingsOf(spec).rules.some(
      (rule) =>
        validates(rule) && !at(rule, 'validate', 'cel') && at(rule, 'validate', 'allowExistingViolations') !== false,
    );
  return old.some(spares) && !now.some(spares)
    ? [
        'When it enforces, the old policy lets in an update of an object that already fails it, and the new one does not.',
      ]
    : [];
}

export interface Reach {
  /** Each in the version that the cluster prefers. */
  readonly types: readonly ResourceType[];
  /** Those for which objects are derived, Pods first. */
  readonly derivedTypes: readonly ResourceType[];
  readonly gaps: readonly string[];
}

/** What either set is about. */
export function reachOf({ bundles, oldCount }: Pair, catalog: Catalog): Reach {
  const gaps = new Set<string>();
  const sides = [bundles.slice(0, oldCount), bundles.slice(oldCount)].map((side) => {
    const selected = side
      .flatMap(({ policy }) => selectorsAtAdmission(policy))
      .map((selector) => resolveSelector(selector, catalog));
    for (const { text, targets = [] } of selected) {
      if (targets.length === 0) gaps.add(`The type ${text} is not known, so it was not tried.`);
      if (targets.some(({ subresource }) => subresource))
        gaps.add(`Requests to the subresource ${text} were not tried.`);
    }
    return selected.flatMap(({ targets = [] }) =>
      targets.flatMap(({ type, subresource }) => (subresource ? [] : type)),
    );
  });
  const named = [...new Set(sides.flat())];
  const types = named.filter((type) => catalog.versionsOf(type).find((served) => named.includes(served)) === type);
  const rank = (type: ResourceType): number =>
    USUAL_KINDS.includes(type.kind)
      ? USUAL_KINDS.indexOf(type.kind)
      : sides.every((side) => side.includes(type))
        ? 20
        : 10;
  if (types.length > MAX_DERIVED_TYPES)
    gaps.add(`Objects were derived for ${MAX_DERIVED_TYPES} of ${types.length} types.`);
  return {
    types,
    derivedTypes: types.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_DERIVED_TYPES),
    gaps: [...gaps],
  };
}
