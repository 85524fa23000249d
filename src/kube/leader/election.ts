import { isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { asNumber, asRecord, type JsonRecord } from '../../runtime/json.js';
import type { KubeWriter } from '../client/client.js';
import type { Cluster } from '../cluster.js';
import { hasStatus } from '../errors.js';
import { resourceVersionOf } from '../object.js';
import { type Problem, problemOf, sameProblem } from '../problem.js';
import { pathOf } from '../resource-type.js';
import { decodeLease, type Lease, LEASES, microTime } from './lease.js';

export interface ElectionOptions {
  readonly namespace: string;
  readonly name: string;
  /** Unique to this process. */
  readonly identity: string;
}

const LEASE_SECONDS = 15;
/** No write starts later than this after a renewal was sent, which leaves it 5 s to end before a successor can begin. */
const TERM_MS = 10_000;
const RETRY_MS = 2000;
const REQUEST = { answerTimeoutMs: 4000, idleTimeoutMs: 4000 };

/** When a renewal was sent, by both clocks: one stands still while the machine sleeps, and the other can be set back. */
interface Term {
  readonly wall: number;
  readonly monotonic: number;
}

/** Elects one writer by a Lease. Another's Lease is timed by our own clock, from when we last saw it change. */
export class Election {
  /** Something that `isLeader`, `isHeld` or `problem` says has changed. */
  readonly changed = new Emitter();
  #term: Term | undefined;
  #terms = 0;
  #seen:
    { readonly object: JsonRecord | undefined; readonly lease: Lease | undefined; readonly since: number } | undefined;
  #problem: Problem | undefined;
  readonly #path: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: ElectionOptions,
  ) {
    this.#path = pathOf(LEASES, options);
  }

  get isLeader(): boolean {
    return this.timeLeftMs() > 0;
  }

  /** Goes up whenever another process may have written since this one last could. */
  get termNumber(): number {
    return this.#terms;
  }

  /** Whether any replica holds the Lease. Undefined while that cannot be read. */
  get isHeld(): boolean | undefined {
    if (this.isLeader) return true;
    return this.#seen && !this.#problem ? !this.#isVacant() : undefined;
  }

  get problem(): Problem | undefined {
    return this.#problem;
  }

  /** How long until a successor could begin, or 0 once the term is over. */
  timeLeftMs(): number {
    const { clock } = this.cluster;
    if (!this.#term) return 0;
    const elapsed = Math.max(clock.now() - this.#term.wall, clock.monotonic() - this.#term.monotonic);
    return elapsed < TERM_MS ? LEASE_SECONDS * 1000 - elapsed : 0;
  }

  /** Reads the Lease live. True if nobody holds it, so that whoever leads next has yet to begin. */
  async checkVacant(signal: AbortSignal): Promise<boolean> {
    await this.#observe(signal);
    return this.#isVacant();
  }

  /** Takes and renews the Lease until `signal` fires. */
  async run(writer: KubeWriter, signal: AbortSignal): Promise<void> {
    let told = '';
    while (!isAborted(signal)) {
      const problem = await this.#campaign(writer, signal);
      if (isAborted(signal)) return;
      if (problem && !sameProblem(problem, this.#problem))
        this.cluster.log.warn({ code: problem.code }, problem.message);
      this.#problem = problem;
      const state = JSON.stringify([this.isLeader, this.isHeld, this.#terms, problem]);
      if (state !== told) this.changed.emit();
      told = state;
      await sleep(this.cluster.clock, RETRY_MS, signal);
    }
  }

  /** Lets another replica take over at once. Call it after `run` has ended, and only once no write is under way. */
  async release(writer: KubeWriter): Promise<void> {
    const wasCandidate = this.#terms > 0;
    this.#term = undefined;
    const options = { answerTimeoutMs: 1000, idleTimeoutMs: 1000 };
    try {
      const object = wasCandidate ? await this.cluster.reader.get(this.#path, options) : undefined;
      if (!object || decodeLease(object).holder !== this.options.identity) return;
      await writer.update(this.#path, { ...object, spec: { ...asRecord(object.spec), holderIdentity: '' } }, options);
    } catch {
      this.cluster.log.warn({}, 'The Lease could not be given up, and will lapse instead.');
    }
  }

  async #observe(signal: AbortSignal): Promise<JsonRecord | undefined> {
    const object = await this.cluster.reader.get(this.#path, { ...REQUEST, signal }).catch((error: unknown) => {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    });
    if (!this.#seen || resourceVersionOf(object) !== resourceVersionOf(this.#seen.object)) {
      // A Lease that is deleted from under its holder may still be believed in, so it is waited out like any other.
      this.#seen = {
        object,
        lease: object ? decodeLease(object) : this.#seen?.lease,
        since: this.cluster.clock.monotonic(),
      };
    }
    return object;
  }

  #isVacant(): boolean {
    const { lease, since = 0 } = this.#seen ?? {};
    return !lease?.holder || this.cluster.clock.monotonic() - since >= lease.durationMs;
  }

  async #campaign(writer: KubeWriter, signal: AbortSignal): Promise<Problem | undefined> {
    const { clock, log } = this.cluster;
    const { namespace, name, identity } = this.options;
    let verb = 'get';
    try {
      const object = await this.#observe(signal);
      const isOurs = this.#seen?.lease?.holder === identity;
      if (!isOurs) this.#term = undefined;
      if (!isOurs && !this.#isVacant()) return undefined;

      const term = { wall: clock.now(), monotonic: clock.monotonic() };
      const previous = asRecord(object?.spec);
      const taken = {
        holderIdentity: identity,
        acquireTime: microTime(term.wall),
        leaseTransitions: (asNumber(previous.leaseTransitions) ?? -1) + 1,
      };
      const spec = {
        ...previous,
        ...(isOurs && object ? {} : taken),
        renewTime: microTime(term.wall),
        leaseDurationSeconds: LEASE_SECONDS,
      };
      verb = object ? 'update' : 'create';
      const written = await (object
        ? writer.update(this.#path, { ...object, spec }, { ...REQUEST, signal })
        : writer.create(pathOf(LEASES, { namespace }), { metadata: { name }, spec }, { ...REQUEST, signal }));
      this.#seen = { object: written, lease: decodeLease(written), since: term.monotonic };
      if (!this.isLeader) {
        this.#terms++;
        log.info({ identity }, 'leading');
      }
      this.#term = term;
      return undefined;
    } catch (error) {
      if (hasStatus(error, 409)) return undefined;
      if (hasStatus(error, 404))
        return {
          code: 'INVALID_SPEC',
          message: `The namespace ${namespace}, where kygraph keeps its Lease, does not exist.`,
        };
      return problemOf(error, { verb, target: `the Lease ${namespace}/${name} (leases.coordination.k8s.io)` });
    }
  }
}
