import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Client } from 'colyseus.js';
import { io } from 'socket.io-client';
import { WebSocket } from 'ws';
import { report } from './measure.js';
import { ENGINES } from './sockets/engines.js';
import { Game, TIMED_TICKS, WARM_TICKS } from './sockets/game.js';

/** Servers in a process of their own, with bots in this one, over loopback. */
export async function sockets(): Promise<void> {
  for (const players of [200, 1000]) {
    const updates = deliveredUpdates(players);
    const results = [];
    for (const name of Object.keys(ENGINES))
      results.push({ name, ...(await measure(name, players)) });
    const [ours] = results;
    report(`${players} bots at 20 Hz, range 2, two floats that change in every tick`, [
      ['server', 'ns of CPU per update', 'arborcast / this', 'bytes per update'],
      ...results.map(({ name, cpuMs, bytes }) => [
        name,
        (1e6 * cpuMs) / updates,
        ours.cpuMs / cpuMs,
        bytes / updates,
      ]),
    ]);
  }
}

function deliveredUpdates(players: number): number {
  const game = new Game(players);
  const around = game.neighbourhoods();
  let updates = 0;
  for (let tick = 0; tick < WARM_TICKS + TIMED_TICKS; tick++) {
    game.step();
    const counts = game.occupants().map(({ length }) => length);
    for (const [tile, viewers] of tick < WARM_TICKS ? [] : counts.entries()) {
      for (const other of around[tile]) updates += viewers * counts[other];
    }
  }
  return updates;
}

async function measure(name: string, players: number): Promise<{ cpuMs: number; bytes: number }> {
  const env = { ...process.env, NODE_ENV: 'production' };
  const server = fork(new URL('sockets/server.ts', import.meta.url), [name, String(players)], {
    env,
  });
  const ended = once(server, 'exit');
  const next = async () => {
    const crash = ended.then(() => Promise.reject(new Error(`The ${name} server has stopped.`)));
    return (await Promise.race([once(server, 'message'), crash]))[0];
  };
  try {
    const url = `ws://127.0.0.1:${await next()}`;
    for (let i = 0; i < players; i++) await connect(name, url);
    server.send('start');
    return await next();
  } finally {
    server.kill('SIGKILL');
    await ended;
  }
}

/** A bot reads its messages and drops them. It ends when its server does. */
async function connect(name: string, url: string): Promise<void> {
  if (name === 'Socket.IO') {
    const socket = io(url, { transports: ['websocket'], forceNew: true, reconnection: false });
    await new Promise<void>((resolve, reject) =>
      socket.on('connect', resolve).on('connect_error', reject),
    );
  } else if (name.startsWith('Colyseus')) {
    const { connection } = await new Client(url).joinOrCreate('arena');
    Object.assign((connection.transport as unknown as { ws: WebSocket }).ws, {
      onmessage: null,
      onclose: null,
    });
  } else
    await once(
      new WebSocket(url).on('error', () => {}),
      'open',
    );
}
