import { setImmediate as nextTurn } from 'node:timers/promises';
import { childController, onAbort } from '../../runtime/abort.js';
import { asRecord } from '../../runtime/json.js';
import { LineSplitter } from '../client/framing.js';
import { type HttpResponse, parseJson } from '../client/http.js';
import { isCountedVersion, isLaterVersion, resourceVersionOf } from '../object.js';

export interface StreamListener {
  /** It wants the events after this resource version. */
  readonly from: string;
  /** Sends the request that all listeners of one key would send. */
  open(from: string, signal: AbortSignal): Promise<HttpResponse>;
  opened(): void;
  /** If this throws, the stream ends for this listener alone. */
  event(line: Buffer): void;
}

/** `regrouped`: another listener has come, so listen again at once, from the last version seen. */
export type StreamEnd = 'ended' | 'regrouped';

interface Member {
  readonly listener: StreamListener;
  readonly resolve: (end: StreamEnd) => void;
  readonly reject: (error: unknown) => void;
  /** The stream starts before its version, and has not yet passed it. */
  isAhead: boolean;
}

interface Stream {
  readonly members: Set<Member>;
  readonly lifetime: AbortController;
  hasStarted: boolean;
}

/**
 * One connection for all watchers of one collection. Each keeps its own list, store and version, so stopping or
 * requeueing one costs the others nothing. A newcomer gets a new connection, since the old one may be why it was requeued.
 */
export class WatchStreams {
  readonly #streams = new Map<string, Stream>();

  listen(collection: string, listener: StreamListener, signal: AbortSignal): Promise<StreamEnd> {
    // Versions that cannot be ordered can share only a stream that starts at the very same one.
    const key = isCountedVersion(listener.from) ? collection : `${collection} ${listener.from}`;
    const stream = this.#gather(key);
    const listening = childController(signal);
    return new Promise<StreamEnd>((resolve, reject) => {
      const member = { listener, resolve, reject, isAhead: false };
      stream.members.add(member);
      onAbort(listening.signal, () => {
        reject(new Error('the watch was stopped'));
        stream.members.delete(member);
        if (stream.members.size === 0) this.#close(key, stream);
      });
    }).finally(() => {
      listening.abort();
    });
  }

  /** The stream that is about to start. One that has started makes way, and its members come back within the turn. */
  #gather(key: string): Stream {
    const earlier = this.#streams.get(key);
    if (earlier && !earlier.hasStarted) return earlier;
    if (earlier) this.#finish(key, earlier, ({ resolve }) => resolve('regrouped'));
    const stream = { members: new Set<Member>(), lifetime: childController(), hasStarted: false };
    this.#streams.set(key, stream);
    this.#run(stream).then(
      () => this.#finish(key, stream, ({ resolve }) => resolve('ended')),
      (error: unknown) => this.#finish(key, stream, ({ reject }) => reject(error)),
    );
    return stream;
  }

  async #run(stream: Stream): Promise<void> {
    const { members, lifetime } = stream;
    await nextTurn();
    lifetime.signal.throwIfAborted();
    stream.hasStarted = true;
    const { listener: first } = [...members].reduce((a, b) =>
      isLaterVersion(a.listener.from, b.listener.from) ? b : a,
    );
    for (const member of members) member.isAhead = member.listener.from !== first.from;
    const response = await first.open(first.from, lifetime.signal);
    for (const { listener } of members) listener.opened();
    const lines = new LineSplitter();
    for await (const chunk of response.body) {
      lifetime.signal.throwIfAborted();
      for (const line of lines.push(chunk)) {
        for (const member of members) {
          try {
            deliver(member, line);
          } catch (error) {
            members.delete(member);
            member.reject(error);
          }
        }
      }
    }
    lines.end();
  }

  #finish(key: string, stream: Stream, settle: (member: Member) => void): void {
    for (const member of stream.members) settle(member);
    stream.members.clear();
    this.#close(key, stream);
  }

  #close(key: string, stream: Stream): void {
    stream.lifetime.abort();
    if (this.#streams.get(key) === stream) this.#streams.delete(key);
  }
}

function deliver(member: Member, line: Buffer): void {
  if (member.isAhead) {
    // An error has no version, and is for everyone.
    const version = resourceVersionOf(asRecord(parseJson(line)).object);
    if (version && !isLaterVersion(version, member.listener.from)) return;
    member.isAhead = false;
  }
  member.listener.event(line);
}
