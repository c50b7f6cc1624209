import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Network, Origin, View, World } from 'arborcast';
import { attach, attachLink } from 'arborcast/ws';
import { WebSocket, WebSocketServer } from 'ws';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { type Claims, Tickets } from '../../src/adapters/ws/tickets.js';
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
  // A network without links between relays, so that the origin feeds each itself.
  const star = () =>
    Network.fromLinks(relays.map((target) => ({ source: 'origin', target, delay: 1 })));
  const origin = relays.length > 0 ? new Origin(world, { network: star() }) : undefined;
  const secret = randomBytes(32).toString('hex');
  const tickets = new Tickets(secret);
  const [atOrigin, links, atBots]: Socket[][] = [[], [], []];
  // In place of `listen`, which would keep the streams to itself.
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket, request) => {
    const { role, id } = tickets.check(request.url as string, 'origin') as Claims;
    atOrigin.push(streamOf(socket));
    if (role === 'link') links.push(streamOf(socket));
    if (role === 'link') attachLink(origin as Origin, id, socket);
    else attach(world, id, socket, { follow: id });
  });
  await once(server, 'listening');
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const spawned = await Promise.all(relays.map((id) => spawnRelay(id, ['--origin', url], secret)));

  const walkers = new Walkers(side);
  const [flushes, delays]: number[][] = [[], []];
  const play = async (ticks: number): Promise<number[]> => {
    flushes.length = delays.length = 0;
    for (let i = 0; i < ticks; i++) {
      walkers.step(world);
      const start = performance.now();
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
    const address = spawned[relays.indexOf(home)]?.url ?? url;
    const bot = new WebSocket(tickets.issue(address, { to: home, role: 'client', id }));
    const view = new View().on('frame', ({ timeMs }) => delays.push(performance.now() - timeMs));
    // Decoding takes time from the servers, so only a few bots do it.
    if (Number(id) % 25 === 0)
      bot.on('message', (frame: Buffer, isBinary) => isBinary && view.receive(frame));
    await once(bot, 'open');
    atBots.push(streamOf(bot));
  }
  const before = await play(WARM_TICKS);
  const [own, others] = (await play(TIMED_TICKS)).map(
    (bytes, i) => (bytes - before[i]) / TIMED_TICKS,
  );
  await Promise.all(spawned.map(({ child }) => child.kill('SIGKILL') && once(child, 'exit')));
  for (const socket of server.clients) socket.terminate();
  server.close();
  return { origin: own, total: own + others, flushMs: median(flushes), delayMs: median(delays) };
}
