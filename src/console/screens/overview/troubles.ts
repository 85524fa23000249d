import type {
  ControllerType,
  HealthQuery,
  LoopFragment,
  PolicyProblemsQuery,
  SomeExpiriesFragment,
} from '../../operations.generated.js';
import { hrefOf, type Params } from '../../shell/route.js';
import { countOf, nameOf, numberOf, wordsOf } from '../../ui/words.js';
import { CONTROLLERS } from './controllers.js';

export interface Readings extends HealthQuery {
  readonly loops: Partial<Record<ControllerType, readonly LoopFragment[]>>;
  readonly policies: NonNullable<PolicyProblemsQuery['list']>['nodes'];
  readonly missingTypes: readonly string[];
}

const GRAVEST_FIRST = ['bad', 'warn', 'info'] as const;

export interface Trouble {
  readonly tone: (typeof GRAVEST_FIRST)[number];
  readonly title: string;
  readonly detail: string | undefined;
  /** The screen that it counts against. */
  readonly screen: string;
  readonly href: string;
}

function trouble(
  tone: Trouble['tone'],
  title: string,
  detail: string | undefined,
  screen: string,
  params?: Params,
): Trouble {
  return { tone, title, detail, screen, href: hrefOf(screen, params) };
}

/** More loops than this in the same state are one trouble, or an outage would fill the page. */
const MOST_SEPARATE = 3;

const some = (names: readonly string[], total = names.length): string =>
  names.slice(0, 3).join(', ') + (total > 3 ? ` and ${numberOf(total - 3)} more` : '');

const LOOP_FAULTS: readonly { tone: Trouble['tone']; state: string; has: (loop: LoopFragment) => boolean }[] = [
  { tone: 'bad', state: 'failing', has: ({ cache }) => cache.state === 'FAILED' },
  { tone: 'warn', state: 'stale', has: ({ cache }) => cache.state === 'STALE' },
  { tone: 'warn', state: 'stopped', has: ({ id, stop }) => stop?.loop.id === id },
  { tone: 'info', state: 'still loading', has: ({ cache }) => cache.state === 'LOADING' },
];

function* loopTroubles({ controllers, loops }: Readings): Iterable<Trouble> {
  for (const controller of controllers) {
    const { title, screen } = CONTROLLERS[controller.type];
    for (const { tone, state, has } of LOOP_FAULTS) {
      const about = (subject: string, { id, cache }: LoopFragment): Trouble =>
        id.startsWith('context/')
          ? trouble(tone, `${subject} ${state}`, cache.problem?.message, screen, { entry: id.slice('context/'.length) })
          : { ...trouble(tone, `${subject} ${state}`, cache.problem?.message, screen), href: hrefOf('', { loop: id }) };
      const children = loops[controller.type]?.filter(has) ?? [];
      if (has(controller)) yield about(`${title}: the controller is`, controller);
      if (children.length <= MOST_SEPARATE) yield* children.map((loop) => about(`${loop.id} is`, loop));
      else
        yield {
          ...about(`${title}: ${children.length} loops are`, controller),
          detail: some(children.map(({ name }) => name)),
        };
    }
  }
}

function* backlogTroubles({ summary }: Readings): Iterable<Trouble> {
  if (!summary) return;
  const { total, threshold, writer, byCause } = summary;
  const against = `${numberOf(total)} requests, against a threshold of ${numberOf(threshold.limit)}.`;
  if (threshold.level === 'REACHED') yield trouble('bad', 'Kyverno files no more update requests', against, 'backlog');
  if (threshold.level === 'NEAR') yield trouble('warn', 'The backlog is near Kyverno’s threshold', against, 'backlog');
  if (writer === 'NONE' && total > 0) {
    yield trouble(
      'bad',
      'Nobody is processing update requests',
      `${countOf(total, 'request is', 'requests are')} waiting.`,
      'backlog',
    );
  }
  for (const { cause, count } of byCause) {
    if (cause.type === 'WAITING' || cause.type === 'FINISHED') continue;
    const title = count > 0 ? `${wordsOf(cause.type)}: ${countOf(count, 'update request')}` : wordsOf(cause.type);
    yield trouble('warn', title, cause.explanation, 'backlog', {
      cause: cause.key,
      deleted: count > 0 ? undefined : 'included',
    });
  }
}

function* expiryTroubles({ overdue, ambiguous, invalid }: Readings): Iterable<Trouble> {
  const kinds: [SomeExpiriesFragment | null, string, string, string][] = [
    [ambiguous, 'AMBIGUOUS', 'TTL label is misread by Kyverno', 'TTL labels are misread by Kyverno'],
    [overdue, 'OVERDUE', 'object has outlived its TTL', 'objects have outlived their TTL'],
    [invalid, 'INVALID', 'TTL label cannot be read', 'TTL labels cannot be read'],
  ];
  for (const [list, state, one, many] of kinds) {
    if (!list?.totalCount) continue;
    const names = list.nodes.map(({ resource, ttl }) => `${nameOf(resource)} (${ttl})`);
    yield trouble('warn', countOf(list.totalCount, one, many), some(names, list.totalCount), 'deletions', { state });
  }
}

function* policyTroubles({ policies, missingTypes }: Readings): Iterable<Trouble> {
  const faulty = policies.filter(({ problems }) => problems.length > 0);
  for (const policy of faulty.slice(0, MOST_SEPARATE)) {
    yield trouble('warn', `Policy ${nameOf(policy)} has a problem`, policy.problems[0]?.message, 'policies', {
      policy: policy.id,
    });
  }
  const rest = faulty.slice(MOST_SEPARATE).map(nameOf);
  if (rest.length > 0)
    yield trouble(
      'warn',
      countOf(rest.length, 'more policy has a problem', 'more policies have problems'),
      some(rest),
      'policies',
    );
  if (missingTypes.length > 0) {
    yield trouble(
      'info',
      `The cluster lacks ${countOf(missingTypes.length, 'Kyverno type')}`,
      some(missingTypes),
      'policies',
    );
  }
}

export function troublesOf(readings: Readings): Trouble[] {
  return [loopTroubles, backlogTroubles, expiryTroubles, policyTroubles]
    .flatMap((find) => [...find(readings)])
    .sort((a, b) => GRAVEST_FIRST.indexOf(a.tone) - GRAVEST_FIRST.indexOf(b.tone));
}
