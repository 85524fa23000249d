import { Command, Option } from 'commander';
import { escapeLine } from '../formats/escape.js';
import {
  addServiceFlags,
  applyEnvironment,
  clusterName,
  type DemoFlags,
  fleetOptions,
  kyvernoNamespaceOption,
  listOption,
  namespaceName,
  type ServeFlags,
} from './flags.js';
import { addChanges } from './grammar/changes.js';
import { clientCommands } from './grammar/client-command.js';
import { addCompletion } from './grammar/completion.js';
import { addDiff } from './grammar/diff.js';
import { addHistory } from './grammar/history.js';
import { addLists } from './grammar/lists.js';
import { addMigrate } from './grammar/migration.js';
import { addCheck, addExplain, addGraphql, addMatch, addStatus } from './grammar/questions.js';
import { PROGRAM } from './program-name.js';
import { signInOptions } from './sign-in-flags.js';
import { VERSION } from './version.js';

const VARIABLES = '\nEach flag can be set by a variable: --log-level by KYGRAPH_LOG_LEVEL, and so on.';

const START_HERE = `
Examples:
  kygraph status                              is anything wrong?
  kygraph status --all-contexts               in any of my clusters?
  kygraph explain backlog                     why are update requests piling up?
  kygraph cancel requests --older-than 1d     how do I clear them?
  kygraph match deploy/web -n shop            which policies apply to this?
  kygraph get results -A --outcome fail       what fails a policy now?
  kygraph check -f deploy/                    would this be let in?
  kygraph impact -f policy.yaml               what would this policy break?
  kygraph migrate compare old.yaml new.yaml   does my rewrite decide the same?
  kygraph explain ttl 1.5d deploy/web         what would this delete?
  kygraph explain deploy/web                  why is this still here?
  kygraph history secret/db -n shop           what deleted this?
  kygraph get stale-reports -A                is this report out of date?

These read your kubeconfig's cluster, or with --server URL ask a running kygraph.`;

const readVariables = (command: Command): void => applyEnvironment(command, process.env);

/** Commands are imported when they run, so that help and mistakes are answered at once. */
export function createProgram(interrupted: AbortSignal): Command {
  const program = new Command(PROGRAM)
    .description("Kyverno's five in-memory caches, rebuilt from a live cluster and served over GraphQL.")
    .version(VERSION)
    .configureOutput({
      outputError: (text, write) => {
        write(`kygraph: ${escapeLine(text.replace(/^error: /, '').trim())}\n`);
      },
    });

  const add = clientCommands(interrupted);
  program.commandsGroup('Ask:');
  addStatus(program, add);
  addExplain(program, add);
  addHistory(program, add);
  addMatch(program, add);
  addCheck(program, add);
  addMigrate(program, add);
  addDiff(program, add);
  addLists(program, add);
  program.commandsGroup('Change:');
  addChanges(program, clientCommands(interrupted, { changes: true }));
  program.commandsGroup('Run:');

  const serve = program
    .command('serve')
    .description('follow a cluster, or several, and serve their state')
    .option(
      '--kubeconfig <file>',
      "kubeconfig to use (default: KUBECONFIG, ~/.kube/config, then the Pod's service account)",
    )
    .option('--context <name>', 'context to use (default: the current one)')
    .option('--cluster-name <name>', "what to call that cluster (default: its context's name)", clusterName)
    .option('--host <address>', 'address to listen on; any but loopback needs --auth', '127.0.0.1')
    .addOption(kyvernoNamespaceOption())
    .option(
      '--state-namespace <name>',
      "where replicas keep their Lease and stops (default: with --reconcile, Kyverno's; else stops are not stored)",
      namespaceName,
    )
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', 'the key of that certificate');
  for (const option of [...fleetOptions(), ...signInOptions()]) serve.addOption(option);
  addServiceFlags(serve, 'info')
    .addHelpText('after', VARIABLES)
    .hook('preAction', readVariables)
    .action(async (flags: ServeFlags) => (await import('./serve.js')).serve(flags, interrupted));

  const demo = program
    .command('demo')
    .description('start a throw-away cluster with examples, and serve that')
    .addOption(listOption('--load <path>', 'also load these manifests: a file or a folder, YAML or JSON'))
    .option('--crds <folder>', "load these CRDs, such as Kyverno's own, in place of the schemaless ones")
    .addOption(
      new Option('--kyverno', 'run a real Kyverno too; the first time, this builds it with Go').conflicts('crds'),
    );
  addServiceFlags(demo, 'error')
    .addHelpText('after', VARIABLES)
    .hook('preAction', readVariables)
    .action(async (flags: DemoFlags) => (await import('./demo.js')).demo(flags, interrupted));

  program.commandsGroup('Other:');
  addGraphql(program, add);
  addCompletion(program);
  return program.helpCommand(true).addHelpText('after', START_HERE.replace(/^ {2}kygraph/gm, `  ${PROGRAM}`));
}
