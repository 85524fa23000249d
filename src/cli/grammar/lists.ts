import { type Command, Option } from 'commander';
import type { ListFlags, Listing } from '../commands/listing.js';
import { integer } from '../flags.js';
import { type AddClientCommand, addCommand, type Heading } from './client-command.js';
import { outputOption } from './client-flags.js';
import {
  driftOptions,
  expiryOptions,
  kindOptions,
  reportOptions,
  REQUEST_ALIASES,
  requestOptions,
  resultOptions,
} from './filters.js';

const headerOption = (): Option => new Option('--no-headers', "leave out the table's heading");

export function addLists(program: Command, add: AddClientCommand): void {
  const get = addCommand(program, {
    usage: 'get',
    description: 'list results, requests, expiries, policies, entries, hashes, loops, drift or stale reports',
    examples: ['get requests --min-retries 2', 'get expiries -A --within 24h', 'get stale-reports -n shop'],
  });
  const watch = addCommand(program, {
    usage: 'watch',
    description: 'print a list, and then each change to it',
    examples: ['watch requests', 'watch hashes deploy/web -n shop --watch-only'],
  });

  function list<N, F>(
    heading: Heading & { readonly options?: () => Option[]; readonly watchable?: false },
    load: () => Promise<Listing<N, F>>,
  ): void {
    const shared = (): Option[] => [...(heading.options?.() ?? []), outputOption(), headerOption()];
    const examplesFor = (verb: string): string[] => heading.examples.map((example) => `${verb} ${example}`);
    add<F & ListFlags>(get, {
      ...heading,
      examples: examplesFor('get'),
      options: [...shared(), new Option('--limit <number>', 'list at most this many').argParser(integer(1))],
      run: async (session, names, flags) =>
        (await import('../commands/get.js')).get(session, await load(), names, flags),
    });
    if (heading.watchable === false) return;
    add<F & ListFlags>(watch, {
      ...heading,
      examples: examplesFor('watch'),
      options: [...shared(), new Option('--watch-only', 'print only changes, not the list as it is')],
      run: async (session, names, flags) =>
        (await import('../commands/watch.js')).watch(session, await load(), names, flags),
    });
  }

  list(
    {
      usage: 'results [names...]',
      description: 'what the background policies decide about each resource',
      aliases: ['result'],
      examples: ['results -A --outcome fail,error', 'results deploy/web -n shop -o wide'],
      options: resultOptions,
    },
    async () => (await import('../results/list.js')).results,
  );
  list(
    {
      usage: 'requests [names...]',
      description: 'update requests, oldest first',
      aliases: [...REQUEST_ALIASES, 'request'],
      examples: ['requests --policy add-quota --older-than 1h', 'ur --cause missing-permission -o wide'],
      options: () => [...requestOptions(), new Option('--include-deleted', 'also those that the server has seen go')],
    },
    async () => (await import('../update-request/list.js')).requests,
  );
  list(
    {
      usage: 'expiries [names...]',
      description: 'objects with a TTL label, soonest first',
      aliases: ['ttl', 'expiry'],
      examples: ['expiries -A --state ambiguous,invalid', 'expiries cm/scratch -n shop'],
      options: expiryOptions,
    },
    async () => (await import('../ttl/list.js')).expiries,
  );
  list(
    {
      usage: 'policies [names...]',
      description: "a namespace's policies, and the cluster's",
      aliases: ['pol', 'policy'],
      examples: ['policies -A', 'policies --kind ClusterPolicy -o yaml'],
      options: kindOptions,
    },
    async () => (await import('../policy-cache/list.js')).policies,
  );
  list(
    {
      usage: 'entries [names...]',
      description: 'global context entries, with the age of their data',
      aliases: ['gctxentry', 'entry', 'globalcontextentries', 'globalcontextentry'],
      examples: ['entries', 'entries deployments -o yaml'],
      watchable: false,
    },
    async () => (await import('../global-context/list.js')).entries,
  );
  list(
    {
      usage: 'hashes [names...]',
      description: 'hashes of the objects that policies report on',
      aliases: ['hash'],
      examples: ['hashes -A --kind Pod', 'hashes deploy/web -n shop'],
      options: kindOptions,
    },
    async () => (await import('../resource-hash/list.js')).hashes,
  );
  list(
    {
      usage: 'loops [ids...]',
      description: 'the controllers and their loops',
      aliases: ['loop'],
      examples: ['loops', 'loops controller/ttl context/deployments'],
    },
    async () => (await import('../manager/list.js')).loops,
  );
  list(
    {
      usage: 'drift [names...]',
      description:
        'generated objects that are missing, different or orphaned. Name an object or its trigger, or neither',
      examples: ['drift -A', 'drift -n shop --state missing -o wide'],
      options: driftOptions,
      watchable: false,
    },
    async () => (await import('../drift/list.js')).drift,
  );
  list(
    {
      usage: 'stale-reports [names...]',
      description: 'is this report out of date? Name a report or its resource, or neither',
      aliases: ['reports', 'stale-report'],
      examples: ['stale-reports -A', 'stale-reports deploy/web -n shop --scan-interval 6h'],
      options: reportOptions,
      watchable: false,
    },
    async () => (await import('../reports/list.js')).staleReports,
  );
}
