/** Gravest first. */
export const SEVERITIES = ['CRITICAL', 'WARNING', 'INFO'] as const;

export type Severity = (typeof SEVERITIES)[number];

/**
 * Every finding's code, with the severities that it can have, the usual one first. Findings of one severity are shown in
 * this order.
 */
export const CODES = {
  'admission-controller-down': ['CRITICAL', 'WARNING'],
  'background-controller-down': ['WARNING', 'INFO'],
  'cleanup-controller-down': ['WARNING', 'INFO'],
  'reports-controller-down': ['WARNING'],
  'admission-controller-restarting': ['WARNING', 'INFO'],
  'background-controller-restarting': ['WARNING', 'INFO'],
  'cleanup-controller-restarting': ['WARNING', 'INFO'],
  'reports-controller-restarting': ['WARNING', 'INFO'],
  'kyverno-not-installed': ['WARNING', 'INFO'],
  'webhook-no-endpoints': ['CRITICAL', 'WARNING'],
  'webhook-certificate-expired': ['CRITICAL', 'WARNING'],
  'webhook-certificate-untrusted': ['CRITICAL', 'WARNING'],
  'webhook-certificate-expiring': ['WARNING'],
  'webhook-missing': ['WARNING'],
  'missing-permission': ['WARNING', 'CRITICAL'],
  'policy-not-ready': ['WARNING'],
  'policy-invalid': ['WARNING'],
  'policy-kind-not-served': ['WARNING'],
  'policy-too-costly': ['WARNING'],
  'policy-error': ['WARNING'],
  'migration-pending': ['INFO'],
  'migration-twin-differs': ['WARNING'],
  'clone-source-missing': ['WARNING'],
  'context-entry-failing': ['WARNING'],
  'backlog-at-threshold': ['CRITICAL'],
  'backlog-large': ['WARNING'],
  'backlog-growing': ['WARNING'],
  'backlog-old': ['WARNING'],
  'requests-discarded': ['INFO'],
  'requests-failing': ['WARNING'],
  'output-missing': ['WARNING'],
  'output-different': ['WARNING'],
  'output-not-checked': ['INFO'],
  'reports-stale': ['WARNING'],
  'reports-missing': ['WARNING'],
  'ttl-label-ambiguous': ['WARNING'],
  'ttl-label-invalid': ['WARNING'],
  'ttl-overdue': ['WARNING'],
  'ttl-deletion-stuck': ['WARNING'],
  'api-server-unreachable': ['WARNING'],
  'history-not-recorded': ['WARNING'],
  'loop-failing': ['WARNING'],
  'loop-stopped': ['WARNING'],
  'types-not-watched': ['INFO'],
  'types-not-served': ['INFO'],
} as const satisfies Record<string, readonly [Severity, ...Severity[]]>;

export type FindingCode = keyof typeof CODES;
