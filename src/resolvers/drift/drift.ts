import { hash } from 'node:crypto';
import { type Drift, driftKey, type DriftReading, type DriftState } from '../../controllers/drift/drift.js';
import { termMatcher } from '../../formats/search-terms.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { qualifiedName } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName } from '../../kube/resource-type.js';
import { memoized } from '../../runtime/memoized.js';
import { type Page, type PageArgs, paginateArray } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import { checkTerms, type Maybe, oneOf } from '../common/filter.js';
import { hideSecret, hideValues } from '../common/hidden-values.js';
import { visibilityOf } from '../common/visibility.js';
import { seesRequests } from '../update-request/requests.js';

export interface DriftFilter {
  readonly states?: Maybe<readonly DriftState[]>;
  readonly policyNames?: Maybe<readonly string[]>;
  readonly namespaces?: Maybe<readonly string[]>;
  readonly ids?: Maybe<readonly string[]>;
  readonly search?: Maybe<readonly string[]>;
  readonly includeUncertain?: Maybe<boolean>;
}

export interface IdentifiedDrift extends Drift {
  readonly id: string;
  readonly key: string;
}

export interface DriftPage extends Page<IdentifiedDrift> {
  readonly uncertainCount: number;
  readonly problems: readonly Problem[];
  readonly checkedAt: number;
}

const FORMAT = { list: 'drift', shape: { key: '' } };
/** Long enough for a client to turn the pages of one reading. */
const PAGING_MS = 30_000;

/** In the order in which they are listed. */
export const identified = memoized(({ items }: DriftReading): readonly IdentifiedDrift[] =>
  items
    .map((drift) => {
      const key = driftKey(drift);
      return { ...drift, key, id: `drift-${hash('sha256', key, 'base64url').slice(0, 22)}` };
    })
    .sort((a, b) => compareText(a.key, b.key)),
);

/** What a rule would write, and why it fails, can come from its policy and from anything that the policy reads. */
export async function redacted(context: Context, drift: IdentifiedDrift): Promise<IdentifiedDrift> {
  const { viewer } = context;
  const { policy, trigger, scope, cause } = drift;
  const seesPolicy = !policy || (await viewer.sees({ type: policy.policyKind, namespace: policy.namespace }));
  const policyNamespace = trigger?.kind === 'Namespace' && !trigger.namespace ? trigger.name : trigger?.namespace;
  const seesTrigger =
    viewer.unrestricted ||
    (Boolean(policyNamespace) && policyNamespace === scope.namespace) ||
    (trigger?.scope !== undefined && (await viewer.sees(trigger.scope)));
  const seesCause = !policy || (seesPolicy && (policy.namespace !== '' || (await seesRequests(context))));
  const changes = resourceName(scope.type) === 'secrets' ? drift.changes.map(hideSecret) : drift.changes;
  return {
    ...drift,
    trigger: seesTrigger ? trigger : undefined,
    changes: seesPolicy && seesTrigger ? changes : changes.map(hideValues),
    cause: seesCause ? cause : cause && 'The cause is shown to those who may list update requests and the policy.',
  };
}

export async function listDrift(
  context: Context,
  { filter, ...args }: PageArgs & { filter?: Maybe<DriftFilter> },
): Promise<DriftPage> {
  const { viewer, service } = context;
  const { cluster, drift, policyCache } = service.controllers;
  if (!cluster.discovery.catalog || policyCache.status.current.state === 'LOADING')
    throw codedError('NOT_SYNCED', 'The policies have not been read yet.');
  const [isState, isPolicy, isIn] = [oneOf(filter?.states), oneOf(filter?.policyNames), oneOf(filter?.namespaces)];
  const reading = await drift.read({ withOrphans: isState('ORPHANED'), maxAgeMs: args.after ? PAGING_MS : undefined });
  const matching = identified(reading).filter(
    ({ state, policy, policyName, scope }) =>
      isState(state) &&
      isIn(scope.namespace) &&
      (isPolicy(policyName) || (policy !== undefined && isPolicy(qualifiedName(policy)))),
  );
  const [isId, isFound] = [oneOf(filter?.ids), termMatcher(checkTerms(filter?.search))];
  const found = matching.filter(
    ({ id, resource: { kind = '', namespace = '', name = '' }, policyName }) =>
      isId(id) && [kind, qualifiedName({ namespace, name }), policyName].some(isFound),
  );
  const visible = await viewer.visible(found, ({ scope }) => scope);
  const listed = visible.filter(({ isUncertain }) => !isUncertain || filter?.includeUncertain);

  // A gap in a namespaced policy concerns only its namespace.
  const relevant = reading.gaps.filter(
    ({ policy }) =>
      !policy ||
      ((isPolicy(policy.name) || isPolicy(qualifiedName(policy))) && (!policy.namespace || isIn(policy.namespace))),
  );
  const gaps = await viewer.visible(relevant, ({ policy }) =>
    policy?.namespace ? { type: policy.policyKind, namespace: policy.namespace } : undefined,
  );
  const unsearched: Problem = {
    code: 'SERVICE_FORBIDDEN',
    message: `kygraph may not list ${reading.unsearchedCount} types, so orphans of those were not looked for.`,
  };
  const extent = { type: { group: '*', resource: '*' }, namespaced: true };
  const page = paginateArray(args, listed, {
    format: FORMAT,
    positionOf: ({ key }) => ({ key }),
    synced: gaps.length === 0 && cluster.discovery.status.current.state === 'SYNCED',
    visibility: () => visibilityOf(viewer, [extent]),
  });
  return {
    ...page,
    nodes: await Promise.all(page.nodes.map((node) => redacted(context, node))),
    uncertainCount: visible.filter(({ isUncertain }) => isUncertain).length,
    problems: [
      ...gaps.map(({ problem }) => problem),
      ...(reading.unsearchedCount > 0 && isState('ORPHANED') ? [unsearched] : []),
    ],
    checkedAt: reading.takenAt,
  };
}
