import type { UnsupportedError } from '../../engine/plan/plan.js';
import { type Problem, sameProblem } from '../../kube/problem.js';
import type { Logger } from '../../runtime/logger.js';
import { isLoopProblem } from './loop-protection.js';

export const cannotRun = ({ message }: UnsupportedError): Problem => ({
  code: 'UNSUPPORTED',
  message: `It is not run: ${message.replace(/\.$/, '')}.`,
});

/** What keeps a rule's triggers from being served, by uid. */
export class TriggerProblems {
  readonly #problems = new Map<string, Problem>();

  constructor(
    private readonly log: Logger,
    private readonly names: { readonly policy: string; readonly rule: string },
  ) {}

  get uids(): string[] {
    return [...this.#problems.keys()];
  }

  /** A conflict or else the oldest, with a count of the rest. */
  get summary(): Problem | undefined {
    const [first] = this.loopProblem ? [this.loopProblem] : this.#problems.values();
    const more = this.#problems.size - 1;
    if (!first) return undefined;
    const rest = more === 0 ? '' : ` ${more} more ${more === 1 ? 'trigger has' : 'triggers have'} a problem.`;
    // The right to list a cluster policy is no right to know of what it meets in each namespace.
    const isAboutOthers = !this.names.policy.includes('/') && !isLoopProblem(first);
    return {
      ...first,
      message: first.message + rest,
      withoutNames: isAboutOthers ? 'The rule fails for some triggers.' : undefined,
    };
  }

  /** What the policy's author has to mend. Only a namespaced policy's readers may know what its rule met. */
  get policyProblem(): Problem | undefined {
    for (const problem of this.#problems.values())
      if (isLoopProblem(problem)) return problem;
      else if (problem.code === 'UNSUPPORTED' || problem.code === 'TOO_LARGE') {
        const why = this.names.policy.includes('/') ? problem.message : 'Its loop says why.';
        return {
          code: problem.code,
          message: `${this.names.rule ? `Rule "${this.names.rule}"` : 'The policy'} is not run for some triggers. ${why}`,
        };
      }
    return undefined;
  }

  get loopProblem(): Problem | undefined {
    for (const problem of this.#problems.values()) if (isLoopProblem(problem)) return problem;
    return undefined;
  }

  get(uid: string): Problem | undefined {
    return this.#problems.get(uid);
  }

  /** `trigger` names the object, which only the log does: a loop's problem is shown to whoever may list its policy. */
  set(uid: string, problem: Problem | undefined, trigger = uid): void {
    if (sameProblem(problem, this.#problems.get(uid))) return;
    if (!problem) return void this.#problems.delete(uid);
    this.#problems.set(uid, problem);
    // One fault in a policy can be met for every object in the cluster.
    this.log[this.#problems.size > 10 ? 'debug' : 'warn'](
      { ...this.names, trigger, code: problem.code },
      problem.message,
    );
  }
}
