type LogMethod = (fields: Readonly<Record<string, unknown>>, message: string) => void;

/** Fields hold names, counts and codes: never a token, an object's content or a remote error's text. */
export interface Logger {
  readonly debug: LogMethod;
  readonly info: LogMethod;
  readonly warn: LogMethod;
  readonly error: LogMethod;
}
