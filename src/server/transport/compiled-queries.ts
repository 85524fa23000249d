import {
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  getNamedType,
  getOperationAST,
  type GraphQLInputType,
  type GraphQLSchema,
  isAbstractType,
  isScalarType,
  isSpecifiedScalarType,
  Kind,
  OperationTypeNode,
  type SelectionSetNode,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { type CompiledQuery, compileQuery, isCompiledQuery } from 'graphql-jit';
import type { Plugin } from 'graphql-yoga';
import { fragmentsOf } from '../limits/query-cost.js';

/** Compiling costs as much as a few dozen runs. */
export const RUNS_BEFORE_COMPILING = 20;
const MAX_FIELDS = 300;
const HARMLESS_TEXT = /^[\w./:@ -]*$/;

type Execute = (args: ExecutionArgs) => ExecutionResult | Promise<ExecutionResult>;

/** With each fragment written out where it is used, as the compiler does. Counting stops past `MAX_FIELDS`. */
function countFields(document: DocumentNode, root: SelectionSetNode): number {
  const fragments = fragmentsOf(document);
  const waiting = [...root.selections];
  let count = 0;
  for (let next = waiting.pop(); next && count <= MAX_FIELDS; next = waiting.pop(), count++) {
    const { selectionSet } = (next.kind === Kind.FRAGMENT_SPREAD ? fragments.get(next.name.value) : next) ?? {};
    waiting.push(...(selectionSet?.selections ?? []));
  }
  return count;
}

function isCustomScalar(type: GraphQLInputType | null | undefined): boolean {
  const named = getNamedType(type);
  return isScalarType(named) && !isSpecifiedScalarType(named);
}

/**
 * The compiler writes JavaScript from a caller's document, so it is given only the simplest: no text that would need
 * quoting, no directive, no introspection, and no interface, which it would write out once for each type.
 */
function isSimple(schema: GraphQLSchema, document: DocumentNode): boolean {
  const types = new TypeInfo(schema);
  let simple = true;
  // The compiler drops the variables within a scalar's literal.
  const inScalar = (): void =>
    void (simple &&= !isCustomScalar(types.getInputType()) && !isCustomScalar(types.getParentInputType()));
  visit(
    document,
    visitWithTypeInfo(types, {
      Directive: () => void (simple = false),
      ObjectValue: inScalar,
      ListValue: inScalar,
      StringValue: ({ value }) => void (simple &&= HARMLESS_TEXT.test(value)),
      Name: ({ value }) => void (simple &&= value === '__typename' || !(value.startsWith('__') || value in {})),
      Field: () => void (simple &&= !isAbstractType(getNamedType(types.getType()))),
    }),
  );
  return simple;
}

function compile({ schema, document, operationName }: ExecutionArgs): CompiledQuery | undefined {
  const operation = getOperationAST(document, operationName);
  if (operation?.operation !== OperationTypeNode.QUERY) return undefined;
  if (countFields(document, operation.selectionSet) > MAX_FIELDS || !isSimple(schema, document)) return undefined;
  const compiled = compileQuery(schema, document, operationName ?? undefined);
  return isCompiledQuery(compiled) ? compiled : undefined;
}

/** Runs a query that keeps coming as compiled code. An answer with errors always comes from `interpret`. */
export function compilingExecutor(): (args: ExecutionArgs, interpret: Execute) => ReturnType<Execute> {
  // Yoga gives the same document object for the same text, for as long as it remembers that text.
  const known = new WeakMap<object, { runs: number; compiled?: CompiledQuery | undefined }>();
  return (args, interpret) => {
    const operation = getOperationAST(args.document, args.operationName) ?? args.document;
    const entry = known.get(operation) ?? { runs: 0 };
    if (entry.runs++ === 0) known.set(operation, entry);
    if (entry.runs === RUNS_BEFORE_COMPILING) entry.compiled = compile(args);
    if (!entry.compiled) return interpret(args);
    const checked = (result: ExecutionResult): ReturnType<Execute> => (result.errors ? interpret(args) : result);
    const result = entry.compiled.query(args.rootValue, args.contextValue, args.variableValues);
    return result instanceof Promise ? result.then(checked) : checked(result);
  };
}

export function useCompiledQueries(): Plugin {
  const run = compilingExecutor();
  return {
    onExecute: ({ executeFn, setExecuteFn }) => {
      setExecuteFn((args: ExecutionArgs) => run(args, executeFn));
    },
  };
}
