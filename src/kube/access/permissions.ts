import { isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { asRecords, asStrings, type JsonRecord } from '../../runtime/json.js';
import { UNBOUND_NAMESPACE } from '../cache/confinement.js';
import type { Cluster } from '../cluster.js';
import { hasStatus } from '../errors.js';
import { type GroupResource, resourceName } from '../resource-type.js';

const POLL_MS = 10_000;
/** With an authoriser that cannot list its rules, this many single answers are checked again in each pass. */
const RECHECKS_PER_PASS = 4;
const REVIEWS_AT_ONCE = 8;

interface PermissionCheck {
  readonly verb: string;
  readonly resource: GroupResource;
}

/**
 * What kygraph itself may do across the whole cluster. One rules review answers for every type at once, which
 * keeps the audit log quiet; only where that review is incomplete is each question asked, then rechecked in turn.
 */
export class OwnPermissions {
  readonly changed = new Emitter();
  #rules: readonly JsonRecord[] | undefined;
  #complete = false;
  /** Least recently checked first. */
  readonly #answers = new Map<string, boolean>();

  constructor(
    private readonly cluster: Cluster,
    /** What will be asked of `allows`. */
    private readonly questions: () => readonly PermissionCheck[],
  ) {}

  /** Undefined while it is not known. */
  allows(verb: string, resource: GroupResource): boolean | undefined {
    const places = verb === 'delete' ? undefined : this.cluster.confinement?.placesOf(resource);
    if (places) return places.length > 0;
    if (!this.#rules) return undefined;
    if (this.#rules.some((rule) => covers(rule, verb, resource))) return true;
    return this.#complete ? false : this.#answers.get(keyOf({ verb, resource }));
  }

  async run(signal: AbortSignal, onFailure: (error: unknown) => void): Promise<void> {
    const { clock, budget } = this.cluster;
    let failures = 0;
    while (!isAborted(signal)) {
      try {
        await this.#readRules(signal);
        if (!this.#complete) await this.#askSingly(signal);
        signal.throwIfAborted();
        failures = 0;
        this.changed.emit();
        await sleep(clock, POLL_MS, signal);
      } catch (error) {
        // The last answers stand: a failed review takes no permission away.
        if (isAborted(signal)) return;
        onFailure(error);
        await budget.wait(error, ++failures, signal);
      }
    }
  }

  async #readRules(signal: AbortSignal): Promise<void> {
    try {
      const status = await this.cluster.reader.review(
        'SelfSubjectRulesReview',
        { namespace: UNBOUND_NAMESPACE },
        signal,
      );
      this.#rules = asRecords(status.resourceRules);
      this.#complete = status.incomplete === false && !status.evaluationError;
    } catch (error) {
      if (!hasStatus(error, 403, 404, 405)) throw error;
      this.#rules = [];
      this.#complete = false;
    }
  }

  async #askSingly(signal: AbortSignal): Promise<void> {
    const open = this.questions().filter(
      ({ verb, resource }) => !this.#rules?.some((rule) => covers(rule, verb, resource)),
    );
    const byKey = new Map(open.map((question) => [keyOf(question), question]));
    for (const key of this.#answers.keys()) if (!byKey.has(key)) this.#answers.delete(key);
    const rechecks = [...this.#answers.keys()].slice(0, RECHECKS_PER_PASS);
    const due = [...byKey].filter(([key]) => !this.#answers.has(key) || rechecks.includes(key));
    while (due.length > 0) {
      await Promise.all(
        due.splice(0, REVIEWS_AT_ONCE).map(async ([key, { verb, resource }]) => {
          const resourceAttributes = { verb, group: resource.group, resource: resource.resource };
          const { allowed } = await this.cluster.reader.review(
            'SelfSubjectAccessReview',
            { resourceAttributes },
            signal,
          );
          this.#answers.delete(key);
          this.#answers.set(key, allowed === true);
        }),
      );
    }
  }
}

function keyOf({ verb, resource }: PermissionCheck): string {
  return `${verb} ${resourceName(resource)}`;
}

function covers(rule: JsonRecord, verb: string, { group, resource }: GroupResource): boolean {
  const names = (list: unknown, wanted: string): boolean =>
    asStrings(list).some((item) => item === '*' || item === wanted);
  return (
    names(rule.verbs, verb) &&
    names(rule.apiGroups, group) &&
    names(rule.resources, resource) &&
    asStrings(rule.resourceNames).length === 0
  );
}
