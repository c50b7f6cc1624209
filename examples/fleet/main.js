// npm run example:fleet: plans a fleet from the tables beside this file, starts it on loopback, and lets a bot join from each city.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Network, Origin, World } from 'arborcast';
import { dial, View } from 'arborcast/client';
import { listen } from 'arborcast/ws';
import { WebSocket } from 'ws';
import { spawnRelay } from '../relays/spawn.js';

const PLACE = `place pings.csv --costs prices.csv --nodes nodes.csv --minimize cost
  --target-delay 250 --target-share 90% --per-weight 10 --per-relay 2600 --json`;
const plan = JSON.parse(
  execFileSync(process.execPath, ['../../dist/cli/main.js', ...PLACE.split(/\s+/)], {
    cwd: fileURLToPath(new URL('.', import.meta.url)),
    stdio: 'pipe',
  }),
);
console.log(
  `The plan rents ${plan.relays.join(', ')}, for a bill of $${plan.cost.total.toFixed(0)}.`,
);

const network = Network.fromLinks(plan.feeds);
network.addNode(plan.root);
const world = new World({ tileSize: 100 });
const origin = new Origin(world, {
  id: plan.root,
  network,
  capacity: (relay) => plan.sites[relay]?.capacity ?? Infinity,
});
const loop = setInterval(() => world.flush(performance.now()), 50);

const secret = randomBytes(32).toString('hex');
const server = await listen(origin, { secret });
const relays = [];
for (const id of plan.relays) {
  const isUp = once(origin, 'up');
  relays.push(await spawnRelay(id, ['--origin', server.url, '--origin-id', plan.root], secret));
  await isUp;
}

const bots = [];
for (const city of Object.keys(plan.homes)) {
  world.set(city, 0, 0, Uint8Array.of(100));
  origin.addViewer(city, { follow: city, home: plan.homes[city], pings: plan.pings[city] });
  const view = new View();
  bots.push(dial(view, () => server.ticket(city), { WebSocket }));
  await once(view, 'enter');
  console.log(`${city} plays at ${origin.homeOf(city)}; planned: ${plan.homes[city]}`);
}

for (const bot of bots) bot.close();
await Promise.all(relays.map(({ child }) => child.kill() && once(child, 'exit')));
clearInterval(loop);
await server.close();
