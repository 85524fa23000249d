// `npm run typecheck` checks the types, so that building need not.
import { rmSync } from 'node:fs';
import { buildCommand } from './build-command.js';
import { buildConsole } from './build-console.js';

rmSync('dist', { recursive: true, force: true });
await Promise.all([buildCommand(), buildConsole()]);
