import { Counter, Gauge, Registry } from 'prom-client';
import type { Controllers } from '../controllers/manager/controllers.js';
import { resourceName, type ResourceType } from '../kube/resource-type.js';
import { addResultMetrics } from './result-metrics.js';

/** Short-lived namespaces are what TTL labels are for, so only this many get series of their own. */
const MAX_NAMESPACES = 500;
const OTHER = '_other';
const TYPE_LABELS = ['resource_group', 'resource_version', 'resource_resource'];
/** Groups that every cluster with Kyverno may have. The name of any other can tell who its tenants are. */
const COMMON_GROUP = /^[^.]*$|(^|\.)(k8s|kyverno|wgpolicyk8s|openreports)\.io$/;

/** The metrics whose labels name types and namespaces. For `anyone`, namespaces and custom types count as `_other`. */
export function typeMetrics(
  controllers: Controllers,
  reader: 'anyone' | 'authorised',
  lifetime: AbortSignal,
): Registry {
  const registry = new Registry();
  const registers = [registry];
  const isNamed = ({ group }: Pick<ResourceType, 'group'>): boolean =>
    reader === 'authorised' || COMMON_GROUP.test(group);
  const labelsOf = (type: ResourceType): Record<string, string> => {
    const values = isNamed(type) ? [type.group, type.version, type.resource] : [];
    return Object.fromEntries(TYPE_LABELS.map((label, index) => [label, values[index] ?? OTHER]));
  };

  new Gauge({
    name: 'kyverno_ttl_controller_info',
    help: 'One for each resource that has a TTL loop.',
    labelNames: TYPE_LABELS,
    registers,
    collect() {
      this.reset();
      for (const { loop } of controllers.ttl.loops) this.inc(labelsOf(loop.type));
    },
  });

  const counter = (name: string, help: string): Counter =>
    new Counter({ name, help, labelNames: [...TYPE_LABELS, 'resource_namespace'], registers });
  const deleted = counter('kyverno_ttl_controller_deletedobjects_total', 'Expired objects that this replica deleted.');
  const failed = counter('kyverno_ttl_controller_errors_total', 'Failed attempts to delete an expired object.');
  const namespaces = new Set(['']);
  controllers.deleter?.attempted.on(({ expiry: { type, namespace }, succeeded }) => {
    if (reader === 'authorised' && namespaces.size <= MAX_NAMESPACES) namespaces.add(namespace);
    (succeeded ? deleted : failed).inc({
      ...labelsOf(type),
      resource_namespace: namespaces.has(namespace) ? namespace : OTHER,
    });
  }, lifetime);

  const relists = new Counter({
    name: 'kygraph_relists_total',
    help: 'Lists made because a watch could not resume.',
    labelNames: ['resource'],
    registers,
  });
  controllers.cluster.relisted.on((type) => {
    relists.inc({ resource: isNamed(type) ? resourceName(type) : OTHER });
  }, lifetime);
  addResultMetrics(controllers, registry, reader === 'authorised');
  return registry;
}
