// npm run bench [section …]
import { cpus } from 'node:os';
import { auto } from './auto.js';
import { bounds } from './bounds.js';
import { builds } from './builds.js';
import { churn } from './churn.js';
import { hasData } from './data.js';
import { directions } from './directions.js';
import { fleet, proofs } from './fleet.js';
import { forwarding } from './forwarding.js';
import { games } from './games/index.js';
import { growth } from './growth.js';
import { cityGroups } from './instances.js';
import { loading } from './loading.js';
import { logs } from './logs.js';
import { sweepMs } from './measure.js';
import { peers } from './peers.js';
import { quality } from './quality.js';
import { relays } from './relays/index.js';
import { routers } from './routers/index.js';
import { scale } from './scale.js';
import { sharing } from './sharing.js';
import { sites } from './sites.js';
import { sockets } from './sockets.js';
import { speed } from './speed.js';
import { tiles } from './tiles.js';
import { visibility } from './visibility.js';
import { world } from './world.js';

const SECTIONS = new Map<string, () => Promise<void>>(
  Object.entries({
    speed,
    loading,
    logs,
    quality,
    auto,
    directions,
    fleet,
    proofs,
    sites,
    builds,
    bounds,
    churn,
    tiles,
    sharing,
    routers,
    forwarding,
    world,
    growth,
    visibility,
    games,
    sockets,
    relays,
    scale,
    peers,
  }),
);

const names = process.argv.length > 2 ? process.argv.slice(2) : [...SECTIONS.keys()];
if (!names.every((name) => SECTIONS.has(name))) {
  console.error(`The sections are ${[...SECTIONS.keys()].join(', ')}.`);
  process.exit(1);
}

const sweep = sweepMs((await cityGroups())[0].network);
console.log(`Node ${process.version}, ${process.arch}, ${cpus().length} cores.`);
console.log(hasData ? 'On the public data.' : 'On generated networks: the public data is absent.');
console.log(`To compare machines: one tight Dijkstra over 242 nodes takes ${sweep.toFixed(4)} ms.`);
for (const name of names) await SECTIONS.get(name)?.();
