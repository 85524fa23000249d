import { annotationsOf, identityOf } from '../../kube/object.js';
import { asRecord, asRecords, at, type JsonRecord } from '../../runtime/json.js';
import type { ComparisonReport } from '../compare/comparison.js';
import { PolicyError } from '../plan/plan.js';
import { mentionsEnforce } from '../policy/failure-action.js';
import { CONVERTED_FROM } from '../policy/read-policy.js';
import { settingsOf } from '../policy/settings.js';
import { familyOf, type PolicyBundle, type PolicyName, policyNameOf } from '../validate/bundle.js';
import { textAt } from '../values/record.js';
import { textOf } from '../values/text.js';
import { type Conversion, isClassicException } from './conversion.js';
import { exceptionsNaming, policiesNamedBy, sidesOf, twinsAmong } from './twins.js';

export const MIGRATION_STATES = [
  'CONVERTIBLE',
  'NEEDS_PERSON',
  'TWIN_AGREES',
  'TWIN_DIFFERS',
  'TWIN_UNPROVEN',
] as const;
export type MigrationState = (typeof MIGRATION_STATES)[number];

/** In the order in which they are taken. */
export const MIGRATION_STEPS = ['ADD_TWIN', 'ADD_EXCEPTIONS', 'COMPARE', 'ENFORCE', 'KEEP_OUTPUT', 'REMOVE'] as const;

export interface MigrationStep {
  readonly step: (typeof MIGRATION_STEPS)[number];
  readonly done: boolean;
  /** What to do, if it is not done. */
  readonly advice: string;
}

/** How far one classic policy or exception has come. */
export interface Migration extends Omit<Conversion, 'manifests'> {
  readonly state: MigrationState;
  readonly twins: readonly Omit<PolicyName, 'key'>[];
  /** Of a policy that has twins, unless they cannot be compared. */
  readonly comparison: ComparisonReport | null;
  /** Only those that it needs. */
  readonly steps: readonly MigrationStep[];
}

/** Throws `PolicyError` if the two cannot be compared. */
export type Compare = (old: readonly PolicyBundle[], now: readonly PolicyBundle[]) => Promise<ComparisonReport>;

const STATES = { AGREE: 'TWIN_AGREES', DIFFER: 'TWIN_DIFFERS', UNKNOWN: 'TWIN_UNPROVEN' } as const;

const namesOf = (objects: readonly JsonRecord[]): string => objects.map((object) => identityOf(object).name).join(', ');
const isDenying = ({ spec }: JsonRecord): boolean => {
  const { validationActions } = settingsOf(spec);
  return validationActions.length === 0 || validationActions.includes('Deny');
};

/** Kyverno has said that its webhook acts on it, or it is from a file, or it has no webhook. */
function isInEffect(twin: JsonRecord): boolean {
  const conditions = asRecords(at(twin, 'status', 'conditionStatus', 'conditions'));
  const hasWebhook =
    at(twin, 'metadata', 'uid') !== undefined &&
    /(Validating|Mutating)Policy$/.test(textAt(twin, 'kind')) &&
    settingsOf(twin.spec).admission;
  return !hasWebhook || conditions.some(({ type, status }) => type === 'WebhookConfigured' && status === 'True');
}

function addTwin({ manifests, refusals }: Conversion, twins: readonly JsonRecord[]): MigrationStep {
  const isConverted = twins.every((twin) => annotationsOf(twin)[CONVERTED_FROM]);
  const absent = isConverted
    ? manifests.filter((wanted) => !twins.some((twin) => policyNameOf(twin).key === policyNameOf(wanted).key))
    : [];
  const waiting = twins.filter((twin) => !isInEffect(twin));
  let advice = '';
  if (twins.length === 0 && refusals.length > 0)
    advice = 'Write its twin by hand, under the same name, and apply that in Audit.';
  else if (absent.length > 0) advice = `Convert it with --audit, and apply ${namesOf(absent)}.`;
  else if (waiting.length > 0) advice = `Wait until Kyverno has set up its webhook for ${namesOf(waiting)}.`;
  return { step: 'ADD_TWIN', done: advice === '', advice };
}

const stepOf = (step: MigrationStep['step'], done: boolean, advice: string): MigrationStep => ({
  step,
  done,
  advice: done ? '' : advice,
});

function enforce(classic: JsonRecord, { manifests }: Conversion, twins: readonly JsonRecord[]): MigrationStep[] {
  if (!mentionsEnforce(asRecord(classic.spec))) return [];
  const validating = twins.filter((twin) => familyOf(twin) === 'Validating');
  const auditing = new Set(
    manifests.filter((manifest) => !isDenying(manifest)).map((manifest) => policyNameOf(manifest).key),
  );
  const behind = validating.filter((twin) => !isDenying(twin) && !auditing.has(policyNameOf(twin).key));
  return [
    stepOf(
      'ENFORCE',
      validating.length > 0 && behind.length === 0,
      `Set validationActions to [Deny] in ${namesOf(behind) || 'its twin'}.`,
    ),
  ];
}

