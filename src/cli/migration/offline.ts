import { type ComparisonReport, reportOf } from '../../engine/compare/comparison.js';
import { compareWithin } from '../../engine/compare/offline.js';
import { metadataFault } from '../../engine/convergence/manifest.js';
import { type Conversion, isClassicObject, withoutClashes } from '../../engine/convert/conversion.js';
import { convertAll } from '../../engine/convert/convert.js';
import { migrationsOf } from '../../engine/convert/migration.js';
import { PolicyError } from '../../engine/plan/plan.js';
import { bundleAll } from '../../engine/validate/drafts.js';
import { OfflineCluster } from '../../engine/validate/offline.js';
import { SetupError } from '../../runtime/errors.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Manifest } from '../../sandbox/manifests.js';
import * as ops from '../api/operations.generated.js';
import { readPolicyFiles } from '../results/offline.js';
import type { Session } from '../session.js';

/** Compares the policies in two paths, in this process. Their other objects and `manifests` are what rules may read. */
export async function compareOffline(
  session: Session,
  paths: readonly string[],
  manifests: readonly Manifest[],
): Promise<ComparisonReport> {
  const sides = [];
  for (const path of paths) sides.push(await readPolicyFiles(session, [path]));
  const [old = [], now = []] = sides.map(({ drafts }) => bundleAll(drafts));
  const given = manifests.map(({ object, origin }) => {
    const fault = metadataFault(object);
    if (fault) throw new SetupError(`${origin}: ${fault}`);
    return object;
  });
  const cluster = new OfflineCluster(
    [...sides.flatMap(({ context }) => context), ...given],
    [],
    session.flags.namespace ?? 'default',
  );
  try {
    return reportOf(await compareWithin(cluster, old, now, given));
  } catch (error) {
    throw error instanceof PolicyError ? new SetupError(error.message) : error;
  }
}

/** The policies in some paths, and the classic ones converted. The other objects there give CRDs, and are what rules may read. */
async function convertFiles(
  session: Session,
  paths: readonly string[],
  isInAudit: boolean,
): Promise<{ conversions: Map<JsonRecord, Conversion>; drafts: JsonRecord[]; cluster: OfflineCluster }> {
  const { drafts, context } = await readPolicyFiles(session, paths);
  const cluster = new OfflineCluster(context, [], session.flags.namespace ?? 'default');
  const objects = drafts.filter(isClassicObject);
  const results = await convertAll({ objects, isInAudit }, cluster.reader);
  return {
    conversions: withoutClashes(new Map(objects.map((object, index) => [object, results[index] as Conversion]))),
    drafts,
    cluster,
  };
}

/** As the API has them, with null for what is empty. */
const placed = <T extends { namespace: string }>(named: T): Omit<T, 'namespace'> & { namespace: string | null } => ({
  ...named,
  namespace: named.namespace || null,
});
const refusalsOf = ({ refusals }: Pick<Conversion, 'refusals'>): ops.CliRefusalFragment[] =>
  refusals.map((refusal) => ({ ...refusal, rule: refusal.rule || null }));

export async function convertOffline(
  session: Session,
  paths: readonly string[],
  isInAudit: boolean,
): Promise<NonNullable<ops.ConvertPoliciesQuery['convertPolicies']>> {
  const { conversions } = await convertFiles(session, paths, isInAudit);
  const items = Array.from(conversions.values(), (each) => ({
    ...placed(each),
    manifests: [...each.manifests],
    refusals: refusalsOf(each),
    notes: [...each.notes],
  }));
  return { items, gaps: [] };
}

export async function migrationsOffline(
  session: Session,
  paths: readonly string[],
): Promise<NonNullable<ops.MigrationsQuery['migrations']>> {
  const { conversions, drafts, cluster } = await convertFiles(session, paths, false);
  const all = await migrationsOf(conversions, drafts, async (old, now) =>
    reportOf(await compareWithin(cluster, old, now, [])),
  );
  const items = all.map((each) => ({
    ...placed(each),
    refusals: refusalsOf(each),
    notes: [...each.notes],
    twins: each.twins.map(placed),
    steps: [...each.steps],
  }));
  return { items, gaps: [] };
}
