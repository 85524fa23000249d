import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { clusterPath } from '../../formats/cluster-path.js';
import type { ConsoleSession } from '../../formats/console-session.js';
import { keepToken } from '../api/pasted-tokens.js';
import { pageOf, rootPath } from '../api/session.js';
import { Logo } from '../ui/icon.js';
import { Notice } from '../ui/states.js';
import { hrefOf } from './route.js';

/** How the last visit ended. */
export interface Left {
  readonly why?: string | undefined;
  /** Where the identity provider ends its own session. */
  readonly providerUrl?: string | undefined;
}

interface SignInProps {
  readonly session: ConsoleSession;
  readonly left: Left;
  readonly onToken: (token: string) => void;
  readonly onSignOut: () => void;
}

export function SignIn({ session, left, onToken, onSignOut }: SignInProps): ReactNode {
  const { signIn, cluster, isFleet } = session;
  const why = signIn?.ended ?? left.why;
  const form = <TokenForm {...{ session, onToken }} />;
  // From the public address, where the cookies belong.
  const next = `${signIn?.root ?? ''}${cluster === null ? '' : clusterPath(cluster)}/${location.hash}`;
  return (
    <main className="gate">
      <div className="card stack">
        <h1 className="brand">
          <Logo /> Sign in to kygraph
        </h1>
        {cluster !== null && (
          <p className="wraps">
            For the cluster <strong>{cluster}</strong>.
          </p>
        )}
        {why && <Notice tone="bad">{why}</Notice>}
        {signIn ? (
          <>
            <p className="muted">You will see and do only what the cluster lets your account.</p>
            <button
              className="primary"
              autoFocus
              onClick={() => location.assign(`${signIn.root}/auth/sign-in?next=${encodeURIComponent(next)}`)}
            >
              Sign in with your provider
            </button>
            {signIn.user !== null && <button onClick={onSignOut}>Sign out {signIn.user}</button>}
            {left.providerUrl && <a href={left.providerUrl}>Sign out of the provider too</a>}
            <details>
              <summary>Use a token instead</summary>
              {form}
            </details>
          </>
        ) : (
          form
        )}
        {isFleet && cluster !== null && <a href={`${rootPath()}/`}>All clusters</a>}
      </div>
    </main>
  );
}

function TokenForm({ session, onToken }: Pick<SignInProps, 'session' | 'onToken'>): ReactNode {
  const [text, setText] = useState('');
  const [cluster, setCluster] = useState('');
  const [isMistyped, setMistyped] = useState(false);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    // A token copied from a terminal may have been wrapped.
    const token = text.replace(/^\s*Bearer\s/i, '').replace(/\s/g, '');
    if (!/^[!-~]{1,12000}$/.test(token)) return setMistyped(true);
    if (!cluster.trim()) return onToken(token);
    const page = pageOf(cluster.trim());
    keepToken(page, token);
    location.assign(`${page}/${hrefOf('fleet')}`);
  };
  return (
    <form className="stack" onSubmit={submit}>
      <p className="muted">Use a Kubernetes bearer token. You will see and do only what the cluster lets it.</p>
      {isMistyped && <Notice tone="bad">That does not look like a token.</Notice>}
      {!isSecureContext && (
        <Notice tone="warn">This page is not served over HTTPS, so the token would travel unencrypted.</Notice>
      )}
      {session.isFleet && session.cluster === null && (
        <label className="field">
          Cluster{session.hasHome ? ', unless it is this kygraph’s own' : ''}
          <input required={!session.hasHome} value={cluster} onChange={(event) => setCluster(event.target.value)} />
        </label>
      )}
      <label className="field">
        Token
        <input
          type="password"
          autoComplete="off"
          autoFocus={!session.signIn}
          required
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </label>
      <button className="primary">Sign in</button>
      <p className="muted small">
        For a service account: <code>kubectl create token NAME -n NAMESPACE</code>. The token is kept in this tab only.
      </p>
    </form>
  );
}
