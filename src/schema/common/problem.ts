import { type Problem, PROBLEM_CODES } from '../../kube/problem.js';
import { messageFor } from '../../resolvers/common/problem-message.js';
import { builder } from '../builder.js';

const ProblemCode = builder.enumType('ProblemCode', { values: PROBLEM_CODES });

export const ProblemType = builder.objectRef<Problem>('Problem').implement({
  description: "What is wrong, in kygraph's words. A remote server's answer is never quoted.",
  fields: (t) => ({
    code: t.expose('code', { type: ProblemCode }),
    message: t.string({ resolve: (problem, _, context) => messageFor(context, problem) }),
  }),
});
