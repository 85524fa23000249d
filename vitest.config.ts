import { createRequire } from 'node:module';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Vite would load graphql's ES module for the tests and its CommonJS twin for libraries, and the two do not mix.
  resolve: { alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') }] },
  test: {
    // Import CommonJS packages exactly as Node does.
    deps: { interopDefault: false },
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/seed.ts'],
    // Most files spend their time waiting on a cluster of their own.
    maxWorkers: 4,
    // The sandbox's Go programs use less CPU when they collect garbage less often.
    env: { GOGC: '400' },
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
