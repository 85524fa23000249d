import { specDigestOf } from '../../../engine/policy/policy.js';
import { groupBy } from '../../../runtime/group-by.js';
import { aboutPolicy, faultId } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { listOf, showPolicy, subjectsOf } from '../wording.js';

export function checkSlowedRules(inspection: Inspection): void {
  const { evaluator, policyCache } = inspection.controllers;
  for (const [uid, slowed] of groupBy(evaluator.slowedRules, ({ policyUid }) => policyUid)) {
    const policy = policyCache.policies.get(uid)?.definition;
    const current = slowed.filter(({ specDigest }) => policy && specDigest === specDigestOf(policy.spec));
    if (!policy || current.length === 0) continue;
    const rules = [...new Set(current.flatMap(({ rule }) => rule || []))].sort();
    inspection.report({
      id: faultId('slowed', uid),
      evidence: [aboutPolicy(policy)],
      describe: (seen) => ({
        code: 'policy-too-costly',
        summary: `${subjectsOf(seen)} keeps reaching the limit on an evaluation${rules.length > 0 ? `, in ${listOf(rules)}` : ''}, so kygraph runs it less and less often.`,
        remedy: 'Make its expressions cheaper, or narrow what it matches. An edit lifts the slowing at once.',
        next: showPolicy(seen[0].subject),
      }),
    });
  }
}
