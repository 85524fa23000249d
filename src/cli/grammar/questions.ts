import { type Command, Option } from 'commander';
import type { AdmissionOperation } from '../api/operations.generated.js';
import type { QueryFlags } from '../commands/query.js';
import { listOption } from '../flags.js';
import type { MatchFlags } from '../policy-cache/match.js';
import type { CheckFlags } from '../results/check-run.js';
import { type AddClientCommand, addCommand } from './client-command.js';
import { namespaceOption, outputOption } from './client-flags.js';
import { REQUEST_ALIASES } from './filters.js';
import { enumOption, manyOption, valuesOf } from './values.js';

const OPERATIONS = valuesOf<AdmissionOperation>({ CREATE: 0, UPDATE: 0, DELETE: 0, CONNECT: 0 });

const manifestOption = (): Option => listOption('-f, --filename <path>', 'manifests: a file, a folder, or - for stdin');

const requesterOptions = (otherwise: string): Option[] => [
  new Option('--user <name>', `who makes the request; ${otherwise}`),
  manyOption('--group <names>', "the user's groups"),
  manyOption('--role <names>', "the user's Roles, as namespace:name"),
  manyOption('--cluster-role <names>', "the user's ClusterRoles"),
];

export function addStatus(program: Command, add: AddClientCommand): void {
  add(program, {
    usage: 'status',
    description: 'is anything wrong with Kyverno? Exits with 3 if so',
    examples: ['status --context my-cluster', 'status --all-contexts', 'status --server http://127.0.0.1:4000 -o json'],
    options: [outputOption()],
    run: async (session) =>
      session.cluster === undefined
        ? (await import('../findings/status.js')).status(session)
        : (await import('../fleet/status.js')).statusRow(session),
  });
}

export function addExplain(program: Command, add: AddClientCommand): void {
  const explain = addCommand(program, {
    usage: 'explain',
    description: "an object's whole story, why requests pile up, or what a TTL would delete",
    examples: ['explain backlog', 'explain deploy/web -n shop', 'explain ttl 1.5d', 'explain deletion old-pods'],
  });
  add(explain, {
    usage: 'backlog',
    description: 'why are update requests piling up?',
    examples: ['explain backlog', 'explain backlog -o json'],
    options: [outputOption()],
    run: async (session) => (await import('../update-request/explain-backlog.js')).explainBacklog(session),
  });
  add(explain, {
    usage: 'request <name>',
    description: 'why is this update request stuck, and what would it write?',
    aliases: [...REQUEST_ALIASES, 'requests'],
    examples: ['explain request ur-x7k2p', 'explain ur/ur-x7k2p -o wide'],
    options: [outputOption()],
    run: async (session, [name = '']) =>
      (await import('../update-request/explain-request.js')).explainRequest(session, name),
  });
  add(explain, {
    usage: 'object <objects...>',
    description: 'what made this, what did it set off, and what will delete it? The word "object" may be left out',
    isDefault: true,
    examples: ['explain deploy/web -n shop', 'explain object namespace/preview-42'],
    options: [namespaceOption(), outputOption()],
    run: async (session, words) => (await import('../object-story/explain-object.js')).explainObject(session, words),
  });
  add(explain, {
    usage: 'expiry <objects...>',
    description: 'why is this still here?',
    examples: ['explain expiry namespace/preview-42'],
    options: [namespaceOption(), outputOption()],
    run: async (session, words) => (await import('../ttl/explain-expiry.js')).explainExpiry(session, words),
  });
  add(explain, {
    usage: 'ttl <value> [objects...]',
    description: 'what does this TTL label mean, and when would it delete an object?',
    examples: ['explain ttl 1.5d', 'explain ttl 2h deploy/web -n shop'],
    options: [namespaceOption(), outputOption()],
    run: async (session, [value = '', ...words]) =>
      (await import('../ttl/explain-expiry.js')).explainLabel(session, value, words),
  });
  add<{ filename?: string[] }>(explain, {
    usage: 'deletion [policy]',
    description: 'what would this deleting or cleanup policy delete, and when?',
    aliases: [
      'dpol',
      'ndpol',
      'deletingpolicy',
      'namespaceddeletingpolicy',
      'cleanuppolicy',
      'clustercleanuppolicy',
      'cleanpol',
      'ccleanpol',
    ],
    examples: ['explain deletion old-pods', 'explain deletion -f deleting-policy.yaml'],
    options: [manifestOption(), namespaceOption(), outputOption()],
    run: async (session, [name], { filename }) =>
      (await import('../ttl/explain-deletion.js')).explainDeletion(session, name, filename),
  });
}

