import { maxAliasesRule } from '@escape.tech/graphql-armor-max-aliases';
import { maxDepthRule } from '@escape.tech/graphql-armor-max-depth';
import {
  type DocumentNode,
  type ExecutionArgs,
  getOperationAST,
  OperationTypeNode,
  type ExecutionResult,
  type GraphQLError,
  type Source,
  type ValidationRule,
} from 'graphql';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import { codedError } from '../../resolvers/common/errors.js';
import { jsonSize } from '../../runtime/json.js';
import { parseWithin, tooLarge } from './documents.js';
import { measureInput } from './input-size.js';
import type { Limits } from './limits.js';
import { costOf } from './query-cost.js';
import type { OperationContext, RequestGate } from './request-gate.js';
import { msForBytes } from './time-shares.js';

const MAX_ERRORS = 100;
const MS_AN_ERROR = 0.2;

export function refusalForCost(args: ExecutionArgs, { maxCost }: Limits): ExecutionResult | undefined {
  const { values, refusal } = measureInput(args);
  if (refusal) return { errors: [refusal] };
  const cost = costOf(args, values);
  if (cost <= maxCost) return undefined;
  const remedy = 'Lower `first`, or use a large argument fewer times.';
  return { errors: [tooLarge(`The operation could resolve ${cost} fields, and the limit is ${maxCost}. ${remedy}`)] };
}

/** The result itself, or an error in its place. `bytes` is its approximate size. */
export function withinSize(
  result: ExecutionResult,
  { maxResponseBytes }: Limits,
): { result: ExecutionResult; bytes: number } {
  const bytes = jsonSize(result.data, maxResponseBytes);
  if (bytes > maxResponseBytes) {
    const message = `The answer is over ${maxResponseBytes} bytes, or is nested too deeply. Ask for less at once.`;
    return { result: { data: null, errors: [codedError('TOO_LARGE', message)] }, bytes: maxResponseBytes };
  }
  const { errors = [] } = result;
  if (errors.length <= MAX_ERRORS) return { result, bytes };
  const rest = codedError('TOO_LARGE', `${errors.length - MAX_ERRORS} more errors are left out.`);
  return { result: { ...result, errors: [...errors.slice(0, MAX_ERRORS), rest] }, bytes };
}

export function documentRules({ maxDepth, maxAliases }: Limits): ValidationRule[] {
  const rejectWith = (message: string): Parameters<typeof maxAliasesRule>[0] => ({
    propagateOnRejection: false,
    onReject: [(context) => context?.reportError(tooLarge(message))],
  });
  return [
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
}

/**
 * Bounds on a document, on the work that it could ask for, and on its answer. They hold on every transport.
 * `SharedSubscriptions` applies the last two to subscriptions.
 */
export function useQueryLimits({ limits, time }: RequestGate): Plugin<OperationContext> {
  const rules = documentRules(limits);
  const timer = ({ viewer }: OperationContext): (() => void) | undefined => time?.timer(viewer.owner);
  return {
    onParse: ({ setParseFn, context }) => {
      setParseFn((source: string | Source) => {
        const charge = timer(context);
        try {
          return parseWithin(source, limits.maxTokens);
        } finally {
          charge?.();
        }
      });
    },
    onValidate: ({ addValidationRule, context }) => {
      for (const rule of rules) addValidationRule(rule);
      return timer(context);
    },
    onExecute: ({ args, setResultAndStopExecution }) => {
      const { viewer, holdAnswer } = args.contextValue;
      const charge = timer(args.contextValue);
      const refusal = refusalForCost(args, limits);
      charge?.();
      if (refusal) setResultAndStopExecution(refusal);
      return {
        onExecuteDone: ({ result: whole, setResult }) => {
          if (isAsyncIterable(whole)) return;
          const { result, bytes } = withinSize(whole, limits);
          time?.charge(viewer.owner, msForBytes(bytes) + (whole.errors?.length ?? 0) * MS_AN_ERROR);
          setResult(result);
          try {
            if (result.data) holdAnswer?.(bytes);
          } catch (error) {
            // A mutation has been made, and its caller has to hear how it went.
            const isMutation =
              getOperationAST(args.document as DocumentNode, args.operationName as string)?.operation ===
              OperationTypeNode.MUTATION;
            if (!isMutation) setResult({ data: null, errors: [error as GraphQLError] });
          }
        },
      };
    },
  };
}
