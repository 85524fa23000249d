import type { Problem } from '../../kube/problem.js';

/** Something that the work rests on is not current. It is nobody's fault, and passes. */
export class NotCurrentError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}
