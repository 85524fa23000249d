import { writeJson } from '../../formats/json-text.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { resolveSelector } from '../match/selector.js';
import { validates, verifiesImages } from '../policy/classic-rule.js';
import { mentionsEnforce } from '../policy/failure-action.js';
import { settingsOf } from '../policy/settings.js';
import { familyOf, type PolicyBundle, policyNameOf, validatedSelectors } from '../validate/bundle.js';
import { textAt, without } from '../values/record.js';
import { backgroundRulesIn, definitionOf } from './effects.js';

/** Two sets of policies that are meant to decide alike. */
export interface Pair {
  /** The old ones first. */
  readonly bundles: readonly PolicyBundle[];
  readonly oldCount: number;
  /** The old ones with their failure actions, if those let in an update of an object that already fails. */
  readonly enforcing: readonly PolicyBundle[];
  /** Output that is not synchronised is there already by the time of an update. */
  readonly generatesOnUpdate: boolean;
}

const MAX_DERIVED_TYPES = 12;
const USUAL_KINDS = ['Pod', 'Deployment', 'CronJob', 'ConfigMap', 'Service', 'Namespace'];

export const labelOf = (policy: JsonRecord): string =>
  `${textAt(policy, 'kind')} ${qualifiedName(policyNameOf(policy))}`;

/** Why a policy cannot be compared, if it cannot. */
export function incomparable(policy: JsonRecord): string | undefined {
  const { rules, isForJson } = settingsOf(policy.spec);
  if (familyOf(policy) === 'ImageValidating' || rules.some(verifiesImages)) return 'verifies images';
  if (/\brandom\(/.test(writeJson(policy.spec))) return 'makes random values';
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
  enforcing: old.some(({ policy }) => mentionsEnforce(asRecord(policy.spec))) ? old : [],
  generatesOnUpdate: old
    .flatMap(({ policy }) => backgroundRulesIn(policy))
    .every(({ generates, synchronizes, actsOnCreate }) => !generates || synchronizes || !actsOnCreate),
});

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
      .flatMap(
        ({ policy }) => definitionOf(policy)?.rules.flatMap(({ selectors }) => selectors) ?? validatedSelectors(policy),
      )
      .map((selector) => resolveSelector(selector, catalog));
    for (const { text, targets = [] } of selected) {
      if (targets.length === 0) gaps.add(`The type ${text} is not known, so it was not tried.`);
      if (targets.some(({ subresource }) => subresource && subresource !== 'ephemeralcontainers'))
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
