import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from './support/scratch.js';

it.each([
  ['trees/a.ts', "import { b } from '../network/b.js';", 0],
  ['cli/a.ts', "import 'node:fs'; Date.now();", 0],
  ['network/a.ts', "import type { B } from '../trees/b.js';", 1],
  ['sim/a.ts', "await import('../formats/b.js');", 1],
  ['index.ts', "export * from './cli/b.js';", 1],
  ['trees/a.ts', "import 'fs';", 1],
  ['world/a.ts', 'Math.random();', 1],
  ['misc/a.ts', '', 1],
])('the layer rule on %s with %s exits %d', (file, code, status) => {
  const folder = scratchFolder();
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), code);
  expect(spawnSync(process.execPath, ['.ci/layers.mjs', folder]).status).toBe(status);
});
