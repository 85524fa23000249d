import { type ReactNode, useEffect, useState } from 'react';
import { Link } from '../api/link.js';
import { LinkContext } from '../api/use-link.js';
import { useAnswer } from '../api/use-loaded.js';
import { LoopChangesDocument, ServiceDocument } from '../operations.generated.js';
import { Show } from '../ui/states.js';
import { Frame } from './frame.js';
import { OutageContext, outageOf } from './link-status.js';
import { SignIn } from './sign-in.js';
import { useStored } from './stored.js';
import { type Theme, useTheme } from './theme.js';

/** Tries without a token first, since kygraph may need none. Nothing that one token loaded is shown under another. */
export function App(): ReactNode {
  const theme = useTheme();
  const [token, setToken] = useStored('sessionStorage', 'token');
  const [signedOut, setSignedOut] = useState<{ why?: string }>();
  const [link, setLink] = useState<Link>();

  const signOut = (why?: string): void => {
    setToken(undefined);
    setSignedOut({ why });
    setLink(undefined);
  };
  useEffect(() => {
    if (signedOut) return undefined;
    const opened = new Link(token, (why) => signOut(token && why));
    setLink(opened);
    return () => opened.close();
  }, [token, signedOut]);

  if (signedOut) {
    const signIn = (given: string): void => {
      setToken(given);
      setSignedOut(undefined);
    };
    return <SignIn refusal={signedOut.why} onToken={signIn} />;
  }
  return (
    link && (
      <LinkContext value={link}>
        <Session theme={theme} onSignOut={() => signOut()} />
      </LinkContext>
    )
  );
}

function Session({ theme, onSignOut }: { theme: Theme; onSignOut: () => void }): ReactNode {
  // This poll is also what notices an expired token, and that requests get through again.
  const loaded = useAnswer(ServiceDocument, {}, { everyMs: 5000, changes: LoopChangesDocument });
  if (loaded.data)
    return (
      <OutageContext value={outageOf(loaded)}>
        <Frame service={loaded.data.service} theme={theme} onSignOut={onSignOut} />
      </OutageContext>
    );
  return (
    <main className="gate">
      <Show of={loaded}>{() => null}</Show>
    </main>
  );
}
