#!/usr/bin/env node
import { SetupError } from '../kube/errors.js';
import { createProgram } from './program.js';
import { interruption } from './signals.js';

// A reader that goes away, as `head` does, must not take the service with it.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const interrupted = interruption();
try {
  await createProgram(interrupted).parseAsync();
} catch (error) {
  if (!interrupted.aborted) {
    if (!(error instanceof SetupError)) throw error;
    process.stderr.write(`kygraph: ${error.message}\n`);
    process.exitCode = 1;
  }
}
// A credential plugin that hangs would otherwise keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
