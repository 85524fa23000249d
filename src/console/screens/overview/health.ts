import { createContext, use, useMemo } from 'react';
import { ask, everyNode } from '../../api/request.js';
import { type Loaded, useLoaded } from '../../api/use-loaded.js';
import {
  EntryLoopsDocument,
  HashLoopsDocument,
  HealthDocument,
  LoopChangesDocument,
  PolicyChangesDocument,
  PolicyProblemsDocument,
  TriggerLoopsDocument,
  TtlLoopsDocument,
} from '../../operations.generated.js';
import { type Readings, type Trouble, troublesOf } from './troubles.js';

export interface Health extends Readings {
  readonly troubles: readonly Trouble[];
}

export const HealthContext = createContext<Loaded<Health>>({ refresh: () => undefined });

export function useHealth(): Loaded<Health> {
  return use(HealthContext);
}

/** Kept by the frame, so that trouble shows in the navigation on every screen. */
export function useHealthSource(missingTypes: readonly string[]): Loaded<Health> {
  const caches = useLoaded(
    'caches',
    async (link) => {
      const [counts, GLOBAL_CONTEXT, RESOURCE_HASH, TTL, TRIGGER] = await Promise.all([
        ask(link, HealthDocument, {}),
        everyNode(async (after) => (await ask(link, EntryLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, HashLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, TtlLoopsDocument, { after })).list),
        everyNode(async (after) => (await ask(link, TriggerLoopsDocument, { after })).list),
      ]);
      return { ...counts, loops: { GLOBAL_CONTEXT, RESOURCE_HASH, TTL, TRIGGER } };
    },
    { everyMs: 5000, changes: LoopChangesDocument },
  );
  const policies = useLoaded(
    'policies',
    (link) => everyNode(async (after) => (await ask(link, PolicyProblemsDocument, { after })).list),
    { everyMs: 30_000, changes: PolicyChangesDocument },
  );
  const data = useMemo(() => {
    if (!caches.data || !policies.data) return undefined;
    const readings = { ...caches.data, policies: policies.data, missingTypes };
    return { ...readings, troubles: troublesOf(readings) };
  }, [caches.data, policies.data, missingTypes]);
  const refresh = (): void => {
    caches.refresh();
    policies.refresh();
  };
  return { data, loadedAt: caches.loadedAt, error: caches.error ?? policies.error, refresh };
}
