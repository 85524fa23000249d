import { Allowance } from '../../controllers/evaluation/pool.js';
import { essentialsOf } from '../../controllers/results/essentials.js';
import { type Conversion, isClassicObject, withoutClashes } from '../../engine/convert/conversion.js';
import { type Migration, migrationsOf } from '../../engine/convert/migration.js';
import { neededToConvert } from '../../engine/convert/twins.js';
import { PolicyError } from '../../engine/plan/plan.js';
import { POLICY_KINDS } from '../../engine/policy/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import type { PolicyBundle } from '../../engine/validate/bundle.js';
import { placedDraft } from '../../engine/validate/drafts.js';
import { readJson } from '../../formats/json-text.js';
import { identityOf } from '../../kube/object.js';
import { asRecord, asRecords, asText, type JsonRecord } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import type { Maybe } from '../common/filter.js';
import { badInput, type ObjectInput, quoted, readObject } from '../common/object-input.js';
import { KYGRAPH_GROUP } from '../common/viewer.js';
import { admissionPolicySet, evaluationFailure, readerWith } from '../results/caller-policies.js';
import { CallerScan, SCAN_MS } from '../results/caller-scan.js';
import { mayTryDrafts, readDrafts } from '../results/drafts.js';
import { compareSides } from './compare.js';

export interface MigrationQuestion {
  readonly manifests?: Maybe<readonly unknown[]>;
  readonly stored?: Maybe<readonly ObjectInput[]>;
  readonly namespace?: Maybe<string>;
}

export interface Listed<T> {
  readonly items: readonly T[];
  /** Why there may be more, or why a twin or an exception may have been missed. */
  readonly gaps: readonly string[];
}

const BATCH = 20;

/** Whole, as the caches keep no annotations. */
async function listPolicyObjects(
  context: Context,
  reader: EngineReader,
): Promise<{ objects: JsonRecord[]; gaps: string[] }> {
  const wanted = [
    ...POLICY_KINDS,
    ...['kyverno.io', 'policies.kyverno.io'].map((group) => ({ group, resource: 'policyexceptions' })),
  ];
  const objects: JsonRecord[] = [];
  const scan = new CallerScan(context, reader, context.closed());
  await scan.run(
    wanted.flatMap((resource) => reader.catalog.find(resource) ?? []).map((type) => [type, undefined] as const),
    (_, texts) => Promise.resolve(void objects.push(...texts.map((text) => asRecord(readJson(text))))),
  );
  const isHidden = scan.gaps.some(({ code }) => code === 'SERVICE_FORBIDDEN');
  const others = scan.gaps.filter(({ code }) => code !== 'SERVICE_FORBIDDEN').map(({ message }) => message);
  return {
    objects,
    gaps: [
      ...(isHidden
        ? ['You may not list all policies and exceptions, so only those that you may list are counted.']
        : []),
      ...others,
    ],
  };
}

/** The classic objects that are asked about, among all the policies and exceptions that bear on them. */
async function readQuestion(
  context: Context,
  reader: EngineReader,
  { manifests, stored, namespace }: MigrationQuestion,
): Promise<{ wanted: JsonRecord[]; objects: JsonRecord[]; gaps: string[] }> {
  if (manifests && stored) throw badInput('Give manifests or stored objects, and not both.');
  if (manifests) {
    await readDrafts(context, manifests, namespace);
    const objects = asRecords(manifests).map((manifest) => placedDraft(manifest, asText(namespace) ?? 'default'));
    return { wanted: objects.filter(isClassicObject), objects, gaps: [] };
  }
  const { objects, gaps } = await listPolicyObjects(context, reader);
  const named: JsonRecord[] = [];
  for (const input of stored ?? []) {
    const [found, label] = [await readObject(context, { namespace, ...input }), quoted(`${input.type}/${input.name}`)];
    const object = found && objects.find((each) => identityOf(each).uid === identityOf(found.object).uid);
    if (found && !isClassicObject(found.object))
      throw badInput(`${label} is no classic policy, cleanup policy or exception.`);
    if (!object) throw badInput(`${label} is not found, or you may not see it.`);
    if (!(await mayTryDrafts(context, identityOf(object).namespace)))
      throw codedError('FORBIDDEN', `To convert ${label}, you need evaluate on drafts.${KYGRAPH_GROUP}.`);
    named.push(object);
  }
  if (stored) return { wanted: named, objects, gaps };
  const classic = objects.filter(isClassicObject);
  const allowed = await Promise.all(classic.map((object) => mayTryDrafts(context, identityOf(object).namespace)));
  if (allowed.includes(false))
    gaps.push(`Some are left out, since you lack evaluate on drafts.${KYGRAPH_GROUP} where they are.`);
  return { wanted: classic.filter((_, index) => allowed[index]), objects, gaps };
}

/** In several jobs, so that none outlasts its turn. */
async function convertInBatches(
  context: Context,
  reader: EngineReader,
  { wanted, objects }: { wanted: JsonRecord[]; objects: JsonRecord[] },
  isInAudit: boolean,
): Promise<Map<JsonRecord, Conversion>> {
  const options = { caller: context.viewer.owner, allowance: new Allowance(SCAN_MS) };
  const conversions = new Map<JsonRecord, Conversion>();
  for (let start = 0; start < wanted.length; start += BATCH) {
    const { shown, needed } = neededToConvert(wanted.slice(start, start + BATCH), objects);
    const results = await context.service.controllers.evaluator
      .run('convert', { objects: needed, isInAudit }, reader, options)
      .catch((error: unknown) => Promise.reject(evaluationFailure(error) as Error));
    for (const [index, object] of shown.entries()) conversions.set(object, results[index] as Conversion);
  }
  return withoutClashes(conversions);
}

export async function convertPolicies(
  context: Context,
  input: MigrationQuestion,
  isInAudit: boolean,
): Promise<Listed<Conversion>> {
  const reader = await readerWith(context, await admissionPolicySet(context), SCAN_MS);
  const question = await readQuestion(context, reader, input);
  return { items: [...(await convertInBatches(context, reader, question, isInAudit)).values()], gaps: question.gaps };
}

export async function migrations(context: Context, input: MigrationQuestion): Promise<Listed<Migration>> {
  const set = await admissionPolicySet(context);
  const reader = await readerWith(context, set, SCAN_MS);
  const question = await readQuestion(context, reader, input);
  const { clock } = context.service.controllers.cluster;
  const deadline = clock.monotonic() + SCAN_MS;
  const essential = (side: readonly PolicyBundle[]): PolicyBundle[] =>
    side.map(({ policy, exceptions }) => ({
      policy: essentialsOf(policy),
      exceptions: exceptions.map(essentialsOf),
      bindings: [],
    }));
  const items = await migrationsOf(
    await convertInBatches(context, reader, question, false),
    question.objects,
    (old, now) =>
      clock.monotonic() > deadline
        ? Promise.reject(new PolicyError('Time ran out before it was compared. Ask about it by name.'))
        : compareSides(context, { set, reader }, [essential(old), essential(now)]),
  );
  return { items, gaps: question.gaps };
}
