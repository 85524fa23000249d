import type { StoreState } from '../../history/event.js';
import type { Place } from '../../history/reads.js';
import { codedError } from '../common/errors.js';

export const cursorOfEvent = ({ id }: StoreState, { seq, at: time }: Place): string =>
  Buffer.from(`${id}.${seq}.${time}`).toString('base64url');

export function checkNotAgedOut(seq: number, { prunedThrough, keptSince }: StoreState): void {
  if (seq >= prunedThrough) return;
  const message = `The cursor has aged out: history now begins at ${new Date(keptSince).toISOString()}. Start again without it.`;
  throw codedError('CURSOR_EXPIRED', message);
}

export const anotherStore = (): Error =>
  codedError('CURSOR_EXPIRED', 'The cursor is from another store of history. Start again without it.');

export function placeOfCursor(cursor: string, state: StoreState): Place {
  const [, id, seq, time] = /^(\w+)\.(\d{1,15})\.(-?\d{1,15})$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (id === undefined) throw codedError('BAD_USER_INPUT', '`after` is no cursor of history.');
  // A cursor from beyond the end is from before the store was restored from a backup.
  if (id !== state.id || Number(seq) > state.head) throw anotherStore();
  checkNotAgedOut(Number(seq), state);
  return { seq: Number(seq), at: Number(time) };
}
