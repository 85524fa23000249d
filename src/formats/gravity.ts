/** How a cluster of a fleet stands, gravest first. */
export const GRAVITIES = ['critical', 'unreachable', 'warning', 'unchecked', 'ok'] as const;

export type Gravity = (typeof GRAVITIES)[number];

interface Findings {
  readonly nodes: readonly { readonly severity: string }[];
  readonly unchecked: readonly unknown[];
  readonly synced: boolean;
}

/** Only a cluster that answers, and has been checked in full, is `ok`. */
export function gravityOf(isReachable: boolean, findings: Findings | null | undefined): Gravity {
  const has = (wanted: string): boolean => findings?.nodes.some(({ severity }) => severity === wanted) ?? false;
  if (!isReachable) return 'unreachable';
  if (has('CRITICAL')) return 'critical';
  if (has('WARNING')) return 'warning';
  return findings?.synced && findings.unchecked.length === 0 ? 'ok' : 'unchecked';
}
