import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { WaitingFirst } from './test/support/sequencer.js';
import { SLOW_FILES } from './test/support/slow-files.js';

export default defineConfig({
  // Vite would load graphql's ES module for the tests and its CommonJS twin for libraries, and the two do not mix.
  resolve: { alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') }] },
  test: {
    // Import CommonJS packages exactly as Node does.
    deps: { interopDefault: false },
    include: ['test/**/*.test.ts'],
    // These have scripts of their own: `test:kyverno` and `test:slow`.
    exclude: ['test/kyverno/**', ...SLOW_FILES],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['test/support/seed.ts'],
    // Most files spend their time waiting on a cluster of their own.
    maxWorkers: 4,
    // No test replaces a module, so a worker need load the source only once.
    isolate: false,
    sequence: { sequencer: WaitingFirst },
    env: {
      // Several sandboxes share the cores. Their Go programs use less CPU on one thread, and with fewer collections.
      GOGC: '200',
      GOMAXPROCS: '1',
      // From Node 22, this shortens the start of each process.
      NODE_COMPILE_CACHE: resolve('node_modules/.cache/node'),
    },
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 125 } },
  },
});
