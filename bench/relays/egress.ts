import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Origin, World } from 'arborcast';
import { attach, attachLink } from 'arborcast/ws';
import { WebSocket } from 'ws';
import { Door } from '../../examples/relays/door.js';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { Reader } from '../../src/wire/reader.js';
import { median, report } from '../measure.js';
import { gridOf, PLAYERS, RELAYS, TICK_MS, TIMED_TICKS, WARM_TICKS, Walkers } from './game.js';

const streamOf = (socket: WebSocket): Socket => (socket as unknown as { _socket: Socket })._socket;

/** Direct delivery beside four relay processes, on loopback. The bytes are those of the TCP streams. */
export async function egress(): Promise<void> {
  const rows = [];
  for (const side of [10, 20, 40]) {
    const direct = await measure(side, []);
    const relayed = await measure(side, RELAYS);
    rows.push([
      `${side} × ${side}`,
      direct.origin / 1000,
      relayed.origin / 1000,
      100 * (1 - relayed.origin / direct.origin),
      100 * (relayed.total / direct.total - 1),
      relayed.flushMs / direct.flushMs,
      direct.delayMs,
      relayed.delayMs,
    ]);
  }
  report('Relays: 200 players, range 2, 8-byte states, the origin feeding each of 4 relays', [
    [
      'tiles',
      'direct kB a tick',
      "origin's",
      '% less',
      'total % more',
      "origin's flush / direct",
      'direct ms',
      'relayed ms',
    ],
    ...rows,
  ]);
}

async function measure(side: number, relays: readonly string[]) {
  const world = new World(gridOf(side));
  const origin = relays.length > 0 ? new Origin(world) : undefined;
  const secret = randomBytes(32).toString('hex');
  const door = new Door('origin', secret);
  const [atOrigin, links, atBots]: Socket[][] = [[], [], []];
  const url = await door.listen('127.0.0.1', 0, {
    link(id: string, socket: WebSocket) {
      for (const list of [atOrigin, links]) list.push(streamOf(socket));
      attachLink(origin as Origin, id, socket);
    },
    player(id: string, socket: WebSocket) {
      atOrigin.push(streamOf(socket));
      attach(world, id, socket, { follow: id });
    },
  });
  const spawned = await Promise.all(
    relays.map((id) => spawnRelay(id, ['--origin', url], { SECRET: secret })),
  );

  const walkers = new Walkers(side);
  const startedAt = [0];
  const [flushes, delays]: number[][] = [[], []];
  const play = async (ticks: number): Promise<number[]> => {
    flushes.length = delays.length = 0;
    for (let i = 0; i < ticks; i++) {
      walkers.step(world);
      const start = performance.now();
      startedAt.push(start);
      world.flush(start);
      flushes.push(performance.now() - start);
      await sleep(TICK_MS);
    }
    const sum = (streams: Socket[], count: 'bytesRead' | 'bytesWritten'): number =>
      streams.reduce((total, stream) => total + stream[count], 0);
    const fromRelays = origin ? sum([...links, ...atBots], 'bytesRead') : 0;
    return [sum(atOrigin, 'bytesWritten'), fromRelays];
  };
  while (origin && origin.stats().relays.filter(({ isUp }) => isUp).length < relays.length)
    await play(1);

  for (const id of PLAYERS) {
    origin?.addViewer(id, { follow: id });
    const home = origin?.assign(id) ?? 'origin';
    const bot = new WebSocket(
      door.invite(home, spawned[relays.indexOf(home)]?.url ?? url, 'player', id),
    );
    bot.on('message', (frame: Buffer) => delays.push(performance.now() - startedAt[tickOf(frame)]));
    await once(bot, 'open');
    atBots.push(streamOf(bot));
  }
  const before = await play(WARM_TICKS);
  const [own, others] = (await play(TIMED_TICKS)).map(
    (bytes, i) => (bytes - before[i]) / TIMED_TICKS,
  );
  door.close();
  await Promise.all(spawned.map(({ child }) => child.kill() && once(child, 'exit')));
  return { origin: own, total: own + others, flushMs: median(flushes), delayMs: median(delays) };
}

function tickOf(frame: Buffer): number {
  const reader = new Reader(frame, 'frame');
  reader.varint();
  return reader.varint();
}
