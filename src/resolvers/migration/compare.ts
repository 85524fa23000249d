import { asScanned } from '../../controllers/results/batches.js';
import type { PolicySet } from '../../controllers/results/policy-set.js';
import { Comparison, type ComparisonReport, reportOf } from '../../engine/compare/comparison.js';
import { PolicyError } from '../../engine/plan/plan.js';
import type { EngineReader } from '../../engine/reader.js';
import { type PolicyBundle, policyNameOf } from '../../engine/validate/bundle.js';
import { bundleAll, placeInCluster } from '../../engine/validate/drafts.js';
import { supports } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';
import type { Context } from '../common/context.js';
import type { Maybe } from '../common/filter.js';
import { sortedUnique } from '../common/indexed-objects.js';
import {
  badInput,
  catalogOf,
  type ObjectInput,
  quoted,
  readManifest,
  readObject,
  type TypedObject,
} from '../common/object-input.js';
import { messageFor } from '../common/problem-message.js';
import { defaultsOf } from '../policy-cache/policy-matches.js';
import { admissionPolicySet, readerWith, scopeOfPolicy } from '../results/caller-policies.js';
import { CallerScan, SCAN_MS } from '../results/caller-scan.js';
import { readDrafts } from '../results/drafts.js';

export interface PolicySource {
  readonly manifests?: Maybe<readonly unknown[]>;
  readonly stored?: Maybe<ObjectInput>;
}

export interface ComparisonQuestion {
  readonly old: PolicySource;
  readonly new: PolicySource;
  readonly objects?: Maybe<readonly unknown[]>;
  readonly namespace?: Maybe<string>;
}

const MAX_GIVEN = 1000;

/** One side's policies, with its own exceptions and bindings, and those in the cluster that the caller may list. */
async function readSide(
  context: Context,
  set: PolicySet,
  { manifests, stored }: PolicySource,
  namespace: Maybe<string>,
): Promise<PolicyBundle[]> {
  if (!manifests === !stored) throw badInput('Each side needs either manifests or a stored policy.');
  const found = stored && (await readObject(context, { namespace, ...stored }));
  if (stored && !found)
    throw badInput(`${quoted(`${stored.type}/${stored.name}`)} is not found, or you may not see it.`);
  const drafts = await readDrafts(context, found ? [found.object] : (manifests ?? []), namespace);
  const replaced = new Set(drafts.map(placeInCluster));
  const attached = (await context.viewer.visible(set.attached, scopeOfPolicy)).filter(
    (object) => !replaced.has(placeInCluster(object)),
  );
  return bundleAll([...attached, ...drafts]);
}

/** Compares two sides on derived objects, on `given`, and on those in the cluster. It throws `PolicyError` if they cannot be compared. */
export async function compareSides(
  context: Context,
  { set, reader }: { readonly set: PolicySet; readonly reader: EngineReader },
  [old, now]: readonly [readonly PolicyBundle[], readonly PolicyBundle[]],
  given: readonly TypedObject[] = [],
): Promise<ComparisonReport> {
  const { evaluator } = context.service.controllers;
  const scan = new CallerScan(context, reader, context.closed());
  const comparison = new Comparison(old, now, catalogOf(context), {
    objects: (job) => evaluator.run('compareObjects', job, reader, scan.options),
    derived: (job) => evaluator.run('compareDerived', job, reader, scan.options),
  });
  const homes = sortedUnique([...old, ...now].map(({ policy }) => policyNameOf(policy).namespace));
  const stored = comparison.reach.types.filter(
    (type) => supports(type, 'list') && (type.namespaced || homes.includes('')),
  );
  await scan.run(
    stored.map((type) => [type, homes.includes('') ? undefined : homes] as const),
    (type, texts) => comparison.try('CLUSTER', type, asScanned(texts)),
    async () => {
      await comparison.derive();
      for (const [type, own] of groupBy(given, (each) => each.type))
        await comparison.try(
          'GIVEN',
          type,
          own.map(({ object }) => object),
        );
    },
  );
  for (const problem of [...scan.gaps, ...(set.health.problem ? [set.health.problem] : [])])
    comparison.addGap(await messageFor(context, problem));
  return reportOf(comparison);
}

export async function comparePolicies(context: Context, input: ComparisonQuestion): Promise<ComparisonReport> {
  if ((input.objects?.length ?? 0) > MAX_GIVEN) throw badInput(`Give at most ${MAX_GIVEN} objects.`);
  const set = await admissionPolicySet(context);
  const old = await readSide(context, set, input.old, input.namespace);
  const now = await readSide(context, set, input.new, input.namespace);
  const reader = await readerWith(context, set, SCAN_MS);
  const given = await Promise.all(
    (input.objects ?? []).map(async (manifest) => {
      const subject = readManifest(context, manifest, input.namespace);
      return { type: subject.type, object: (await defaultsOf(reader, subject)).object };
    }),
  );
  try {
    return await compareSides(context, { set, reader }, [old, now], given);
  } catch (error) {
    throw error instanceof PolicyError ? badInput(error.message) : error;
  }
}
