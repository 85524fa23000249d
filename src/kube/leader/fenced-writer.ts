import type { KubeWriter, WriteOptions } from '../client/client.js';

/** The right to write was lost before the request left, so nothing was sent. */
export class FencedError extends Error {}

/**
 * A writer whose every request is checked at the last moment before it is sent. A Lease is no fence: a process
 * can be paused between deciding and sending, and wake up after another has taken over.
 *
 * `timeLeftMs` is how long a write may take from now and still end before any successor starts, or 0 to forbid it.
 */
export function fenced(writer: KubeWriter, timeLeftMs: () => number): KubeWriter {
  const guard = (): void => {
    if (timeLeftMs() <= 0) throw new FencedError();
  };
  const limited = ({ query, headers, signal, dryRun, idleTimeoutMs }: WriteOptions = {}): WriteOptions => {
    guard();
    const ms = Math.ceil(timeLeftMs());
    // The API server abandons the request at the same deadline.
    return {
      headers,
      signal,
      dryRun,
      idleTimeoutMs,
      guard,
      answerTimeoutMs: ms,
      query: { timeout: `${ms}ms`, ...query },
    };
  };
  return {
    create: async (path, object, options) => writer.create(path, object, limited(options)),
    update: async (path, object, options) => writer.update(path, object, limited(options)),
    patch: async (path, patch, options) => writer.patch(path, patch, limited(options)),
    delete: async (path, deleteOptions, options) => writer.delete(path, deleteOptions, limited(options)),
  };
}