function keepOutput({ spec }: JsonRecord): MigrationStep[] {
  const synchronised = settingsOf(spec).rules.filter((rule) => at(rule, 'generate', 'synchronize') === true);
  const deleting = synchronised
    .filter((rule) => at(rule, 'generate', 'orphanDownstreamOnPolicyDelete') !== true)
    .map(({ name }) => textOf(name));
  const advice = `Set generate.orphanDownstreamOnPolicyDelete to true in its rule ${deleting.join(', ')}, or its output is deleted with it.`;
  return synchronised.length > 0 ? [stepOf('KEEP_OUTPUT', deleting.length === 0, advice)] : [];
}

async function ofPolicy(
  classic: JsonRecord,
  conversion: Conversion,
  objects: readonly JsonRecord[],
  isUnmatched: (exception: JsonRecord) => boolean,
  compare: Compare,
): Promise<Progress> {
  const twins = twinsAmong(classic, objects);
  let comparison: ComparisonReport | null = null;
  let doubt = 'Its twin is compared once it is there.';
  try {
    if (twins.length > 0) comparison = await compare(...sidesOf(classic, objects));
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    doubt = `${error.message} Read the two side by side.`;
  }
  if (comparison?.agreement === 'DIFFER')
    doubt = 'They differ. Mend the twin, or convert the policy again if it has changed.';
  if (comparison?.agreement === 'UNKNOWN')
    doubt = `No difference was found. Judge for yourself what was not tried: ${comparison.gaps.join(' ')}`;
  const exceptions = exceptionsNaming(classic, objects);
  const unmatched = exceptions.filter(isUnmatched);
  const steps = [
    addTwin(conversion, twins),
    ...(exceptions.length > 0
      ? [stepOf('ADD_EXCEPTIONS', unmatched.length === 0, `Apply twins of the exceptions ${namesOf(unmatched)}.`)]
      : []),
    stepOf('COMPARE', comparison?.agreement === 'AGREE', doubt),
    ...enforce(classic, conversion, twins),
    ...keepOutput(classic),
    stepOf('REMOVE', false, 'Delete it, once the steps before are done.'),
  ];
  return { twins, comparison, steps, twinState: STATES[comparison?.agreement ?? 'UNKNOWN'] };
}

interface Progress extends Pick<Migration, 'comparison' | 'steps'> {
  readonly twins: readonly JsonRecord[];
  readonly twinState: MigrationState;
}

/** An exception is compared as a part of the policies that it names. */
function ofException(
  exception: JsonRecord,
  conversion: Conversion,
  objects: readonly JsonRecord[],
  policies: ReadonlyMap<JsonRecord, Progress>,
): Progress {
  const twins = twinsAmong(exception, objects);
  const named = policiesNamedBy(exception, objects);
  const states = named.map((policy) => policies.get(policy)?.twinState);
  const isAgreed = states.length > 0 && states.every((state) => state === 'TWIN_AGREES');
  const advice =
    named.length > 0 ? `Delete it after ${namesOf(named)}.` : 'Delete it. No policy that it names is here.';
  return {
    twins,
    comparison: null,
    steps: [...(named.length > 0 ? [addTwin(conversion, twins)] : []), stepOf('REMOVE', false, advice)],
    twinState: isAgreed ? 'TWIN_AGREES' : states.includes('TWIN_DIFFERS') ? 'TWIN_DIFFERS' : 'TWIN_UNPROVEN',
  };
}

export const stateWithoutTwin = ({ refusals }: Pick<Conversion, 'refusals'>): MigrationState =>
  refusals.length > 0 ? 'NEEDS_PERSON' : 'CONVERTIBLE';

/** `conversions` has the classic objects to report on. `objects` are all the policies and exceptions, of any kind. */
export async function migrationsOf(
  conversions: ReadonlyMap<JsonRecord, Conversion>,
  objects: readonly JsonRecord[],
  compare: Compare,
): Promise<Migration[]> {
  const isUnmatched = (exception: JsonRecord): boolean => {
    const conversion = conversions.get(exception);
    return conversion
      ? !addTwin(conversion, twinsAmong(exception, objects)).done
      : twinsAmong(exception, objects).length === 0;
  };
  const policies = new Map<JsonRecord, Progress>();
  for (const [classic, conversion] of conversions)
    if (!isClassicException(classic))
      policies.set(classic, await ofPolicy(classic, conversion, objects, isUnmatched, compare));
  return Array.from(conversions, ([classic, conversion]) => {
    const { twins, twinState, ...progress } =
      policies.get(classic) ?? ofException(classic, conversion, objects, policies);
    const { kind, namespace, name, refusals, notes } = conversion;
    const state = twins.length > 0 ? twinState : stateWithoutTwin(conversion);
    const named = twins
      .map(policyNameOf)
      .map((twin) => ({ kind: twin.kind, namespace: twin.namespace, name: twin.name }));
    return { kind, namespace, name, state, refusals, notes, twins: named, ...progress };
  });
}
