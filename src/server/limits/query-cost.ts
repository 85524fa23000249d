import {
  type DocumentNode,
  type ExecutionArgs,
  type FieldNode,
  type FragmentDefinitionNode,
  getOperationAST,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
  type ValueNode,
} from 'graphql';
import { MAX_PAGE_SIZE } from '../../resolvers/common/connection.js';
import { MAX_BATCH_EVENTS } from '../../resolvers/feed/feed.js';
import { CHARACTERS_A_VALUE } from './input-size.js';

const DEFAULT_PAGE_SIZE = 100;
/** A field works through its arguments each time that it is resolved. */
const COST_A_VALUE = 5;
const FREE_VALUES = 50;
/** Fields that evaluate policies, read the cluster or walk a whole cache. Any other costs 1. */
const FIELD_COSTS = new Map([
  ['plan', 5000],
  ['explainExpiry', 5000],
  ['explainObject', 100_000],
  ['findings', 20_000],
  ['history', 20_000],
  ['spans', 20_000],
  ['drift', 100_000],
  ['regenerate', 100_000],
  ['matchPolicies', 100_000],
  ['previewTtl', 100_000],
  ['updateRequestSummary', 20_000],
  ['previewBulkRun', 100_000],
  ['staleReports', 100_000],
  ['resultSummary', 20_000],
  ['check', 100_000],
  ['comparePolicies', 100_000],
  ['convertPolicies', 100_000],
  ['migrations', 100_000],
  ['impact', 100_000],
  ['impactEvents', 100_000],
  ['inventory', 100_000],
  ['clusters', 100_000],
]);
/** Lists that take a `first` themselves, with its default. */
const SELF_PAGED = new Map([
  ['byPolicy', 20],
  ['byCause', 20],
  ['byWorkload', DEFAULT_PAGE_SIZE],
  ['byNamespace', DEFAULT_PAGE_SIZE],
]);
/** Lists without a `first`, at their longest or, where they have no bound, at a generous guess. */
const LIST_LENGTHS = new Map([
  ['events', MAX_BATCH_EVENTS],
  ['results', 100],
  ['controllers', 7],
  ['history', 361],
  ['historyEvents', MAX_BATCH_EVENTS],
  ['spans', 200],
  ['sample', 10],
  ['bulkRuns', 20],
  // Introspection's lists, which can be nested within each other.
  ['types', 150],
  ['fields', 10],
  ['inputFields', 5],
]);

/**
 * How many fields an operation could resolve if every list were full. The document must have passed validation,
 * and `valuesIn` has the size of each variable.
 * Existing cost plugins take no account of variables or of a default `first`, which is where the size is.
 */
export function costOf(
  { document, operationName, variableValues }: Pick<ExecutionArgs, 'document' | 'operationName' | 'variableValues'>,
  valuesIn: ReadonlyMap<string, number>,
): number {
  const operation = getOperationAST(document, operationName);
  if (!operation) return 0;
  const variables = { ...defaultsOf(operation), ...variableValues };
  const fragments = fragmentsOf(document);
  const known = new Map<string, number>();

  const pageSizeOf = (field: FieldNode): number => {
    const argument = field.arguments?.find(({ name }) => name.value === 'first');
    const first = argument && valueFromASTUntyped(argument.value, variables);
    return typeof first === 'number'
      ? Math.min(MAX_PAGE_SIZE, Math.max(0, first))
      : (SELF_PAGED.get(field.name.value) ?? DEFAULT_PAGE_SIZE);
  };
  const defaults = new Map(
    operation.variableDefinitions?.map(({ variable, defaultValue }) => [variable.name.value, defaultValue]),
  );
  const valuesOf = (node: ValueNode | undefined): number => {
    if (node?.kind === Kind.VARIABLE)
      return (valuesIn.get(node.name.value) ?? 0) + valuesOf(defaults.get(node.name.value));
    if (node?.kind === Kind.LIST) return node.values.reduce((sum, item) => sum + valuesOf(item), 1);
    if (node?.kind === Kind.OBJECT) return node.fields.reduce((sum, { value }) => sum + valuesOf(value), 1);
    return node?.kind === Kind.STRING ? 1 + Math.floor(node.value.length / CHARACTERS_A_VALUE) : 0;
  };
  const argumentCost = ({ arguments: given = [] }: FieldNode): number =>
    COST_A_VALUE *
    Math.max(
      0,
      given.reduce((sum, { value }) => sum + valuesOf(value), -FREE_VALUES),
    );
  const cost = (selections: SelectionSetNode | undefined, pageSize: number, isRoot = false): number => {
    let total = 0;
    for (const selection of selections?.selections ?? []) {
      if (selection.kind === Kind.INLINE_FRAGMENT) total += cost(selection.selectionSet, pageSize, isRoot);
      else if (selection.kind === Kind.FRAGMENT_SPREAD) {
        const key = `${selection.name.value} ${pageSize} ${String(isRoot)}`;
        if (!known.has(key)) known.set(key, cost(fragments.get(selection.name.value)?.selectionSet, pageSize, isRoot));
        total += known.get(key) ?? 0;
      } else if (!selection.selectionSet) total += 1 + argumentCost(selection);
      else {
        const name = selection.name.value;
        const first = pageSizeOf(selection);
        // At the root, these two are connections and no lists.
        const ownLength = SELF_PAGED.has(name)
          ? first
          : isRoot && ['results', 'history'].includes(name)
            ? 1
            : (LIST_LENGTHS.get(name) ?? 1);
        const length = name === 'nodes' || name === 'edges' ? pageSize : ownLength;
        total += (FIELD_COSTS.get(name) ?? 1) + argumentCost(selection) + length * cost(selection.selectionSet, first);
      }
    }
    return total;
  };
  return cost(operation.selectionSet, DEFAULT_PAGE_SIZE, true);
}

function defaultsOf({ variableDefinitions = [] }: OperationDefinitionNode): Record<string, unknown> {
  return Object.fromEntries(
    variableDefinitions.map(({ variable, defaultValue }) => [
      variable.name.value,
      defaultValue && valueFromASTUntyped(defaultValue),
    ]),
  );
}

export function fragmentsOf({ definitions }: DocumentNode): Map<string, FragmentDefinitionNode> {
  return new Map(
    definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION).map((node) => [node.name.value, node]),
  );
}
