// npm run example:relays [seconds]: an origin, three relay processes and 120 bots, all on loopback.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Network, Origin, World } from 'arborcast';
import { View } from 'arborcast/client';
import { Crowd } from 'arborcast/sim';
import { play } from './bot.js';
import { serve } from './origin.js';
import { spawnRelay } from './spawn.js';

const SECONDS = Number(process.argv[2] ?? 5);
const PLAYERS = 120;
const RELAYS = ['london', 'virginia', 'oregon'];

// Made-up round trips from an origin in Frankfurt. Oregon is best fed through Virginia.
const network = Network.fromMatrix(
  ['origin', ...RELAYS],
  [
    [0, 15, 90, 145],
    [15, 0, 77, 130],
    [90, 77, 0, 60],
    [145, 130, 60, 0],
  ],
);
const world = new World({ tileSize: 1, range: 2 });
const origin = new Origin(world, { network, capacity: 50 });

const crowd = new Crowd({ players: PLAYERS, side: 8, speed: 0.2 });
const position = new Float32Array(2);
const loop = setInterval(() => {
  crowd.step(0.05);
  for (let i = 0; i < PLAYERS; i++) {
    position.set([crowd.x[i], crowd.y[i]]);
    world.set(i, crowd.x[i], crowd.y[i], new Uint8Array(position.buffer));
  }
  world.flush(performance.now());
}, 50);

const secret = randomBytes(32).toString('hex');
const urls = new Map();
const pingsOf = (player) => ({ [RELAYS[player % 3]]: 10 });
const server = await serve(world, origin, { secret, urls, pingsOf });
const children = [];
for (const id of RELAYS) {
  const peers = RELAYS.filter((other) => urls.has(other)).map(
    (other) => `--peer=${other}=${urls.get(other)}`,
  );
  const isUp = new Promise((resolve) => origin.on('up', (relay) => relay === id && resolve()));
  const { child, url } = await spawnRelay(id, ['--origin', server.url, ...peers], {
    SECRET: secret,
  });
  children.push(child);
  urls.set(id, url);
  await isUp;
}

let updates = 0;
for (let i = 0; i < PLAYERS; i++)
  play(
    server.login(String(i)),
    new View().on('update', () => updates++),
  );
await sleep(1000 * SECONDS);

const { bytes, relays } = origin.stats();
for (const node of [
  { id: 'origin', bytes, viewers: PLAYERS - relays.reduce((sum, { viewers }) => sum + viewers, 0) },
  ...relays,
]) {
  const rate = (node.bytes / 1000 / SECONDS).toFixed(0);
  console.log(
    `${node.id.padEnd(8)} sent ${rate.padStart(4)} kB/s and served ${node.viewers} players`,
  );
}
console.log(`The bots received ${updates} updates.`);

clearInterval(loop);
server.close();
for (const child of children) child.kill();
