import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Network, Origin, type World } from 'arborcast';
import { attachOrigin } from 'arborcast/redis';
import { Redis } from 'ioredis';
import { serve } from '../../examples/relays/origin.js';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { RedisServer } from '../redis-server.js';
import { Cable } from './cable.js';

const RELAYS = ['near', 'far', 'redis-1', 'redis-2'];

export async function until(isDone: () => boolean, timeoutMs = 20_000): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!isDone() && performance.now() < deadline) await sleep(10);
  return isDone();
}

/** An origin in this process; two relay processes in a chain over WebSocket, and two on a Redis server. */
export async function startCluster(world: World) {
  const network = Network.fromLinks([
    { source: 'origin', target: 'near', delay: 40 },
    { source: 'near', target: 'far', delay: 40 },
    { source: 'origin', target: 'far', delay: 75 },
  ]);
  const origin = new Origin(world, { network }).on('error', (error, id) =>
    console.error(`origin: ${id}: ${error}`),
  );
  const secret = randomBytes(32).toString('hex');
  const urls = new Map<string, string>();
  const pingsOf = (player: string) =>
    Object.fromEntries(RELAYS.map((id, i) => [id, Number(player) % 4 === i ? 0 : 200]));
  const server = await serve(world, origin, { secret, urls, pingsOf });
  const redis = await new RedisServer().start();
  const attachment = await attachOrigin(origin, new Redis(redis.url, { lazyConnect: true }));
  const uplink = await new Cable(() => server.url).lay();
  const crosslink = await new Cable(() => urls.get('near') as string).lay();

  const children = new Map<string, ChildProcess>();
  const isUp = (id: string): boolean =>
    origin.stats().relays.some((relay) => relay.id === id && relay.isUp);
  const start = async (id: string): Promise<void> => {
    const args = {
      near: ['--origin', server.url],
      far: ['--origin', uplink.url, `--peer=near=${crosslink.url}`],
    }[id];
    const { child, url } = await spawnRelay(id, args ?? [], {
      SECRET: secret,
      REDIS_URL: redis.url,
    });
    children.set(id, child);
    urls.set(id, url);
    await until(() => isUp(id));
  };
  for (const id of RELAYS) await start(id);

  return {
    redis,
    uplink,
    crosslink,
    start,
    login: server.login,
    admit: (player: string) => origin.addViewer(player, { follow: player, pings: pingsOf(player) }),
    signal: (id: string, signal: NodeJS.Signals) => void children.get(id)?.kill(signal),
    /** Sends the players back to their nearest relays, so that the next fault finds them there. */
    rebalance(players: readonly string[]): void {
      for (const player of players) origin.assign(player, pingsOf(player));
    },
    async stop(): Promise<void> {
      server.close();
      await attachment.close();
      await Promise.all([...children.values()].map((child) => child.kill() && once(child, 'exit')));
      await redis.stop();
    },
  };
}
