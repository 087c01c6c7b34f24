import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // These bound a hang. No test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 45_000, interval: 25 } },
    maxWorkers: 3,
    // The built product, and its mutants, are loaded by Node itself.
    server: { deps: { external: [/\/dist\//] } },
  },
});
