import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ControllerType } from '../controllers/manager/loop.js';
import { isClusterName } from '../formats/cluster-path.js';
import { isNamespaceName } from '../kube/object.js';
import { SetupError } from '../runtime/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../server/limits/limits.js';
import type { FleetFlags } from './fleet/selection.js';
import { manyOption, seconds } from './grammar/values.js';

/** The flags that `serve` and `demo` share. */
export interface ServiceFlags extends Limits {
  readonly port: number;
  readonly auth?: 'token';
  readonly hashSecrets?: boolean;
  readonly results?: boolean;
  readonly allowService?: readonly string[];
  readonly allowOrigin?: readonly string[];
  readonly history?: string;
  /** In seconds. */
  readonly historyMaxAge: number;
  readonly historyMaxMib: number;
  readonly logLevel: string;
  readonly reconcile?: readonly ControllerType[];
  readonly deleteRate: number;
  readonly workers: number;
  readonly exceptionNamespace?: string;
  readonly namespacedPolicyRole: string;
}

export interface SignInFlags {
  readonly oidcIssuer?: URL;
  readonly oidcClientId?: string;
  readonly oidcClientSecretFile?: string;
  readonly oidcScope?: readonly string[];
  readonly oidcCaFile?: string;
  readonly publicUrl?: URL;
  readonly sessionKeyFile?: string;
}

export interface ServeFlags extends ServiceFlags, FleetFlags, SignInFlags {
  readonly clusterName?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly host: string;
  readonly kyvernoNamespace?: string;
  readonly stateNamespace?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

export interface DemoFlags extends ServiceFlags {
  readonly load?: readonly string[];
  readonly crds?: string;
  readonly kyverno?: boolean;
}

export function integer(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      most === Number.MAX_SAFE_INTEGER
        ? `Give a whole number, at least ${least}.`
        : `Give a whole number from ${least} to ${most}.`,
    );
  };
}

export function namespaceName(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError('That cannot be the name of a namespace.');
}

/** What overrides Kyverno's installation, and what bounds its namespaced policies. */
export const policyOptions = (): Option[] => [
  new Option(
    '--exception-namespace <name>',
    'the one namespace whose PolicyExceptions count, or * for all (default: as in Kyverno)',
  ).argParser((text) => (text === '*' ? text : namespaceName(text))),
  new Option(
    '--namespaced-policy-role <name>',
    'the ClusterRole that bounds what a namespaced policy may read and write',
  ).default('edit'),
];

export const kyvernoNamespaceOption = (): Option =>
  new Option(
    '--kyverno-namespace <name>',
    "Kyverno's namespace (default: that of its Deployments, or kyverno)",
  ).argParser(namespaceName);

export function clusterName(text: string): string {
  if (isClusterName(text)) return text;
  throw new InvalidArgumentError('That cannot be the name of a cluster.');
}

export const fleetOptions = (): Option[] =>
  [
    new Option('--all-contexts', "every context of the kubeconfig, or every cluster of a server's").conflicts(
      'contexts',
    ),
    manyOption('--contexts <names>', 'those with these names; a pattern has * or ?'),
    new Option('--members <file>', 'the kygraphs that this file lists by URL'),
  ].map((option) => option.helpGroup('Several clusters:'));

function origin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol.startsWith('http') && url.href === `${url.origin}/` && !text.includes('*')) return url.origin;
  throw new InvalidArgumentError('Give a scheme, a host and any port, such as https://ui.example.');
}

const RECONCILERS = new Map<string, ControllerType>([
  ['ttl', 'TTL'],
  ['update-requests', 'UPDATE_REQUEST'],
  ['global-context', 'GLOBAL_CONTEXT'],
  ['triggers', 'TRIGGER'],
]);
const RECONCILER_NAMES = [...RECONCILERS.keys()].join(', ');

function reconcilers(text: string, earlier: readonly ControllerType[] | undefined): ControllerType[] {
  const named = text.split(',').map((name) => {
    const type = RECONCILERS.get(name.trim());
    if (!type) throw new InvalidArgumentError(`Give a comma-separated list from: ${RECONCILER_NAMES}.`);
    return type;
  });
  return [...(earlier ?? []), ...named];
}

const repeatable = new WeakSet<Option>();

/** An option that may be given many times. Its variable holds a comma-separated list. */
export function listOption(flags: string, description: string, parse: (text: string) => string = String): Option {
  const option = new Option(flags, `${description} (repeatable)`).argParser((text, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    parse(text),
  ]);
  repeatable.add(option);
  return option;
}

