import { type Command, Option } from 'commander';
import { listOption } from '../flags.js';
import type { CompareFlags } from '../migration/compare.js';
import type { ConvertFlags } from '../migration/convert.js';
import type { SelectionFlags } from '../migration/selection.js';
import { type AddClientCommand, addCommand } from './client-command.js';
import { namespaceOption, outputOption } from './client-flags.js';

export function addMigrate(program: Command, add: AddClientCommand): void {
  const migrate = addCommand(program, {
    usage: 'migrate',
    description: 'move from classic policies to the CEL kinds',
    examples: [
      'migrate status',
      'migrate convert cpol/require-team --audit',
      'migrate compare cpol/require-team require-team.yaml',
    ],
  });
  const selection = (): Option[] => [
    listOption('-f, --filename <path>', 'policies in a file, a folder, or - for stdin. No cluster is used'),
    new Option('--with-cluster', 'with -f, use the CRDs and the objects of the cluster'),
    namespaceOption(),
  ];
  add<SelectionFlags>(migrate, {
    usage: 'status [policies...]',
    description: 'how far has each classic policy and exception come? Exits with 3 if a twin differs',
    examples: ['migrate status', 'migrate status cpol/require-team', 'migrate status -f policies/'],
    options: [...selection(), outputOption()],
    run: async (session, words, flags) =>
      (await import('../migration/status.js')).migrationStatus(session, words, flags),
  });
  add<ConvertFlags>(migrate, {
    usage: 'convert [policies...]',
    description: 'write classic policies and their exceptions in the CEL kinds. Exits with 3 if one needs a person',
    examples: ['migrate convert cpol/require-team --audit', 'migrate convert -f policies/ --output-dir cel/'],
    options: [
      ...selection(),
      new Option('--audit', 'validating twins only audit, as the first step of a cut-over'),
      new Option('--output-dir <folder>', 'write a file for each policy there'),
      new Option('--overwrite', 'replace files there that have other content'),
      outputOption(['yaml', 'json']),
    ],
    run: async (session, words, flags) =>
      (await import('../migration/convert.js')).migrationConvert(session, words, flags),
  });
  add<CompareFlags>(migrate, {
    usage: 'compare <old> <new>',
    description: 'do these decide alike? Each is a file, a folder or a policy in the cluster. Exits with 3 if not',
    examples: [
      'migrate compare cpol/require-team require-team.yaml',
      'migrate compare old/ new/ --offline -f samples/',
    ],
    options: [
      listOption('-f, --filename <path>', 'manifests to try as well: a file, a folder, or - for stdin'),
      new Option('--offline', 'use no cluster'),
      namespaceOption(),
      outputOption(),
    ],
    run: async (session, words, flags) => (await import('../migration/compare.js')).compare(session, words, flags),
  });
}
