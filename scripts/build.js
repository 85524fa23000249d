import { execFile } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { buildConsole } from './build-console.js';

rmSync('dist', { recursive: true, force: true });
// `npm run typecheck` checks the types, so that building need not.
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const server = promisify(execFile)(process.execPath, [tsc, '--noCheck']);
server.child.stdout.pipe(process.stdout);
await Promise.all([server, buildConsole()]);
chmodSync('dist/cli/main.js', 0o755);
