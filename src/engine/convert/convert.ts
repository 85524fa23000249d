import { writeJson } from '../../formats/json-text.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asArray, asRecord, at, type JsonRecord } from '../../runtime/json.js';
import { isBuiltIn } from '../convergence/built-in-defaults.js';
import { type Schema, schemaOf } from '../convergence/open-api.js';
import { Budget } from '../limits.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { generates, mutates, validates, verifiesImages } from '../policy/classic-rule.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import { familyOf, policyNameOf } from '../validate/bundle.js';
import {
  type Conversion,
  type ConvertInput,
  isClassicException,
  policiesExceptedBy,
  type RefusedPart,
} from './conversion.js';
import { type RuleUnit, unitsOf } from './match/selection.js';
import { cannot, Refusal, requireOnly } from './refusal.js';
import { deletingTwin } from './rules/cleanup.js';
import { convertException } from './rules/exception.js';
import { generatingRule, generatingTwins } from './rules/generate.js';
import { groupMutations, mutateExistingTwin, mutatingTwin, selectMutation } from './rules/mutate.js';
import { CEL_API_VERSION, type Twin, twinMetadata, twinName } from './rules/twin.js';
import { validatingTwins } from './rules/validate.js';
import type { KnownTypes, Origin } from './source.js';

const SPEC_FIELDS =
  `rules applyRules admission background emitWarning failurePolicy generateExisting mutateExistingOnPolicyUpdate
  schemaValidation useServerSideApply validationFailureAction validationFailureActionOverrides webhookConfiguration
  webhookTimeoutSeconds`.split(/\s+/);
const RULE_FIELDS =
  'name match exclude context preconditions celPreconditions validate mutate generate skipBackgroundRequests'.split(
    ' ',
  );

/** Collects what is refused, so that one run names every rule that needs a person. */
class Attempts {
  readonly refusals: RefusedPart[] = [];
  readonly #budget = new Budget();

  run<T>(rule: string, work: () => T): T | undefined {
    try {
      return this.#budget.run(work);
    } catch (error) {
      if (error instanceof Refusal) this.refusals.push({ rule, construct: error.construct, reason: error.message });
      else if (error instanceof PolicyError)
        this.refusals.push({ rule, construct: 'the rule', reason: `It cannot be converted: ${error.message}.` });
      else throw error;
      return undefined;
    }
  }
}

function twinsOfRules(origin: Origin, isInAudit: boolean, attempts: Attempts): Twin[] {
  const units = attempts.run('', () => {
    requireOnly(origin.spec, SPEC_FIELDS, 'spec.');
    const { stopsAtFirstRule, rules } = settingsOf(origin.spec);
    if (rules.length === 0) cannot('spec.rules', 'There are none.');
    if (stopsAtFirstRule && rules.length > 1)
      cannot('applyRules: One', 'CEL policies do not know whether another has applied.');
    return unitsOf(origin);
  });
  const sound = (units ?? []).filter(({ name, rule }) =>
    attempts.run(name, () => {
      if (verifiesImages(rule))
        cannot('verifyImages', 'Write an ImageValidatingPolicy, and try it with real signatures.');
      requireOnly(rule, RULE_FIELDS);
      return (
        [validates, mutates, generates].filter((test) => test(rule)).length === 1 ||
        cannot('the rule', 'It needs one of validate, mutate and generate.')
      );
    }),
  );
  const each = <T>(test: (rule: JsonRecord) => boolean, convert: (unit: RuleUnit) => T | T[]): T[] =>
    sound.filter(({ rule }) => test(rule)).flatMap((unit) => attempts.run(unit.name, () => convert(unit)) ?? []);
  const hasTargets = (rule: JsonRecord): boolean => asArray(at(rule, 'mutate', 'targets')).length > 0;
  const atAdmission = each(
    (rule) => mutates(rule) && !hasTargets(rule),
    (unit) => selectMutation(origin, unit),
  );
  const generating = each(generates, (unit) => generatingRule(origin, unit));
  return [
    ...each(validates, (unit) => validatingTwins(origin, unit, isInAudit)),
    ...groupMutations(atAdmission).map((group) =>
      mutatingTwin(origin, group, ({ name }, work) => attempts.run(name, work)),
    ),
    ...each(hasTargets, (unit) => mutateExistingTwin(origin, unit)),
    ...(attempts.run('', () => generatingTwins(origin, generating)) ?? []),
  ];
}

