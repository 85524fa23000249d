export const USER_ERROR_CODES = [
  'NOT_FOUND',
  'FORBIDDEN',
  'CONFLICT',
  'INVALID_STATE',
  'NOT_STOPPABLE',
  'KYVERNO_CONTINUES',
  'WOULD_DELETE_DOWNSTREAM',
  'ADMISSION_DENIED',
  'RATE_LIMITED',
  'UNAVAILABLE',
] as const;

export type UserErrorCode = (typeof USER_ERROR_CODES)[number];

export interface UserError {
  readonly code: UserErrorCode;
  readonly message: string;
}
