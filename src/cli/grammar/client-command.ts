import type { Command, CommanderError, Option } from 'commander';
import { EXIT, type Exit } from '../exit.js';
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
    .addHelpText('after', ['\nExamples:', ...examples.map((example) => `  kygraph ${example}`)].join('\n'));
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

export function clientCommands(interrupted: AbortSignal): AddClientCommand {
  return <F>(parent: Command, definition: ClientCommand<F>) => {
    const command = addCommand(parent, definition);
    for (const option of definition.options) command.addOption(option);
    addConnectionFlags(command);
    command.action(async () => {
      const flags = clientFlagsOf(command, process.env);
      const { runSession } = await import('../session.js');
      process.exitCode = await runSession(flags, interrupted, (session) =>
        definition.run(session, command.args, flags as F),
      );
    });
  };
}
