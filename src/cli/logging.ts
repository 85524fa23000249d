import { type DestinationStream, pino } from 'pino';
import { escapeDocument } from '../formats/escape.js';
import { errorCode } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';

export interface Logs {
  readonly log: Logger;
  /** Written at every level. */
  readonly audit: Logger;
}

/** An unforeseen error's message can quote whatever it choked on, so only its kind and its frames are logged. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { name: typeof error };
  const frames = error.stack
    ?.replace(error.message, '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  return { name: error.name, code: errorCode(error), stack: frames?.map((frame) => frame.trim()) };
}

/** One JSON object a line, by default on standard error. */
export function createLogs(level: string, destination: DestinationStream = process.stderr): Logs {
  const log = pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      // JSON escapes only the first 32 control characters.
      hooks: { streamWrite: escapeDocument },
      serializers: { error: describeError },
    },
    destination,
  );
  return { log, audit: log.child({}, { level: 'info' }) };
}

/** The same logs, with a cluster's name on each line. */
export function logsOf(logs: Logs, cluster: string): Logs {
  const labelled = (logger: Logger): Logger => {
    const at =
      (level: keyof Logger): Logger[keyof Logger] =>
      (fields, message) =>
        logger[level]({ cluster, ...fields }, message);
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
  };
  return { log: labelled(logs.log), audit: labelled(logs.audit) };
}
