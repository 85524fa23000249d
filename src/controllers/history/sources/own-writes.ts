import { generateLabel } from '../../../engine/plan/ownership.js';
import { splitPolicyKey } from '../../../engine/plan/request.js';
import { identityOf, resourceVersionOf } from '../../../kube/object.js';
import type { RequestProcessor } from '../../update-request/processor.js';
import type { SourceContext } from '../context.js';
import { KYGRAPH, objectKey, subjectOf } from '../subjects.js';

const VERBS = {
  create: ['GENERATED', 'Generated'],
  update: ['CHANGED', 'Changed'],
  delete: ['DELETED', 'Deleted in sync'],
} as const;

/** What kygraph itself writes for update requests. */
export function recordOwnWrites({ cluster, journal, lifetime }: SourceContext, processor: RequestProcessor): void {
  processor.wrote.on(({ write, answer, policyKey }) => {
    const version = resourceVersionOf(answer);
    if (write.action === 'update' && version === resourceVersionOf(write.before)) return;
    const identity = identityOf(write.action === 'create' ? answer : write.before);
    const [[type, verb], { name: policy }] = [VERBS[write.action], splitPolicyKey(policyKey)];
    const rule = generateLabel(write.action === 'delete' ? write.before : answer, 'rule-name');
    const summary = `${verb} ${write.action === 'delete' ? 'with' : 'by'} ${policy}${rule ? `, rule ${rule}` : ''}.`;
    const key = objectKey(type, identity.uid, version);
    journal.record({
      ...subjectOf(write.type, identity),
      key,
      at: cluster.clock.now(),
      type,
      policy,
      actor: KYGRAPH,
      inferred: false,
      summary,
    });
  }, lifetime);
}
