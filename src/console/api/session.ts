import { clusterPath, rootOf } from '../../formats/cluster-path.js';
import type { ConsoleSession } from '../../formats/console-session.js';

/** The page's path without its last slash. Everything is relative to it, so that any path prefix works. */
export const PAGE = location.pathname.replace(/\/$/, '');

const REQUEST_MS = 30_000;
const RETRY_MS = 3000;

/** Where the page is, and who has signed in. Their tokens are in cookies that this script cannot read. */
class SessionKeeper {
  readonly #listeners = new Set<() => void>();
  #session: ConsoleSession | undefined;
  #loading: Promise<void> | undefined;
  #renewAt = 0;
  #timer: number | undefined;

  readonly current = (): ConsoleSession | undefined => this.#session;

  readonly listen = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** For before each request. A laptop that wakes has an expired token, and timers that have not fired yet. */
  fresh(): Promise<void> | undefined {
    return Date.now() >= this.#renewAt ? this.load() : undefined;
  }

  /** It never rejects. Tabs take turns, since a provider may take a refresh token only once. */
  load(): Promise<void> {
    const read = (): Promise<void> => this.#read();
    this.#loading ??= (async () => {
      await (isSecureContext && this.#session?.signIn ? navigator.locks.request('kygraph', read).catch(read) : read());
      this.#loading = undefined;
    })();
    return this.#loading;
  }

  async #read(): Promise<void> {
    let waitMs = RETRY_MS;
    try {
      const response = await fetch(`${location.origin}${PAGE}/session`, { signal: AbortSignal.timeout(REQUEST_MS) });
      if (response.ok) this.#session = (await response.json()) as ConsoleSession;
      if (response.ok) waitMs = this.#session?.signIn?.renewInMs ?? Infinity;
    } catch {
      // The link tells that kygraph is away.
    }
    this.#renewAt = Date.now() + waitMs;
    clearTimeout(this.#timer);
    if (waitMs < 2 ** 31) this.#timer = setTimeout(() => void this.load(), waitMs);
    for (const listener of this.#listeners) listener();
  }
}

export const sessionKeeper = new SessionKeeper();

/** The path of kygraph's root, without its last slash. */
export const rootPath = (): string => rootOf(PAGE, sessionKeeper.current()?.cluster);

/** The path of a cluster's console, without its last slash. */
export const pageOf = (cluster: string): string => rootPath() + clusterPath(cluster);

/** Ends the sign-in. Gives the page that ends the provider's own session, if it has one. */
export async function endSignIn(): Promise<string | undefined> {
  const response = await fetch(`${location.origin}${rootPath()}/auth/sign-out`, { method: 'POST' });
  if (!response.ok) throw new Error(`kygraph answered ${response.status}`);
  const { providerUrl } = (await response.json()) as { providerUrl: string | null };
  return providerUrl?.startsWith('https://') ? providerUrl : undefined;
}