export function addMatch(program: Command, add: AddClientCommand): void {
  add<MatchFlags>(program, {
    usage: 'match [objects...]',
    description: 'which policies apply to this object or manifest, and why do the others not?',
    examples: [
      'match deploy/web -n shop',
      'match -f pod.yaml --user jane --group developers',
      'match pod/web-0 --subresource resize -o wide',
    ],
    options: [
      manifestOption(),
      namespaceOption(),
      enumOption('--operation <verb>', "the request's operation, by default create", OPERATIONS),
      new Option('--subresource <name>', 'such as resize, scale or exec'),
      ...requesterOptions('without it, rules about users are unknown'),
      outputOption(),
    ],
    run: async (session, words, flags) => (await import('../policy-cache/match.js')).match(session, words, flags),
  });
}

export function addCheck(program: Command, add: AddClientCommand): void {
  add<CheckFlags>(program, {
    usage: 'check',
    description: 'would these manifests be let in? Exits with 3 if not',
    examples: ['check -f deploy/', 'check -f - --policy policies/ -o sarif'],
    options: [
      manifestOption(),
      listOption('--policy <path>', 'judge offline, by the policies and exceptions in this file or folder'),
      new Option('--strict', 'exit with 3 for a failure that is only audited, too'),
      namespaceOption(),
      enumOption(
        '--operation <verb>',
        "the request's operation, by default create, or update if the object exists",
        OPERATIONS,
      ),
      ...requesterOptions('with it there is no dry run'),
      outputOption(['json', 'yaml', 'wide', 'junit', 'sarif']),
    ],
    run: async (session, _, flags) => (await import('../results/check.js')).check(session, flags),
  });
  add<{ filename?: string[] }>(program, {
    usage: 'impact',
    description: 'what would this policy or exception break and fix? Exits with 3 if anything breaks',
    examples: ['impact -f policy.yaml', 'impact -f policy.yaml --all-contexts', 'impact -f exception.yaml -o json'],
    options: [manifestOption(), namespaceOption(), outputOption()],
    run: async (session, _, { filename }) => (await import('../results/impact.js')).impact(session, filename),
  });
}

export function addGraphql(program: Command, add: AddClientCommand): void {
  add<QueryFlags>(program, {
    usage: 'query [document]',
    description: 'run a GraphQL query, mutation or subscription',
    examples: ["query '{ controllers { id writer } }'", 'query -f requests.graphql --var first=10 -o yaml'],
    options: [
      new Option('-f, --filename <file>', 'read the document from a file, or - for stdin'),
      listOption('--var <name=value>', 'a variable: text, or JSON unless it is declared a String or an ID'),
      new Option('--operation <name>', 'which one to run, if the document has several'),
      outputOption(['json', 'yaml']).default('json'),
    ],
    run: async (session, [text], flags) => (await import('../commands/query.js')).query(session, text, flags),
  });
  add(program, {
    usage: 'schema',
    description: "print the GraphQL schema: a server's, or else this version's",
    examples: ['schema > kygraph.graphql', 'schema --server http://127.0.0.1:4000'],
    options: [],
    run: async (session) => (await import('../commands/schema.js')).schema(session),
  });
}
