import { type Command, Option } from 'commander';
import { clusterPath } from '../../formats/cluster-path.js';
import { UsageError } from '../exit.js';
import {
  applyEnvironment,
  fleetOptions,
  kyvernoNamespaceOption,
  listOption,
  namespaceName,
  policyOptions,
} from '../flags.js';
import { type FleetFlags, isFleet } from '../fleet/selection.js';
import { manyOption, seconds, serverUrl } from './values.js';

/** What every client command may be given. */
export interface ClientFlags extends FleetFlags {
  readonly server?: URL | undefined;
  readonly token?: string;
  readonly tokenFile?: string | undefined;
  readonly tokenFor?: readonly string[];
  readonly certificateAuthority?: string;
  /** In seconds. */
  readonly requestTimeout: number;
  readonly isTimeoutGiven: boolean;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly kyvernoNamespace?: string;
  readonly stateNamespace?: string;
  readonly exceptionNamespace?: string;
  readonly namespacedPolicyRole: string;
  readonly history?: string;
  readonly hashSecrets?: boolean;
  readonly allowService?: readonly string[];
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  /** The typed flags that say where to ask, less any token. */
  readonly connection: readonly string[];
  readonly output?: 'json' | 'yaml' | 'wide' | 'junit' | 'sarif' | 'csv';
}

const remoteOptions = (): Option[] => [
  new Option('-s, --server <url>', 'the kygraph to ask').argParser(serverUrl),
  new Option('--token <token>', 'your Kubernetes token, if it runs with --auth token'),
  new Option('--token-file <file>', 'a file that holds the token').conflicts('token'),
  new Option('--certificate-authority <file>', 'trust this PEM certificate for HTTPS'),
];

const localOptions = (): Option[] => [
  new Option('--kubeconfig <file>', 'kubeconfig to use (default: KUBECONFIG, then ~/.kube/config)'),
  new Option(
    '--context <name>',
    "context to use (default: the current one), or with --server one of that server's clusters",
  ),
  kyvernoNamespaceOption(),
  new Option('--state-namespace <name>', "where kygraph's replicas store their stops").argParser(namespaceName),
  new Option('--history <store>', 'the file or the postgres:// URL that "kygraph serve" was given'),
  ...policyOptions(),
  new Option('--hash-secrets', 'read Secrets too, for hashes and results'),
  listOption('--allow-service <prefix>', 'let context entries call URLs under this prefix'),
];

const timeoutOption = (): Option =>
  new Option('--request-timeout <time>', 'how long to wait for an answer, or for caches to load')
    .argParser(seconds)
    .default(120, '2m');

const tokenForOption = (): Option =>
  manyOption('--token-for <names>', 'with --server, other clusters that may be sent the token').helpGroup(
    'Several clusters:',
  );

/** A command that changes something takes the flags for several clusters only to say why it refuses them. */
export function addConnectionFlags(command: Command, changes: boolean): void {
  for (const option of [...fleetOptions(), tokenForOption()]) command.addOption(option.hideHelp(changes));
  command.addOption(timeoutOption().helpGroup('Either way:'));
  for (const option of remoteOptions()) command.addOption(option.helpGroup('To ask a running kygraph:'));
  for (const option of localOptions()) command.addOption(option.helpGroup('Otherwise the cluster is read directly:'));
}

export const outputOption = (formats = ['json', 'yaml', 'wide']): Option =>
  new Option('-o, --output <format>', 'how to print the answer').choices(formats);

export const namespaceOption = (): Option =>
  new Option('-n, --namespace <name>', "namespace (default: the context's, else default)").argParser(namespaceName);

function ofCluster(server: URL, name: string): URL {
  const url = new URL(server);
  url.pathname = url.pathname.replace(/\/graphql$/, () => `${clusterPath(name)}/graphql`);
  return url;
}

/** A flag outranks a variable, and one that would be ignored is refused: it may have been meant to pick a cluster. */
export function clientFlagsOf(command: Command, env: NodeJS.ProcessEnv): ClientFlags {
  const isTyped = (option: Option): boolean => command.getOptionValueSource(option.attributeName()) === 'cli';
  const remote = [...remoteOptions(), tokenForOption()].find(isTyped)?.long;
  const others = [...localOptions(), ...fleetOptions()].filter(isTyped).map(({ long = '' }) => long);
  // These choose among a server's clusters as well, if one is typed.
  const choices = others.filter((flag) => ['--context', '--contexts', '--all-contexts'].includes(flag));
  const local = others.find((flag) => !remote || !choices.includes(flag));
  if (choices.length > 1) throw new UsageError(`give only one of ${choices.join(' and ')}`);
  const connection = [...remoteOptions(), ...localOptions()]
    .filter((option) => isTyped(option) && option.required && option.long !== '--token')
    .flatMap((option) =>
      [command.getOptionValue(option.attributeName()) as string | string[] | URL]
        .flat()
        .flatMap((value) => [`--${option.name()}`, String(value)]),
    );
  if (remote && local) throw new UsageError(`${remote} is for asking a running kygraph, and ${local} is not`);

  // Only how to connect comes from variables. None of them can say --yes or --all.
  const variables = [timeoutOption(), ...(local ? [] : remoteOptions()), ...localOptions()].map(
    (option) => `KYGRAPH_${option.name().toUpperCase().replaceAll('-', '_')}`,
  );
  applyEnvironment(command, Object.fromEntries(variables.map((name) => [name, env[name]])));
  const given = command.opts<ClientFlags>();
  const isTimeoutGiven = command.getOptionValueSource('requestTimeout') !== 'default';
  const context = choices.includes('--context') ? given.context : undefined;
  const server = given.server && context !== undefined ? ofCluster(given.server, context) : given.server;
  // KYGRAPH_CONTEXT would add a cluster to those of --members.
  const flags = { ...given, ...(isFleet(given) && { context }), server, connection, isTimeoutGiven };
  if (remote && !flags.server) throw new UsageError(`${remote} needs --server`);
  return command.getOptionValueSource('token') === 'cli' ? { ...flags, tokenFile: undefined } : flags;
}
