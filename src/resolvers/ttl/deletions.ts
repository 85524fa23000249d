import { hasTtlLabel, NEVER, readExpiry } from '../../controllers/ttl/expiry.js';
import { readReference, type ResourceReference } from '../../controllers/update-request/update-request.js';
import { deletesOnSchedule } from '../../engine/policy/policy.js';
import { settingsOf } from '../../engine/policy/settings.js';
import type { EngineReader } from '../../engine/reader.js';
import { referenceTo } from '../../engine/trigger.js';
import { textAt } from '../../engine/values/record.js';
import { nextRun } from '../../engine/values/schedule.js';
import { timeOf } from '../../formats/time-text.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import { asRecords, at } from '../../runtime/json.js';
import { readerForCaller } from '../common/caller-reader.js';
import type { Context } from '../common/context.js';
import { hasCode } from '../common/errors.js';
import { catalogOf, readAsCaller, type TypedObject } from '../common/object-input.js';
import { visibilityOf } from '../common/visibility.js';
import { isControllerSynced } from '../manager/control-loops.js';
import { originOf } from '../object-story/origin.js';
import { reasonOf } from '../policy-cache/match-results.js';
import { Matcher } from '../policy-cache/matcher.js';
import { inPolicyOrder, policyExtents, scopeOf } from '../policy-cache/policies.js';

/** One thing that will delete an object, or may. */
export interface Deletion {
  readonly cause: 'TTL_LABEL' | 'DELETING_POLICY' | 'CLEANUP_POLICY' | 'OWNER' | 'NAMESPACE' | 'TRIGGER';
  /** The policy, or the object that it goes with. */
  readonly by: ResourceReference | undefined;
  /** Undefined if nothing is scheduled, as for an owner that nothing will delete. */
  readonly at: number | undefined;
  readonly isCertain: boolean;
  readonly message: string;
}

export interface Deletions {
  /** Soonest first. */
  readonly deletions: readonly Deletion[];
  /** Why there may be more. */
  readonly gaps: readonly string[];
}

/** A Pod, its Job, its CronJob, and what made that. */
const MAX_DEPTH = 5;
const MAX_OWNERS = 5;

const nameOf = ({ kind, namespace = '', name = '' }: ResourceReference): string =>
  `${kind ?? ''} ${qualifiedName({ namespace, name })}`;
const soonestFirst = (a: Deletion, b: Deletion): number => (a.at ?? NEVER) - (b.at ?? NEVER);

/** Follows an object's owners, trigger and namespace, with the caller's own rights. */
class DeletionSearch {
  readonly gaps = new Set<string>();
  readonly #matcher: Matcher;
  /** By uid. */
  readonly #known = new Map<string, readonly Deletion[]>();

  constructor(
    private readonly context: Context,
    private readonly reader: EngineReader,
  ) {
    this.#matcher = new Matcher(context, reader);
  }

