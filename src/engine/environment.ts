import type { Budget } from './limits.js';
import type { EngineReader } from './reader.js';

/** What one evaluation may read and spend. */
export interface Environment {
  readonly reader: EngineReader;
  readonly budget: Budget;
  /** The policy's namespace, or empty. */
  readonly policyNamespace: string;
}
