import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { type Problem, problemOf } from '../../kube/problem.js';
import { codedError } from '../../resolvers/common/errors.js';
import type { Findings } from '../../resolvers/findings/answer.js';
import type { Call, Serving } from '../call.js';
import type { ClusterApi } from '../cluster-api.js';
import type { Member } from './member.js';
import { Pulse } from './pulse.js';

const PATIENCE_MS = 3000;
/** A reason can name an address, a file or a program. */
const WITHHELD = "kygraph cannot use the cluster's API server. Its log says why.";

/** A cluster that this process follows. It has an API once it has first been reached. */
export class LocalMember implements Member {
  readonly takesSignIn = true;
  readonly settled: Promise<void>;
  #api: ClusterApi | undefined;
  #whyNotStarted: Problem = { code: 'UNREACHABLE', message: 'The cluster has not answered yet.' };
  #settle: () => void = () => undefined;
  readonly #pulse = new Pulse('The API server', PATIENCE_MS, () => this.#probe());

  constructor(
    readonly name: string,
    private readonly serving: Serving,
  ) {
    this.settled = new Promise((resolve) => (this.#settle = resolve));
  }

  get api(): ClusterApi | undefined {
    return this.#api;
  }

  started(api: ClusterApi): void {
    this.#api = api;
    void api.service.controllers.ready.then(this.#settle);
  }

  failed(message: string): void {
    this.#whyNotStarted = this.#shown({ code: 'UNREACHABLE', message });
    this.#settle();
  }

  serve(request: IncomingMessage, response: ServerResponse, call: Call): Promise<void> {
    return this.#running().serve(request, response, call);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, call: Call): void {
    this.#running().upgrade(request, stream, head, call);
  }

  async vouch({ authorization, address }: Call): Promise<void> {
    await this.#running().authenticate(authorization, address);
  }

  unreachable(): Promise<Problem | undefined> {
    return this.#api ? this.#pulse.check() : Promise.resolve(this.#whyNotStarted);
  }

  async findings(call: Call): Promise<Findings> {
    return this.#running().findings(call);
  }

  terminate(): void {
    this.#api?.terminate();
  }

  #running(): ClusterApi {
    if (!this.#api) throw codedError('UNAVAILABLE', this.#whyNotStarted.message);
    return this.#api;
  }

  /** A watch tells only after most of a minute that the server has gone silent. */
  async #probe(): Promise<Problem | undefined> {
    try {
      await this.#running().service.controllers.cluster.reader.get('/api', { signal: this.serving.closing.signal });
      return undefined;
    } catch (error) {
      return this.#shown(problemOf(error, { verb: 'reach', target: 'the API server' }));
    }
  }

  #shown({ code, message }: Problem): Problem {
    return { code, message: this.serving.needsAuth ? WITHHELD : message };
  }
}
