import { given } from '../api/api.js';
import { notFound, type ObjectName, parseObjects } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { answerEach } from '../commands/answers.js';
import type { Exit } from '../exit.js';
import { placedName } from '../output/names.js';
import type { Printer } from '../output/printer.js';
import { state, toned, word } from '../output/text.js';
import { moment } from '../output/time.js';
import type { Session } from '../session.js';
import { expiryState } from './list.js';

export function describeExpiry(out: Printer, answer: ops.CliExplanationFragment): void {
  out.facts({
    Object: placedName(answer.resource),
    TTL: answer.ttl === null ? 'no label' : answer.ttl || '""',
    State: answer.state && expiryState(answer.state),
    Expires: answer.expiresAt && moment(answer.expiresAt),
    UID: out.wide ? answer.resource.uid : undefined,
  });
}

export function describeReasons(session: Session, reasons: ops.CliExplanationFragment['reasons']): void {
  const { out } = session;
  for (const { code, message, remedy } of reasons) {
    out.lines(['', toned('strong', word(code))]);
    out.paragraph(message, true);
    if (remedy) out.paragraph(remedy, true);
  }
  if (reasons.some(({ code }) => code === 'NO_WRITER')) session.noteUnseenWriter();
}

export async function explainExpiry(session: Session, words: readonly string[]): Promise<Exit> {
  const objects = parseObjects(words);
  const api = await session.connect(['POLICY_CACHE']);
  const questions = objects.map((object) => ({
    ask: async () => {
      const answer = await api.ask(ops.ExplainExpiryDocument, { object: { ...object, namespace: api.namespace } });
      if (!answer.explainExpiry) throw notFound(object, api);
      return answer.explainExpiry;
    },
  }));
  return answerEach(session, questions, (answer) => {
    describeExpiry(session.out, answer);
    describeReasons(session, answer.reasons);
  });
}

export async function explainLabel(session: Session, value: string, words: readonly string[]): Promise<Exit> {
  const objects: (ObjectName | undefined)[] = words.length > 0 ? parseObjects(words) : [undefined];
  const api = await session.connect([]);
  const questions = objects.map((object) => ({
    ask: async () => {
      const input = { value, object: object && { ...object, namespace: api.namespace } };
      const { previewTtl } = await api.ask(ops.PreviewLabelDocument, { input });
      if (!previewTtl && object) throw notFound(object, api);
      return given(previewTtl?.label);
    },
  }));
  return answerEach(session, questions, ({ reading, meaning, resource, expiresAt, due }) => {
    session.out.facts({
      Value: value || '""',
      Reading: state(reading, { AMBIGUOUS: 'warn', INVALID: 'bad' }),
      Meaning: meaning,
      Object: resource ? placedName(resource) : reading === 'INVALID' ? undefined : 'one created now',
      Expires: expiresAt ? moment(expiresAt) : 'never',
      Warning: due ? toned('bad', 'That has passed, so this label would delete the object at once.') : undefined,
    });
  });
}
