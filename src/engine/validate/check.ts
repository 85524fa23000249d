import type { Catalog } from '../../kube/discovery/catalog.js';
import { hasStatus } from '../../kube/errors.js';
import { qualifiedName } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import type { Environment } from '../environment.js';
import { Budget, LimitError } from '../limits.js';
import { type Admission, matchRequestOf } from '../match/admission.js';
import type { MatchRequest } from '../match/match-request.js';
import { resolveSelector } from '../match/selector.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { policyKindNamed, type RuleDefinition, type Selector } from '../policy/policy.js';
import { readPolicy } from '../policy/read-policy.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import { textAt } from '../values/record.js';
import { familyOf, type PolicyBundle, policyNameOf, validatedSelectors } from './bundle.js';
import { Candidate } from './candidate.js';
import { mutateAtAdmission } from './mutation.js';
import { denies, type RuleResult } from './outcome.js';
import { confineValidation } from './reach.js';
import { unevaluated, validate } from './validate.js';

export interface CheckInput {
  readonly request: MatchRequest;
  readonly bundles: readonly PolicyBundle[];
  /** Whether the policies' mutations have yet to be made. */
  readonly mutates: boolean;
}

export interface CheckOutput {
  /** Each with its policy's place in `bundles`. */
  readonly results: readonly (readonly [policy: number, result: RuleResult])[];
  /** The policies whose mutations could not be worked out, and why. */
  readonly unmutated: readonly (readonly [policy: number, reason: string])[];
  /** Kyverno's filters or webhook selectors leave the object out. */
  readonly isUnheard: boolean;
}

/** What the policies decide about a request at admission: first the mutations, and then the validations. */
export async function checkObject(
  { request: asked, bundles, mutates }: CheckInput,
  reader: EngineReader,
): Promise<CheckOutput> {
  const environmentOf = ({ policy, exceptions }: PolicyBundle): Environment => {
    const policyNamespace = policyNameOf(policy).namespace;
    const source = { ...reader, exceptions: () => Promise.resolve(exceptions) };
    return { reader: confineValidation(source, policyNamespace), policyNamespace, budget: new Budget() };
  };
  const isHeard = await new Candidate(asked, reader).isHeard({ reader, policyNamespace: '', budget: new Budget() });
  const consulted = [...bundles.entries()].filter(
    ([, { policy }]) => familyOf(policy) === 'admission' || (isHeard && settingsOf(policy.spec).admission),
  );

  let request = asked;
  const unmutated: [number, string][] = [];
  for (const [index, bundle] of mutates ? consulted : []) {
    await reader.pause?.();
    try {
      request = { ...request, object: await mutateAtAdmission(environmentOf(bundle), bundle.policy, request) };
    } catch (error) {
      if (!(error instanceof PolicyError || error instanceof UnsupportedError || hasStatus(error, 404))) throw error;
      unmutated.push([index, error.message]);
    }
  }

  const candidate = new Candidate(request, reader);
  const results: [number, RuleResult][] = [];
  for (const [index, bundle] of consulted) {
    await reader.pause?.();
    const found = await validate(environmentOf(bundle), bundle, candidate).catch((error: unknown) => {
      if (!(error instanceof LimitError || error instanceof UnsupportedError)) throw error;
      return [{ ...unevaluated(error.message), enforced: true }];
    });
    for (const result of found) results.push([index, result]);
  }
  return { results, unmutated, isUnheard: !isHeard };
}

/** Whether admission lets the object in, going by the results alone. Undefined if that cannot be told. */
export function isAccepted(results: readonly RuleResult[], hasUnknownMutations: boolean): boolean | undefined {
  const enforced = results.filter((result) => result.enforced);
  if (hasUnknownMutations && enforced.length > 0) return undefined;
  if (enforced.some(denies)) return false;
  return enforced.some(({ outcome }) => outcome === 'UNKNOWN') ? undefined : true;
}

export const unmutatedNote = (policy: JsonRecord, reason: string): string =>
  `The mutations of ${qualifiedName(policyNameOf(policy))} are not counted: ${reason}.`;

/** A manifest is judged as it is written, with its defaults, and its variables are filled in as Kyverno would. */
export function requestToCheck(admission: Admission): MatchRequest {
  const request = matchRequestOf(admission);
  return { ...request, unknowns: request.unknowns?.filter((part) => part !== 'nestedVariables') };
}

/** What a policy's mutating and validating rules name. */
export const selectorsAtAdmission = memoized((policy: JsonRecord): readonly Selector[] => {
  const kind = policyKindNamed(textAt(policy, 'kind'));
  if (!kind) return validatedSelectors(policy);
  const acts = ({ types }: RuleDefinition): boolean => types.some((type) => type !== 'GENERATE' && type !== 'DELETE');
  return readPolicy(kind, policy).rules.flatMap((rule) => (acts(rule) ? rule.selectors : []));
});

const typesAtAdmission = memoized((catalog: Catalog) =>
  memoized(
    (policy: JsonRecord) =>
      new Set(
        selectorsAtAdmission(policy)
          .flatMap((selector) => resolveSelector(selector, catalog).targets ?? [])
          .map(({ type }) => resourceName(type)),
      ),
  ),
);

/** Whether a policy may mutate or validate objects of a type, in any version. */
export const concerns = (policy: JsonRecord, type: ResourceType, catalog: Catalog): boolean =>
  typesAtAdmission(catalog)(policy).has(resourceName(type));
