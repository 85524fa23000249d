#!/usr/bin/env node
import { escapeLine } from '../formats/escape.js';
import { SetupError } from '../runtime/errors.js';
import { EXIT, UsageError } from './exit.js';
import { readArgv } from './grammar/argv.js';
import { complete, COMPLETE, COMPLETE_FOR_KUBECTL, completeForKubectl } from './grammar/completion.js';
import { IS_KUBECTL_COMPLETER } from './program-name.js';
import { createProgram } from './program.js';
import { interruption } from './signals.js';

// A reader that goes away, as `head` does, must not take the service with it.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const interrupted = interruption();
try {
  const program = createProgram(interrupted);
  const words = process.argv.slice(2);
  const print = (lines: string[]): void => void process.stdout.write(lines.map((line) => `${line}\n`).join(''));
  if (IS_KUBECTL_COMPLETER) words.unshift(COMPLETE_FOR_KUBECTL);
  if (words[0] === COMPLETE) print(await complete(program, words.slice(1)));
  else if (words[0] === COMPLETE_FOR_KUBECTL) print(await completeForKubectl(program, words.slice(1)));
  else await program.parseAsync(readArgv(program, words).argv, { from: 'user' });
} catch (error) {
  if (!interrupted.aborted) {
    if (!(error instanceof SetupError)) throw error;
    process.stderr.write(`kygraph: ${escapeLine(error.message)}\n`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}
// A credential plugin that hangs would otherwise keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