  async of(subject: TypedObject, depth = 0): Promise<readonly Deletion[]> {
    const { uid } = identityOf(subject.object);
    if (this.#known.has(uid)) return this.#known.get(uid) ?? [];
    this.#known.set(uid, []);
    const own = [...this.#byLabel(subject), ...(await this.#byPolicies(subject))];
    if (depth === MAX_DEPTH) this.gaps.add('Its owners have more owners, which were not followed.');
    const all = [...own, ...(depth < MAX_DEPTH ? await this.#withOthers(subject, depth + 1) : [])].sort(soonestFirst);
    this.#known.set(uid, all);
    return all;
  }

  #byLabel({ type, object }: TypedObject): Deletion[] {
    const { dueAt = NEVER, ttl = '' } = hasTtlLabel(object) ? readExpiry(object, type, this.reader.now()) : {};
    const message = `Its TTL label, ${ttl}, is due at ${timeOf(dueAt === NEVER ? 0 : dueAt)}.`;
    return dueAt === NEVER ? [] : [{ cause: 'TTL_LABEL', by: undefined, at: dueAt, isCertain: true, message }];
  }

  async #byPolicies({ type, object }: TypedObject): Promise<Deletion[]> {
    const { viewer, service } = this.context;
    const all = [...service.controllers.policyCache.policies.values()].filter(({ definition }) =>
      deletesOnSchedule(definition.policyKind),
    );
    const question = { type, object, subresource: '', operation: 'CREATE', unknowns: [] };
    const found: Deletion[] = [];
    const policies = (await viewer.visible(all, scopeOf)).toSorted(inPolicyOrder);
    const matches = await this.#matcher.each(policies, ({ definition }) => this.#matcher.match(definition, question));
    for (const [index, { definition }] of policies.entries()) {
      const [match] = matches[index] ?? [];
      const { apiVersion, policyKind, namespace, name, uid, spec, lastRunAt, revision } = definition;
      const next = nextRun(settingsOf(spec).schedule, lastRunAt ?? revision.created.time);
      if (!match || match.verdict.result === 'unmatched' || next.kind === 'invalid') continue;
      const by = readReference({ apiVersion, kind: policyKind.kind, namespace, name, uid });
      const at = next.kind === 'at' ? next.at : this.reader.now();
      const doubt = reasonOf(match.verdict);
      const message =
        `${nameOf(by)} ${doubt ? 'may select' : 'selects'} it, and runs next at ${timeOf(at)}. ${doubt ?? ''}`.trim();
      found.push({
        cause: policyKind.family === 'Cleanup' ? 'CLEANUP_POLICY' : 'DELETING_POLICY',
        by,
        at,
        isCertain: !doubt,
        message,
      });
    }
    return found;
  }

  /** The first thing that will delete another object, if any. */
  async #fateOf(reference: ResourceReference, depth: number): Promise<Deletion | undefined> {
    const type = catalogOf(this.context).findKind(reference.apiVersion ?? '', reference.kind ?? '');
    const { namespace, name = '' } = reference;
    const object = await (type &&
      readAsCaller(this.context, type, { namespace, name }).catch((error: unknown) => {
        if (!hasCode(error, 'FORBIDDEN') && !hasCode(error, 'BAD_USER_INPUT')) throw error;
      }));
    if (!type || !object)
      return void this.gaps.add(`${nameOf(reference)} is missing or hidden, so what will delete that is not known.`);
    if (at(object, 'metadata', 'deletionTimestamp'))
      return {
        cause: 'OWNER',
        by: undefined,
        at: this.reader.now(),
        isCertain: true,
        message: 'It is being deleted now.',
      };
    return (await this.of({ type, object }, depth)).find(
      (deletion) => deletion.at !== undefined && deletion.cause !== 'NAMESPACE',
    );
  }

  async #withOthers(subject: TypedObject, depth: number): Promise<Deletion[]> {
    const { object } = subject;
    const { namespace } = identityOf(object);
    const catalog = catalogOf(this.context);
    const along = async (
      cause: Deletion['cause'],
      by: ResourceReference,
      lead: string,
      isCertain = true,
    ): Promise<Deletion> => {
      const fate = await this.#fateOf(by, depth);
      const message = `${lead} ${nameOf(by)}.${fate ? ` As for that: ${fate.message}` : ''}`;
      return { cause, by, at: fate?.at, isCertain: isCertain && (fate?.isCertain ?? true), message };
    };
    const found: Deletion[] = [];
    const owners = asRecords(at(object, 'metadata', 'ownerReferences'));
    for (const owner of owners.slice(0, MAX_OWNERS)) {
      const isLocal = catalog.findKind(textAt(owner, 'apiVersion'), textAt(owner, 'kind'))?.namespaced ?? true;
      const by = readReference({ ...owner, namespace: isLocal ? namespace : '' });
      const lead =
        owners.length > 1 ? 'It goes with the last of its owners, of which one is' : 'It goes with its owner,';
      found.push(await along('OWNER', by, lead, owners.length === 1));
    }
    const origin = await originOf(this.context, subject);
    if (origin?.synchronized && origin.trigger?.name)
      found.push(await along('TRIGGER', origin.trigger, 'It is synchronised, and goes with its trigger,'));
    if (namespace) {
      const holder = await along(
        'NAMESPACE',
        readReference(referenceTo({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } })),
        'It goes with',
      );
      if (holder.at !== undefined) found.push(holder);
    }
    return found;
  }
}

/** Everything that will delete an object: a TTL label, a deleting or cleanup policy, its owner, its trigger, its namespace. */
export async function deletionsOf(context: Context, subject: TypedObject): Promise<Deletions> {
  const { controllers } = context.service;
  const search = new DeletionSearch(context, (await readerForCaller(context)).reader);
  const deletions = await search.of(subject);
  const extents = policyExtents(controllers, { namespaces: ['', identityOf(subject.object).namespace] }).filter(
    ({ type }) => /(deleting|cleanup)policies$/.test(type.resource),
  );
  if ((await visibilityOf(context.viewer, extents)) !== 'FULL')
    search.gaps.add('Deleting and cleanup policies that you may not list are hidden.');
  if (!isControllerSynced(controllers, 'POLICY_CACHE'))
    search.gaps.add('The policy cache is not current, so a deleting or cleanup policy may be missed.');
  return { deletions, gaps: [...search.gaps] };
}
