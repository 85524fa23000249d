import { clusterIn, clusterPath } from '../../formats/cluster-path.js';
import { codedError, hasCode } from '../../resolvers/common/errors.js';
import type { Findings } from '../../resolvers/findings/answer.js';
import type { ClusterView } from '../../resolvers/fleet/clusters.js';
import { within } from '../../runtime/clock.js';
import { lazily } from '../../runtime/memoized.js';
import type { Call } from '../call.js';
import type { Member } from './member.js';

/** `/readyz` waits this long for the rest, once one cluster has loaded or failed. */
const STRAGGLER_MS = 10_000;
const FINDINGS_MS = 5000;
const ROUTES = /\/(graphql|session|reachable|metrics)$/;

/** What a path asks for. */
export interface Place {
  /** The path below the cluster's, or else the whole of it. */
  readonly route: string;
  /** The cluster that the path names, whether or not there is such. */
  readonly named: string | undefined;
  readonly member: Member | undefined;
}

export interface FleetCredentials {
  /** The request's own, which is meant only for the cluster that it was sent to. */
  readonly authorization: string | undefined;
  /** From a sign-in, which is to the whole fleet. */
  readonly idToken: string | undefined;
  readonly address: string;
}

/** The clusters that one port serves. */
export class Fleet {
  readonly ready: Promise<unknown>;
  readonly #byName: ReadonlyMap<string, Member>;

  constructor(
    readonly members: readonly Member[],
    /** The one at `/graphql`. */
    readonly home: Member | undefined,
    /** False for a kygraph that was started for one cluster. */
    readonly isFleet: boolean,
  ) {
    this.#byName = new Map(members.map((member) => [member.name, member]));
    const loading = members.flatMap(({ settled }) => settled ?? []);
    const first = loading.length > 0 ? Promise.race(loading) : Promise.resolve();
    this.ready = first.then(() => within(STRAGGLER_MS, Promise.all(loading), undefined));
  }

  locate(path: string): Place {
    const route = ROUTES.exec(path)?.[0] ?? '';
    const named = clusterIn(path.slice(0, path.length - route.length));
    if (named === undefined) return { route: path, named, member: this.home };
    return { route, named, member: this.#byName.get(named) };
  }

  /** For a request to this place. */
  callTo(place: Place, credentials: FleetCredentials): Call {
    return {
      ...this.#callTo(place.member, place.member, credentials),
      mayChange: place.named !== undefined || this.members.length === 1,
      clusters: (authorization) =>
        this.members.map((member) => {
          const call = this.#callTo(member, place.member, { ...credentials, authorization });
          return viewOf(member, call, member === place.member);
        }),
    };
  }

  #callTo(member: Member | undefined, asked: Member | undefined, credentials: FleetCredentials): Call {
    const { authorization, idToken, address } = credentials;
    const signedIn = idToken !== undefined && member?.takesSignIn ? `Bearer ${idToken}` : undefined;
    const own = member === asked ? authorization : undefined;
    return { authorization: own ?? signedIn, address, mayChange: false, clusters: () => [] };
  }
}

function viewOf(member: Member, call: Call, isCurrent: boolean): ClusterView {
  const unreachable = lazily(() => member.unreachable());
  const read = async (): Promise<Findings> => {
    const findings = await within(FINDINGS_MS, member.findings(call), undefined);
    if (!findings) throw codedError('UNAVAILABLE', `The cluster gave no findings within ${FINDINGS_MS / 1000} s.`);
    return findings;
  };
  const findings = async (): Promise<Findings | null> => {
    if (await unreachable()) return null;
    return read().catch((error: unknown) => {
      if (call.authorization !== undefined || !hasCode(error, 'UNAUTHENTICATED')) throw error;
      throw codedError('UNAUTHENTICATED', `Ask at ${clusterPath(member.name)}/graphql, with a token of that cluster.`);
    });
  };
  return { name: member.name, isCurrent, unreachable, findings: lazily(findings) };
}
