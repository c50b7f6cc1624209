import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from './support/scratch.js';

const HOLDS = /The layers hold/;
const FORBIDDEN = /which its layer may not/;
const WORLD = { 'world/world.ts': 'class World { /** @internal */ readonly pipeline = 1 }' };

it.each([
  [{ 'trees/a.ts': "import { b } from '../network/b.js';" }, HOLDS],
  [{ 'cli/a.ts': "import 'node:fs'; Date.now();" }, HOLDS],
  [{ 'relay/a.ts': "import '../groups/b.js'; import '../world/c.js';" }, HOLDS],
  [{ 'adapters/ws/a.ts': "import '../../index.js'; world.connect();", ...WORLD }, HOLDS],
  [{ 'network/a.ts': "import type { B } from '../trees/b.js';" }, FORBIDDEN],
  [{ 'world/a.ts': "import type { B } from '../network/b.js';" }, FORBIDDEN],
  [{ 'groups/a.ts': "import '../filter/b.js';" }, FORBIDDEN],
  [{ 'sim/a.ts': "await import('../formats/b.js');" }, FORBIDDEN],
  [{ 'index.ts': "export * from './cli/b.js';" }, FORBIDDEN],
  [{ 'adapters/ws/a.ts': "import '../../relay/links.js';" }, FORBIDDEN],
  [{ 'adapters/ws/a.ts': 'world.pipeline.tick();', ...WORLD }, /internal member pipeline/],
  [{ 'wire/a.ts': "import './b.js';", 'wire/b.ts': "import type { A } from './a.js';" }, /cycle/],
  [{ 'trees/a.ts': "import 'fs';" }, /into the core/],
  [{ 'world/a.ts': 'Math.random();' }, /Math.random in the core/],
  [{ 'replication/a.ts': 'crypto.getRandomValues(bytes);' }, /in the core/],
  [{ 'misc/a.ts': '' }, /no layer/],
])('the layer rule on %j says %s', (files, verdict) => {
  const folder = scratchFolder();
  for (const [file, code] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), code);
  }
  const { status, stdout } = spawnSync(process.execPath, ['.ci/layers.mjs', folder]);
  expect([status, String(stdout)]).toEqual([
    verdict === HOLDS ? 0 : 1,
    expect.stringMatching(verdict),
  ]);
});
