import { groupBy } from '../../../runtime/group-by.js';
import type { Expiry } from '../../ttl/expiry.js';
import { LABEL_FORMS } from '../../ttl/label.js';
import { labelProblem } from '../../ttl/reasons.js';
import type { ExpiryRegistry } from '../../ttl/registry.js';
import { aboutObject, faultId, type Wording } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerFaultId } from '../kyverno/survey.js';
import type { RightsCheck } from '../rights/check.js';
import { argumentsFor, subjectsOf } from '../wording.js';

/** Kyverno notices a new type, or a new right to one, only once a minute. */
const OVERDUE_MS = 90_000;

/** TTL labels that do not do what they say. It follows the registry, so a run costs only as much as there are faults. */
export class ExpiryCheck {
  readonly #amiss = new Map<string, Expiry>();

  constructor(registry: ExpiryRegistry, lifetime: AbortSignal) {
    const see = (key: string): void => {
      const expiry = registry.get(key);
      if (expiry && expiry.state !== 'SCHEDULED') this.#amiss.set(key, expiry);
      else this.#amiss.delete(key);
    };
    for (const { key } of registry.ordered.after()) see(key);
    registry.changes.on(({ value }) => see(value.key), lifetime);
  }

  run(inspection: Inspection, rights: RightsCheck): void {
    const { now, controllers } = inspection;
    const isLate = ({ state }: Expiry): boolean => state === 'OVERDUE' || state === 'TERMINATING';
    // Two API groups serve each Event.
    const distinct = new Map([...this.#amiss.values()].map((expiry) => [expiry.uid, expiry]));
    const all = [...distinct.values()]
      .filter((expiry) => !isLate(expiry) || now - expiry.dueAt > OVERDUE_MS)
      .map((expiry) => ({ ...aboutObject(expiry), expiry, since: isLate(expiry) ? expiry.dueAt : undefined }));
    const causeOf = (one: (typeof all)[number]): string[] =>
      one.expiry.state === 'OVERDUE' ? rights.faultsOf(one) : [];
    for (const [key, evidence] of groupBy(all, (one) => [one.expiry.state, ...causeOf(one)].join())) {
      const { state } = evidence[0].expiry;
      inspection.report({
        id: faultId('ttl', key),
        evidence,
        causedBy: state === 'OVERDUE' ? [...causeOf(evidence[0]), controllerFaultId('cleanup-controller')] : [],
        describe(seen): Wording {
          const [{ expiry, subject }] = seen;
          const names = subjectsOf(seen);
          const why = labelProblem(expiry, controllers.writers.of('TTL'))?.message ?? '';
          const example = why && seen.length > 1 ? `For ${expiry.name}: ${why}` : why;
          const next =
            seen.length > 1 ? `get expiries -A --state ${state.toLowerCase()}` : `explain ${argumentsFor(subject)}`;
          const remedy = `Set the label to ${LABEL_FORMS}, or take it off.`;
          if (state === 'AMBIGUOUS')
            return {
              code: 'ttl-label-ambiguous',
              summary: `The TTL label of ${names} does not mean what it seems to. ${example}`,
              remedy,
              next,
            };
          if (state === 'INVALID')
            return {
              code: 'ttl-label-invalid',
              summary: `The TTL label of ${names} cannot be read. ${example}`,
              remedy,
              next,
            };
          if (state === 'TERMINATING')
            return {
              code: 'ttl-deletion-stuck',
              summary: `The deletion of ${names} has begun and does not end. ${example}`.trim(),
              remedy: 'Find out why the controller behind the finalizer does not let go.',
              next,
            };
          return {
            code: 'ttl-overdue',
            summary: `${names} ${seen.length > 1 ? 'have outlived their' : 'has outlived its'} TTL.`,
            remedy: 'Ask for the explanation of one, and mend what it names. Or take the label off.',
            next,
          };
        },
      });
    }
  }
}
