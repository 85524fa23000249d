/** What the console learns from `session`, beside its page. It holds no token. */
export interface ConsoleSession {
  /** The one that the page's address names. */
  readonly cluster: string | null;
  readonly isFleet: boolean;
  /** Whether there is a cluster at `/graphql`. */
  readonly hasHome: boolean;
  /** Null without OIDC. */
  readonly signIn: SignInState | null;
}

export interface SignInState {
  /** `--public-url`, without its last slash. */
  readonly root: string;
  /** Null while nobody is signed in. */
  readonly user: string | null;
  /** When to ask again, which renews the ID token. */
  readonly renewInMs: number | null;
  /** It changes with each new ID token. */
  readonly expiresAt: number | null;
  /** Why a sign-in has just ended. */
  readonly ended: string | null;
}
