import { z } from 'zod';
import type { Finding } from '../../controllers/findings/view.js';
import { PROBLEM_CODES } from '../../kube/problem.js';
import { codedError } from '../../resolvers/common/errors.js';
import type { Findings } from '../../resolvers/findings/answer.js';
import { asRecord } from '../../runtime/json.js';

export const FINDINGS_QUERY = `{ findings { synced visibility unchecked { code message } nodes {
  id code severity summary remedy manifest next since sinceRecorded subjectCount
  subjects { apiVersion kind namespace name uid } } } }`;

const optionalText = z
  .string()
  .nullable()
  .transform((text) => text ?? undefined);

const SUBJECT = z.object({
  apiVersion: optionalText,
  kind: optionalText,
  namespace: optionalText,
  name: optionalText,
  uid: optionalText,
});

const FINDING = z
  .object({
    id: z.string(),
    // A newer member may have codes that this version lacks.
    code: z.string().transform((code) => code as Finding['code']),
    severity: z.enum(['CRITICAL', 'WARNING', 'INFO']),
    summary: z.string(),
    remedy: z.string(),
    manifest: optionalText,
    next: optionalText,
    since: z.iso.datetime().transform(Date.parse),
    sinceRecorded: z.boolean(),
    subjectCount: z.int32(),
    subjects: z.array(SUBJECT),
  })
  .transform((finding) => ({ ...finding, isSinceRecorded: finding.sinceRecorded }));

const FINDINGS = z.object({
  synced: z.boolean(),
  visibility: z.enum(['FULL', 'PARTIAL', 'NONE']),
  unchecked: z.array(z.object({ code: z.enum(PROBLEM_CODES).catch('UNKNOWN'), message: z.string() })),
  nodes: z.array(FINDING),
});

/** A member's answer to `FINDINGS_QUERY`. */
export function findingsIn(data: unknown): Findings {
  const parsed = FINDINGS.safeParse(asRecord(data).findings);
  if (!parsed.success) throw codedError('UNAVAILABLE', "The member's findings cannot be read.");
  return parsed.data;
}
