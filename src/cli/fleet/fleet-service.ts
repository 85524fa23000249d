import { systemClock } from '../../runtime/clock.js';
import { SetupError } from '../../runtime/errors.js';
import { retry } from '../../runtime/retry.js';
import { Fleet } from '../../server/fleet/fleet.js';
import { LocalMember } from '../../server/fleet/local-member.js';
import { RemoteMember, type RemoteMemberOptions } from '../../server/fleet/remote-member.js';
import { logsOf } from '../logging.js';
import { sentence } from '../output/text.js';
import { type ContextOptions, type RunningContext, startContext } from '../service-context.js';
import { apiOf, endContext, openPort, type PortOptions, servingOf } from '../service.js';

/** A cluster that this process is to follow. */
export interface Followed {
  readonly name: string;
  readonly isHome: boolean;
  /** Called for each attempt, so that a login or a mended kubeconfig is picked up. */
  readonly options: () => Omit<ContextOptions, 'logs'>;
}

export interface RunningFleet {
  readonly url: string;
  readonly ready: Promise<unknown>;
  readonly close: () => Promise<void>;
}

/** Each attempt may run a credential plugin, which may print a prompt. */
const BACKOFF = { firstMs: 1000, longestMs: 30_000 };

/** Serves several clusters. Only the port can stop the start: a cluster that cannot be had is tried again. */
export async function startFleet(
  followed: readonly Followed[],
  remotes: readonly RemoteMemberOptions[],
  options: PortOptions,
): Promise<RunningFleet> {
  const serving = servingOf(options);
  const { signal } = serving.closing;
  const locals = followed.map((cluster) => ({ cluster, member: new LocalMember(cluster.name, serving) }));
  const members = [...locals.map(({ member }) => member), ...remotes.map((each) => new RemoteMember(each, serving))];
  const fleet = new Fleet(members, locals.find(({ cluster }) => cluster.isHome)?.member, true);
  const { server, url } = await openPort(fleet, serving, options);

  const started: RunningContext[] = [];
  const follow = async ({ cluster, member }: (typeof locals)[number]): Promise<void> => {
    const logs = logsOf(options.logs, cluster.name);
    let told: string | undefined;
    const onFailure = (error: unknown): void => {
      const why = error instanceof SetupError ? sentence(error.message) : 'An unexpected error occurred.';
      if (why !== told) logs.log.warn(error instanceof SetupError ? {} : { error }, `${why} It is tried again.`);
      member.failed((told = why));
    };
    const attempt = (): Promise<RunningContext> =>
      startContext({ ...cluster.options(), clusterName: cluster.name, logs }, signal);
    const running = await retry(attempt, { clock: systemClock, backoff: BACKOFF, signal, onFailure });
    if (!running || signal.aborted) return running?.lifetime.abort();
    started.push(running);
    member.started(apiOf(running, serving));
    running.context.controllers.findings.start();
    if (told) logs.log.info({}, 'The cluster answers.');
  };
  for (const local of locals) void follow(local);

  const close = async (): Promise<void> => {
    const drained = server.close();
    await Promise.all([drained, ...started.map((running) => endContext(running, drained))]);
  };
  return { url, ready: fleet.ready, close };
}
