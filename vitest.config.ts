import { playwright } from '@vitest/browser-playwright';
import { defineConfig } from 'vitest/config';
import { launchOptions, usesChromium } from './test/support/chromium-path.js';
import { compiledSource } from './test/support/compile.js';

const inNode = (test) => ({
  extends: true,
  plugins: [compiledSource],
  test: {
    globalSetup: ['test/support/compile.ts'],
    server: { deps: { external: [/[\\/]dist(?:-test)?[\\/]/] } },
    execArgv: ['--max-semi-space-size=64'],
    ...test,
  },
});

/** Many of these tests wait for sockets and processes, so they get one worker more than a small machine has cores. */
const usual = inNode({
  name: 'node',
  include: ['test/**/*.test.ts'],
  isolate: false,
  maxWorkers: 3,
});

/** Whole games and fleets, some in real time. They run one at a time, and after the others. */
const slow = inNode({
  name: 'slow',
  include: ['test/**/*.slow.ts'],
  maxWorkers: 1,
  sequence: { groupOrder: 2 },
});

/** The tests of the trees again, under a policy that forbids WASM. Those that need files or the solver stay out. */
const inChromium = {
  extends: true,
  server: { headers: { 'Content-Security-Policy': "script-src 'self' 'unsafe-inline'" } },
  test: {
    name: 'without WASM',
    maxWorkers: 2,
    sequence: { groupOrder: 1 },
    include: ['test/trees/**/*.test.ts', 'test/network/kernel-choice.test.ts'],
    exclude: ['test/trees/{auto,optima,senders}.test.ts'],
    browser: {
      enabled: true,
      headless: true,
      screenshotFailures: false,
      api: { host: '127.0.0.1' },
      provider: playwright({ launchOptions }),
      instances: [{ browser: 'chromium' }],
    },
  },
};

export default defineConfig({
  test: {
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 120_000,
    projects: usesChromium ? [usual, inChromium, slow] : [usual, slow],
  },
});
