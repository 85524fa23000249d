import { typesListedBy } from '../../../engine/deletion/listed-types.js';
import { deletesOnSchedule, type PolicyDefinition } from '../../../engine/policy/policy.js';
import { settingsOf } from '../../../engine/policy/settings.js';
import type { EngineReader } from '../../../engine/reader.js';
import { nextRun } from '../../../engine/values/schedule.js';
import type { Catalog } from '../../../kube/discovery/catalog.js';
import { identityOf } from '../../../kube/object.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../../kube/resource-type.js';
import { asNumber, asTime, at, type JsonRecord } from '../../../runtime/json.js';
import type { EvaluationPool } from '../../evaluation/pool.js';
import type { Planner } from '../../update-request/planner.js';
import { accountedKey, type SourceContext } from '../context.js';
import { actorOf, objectKey, subjectOf } from '../subjects.js';
import { forTypesOf } from '../watches.js';

/** The policy's status and the deletion come by different watches, and times have whole seconds. */
const SLACK_MS = 2000;
/** Kyverno records no run in which anything failed, so such a policy stays due. */
const LONGEST_RUN_MS = 600_000;

const typesDeletedBy = (policy: PolicyDefinition, catalog: Catalog): readonly ResourceType[] =>
  deletesOnSchedule(policy.policyKind) ? typesListedBy(policy, catalog).types : [];

function isRunning({ spec, lastRunAt, revision }: PolicyDefinition, time: number): boolean {
  if (lastRunAt !== undefined && Math.abs(time - lastRunAt) <= SLACK_MS) return true;
  const next = nextRun(settingsOf(spec).schedule, Math.max(lastRunAt ?? revision.created.time, time - LONGEST_RUN_MS));
  return next.kind === 'at' && next.at <= time + SLACK_MS / 2;
}

/** When its deletion was asked for, if it lingered. */
function askedAt({ metadata }: JsonRecord): number | undefined {
  const deadline = asTime(at(metadata, 'deletionTimestamp'));
  return deadline && deadline - 1000 * (asNumber(at(metadata, 'deletionGracePeriodSeconds')) ?? 0);
}

/** Objects that go during a run of a deleting or cleanup policy that selects them. By default Kyverno emits no Event for those. */
export function recordScheduledDeletions(context: SourceContext, planner: Planner, evaluator: EvaluationPool): void {
  const { cluster, journal, watches, policyCache, accounted, lifetime } = context;

  async function selects(
    definition: PolicyDefinition,
    object: JsonRecord,
    type: ResourceType,
    catalog: Catalog,
  ): Promise<boolean> {
    const source = planner.loadedReader(catalog, { reader: cluster.reader, mayCallServices: false, signal: lifetime });
    const blind = planner.blindReader(catalog);
    const get: EngineReader['get'] = (wanted, ...rest) =>
      (resourceName(wanted) === 'namespaces' ? source : blind).get(wanted, ...rest);
    const reader = { ...blind, get, exceptions: () => Promise.resolve([]) };
    const matchRequest = { type, object, subresource: '', operation: 'CREATE' } as const;
    const [match] = await evaluator.run('match', { definition, matchRequest }, reader, { caller: 'history' });
    const verdict = match?.verdict;
    return (
      verdict !== undefined && (verdict.result !== 'unmatched' || (isSecret(type) && verdict.cause === 'CONDITION'))
    );
  }

  async function judge(object: JsonRecord, type: ResourceType, time: number): Promise<void> {
    const [{ catalog }, identity] = [cluster.discovery, identityOf(object)];
    for (const { definition } of [...policyCache.policies.values()]) {
      const { policyKind, namespace, name } = definition;
      if (!catalog || !deletesOnSchedule(policyKind) || !['', identity.namespace].includes(namespace)) continue;
      if (!isRunning(definition, time) || !(await selects(definition, object, type, catalog))) continue;
      accounted.set(accountedKey(type.kind, identity.namespace, identity.name), true);
      const summary = `Deleted during a run of ${policyKind.kind} ${name}, which selects it.`;
      const cause = { policy: name, actor: actorOf('cleanup'), inferred: true, summary };
      return journal.deduce(() => ({
        ...subjectOf(type, identity),
        ...cause,
        key: objectKey('DELETED', identity.uid),
        at: time,
        type: 'DELETED',
      }));
    }
  }

  function see(object: JsonRecord, type: ResourceType, isGone: boolean): null {
    const [now, asked] = [cluster.clock.now(), askedAt(object)];
    if (asked === undefined ? isGone : now - asked <= 2 * SLACK_MS)
      judge({ ...object, apiVersion: apiVersionOf(type), kind: type.kind }, type, now).catch((error: unknown) =>
        cluster.log.warn({ error }, 'a deletion could not be put down to a policy'),
      );
    return null;
  }
  forTypesOf(context, typesDeletedBy, (type, signal) => {
    const selection = { resource: type, version: type.version, metadataOnly: isSecret(type), onlyChanges: true };
    const listeners = {
      decode: (object: JsonRecord) => see(object, type, false),
      deleted: (object: JsonRecord) => see(object, type, true),
    };
    watches.start(`Scheduled deletions of ${resourceName(type)}`, { ...selection, ...listeners }, signal);
  });
}

/** Only a Secret's metadata is read, so a condition on more of it is taken to hold. */
const isSecret = (type: ResourceType): boolean => resourceName(type) === 'secrets';
