import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe } from 'vitest';
import { launchOptions, usesChromium } from './chromium-path.js';

/** Tests that get a running Chromium as `browser.open`. */
export function describeInChromium(name, define) {
  describe.skipIf(!usesChromium)(name, () => {
    const browser = {};
    beforeAll(async () => {
      browser.open = await chromium.launch(launchOptions);
    });
    afterAll(() => browser.open?.close());
    define(browser);
  });
}
