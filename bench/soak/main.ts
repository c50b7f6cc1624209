// npm run soak [-- --json] [--players N]: real processes and sockets under load, through one fault after another.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { World } from 'arborcast';
import { Crowd } from 'arborcast/sim';
import { play } from '../../examples/relays/bot.js';
import { Audit, CLOCK } from './audit.js';
import { startCluster, until } from './cluster.js';

const EVENTS_PER_TICK = 5;
const OUTAGE_MS = 1500;
const MAX_RECOVERY_MS = 2000;

const { json, players: count } = parseArgs({
  options: { json: { type: 'boolean' }, players: { type: 'string', default: '200' } },
}).values;
const crowd = new Crowd({ players: Number(count), side: 10, speed: 0.3 });
const players = Array.from(crowd.x, (_, i) => String(i));
const world = new World({ tileSize: 1, range: 2 });
const bytesOf = (...numbers: number[]): Uint8Array =>
  new Uint8Array(Uint32Array.from(numbers).buffer);

let tick = 0;
let hasEvents = false;
const loop = setInterval(() => {
  crowd.step(0.05);
  world.setGlobal(CLOCK, bytesOf(++tick));
  for (const [i, id] of players.entries()) {
    // Entities come and go, so that a missed leave would show.
    if ((i + (tick >> 4)) % 20 === 0) world.remove(id);
    else world.set(id, crowd.x[i], crowd.y[i], bytesOf(1e6 * crowd.x[i], 1e6 * crowd.y[i]));
  }
  for (let i = 0; hasEvents && i < EVENTS_PER_TICK; i++) {
    const event = EVENTS_PER_TICK * tick + i;
    world.emitAt(crowd.x[event % players.length], crowd.y[event % players.length], bytesOf(event));
  }
  world.flush(performance.now());
}, 50);

const cluster = await startCluster(world);
const audits = players.map((id) => {
  const audit = new Audit();
  cluster.admit(id);
  world.addViewer(`twin of ${id}`, { follow: id, send: audit.send });
  play(cluster.login(id), audit.relayed.view, audit.check);
  return audit;
});

/** The time until every view has been right in a tick that is still to come. */
async function recoveryMs(): Promise<number> {
  const [start, next] = [performance.now(), tick + 1];
  const isRight = await until(() => audits.every(({ rightAt }) => rightAt >= next));
  return isRight ? performance.now() - start : Infinity;
}

const { redis, uplink, crosslink, signal } = cluster;
const restart = (id: string) => async () => {
  await cluster.start(id);
  cluster.rebalance(players);
};
/** Each has its cause and its cure. A killed relay is replaced at once, so its clock starts with the cause. */
const FAULTS: [name: string, cause: () => unknown, cure: () => unknown][] = [
  ['kill a relay that forwards', () => signal('near', 'SIGKILL'), restart('near')],
  ['cut the link between two relays', () => crosslink.set('cut'), () => crosslink.set('whole')],
  ['cut a link to the origin', () => uplink.set('cut'), () => uplink.set('whole')],
  ['restart Redis', () => redis.stop(), () => redis.start()],
  [
    'silence the link between two relays',
    () => crosslink.set('silent'),
    () => crosslink.set('whole'),
  ],
  ['kill a relay on Redis', () => signal('redis-1', 'SIGKILL'), restart('redis-1')],
  [
    'freeze a relay that forwards',
    () => signal('near', 'SIGSTOP'),
    () => signal('near', 'SIGCONT'),
  ],
];

await recoveryMs();
hasEvents = true;
let slowest = 0;
for (const [name, cause, cure] of FAULTS) {
  await sleep(OUTAGE_MS);
  await cause();
  const isReplaced = name.startsWith('kill');
  const replacedMs = await (isReplaced ? recoveryMs() : sleep(OUTAGE_MS, 0));
  await cure();
  const ms = isReplaced ? replacedMs : await recoveryMs();
  slowest = Math.max(slowest, ms);
  console.error(`${name}: every view was right after ${ms.toFixed(0)} ms`);
}
await sleep(OUTAGE_MS);
hasEvents = false;
slowest = Math.max(slowest, await recoveryMs());
clearInterval(loop);
await cluster.stop();

const result = { delivered: 0, lost: 0, duplicated: 0, ghosts: 0, faults: FAULTS.length };
for (const audit of audits) {
  const { delivered, lost, duplicated } = audit.tally();
  result.delivered += delivered;
  result.lost += lost;
  result.duplicated += duplicated;
  result.ghosts += audit.ghosts;
}
console.log(
  json
    ? JSON.stringify(result)
    : Object.entries(result)
        .map((pair) => pair.join(' '))
        .join(', '),
);
process.exitCode = Number(
  result.lost + result.duplicated + result.ghosts > 0 || slowest > MAX_RECOVERY_MS,
);
