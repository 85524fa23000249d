import { randomUUID } from 'node:crypto';
import type { NewEvent, Standing } from '../../../history/event.js';
import { resourceName } from '../../../kube/resource-type.js';
import type { ResultController } from '../../results/controller.js';
import type { PolicyResult, Result } from '../../results/result-store.js';
import type { ResultWatcher } from '../../results/watcher.js';
import type { SourceContext } from '../context.js';
import { subjectOf } from '../subjects.js';

const FAMILY = 'results';

const fails = ({ outcome }: PolicyResult): boolean => outcome === 'FAIL' || outcome === 'WARN' || outcome === 'ERROR';

const idOf = ({ resource, decided }: Result): string => `${resource.uid} ${decided.policy.key} ${decided.rule}`;

function standingOf(result: Result, time: number): Standing {
  const {
    resource,
    decided: { policy, rule, outcome },
  } = result;
  const what = rule ? `${policy.name}, rule ${rule}` : policy.name;
  const beginning: NewEvent = {
    ...subjectOf(resource.type, resource),
    key: randomUUID(),
    at: time,
    type: 'RESULT_FAILING',
    policy: policy.name,
    inferred: false,
    summary: `It fails ${what}.`,
  };
  const ending = { type: 'RESULT_CLEARED', summary: `It no longer fails ${what}.` } as const;
  return {
    id: idOf(result),
    family: FAMILY,
    part: resourceName(resource.type),
    version: '',
    isUnknown: outcome === 'UNKNOWN',
    beginning,
    ending,
  };
}

/** Results that begin or cease to fail. One that passes from the start leaves no trace. */
export function recordResults(
  { cluster: { clock }, journal, lifetime }: SourceContext,
  results: ResultController,
): void {
  results.changes.on((change) => {
    const { type, value } = change;
    const isPresent = type === 'ADDED' || type === 'MODIFIED';
    // A result that cannot be worked out just now says nothing of whether it fails.
    if (isPresent && value.decided.outcome === 'UNKNOWN') return;
    const before = change.type === 'MODIFIED' ? change.previous.decided : isPresent ? undefined : value.decided;
    const mayHaveFailed = before !== undefined && (fails(before) || before.outcome === 'UNKNOWN');
    if (isPresent && fails(value.decided)) {
      if (!before || !fails(before)) journal.update(FAMILY, () => ({ standing: standingOf(value, clock.now()) }));
    } else if (mayHaveFailed && type === 'STOPPED') journal.goOver(FAMILY);
    else if (mayHaveFailed)
      journal.update(FAMILY, () => {
        const { id, beginning, ending } = standingOf(value, clock.now());
        const summary = isPresent ? ending.summary : `${ending.summary} It or the rule is gone, or no longer applies.`;
        return { ended: id, event: { ...beginning, ...ending, summary } };
      });
  }, lifetime);

  journal.addSource({
    family: FAMILY,
    unknownParts() {
      const loops = results.watchers.map(({ loop }) => loop);
      const isBusy = (loop: ResultWatcher): boolean =>
        loop.status.current.state === 'LOADING' || (loop.status.current.state === 'SYNCED' && !loop.isCurrent());
      if (results.status.current.state !== 'SYNCED' || loops.some(isBusy)) return undefined;
      return loops.flatMap((loop) => (loop.isCurrent() ? [] : resourceName(loop.type)));
    },
    *all() {
      for (const { loop } of results.watchers)
        for (const resource of loop.store.values())
          for (const decided of resource.results)
            if (fails(decided) || decided.outcome === 'UNKNOWN')
              yield standingOf({ resource, decided }, resource.changedAt ?? clock.now());
    },
  });
}
