import { SetupError } from '../../runtime/errors.js';

/** The places, other than a GET of the API server, that an entry may call. */
export class AllowList {
  readonly #prefixes: readonly URL[];

  /** A prefix is a URL, or a path on the API server. */
  constructor(
    prefixes: readonly string[],
    private readonly apiServer: URL,
  ) {
    this.#prefixes = prefixes.map((prefix) => {
      if (prefix.startsWith('/')) return this.onApiServer(prefix);
      if (/^https?:\/\//i.test(prefix) && URL.canParse(prefix)) return new URL(prefix);
      throw new SetupError(
        `--allow-service "${prefix}" must be an http:// or https:// URL, or an API path starting with /`,
      );
    });
  }

  onApiServer(path: string): URL {
    return new URL(this.apiServer.origin + path);
  }

  /** Compares parsed origins and whole path segments, so `http://a.example` does not allow `http://a.example.org`. */
  allows({ origin, pathname }: URL): boolean {
    return this.#prefixes.some((prefix) => {
      const base = prefix.pathname.replace(/\/$/, '');
      // Some servers decode an escaped slash before they resolve the dots around it.
      const mayClimb = base !== '' && /(\.|%2e){2}/i.test(pathname) && /%2f|%5c|;/i.test(pathname);
      return origin === prefix.origin && !mayClimb && (pathname === base || pathname.startsWith(`${base}/`));
    });
  }
}
