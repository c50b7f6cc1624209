// npm run soak [-- --json] [--players N]: real processes and sockets under load, through one fault after another.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { World } from 'arborcast';
import { dial } from 'arborcast/client';
import { Crowd } from 'arborcast/sim';
import { Audit, CLOCK } from './audit.js';
import { BotSocket } from './bot-socket.js';
import { Cluster, RELAYS, until } from './cluster.js';
import { InputAudit } from './inputs.js';

const EVENTS_PER_TICK = 5;
const OUTAGE_MS = 1500;
const MAX_RECOVERY_MS = 2000;
/** Clients back off while the origin is away, so they come back later than after other faults. */
const MAX_ORIGIN_RECOVERY_MS = 5000;
/** A relay keeps its clients for the origin's timeout and grace, 4 s. */
const MAX_CUT_RECOVERY_MS = 5500;
const MAX_WAIT_TICKS = 3;

const { json, players: count } = parseArgs({
  options: { json: { type: 'boolean' }, players: { type: 'string', default: '200' } },
}).values;
const crowd = new Crowd({ players: Number(count), side: 10, speed: 0.3 });
const players = Array.from(crowd.x, (_, i) => String(i));
const inputs = players.map((id) => new InputAudit(id));
const bytesOf = (...numbers: number[]): Uint8Array =>
  new Uint8Array(Uint32Array.from(numbers).buffer);
const newWorld = (): World =>
  new World({ tileSize: 1, range: 2 }).on('input', (id, bytes) => inputs[Number(id)].hear(bytes));

let world = newWorld();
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

const cluster = await new Cluster().start(world);
/** The most ticks that have passed between two frames of a bot. */
let longestWait = 0;
const audits = players.map(() => new Audit());
const bots = players.map((id, i) => {
  const { relayed, check, send } = audits[i];
  let lastFrameAt = tick;
  relayed.view.on('frame', () => {
    check();
    longestWait = Math.max(longestWait, tick - lastFrameAt);
    lastFrameAt = tick;
  });
  const addTwin = (): void => void world.addViewer(`twin of ${id}`, { follow: id, send });
  return dial(relayed.view, () => cluster.ticket(id, addTwin), {
    WebSocket: BotSocket,
    onInputLost: (lost) => inputs[i].report(lost),
  });
});
const inputLoop = setInterval(() => {
  for (const [i, bot] of bots.entries()) inputs[i].send((bytes) => bot.send(bytes));
}, 50);

/** The time until every view has been right in a tick that is still to come. */
async function recoveryMs(): Promise<number> {
  const [start, next] = [performance.now(), tick + 1];
  const isRight = await until(() => audits.every(({ rightAt }) => rightAt >= next));
  return isRight ? performance.now() - start : Infinity;
}

async function rollingRestart(): Promise<{
  longestWaitTicks: number;
  inputsLostInRestart: number;
}> {
  const first = inputs.map(({ sent }) => sent);
  longestWait = 0;
  for (const id of RELAYS) {
    await cluster.stopRelay(id);
    await cluster.startRelay(id);
  }
  await until(() => cluster.isBalanced(players));
  await sleep(500);
  const end = inputs.map(({ sent }) => sent);
  await sleep(OUTAGE_MS);
  const lost = inputs.reduce((sum, audit, i) => sum + audit.lostBetween(first[i], end[i]), 0);
  return { longestWaitTicks: longestWait, inputsLostInRestart: lost };
}

/** What the origin has not sent when it stops is gone with it, so the events end a moment earlier. */
async function stopOrigin(): Promise<void> {
  hasEvents = false;
  await sleep(300);
  await cluster.stopOrigin();
}

async function startOrigin(): Promise<void> {
  world = newWorld();
  await cluster.startOrigin(world);
  hasEvents = true;
}

