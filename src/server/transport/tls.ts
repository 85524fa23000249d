import type { Server } from 'node:https';
import { createSecureContext } from 'node:tls';
import { onAbort } from '../../runtime/abort.js';
import { SetupError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { readFileOrExplain } from '../../runtime/text-file.js';

export interface TlsFiles {
  readonly cert: string;
  readonly key: string;
}

const REREAD_MS = 30_000;

export function readKeyPair(files: TlsFiles): { cert: Buffer; key: Buffer } {
  const pair = { cert: readFileOrExplain(files.cert, 'TLS certificate'), key: readFileOrExplain(files.key, 'TLS key') };
  try {
    createSecureContext(pair);
  } catch {
    throw new SetupError(`${files.cert} and ${files.key} are not a PEM certificate and its key`);
  }
  return pair;
}

/** Picks up a renewed certificate. While the files do not match, as in the middle of a renewal, the old one stays. */
export function followKeyPair(server: Server, files: TlsFiles, log: Logger, signal: AbortSignal): void {
  const timer = setInterval(() => {
    try {
      server.setSecureContext(readKeyPair(files));
    } catch (error) {
      log.warn({}, `The TLS certificate was not reloaded: ${(error as Error).message}.`);
    }
  }, REREAD_MS);
  onAbort(signal, () => {
    clearInterval(timer);
  });
}
