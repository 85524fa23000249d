import { type ReactNode, use } from 'react';
import { LoopActions } from '../../actions/loop-actions.js';
import type { ControllerType } from '../../operations.generated.js';
import { hrefOf, hrefWith } from '../../shell/route.js';
import { Badge, LoopBadge, WRITERS } from '../../ui/badge.js';
import { Icon } from '../../ui/icon.js';
import { Card, Heading } from '../../ui/layout.js';
import { Notice, Show, ViewerContext } from '../../ui/states.js';
import { countOf, numberOf } from '../../ui/words.js';
import { CONTROLLERS } from './controllers.js';
import { type Health, useHealth } from './health.js';

export function Overview(): ReactNode {
  return (
    <>
      <Heading title="Overview" about="kygraph’s own view of the five things that Kyverno keeps in memory." />
      <Show of={useHealth()}>
        {(health) => (
          <>
            <Troubles troubles={health.troubles} />
            <h2>Controllers</h2>
            <Controllers health={health} />
          </>
        )}
      </Show>
    </>
  );
}

function Troubles({ troubles }: Pick<Health, 'troubles'>): ReactNode {
  const viewer = use(ViewerContext);
  if (troubles.length === 0) {
    return (
      <Notice tone="good">
        <strong>Nothing needs attention</strong>
        {viewer === null ? '.' : ' among what your token may list.'}
      </Notice>
    );
  }
  return (
    <Card title="Needs attention">
      <ul className="troubles">
        {troubles.map(({ tone, title, detail, href }, index) => (
          <li
            key={`${href} ${troubles.slice(0, index).filter((other) => other.href === href).length}`}
            className={tone}
          >
            <a href={href}>
              <Icon name={tone} />
              <span>
                <strong>{title}</strong> <span className="muted">{detail}</span>
              </span>
              <Icon name="next" />
            </a>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function sizeOf(
  type: ControllerType,
  { summary, expiries, policies, loops, hashes }: Health,
): [number, string, string] {
  const sizes: Record<ControllerType, [number, string, string]> = {
    UPDATE_REQUEST: [summary?.total ?? 0, 'request', 'requests'],
    TTL: [expiries?.totalCount ?? 0, 'labelled object', 'labelled objects'],
    POLICY_CACHE: [policies.length, 'policy', 'policies'],
    GLOBAL_CONTEXT: [loops.GLOBAL_CONTEXT?.length ?? 0, 'entry', 'entries'],
    RESOURCE_HASH: [hashes?.totalCount ?? 0, 'hash', 'hashes'],
    TRIGGER: [loops.TRIGGER?.length ?? 0, 'policy', 'policies'],
  };
  return sizes[type];
}

function Controllers({ health }: { health: Health }): ReactNode {
  const troublesIn = (type: ControllerType): Health['troubles'] =>
    health.troubles.filter(({ screen, tone }) => screen === CONTROLLERS[type].screen && tone !== 'info');
  const rankOf = (type: ControllerType): number => ['warn', 'bad'].indexOf(troublesIn(type)[0]?.tone ?? '');
  return (
    <div className="controllers">
      {health.controllers
        .toSorted((a, b) => rankOf(b.type) - rankOf(a.type))
        .map((controller) => {
          const { id, type, mode, writer } = controller;
          const { title, screen } = CONTROLLERS[type];
          const [size, one, many] = sizeOf(type, health);
          const loops = health.loops[type];
          const [worst] = troublesIn(type);
          return (
            <section key={id} className="card stack controller" aria-label={title}>
              <h3>{title}</h3>
              <p className="row">
                <LoopBadge loop={controller} />
                {worst && <Badge tone={worst.tone}>{countOf(troublesIn(type).length, 'problem')}</Badge>}
              </p>
              <a className="size" href={hrefOf(screen)}>
                <strong>{numberOf(size)}</strong> {size === 1 ? one : many}
              </a>
              <p className="muted small">
                {mode === 'RECONCILE' ? 'Reconciling' : 'Observing'}
                {['TTL', 'UPDATE_REQUEST', 'TRIGGER'].includes(type) && ` · Writer: ${WRITERS[writer]}`}
                <br />
                <a href={hrefWith({ loop: id })}>{loops ? countOf(loops.length, 'loop') : 'Details'}</a>
              </p>
              <LoopActions loop={controller} />
            </section>
          );
        })}
    </div>
  );
}
