import type { Command, Option } from 'commander';

export interface Reading {
  /** The deepest command that the words name. */
  readonly command: Command;
  /** The words as Commander wants them: commands first, and then all else in its order. */
  readonly argv: readonly string[];
  /** The flag whose value would come next. */
  readonly awaiting: Option | undefined;
}

const subcommand = ({ commands }: Command, name: string): Command | undefined =>
  commands.find((command) => command.name() === name || command.aliases().includes(name));

function optionUnder(command: Command, flag: string): Option | undefined {
  return (
    command.options.find(({ long, short }) => long === flag || short === flag) ??
    command.commands.map((child) => optionUnder(child, flag)).find(Boolean)
  );
}

/** kubectl's habits: flags before the command, `-o=json`, `--dry-run=server`, and `ur/NAME` for `ur NAME`. */
export function readArgv(program: Command, words: readonly string[]): Reading {
  const path: string[] = [];
  const rest: string[] = [];
  let command = program;
  let awaiting: Option | undefined;
  let descending = true;
  for (const [index, word] of words.entries()) {
    if (awaiting) {
      rest.push(word);
      awaiting = undefined;
    } else if (word === '--') {
      rest.push(...words.slice(index));
      break;
    } else if (/^-./.test(word)) {
      const option = optionUnder(command, word);
      awaiting = option?.required ? option : undefined;
      rest.push(word.replace(/^(-[a-z])=(?=.)/, '$1').replace(/^(--dry-run)=(client|server|true)$/, '$1'));
    } else {
      const [, head = '', name] = /^([^/]*)(?:\/(.+))?$/s.exec(word) ?? [];
      const child = descending ? subcommand(command, head) : undefined;
      if (child) {
        path.push(head);
        command = child;
        if (name) rest.push(name);
      } else if (descending && command.commands.length > 0) {
        // Commander must see this first, to run the default subcommand or to say that there is no such command.
        path.push(word);
        descending = false;
      } else rest.push(name && command.aliases().includes(head) && isOwnType(command) ? name : word);
    }
  }
  return { command, argv: [...path, ...rest], awaiting };
}

/** Elsewhere `ttl/pods` or `hash/pods.v1` is a whole name. */
const isOwnType = (command: Command): boolean => command.name() === 'requests';
