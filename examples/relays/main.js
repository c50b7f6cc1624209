// npm run example:relays [seconds]: an origin, three `arborcast relay` processes and 120 bots, all on loopback.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Origin, World } from 'arborcast';
import { dial, View } from 'arborcast/client';
import { Crowd } from 'arborcast/sim';
import { listen } from 'arborcast/ws';
import { WebSocket } from 'ws';
import { spawnRelay } from './spawn.js';

const SECONDS = Number(process.argv[2] ?? 5);
const PLAYERS = 120;

const world = new World({ tileSize: 1, range: 2 });
const origin = new Origin(world);
let inputs = 0;
world.on('input', () => inputs++);

const crowd = new Crowd({ players: PLAYERS, side: 8, speed: 0.2 });
const position = new Float32Array(2);
const bots = [];
const loop = setInterval(() => {
  crowd.step(0.05);
  for (let i = 0; i < PLAYERS; i++) {
    position.set([crowd.x[i], crowd.y[i]]);
    world.set(i, crowd.x[i], crowd.y[i], new Uint8Array(position.buffer));
  }
  world.flush(performance.now());
  for (const bot of bots) bot.send(Uint8Array.of(1));
}, 50);

const secret = randomBytes(32).toString('hex');
const server = await listen(origin, { secret });
const relays = [];
for (const id of ['a', 'b', 'c']) {
  const isUp = once(origin, 'up');
  relays.push(await spawnRelay(id, ['--origin', server.url], secret));
  await isUp;
}

let updates = 0;
for (let i = 0; i < PLAYERS; i++) {
  origin.addViewer(i, { follow: i });
  const view = new View().on('update', () => updates++);
  bots.push(dial(view, () => server.ticket(i), { WebSocket }));
}
await sleep(1000 * SECONDS);

const stats = origin.stats();
const served = stats.relays.reduce((sum, { viewers }) => sum + viewers, 0);
for (const { id, bytes, viewers } of [
  { id: 'origin', bytes: stats.bytes, viewers: PLAYERS - served },
  ...stats.relays,
]) {
  const rate = (bytes / 1000 / SECONDS).toFixed(0);
  console.log(`${id.padEnd(6)} sent ${rate.padStart(4)} kB/s and served ${viewers} players`);
}
console.log(`The bots received ${updates} updates, and the game ${inputs} inputs.`);

for (const bot of bots) bot.close();
await Promise.all(relays.map(({ child }) => child.kill() && once(child, 'exit')));
clearInterval(loop);
await server.close();
