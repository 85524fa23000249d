import type { IncomingMessage } from 'node:http';

const kept = new WeakMap<IncomingMessage, Buffer>();

/** For a body that has been read on the way. Yoga takes it from `body`. */
export function keepBody(request: IncomingMessage, bytes: Buffer): void {
  kept.set(request, bytes);
  Object.assign(request, { body: bytes.toString() });
}

export const bodyRead = (request: IncomingMessage): Buffer | undefined => kept.get(request);
