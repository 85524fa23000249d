import { type Outline, outlineOf, partsOf } from '../../engine/policy/outline.js';
import { listObjects } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf } from '../../kube/object.js';
import { attemptOn, problemOf } from '../../kube/problem.js';
import { resourceName } from '../../kube/resource-type.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { until } from '../../runtime/wake-up.js';
import type { Context } from '../common/context.js';
import { isControllerSynced } from '../manager/control-loops.js';
import { inPolicyOrder, policyVisibility, scopeOf } from '../policy-cache/policies.js';
import { seesRequests } from '../update-request/requests.js';

export interface InventoryItem extends Outline {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string;
}

export const INVENTORY_SUBJECTS = ['POLICIES', 'EXCEPTIONS', 'VERSION'] as const;

export interface InventoryGap {
  readonly subject: (typeof INVENTORY_SUBJECTS)[number];
  readonly message: string;
}

export interface Inventory {
  readonly kyvernoVersion: string | undefined;
  readonly policies: readonly InventoryItem[];
  readonly exceptions: readonly InventoryItem[];
  readonly gaps: readonly InventoryGap[];
}

type Note = (subject: InventoryGap['subject'], message: string) => void;

const EXCEPTION_GROUPS = ['kyverno.io', 'policies.kyverno.io'];
const INSTALLATION_MS = 5000;

async function policiesOf(context: Context, note: Note): Promise<InventoryItem[]> {
  const { controllers } = context.service;
  if (!isControllerSynced(controllers, 'POLICY_CACHE')) note('POLICIES', 'The cache of policies is not synced.');
  if ((await policyVisibility(context)) !== 'FULL') note('POLICIES', 'You may not list all policies.');
  const visible = await context.viewer.visible([...controllers.policyCache.policies.values()], scopeOf);
  return visible.toSorted(inPolicyOrder).map(({ definition }) => {
    const { policyKind, namespace, name } = definition;
    return {
      ...outlineOf(definition),
      group: policyKind.group,
      kind: policyKind.kind,
      namespace: namespace || null,
      name,
    };
  });
}

/** Listed as the caller, since kygraph keeps only those that Kyverno heeds. */
async function exceptionsOf(context: Context, group: string, note: Note): Promise<InventoryItem[]> {
  const { cluster, installation } = context.service.controllers;
  const type = cluster.discovery.catalog?.find({ group, resource: 'policyexceptions' });
  if (!cluster.discovery.catalog) note('EXCEPTIONS', "The cluster's types are not known yet.");
  if (!type) return [];
  const heeded = installation.lastKnown?.exceptionNamespace('admission-controller', group);
  const items: InventoryItem[] = [];
  const add = (object: JsonRecord): void => {
    const { namespace, name } = identityOf(object);
    const enforcement = heeded === '*' || heeded === namespace ? 'heeded' : 'ignored';
    items.push({ group, kind: type.kind, namespace, name, enforcement, parts: partsOf(asRecord(object.spec)) });
  };
  try {
    await listObjects(context.viewer.caller.client, { type }, add, context.closed());
  } catch (error) {
    const { message } = problemOf(error, attemptOn('list', type, undefined));
    note('EXCEPTIONS', hasStatus(error, 403) ? `You may not list all ${resourceName(type)}.` : message);
  }
  if (items.length === 0 || !installation.problem) return items;
  note('EXCEPTIONS', "Kyverno's installation cannot be read, and says which exceptions count.");
  return [];
}

async function versionOf(context: Context, note: Note): Promise<string | undefined> {
  const { installation } = context.service.controllers;
  const deployments = { type: { group: 'apps', resource: 'deployments' }, namespace: installation.namespace };
  const isShown = (await seesRequests(context)) || (await context.viewer.sees(deployments));
  const known = isShown && !installation.problem ? installation.lastKnown : undefined;
  if (!isShown) note('VERSION', "You may not see Kyverno's version.");
  else if (!known) note('VERSION', "Kyverno's installation cannot be read.");
  else if (known.deployments.length > 0 && !known.version) note('VERSION', "Kyverno's image has no tag.");
  // In the middle of an upgrade, its controllers differ.
  const versions = new Set(known?.deployments.flatMap(({ version }) => version ?? []));
  return [...versions].sort().join(', ') || undefined;
}

export async function takeInventory(context: Context): Promise<Inventory> {
  const { installation, cluster } = context.service.controllers;
  const patience = { clock: cluster.clock, ms: INSTALLATION_MS };
  await until(() => installation.isLoaded, installation.changed, context.closed(), patience);
  const gaps: InventoryGap[] = [];
  const note: Note = (subject, message) => void gaps.push({ subject, message });
  const [kyvernoVersion, policies, ...exceptions] = await Promise.all([
    versionOf(context, note),
    policiesOf(context, note),
    ...EXCEPTION_GROUPS.map((group) => exceptionsOf(context, group, note)),
  ]);
  return { kyvernoVersion, policies, exceptions: exceptions.flat(), gaps };
}