/** A twin has its policy's name, and its rule's too if there are several of its kind. */
function manifestsOf({ policy, namespace }: Origin, twins: readonly Twin[]): Map<Twin, JsonRecord> {
  const manifests = twins.map((twin): [Twin, JsonRecord] => {
    const isOnly = twins.every((other) => other.kind !== twin.kind || other.units[0] === twin.units[0]);
    const { name: own } = identityOf(policy);
    const rule = isOnly ? '' : (twin.units[0]?.name ?? '');
    const name = twinName(rule.startsWith(own) && rule !== own ? '' : own, rule, twin.suffix ?? '');
    return [
      twin,
      {
        apiVersion: CEL_API_VERSION,
        kind: (namespace ? 'Namespaced' : '') + twin.kind,
        metadata: twinMetadata(policy, name),
        spec: twin.spec,
      },
    ];
  });
  return new Map(manifests);
}

/** What is in the output for the sake of a classic rule's quirks, by a piece of its text. */
const QUIRKS = {
  '.*\\\\Q':
    'As in the classic rule, a * or ? in a value of the object is a wildcard. The expressions with \\Q do that.',
  'isQuantity(': 'As in the classic rule, texts that read as quantities or durations are compared as such.',
  'variables.failedBefore':
    'As in the classic rule, an update is let in if the object already failed. Remove failedBefore to deny it.',
};

/** The schemas of the custom types that the objects name. */
async function knownTypesOf(objects: readonly JsonRecord[], reader: EngineReader): Promise<KnownTypes> {
  const words = new Set(writeJson(objects.map(({ spec }) => spec)).match(/\w+/g));
  const schemas = new Map<ResourceType, Schema>();
  for (const type of reader.catalog.types.filter(
    (each) => !isBuiltIn(each) && (words.has(each.kind) || words.has(each.resource)),
  )) {
    const schema = await schemaOf(reader, type).catch((error: unknown) => {
      if (!(error instanceof UnsupportedError)) throw error;
    });
    if (schema) schemas.set(type, schema);
  }
  return { catalog: reader.catalog, schemas };
}

function conversionOf(
  object: JsonRecord,
  manifests: readonly JsonRecord[],
  { refusals }: Attempts,
  notes: Iterable<string>,
): Conversion {
  const { kind, namespace, name } = policyNameOf(object);
  const isWhole = refusals.length === 0;
  return { kind, namespace, name, manifests: isWhole ? manifests : [], refusals, notes: isWhole ? [...notes] : [] };
}

/** One conversion for each object, in their order. An exception needs the policies that it names among them. */
export async function convertAll({ objects, isInAudit }: ConvertInput, reader: EngineReader): Promise<Conversion[]> {
  const types = await knownTypesOf(objects, reader);
  const policies = objects
    .filter((object) => !isClassicException(object))
    .map((policy) => {
      const origin = {
        ...types,
        policy,
        spec: asRecord(policy.spec),
        namespace: identityOf(policy).namespace,
        notes: new Set<string>(),
      };
      const attempts = new Attempts();
      const twins =
        familyOf(policy) === 'Cleanup'
          ? [attempts.run('', () => deletingTwin(origin)) ?? []].flat()
          : twinsOfRules(origin, isInAudit, attempts);
      const manifests = manifestsOf(origin, twins);
      for (const [piece, note] of Object.entries(QUIRKS))
        if (writeJson(twins.map(({ spec }) => spec)).includes(piece)) origin.notes.add(note);
      return { origin, manifests, conversion: conversionOf(policy, [...manifests.values()], attempts, origin.notes) };
    });
  return objects.map((object) => {
    const own = policies.find(({ origin }) => origin.policy === object);
    if (own) return own.conversion;
    const [attempts, notes] = [new Attempts(), new Set<string>()];
    const manifests = policiesExceptedBy(object).flatMap(
      (wanted) =>
        attempts.run('', () => {
          const policy = policies.find(
            ({ origin }) =>
              familyOf(origin.policy) === 'classic' && qualifiedName(identityOf(origin.policy)) === wanted,
          );
          if (!policy)
            return cannot(`policyName ${wanted}`, 'That policy is not here, so the names of its twins are not known.');
          if (policy.conversion.refusals.length > 0)
            cannot(`policyName ${wanted}`, 'That policy needs a person first.');
          return convertException({ ...policy.origin, notes }, object, policy.manifests);
        }) ?? [],
    );
    if (manifests.length === 0) notes.add('It covers no rule on any request, so it needs no twin.');
    return conversionOf(object, manifests, attempts, notes);
  });
}
