import { type ReactNode, useEffect, useState } from 'react';
import type { ConsoleSession } from '../../formats/console-session.js';
import { Link } from '../api/link.js';
import { forgetTokens, keepToken, tokenOf } from '../api/pasted-tokens.js';
import { messageOf } from '../api/request.js';
import { endSignIn, PAGE, rootPath, sessionKeeper } from '../api/session.js';
import { LinkContext } from '../api/use-link.js';
import { useAnswer } from '../api/use-loaded.js';
import { LoopChangesDocument, ServiceDocument } from '../operations.generated.js';
import { FleetPage } from '../screens/fleet/fleet.js';
import { Show } from '../ui/states.js';
import { Frame } from './frame.js';
import { OutageContext, outageOf } from './link-status.js';
import { ClusterNameContext, useSession } from './place.js';
import { type Left, SignIn } from './sign-in.js';
import { type Theme, useTheme } from './theme.js';

export function App(): ReactNode {
  const theme = useTheme();
  const session = useSession();
  const [left, setLeft] = useState<Left>();
  if (!session)
    return (
      <main className="gate">
        <p className="muted">Connecting to kygraph…</p>
      </main>
    );
  // Nothing that one user loaded is shown to another.
  return <Gate key={session.signIn?.user} {...{ session, theme, left, setLeft }} />;
}

interface GateProps {
  readonly session: ConsoleSession;
  readonly theme: Theme;
  readonly left: Left | undefined;
  readonly setLeft: (left: Left | undefined) => void;
}

/** Tries without a token first, since kygraph may need none. Nothing that one token loaded is shown under another. */
function Gate({ session, theme, left, setLeft }: GateProps): ReactNode {
  const [token, setToken] = useState(() => tokenOf(PAGE));
  const [link, setLink] = useState<Link>();
  const isSignedIn = Boolean(session.signIn?.user);

  const leave = (how: Left): void => {
    keepToken(PAGE, undefined);
    setToken(undefined);
    setLeft(how);
    setLink(undefined);
  };
  const signOut = (): void => {
    forgetTokens();
    leave({});
    if (!isSignedIn) return;
    void endSignIn()
      .then(
        (providerUrl) => setLeft({ providerUrl }),
        (error: unknown) => setLeft({ why: `You are still signed in: ${messageOf(error)}.` }),
      )
      .then(() => sessionKeeper.load());
  };
  const hasLeft = left !== undefined;
  useEffect(() => {
    if (hasLeft) return undefined;
    const opened = new Link(token, (why) => {
      leave({ why: token !== undefined || isSignedIn ? why : undefined });
      if (isSignedIn) void sessionKeeper.load();
    });
    setLink(opened);
    return () => opened.close();
  }, [token, hasLeft]);

  if (left) {
    const signIn = (given: string): void => {
      keepToken(PAGE, given);
      setToken(given);
      setLeft(undefined);
    };
    return <SignIn key={left.why} {...{ session, left }} onToken={signIn} onSignOut={signOut} />;
  }
  return (
    link && (
      <LinkContext value={link}>
        {session.isFleet && session.cluster === null ? (
          <FleetPage onSignOut={isSignedIn || token !== undefined ? signOut : undefined} />
        ) : (
          <OneCluster {...{ session, theme }} onSignOut={signOut} />
        )}
      </LinkContext>
    )
  );
}

function OneCluster(props: Pick<GateProps, 'session' | 'theme'> & { onSignOut: () => void }): ReactNode {
  const { session, theme, onSignOut } = props;
  // This poll is also what notices an expired token, and that requests get through again.
  const loaded = useAnswer(ServiceDocument, {}, { everyMs: 5000, changes: LoopChangesDocument });
  const service = loaded.data?.service;
  if (service)
    return (
      <OutageContext value={outageOf(loaded)}>
        <ClusterNameContext value={session.cluster ?? service.clusterName}>
          <Frame {...{ service, theme, onSignOut }} isFleet={session.isFleet} />
        </ClusterNameContext>
      </OutageContext>
    );
  return (
    <main className="gate">
      <div className="stack">
        {session.isFleet && <h1 className="wraps">{session.cluster}</h1>}
        <Show of={loaded}>{() => null}</Show>
        {session.isFleet && <a href={`${rootPath()}/`}>All clusters</a>}
      </div>
    </main>
  );
}
