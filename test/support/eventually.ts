import { vi } from 'vitest';

/** For helpers of concurrent tests, where the shared `expect.poll` does not know whose test it is in. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 125 });
