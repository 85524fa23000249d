import { setMaxListeners } from 'node:events';

/** A function rather than a property read, which TypeScript would wrongly narrow across an `await`. */
export function isAborted(signal: AbortSignal): boolean {
  return signal.aborted;
}

export function onAbort(signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    onAbort(signal, resolve);
  });
}

/**
 * A controller that also aborts with `parent`. Abort it when done: that is what unhooks it.
 * (`AbortSignal.any` keeps every child of a long-lived parent in memory on Node 20.)
 */
export function childController(parent?: AbortSignal): AbortController {
  const child = new AbortController();
  setMaxListeners(0, child.signal);
  const abort = (): void => {
    child.abort();
  };
  if (parent?.aborted) abort();
  else if (parent) {
    parent.addEventListener('abort', abort);
    onAbort(child.signal, () => {
      parent.removeEventListener('abort', abort);
    });
  }
  return child;
}
