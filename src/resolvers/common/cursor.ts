import { codedError } from './errors.js';

/** A place in a list, given by the fields that order it, so that a cursor works on any replica. */
export type Position = Readonly<Record<string, string | number>>;

export interface CursorFormat<P extends Position> {
  /** Keeps one list's cursor from being used on another. */
  readonly list: string;
  /** Any position: its fields' names, order and types are what count. */
  readonly shape: P;
}

export function encodeCursor<P extends Position>({ list, shape }: CursorFormat<P>, position: P): string {
  return Buffer.from(JSON.stringify([list, ...Object.keys(shape).map((field) => position[field])])).toString(
    'base64url',
  );
}

export function decodeCursor<P extends Position>(format: CursorFormat<P>, cursor: string): P {
  let parts: unknown;
  try {
    parts = JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch {
    parts = undefined;
  }
  const values: unknown[] = Array.isArray(parts) ? parts.slice(1) : [];
  const fields = Object.entries(format.shape);
  if (fields.every(([, example], index) => typeof values[index] === typeof example)) {
    const position = Object.fromEntries(fields.map(([field], index) => [field, values[index]])) as P;
    if (encodeCursor(format, position) === cursor) return position;
  }
  throw codedError('BAD_USER_INPUT', '`after` is not a cursor from this list.');
}
