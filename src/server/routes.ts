import type { GraphQLError } from 'graphql';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ConsoleSession } from '../formats/console-session.js';
import { codedError } from '../resolvers/common/errors.js';
import { systemClock, within } from '../runtime/clock.js';
import type { Call, Serving } from './call.js';
import { answerFleetQuery, fleetQueryIn } from './fleet/fleet-query.js';
import type { Fleet, FleetCredentials, Place } from './fleet/fleet.js';
import { SHARED_HUB } from './fleet/hub-headers.js';
import type { Member } from './fleet/member.js';
import { type OriginPolicy, originRefusal } from './limits/origins.js';
import { RateLimiter } from './limits/rate-limiter.js';
import { refuse } from './limits/refusal.js';
import { serveConsole } from './pages/console-page.js';
import { serveGraphiql } from './pages/graphiql.js';
import { METRICS_TYPE, Scrapes } from './scrapes.js';
import type { SignIn } from './sign-in/sign-in.js';
import { sendJson, sendText } from './transport/plain-answers.js';

const PREFLIGHT = {
  'access-control-allow-methods': 'GET, POST',
  'access-control-allow-headers': 'accept, authorization, content-type',
  'access-control-max-age': '600',
};

const NO_HOME = 'This hub has only `clusters` here. Each cluster has its API at /clusters/NAME/graphql.';
/** A paused API server would keep a review waiting for half a minute. */
const VOUCH_MS = 5000;

const pathOf = ({ url = '' }: IncomingMessage): string => (url.split('?', 1)[0] ?? '').replace(/\/$/, '');

/** Says which cluster, page or probe answers a request. It throws a coded error for one that is turned away. */
export class Routes {
  readonly #scrapes: Scrapes;
  readonly #fleetQueries: RateLimiter;
  #ready = false;

  constructor(
    private readonly fleet: Fleet,
    private readonly serving: Serving,
    private readonly origins: OriginPolicy,
    private readonly signIn: SignIn | undefined,
  ) {
    this.#scrapes = new Scrapes(fleet, serving);
    this.#fleetQueries = new RateLimiter(systemClock, serving.limits.rateLimit / fleet.members.length);
    void fleet.ready.then(() => (this.#ready = true));
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    this.#check(request);
    const { origin } = request.headers;
    if (origin !== undefined) response.setHeader('access-control-allow-origin', origin).setHeader('vary', 'origin');
    const place = this.fleet.locate(pathOf(request));
    const { route, named, member } = place;
    if (named !== undefined && !member) {
      const error = this.#noSuchCluster();
      return route === '/graphql' ? refuse(response, error, 404) : sendText(response, 404, `${error.message}\n`);
    }
    if (route.startsWith('/auth/') && this.signIn) return this.signIn.serve(route, request, response);

    switch (route) {
      case '/graphql':
        return this.#graphql(request, response, place);
      case '/healthz':
        return sendText(response, 200, 'ok\n');
      case '/readyz':
        return this.#ready ? sendText(response, 200, 'ok\n') : sendText(response, 503, 'loading\n');
      case '/reachable': {
        const message = member ? (await member.unreachable())?.message : NO_HOME;
        return sendJson(response, message ? 503 : 200, { reachable: !message, message });
      }
      case '/metrics': {
        const call = this.fleet.callTo(place, credentialsOf(request, undefined));
        return sendText(response, 200, await this.#scrapes.text(place, call), METRICS_TYPE);
      }
      case '/session': {
        const { isFleet, home } = this.fleet;
        const signIn = (await this.signIn?.describe(request, response)) ?? null;
        const session: ConsoleSession = { cluster: named ?? null, isFleet, hasHome: home !== undefined, signIn };
        return sendJson(response, 200, session);
      }
      case '':
        return serveConsole(response);
      default:
        return sendText(response, 404, 'Not found. The API is at /graphql.\n');
    }
  }

  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    this.#check(request);
    const place = this.fleet.locate(pathOf(request));
    const { route, named, member } = place;
    if (route !== '/graphql') throw codedError('BAD_USER_INPUT', 'The API is at /graphql.');
    if (!member) throw named === undefined ? codedError('BAD_USER_INPUT', NO_HOME) : this.#noSuchCluster();
    const idToken = this.signIn && (await this.signIn.tokenForSocket(request, stream));
    await member.upgrade(request, stream, head, this.fleet.callTo(place, credentialsOf(request, idToken)));
  }

  #check({ headers }: IncomingMessage): void {
    const refusal = originRefusal(headers, this.origins);
    if (refusal) throw codedError('FORBIDDEN', refusal);
    if (headers[SHARED_HUB] !== undefined && !this.serving.needsAuth)
      throw codedError('FORBIDDEN', 'This kygraph trusts every caller, so a hub with --auth may not share it.');
    if (this.serving.closing.signal.aborted) throw codedError('UNAVAILABLE', 'kygraph is shutting down.');
  }

  async #graphql(request: IncomingMessage, response: ServerResponse, place: Place): Promise<unknown> {
    const { fleet, serving, signIn } = this;
    const { member } = place;
    if (request.method === 'OPTIONS') return response.writeHead(204, PREFLIGHT).end();
    if (request.method === 'GET' && request.headers.accept?.includes('text/html')) return serveGraphiql(response);
    const idToken = signIn && (await signIn.tokenFor(request, response));
    const call = fleet.callTo(place, credentialsOf(request, idToken));
    const query = fleet.isFleet ? await fleetQueryIn(request, member !== undefined, serving) : undefined;
    if (!query) {
      if (!member) throw codedError('BAD_USER_INPUT', NO_HOME);
      return member.serve(request, response, call);
    }
    if (serving.needsAuth && idToken === undefined) await this.#vouch(member, call);
    if (!this.#fleetQueries.take(call.address)) throw codedError('RATE_LIMITED', 'You ask about the fleet too often.');
    return answerFleetQuery(response, query, call.clusters(request.headers.authorization), serving);
  }

  /** Whoever one cluster knows may learn the names of the others. */
  async #vouch(member: Member | undefined, call: Call): Promise<void> {
    const elsewhere = 'Any cluster lists them all, at /clusters/NAME/graphql, for a token of its own.';
    if (!member) throw codedError('UNAUTHENTICATED', `This hub has no cluster that could check a token. ${elsewhere}`);
    if ((await within(VOUCH_MS, member.vouch(call), 'late')) === 'late')
      throw codedError('UNAVAILABLE', `This cluster does not answer, so your token cannot be checked. ${elsewhere}`);
  }

  #noSuchCluster(): GraphQLError {
    const names = this.serving.needsAuth ? '' : ` There are: ${this.fleet.members.map(({ name }) => name).join(', ')}.`;
    return codedError('BAD_USER_INPUT', `There is no such cluster.${names}`);
  }
}

function credentialsOf({ headers, socket }: IncomingMessage, idToken: string | undefined): FleetCredentials {
  return { authorization: headers.authorization, idToken, address: socket.remoteAddress ?? '' };
}
