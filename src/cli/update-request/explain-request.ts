import { writeJson } from '../../formats/json-text.js';
import { SetupError } from '../../runtime/errors.js';
import * as ops from '../api/operations.generated.js';
import { EXIT, type Exit } from '../exit.js';
import { inNamespace, referenceName } from '../output/names.js';
import type { Printer } from '../output/printer.js';
import { count, toned, word } from '../output/text.js';
import { moment } from '../output/time.js';
import type { Session } from '../session.js';
import { requestState } from './list.js';

type Request = NonNullable<ops.RequestDetailsQuery['updateRequest']>;

const TRIGGERS_SHOWN = 5;

const placed = (reference: ops.CliReferenceFragment): string =>
  inNamespace(referenceName(reference), reference.namespace);

function describeTriggers({ triggers }: Request, wide: boolean): string | undefined {
  const shown = triggers?.nodes.slice(0, wide ? undefined : TRIGGERS_SHOWN) ?? [];
  const more = (triggers?.totalCount ?? 0) - shown.length;
  return shown.map(({ resource }) => placed(resource)).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function describePlan(out: Printer, { writes, problems, notes }: NonNullable<Request['plan']>): void {
  out.lines(['', toned('strong', `Processing it now would make ${count(writes.length, 'write')}`)]);
  for (const { action, resource, subresource, changes } of writes) {
    out.paragraph(`${word(action)} ${subresource ? `${subresource} of ` : ''}${placed(resource)}`, true);
    for (const { path, before, after } of out.wide ? changes : []) {
      const change = before === null ? writeJson(after) : `${writeJson(before)} -> ${writeJson(after)}`;
      out.line(`      ${path}: ${change}`);
    }
  }
  for (const { message } of problems) out.paragraph(toned('warn', message), true);
  for (const note of notes) out.paragraph(note, true);
}

export async function explainRequest(session: Session, name: string): Promise<Exit> {
  const api = await session.connect(['UPDATE_REQUEST']);
  const { updateRequest: request } = await api.ask(ops.RequestDetailsDocument, { name }, 'FORBIDDEN');
  if (!request) throw new SetupError(`update request ${name} is not found, or you may not see it`);
  await session.answer(request, () => {
    const { out } = session;
    const { cause, deletesDownstream, plan } = request;
    out.facts({
      Request: request.name,
      Policy: `${request.policyKey} (${word(request.type)})`,
      State: requestState(request),
      Retries: String(request.retryCount),
      Created: moment(request.createdAt),
      Deleted: request.deletedAt && moment(request.deletedAt),
      Triggers: describeTriggers(request, out.wide),
      Message: request.message,
      Cause: `${word(cause.type)}. ${cause.explanation}`,
      Remedy: cause.remedy,
      Problem: request.problem?.message,
      Warning: deletesDownstream ? toned('bad', 'Processing it deletes what it generated.') : undefined,
    });
    if (plan) describePlan(out, plan);
    else if (!request.deletedAt) session.note('You may not see its plan.');
    if (!out.wide && plan?.writes.some(({ changes }) => changes.length > 0)) session.note('-o wide shows each field.');
  });
  return EXIT.ok;
}
