import { type ReactNode, use, useEffect, useRef } from 'react';
import { BulkRuns } from '../actions/bulk-progress.js';
import { ENDPOINT } from '../api/link.js';
import { useLinkState } from '../api/use-link.js';
import type { ServiceQuery } from '../operations.generated.js';
import { screenOf, TONES } from '../screens/overview/findings.js';
import { HealthContext, useHealthSource } from '../screens/overview/health.js';
import { LoopDrawer } from '../screens/overview/loop-drawer.js';
import { HashRecorder } from '../screens/resource-hash/hash-recorder.js';
import { OverlayContext } from '../ui/dialog.js';
import { Icon, Logo } from '../ui/icon.js';
import { Boundary, Empty, ViewerContext } from '../ui/states.js';
import { ClusterSwitcher } from './cluster-switcher.js';
import { LateOutcomes } from './late-outcomes.js';
import { LinkBadge, LinkBanner } from './link-status.js';
import { useOverlayState } from './overlay.js';
import { ClusterNameContext } from './place.js';
import { hrefOf, useRoute } from './route.js';
import { FLEET_SCREEN, SCREENS } from './screens.js';
import { ShortcutHelp, useShortcuts } from './shortcuts.js';
import type { Theme } from './theme.js';

interface FrameProps {
  readonly service: ServiceQuery['service'];
  readonly isFleet: boolean;
  readonly theme: Theme;
  readonly onSignOut: () => void;
}

export function Frame({ service, isFleet, theme, onSignOut }: FrameProps): ReactNode {
  const { screen: path, params } = useRoute();
  const { status } = useLinkState();
  const health = useHealthSource();
  const [overlay, setOverlay] = useOverlayState();
  const main = useRef<HTMLElement>(null);
  const cluster = use(ClusterNameContext);
  const screens = isFleet ? [FLEET_SCREEN, ...SCREENS] : SCREENS;
  const screen = screens.find((candidate) => candidate.path === path);
  const troubles = health.data?.findings.nodes.filter(({ severity }) => severity !== 'INFO') ?? [];
  const showHelp = (): void => setOverlay(<ShortcutHelp />);
  useShortcuts({ showHelp, nextTheme: theme.next });

  useEffect(() => {
    const mark = status === 'lost' ? '(offline) ' : troubles.length > 0 ? `(${troubles.length}) ` : '';
    document.title = `${mark}${screen?.title ?? 'Not found'} · ${isFleet && cluster ? `${cluster} · ` : ''}kygraph`;
  }, [screen, status, troubles.length]);
  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <ViewerContext value={service.viewerName}>
      <HealthContext value={health}>
        <OverlayContext value={setOverlay}>
          <div className="frame" data-link={status}>
            <header className="side">
              <a className="brand" href={hrefOf('')}>
                <Logo /> kygraph
              </a>
              <LinkBadge />
              <nav aria-label="Screens">
                {isFleet && <ClusterSwitcher />}
                {screens.map((item) => {
                  const own = troubles.filter(({ code }) => item.path === '' || screenOf(code) === item.path);
                  return (
                    <a key={item.path} href={hrefOf(item.path)} aria-current={item === screen ? 'page' : undefined}>
                      <Icon name={item.icon} /> {item.title}
                      {own[0] && (
                        <span className={`count ${TONES[own[0].severity]}`} title="Needs attention">
                          {own.length}
                        </span>
                      )}
                    </a>
                  );
                })}
              </nav>
              <div className="tools">
                <a href={ENDPOINT} target="_blank" title="GraphiQL">
                  <Icon name="code" /> <span>GraphiQL</span>
                </a>
                <button onClick={theme.next} title="Change the theme">
                  <Icon name="contrast" /> <span>Theme: {theme.name}</span>
                </button>
                <button className="optional" onClick={showHelp}>
                  <Icon name="keys" /> <span>Keyboard</span>
                </button>
                {service.viewerName !== null && (
                  <button onClick={onSignOut} title="Sign out">
                    <Icon name="leave" /> <span>Sign out</span>
                  </button>
                )}
              </div>
              <footer>
                <p>{service.viewerName ?? 'Acting as the kubeconfig’s user'}</p>
                <p className="clip" title={service.replica}>
                  v{service.version} · {service.replica}
                </p>
              </footer>
            </header>
            <main ref={main} tabIndex={-1}>
              <LinkBanner />
              <div className="screen">
                <LateOutcomes>
                  <BulkRuns />
                  <HashRecorder>
                    <Boundary key={path}>
                      {screen ? (
                        <screen.View />
                      ) : (
                        <Empty title="There is no such screen">
                          <a href={hrefOf('')}>Go to the overview</a>
                        </Empty>
                      )}
                      {params.loop && <LoopDrawer key={params.loop} id={params.loop} />}
                      {overlay}
                    </Boundary>
                  </HashRecorder>
                </LateOutcomes>
              </div>
            </main>
          </div>
        </OverlayContext>
      </HealthContext>
    </ViewerContext>
  );
}
