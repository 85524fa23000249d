import { createContext, use, useMemo } from 'react';
import { ask, everyNode, present } from '../../api/request.js';
import { type Loaded, useLoaded } from '../../api/use-loaded.js';
import {
  type AllFindingsFragment,
  type ControllerType,
  EntryLoopsDocument,
  FindingChangesDocument,
  FindingsDocument,
  HashLoopsDocument,
  HealthDocument,
  type HealthQuery,
  LoopChangesDocument,
  type LoopFragment,
  ResultLoopsDocument,
  TriggerLoopsDocument,
  TtlLoopsDocument,
} from '../../operations.generated.js';

export interface Health extends HealthQuery {
  readonly loops: Partial<Record<ControllerType, readonly LoopFragment[]>>;
  readonly findings: AllFindingsFragment;
}

export const HealthContext = createContext<Loaded<Health>>({ refresh: () => undefined });

export function useHealth(): Loaded<Health> {
  return use(HealthContext);
}

/** Kept by the frame, so that trouble shows in the navigation on every screen. */
export function useHealthSource(): Loaded<Health> {
  const caches = useLoaded(
    'caches',
    async (link) => {
      const [counts, GLOBAL_CONTEXT, RESOURCE_HASH, TTL, TRIGGER, RESULT] = await Promise.all([
        ask(link, HealthDocument, {}),
        everyNode(async (after) => (await ask(link, EntryLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, HashLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, TtlLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, TriggerLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, ResultLoopsDocument, { after })).list),
      ]);
      return { ...counts, loops: { GLOBAL_CONTEXT, RESOURCE_HASH, TTL, TRIGGER, RESULT } };
    },
    { everyMs: 5000, changes: LoopChangesDocument },
  );
  const findings = useLoaded('findings', async (link) => present((await ask(link, FindingsDocument, {})).findings), {
    everyMs: 30_000,
    changes: FindingChangesDocument,
  });
  const data = useMemo(
    () => caches.data && findings.data && { ...caches.data, findings: findings.data },
    [caches.data, findings.data],
  );
  const refresh = (): void => {
    caches.refresh();
    findings.refresh();
  };
  return { data, loadedAt: caches.loadedAt, error: caches.error ?? findings.error, refresh };
}
