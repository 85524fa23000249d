import { type Command, InvalidArgumentError, Option } from 'commander';
import { HISTORY_TYPES } from '../../formats/history-types.js';
import { integer, namespaceName } from '../flags.js';
import type { HistoryFlags } from '../history/history.js';
import type { AddClientCommand } from './client-command.js';
import { outputOption } from './client-flags.js';
import { instant, manyOption, seconds } from './values.js';

/** A length of time counts back from now. */
function pastInstant(text: string): number {
  try {
    return /^\d{4}-/.test(text) ? instant(text) : Date.now() - seconds(text) * 1000;
  } catch {
    throw new InvalidArgumentError(
      'Give a length of time such as 12h, a date, or a time with its zone such as 2030-01-31T18:00:00Z.',
    );
  }
}

export function addHistory(program: Command, add: AddClientCommand): void {
  add<HistoryFlags>(program, {
    usage: 'history [object]',
    description: 'what happened, and who did it?',
    examples: [
      'history --since 12h',
      'history secret/db -n shop',
      'history --policy require-team --follow',
      'history --type deleted -o csv',
    ],
    options: [
      new Option('--since <time>', 'from then on: 12h, 2030-01-31 or 2030-01-31T18:00:00Z').argParser(pastInstant),
      new Option('--until <time>', 'and before then').argParser(pastInstant).conflicts('follow'),
      manyOption('--policy <name>', 'only what concerns this policy'),
      manyOption('--type <type>', 'only events of this type', HISTORY_TYPES),
      new Option('--limit <number>', 'only the newest so many (default: 100, or all with --since)').argParser(
        integer(0),
      ),
      new Option('--follow', 'go on with each new event'),
      new Option(
        '-n, --namespace <name>',
        "only this namespace (default: all, or for an object the context's)",
      ).argParser(namespaceName),
      outputOption(['json', 'yaml', 'csv', 'wide']),
    ],
    run: async (session, words, flags) => (await import('../history/history.js')).history(session, words, flags),
  });
}