const { redis, uplink, crosslink } = cluster;
const signal = (id: string, name: NodeJS.Signals) => () => cluster.signal(id, name);
const restart = (id: string) => () => cluster.startRelay(id);
/** Whether the link between the relays has carried more than probes within the last second. */
let mark = { bytes: 0, atMs: 0 };
const isForwarding = (): boolean => {
  if (performance.now() - mark.atMs > 1000)
    mark = { bytes: crosslink.bytes, atMs: performance.now() };
  return crosslink.bytes - mark.bytes > 2000;
};
const mend = () => crosslink.set('whole');
/** The recovery from a fault that `lasts` is counted from its cause, and from any other from its cure. */
const FAULTS: { name: string; cause(): unknown; cure(): unknown; lasts?: true; maxMs?: number }[] =
  [
    {
      name: 'kill a relay that forwards',
      cause: signal('near', 'SIGKILL'),
      cure: restart('near'),
      lasts: true,
    },
    { name: 'cut the link between two relays', cause: () => crosslink.set('cut'), cure: mend },
    {
      name: 'cut a link to the origin',
      cause: () => uplink.set('cut'),
      cure: () => uplink.set('whole'),
    },
    { name: 'restart Redis', cause: () => redis.stop(), cure: () => cluster.startRedis() },
    {
      name: 'silence the link between two relays',
      cause: () => crosslink.set('silent'),
      cure: mend,
    },
    {
      name: 'kill a relay on Redis',
      cause: signal('redis-1', 'SIGKILL'),
      cure: restart('redis-1'),
      lasts: true,
    },
    {
      name: 'freeze a relay that forwards',
      cause: signal('near', 'SIGSTOP'),
      cure: signal('near', 'SIGCONT'),
    },
    {
      name: 'restart the origin',
      cause: stopOrigin,
      cure: startOrigin,
      maxMs: MAX_ORIGIN_RECOVERY_MS,
    },
    {
      name: 'slow the link between two relays to 1.4 s',
      cause: () => crosslink.set('slow'),
      cure: mend,
      lasts: true,
    },
    {
      name: "stall the clients' uplinks through a drain",
      cause: () => [BotSocket.stallOpenOnes(2 * OUTAGE_MS), cluster.drain('near')],
      cure: () => cluster.stopRelay('near').then(restart('near')),
    },
    {
      name: 'cut a link to the origin for longer than the grace',
      cause: () => uplink.set('cut'),
      cure: () => uplink.set('whole'),
      lasts: true,
      maxMs: MAX_CUT_RECOVERY_MS,
    },
    {
      name: 'fail Redis over to its replica',
      cause: async () => (await cluster.prepareFailover())(),
      cure: () => sleep(OUTAGE_MS).then(() => redis.stop()),
    },
  ];

await recoveryMs();
hasEvents = true;
await sleep(OUTAGE_MS);
const restarted = await rollingRestart();
let isLate = false;
for (const { name, cause, cure, lasts, maxMs = MAX_RECOVERY_MS } of FAULTS) {
  // Each fault should find the players at their nearest relays.
  await Promise.all([sleep(OUTAGE_MS), until(() => cluster.isBalanced(players))]);
  if (cure === mend && !(await until(isForwarding)))
    throw new Error('No tree uses the link between the relays.');
  await cause();
  const sinceCauseMs = await (lasts ? recoveryMs() : sleep(OUTAGE_MS, 0));
  // Whatever has been done about it must also hold.
  if (lasts && cure === mend) await sleep(2 * OUTAGE_MS);
  await cure();
  const ms = lasts ? sinceCauseMs : await recoveryMs();
  isLate ||= ms > maxMs;
  console.error(`${name}: every view was right after ${ms.toFixed(0)} ms`);
}
await sleep(OUTAGE_MS);
hasEvents = false;
clearInterval(inputLoop);
if ((await recoveryMs()) > MAX_RECOVERY_MS) isLate = true;
// Closing would report the last inputs as lost, and so hide any that a fault has left behind.
await sleep(OUTAGE_MS);
const inputsLostInSilence = inputs.reduce((sum, { lostInSilence }) => sum + lostInSilence, 0);
for (const bot of bots) bot.close();
await cluster.stop();
clearInterval(loop);

const sumOf = <T>(items: T[], count: (item: T) => number): number =>
  items.reduce((sum, item) => sum + count(item), 0);
const tallies = audits.map((audit) => audit.tally());
const result = {
  delivered: sumOf(tallies, ({ delivered }) => delivered),
  lost: sumOf(tallies, ({ lost }) => lost),
  duplicated: sumOf(tallies, ({ duplicated }) => duplicated),
  ghosts: sumOf(audits, ({ ghosts }) => ghosts),
  rewinds: sumOf(audits, ({ rewinds }) => rewinds),
  faults: FAULTS.length,
  inputs: sumOf(inputs, ({ sent }) => sent),
  wrongInputs: sumOf(inputs, ({ wrong }) => wrong),
  inputsLostInFaults:
    sumOf(inputs, (audit) => audit.lostBetween(0, audit.sent)) - restarted.inputsLostInRestart,
  inputsLostInSilence,
  ...restarted,
};
console.log(
  json
    ? JSON.stringify(result)
    : Object.entries(result)
        .map((pair) => pair.join(' '))
        .join(', '),
);
const inputErrors = result.wrongInputs + result.inputsLostInRestart + result.inputsLostInSilence;
const errors = result.lost + result.duplicated + result.ghosts + result.rewinds + inputErrors;
process.exitCode = Number(errors > 0 || isLate || result.longestWaitTicks > MAX_WAIT_TICKS);
