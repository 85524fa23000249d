import { readFileSync } from 'node:fs';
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

/** A user's file as UTF-8 or, as Windows PowerShell writes it, UTF-16. A byte order mark is dropped. */
export function decodeText(bytes: Buffer, path: string): string {
  const mark = bytes.subarray(0, 2).toString('hex');
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    const lines = bytes.toString().split('\n');
    throw new SetupError(`${path}:${lines.findIndex((line) => line.includes('\ufffd')) + 1}: the text is not UTF-8`);
  }
}
