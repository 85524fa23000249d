import type { Command, Option } from 'commander';
import { format, resolveConfig } from 'prettier';
import { createProgram } from '../src/cli/program.js';

const INTRODUCTION = `<!-- Written by \`npm run codegen\` from src/cli. Edit the flags there. -->

# Commands and flags

Every command also has \`--help\`, with examples. [The command line](command-line.md) covers object names, output and exit codes.`;

const SERVER_VARIABLES = `Each of these flags has an environment variable: \`--log-level\` is \`KYGRAPH_LOG_LEVEL\`, and so on. A
repeatable flag's variable is a comma-separated list. A flag wins over its variable.`;

const CONNECTION_VARIABLES = `All of the commands below but \`completion\` take these flags. They have \`KYGRAPH_*\` variables too, but for those
of [several clusters](../fleet.md), which only commands that read accept. A typed \`--context\`, \`--contexts\`, \`--all-contexts\` or \`--kubeconfig\` wins over \`KYGRAPH_SERVER\`.`;

const code = (text: string): string => `\`${text}\``;
const unique = <T>(items: readonly T[]): T[] => [...new Set(items)];
const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

/** Help text as Markdown, in which flags are code and a star is only a star. */
const prose = (text: string): string => text.replace(/--[a-z][a-z-]*|\*|~\S*\w/g, code);

/** Leaves out a column that is empty in every row. */
function table(headings: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0) return '';
  const line = (cells: readonly string[]): string => {
    const kept = cells.filter((_, column) => rows.some((row) => row[column]));
    return `| ${kept.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  };
  return [headings, headings.map(() => '-'), ...rows].map(line).join('\n');
}

function meaningOf(option: Option): string {
  const fallback: unknown = option.defaultValueDescription ?? option.defaultValue;
  const notes = [
    option.mandatory && 'required',
    option.argChoices && `values: ${option.argChoices.map(code).join(', ')}`,
    (typeof fallback === 'string' || typeof fallback === 'number') && `default: ${code(String(fallback))}`,
  ].filter(Boolean);
  return prose(option.description) + (notes.length > 0 ? ` (${notes.join('; ')})` : '');
}

function commandTable(commands: readonly Command[]): string {
  const rows = commands.map((command) => [
    code(`${pathOf(command)} ${command.usage().replace('[options]', '').trim()}`.trim()),
    prose(command.description()),
    command.aliases().map(code).join(', '),
  ]);
  return table(['Command', 'Purpose', 'Aliases'], rows);
}

const rowOf = (option: Option): string[] => [code(option.flags), meaningOf(option)];
const keyOf = (option: Option): string => rowOf(option).join();
const takes = (command: Command, option: Option): boolean => command.options.map(keyOf).includes(keyOf(option));

/** One row for a flag, however many of the commands take it. */
function flagTable(commands: readonly Command[], except: readonly Option[] = []): string {
  const options = new Map(commands.flatMap(({ options }) => options).map((option) => [keyOf(option), option]));
  for (const option of except) options.delete(keyOf(option));
  const rows = [...options.values()].map((option) => {
    const takers = commands.filter((command) => takes(command, option));
    return [...rowOf(option), takers.length < commands.length ? takers.map((c) => code(c.name())).join(', ') : ''];
  });
  return table(['Flag', 'Meaning', 'Only for'], rows);
}

/** The text of docs/reference/flags.md. */
export async function flagReference(): Promise<string> {
  const program = createProgram(new AbortController().signal);
  const servers = program.commands.filter((command) => ['serve', 'demo'].includes(command.name()));
  const others = program.commands.filter((command) => !servers.includes(command));
  const clients = others.filter((command) => command.name() !== 'completion').flatMap(leavesOf);
  const shared = clients[0].options.filter((option) => clients.every((command) => takes(command, option)));

  const blocks = [
    INTRODUCTION,
    '## serve and demo',
    commandTable(servers),
    SERVER_VARIABLES,
    flagTable(servers),
    '## Connection flags',
    CONNECTION_VARIABLES,
    ...unique(shared.map((option) => option.helpGroupHeading)).flatMap((heading) => [
      heading,
      table(['Flag', 'Meaning'], shared.filter((option) => option.helpGroupHeading === heading).map(rowOf)),
    ]),
    ...others.flatMap((command) => [
      `## ${command.name()}`,
      commandTable(leavesOf(command)),
      flagTable(leavesOf(command), shared),
    ]),
  ];
  return format(blocks.join('\n\n'), { ...(await resolveConfig(import.meta.filename)), parser: 'markdown' });
}
