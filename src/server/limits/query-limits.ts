import { maxAliasesRule } from '@escape.tech/graphql-armor-max-aliases';
import { maxDepthRule } from '@escape.tech/graphql-armor-max-depth';
import {
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  GraphQLError,
  parse,
  type Source,
  visit,
} from 'graphql';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import { codedError } from '../../resolvers/common/errors.js';
import { jsonSize } from '../../runtime/json.js';
import type { Limits } from './limits.js';
import { costOf } from './query-cost.js';

/** Validation compares every two fields that share a name, so their number needs a bound of its own. */
const MAX_REPEATS_OF_A_FIELD = 200;

/** A 400 where the GraphQL-over-HTTP media type asks for one, as for a document that does not parse. */
const tooLarge = (message: string): GraphQLError =>
  codedError('TOO_LARGE', message, { http: { status: 400, spec: true } });

function parseWithin(source: string | Source, maxTokens: number): DocumentNode {
  try {
    const document = parse(source, { maxLexicalTokens: maxTokens });
    const repeats = new Map<string, number>();
    visit(document, {
      Field({ alias, name }) {
        const key = (alias ?? name).value;
        repeats.set(key, (repeats.get(key) ?? 0) + 1);
        if ((repeats.get(key) ?? 0) > MAX_REPEATS_OF_A_FIELD)
          throw tooLarge(`The document selects "${key}" more than ${MAX_REPEATS_OF_A_FIELD} times.`);
      },
    });
    return document;
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge('The document is nested too deeply.');
    const isTooLong = error instanceof GraphQLError && error.message.includes(`${maxTokens} tokens`);
    throw isTooLong ? tooLarge(`The document has more than ${maxTokens} tokens.`) : error;
  }
}

export function refusalForCost(args: ExecutionArgs, { maxCost }: Limits): ExecutionResult | undefined {
  const cost = costOf(args);
  if (cost <= maxCost) return undefined;
  return {
    errors: [tooLarge(`The operation could resolve ${cost} fields, and the limit is ${maxCost}. Lower \`first\`.`)],
  };
}

/** The result itself, or an error in its place. */
export function withinSize(result: ExecutionResult, { maxResponseBytes }: Limits): ExecutionResult {
  if (jsonSize(result.data, maxResponseBytes) <= maxResponseBytes) return result;
  const message = `The answer is over ${maxResponseBytes} bytes, or is nested too deeply. Ask for less at once.`;
  return { data: null, errors: [codedError('TOO_LARGE', message)] };
}

/**
 * Bounds on a document, on the work that it could ask for, and on its answer. They hold on every transport.
 * `SharedSubscriptions` applies the last two to subscriptions.
 */
export function useQueryLimits(limits: Limits): Plugin {
  const { maxTokens, maxDepth, maxAliases } = limits;
  const rejectWith = (message: string): Parameters<typeof maxAliasesRule>[0] => ({
    propagateOnRejection: false,
    onReject: [(context) => context?.reportError(tooLarge(message))],
  });
  const rules = [
    maxDepthRule({
      ...rejectWith(`The operation is more than ${maxDepth} levels deep.`),
      n: maxDepth,
      flattenFragments: true,
    }),
    maxAliasesRule({
      ...rejectWith(`The operation has more than ${maxAliases} aliases.`),
      n: maxAliases,
      allowList: [],
    }),
  ];
  return {
    onParse: ({ setParseFn }) => {
      setParseFn((source: string | Source) => parseWithin(source, maxTokens));
    },
    onValidate: ({ addValidationRule }) => {
      for (const rule of rules) addValidationRule(rule);
    },
    onExecute: ({ args, setResultAndStopExecution }) => {
      const refusal = refusalForCost(args, limits);
      if (refusal) setResultAndStopExecution(refusal);
      return {
        onExecuteDone: ({ result, setResult }) => {
          if (!isAsyncIterable(result)) setResult(withinSize(result, limits));
        },
      };
    },
  };
}
