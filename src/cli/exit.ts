import { SetupError } from '../runtime/errors.js';

export const EXIT = { ok: 0, failed: 1, usage: 2, trouble: 3, incomplete: 4, interrupted: 130 } as const;

export type Exit = (typeof EXIT)[keyof typeof EXIT];

/** The command line makes no sense, so nothing was changed. */
export class UsageError extends SetupError {}
