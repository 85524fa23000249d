import { MAX_RESULTS } from '../../resolvers/policy-cache/match-results.js';
import { builder } from '../builder.js';

export const MatchResult = builder.enumType('MatchResult', {
  description: 'Whether a rule or a policy applies.',
  values: {
    APPLIES: { description: 'It does.' },
    DOES_NOT_APPLY: { description: 'It does not, whatever the unknown parts are.' },
    UNKNOWN: { description: 'It rests on something that was not given, may not be read, or cannot be evaluated.' },
  },
});

export const RESULTS_ARG = 'Only those with one of these results.';
export const FIRST_ARG = `At most ${MAX_RESULTS}.`;
