import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

/** CHROMIUM may name the browser's path. Without one, its tests are skipped, except in CI. */
export const usesChromium = Boolean(executablePath || process.env.CI);
export const launchOptions = { executablePath, args: ['--disable-background-networking'] };
