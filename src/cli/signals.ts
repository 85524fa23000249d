import { childController } from '../runtime/abort.js';

/** Whatever is still unfinished this long after the signal is abandoned. */
const GRACE_MS = 9000;

/** Fires on Ctrl-C, SIGTERM or a closed terminal. */
export function interruption(): AbortSignal {
  const controller = childController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // A second signal changes nothing: npm forwards one that the terminal has already sent.
    process.on(name, () => {
      setTimeout(() => process.exit(1), GRACE_MS).unref();
      controller.abort();
    });
  }
  return controller.signal;
}
