import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/kyverno/**/*.test.ts'],
    exclude: [],
    globalSetup: [...base.test.globalSetup, 'test/kyverno/global-setup.ts'],
    maxWorkers: 2,
    testTimeout: 300_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 90_000, interval: 250 } },
  },
});
