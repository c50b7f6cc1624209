import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { attach } from '../../src/adapters/ws/index.js';
import { View, World } from '../../src/index.js';
import { runGame, until } from '../support/live.js';

/** A game on loopback. */
async function serve(worldOptions, attachOptions) {
  const world = new World({ tileSize: 10, ...worldOptions });
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket, { url }) =>
    attach(world, url, socket, { follow: 'e', ackMs: 100, ...attachOptions }),
  );
  const game = Object.assign(runGame(world), { server });
  await once(server, 'listening');
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  game.connect = async (id) => {
    const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}/${id}`);
    const client = { socket, states: [], events: [], closed: once(socket, 'close') };
    const read = (bytes) => Number(Buffer.from(bytes).toString());
    const view = new View().on('update', (_, state) => client.states.push(read(state)));
    view.on('event', (bytes) => client.events.push(read(bytes)));
    socket.on('message', (frame) => view.receive(frame));
    await until(() => expect(client.states.length).toBeGreaterThan(0));
    return client;
  };
  return game;
}

it('skips a stalled client, then brings it to the present with every event', async () => {
  const game = await serve();
  const { socket, states, events } = await game.connect('a');
  socket.pause();
  // Once it is paused, no more frames are made.
  await until(async () => {
    const { frames } = game.world.stats();
    await sleep(100);
    expect(game.world.stats().frames).toBe(frames);
  });
  const pausedAt = game.tick;
  await until(() => expect(game.tick).toBeGreaterThan(pausedAt + 50));
  socket.resume();
  await until(() => expect(states.at(-1)).toBeGreaterThan(pausedAt + 50));
  expect(states.filter((tick) => tick >= pausedAt && tick <= pausedAt + 50)).toEqual([]);
  expect(events).toEqual(events.map((_, i) => events[0] + i));
});

it.each([
  [{ maxQueuedBytes: 200 }, {}, 4002, /Too many events/],
  [{}, { maxStallMs: 200 }, 4001, /stalled for too long/],
])(
  'closes a client that stalls past %o %o, with a reason',
  async (worldOptions, attachOptions, code, reason) => {
    const game = await serve(worldOptions, attachOptions);
    const { socket, closed } = await game.connect('a');
    socket.pause();
    await until(() => expect(game.world.stats().viewers).toBe(0));
    socket.resume();
    expect((await closed).map(String)).toEqual([String(code), expect.stringMatching(reason)]);
  },
);

it("keeps a live socket through a failed attach, and keeps the game's own pause", async () => {
  const { world, server, connect } = await serve();
  const gone = await connect('gone');
  const { states } = await connect('a');
  const [closed, live] = server.clients;
  gone.socket.close();
  await once(closed, 'close');
  const viewer = world.viewer('/a');
  attach(world, '/a', closed);
  expect(() => attach(world, '/a', live, { at: { x: Number.NaN, y: 0 } })).toThrow(/coordinate/);
  expect([attach(world, '/a', live), live.readyState]).toEqual([viewer, WebSocket.OPEN]);

  const ping = live.ping.bind(live);
  live.ping = (data) => {
    ping(data);
    viewer.pause();
  };
  await once(live, 'pong');
  const count = states.length;
  await sleep(100);
  expect(states).toHaveLength(count);
});

it('lets a new connection take over an id, survives garbage, and cleans up', async () => {
  const game = await serve();
  const old = await game.connect('a');
  const fresh = await game.connect('a');
  expect((await old.closed)[0]).toBe(4000);
  const vandal = await game.connect('b');
  vandal.socket.send(Buffer.of(0xff), { binary: false });
  await vandal.closed;
  const count = fresh.states.length;
  await until(() => expect(fresh.states.length).toBeGreaterThan(count + 5));
  fresh.socket.close();
  await until(() => expect(game.world.stats().viewers).toBe(0));
});