const LIMIT_FLAGS: Readonly<Record<keyof Limits, string>> = {
  maxBodyBytes: 'size of a request or a socket message',
  maxTokens: 'tokens in a document',
  maxDepth: 'depth of an operation',
  maxAliases: 'aliases in an operation',
  maxCost: 'fields that an operation could resolve',
  maxResponseBytes: 'size of an answer',
  maxSubscriptions: 'operations at once on a WebSocket',
  maxSockets: 'WebSockets and SSE streams',
  rateLimit: `operations a second for a caller, 0 for any (default: ${DEFAULT_LIMITS.rateLimit} with --auth, else 0)`,
};

export function addServiceFlags(command: Command, logLevel: string): Command {
  command
    .option('--port <number>', 'port to listen on, 0 for any that is free', integer(0, 65_535), 4000)
    .addOption(
      new Option('--auth <mode>', "require each caller's Kubernetes token, and follow its RBAC").choices(['token']),
    )
    .option('--reconcile <list>', `controllers that also write to the cluster: ${RECONCILER_NAMES}`, reconcilers)
    .option('--delete-rate <number>', 'most expired objects to delete in a second', integer(1), 50)
    .option('--workers <number>', 'update requests to process at once', integer(1, 1000), 10)
    .option('--hash-secrets', 'read Secrets too, for hashes and results, when a policy is about them')
    .option('--no-results', 'keep no results: judge no resource in the background')
    .option(
      '--history <store>',
      'keep history in this file, at this postgres:// URL, or off (default: a file in ~/.local/state/kygraph)',
    )
    .addOption(
      new Option('--history-max-age <time>', 'drop older events').argParser(seconds).default(30 * 86_400, '30d'),
    )
    .option('--history-max-mib <number>', 'drop the oldest events beyond about this size', integer(1), 512)
    .addOption(listOption('--allow-service <prefix>', 'let context entries call URLs under this prefix'))
    .addOption(listOption('--allow-origin <origin>', 'let web pages from this origin call the API', origin))
    .addOption(
      new Option('--log-level <level>', 'least level to log')
        .choices(['debug', 'info', 'warn', 'error'])
        .default(logLevel),
    );
  for (const option of policyOptions()) command.addOption(option);
  for (const [name, description] of Object.entries(LIMIT_FLAGS) as [keyof Limits, string][]) {
    const option = new Option(`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} <number>`, description).helpGroup(
      'Limits:',
    );
    command.addOption(
      name === 'rateLimit' ? option.argParser(integer(0)) : option.argParser(integer(1)).default(DEFAULT_LIMITS[name]),
    );
  }
  return command;
}

export function limitsOf(flags: ServiceFlags): Limits {
  // Without authentication all callers are one, and that one is the kubeconfig's owner.
  const defaults = { ...DEFAULT_LIMITS, rateLimit: flags.auth ? DEFAULT_LIMITS.rateLimit : 0 };
  const given = Object.entries(flags).filter(([name]) => Object.hasOwn(defaults, name));
  return { ...defaults, ...Object.fromEntries(given) };
}

const SWITCH_VALUES = new Map([
  ...['true', '1', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', '0', 'no', 'off'].map((word) => [word, false] as const),
]);

/** Fills each flag that was not given from its `KYGRAPH_*` variable. Commander's own would take "false" as on. */
export function applyEnvironment(command: Command, env: NodeJS.ProcessEnv): void {
  for (const option of command.options) {
    const variable = `KYGRAPH_${option.name().toUpperCase().replaceAll('-', '_')}`;
    const text = env[variable]?.trim();
    // Kubernetes sets KYGRAPH_PORT=tcp://… in every Pod beside a Service called kygraph.
    if (!text || text.startsWith('tcp://') || command.getOptionValueSource(option.attributeName()) === 'cli') continue;
    try {
      command.setOptionValueWithSource(option.attributeName(), parseVariable(option, text), 'env');
    } catch (error) {
      throw new SetupError(`${variable}="${text}" is invalid. ${(error as Error).message}`);
    }
  }
}

function parseVariable(option: Option, text: string): unknown {
  if (option.isBoolean() || option.negate) {
    if (!SWITCH_VALUES.has(text.toLowerCase())) throw new InvalidArgumentError('Give true or false.');
    return SWITCH_VALUES.get(text.toLowerCase()) !== option.negate;
  }
  const items = repeatable.has(option)
    ? text
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean)
    : [text];
  return items.reduce<unknown>((earlier, item) => (option.parseArg ? option.parseArg(item, earlier) : item), undefined);
}
