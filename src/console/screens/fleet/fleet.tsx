import { type ReactNode, useEffect } from 'react';
import { GRAVITIES, type Gravity } from '../../../formats/gravity.js';
import { keepToken, tokenOf } from '../../api/pasted-tokens.js';
import { PAGE, pageOf } from '../../api/session.js';
import { type Loaded, useLoaded } from '../../api/use-loaded.js';
import { hrefOf, useRoute } from '../../shell/route.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Card, Heading, Stat } from '../../ui/layout.js';
import { Show } from '../../ui/states.js';
import { countOf } from '../../ui/words.js';
import { loadStandings, type Standing } from './standings.js';

const LOOKS: Readonly<Record<Gravity, readonly [Tone, string]>> = {
  critical: ['bad', 'Critical'],
  unreachable: ['bad', 'Unreachable'],
  warning: ['warn', 'Warning'],
  unchecked: ['warn', 'Not checked'],
  ok: ['good', 'OK'],
};

function summaryOf({ gravity, findings, why }: Standing): string {
  const [gravest, ...others] = findings?.nodes.filter(({ severity }) => severity !== 'INFO') ?? [];
  if (gravest) return gravest.summary + (others.length > 0 ? ` And ${countOf(others.length, 'other finding')}.` : '');
  if (gravity === 'ok')
    return `Nothing needs attention${findings?.visibility === 'FULL' ? '' : ' among what you may see'}.`;
  return why ?? findings?.unchecked[0]?.message ?? 'Its caches are loading or out of date.';
}

function Standings({ of }: { of: readonly Standing[] }): ReactNode {
  return (
    <>
      <div className="stats fleet">
        {GRAVITIES.map((gravity) => {
          const { length } = of.filter((standing) => standing.gravity === gravity);
          const [tone, label] = LOOKS[gravity];
          return <Stat key={gravity} label={label} value={length} tone={length > 0 ? tone : 'plain'} />;
        })}
      </div>
      <Card title={countOf(of.length, 'cluster')}>
        <ul className="findings" aria-label="Clusters">
          {of.map((standing) => (
            <li key={standing.name} aria-label={standing.name}>
              <p className="row">
                <Badge tone={LOOKS[standing.gravity][0]}>{LOOKS[standing.gravity][1]}</Badge>
                <a className="wraps" href={`${pageOf(standing.name)}/${hrefOf('')}`}>
                  {standing.name}
                </a>
              </p>
              <p>{summaryOf(standing)}</p>
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}

const useStandings = (): Loaded<Standing[]> => useLoaded('fleet', loadStandings, { everyMs: 5000 });

function FleetOverview({ loaded, children }: { loaded: Loaded<Standing[]>; children?: ReactNode }): ReactNode {
  // An old answer would show a cluster as well that may no longer be.
  const current = loaded.error === undefined ? loaded : { error: loaded.error, refresh: loaded.refresh };
  return (
    <>
      <Heading title="All clusters" about="How Kyverno stands in each, gravest first.">
        {children}
      </Heading>
      <Show of={current}>{(standings) => <Standings of={standings} />}</Show>
    </>
  );
}

/** Within one cluster's console. */
export function FleetScreen(): ReactNode {
  return <FleetOverview loaded={useStandings()} />;
}

/** At the root of a fleet, where the address names no cluster, and so nothing can be changed. */
export function FleetPage({ onSignOut }: { onSignOut: (() => void) | undefined }): ReactNode {
  const loaded = useStandings();
  const { screen } = useRoute();
  const home = loaded.data?.find(({ isCurrent }) => isCurrent)?.name;
  useEffect(() => {
    document.title = 'All clusters · kygraph';
    if (home === undefined) return;
    const token = tokenOf(PAGE);
    if (token !== undefined) keepToken(pageOf(home), token);
    // A link to a screen at the root is about the cluster whose API is there.
    if (screen !== '' && screen !== 'fleet') location.replace(`${pageOf(home)}/${location.hash}`);
  }, [home, screen]);
  return (
    <main className="screen">
      <FleetOverview loaded={loaded}>{onSignOut && <button onClick={onSignOut}>Sign out</button>}</FleetOverview>
    </main>
  );
}
