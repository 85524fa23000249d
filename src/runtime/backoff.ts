export interface BackoffPolicy {
  readonly firstMs: number;
  readonly longestMs: number;
}

/** The wait after `failures` failures in a row: doubling, capped, and shortened at random by up to half. */
export function backoffMs({ firstMs, longestMs }: BackoffPolicy, failures: number): number {
  return Math.min(longestMs, firstMs * 2 ** (failures - 1)) * (1 - Math.random() / 2);
}
