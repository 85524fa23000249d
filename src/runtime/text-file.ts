import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { errorCode, SetupError } from './errors.js';

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
};

export function readFileOrExplain(path: string, what: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const code = errorCode(error) ?? 'unknown error';
    throw new SetupError(`cannot read ${what} ${path}: ${READ_FAILURES[code] ?? code}`);
  }
}

export function readTextFile(path: string, what: string): string {
  return decodeText(readFileOrExplain(path, what), path);
}

/** A user's file, decoded as the WHATWG standard says: UTF-8, or the UTF-16 that Windows PowerShell writes. */
export function decodeText(bytes: Buffer, path: string): string {
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, '\n');
  const line = text.split('\n').findIndex((line) => line.includes('\ufffd')) + 1;
  if (line > 0 && !isUtf8(bytes)) throw new SetupError(`${path}:${line}: the text is not UTF-8`);
  return text;
}
