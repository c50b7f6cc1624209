import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { attach } from '../../src/adapters/ws/index.js';
import { Origin, View, World } from '../../src/index.js';
import { expectError } from '../support/errors.js';
import { isUnbroken, runGame, until } from '../support/live.js';

function newClient() {
  const client = { view: new View(), states: [], events: [], losses: 0 };
  const read = (bytes) => Number(Buffer.from(bytes).toString());
  client.view.on('update', (_, state) => client.states.push(read(state)));
  client.view.on('event', (bytes) => client.events.push(read(bytes)));
  client.view.on('lost', () => client.losses++);
  return client;
}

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
  /** With the client of an earlier socket, its view is kept. */
  game.connect = async (id, client = newClient(), socketOptions = {}) => {
    const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}/${id}`, socketOptions);
    const count = client.states.length;
    client.socket?.removeAllListeners('message');
    Object.assign(client, { socket, closed: once(socket, 'close') });
    socket.on('message', (frame) => client.view.receive(frame));
    await until(() => expect(client.states.length).toBeGreaterThan(count));
    return client;
  };
  game.ticks = (count) => {
    const { tick } = game;
    return until(() => expect(game.tick).toBeGreaterThanOrEqual(tick + count));
  };
  game.goesOn = async ({ events }, ticks) => {
    const { tick } = game;
    await until(() => expect(events.at(-1)).toBeGreaterThan(tick + ticks));
    expect(isUnbroken(events)).toBe(true);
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
    await game.ticks(10);
    expect(game.world.stats().frames).toBe(frames);
  });
  const pausedAt = game.tick;
  await game.ticks(51);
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
  const { world, server, connect, ticks } = await serve();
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
  await ticks(10);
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

it('gives a new socket every event that a hung one has lost, and tells of a loss after a close', async () => {
  const game = await serve();
  const client = await game.connect('a');
  client.socket.pause();
  await game.ticks(50);
  await game.connect('a', client);
  await game.goesOn(client, 5);
  expect(client.losses).toBe(0);

  client.socket.close();
  await until(() => expect(game.world.stats().viewers).toBe(0));
  await game.ticks(5);
  expect((await game.connect('a', client)).losses).toBe(1);
});

it('keeps a viewer that the game has added through its sockets, and closes the socket with it', async () => {
  const game = await serve();
  game.world.addViewer('/a');
  const client = await game.connect('a');
  client.socket.close();
  await client.closed;
  await game.ticks(10);
  await game.connect('a', client);
  await game.goesOn(client, 5);
  game.world.removeViewer('/a');
  expect([client.losses, (await client.closed)[0]]).toEqual([0, 4003]);
});

it('does not pass a mask on to the socket that takes over, nor close one whose viewer the game removes', async () => {
  const options = { mask: 1 };
  const game = await serve({}, options);
  game.world.setGlobal('secret', Buffer.from('1'), { mask: 1 });
  expect((await game.connect('a')).view.entities.has('secret')).toBe(true);
  delete options.mask;
  const { view, socket } = await game.connect('a');
  game.world.removeViewer('/a');
  await game.ticks(5);
  expect([view.entities.has('secret'), socket.readyState]).toEqual([false, WebSocket.OPEN]);
});

it.each([[() => undefined], [(count) => `game ${count}`]])(
  "carries on when a peer answers only the latest ping, which is the game's own",
  async (payloadOf) => {
    const game = await serve({}, { maxStallMs: 300 });
    const client = await game.connect('a', undefined, { autoPong: false });
    const [socket] = game.server.clients;
    let [latest, count] = ['', 0];
    client.socket.on('ping', (data) => {
      latest = String(data).match(/^\d+$/) ? latest : data;
    });
    const timers = [
      setInterval(() => socket.ping(payloadOf(count++)), 5),
      setInterval(() => client.socket.pong(latest), 30),
    ];
    onTestFinished(() => timers.forEach(clearInterval));
    await game.goesOn(client, 100);
  },
);

it("does not blame a client for the server's own pause", async () => {
  const game = await serve({ maxQueuedBytes: 200 }, { maxStallMs: 200 });
  const client = await game.connect('a');
  const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  block(500);
  for (let tick = 0; tick < 50; tick++) {
    game.step();
    block(10);
  }
  await game.goesOn(client, 20);
});

it('refuses a socket that is connecting or of another kind, before anything changes', async () => {
  const { world, server } = await serve();
  const connecting = new WebSocket(`ws://127.0.0.1:${server.address().port}/b`).on(
    'error',
    () => {},
  );
  const ofBun = { readyState: 1, send() {}, ping() {}, close() {}, terminate() {} };
  expectError(() => attach(world, 'a', connecting), 'INVALID_OPTION', /wait for its 'open' event/);
  expectError(() => attach(world, 'a', ofBun), 'INVALID_OPTION', /call connect or link yourself/);
  expect(world.stats().viewers).toBe(0);
});

async function quietSocket(clientOptions) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const far = new WebSocket(`ws://127.0.0.1:${server.address().port}`, clientOptions);
  const [[socket]] = await Promise.all([once(server, 'connection'), once(far, 'open')]);
  onTestFinished(() => {
    socket.terminate();
    server.close();
  });
  return { world: new World({ tileSize: 10 }), socket, far };
}

it('closes a client that has stopped answering, also when there is nothing to send', async () => {
  const { world, socket, far } = await quietSocket({ autoPong: false });
  attach(world, 'a', socket, { at: { x: 0, y: 0 }, ackMs: 30, maxStallMs: 50 });
  expect((await once(far, 'close'))[0]).toBe(4001);
  expect(world.viewer('a')).toBeUndefined();
});

it('serves one viewer after another through a socket, and keeps nothing of the earlier ones', async () => {
  const { world, socket } = await quietSocket();
  attach(world, 0, socket, { follow: 'e' });
  const listeners = socket.listenerCount('pong') + socket.listenerCount('close');
  for (let id = 1; id < 20; id++) {
    if (id % 2 === 0) world.removeViewer(id - 1);
    attach(world, id, socket, { follow: 'e' });
  }
  expect(socket.listenerCount('pong') + socket.listenerCount('close')).toBe(listeners);
  expectError(() => attach(world, 'a', socket, { send() {} }), 'INVALID_OPTION', /send/);
  expect([world.stats().viewers, socket.readyState]).toEqual([1, WebSocket.OPEN]);
});

it('takes a second attach of one socket to an origin for the first', async () => {
  const { world, socket } = await quietSocket();
  const origin = new Origin(world);
  origin.addViewer('a', { follow: 'e' });
  attach(origin, 'a', socket);
  attach(origin, 'a', socket);
  expect(socket.readyState).toBe(WebSocket.OPEN);
});
