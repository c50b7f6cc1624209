// A child process: serves one engine on loopback, and reports its CPU time and bytes over the timed ticks.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ENGINES } from './engines.js';
import { Game, TICK_MS, TIMED_TICKS, WARM_TICKS } from './game.js';

// Colyseus would write to the channel too, for a process manager.
const tell = process.send?.bind(process);
process.send = undefined;
process.on('disconnect', () => process.exit());
const game = new Game(Number(process.argv[3]));
const http = createServer();
const connections: Socket[] = [];
http.on('connection', (socket) => connections.push(socket));
const tick = await ENGINES[process.argv[2]](game, http);
await once(http.listen(0, '127.0.0.1'), 'listening');
tell?.((http.address() as AddressInfo).port);
await once(process, 'message');

/** However short the tick, the bots get as long as it took to keep up. */
async function play(ticks: number, tickMs: number): Promise<{ cpuMs: number; bytes: number }> {
  for (let i = 0; i < ticks; i++) {
    const start = performance.now();
    game.step();
    tick();
    const took = performance.now() - start;
    await sleep(Math.max(took, tickMs - took));
  }
  const { user, system } = process.cpuUsage();
  return {
    cpuMs: (user + system) / 1000,
    bytes: connections.reduce((sum, socket) => sum + socket.bytesWritten, 0),
  };
}

const before = await play(WARM_TICKS, 0);
const after = await play(TIMED_TICKS, TICK_MS);
tell?.({ cpuMs: after.cpuMs - before.cpuMs, bytes: after.bytes - before.bytes });
