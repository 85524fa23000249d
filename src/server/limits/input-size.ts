import {
  type ExecutionArgs,
  getNamedType,
  getOperationAST,
  getVariableValues,
  type GraphQLError,
  type GraphQLType,
  isInputObjectType,
  isScalarType,
  typeFromAST,
} from 'graphql';
import { codedError } from '../../resolvers/common/errors.js';
import { isRecord, jsonSize } from '../../runtime/json.js';
import { tooLarge } from './documents.js';

const MAX_VALUES = 20_000;
/** A text counts as one more value for each this many characters. */
export const CHARACTERS_A_VALUE = 64;
/** graphql-js quotes the whole of a bad value in each of 50 errors, so larger variables stop at their first. */
const FEW_VALUES = 200;
const DEEPEST = 32;

export interface InputSize {
  /** By variable: how many values it holds. */
  readonly values: ReadonlyMap<string, number>;
  readonly refusal: GraphQLError | undefined;
}

/** Measures an operation's variables before anything works through them. */
export function measureInput({ schema, document, operationName, variableValues }: ExecutionArgs): InputSize {
  const definitions = getOperationAST(document, operationName)?.variableDefinitions ?? [];
  const values = new Map<string, number>();
  let counted = 0;
  // A manifest has a limit of its own.
  let inJson = 0;
  const count = (value: unknown, wrapped: GraphQLType | undefined, depth: number): void => {
    const type = getNamedType(wrapped);
    if (isScalarType(type) && type.name === 'JSON')
      inJson += Math.min(jsonSize(value, 2 ** 22), 2 ** 22) / CHARACTERS_A_VALUE;
    else if (++counted > MAX_VALUES || depth > DEEPEST) counted = Infinity;
    else if (typeof value === 'string') counted += value.length / CHARACTERS_A_VALUE;
    else if (Array.isArray(value)) value.every((item) => (count(item, type, depth + 1), counted <= MAX_VALUES));
    else if (isRecord(value)) {
      const fields = isInputObjectType(type) ? type.getFields() : {};
      for (const key of Object.keys(value)) {
        if ((counted += key.length / CHARACTERS_A_VALUE) > MAX_VALUES) return;
        count(value[key], fields[key]?.type, depth + 1);
      }
    }
  };
  for (const { variable, type } of definitions) {
    const before = counted + inJson;
    count(variableValues?.[variable.name.value], typeFromAST(schema, type), 0);
    values.set(variable.name.value, Math.floor(counted + inJson - before));
  }
  if (counted > MAX_VALUES)
    return {
      values,
      refusal: tooLarge(`The variables hold more than ${MAX_VALUES} values, or are nested too deeply.`),
    };
  if (counted + inJson <= FEW_VALUES) return { values, refusal: undefined };
  const [error] = getVariableValues(schema, definitions, variableValues ?? {}, { maxErrors: 1 }).errors ?? [];
  return {
    values,
    refusal: error && codedError('BAD_USER_INPUT', error.message, { http: { status: 400, spec: true } }),
  };
}
