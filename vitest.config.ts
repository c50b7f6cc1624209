import { playwright } from '@vitest/browser-playwright';
import { defineConfig } from 'vitest/config';
import { launchOptions, usesChromium } from './test/support/chromium-path.js';

const inNode = { extends: true, test: { name: 'node', include: ['test/**/*.test.ts'] } };

/** The tests of the trees again, under a policy that forbids WASM. Those that need files or the solver stay out. */
const inChromium = {
  extends: true,
  server: { headers: { 'Content-Security-Policy': "script-src 'self' 'unsafe-inline'" } },
  test: {
    name: 'without WASM',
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
    maxWorkers: 2,
    testTimeout: 120_000,
    projects: usesChromium ? [inNode, inChromium] : [inNode],
  },
});
