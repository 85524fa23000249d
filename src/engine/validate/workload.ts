import { identityOf, labelsOf } from '../../kube/object.js';
import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';

/** What people deploy: the object itself, or the controller that made it. */
export interface Workload {
  readonly kind: string;
  readonly name: string;
}

/** It goes by owner references and by how Deployments and CronJobs name what they make, so it takes no read. */
export function workloadOf(object: JsonRecord): Workload {
  const owner = asRecords(at(object, 'metadata', 'ownerReferences')).find(({ controller }) => controller === true);
  if (!owner) return { kind: textAt(object, 'kind'), name: identityOf(object).name };
  const [kind, name] = [textAt(owner, 'kind'), textAt(owner, 'name')];
  const suffix = `-${textAt(labelsOf(object), 'pod-template-hash')}`;
  if (kind === 'ReplicaSet' && name.endsWith(suffix))
    return { kind: 'Deployment', name: name.slice(0, -suffix.length) };
  // A CronJob adds the scheduled time, in minutes since the epoch.
  const scheduled = kind === 'Job' ? /^(.+)-[23]\d{7}$/.exec(name)?.[1] : undefined;
  return scheduled ? { kind: 'CronJob', name: scheduled } : { kind, name };
}
