// npm run example:peers: 20 processes talk over a tree, and the busiest forwarder is killed halfway.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { groups, server } from './manager.js';

const PEERS = 20;
const MESSAGES = 30;

await once(server, 'listening');
const players = new Map();
await Promise.all(
  Array.from({ length: PEERS }, async () => {
    const child = fork(new URL('player.js', import.meta.url), [
      `ws://127.0.0.1:${server.address().port}`,
    ]);
    const [id] = await once(child, 'message');
    players.set(id, child);
  }),
);
while (groups.members('room').length < PEERS) await sleep(50);
await sleep(1000);

for (let number = 0; number < MESSAGES; number++) {
  for (const child of players.values()) child.send(number);
  await sleep(100);
  if (number !== MESSAGES / 2) continue;
  const [busiest] = [...players.keys()].sort(
    (a, b) => groups.load(b).connections - groups.load(a).connections,
  );
  console.log(`Killing a peer that forwards between ${groups.load(busiest).connections} others.`);
  players.get(busiest).kill('SIGKILL');
  players.delete(busiest);
}
await sleep(2000);

const all = Array.from({ length: MESSAGES }, (_, number) => number).join();
let whole = 0;
for (const child of players.values()) {
  child.send('report');
  const [heard] = await once(child, 'message');
  whole += [...players.keys()].filter((sender) => heard[sender]?.join() === all).length;
}
console.log(
  `${whole} of ${players.size * (players.size - 1)} pairs have all messages, once and in order.`,
);
process.exit();
