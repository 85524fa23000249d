import { parseArgs } from 'node:util';
import { Argument, type Command } from 'commander';
import { isSafe } from '../../formats/escape.js';
import { asText } from '../../runtime/json.js';
import { readArgv } from './argv.js';
import { addCommand, defaults } from './client-command.js';

export const COMPLETE = '__complete';
export const COMPLETE_FOR_KUBECTL = '__complete-kubectl';
/** In place of candidates: the shell is to offer files. */
const FILES = ':files';

/** Each asks the program itself, so a saved script stays right after an upgrade. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_kygraph() {
  local word=\${COMP_WORDS[COMP_CWORD]} typed=\${COMP_LINE:0:COMP_POINT} words line
  read -ra words <<<"$typed"
  [[ $typed == *[[:space:]] ]] && words+=('')
  local last=\${words[\${#words[@]}-1]}
  COMPREPLY=()
  while IFS= read -r line; do
    line=\${line%%$'\\t'*}
    if [[ $line == ${FILES} ]]; then
      compopt -o default 2>/dev/null
    elif [[ $word == -* ]]; then
      COMPREPLY+=("$line")
    else
      COMPREPLY+=("\${line#"\${last%"\${last##*[=:]}"}"}")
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
    lines=("\${(@)lines//:/\\\\:}")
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
  kubectl: `#!/bin/sh
exec kubectl kygraph ${COMPLETE_FOR_KUBECTL} "$@"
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
      'completion kubectl | install -m 755 /dev/stdin ~/.local/bin/kubectl_complete-kygraph',
    ],
  })
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: string) => void process.stdout.write(SCRIPTS[shell] ?? ''));
}

/** The names of the kubeconfig's contexts, each after those that are typed already. */
async function contextsAfter(earlier: string, words: readonly string[]): Promise<string[]> {
  const options = { kubeconfig: { type: 'string' } } as const;
  const kubeconfig = asText(parseArgs({ args: [...words], options, strict: false }).values.kubeconfig);
  try {
    const { listContexts } = await import('../../kube/config/kubeconfig.js');
    return listContexts({ kubeconfig }).flatMap(({ name }) =>
      isSafe(name) && !/[\s$`'"\\;&|<>()]/.test(name) ? earlier + name : [],
    );
  } catch {
    return [];
  }
}

/** What the last of `words` could become: one to a line, with any description after a tab. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const [, flag, partial = ''] = /^(?:(--[^=]+)=)?(.*)$/s.exec(words.at(-1) ?? '') ?? [];
  const { command, awaiting } = readArgv(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  const fitting = (lines: readonly string[]): string[] => lines.filter((line) => line.startsWith(partial));
  if (awaiting) {
    if (/<(file|folder|path)>/.test(awaiting.flags)) return [FILES];
    const isContext = /^--contexts?$/.test(awaiting.long ?? '');
    const values = isContext ? await contextsAfter(partial.replace(/[^,]*$/, ''), words) : awaiting.argChoices;
    return fitting(values ?? []).map((value) => (flag ? `${flag}=${value}` : value));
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

/** As `complete`, for kubectl. The last line is Cobra's directive: 0 offers files, and 4 does not. */
export async function completeForKubectl(program: Command, words: readonly string[]): Promise<string[]> {
  const lines = await complete(program, words);
  return lines[0] === FILES ? [':0'] : [...lines.map((line) => line.replace(/^--[\w-]+=/, '')), ':4'];
}
