import type { CauseType } from '../../controllers/update-request/cause.js';
import type { UpdateRequestState, UpdateRequestType } from '../../controllers/update-request/update-request.js';
import type { Maybe } from '../common/filter.js';

export interface UpdateRequestFilter {
  readonly types?: Maybe<readonly UpdateRequestType[]>;
  readonly states?: Maybe<readonly UpdateRequestState[]>;
  readonly policyKeys?: Maybe<readonly string[]>;
  readonly policySearch?: Maybe<readonly string[]>;
  readonly minRetryCount?: Maybe<number>;
  readonly createdBefore?: Maybe<number>;
  readonly createdAfter?: Maybe<number>;
  readonly minAgeSeconds?: Maybe<number>;
  readonly causeTypes?: Maybe<readonly CauseType[]>;
  readonly causeKeys?: Maybe<readonly string[]>;
  readonly includeDeleted: boolean;
}

export interface PolicyCount {
  readonly policyKey: string;
  readonly count: number;
  readonly oldestCreatedAt: number;
}
