import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { Logo } from '../ui/icon.js';
import { Notice } from '../ui/states.js';

export function SignIn({ refusal, onToken }: { refusal?: string; onToken: (token: string) => void }): ReactNode {
  const [text, setText] = useState('');
  const [problem, setProblem] = useState(refusal);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    // A token copied from a terminal may have been wrapped.
    const token = text.replace(/^\s*Bearer\s/i, '').replace(/\s/g, '');
    if (/^[!-~]{1,12000}$/.test(token)) onToken(token);
    else setProblem('That does not look like a token.');
  };
  return (
    <main className="gate">
      <form className="card stack" onSubmit={submit}>
        <h1 className="brand">
          <Logo /> Sign in to kygraph
        </h1>
        <p className="muted">Use a Kubernetes bearer token. You will see and do only what the cluster lets it.</p>
        {problem && <Notice tone="bad">{problem}</Notice>}
        {!isSecureContext && (
          <Notice tone="warn">This page is not served over HTTPS, so the token would travel unencrypted.</Notice>
        )}
        <label className="field">
          Token
          <input
            type="password"
            autoComplete="off"
            autoFocus
            required
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </label>
        <button className="primary">Sign in</button>
        <p className="muted small">
          For a service account: <code>kubectl create token NAME -n NAMESPACE</code>. The token is kept in this tab
          only.
        </p>
      </form>
    </main>
  );
}
