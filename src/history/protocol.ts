import type { HistoryLocation } from './location.js';
import type { READS } from './reads.js';
import type { WRITES } from './writes.js';

export type Operations = typeof READS & typeof WRITES;
export type OperationName = keyof Operations;
export type ArgumentsOf<N extends OperationName> =
  Parameters<Operations[N]> extends [unknown, ...infer Rest] ? Rest : never;
export type AnswerOf<N extends OperationName> = Awaited<ReturnType<Operations[N]>>;

export interface StoreThreadData {
  readonly location: HistoryLocation;
  readonly writes: boolean;
}

export interface StoreCall {
  readonly id: number;
  readonly name: OperationName;
  readonly args: readonly unknown[];
}

export type StoreReply = { readonly id: number } & ({ readonly answer: unknown } | { readonly failure: string });
