import type { ReactNode } from 'react';
import { LoopActions } from '../../actions/loop-actions.js';
import type { ControllerType } from '../../operations.generated.js';
import { hrefOf, hrefWith } from '../../shell/route.js';
import { LoopBadge, WRITERS } from '../../ui/badge.js';
import { Heading } from '../../ui/layout.js';
import { Show } from '../../ui/states.js';
import { countOf, numberOf } from '../../ui/words.js';
import { CONTROLLERS } from './controllers.js';
import { Findings } from './findings.js';
import { type Health, useHealth } from './health.js';

export function Overview(): ReactNode {
  return (
    <>
      <Heading title="Overview" about="What is wrong with Kyverno, and what to do about it." />
      <Show of={useHealth()}>
        {(health) => (
          <>
            <Findings of={health.findings} />
            <h2>kygraph’s controllers</h2>
            <Controllers health={health} />
          </>
        )}
      </Show>
    </>
  );
}

function sizeOf(
  type: ControllerType,
  { summary, expiries, policies, loops, hashes, results }: Health,
): [number, string, string] {
  const sizes: Record<ControllerType, [number, string, string]> = {
    UPDATE_REQUEST: [summary?.total ?? 0, 'request', 'requests'],
    TTL: [expiries?.totalCount ?? 0, 'labelled object', 'labelled objects'],
    POLICY_CACHE: [policies?.totalCount ?? 0, 'policy', 'policies'],
    GLOBAL_CONTEXT: [loops.GLOBAL_CONTEXT?.length ?? 0, 'entry', 'entries'],
    RESOURCE_HASH: [hashes?.totalCount ?? 0, 'hash', 'hashes'],
    RESULT: [results?.totalCount ?? 0, 'result', 'results'],
    TRIGGER: [loops.TRIGGER?.length ?? 0, 'policy', 'policies'],
  };
  return sizes[type];
}

function Controllers({ health }: { health: Health }): ReactNode {
  return (
    <div className="controllers">
      {health.controllers.map((controller) => {
        const { id, type, mode, writer } = controller;
        const { title, screen } = CONTROLLERS[type];
        const [size, one, many] = sizeOf(type, health);
        const loops = health.loops[type];
        const isHidden = type === 'UPDATE_REQUEST' && health.summary?.visibility !== 'FULL';
        return (
          <section key={id} className="card stack controller" aria-label={title}>
            <h3>{title}</h3>
            <p className="row">
              <LoopBadge loop={controller} />
            </p>
            <a className="size" href={hrefOf(screen)}>
              {isHidden ? (
                'Hidden from you'
              ) : (
                <>
                  <strong>{numberOf(size)}</strong> {size === 1 ? one : many}
                </>
              )}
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
