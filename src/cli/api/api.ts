import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
import type { FormattedExecutionResult, GraphQLFormattedError } from 'graphql';
import { SetupError } from '../../runtime/errors.js';
import { asText } from '../../runtime/json.js';

export interface Request {
  readonly query: string;
  readonly variables?: Readonly<Record<string, unknown>> | undefined;
  readonly operationName?: string | undefined;
}

export type Result = FormattedExecutionResult;

/** Where operations are run: by a server, or in this process. */
export interface Transport {
  execute(request: Request, signal?: AbortSignal): Promise<Result>;
  subscribe(request: Request, signal: AbortSignal): AsyncIterable<Result>;
  close(): void;
}

/** The API answered with an error, or could not be reached. */
export class ApiFailure extends SetupError {
  constructor(
    message: string,
    readonly code: string | undefined,
  ) {
    super(message);
  }

  /** Whether asking again later could go better. */
  get isPassing(): boolean {
    return ['UNREACHABLE', 'UNAVAILABLE', 'RATE_LIMITED'].includes(this.code ?? '');
  }
}

export function failureOf({ message, extensions }: GraphQLFormattedError): ApiFailure {
  const code = asText(extensions?.code);
  const hint =
    code === 'UNAUTHENTICATED' ? ' Give a Kubernetes token with --token, --token-file or KYGRAPH_TOKEN.' : '';
  return new ApiFailure(message + hint, code);
}

export type Operation<R, V> = DocumentTypeDecoration<R, V> & { toString(): string };

type Variables = Record<string, unknown>;

function dataOf({ data, errors }: Result, tolerated = ''): unknown {
  const error = errors?.find(({ extensions, path = [] }) => path.length < 2 || extensions?.code !== tolerated);
  if (error) throw failureOf(error);
  return data;
}

/** A root field is null only beside an error, which has been thrown by then. */
export function given<T>(field: T | null | undefined): T {
  if (field === null || field === undefined) throw new ApiFailure('the answer is empty', undefined);
  return field;
}

/** Runs typed operations. Any error in an answer is thrown as an `ApiFailure`. */
export class Api {
  constructor(
    readonly transport: Transport,
    /** Where a name is looked for unless it is cluster-scoped. */
    readonly namespace: string,
    private readonly interrupted: AbortSignal,
  ) {}

  /** An inner field that fails with the `tolerated` code is left null. */
  async ask<R, V extends Variables>(operation: Operation<R, V>, variables: NoInfer<V>, tolerated?: string): Promise<R> {
    const result = await this.transport.execute({ query: operation.toString(), variables }, this.interrupted);
    return dataOf(result, tolerated) as R;
  }

  /** It is seen through even after Ctrl-C, so that its outcome can be told. */
  async change<R, V extends Variables>(operation: Operation<R, V>, variables: NoInfer<V>): Promise<R> {
    try {
      return dataOf(await this.transport.execute({ query: operation.toString(), variables })) as R;
    } catch (error) {
      if (!(error instanceof ApiFailure && error.code === 'UNREACHABLE')) throw error;
      throw new ApiFailure(`${error.message}. Check whether the change was made before you try again.`, error.code);
    }
  }

  async *follow<R, V extends Variables>(operation: Operation<R, V>, variables: NoInfer<V>): AsyncIterable<R> {
    const request = { query: operation.toString(), variables };
    for await (const result of this.transport.subscribe(request, this.interrupted)) yield dataOf(result) as R;
  }
}
