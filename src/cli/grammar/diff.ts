import type { Command } from 'commander';
import { type AddClientCommand, addCommand } from './client-command.js';
import { outputOption } from './client-flags.js';

export function addDiff(program: Command, add: AddClientCommand): void {
  const diff = addCommand(program, {
    usage: 'diff',
    description: 'where do my clusters differ?',
    examples: ['diff policies --all-contexts'],
  });
  add(diff, {
    usage: 'policies',
    description: "compare policies, enforcement, exceptions and Kyverno's version. Exits with 3 if they differ",
    aliases: ['pol', 'policy'],
    needsFleet: true,
    examples: ["diff policies --contexts 'prod-*'", 'diff policies --server http://127.0.0.1:4000 -o json'],
    options: [outputOption()],
    run: async (session) => (await import('../fleet/diff.js')).diffPolicies(session),
  });
}
