import type { Command, CommanderError, Option } from 'commander';
import { EXIT, type Exit, UsageError } from '../exit.js';
import { isFleet, ONE_CLUSTER_FOR_A_CHANGE } from '../fleet/selection.js';
import { PROGRAM } from '../program-name.js';
import type { Session } from '../session.js';
import { addConnectionFlags, clientFlagsOf } from './client-flags.js';

export interface Heading {
  /** The name, and then the arguments as Commander reads them. */
  readonly usage: string;
  readonly description: string;
  readonly aliases?: readonly string[];
  /** Each without the leading `kygraph`. */
  readonly examples: readonly string[];
  /** Runs when no other subcommand is named. */
  readonly isDefault?: boolean;
}

export interface ClientCommand<F> extends Heading {
  readonly options: readonly Option[];
  /** It compares clusters, so a server is asked about all of its own. */
  readonly needsFleet?: boolean;
  readonly run: (session: Session, words: readonly string[], flags: F) => Promise<Exit>;
}

/** Commander does not say which subcommands are the default. */
export const defaults = new WeakSet<Command>();

function exitOnMistake({ exitCode }: CommanderError): never {
  process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage);
}

export function addCommand(parent: Command, { usage, description, aliases, examples, isDefault }: Heading): Command {
  const command = parent
    .command(usage, { isDefault })
    .description(description)
    .aliases(aliases ?? [])
    .exitOverride(exitOnMistake)
    .addHelpText('after', ['\nExamples:', ...examples.map((example) => `  ${PROGRAM} ${example}`)].join('\n'));
  if (isDefault) {
    defaults.add(command);
    // With no argument at all, the choice of subcommands helps more than a complaint from this one.
    parent.hook('preSubcommand', () => {
      if (parent.args.length === 0) parent.help({ error: true });
    });
  }
  return command;
}

/** Adds a command that asks the API. `F` is the shape of its own flags. */
export type AddClientCommand = <F>(parent: Command, definition: ClientCommand<F>) => void;

export function clientCommands(interrupted: AbortSignal, { changes = false } = {}): AddClientCommand {
  return <F>(parent: Command, definition: ClientCommand<F>) => {
    const command = addCommand(parent, definition);
    for (const option of definition.options) command.addOption(option);
    addConnectionFlags(command, changes);
    command.action(async () => {
      let flags = clientFlagsOf(command, process.env);
      if (changes && isFleet(flags)) throw new UsageError(ONE_CLUSTER_FOR_A_CHANGE);
      if (definition.needsFleet && !isFleet(flags)) {
        if (!flags.server || command.getOptionValueSource('context') === 'cli')
          throw new UsageError('name the clusters to compare, with --all-contexts, --contexts or --members');
        flags = { ...flags, allContexts: true };
      }
      if (flags.tokenFor && !isFleet(flags)) throw new UsageError('--token-for needs --all-contexts or --contexts');
      const { runSession } = await import('../run-session.js');
      process.exitCode = await runSession(flags, interrupted, (session) =>
        definition.run(session, command.args, flags as F),
      );
    });
  };
}
