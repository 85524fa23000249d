import { Argument, type Command } from 'commander';
import { readArgv } from './argv.js';
import { addCommand, defaults } from './client-command.js';

export const COMPLETE = '__complete';
/** In place of candidates: the shell is to offer files. */
const FILES = ':files';

/** Each asks the program itself, so a saved script stays right after an upgrade. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_kygraph() {
  local word=\${COMP_WORDS[COMP_CWORD]} typed=\${COMP_LINE:0:COMP_POINT} words line
  read -ra words <<<"$typed"
  [[ $typed == *[[:space:]] ]] && words+=('')
  COMPREPLY=()
  while IFS= read -r line; do
    line=\${line%%$'\\t'*}
    if [[ $line == ${FILES} ]]; then
      compopt -o default 2>/dev/null
    elif [[ $word == -* ]]; then
      COMPREPLY+=("$line")
    else
      COMPREPLY+=("\${line#*=}")
    fi
  done < <(kygraph ${COMPLETE} "\${words[@]:1}" 2>/dev/null)
}
complete -F _kygraph kygraph
`,
  zsh: `#compdef kygraph
_kygraph() {
  local -a lines
  lines=(\${(f)"$(kygraph ${COMPLETE} "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines[1] == ${FILES} ]]; then
    compset -P '--*='
    _files
  else
    lines=("\${(@)lines/$'\\t'/:}")
    _describe kygraph lines
  fi
}
if [[ $funcstack[1] == _kygraph ]]; then _kygraph; else compdef _kygraph kygraph; fi
`,
  fish: `function __kygraph_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l word (commandline -ct)
    set -l lines (kygraph ${COMPLETE} $words "$word" 2>/dev/null)
    if test "$lines[1]" = ${FILES}
        __fish_complete_path (string replace -r -- '^--[^=]*=' '' "$word")
    else
        string join -- \\n $lines
    end
end
complete -c kygraph -f -a '(__kygraph_complete)'
`,
};

export function addCompletion(program: Command): void {
  addCommand(program, {
    usage: 'completion',
    description: 'print a script that completes commands, flags and their values',
    examples: [
      'completion bash > ~/.local/share/bash-completion/completions/kygraph',
      'completion zsh > "${fpath[1]}/_kygraph"',
      'completion fish > ~/.config/fish/completions/kygraph.fish',
    ],
  })
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: string) => void process.stdout.write(SCRIPTS[shell] ?? ''));
}

/** What the last of `words` could become: one to a line, with any description after a tab. */
export function complete(program: Command, words: readonly string[]): string[] {
  const [, flag, partial = ''] = /^(?:(--[^=]+)=)?(.*)$/s.exec(words.at(-1) ?? '') ?? [];
  const { command, awaiting } = readArgv(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  const fitting = (lines: readonly string[]): string[] => lines.filter((line) => line.startsWith(partial));
  if (awaiting) {
    if (/<(file|folder|path)>/.test(awaiting.flags)) return [FILES];
    return fitting(awaiting.argChoices ?? []).map((value) => (flag ? `${flag}=${value}` : value));
  }
  const help = command.createHelp();
  if (partial.startsWith('-')) {
    // `explain deploy/web` takes the flags of the subcommand that it leaves out.
    const owner = command.commands.find((child) => defaults.has(child)) ?? command;
    return fitting(help.visibleOptions(owner).map(({ long = '', description }) => `${long}\t${description}`));
  }
  return fitting([
    ...help.visibleCommands(command).map((child) => `${child.name()}\t${child.description()}`),
    ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
  ]);
}
