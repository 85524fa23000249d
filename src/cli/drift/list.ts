import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing } from '../commands/listing.js';
import type { DriftFlags } from '../grammar/filters.js';
import { inNamespace, referenceName } from '../output/names.js';
import { count, type Span, state, toned } from '../output/text.js';
import { age } from '../output/time.js';

const PATHS_SHOWN = 3;

export const driftState = (drift: ops.CliDriftFragment): Span =>
  drift.uncertain ? toned('faint', 'uncertain') : state(drift.state, { MISSING: 'bad', DIFFERENT: 'warn' });

export function whyDrift({ cause, changes }: ops.CliDriftFragment): string | undefined {
  const paths = changes.slice(0, PATHS_SHOWN).map(({ path }) => path);
  const more = changes.length > PATHS_SHOWN ? ` and ${changes.length - PATHS_SHOWN} more` : '';
  return (
    [paths.length > 0 && `It differs at ${paths.join(', ')}${more}.`, cause].filter(Boolean).join(' ') || undefined
  );
}

export const drift: Listing<ops.CliDriftFragment, DriftFlags> = {
  plural: 'objects with drift',
  namespaced: true,
  holdsOnlyFaults: true,
  // Rules can read context entries, and causes come from requests.
  needs: () => ['UPDATE_REQUEST', 'GLOBAL_CONTEXT'],
  namesOf: ({ resource, trigger }) => [resource, trigger ?? {}],
  columns: [
    { title: 'NAMESPACE', cell: ({ resource }) => resource.namespace },
    { title: 'OBJECT', cell: ({ resource }) => referenceName(resource) },
    { title: 'STATE', cell: driftState },
    { title: 'POLICY', cell: ({ policyName }) => policyName },
    { title: 'RULE', cell: ({ rule }) => rule, wide: true },
    {
      title: 'TRIGGER',
      cell: ({ trigger }) => trigger && inNamespace(referenceName(trigger), trigger.namespace),
      wide: true,
    },
    { title: 'AGE', cell: ({ since }) => age(since) },
    { title: 'WHY', cell: whyDrift },
  ],
  async read(api, { flags, namespaces }, limit) {
    const filter = { namespaces, states: flags.state, policyNames: flags.policy, includeUncertain: flags.uncertain };
    let notes: string[] = [];
    const found = await gather(async (page) => {
      const { drift: list } = await api.ask(ops.DriftDocument, { filter, ...page });
      const unlisted = flags.uncertain ? 0 : (list?.uncertainCount ?? 0);
      const doubt = `${count(unlisted, 'more object is', 'more objects are')} absent, and nothing shows whether on purpose. --uncertain takes them in.`;
      notes = [...(unlisted > 0 ? [doubt] : []), ...(list?.problems.map(({ message }) => message) ?? [])];
      return list;
    }, limit);
    return { ...found, notes };
  },
};
