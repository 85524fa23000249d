import { Option } from 'commander';
import type * as ops from '../api/operations.generated.js';
import { integer } from '../flags.js';
import { namespaceOption } from './client-flags.js';
import { manyOption, seconds, valuesOf } from './values.js';

export interface RequestFlags {
  readonly policy?: string[];
  readonly state?: ops.UpdateRequestState[];
  readonly type?: ops.UpdateRequestType[];
  readonly cause?: ops.UpdateRequestCauseType[];
  readonly causeKey?: string[];
  readonly olderThan?: number;
  readonly minRetries?: number;
  readonly includeDeleted?: boolean;
}

export interface KindFlags {
  readonly kind?: string[];
}

export interface ExpiryFlags extends KindFlags {
  readonly state?: ops.ExpiryState[];
  readonly within?: number;
}

export interface DriftFlags {
  readonly state?: ops.DriftState[];
  readonly policy?: string[];
  readonly uncertain?: boolean;
}

export interface ResultFlags extends KindFlags {
  readonly outcome?: ops.Outcome[];
  readonly policy?: string[];
}

export interface ReportFlags {
  readonly reason?: ops.StaleReportReason[];
  readonly scanInterval?: number;
}

const REQUEST_STATES = valuesOf<ops.UpdateRequestState>({
  UNSET: 0,
  PENDING: 0,
  FAILED: 0,
  COMPLETED: 0,
  SKIPPED: 0,
  UNKNOWN: 0,
});
const REQUEST_TYPES = valuesOf<ops.UpdateRequestType>({
  GENERATE: 0,
  MUTATE: 0,
  CEL_GENERATE: 0,
  CEL_MUTATE: 0,
  UNKNOWN: 0,
});
const CAUSES = valuesOf<ops.UpdateRequestCauseType>({
  MISSING_PERMISSION: 0,
  MISSING_TRIGGER: 0,
  MISSING_POLICY: 0,
  MISSING_SOURCE: 0,
  NO_STATUS: 0,
  ADMISSION_DENIED: 0,
  CREATE_DELETE_LOOP: 0,
  OTHER_FAILURE: 0,
  WAITING: 0,
  FINISHED: 0,
});
const EXPIRY_STATES = valuesOf<ops.ExpiryState>({ SCHEDULED: 0, OVERDUE: 0, TERMINATING: 0, AMBIGUOUS: 0, INVALID: 0 });
const STALE_REASONS = valuesOf<ops.StaleReportReason>({
  RESOURCE_GONE: 0,
  POLICY_GONE: 0,
  RESULT_DIFFERS: 0,
  POLICY_CHANGED: 0,
  RESULT_MISSING: 0,
  RESOURCE_CHANGED: 0,
  HASH_DIFFERS: 0,
  SCAN_OVERDUE: 0,
  CANNOT_TELL: 0,
});

export const MAX_INT = 2 ** 31 - 1;

export const requestOptions = (): Option[] => [
  manyOption('--policy <names>', 'only of these policies: name, or namespace/name'),
  manyOption('--state <states>', 'only in these states', REQUEST_STATES),
  manyOption('--type <types>', 'only of these types', REQUEST_TYPES),
  manyOption('--cause <causes>', 'only with these types of cause', CAUSES),
  manyOption('--cause-key <keys>', 'only with these very causes, as "explain backlog" gives them'),
  new Option('--older-than <time>', 'only those at least this old').argParser(seconds),
  new Option('--min-retries <number>', 'only those retried at least this often').argParser(integer(1, MAX_INT)),
];

const scopeOptions = (): Option[] => [namespaceOption(), new Option('-A, --all-namespaces', 'in every namespace')];

export const kindOptions = (): Option[] => [
  ...scopeOptions(),
  manyOption('--kind <kinds>', 'only of these kinds, spelt as in a manifest'),
];

export const expiryOptions = (): Option[] => [
  ...kindOptions(),
  manyOption('--state <states>', 'only in these states', EXPIRY_STATES),
  new Option('--within <time>', 'only those that expire before this long from now').argParser(seconds),
];

export const resultOptions = (): Option[] => [
  ...kindOptions(),
  manyOption(
    '--outcome <outcomes>',
    'only with these outcomes',
    valuesOf<ops.Outcome>({ PASS: 0, FAIL: 0, WARN: 0, ERROR: 0, SKIP: 0, UNKNOWN: 0 }),
  ),
  manyOption('--policy <names>', 'only of these policies: name, or namespace/name'),
];

export const reportOptions = (): Option[] => [
  ...scopeOptions(),
  manyOption('--reason <reasons>', 'only for these reasons', STALE_REASONS),
  new Option('--scan-interval <time>', "the background scan interval (default: Kyverno's)").argParser(seconds),
];

export const driftOptions = (): Option[] => [
  ...scopeOptions(),
  manyOption(
    '--state <states>',
    'only in these states',
    valuesOf<ops.DriftState>({ MISSING: 0, DIFFERENT: 0, ORPHANED: 0 }),
  ),
  manyOption('--policy <names>', 'only of these policies'),
  new Option('--uncertain', 'also what is absent when nothing shows whether someone meant that'),
];

export const REQUEST_ALIASES = ['ur', 'urs', 'updaterequest', 'updaterequests'];
