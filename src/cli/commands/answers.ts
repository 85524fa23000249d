import { ApiFailure } from '../api/api.js';
import { EXIT, type Exit } from '../exit.js';
import type { Session } from '../session.js';

export interface Question<T> {
  /** `file:line`, for one that comes from a manifest. */
  readonly origin?: string;
  readonly ask: () => Promise<T>;
}

/**
 * Asks about each of several targets; one that fails does not keep the rest from being answered. As with kubectl, the
 * data for one target stands alone, and that for several goes under `items`.
 */
export async function answerEach<T>(
  session: Session,
  questions: readonly Question<T>[],
  describe: (answer: T) => void,
  isComplete: (answer: T) => boolean = () => true,
): Promise<Exit> {
  const items: T[] = [];
  let failure: Exit = EXIT.ok;
  for (const { origin, ask } of questions) {
    try {
      const answer = await ask();
      if (items.push(answer) > 1 && !session.format) session.out.line();
      if (!session.format) describe(answer);
    } catch (error) {
      if (error instanceof ApiFailure && error.code !== 'BAD_USER_INPUT') throw error;
      failure = session.fail(error, origin);
    }
  }
  const data = questions.length === 1 ? items[0] : { items };
  if (data) await session.answer(data, () => undefined);
  const exit = await session.vouch(items.every(isComplete));
  return failure || exit;
}
