import { setTimeout as sleep } from 'node:timers/promises';
import { createShardedAdapter } from '@socket.io/redis-adapter';
import { InterestGrid, Origin, Relay, World } from 'arborcast';
import { attachOrigin, attachRelay } from 'arborcast/redis';
import { Redis } from 'ioredis';
import { Server } from 'socket.io';
import { report } from '../measure.js';
import { hasRedis, RedisServer } from '../redis-server.js';
import { gridOf, PLAYERS, RELAYS, TICK_MS, TIMED_TICKS, WARM_TICKS, Walkers } from './game.js';

const SIDE = 10;

interface Setup {
  tick(): void;
  close(): unknown;
}

/** What passes through Redis, by the server's own count. */
export async function redisBytes(): Promise<void> {
  if (!hasRedis) return console.log('\nRedis is skipped: redis-server is not on the PATH.');
  const [ours, theirs] = [await measure(arborcast), await measure(socketIo)];
  report('Redis: the same game on 10 × 10 tiles, with 4 relays or servers', [
    ['kB a tick', 'into Redis', 'out of Redis'],
    ['arborcast', ...ours],
    ["Socket.IO's sharded adapter", ...theirs],
  ]);
}

async function measure(start: (client: Redis) => Promise<Setup>): Promise<number[]> {
  const server = await new RedisServer().start();
  const client = new Redis(server.url);
  const { tick, close } = await start(client);
  const play = async (ticks: number): Promise<number[]> => {
    for (let i = 0; i < ticks; i++) {
      tick();
      await sleep(TICK_MS);
    }
    const info = await client.info('stats');
    return ['input', 'output'].map((way) =>
      Number(new RegExp(`total_net_${way}_bytes:(\\d+)`).exec(info)?.[1]),
    );
  };
  const before = await play(WARM_TICKS);
  const after = await play(TIMED_TICKS);
  await close();
  client.disconnect();
  await server.stop();
  return after.map((bytes, i) => (bytes - before[i]) / TIMED_TICKS / 1000);
}

async function arborcast(client: Redis): Promise<Setup> {
  const world = new World(gridOf(SIDE));
  const origin = new Origin(world);
  const relays = RELAYS.map(() => new Relay());
  const attachments = [await attachOrigin(origin, client)];
  for (const [i, id] of RELAYS.entries())
    attachments.push(await attachRelay(relays[i], id, client));
  await sleep(500);
  world.flush(performance.now());
  for (const id of PLAYERS) {
    origin.addViewer(id, { follow: id });
    relays[RELAYS.indexOf(origin.assign(id))].connect(id, { send: () => {} });
  }
  const walkers = new Walkers(SIDE);
  return {
    tick() {
      walkers.step(world);
      world.flush(performance.now());
    },
    close: () => Promise.all(attachments.map((attachment) => attachment.close())),
  };
}

/** At its most frugal: a room for each tile, and one message a tick with the tile's ids and states. */
async function socketIo(client: Redis): Promise<Setup> {
  const clients: Redis[] = [];
  const connect = (): Redis => clients[clients.push(client.duplicate()) - 1];
  const [source, ...servers] = ['origin', ...RELAYS].map(
    () =>
      new Server({
        adapter: createShardedAdapter(connect(), connect(), { subscriptionMode: 'dynamic' }),
      }),
  );
  const grid = new InterestGrid(gridOf(SIDE));
  const walkers = new Walkers(SIDE);
  return {
    tick() {
      const byTile = new Map<string, number[]>();
      walkers.step({
        set(id, x, y, state) {
          const { adapter } = servers[Number(id) % servers.length].of('/');
          const { entered, left } = grid.move(id, x, y);
          adapter.addAll(String(id), new Set(entered));
          for (const room of left) adapter.del(String(id), room);
          const tile = grid.tileOf(id) as string;
          byTile.set(tile, [...(byTile.get(tile) ?? []), 0, Number(id), ...state]);
        },
      });
      for (const [tile, bytes] of byTile) source.to(tile).emit('u', Buffer.from(bytes));
    },
    close: () => Promise.all(clients.map((each) => each.quit())),
  };
}
