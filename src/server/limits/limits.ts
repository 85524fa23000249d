export interface Limits {
  /** Of an HTTP body or a WebSocket message. */
  readonly maxBodyBytes: number;
  readonly maxTokens: number;
  readonly maxDepth: number;
  readonly maxAliases: number;
  /** See `query-cost.ts`. */
  readonly maxCost: number;
  /** Of one answer or one event batch. */
  readonly maxResponseBytes: number;
  /** Operations at once on one WebSocket. */
  readonly maxSubscriptions: number;
  /** WebSockets and SSE streams together. */
  readonly maxSockets: number;
  /** Operations a second for one caller, with a burst of twice that. Zero is no limit. */
  readonly rateLimit: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxBodyBytes: 2 ** 20,
  maxTokens: 5000,
  maxDepth: 20,
  maxAliases: 100,
  maxCost: 1_000_000,
  maxResponseBytes: 32 * 2 ** 20,
  maxSubscriptions: 100,
  maxSockets: 5000,
  rateLimit: 1000,
};
