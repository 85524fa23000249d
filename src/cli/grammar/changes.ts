import { type Command, Option } from 'commander';
import type { ChangeFlags } from '../commands/change.js';
import type { RegenerateFlags } from '../drift/regenerate.js';
import { integer } from '../flags.js';
import type { StopFlags } from '../manager/change.js';
import type { PostponeFlags } from '../ttl/change.js';
import type { RequestChangeFlags } from '../update-request/change.js';
import { type AddClientCommand, addCommand } from './client-command.js';
import { namespaceOption, outputOption } from './client-flags.js';
import { driftOptions, MAX_INT, REQUEST_ALIASES, requestOptions } from './filters.js';
import { instant, seconds } from './values.js';

const changeOptions = (reason = new Option('--reason <text>', "why, for the server's audit log")): Option[] => [
  new Option('--dry-run', 'check and report, but change nothing'),
  reason,
  outputOption(['json', 'yaml']),
];

const bulkOptions = (): Option[] => [
  ...requestOptions(),
  new Option('--all', 'every update request'),
  new Option('--limit <number>', 'only the oldest this many').argParser(integer(1, MAX_INT)),
  new Option('--rate <number>', 'most to change in a second').argParser(integer(1, 1000)).default(50),
  new Option('-y, --yes', 'go ahead after the preview without asking'),
  ...changeOptions(),
];

const requests = { usage: 'requests [names...]', aliases: [...REQUEST_ALIASES, 'request'] };

export function addChanges(program: Command, add: AddClientCommand): void {
  const requeue = addCommand(program, {
    usage: 'requeue',
    description: 'have update requests tried again, or load a loop afresh',
    examples: ['requeue requests --state unset', 'requeue ur/ur-x7k2p', 'requeue context/deployments'],
  });
  add<RequestChangeFlags>(requeue, {
    ...requests,
    description: 'set update requests to Pending; a filter shows its preview and asks first',
    examples: ['requeue requests ur-x7k2p', 'requeue requests --cause missing-permission --dry-run'],
    options: [
      ...bulkOptions(),
      new Option('--allow-downstream-deletion', 'also those whose processing could delete what they generated'),
    ],
    run: async (session, names, flags) =>
      (await import('../update-request/change.js')).changeRequests(session, 'REQUEUE', names, flags),
  });
  add<ChangeFlags>(requeue, {
    usage: 'loops <ids...>',
    description: 'load these caches of kygraph afresh. The word "loops" may be left out',
    aliases: ['loop'],
    isDefault: true,
    examples: ['requeue context/deployments --server http://127.0.0.1:4000'],
    options: changeOptions(),
    run: async (session, ids, flags) => (await import('../manager/change.js')).requeueLoops(session, ids, flags),
  });

  const cancel = addCommand(program, {
    usage: 'cancel',
    description: 'delete update requests, or take the TTL label off an object',
    examples: ['cancel requests --policy add-quota --older-than 1h', 'cancel expiry deploy/web -n shop'],
  });
  add<RequestChangeFlags>(cancel, {
    ...requests,
    description: 'delete update requests; a filter shows its preview and asks first',
    examples: ['cancel requests ur-x7k2p', 'cancel requests --cause missing-trigger --rate 200 --yes'],
    options: bulkOptions(),
    run: async (session, names, flags) =>
      (await import('../update-request/change.js')).changeRequests(session, 'CANCEL', names, flags),
  });
  add<ChangeFlags>(cancel, {
    usage: 'expiry <objects...>',
    description: 'take the TTL label off, so that the object stays',
    aliases: ['expiries'],
    examples: ['cancel expiry deploy/web -n shop'],
    options: [namespaceOption(), ...changeOptions()],
    run: async (session, words, flags) => (await import('../ttl/change.js')).cancelExpiries(session, words, flags),
  });

  add<RegenerateFlags>(program, {
    usage: 'regenerate [names...]',
    description: 'file update requests for generated objects that are missing or different. It deletes nothing',
    examples: ['regenerate --policy add-quota -A --dry-run', 'regenerate resourcequota/default -n shop'],
    options: [
      ...driftOptions(),
      new Option('--all', 'all drift in the namespace or, with -A, everywhere'),
      new Option('-y, --yes', 'go ahead without asking'),
      ...changeOptions(),
    ],
    run: async (session, names, flags) => (await import('../drift/regenerate.js')).regenerate(session, names, flags),
  });
  add<PostponeFlags>(program, {
    usage: 'postpone <objects...>',
    description: "write a later time into an object's TTL label",
    examples: ['postpone deploy/web -n shop --by 2d', 'postpone namespace/preview-42 --until 2030-01-31'],
    options: [
      new Option('--by <time>', 'this long after its expiry, or after now if that has passed').argParser(seconds),
      new Option('--until <instant>', 'a date, or a time with its zone').argParser(instant).conflicts('by'),
      namespaceOption(),
      ...changeOptions(),
    ],
    run: async (session, words, flags) => (await import('../ttl/change.js')).postpone(session, words, flags),
  });
  add<StopFlags>(program, {
    usage: 'stop <ids...>',
    description: "stop kygraph's loops, never Kyverno's. Needs --server or --state-namespace",
    examples: [
      "stop controller/ttl --reason 'Restoring a backup' --server http://127.0.0.1:4000",
      "stop ttl/pods --reason 'Restoring a backup' --state-namespace kygraph",
    ],
    options: [
      ...changeOptions(new Option('--reason <text>', 'why, for whoever finds the stop').makeOptionMandatory()),
      new Option('--accept-kyverno-continues', 'stop it even though Kyverno may carry on with the same work'),
    ],
    run: async (session, ids, flags) => (await import('../manager/change.js')).stopLoops(session, ids, flags),
  });
  add<ChangeFlags>(program, {
    usage: 'resume <ids...>',
    description: 'lift a stop. Needs --server or --state-namespace',
    examples: ['resume controller/ttl --server http://127.0.0.1:4000'],
    options: changeOptions(),
    run: async (session, ids, flags) => (await import('../manager/change.js')).resumeLoops(session, ids, flags),
  });
}
