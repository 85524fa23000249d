import { Command } from 'commander';
import {
  addServiceFlags,
  applyEnvironment,
  type DemoFlags,
  listOption,
  namespaceName,
  type ServeFlags,
} from './flags.js';
import { VERSION } from './version.js';

const VARIABLES = '\nEach flag can be set by a variable: --log-level by KYGRAPH_LOG_LEVEL, and so on.';

/** Commands are imported when they run, so that help and mistakes are answered at once. */
export function createProgram(interrupted: AbortSignal): Command {
  const program = new Command('kygraph')
    .description("Kyverno's five in-memory caches, rebuilt from a live cluster and served over GraphQL.")
    .version(VERSION)
    .configureOutput({
      outputError: (text, write) => {
        write(
          `kygraph: ${text
            .replace(/^error: /, '')
            .trim()
            .replaceAll('\n', ' ')}\n`,
        );
      },
    })
    .hook('preAction', (_, command) => {
      applyEnvironment(command, process.env);
    });

  const serve = program
    .command('serve')
    .description('follow a cluster and serve its state')
    .option(
      '--kubeconfig <file>',
      "kubeconfig to use (default: KUBECONFIG, ~/.kube/config, then the Pod's service account)",
    )
    .option('--context <name>', 'context to use (default: the current one)')
    .option('--host <address>', 'address to listen on; any but loopback needs --auth', '127.0.0.1')
    .option('--kyverno-namespace <name>', "where Kyverno's update requests and Leases are", namespaceName, 'kyverno')
    .option(
      '--state-namespace <name>',
      "where replicas keep their Lease and stops (default: with --reconcile, Kyverno's; else stops are not stored)",
      namespaceName,
    )
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', 'the key of that certificate');
  addServiceFlags(serve, 'info')
    .addHelpText('after', VARIABLES)
    .action(async (flags: ServeFlags) => (await import('./serve.js')).serve(flags, interrupted));

  const demo = program
    .command('demo')
    .description('start a throw-away cluster with examples, and serve that')
    .addOption(listOption('--load <path>', 'also load these manifests: a file or a folder, YAML or JSON'))
    .option('--crds <folder>', "load these CRDs, such as Kyverno's own, in place of the schemaless ones");
  addServiceFlags(demo, 'error')
    .addHelpText('after', VARIABLES)
    .action(async (flags: DemoFlags) => (await import('./demo.js')).demo(flags, interrupted));

  return program;
}
