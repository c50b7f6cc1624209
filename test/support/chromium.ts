import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe } from 'vitest';

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

/** Tests that get a running Chromium as `browser.open`. CHROMIUM may name its path. Without one they are skipped, except in CI. */
export function describeInChromium(name, define) {
  describe.skipIf(!executablePath && !process.env.CI)(name, () => {
    const browser = {};
    beforeAll(async () => {
      browser.open = await chromium.launch({
        executablePath,
        args: ['--disable-background-networking'],
      });
    });
    afterAll(() => browser.open?.close());
    define(browser);
  });
}
