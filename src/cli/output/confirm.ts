import { createInterface } from 'node:readline';
import type { Printer } from './printer.js';
import { toned } from './text.js';

/** True only for a typed yes. The end of input and Ctrl-C are a no. */
export async function confirm(printer: Printer, question: string, signal: AbortSignal): Promise<boolean> {
  printer.prompt([toned('strong', question), ' [y/N] ']);
  // The terminal keeps its own line editing, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  for await (const answer of lines) return /^y(es)?$/i.test(answer.trim());
  printer.line();
  return false;
}
