import { asRecord, asText } from './json.js';

/** The user's set-up is wrong. The message is one line, fit to print as it is. */
export class SetupError extends Error {}

export function errorCode(error: unknown): string | undefined {
  return asText(asRecord(error).code);
}
